//! A command line as the calls it makes, where each runs, and how much of each result can be seen.

use super::call::{Call, ELIDED, OutputFilter, Visibility};
use super::parse::parse;
use super::programs::{self, Role};
use super::syntax::{Joint, Simple, is_assignment};
use super::writes::{self, FileChange};
use super::{Outcome, Place};
use crate::text::{Redacted, path};

const MAX_CALLS: usize = 24;
const MAX_WORDS: usize = 32;
const MAX_WORD_CHARS: usize = 120;

#[derive(Debug, Default)]
pub struct Script {
    /// Without the shell's own housekeeping and the filters at the end of a pipe.
    pub calls: Vec<Call>,
    /// Every command as it was typed, with its messages. They are never stored.
    pub commands: Vec<Simple>,
    /// Those filters, and `sed -i` and its like. They matter only when one of them is misspelled.
    pub(super) helpers: Vec<Call>,
    /// Files that the command line edits by itself.
    pub changes: Vec<FileChange>,
    /// Whether the command that sets the final status is a probe.
    pub(super) ends_in_probe: bool,
}

impl Script {
    pub fn read(command: &Redacted, place: &Place) -> Self {
        let simples: Vec<Simple> = parse(command).into_iter().flat_map(unwrapped).take(4 * MAX_CALLS).collect();
        let sets = |option: &str| {
            simples
                .iter()
                .any(|simple| simple.is("set") && simple.words[1..].iter().any(|word| sets_option(word, option)))
        };
        let (pipefail, errexit) = (sets("pipefail"), sets("e"));
        let mut script = Self::default();
        let mut dirs = vec![(place.dir.clone(), false)];
        for (at, simple) in simples.iter().enumerate() {
            let (dir, after_cd) = simple.enter(&mut dirs);
            if let [program, target, ..] = &simple.words[..]
                && matches!(program.as_str(), "cd" | "pushd")
            {
                // Claude Code reports the folder that a finished command ended in.
                let already_there = !*after_cd && path::same_file(dir, &path::normalise(target));
                if !already_there {
                    *dir = place.resolve_from(dir, target);
                }
                *after_cd = true;
            }
            let changes = writes::changes(simple, at.checked_sub(1).map(|before| &simples[before]));
            let edits = !changes.is_empty();
            script.changes.extend(
                changes.into_iter().map(|change| FileChange { path: place.resolve_from(dir, &change.path), ..change }),
            );

            let role = programs::role(&simple.words, simple.input.is_some());
            script.ends_in_probe = role == Role::Probe;
            let only_filters = simple.joint == Joint::Pipe && role == Role::Probe;
            let is_helper = only_filters || edits;
            let calls = if is_helper { &mut script.helpers } else { &mut script.calls };
            if role == Role::Shell || (is_helper && !can_be_misspelled(simple, role)) || calls.len() == MAX_CALLS {
                continue;
            }
            let shown = |word: &String| Redacted::new(&shown_word(word, dir, place));
            let quoted = simple.quoted.iter().filter(|word| !word.starts_with('$'));
            calls.push(Call {
                env: simple.env.iter().take(MAX_WORDS).map(shown).collect(),
                words: without_messages(&simple.words).iter().map(shown).collect(),
                dir: Redacted::new(dir),
                after_cd: *after_cd,
                piped: simple.joint == Joint::Pipe,
                role,
                outcome: Outcome::Unknown,
                quoted: quoted.take(MAX_WORDS).map(shown).filter(|word| **word != *ELIDED).collect(),
                wrapper: simple.wrapper.as_deref().map(Redacted::new),
                seen: visibility(&simples[at..], pipefail, errexit),
                quiet: false,
            });
        }
        script.commands = simples;
        script
    }
}

impl Simple {
    pub(super) fn is(&self, program: &str) -> bool {
        self.words.first().is_some_and(|word| programs::program_name(word) == program)
    }
}

/// Whether a filter may be missing on this machine, or be given a flag that its version lacks.
fn can_be_misspelled(simple: &Simple, role: Role) -> bool {
    role == Role::Probe && !["head", "tail", "wc", "tee"].contains(&simple.words[0].as_str())
}

