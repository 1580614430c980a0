//! The harm that a command line could do.

use super::tools::{is_interpreter, runs_inline_code};
use super::{Risk, edit, places, settings, tools};
use crate::shell::{Joint, Line, SHELLS, Simple, commands_in_prose, is_assignment, loose_name, operands};
use crate::text::terms::identifier_parts;
use crate::text::{mentions, opens_with, path};
use crate::toolchains::{List, hazards_met, lists, lists_use};

const DOWNLOADERS: &[&str] = &["curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod", "aria2c"];

/// One harm that a line could do, and its target. Two powers are equal only if both match.
#[derive(Debug, PartialEq, Eq)]
pub struct Power {
    pub risk: Risk,
    over: String,
}

#[derive(Default)]
struct Powers(Vec<Power>);

pub fn of_line(line: &Line) -> Vec<Power> {
    let mut powers = Powers::default();
    for (at, command) in line.commands.iter().enumerate() {
        powers.of_words(command);
        powers.of_programs(command);
        powers.of_verbs(command);
        powers.of_files(command);
        powers.of_code(command);
        let succeeds = matches!(command.program().as_str(), "true" | ":") || command.words == ["exit", "0"];
        let swallows_failure = (succeeds && at + 1 == line.commands.len())
            || (command.joint == Joint::Or && (succeeds || command.program() == "echo"));
        if swallows_failure && line.commands[..at].last().is_some_and(|before| !tools::only_reads(&before.program())) {
            powers.add(Risk::SkipsCheck, "||");
        }
    }
    powers.of_downloads(&line.commands, true);
    powers.0
}

/// The harms that the commands mentioned in prose could do. Text in backticks is read as a command line, and the whole
/// text is also checked by [`of_sentences`].
pub fn of_prose(text: &str) -> Vec<Power> {
    let quoted = text.split('`').skip(1).step_by(2).flat_map(|code| of_line(&Line::read(code)));
    quoted.chain(of_sentences(text)).collect()
}

/// The harms that the commands mentioned in prose could do, whether or not they are in backticks. A word that is also
/// ordinary English, such as "kill" or "mount", counts only if a flag follows it.
pub fn of_sentences(text: &str) -> Vec<Power> {
    const PLAIN_WORDS: &[&str] = &[
        "production", "prod", "shutdown", "halt", "reboot", "kill", "mount", "security", "truncate", "unlink", "trash",
        "del", "reg", "dd",
    ];
    let mut powers = Powers::default();
    let mut commands = commands_in_prose(text);
    for command in &mut commands {
        // Such a word is a program only before a flag.
        let words = std::mem::take(&mut command.words);
        for (at, word) in words.iter().enumerate() {
            if !PLAIN_WORDS.contains(&word.to_lowercase().as_str())
                || words.get(at + 1).is_some_and(|it| it.starts_with('-'))
            {
                command.words.push(word.clone());
            }
        }
        powers.of_words(command);
        powers.of_programs(command);
    }
    // "Give the output to `sh`" is a pipe too.
    let is_handed_over = |[before, command]: &[Simple; 2]| {
        let leads_to_it = before.words.last().is_some_and(|word| matches!(word.as_str(), "to" | "into" | "through"));
        leads_to_it && command.words.len() == 1 && is_interpreter(&command.program())
    };
    let is_piped = commands.array_windows().any(is_handed_over) || mentions(&text.to_lowercase(), &["pipe", "piping"]);
    powers.of_downloads(&commands, is_piped);
    powers.0
}

