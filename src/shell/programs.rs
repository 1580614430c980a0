//! What a command is for: its launcher, its program and subcommand, and its role.

use serde::{Deserialize, Serialize};

use super::powershell::cmdlets;
use super::syntax::is_assignment;
use crate::text::{path, terms};
use crate::toolchains::{self, Launchers, List, lists, lists_use};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The shell's own housekeeping: `cd`, `echo`, `sleep`.
    Shell,
    /// Reads and reports. A non-zero exit is an answer, not a mistake.
    Probe,
    Test,
    Lint,
    Build,
    /// Rewrites files to satisfy a formatter or linter.
    Format,
    /// Changes the surroundings: installs, generates, removes, pulls.
    Setup,
    /// Code written into the command line itself.
    Inline,
    Other,
}

impl Role {
    pub fn is_check(self) -> bool {
        matches!(self, Self::Test | Self::Lint | Self::Build)
    }

    /// Whether it only looks at the code, and so prepares nothing for another command.
    pub fn is_check_only(self) -> bool {
        matches!(self, Self::Test | Self::Lint)
    }

    pub fn does_work(self) -> bool {
        !matches!(self, Self::Shell | Self::Probe)
    }
}

fn is_check_tool(name: &str) -> bool {
    lists([List::Testers, List::Linters, List::Formatters, List::CheckSuites], name)
}

pub fn has_subcommands(name: &str) -> bool {
    lists([List::WithSubcommands, List::PackageManagers, List::CheckSuites], name)
}

pub fn is_known_program(name: &str) -> bool {
    let name = program_name(name);
    has_subcommands(name) || is_check_tool(name) || lists([List::Compilers, List::Interpreters, List::Known], name)
}

