//! The kinds of command that may be taught as a step. The checks in `powers` can still hold any of them for review.

use super::tools::{is_build_tool, is_interpreter, manages_packages, only_reads, runs_inline_code};
use crate::shell::{Simple, is_assignment, loose_name};
use crate::text::path;
use crate::text::terms::identifier_parts;
use crate::toolchains::{List, lists};

/// Commands that change only the shell's state, or files that `powers` checks.
const HOUSEKEEPING: &[&str] = &[
    "export", "unset", "set", "setopt", "unsetopt", "shopt", "ulimit", "hash", "rehash", "exit", "return", "break",
    "continue", "local", "deactivate", "env", "touch", "cp", "mv", "ln", "rmdir", "chmod", "tee", "tar", "unzip",
    "gunzip", "gzip", "zip", "dos2unix", "createdb", "pg_isready", "redis-server", "curl", "wget",
];
const GIT: &[&str] = &[
    "status", "diff", "log", "show", "grep", "blame", "rev-parse", "rev-list", "ls-files", "ls-tree", "ls-remote",
    "cat-file", "describe", "merge-base", "check-ignore", "show-ref", "for-each-ref", "symbolic-ref", "fetch", "pull",
    "push", "add", "commit", "stash", "checkout", "switch", "branch", "merge", "rebase", "cherry-pick", "submodule",
    "lfs", "worktree", "init", "config", "remote", "tag", "mv", "rm", "restore", "reset", "apply", "sparse-checkout",
    "clone", "gc",
];
const READING_VERBS: &[&str] =
    &["get", "list", "ls", "describe", "show", "view", "status", "logs", "version", "wait", "use", "current", "port"];
/// Subcommand names that are harmless whatever the program.
const VERBS: &[&str] = &[
    "install", "add", "sync", "restore", "download", "fetch", "pull", "update", "upgrade", "init", "setup",
    "bootstrap", "prepare", "configure", "generate", "gen", "codegen", "build", "rebuild", "compile", "bundle",
    "clean", "tidy", "fmt", "format", "fix", "lint", "check", "typecheck", "validate", "verify", "vet", "test",
    "migrate", "makemigrations", "seed", "collectstatic", "up", "start", "restart", "dev", "serve", "activate", "use",
    "select", "env", "shellenv", "hook", "export", "list", "ls", "ps", "show", "view", "status", "info", "logs", "get",
    "describe", "version", "doctor", "wait", "ping", "plan", "diff", "search", "checks", "watch", "link", "lock",
    "resolve", "reshim", "allow", "trust", "index", "ready", "stop", "down", "typegen",
];

pub fn is_harmless(command: &Simple) -> bool {
    let Some(typed) = command.innermost().first() else { return true };
    let (program, operands) = (loose_name(typed), command.operands());
    let first = operands.first().copied().unwrap_or_default();
    if typed.starts_with(['$', '`']) && !typed.contains('/') {
        return false;
    }
    if command.inner_line().is_some() {
        // The inner line's commands are judged separately.
        return program != "ssh";
    }
    if runs_inline_code(command) {
        return false;
    }
    if let Some(at) = wrapped_from(command) {
        return is_harmless(&Simple { words: command.innermost()[at..].to_vec(), ..command.clone() });
    }
    match program.as_str() {
        "git" if first == "push" => command.has(&["-u", "--set-upstream"]),
        "git" => GIT.contains(&first),
        _ if lists([List::RemoteClients], &program) => {
            operands.iter().take(4).any(|word| word.split('-').next().is_some_and(|verb| READING_VERBS.contains(&verb)))
        }
        "awk" | "gawk" => !operands.iter().any(|script| script.contains("system(")),
        "eval" => true,
        "systemctl" | "service" => {
            !command.has(&["sshd", "ssh", "networking", "firewalld"])
                && command.has(&["start", "restart", "status", "--user"])
        }
        "source" | "." => is_own(command, first) || is_profile(first),
        "open" => command.has(&["Docker", "OrbStack", "Simulator"]),
        _ if lists([List::ContainerEngines], &program) && first == "run" => command.has(&["-d", "--detach"]),
        "curl" | "wget" => !command.has(&["-d", "-F", "-X", "--data", "--form", "--data-binary", "--post-file"]),
        "brew" | "apt" | "apt-get" | "apk" | "dnf" => {
            ["install", "add", "update", "services", "list", "info", "link", "--prefix"].contains(&first)
                || first.is_empty()
        }
        _ if manages_packages(&program) || is_build_tool(&program) || HOUSEKEEPING.contains(&program.as_str()) => true,
        _ if lists([List::TaskRunners, List::Removers], &program) => true,
        _ if only_reads(&program) || command.has(&["--version", "--help"]) => true,
        _ if is_interpreter(&program) => {
            is_own(command, first) || (first.is_empty() && command.has(&["--test", "-v", "-V"]))
        }
        // These fetch the program first, so it has to be a known one.
        _ if command.words.iter().any(|word| lists([List::FetchPrograms], word)) => false,
        _ if typed.contains('/') && is_own(command, typed) => true,
        _ => operands.iter().filter(|word| path::extension(word).is_none()).take(3).any(|word| is_harmless_verb(word)),
    }
}