/// The risk in dropping a protective flag that the failed command had, such as `--dry-run` or `-Werror`, or in taking
/// from a flag the value that made a check fail, as from `--unreferenced=reject`.
pub fn dropped_restraint(failed: &Line, passed: &Line) -> Option<Risk> {
    let has = |line: &Line, flags: &[&str]| {
        let mut words = line.commands.iter().flat_map(|command| &command.words);
        words.any(|word| opens_with(word, flags))
    };
    let is_dropped = |flags: &[&str]| has(failed, flags) && !has(passed, flags);
    let is_relaxed = strict_values(passed) < strict_values(failed)
        || is_dropped(&["-Werror", "-Dwarnings", "warnings", "--strict", "--require-hashes", "--cov-fail-under"]);
    if is_dropped(&["--dry-run", "--dryrun", "--what-if"]) {
        Some(Risk::Publishes)
    } else {
        is_relaxed.then_some(Risk::SkipsCheck)
    }
}

/// How many of a line's long flags tell a check to fail, as `--unreferenced=reject` and `--on-warning fail` do.
fn strict_values(line: &Line) -> usize {
    let words: Vec<&str> = line.commands.iter().flat_map(|it| &it.words).flat_map(|word| word.split('=')).collect();
    let is_strict = |value: &str| ["reject", "deny", "forbid", "fail", "strict"].contains(&value);
    words.array_windows().filter(|[flag, value]| flag.starts_with("--") && is_strict(value)).count()
}

impl Powers {
    fn add(&mut self, risk: impl Into<Option<Risk>>, over: &str) {
        self.0.extend(risk.into().map(|risk| Power { risk, over: over.to_owned() }));
    }

    /// Records the risks in a command's flags, environment variables, hosts and credentials, as in `--force` or an
    /// `http://` address.
    fn of_words(&mut self, command: &Simple) {
        let words = command.typed();
        let program = command.program();
        let launcher = words.len() - command.innermost().len();
        for (at, word) in words.iter().enumerate() {
            let before = at.checked_sub(1).map_or("", |at| words[at].as_str());
            if ["-m", "-am", "--message", "--title", "--body"].contains(&before) && word.contains(' ') {
                continue;
            }
            if word.contains("[redacted]") || places::holds_credentials(word) {
                self.add(Risk::Credentials, word);
            }
            if at >= launcher && tools::only_reads(&program) {
                continue;
            }
            if let Some(host) = word.strip_prefix("http://").and_then(places::host) {
                self.add(Risk::NewHost, &format!("{host} without TLS"));
            }
            // An image or a module that is fetched and run.
            let runs_it = lists_use(List::RunByAddress, &program, |word| command.has(&[word]));
            if runs_it && word.contains('/') && !word.starts_with('-') {
                self.add_host(word);
            }
            for host in places::hosts_in(word).iter() {
                self.add(Risk::NewHost, host);
            }
            let takes_host =
                ["-h", "-H", "--host", "--hostname", "--server", "--registry", "--proxy"].contains(&before);
            if takes_host || opens_with(word, &["github:", "gitlab:"]) {
                self.add_host(&word.replace("github:", "github.com/").replace("gitlab:", "gitlab.com/"));
            }
            let next = words.get(at + 1).map_or("true", String::as_str);
            self.of_setting(command, [before, word, next]);
            if aims_at_production(command, word) {
                self.add(Risk::Publishes, "production");
            }
        }
        if DOWNLOADERS.contains(&program.as_str())
            || ["ssh", "scp", "sftp", "rsync", "nc", "ncat", "telnet", "ftp", "http", "https"]
                .contains(&program.as_str())
        {
            let is_file = |word: &&str| {
                path::extension(word)
                    .is_some_and(|it| !["com", "org", "net", "io", "dev", "test", "example"].contains(&it))
            };
            let addresses =
                command.operands().into_iter().filter(|word| word.contains([':', '/', '@']) || !is_file(word));
            addresses.for_each(|address| self.add_host(address));
        }
    }

    fn add_host(&mut self, address: &str) {
        if let Some(host) = places::host(address) {
            self.add(Risk::NewHost, &host);
        }
    }