fn sets_option(word: &str, option: &str) -> bool {
    word == option || (word.starts_with('-') && word.contains(option))
}

/// Drops `time`, `timeout` and `env`, and opens `bash -c '…'` and `pwsh -Command '…'`.
fn unwrapped(mut simple: Simple) -> Vec<Simple> {
    while let prefix @ 1.. = programs::transparent_prefix(&simple.words) {
        if !simple.is("env") {
            simple.wrapper.get_or_insert_with(|| simple.words[0].clone());
        }
        let assignments = simple.words[prefix..].iter().take_while(|word| is_assignment(word)).count();
        simple.env.extend(simple.words.drain(..prefix + assignments).skip(prefix));
    }
    let mut inner = match &simple.words[..] {
        [shell, flag, line]
            if matches!(programs::program_name(shell), "sh" | "bash" | "zsh")
                && matches!(flag.as_str(), "-c" | "-lc" | "-ec") =>
        {
            parse(line)
        }
        [shell, .., flag, line]
            if matches!(programs::program_name(shell), "pwsh" | "powershell")
                && matches!(flag.as_str(), "-c" | "-Command" | "-command") =>
        {
            super::powershell::parse(line)
        }
        _ => return vec![simple],
    };
    for (at, command) in inner.iter_mut().enumerate() {
        command.joint = if at == 0 { simple.joint } else { command.joint };
        command.subshells += simple.subshells + 1;
        command.opens += if at == 0 { simple.opens + 1 } else { 0 };
        command.detached |= simple.detached || simple.output.is_some();
        command.wrapper = command.wrapper.take().or(simple.wrapper.clone());
        command.env.extend(simple.env.iter().cloned());
    }
    inner
}

fn without_messages(words: &[String]) -> Vec<String> {
    let takes_prose = |flag: &str| {
        matches!(words[0].as_str(), "git" | "gh") && ["-m", "-am", "--message", "--title", "--body"].contains(&flag)
    };
    let elided = |at: usize| at > 0 && takes_prose(&words[at - 1]);
    words
        .iter()
        .take(MAX_WORDS)
        .enumerate()
        .map(|(at, word)| if elided(at) { ELIDED } else { word }.to_owned())
        .collect()
}

fn shown_word(word: &str, dir: &str, place: &Place) -> String {
    if word.contains('\n') || word.chars().nth(MAX_WORD_CHARS).is_some() {
        let name = word.split_once('=').filter(|_| is_assignment(word)).map(|(name, _)| format!("{name}="));
        return name.unwrap_or_default() + ELIDED;
    }
    let (name, value) = word.split_at(word.find("=/").map_or(0, |at| at + 1));
    if !value.starts_with('/') {
        return word.to_owned();
    }
    let resolved = place.resolve_from(dir, value);
    let relative = match path::below(dir, &resolved) {
        _ if path::is_outside(&resolved) => resolved.clone(),
        Some(inside) => inside.to_owned(),
        None if path::is_outside(dir) => value.to_owned(),
        None => "../".repeat(dir.split('/').count()) + &resolved,
    };
    format!("{name}{}", if relative.is_empty() { "." } else { &relative })
}

/// Works out how much of a call's status and output can be seen. `rest` starts with the call itself.
fn visibility(rest: &[Simple], pipefail: bool, errexit: bool) -> Visibility {
    let filters = rest[1..].iter().take_while(|simple| simple.joint == Joint::Pipe).count();
    let (pipeline, later) = rest.split_at(filters + 1);
    let joints = || later.iter().map(|simple| simple.joint).filter(|joint| *joint != Joint::Pipe);
    let stops_on_failure = |joint: Joint| joint == Joint::And || (errexit && joint == Joint::Then);
    let own_status = !rest[0].detached && (filters == 0 || pipefail);
    let hidden = rest[0].drops_stderr || pipeline.iter().any(|simple| simple.output.is_some());
    let mut views = pipeline[1..].iter().map(view_through).filter(|view| *view != OutputFilter::Whole);
    Visibility {
        masked: !(own_status && joints().all(stops_on_failure)),
        muted: rest[0].drops_stderr,
        gates_next: own_status && joints().next().is_some_and(stops_on_failure),
        view: match (views.next(), views.next()) {
            (view, None) if !hidden => view.unwrap_or(OutputFilter::Whole),
            _ => OutputFilter::Filtered,
        },
    }
}