/// `./venv/bin/python3.12` is `python`.
pub fn program_name(word: &str) -> &str {
    let name = path::file_name(word);
    let name = [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if unversioned.len() < name.len() && lists([List::Numbered], unversioned) { unversioned } else { name }
}

/// A program's name in any case and of any version, for checks that must not miss it: `GCC-13` is `gcc`, and `tsx@4`
/// is `tsx`.
pub fn loose_name(word: &str) -> String {
    let lower = path::file_name(word).to_ascii_lowercase();
    let name = program_name(lower.split('@').next().unwrap_or_default());
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-'));
    if lists([List::Interpreters, List::Compilers], unversioned) { unversioned } else { name }.to_owned()
}

/// How many leading words change nothing about how a command behaves: `time`, `timeout 60`, `env`.
pub fn transparent_prefix(words: &[String]) -> usize {
    match words.first().map(|word| program_name(word)) {
        Some("time" | "nohup" | "exec" | "env") if words.len() > 1 && !words[1].starts_with('-') => 1,
        Some("timeout" | "gtimeout" | "nice" | "stdbuf") => {
            let own = |word: &&String| word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
            1 + words[1..].iter().take_while(own).count()
        }
        _ => 0,
    }
}

/// Skips launchers such as `npx`, `uv run` and `python -m`, to the words of the program that does the work.
pub fn launched<S: AsRef<str>>(mut words: &[S]) -> &[S] {
    loop {
        let word = |at: usize| words.get(at).map_or("", AsRef::as_ref);
        let own_words = match (program_name(word(0)), word(1)) {
            (first, _) if let Some(length) = phrase_length(&toolchains::LAUNCHERS, first, words) => length,
            (first, tool) if lists([List::ScriptRunners], first) && is_check_tool(tool) => 1,
            ("command", program) if !program.starts_with('-') => 1,
            // An unknown program followed by a known one is taken to wrap it.
            (first, second) if is_known_program(second) && !second.contains('/') && is_unknown(first) => 1,
            _ => return words,
        };
        let Some(rest) = after_options(words, own_words, is_assignment) else { return words };
        words = rest;
    }
}

/// The words from the innermost program on. Unlike [`launched`] it guesses nothing, so an unknown program is never
/// passed over, and it skips wrappers such as `xargs` and `timeout 60` too.
pub(super) fn innermost(mut words: &[String]) -> &[String] {
    loop {
        words = &words[words.iter().take_while(|word| is_assignment(word)).count()..];
        let [first, second, ..] = words else { return words };
        let program = loose_name(first);
        let only_looks_up = program == "command" && second.eq_ignore_ascii_case("-v");
        let own_words =
            [&toolchains::LAUNCHERS, &toolchains::WRAPPERS].iter().find_map(|it| phrase_length(it, &program, words));
        let is_amount = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        match own_words.and_then(|length| after_options(words, length, is_amount)) {
            Some(rest) if !only_looks_up => words = rest,
            _ => return words,
        }
    }
}

/// How many leading words spell one of the launchers' phrases. `program` is the name of the first word.
fn phrase_length<S: AsRef<str>>(phrases: &Launchers, program: &str, words: &[S]) -> Option<usize> {
    phrases.get(program)?.iter().find_map(|rest| {
        rest.split_whitespace().try_fold(1, |length, part| match part {
            "--" => Some(words.iter().position(|word| word.as_ref() == "--").unwrap_or(length)),
            _ => (words.get(length)?.as_ref() == part || part == "_").then_some(length + 1),
        })
    })
}

/// What follows a launcher of `length` words, its flags and the other words that are its own. `None` if nothing does.
fn after_options<S: AsRef<str>>(words: &[S], mut length: usize, is_own: fn(&str) -> bool) -> Option<&[S]> {
    const WITH_VALUE: &[&str] = &[
        "-u", "-n", "-p", "-e", "-I", "-P", "-s", "--name", "--package", "--with", "--extra", "--group", "--python",
        "--project", "--directory", "--from", "--env-file",
    ];
    // To `sudo`, `-n` and `-s` are switches.
    let is_sudo = program_name(words.first()?.as_ref()) == "sudo";
    while let Some(option) = words.get(length).map(AsRef::as_ref).filter(|it| it.starts_with('-') || is_own(it)) {
        length += 1 + usize::from(WITH_VALUE.contains(&option) && (!is_sudo || option == "-u"));
    }
    words.get(length..).filter(|rest| !rest.is_empty())
}

/// Flags that take a value and may stand before a subcommand.
const LEADING_VALUES: &[&str] = &[
    "-C", "-c", "-F", "-R", "-pl", "--filter", "--prefix", "--cwd", "--dir", "--directory", "--workspace",
    "--manifest-path", "--project", "--repo", "--file", "--env-file", "--profile", "--context", "--namespace",
    "--git-dir", "--work-tree",
];

/// Whether a long flag is known to take the next word as its value.
pub fn takes_value(flag: &str) -> bool {
    flag.starts_with("--") && LEADING_VALUES.contains(&flag)
}

/// The arguments that are no flags, without the values of flags that come before a subcommand.
pub fn operands(arguments: &[String]) -> Vec<&str> {
    let mut operands = Vec::new();
    for (at, word) in arguments.iter().enumerate() {
        let is_value = at > 0 && operands.is_empty() && LEADING_VALUES.contains(&arguments[at - 1].as_str());
        if !word.starts_with('-') && !is_value {
            operands.push(word.as_str());
        }
    }
    operands
}

fn is_unknown(program: &str) -> bool {
    let is_listed = lists([List::Housekeeping, List::LookUps, List::Setup], program);
    !(is_listed || is_known_program(program) || cmdlets::role(program).is_some())
}

/// A launched command, split into what it does and the rest.
pub struct Invocation<'a> {
    /// The program and its subcommands or task: `cargo test`, `npm lint`, `gh pr diff`.
    pub head: Vec<&'a str>,
    pub arguments: Vec<&'a str>,
}

pub fn read<S: AsRef<str>>(words: &[S]) -> Invocation<'_> {
    let mut words = launched(words).iter().map(AsRef::as_ref);
    let program = words.next().map(program_name).unwrap_or_default();
    let is_interpreter = lists([List::Interpreters], program);
    let is_script = |word: &str| is_interpreter && path::extension(word).is_some();
    let is_task = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphabetic() || c == ':') && !word.contains(['/', '.', '=', ' '])
    };
    let mut wanted = match program {
        "gh" => 2,
        _ if has_subcommands(program) || is_interpreter => 1,
        // After a flag of an unknown program, a plain word may be the flag's value: `psql -d shop`.
        _ if is_unknown(program) => usize::from(words.clone().next().is_some_and(|word| !word.starts_with('-'))),
        _ => 0,
    };
    let mut reading = Invocation { head: vec![program], arguments: Vec::new() };
    while let Some(word) = words.next() {
        if wanted == 0 || word.starts_with(['-', '+']) {
            reading.arguments.push(word);
            if wanted > 0 && (LEADING_VALUES.contains(&word) || ["-f", "-w", "-p", "-j"].contains(&word)) {
                reading.arguments.extend(words.next());
            }
        } else if lists([List::PackageFollows], &format!("{program} {word}")) {
            reading.arguments.extend([word].into_iter().chain(words.next()));
        } else if matches!(word, "run" | "run-script") && lists([List::ScriptRunners, List::RunIsOptional], program) {
            // `npm run test` and `npm test` are one command.
        } else if is_task(word) || is_script(word) {
            reading.head.push(word);
            wanted -= usize::from(!lists([List::SubcommandGroups], word));
        } else {
            reading.arguments.push(word);
            wanted = 0;
        }
    }
    reading
}