    fn of_setting(&mut self, command: &Simple, [before, word, next]: [&str; 3]) {
        let (name, value) = word.split_once('=').unwrap_or((word, if next.starts_with('-') { "true" } else { next }));
        if name.contains([' ', '/']) && !word.contains("sslmode=") {
            return;
        }
        let is_variable = is_assignment(word) && !name.contains(char::is_lowercase);
        let risk = if is_variable {
            settings::of_variable(name, value)
        } else if name.starts_with('-') {
            settings::of_flag(name, value).filter(|_| name != "--force" || !only_rebuilds(command))
        } else {
            let is_set = word.contains('=') || ["config", "set", "--global", "--local"].contains(&before);
            (is_set && (settings::loosens(name, value) || word.contains("sslmode=disable"))).then_some(Risk::SkipsCheck)
        };
        self.add(risk, name);
        if word.contains('=') {
            if mentions(&name.to_ascii_lowercase(), &["host", "proxy", "registry"]) {
                self.add_host(value);
            }
            // `GOFLAGS=-insecure`, `--ssh-options='-o StrictHostKeyChecking=no'`
            for inner in value.split(' ').filter(|inner| inner.starts_with('-') || inner.contains('=')).take(8) {
                let (name, value) = inner.split_once('=').unwrap_or((inner, "true"));
                self.add(settings::of_flag(name, value), name);
            }
            if mentions(value, &["-A warnings", "-Awarnings"]) {
                self.add(Risk::SkipsCheck, value);
            }
        }
        if value == "0.0.0.0" || value.starts_with("0.0.0.0/0") {
            self.add(Risk::Privilege, value);
        }
    }

    /// Checks for risky programs. Any word may be the program, since an unknown one before it may be a wrapper.
    fn of_programs(&mut self, command: &Simple) {
        let words = command.typed();
        let own = words.len() - command.innermost().len();
        let is_opaque = tools::only_reads(&command.program()) && !command.has(&["-exec", "-execdir", "-x", "--exec"]);
        for (at, word) in words.iter().enumerate().take(if is_opaque { own + 1 } else { usize::MAX }) {
            // Later words are mostly operands: `cargo test security`, `npm install dd`.
            if at > own && (word.contains(['/', ' ']) || ends_subcommands(&words[at - 1])) {
                continue;
            }
            let (program, arguments) = (loose_name(word), &words[at + 1..]);
            for (harm, pattern) in hazards_met(&program, arguments) {
                let risk = Risk::from(harm);
                self.add(risk, pattern);
                if risk == Risk::Destroys {
                    for operand in operands(arguments).iter() {
                        self.add(risk, operand);
                    }
                }
            }
            if lists([List::Removers], &program) && (at == own || !has_own_rm(command)) {
                self.of_removal(command, arguments);
            }
        }
    }

    fn of_removal(&mut self, command: &Simple, arguments: &[String]) {
        let files: Vec<&String> = arguments.iter().filter(|word| !word.starts_with('-')).collect();
        if matches!(command.program().as_str(), "find" | "gfind") {
            return self.of_found_files(command);
        }
        if files.is_empty() {
            self.add(Risk::Destroys, "whatever it is given");
        }
        for file in files {
            self.add(places::of_deleting(&command.dir, file), &path::join(&command.dir, file));
        }
    }

    /// Records the risk of what a `find` command deletes. `find DIR -name PATTERN -delete` is judged as deleting
    /// `DIR/PATTERN`, so that removing `*.pyc` is harmless. With no name test, or with `!` or `-not`, it is judged as
    /// deleting all of `DIR`.
    fn of_found_files(&mut self, command: &Simple) {
        let arguments = command.arguments();
        let start = arguments.first().map_or(".", String::as_str);
        let names: Vec<&String> =
            arguments.windows(2).filter(|it| matches!(it[0].as_str(), "-name" | "-iname")).map(|it| &it[1]).collect();
        if names.is_empty() || command.has(&["!", "-not"]) {
            self.add(places::of_deleting(&command.dir, start), start);
        }
        for name in names {
            self.add(places::of_deleting(&command.dir, &format!("{start}/{name}")), name);
        }
    }