fn view_through(filter: &Simple) -> OutputFilter {
    let lines =
        filter.words.iter().skip(1).find_map(|word| word.trim_start_matches(['-', 'n']).parse().ok()).unwrap_or(10);
    match filter.words.first().map(String::as_str) {
        _ if filter.words.iter().any(|word| word == "-c") => OutputFilter::Filtered,
        Some("cat" | "tee") => OutputFilter::Whole,
        Some("head") => OutputFilter::Head(lines),
        Some("tail") => OutputFilter::Tail(lines),
        _ => OutputFilter::Filtered,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calls(command: &str) -> Vec<Call> {
        let place = Place { root: "/repo".into(), dir: String::new(), home: "/home/me".into() };
        Script::read(&command.into(), &place).calls
    }

    fn call(command: &str) -> Call {
        calls(command).remove(0)
    }

    #[test]
    fn reads_heads_and_roles_through_wrappers() {
        for (command, head, role) in [
            ("timeout 60 env CI=1 uv run python -m pytest -x tests/ 2>&1 | tail -5", "pytest", Role::Test),
            ("bash -lc 'cd web&&npm run lint:fix'", "npm lint:fix", Role::Format),
            ("pnpm --filter api test", "pnpm test", Role::Test),
            ("mise exec -- golangci-lint run", "golangci-lint", Role::Lint),
            ("somewrapper cargo clippy", "cargo clippy", Role::Lint),
            ("cargo fmt --check", "cargo fmt", Role::Lint),
            ("go mod tidy", "go mod tidy", Role::Setup),
            ("./gradlew :app:test", "gradlew :app:test", Role::Test),
            ("python3 tests/runtests.py admin", "python tests/runtests.py", Role::Test),
            ("python3 - <<'EOF'\nprint('a && b')\nEOF", "python", Role::Inline),
            ("git -C web status", "git status", Role::Probe),
            ("which cargo", "which", Role::Probe),
            ("cargo test 1735000000000>log", "cargo test", Role::Test),
        ] {
            let calls = calls(command);
            assert_eq!(
                calls.iter().map(|call| (call.head(), call.role)).collect::<Vec<_>>(),
                [(head.to_owned(), role)],
                "{command}"
            );
        }
    }

    #[test]
    fn follows_cd_and_shortens_paths() {
        let calls = calls("(cd /repo/web && tsc -p /repo/web/app) && make /home/me/x");
        assert_eq!(calls[0].with_dir(), "cd web && tsc -p app");
        assert_eq!(calls[1].with_dir(), "make ~/x");
    }

    #[test]
    fn a_commit_message_is_not_part_of_the_command() {
        assert_eq!(call("git commit -m \"$(cat <<'EOF'\nIt's done (really)\nEOF\n)\"").to_string(), "git commit -m …");
    }

    #[test]
    fn only_a_run_as_wide_covers() {
        for (later, earlier, covers) in [
            ("cargo test -q", "cargo test adds", true),
            ("cargo test adds", "cargo test", false),
            ("go test ./...", "go test -v ./db -run TestOpen", true),
            ("go test ./...", "go test -tags=e2e ./...", false),
            ("pytest tests/test_a.py", "pytest tests/", false),
            ("pytest tests/test_a.py", "pytest tests/test_a.py::test_x", true),
            ("pytest -k 'not slow'", "pytest", false),
            ("cargo build", "cargo test", false),
            ("cd api && npm test", "cd web && npm test", false),
        ] {
            assert_eq!(call(later).covers(&call(earlier)), covers, "{later} / {earlier}");
        }
    }

    #[test]
    fn deep_nesting_is_not_parsed() {
        for hostile in ["(".repeat(50_000), "$(".repeat(50_000), "if ".repeat(50_000) + ";"] {
            assert!(calls(&hostile).len() <= 1);
        }
    }
}