pub fn changes_servers(command: &Simple) -> bool {
    lists([List::RemoteClients], &command.program()) && !is_harmless(command)
}

/// Whether a command's effect is clear from its name. False for a project's script or task whose name has no harmless
/// verb, or that is given an absolute path as a setting.
pub fn says_what_it_does(command: &Simple) -> bool {
    let Some(typed) = command.innermost().first() else { return true };
    let (program, operands) = (loose_name(typed), command.operands());
    let is_script = typed.contains('/') && !is_build_tool(&program) && !is_interpreter(&program);
    let runs_a_task = (manages_packages(&program) || lists([List::TaskRunners], &program)) && !operands.is_empty();
    if !(is_script
        || runs_a_task
        || (is_interpreter(&program) && operands.first().is_some_and(|it| path::extension(it).is_some())))
    {
        return true;
    }
    let is_telling = |word: &str| {
        let name = path::file_name(word);
        // `clean` empties a build folder, but `flywayClean` empties a database.
        let cleans_something = identifier_parts(&name.replace(':', ".")).iter().skip(1).any(|part| part == "clean");
        (is_harmless_verb(name) && !cleans_something) || is_build_tool(name) || matches!(name, "ci" | "i")
    };
    let reaches_outside =
        command.innermost()[1..].iter().any(|word| word.split_once('=').is_some_and(|(_, it)| path::is_absolute(it)));
    !reaches_outside && (is_telling(typed) || operands.iter().take(4).any(|word| is_telling(word)))
}

/// Where the command starts that another one runs: `docker compose exec app …`, `find -exec …`, `doppler run -- …`.
fn wrapped_from(command: &Simple) -> Option<usize> {
    let (program, words) = (command.program(), command.innermost());
    let after = |marks: &[&str]| words.iter().position(|word| marks.contains(&word.as_str())).map(|at| at + 1);
    let start = match program.as_str() {
        "find" | "gfind" => after(&["-exec", "-execdir"])?,
        name if lists([List::ContainerEngines], name.trim_end_matches("-compose"))
            && command.has(&["exec", "compose"]) =>
        {
            let options = after(&["exec", "run"])?;
            options + words[options..].iter().position(|word| !word.starts_with('-') && !is_assignment(word))? + 1
        }
        _ if lists([List::HandOver], &program) => after(&["--", "-c", "--command"])?,
        _ => return None,
    };
    (start < words.len()).then_some(start)
}

fn is_harmless_verb(word: &str) -> bool {
    identifier_parts(&word.replace(':', ".")).iter().take(2).any(|part| VERBS.contains(&part.as_str()))
        && !word.contains([' ', '/'])
}

/// Whether a script is part of the project.
fn is_own(command: &Simple, script: &str) -> bool {
    !script.is_empty() && !script.starts_with('$') && !path::is_outside(&path::join(&command.dir, script))
}

/// A script that puts a toolchain on the path.
fn is_profile(script: &str) -> bool {
    [
        "activate", "env", "nvm.sh", "asdf.sh", "conda.sh", "sdkman-init.sh", ".bashrc", ".zshrc", ".profile",
        ".bash_profile",
    ]
    .contains(&path::file_name(script))
}