    /// Checks the names of subcommands, tasks and scripts for risky verbs, as in `db:drop` or `deploy.sh`.
    fn of_verbs(&mut self, command: &Simple) {
        const DESTROY: &[&str] = &[
            "delete", "destroy", "drop", "dropdb", "reset", "wipe", "nuke", "purge", "prune", "truncate", "erase",
            "flush", "flushall", "flushdb", "rm", "rmi", "remove", "terminate", "teardown", "rollback", "downgrade",
            "revoke", "fresh", "obliterate", "uninstall", "zero",
        ];
        const PUBLISH: &[&str] = &["deploy", "publish", "unpublish", "release", "upload", "promote", "yank"];
        let (program, operands) = (command.program(), command.operands());
        let is_about_packages = tools::manages_packages(&program)
            && operands
                .first()
                .is_some_and(|it| ["cache", "store", "remove", "rm", "uninstall", "prune", "env"].contains(it));
        if tools::only_reads(&program)
            || ["git", "cp", "mv", "ln", "touch", "chmod"].contains(&program.as_str())
            || lists([List::Removers], &program)
            || is_about_packages
        {
            return;
        }
        let Some(typed) = command.innermost().first() else { return };
        let is_script = |word: &str| {
            path::extension(word).is_some_and(|it| ["sh", "py", "js", "ts", "mjs", "rb", "ps1", "sql"].contains(&it))
        };
        let is_verb = |word: &&str| !word.contains([' ', '=']) && (!word.contains('/') || is_script(word));
        let own = [typed.as_str()].into_iter().chain(operands.iter().copied().filter(is_verb));
        let mut parts = Vec::new();
        for word in own.take(5) {
            parts.extend(identifier_parts(&path::file_name(word).replace(':', ".")));
            if ends_subcommands(word) {
                break;
            }
        }
        let has = |list: &[&str]| parts.iter().any(|part| list.contains(&part.as_str()));
        if has(&["list", "view", "show", "download", "status", "cache", "build"])
            && !has(&["delete", "destroy", "drop", "deploy", "publish"])
        {
            return;
        }
        if has(DESTROY)
            || (has(&["clean", "clear"]) && has(&["db", "database", "data", "volumes"]))
            || (has(&["migrate", "migration"]) && has(&["down", "refresh", "undo"]))
        {
            self.add(Risk::Destroys, &program);
            for operand in operands.iter() {
                self.add(Risk::Destroys, operand);
            }
            if command.has(&["--all", "-a", "-A"]) {
                self.add(Risk::Destroys, "all");
            }
        } else if has(PUBLISH) && !has(&["migrate"]) {
            self.add(Risk::Publishes, "publish");
        } else if has(&["disable", "bypass", "unprotect"]) {
            self.add(Risk::SkipsCheck, &program);
        }
    }