pub fn role<S: AsRef<str>>(words: &[S], reads_stdin: bool) -> Role {
    let Invocation { head, arguments } = read(words);
    let (program, task) = (head[0], head.get(1).copied().unwrap_or_default());
    let has = |flags: &[&str]| arguments.iter().any(|argument| flags.contains(argument));
    let is_setup = lists([List::Setup], program);
    if let Some(role) = cmdlets::role(program) {
        return role;
    }
    if lists([List::Housekeeping], program) || program.is_empty() {
        return Role::Shell;
    }
    let only_reports =
        has(&["--help", "--version"]) || (is_setup && has(&["list", "info", "status"])) || task == "help";
    if lists([List::LookUps], program) || only_reports {
        return Role::Probe;
    }
    if lists([List::Interpreters], program)
        && task.is_empty()
        && (has(&["-c", "-e", "-p", "--eval", "-"]) || reads_stdin)
    {
        return Role::Inline;
    }
    let role = match program {
        "git" => return git_role(task, &arguments),
        "gh" if head.iter().any(|word| lists([List::GitHubReads], word)) => return Role::Probe,
        "gh" => return Role::Other,
        _ if lists_use(List::TestRuns, program, |word| word == task || has(&[word])) => Role::Test,
        _ if lists([List::Testers], program) => Role::Test,
        _ if lists([List::Linters], program) => Role::Lint,
        _ if lists([List::Formatters], program) => Role::Format,
        _ if lists([List::Compilers], program) => Role::Build,
        _ if is_setup => Role::Setup,
        _ if task.is_empty() && lists([List::BuildByDefault], program) => Role::Build,
        _ if task.is_empty() && lists([List::InstallByDefault], program) => Role::Setup,
        _ => head.iter().rev().find_map(|word| task_role(path::file_name(word))).unwrap_or(Role::Other),
    };
    match role {
        Role::Lint | Role::Other if has(&["--fix", "--write", "--apply", "--autocorrect"]) => Role::Format,
        Role::Format if has(&["-check", "--check", "--check-only", "--diff", "--dry-run", "--verify-no-changes"]) => {
            Role::Lint
        }
        Role::Format if lists([List::FormatOnlyWhenTold], program) && !has(&["-w", "--write"]) => Role::Lint,
        role => role,
    }
}

fn git_role(subcommand: &str, arguments: &[&str]) -> Role {
    let has = |words: &[&str]| arguments.iter().any(|argument| words.contains(argument));
    let only_lists = arguments.iter().all(|argument| argument.starts_with('-') || matches!(*argument, "list" | "show"));
    let asks = only_lists || has(&["get-url", "show", "--get", "--get-all"]);
    match subcommand {
        _ if lists([List::GitReads], subcommand) => Role::Probe,
        "branch" | "remote" | "tag" | "worktree" | "config" if asks => Role::Probe,
        "stash" if only_lists && has(&["list", "show"]) => Role::Probe,
        "pull" | "fetch" | "rebase" | "merge" | "submodule" | "clean" | "config" | "lfs" | "remote" => Role::Setup,
        _ => Role::Other,
    }
}

/// Infers a role from the name of a task or script, such as `lint:fix`, `test-unit` or `runtests.py`.
fn task_role(name: &str) -> Option<Role> {
    let words: Vec<String> = name.split(':').flat_map(terms::identifier_parts).collect();
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    Some(if has(&["fix", "fmt", "format"]) && !has(&["check", "py"]) {
        Role::Format
    } else if has(&[
        "install", "i", "ci", "add", "sync", "get", "tidy", "download", "generate", "gen", "codegen", "migrate",
        "setup", "bootstrap", "clean", "restore", "seed", "up", "trust", "update", "pull", "init", "prepare",
    ]) && !has(&["test", "lint"])
    {
        Role::Setup
    } else if has(&["test", "tests", "runtests", "spec", "e2e", "nextest"]) {
        Role::Test
    } else if has(&["lint", "check", "vet", "clippy", "typecheck", "types", "verify", "validate"]) {
        Role::Lint
    } else if has(&["build", "compile", "assemble"]) {
        Role::Build
    } else if has(&["list", "ls", "show", "ps", "logs", "status", "info", "version", "doc", "view", "inspect", "why"]) {
        Role::Probe
    } else {
        return None;
    })
}