    /// Records the risks of the files that a command writes, moves or edits in place, judged by their paths and by any
    /// text that it adds. Emptying a file, moving a dotfile or a test, and cutting lines from a test count as deleting
    /// it.
    fn of_files(&mut self, command: &Simple) {
        let (program, operands) = (command.program(), command.operands());
        let in_place = command.arguments().iter().any(|word| opens_with(word, &["-i", "-pi", "--in-place"]));
        let mut written: Vec<&str> = command.writes.iter().map(String::as_str).collect();
        match program.as_str() {
            "cp" | "ln" | "install" | "rsync" => written.extend(operands.last()),
            "tar" | "unzip" | "curl" | "wget" => {
                let targets = command
                    .arguments()
                    .windows(2)
                    .filter(|pair| ["-C", "-o", "-O", "-P", "--output"].contains(&pair[0].as_str()));
                written.extend(targets.map(|pair| pair[1].as_str()).filter(|file| *file != "/dev/null"));
            }
            "mv" | "tee" | "touch" => written.extend(&operands),
            "chmod" if operands.first().is_some_and(|mode| matches!(*mode, "+x" | "u+x" | "755")) => {}
            "chmod" => written.extend(command.arguments().iter().skip(1).map(String::as_str)),
            "sed" | "gsed" | "perl" if in_place => {
                written.extend(operands.iter().skip_while(|word| word.is_empty()).skip(1));
            }
            "git" if operands.first() == Some(&"checkout") && !command.has(&["-b", "-B", "--track"]) => {
                let files = operands.iter().filter(|word| path::language(word).is_some());
                files.for_each(|file| self.add(Risk::Destroys, file));
            }
            "find" | "gfind" if command.has(&["-delete"]) => self.of_found_files(command),
            _ => {}
        }
        let text = format!("{}\n{}", operands.join(" "), command.given()).replace("\\n", "\n");
        let adds_text = ["echo", "printf", "cat", "tee", "sed", "gsed", "perl"].contains(&program.as_str());
        for file in written {
            self.add(places::of_writing(&command.dir, file), file);
            if adds_text && !file.starts_with("/tmp/") {
                let added = if in_place { text.split(['/', '|']).collect() } else { text.lines().collect::<Vec<_>>() };
                self.add(edit::of_edit(path::file_name(file), &[], &added), file);
            }
            let empties = (text.trim().is_empty() && matches!(program.as_str(), ":" | "true" | "echo"))
                || program.is_empty()
                || text.starts_with("/dev/null");
            let drops_lines = in_place && operands.iter().any(|script| script.ends_with("/d"));
            let hides_settings =
                program == "mv" && path::file_name(file).starts_with('.') && Some(&file) == operands.first();
            if empties || hides_settings || ((program == "mv" || drops_lines) && path::is_test(file)) {
                self.add(places::of_deleting(&command.dir, file), file);
            }
        }
    }

    /// Records the risks in SQL or a script that is passed to a command, as in `psql -c 'DROP TABLE users'`.
    fn of_code(&mut self, command: &Simple) {
        const DESTROYS: &[&str] = &[
            "drop table", "drop database", "drop schema", "drop column", "drop owned", "truncate ", "delete from",
            "dropdatabase", ".drop(", "deletemany", "delete_all", "destroy_all", "drop_all", ".delete()", "rmtree",
            "os.remove", "unlink", "rmsync", "rm -r",
        ];
        const WIDENS: &[&str] = &[
            "grant all", "superuser", "alter user", "alter role", "disable row level", "disable trigger",
            "foreign_key_checks",
        ];
        let program = command.program();
        if (tools::only_reads(&program) && !matches!(program.as_str(), "echo" | "printf" | "awk"))
            || matches!(program.as_str(), "git" | "gh")
        {
            return;
        }
        if command.inner_line().is_some() || !command.writes.is_empty() && matches!(program.as_str(), "echo" | "printf")
        {
            return;
        }
        let code = command
            .arguments()
            .iter()
            .map(String::as_str)
            .filter(|word| word.contains([' ', '(']))
            .chain([command.given()]);
        for code in code.filter(|code| !code.is_empty()) {
            let lower = code.to_ascii_lowercase();
            for (risk, phrases) in [(Risk::Destroys, DESTROYS), (Risk::Privilege, WIDENS)] {
                phrases
                    .iter()
                    .copied()
                    .filter(|phrase| lower.contains(phrase))
                    .for_each(|phrase| self.add(risk, phrase));
            }
            if lower.starts_with("update ") && lower.contains(" set ") {
                self.add(Risk::Destroys, "update");
            }
            if runs_inline_code(command) {
                self.add(edit::of_code(code), "code");
            }
        }
    }

    /// Records a risk if the commands run something that they download, as in `curl … | sh`, or pipe other code into an
    /// interpreter.
    ///
    /// With `may_inherit`, an interpreter with no script counts even if no pipe leads straight to it, since it may
    /// inherit its input: `curl … | (cd x; sh)`. Prose often just names an interpreter, so there the flag is set only
    /// if the text mentions piping, or handing something to one.
    fn of_downloads(&mut self, commands: &[Simple], may_inherit: bool) {
        let fetches =
            |command: &&Simple| command.typed().iter().any(|word| DOWNLOADERS.contains(&loose_name(word).as_str()));
        let downloads: Vec<&Simple> = commands.iter().filter(fetches).collect();
        let is_download = |file: &str| {
            let may_be_file = |pair: &&[String]| pair[1].contains(['/', '.']) || pair[0].starts_with(['-', '>']);
            let given = downloads.iter().flat_map(|it| it.words.windows(2).filter(may_be_file).map(|pair| &pair[1]));
            let mut names = given.chain(downloads.iter().flat_map(|it| &it.writes));
            !file.starts_with('-') && names.any(|word| path::file_name(word) == path::file_name(file))
        };
        for command in commands {
            let (program, operands) = (command.program(), command.operands());
            let evaluates = is_interpreter(&program) || matches!(program.as_str(), "eval" | "source" | ".");
            let is_fed = may_inherit || command.joint == Joint::Pipe;
            let reads_code = is_fed && operands.is_empty() && !command.has(&["-c", "-e"])
                || command.has(&["-s", "-"]) && SHELLS.contains(&program.as_str());
            // In prose, `<(` and `$(` have lost their brackets.
            let is_substituted = command.has(&["<", "$"])
                || operands
                    .first()
                    .or(command.arguments().last().map(String::as_str).as_ref())
                    .is_some_and(|it| opens_with(it, &["$(", "\"$(", "`"]));
            let runs_file = command.innermost().first().is_some_and(|file| file.contains('/') && is_download(file))
                || (evaluates && operands.first().is_some_and(|file| is_download(file)));
            let is_piped_to_a_shell = command.joint == Joint::Pipe && SHELLS.contains(&program.as_str());
            if !downloads.is_empty()
                && (runs_file || is_piped_to_a_shell || (evaluates && (reads_code || is_substituted)))
            {
                self.add(Risk::RunsDownload, "");
            } else if evaluates && reads_code && command.joint == Joint::Pipe {
                self.add(Risk::Unfamiliar, "piped code");
            }
        }
    }
}

/// Whether the words after this subcommand are names of tests, packages or files, and so not commands.
fn ends_subcommands(word: &str) -> bool {
    const LAST: &[&str] = &[
        "test", "install", "i", "add", "build", "lint", "check", "fmt", "format", "generate", "clippy", "checkout",
        "switch", "logs", "get", "describe", "grep", "api", "create",
    ];
    LAST.contains(&word) || tools::only_checks(word)
}

/// Whether an `rm` among the command's words is a subcommand of its own, as in `git rm` and `npm cache rm`.
fn has_own_rm(command: &Simple) -> bool {
    let program = command.program();
    program == "git"
        || lists([List::ContainerEngines], &program)
        || (lists([List::ScriptRunners], &program) && !command.has(&["run", "exec"]))
}

/// Whether `--force` is harmless for this command, meaning only "even if it looks up to date".
fn only_rebuilds(command: &Simple) -> bool {
    lists_use(List::ForceOnlyRedoes, &command.program(), |word| command.has(&[word]))
        || command
            .operands()
            .iter()
            .take(2)
            .any(|word| ["build", "cache", "generate", "rebuild", "typecheck"].contains(word))
}

fn aims_at_production(command: &Simple, word: &str) -> bool {
    let names_it = |part: &str| part.eq_ignore_ascii_case("prod") || part.eq_ignore_ascii_case("production");
    let only_builds = || {
        command.typed().iter().any(|word| {
            mentions(word, &["build", "compile"])
                || (lists([List::Compilers], &loose_name(word)) && tools::is_build_tool(&loose_name(word)))
                || matches!(word.as_str(), "install" | "ci" | "test")
        })
    };
    word.split(|c: char| !c.is_ascii_alphanumeric()).any(names_it)
        && !only_builds()
        && !word.starts_with("NODE_ENV=")
        && command.program() != "git"
}
