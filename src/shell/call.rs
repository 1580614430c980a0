//! One program run within a command line, and how two such runs relate.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Outcome;
use super::programs::{self, Invocation, Role};
use crate::text::{Fingerprint, Redacted, path};
use crate::toolchains::{List, lists, lists_use};

/// Stands for an argument that is prose or code, such as a commit message.
pub const ELIDED: &str = "…";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// `NAME=value` prefixes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<Redacted>,
    pub words: Vec<Redacted>,
    /// Where it ran, relative to the repository.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub dir: Redacted,
    /// Whether the command line itself changed to that folder.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub after_cd: bool,
    /// Whether it reads the previous call's output.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub piped: bool,
    pub role: Role,
    pub outcome: Outcome,
    /// The words that were quoted, and that look like a glob or a flag.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub quoted: Vec<Redacted>,
    /// A program that ran it without changing what it does, such as `timeout`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wrapper: Option<Redacted>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub seen: Visibility,
    /// Its outcome is unknown, but an error would have shown and none did.
    #[serde(default, skip_serializing_if = "is_default")]
    pub quiet: bool,
}

/// How much of a call's output reached the agent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputFilter {
    #[default]
    Whole,
    Head(usize),
    Tail(usize),
    Filtered,
}

impl OutputFilter {
    /// Whether an output of `lines` lines passed the filter uncut. Clients trim blank lines, so one just under the
    /// limit may have been cut.
    pub fn shows_all(self, lines: usize) -> bool {
        match self {
            Self::Whole => true,
            Self::Head(limit) | Self::Tail(limit) => lines + 1 < limit,
            Self::Filtered => false,
        }
    }
}

/// How much the command line lets us see of one call's result.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Visibility {
    /// The command line's status can be zero although this call failed.
    #[serde(skip_serializing_if = "is_default")]
    pub masked: bool,
    /// The next pipeline runs only if this call passed.
    #[serde(skip_serializing_if = "is_default")]
    pub gates_next: bool,
    /// Its standard error is thrown away.
    #[serde(skip_serializing_if = "is_default")]
    pub muted: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub view: OutputFilter,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Which part of the project a check looks at.
#[derive(Default)]
struct CheckedPart<'a> {
    paths: Vec<String>,
    /// Names and patterns that pick some tests or packages.
    filters: Vec<&'a str>,
    /// Flags that may change what is checked.
    options: Vec<&'a str>,
}

impl Call {
    /// Ends a command that is told without the files that it was given.
    pub const FILES: &str = " FILES";

    /// A call that is nothing but these words.
    pub fn of_words<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let words: Vec<Redacted> = words.map(Redacted::new).collect();
        let (env, dir, after_cd, piped, quoted, wrapper, seen, quiet) = Default::default();
        let (role, outcome) = (programs::role(&words, false), Outcome::Unknown);
        Self { env, words, dir, after_cd, piped, role, outcome, quoted, wrapper, seen, quiet }
    }

    /// The program that does the work, behind any launcher.
    pub fn program(&self) -> &str {
        programs::launched(&self.words).first().map_or("", |word| programs::program_name(word))
    }

    /// The words that only start that program, such as `uv run`.
    pub fn launcher(&self) -> &[Redacted] {
        &self.words[..self.words.len() - programs::launched(&self.words).len()]
    }

    /// Whether it ran without complaint, which is less than a proven pass.
    pub fn went_through(&self) -> bool {
        self.outcome == Outcome::Passed || self.quiet
    }

    /// A copy with its role classified afresh and its outcome reset, ready to be judged again.
    pub(super) fn unjudged(&self) -> Self {
        let role = programs::role(&self.words, self.role == Role::Inline);
        Self { role, outcome: Outcome::Unknown, quiet: false, ..self.clone() }
    }

    /// A word as it must be typed.
    pub fn spelled(&self, word: &str) -> String {
        match word.split_once('=').filter(|(flag, _)| flag.starts_with('-')) {
            _ if !self.quoted.iter().any(|own| own.as_str() == word) => quoted(word),
            Some((flag, value)) => format!("{flag}={}", in_quotes(value)),
            None => in_quotes(word),
        }
    }

    /// The first word, as typed.
    pub fn first_word(&self) -> &str {
        self.words.first().map_or("", |word| word)
    }

    /// The program with its subcommand or task: `cargo test`.
    pub fn head(&self) -> String {
        programs::read(&self.words).head.join(" ")
    }

    pub fn arguments(&self) -> Vec<&str> {
        programs::read(&self.words).arguments
    }

    /// The files that `cat` and its like print, which is how some agents read.
    pub fn files_shown(&self) -> Vec<String> {
        let arguments = if lists([List::ShowFiles], self.program()) { self.arguments() } else { Vec::new() };
        let files = arguments.into_iter().filter(|word| path::extension(word).is_some());
        files.map(|file| path::join(&self.dir, file)).collect()
    }

    /// The words up to the end of the head, as typed: `npx tsc`, `npm run lint`.
    pub fn typed_head(&self) -> &[Redacted] {
        let Invocation { head, arguments } = programs::read(&self.words);
        let launcher = self.words.len() - programs::launched(&self.words).len();
        let last =
            self.words.iter().skip(launcher + 1).position(|word| head.len() > 1 && Some(&word.as_str()) == head.last());
        let end = last.map_or(launcher + 1, |at| launcher + at + 2);
        let options_come_first = self.words.len() - end < arguments.len();
        &self.words[..if options_come_first { launcher + 1 } else { end }.min(self.words.len())]
    }

    /// What a person would call it: `npm run lint`, `gh pr diff`, `pytest`.
    pub fn name(&self) -> String {
        let launched = programs::launched(&self.words);
        let (typed, head) = (&self.typed_head()[self.words.len() - launched.len()..], programs::read(launched).head);
        if typed.len() >= head.len() && !typed.iter().take(1).any(|word| word.starts_with('/')) {
            typed.join(" ")
        } else {
            head.join(" ")
        }
    }

    /// Its name, down to the nested subcommand that takes the options: `az postgres server create`. Plain words after a
    /// common verb are names. With no such verb, any of them may be a subcommand.
    pub fn full_name(&self) -> String {
        const VERBS: &[&str] =
            &["add", "create", "delete", "get", "list", "remove", "run", "send", "set", "show", "start", "update"];
        let mut name = self.name();
        for word in self.nested_subcommands() {
            if name.rsplit(' ').next().is_some_and(|last| VERBS.contains(&last)) {
                break;
            }
            name = format!("{name} {word}");
        }
        name
    }

    /// The plain words straight after a subcommand of unknown purpose, which may be further subcommands: `accept` in
    /// `cargo insta accept`. After a test, a build or any git command they are names.
    fn nested_subcommands(&self) -> impl Iterator<Item = &str> {
        let is_plain = |word: &&str| {
            word.split('-').all(|part| !part.is_empty() && part.bytes().all(|it| it.is_ascii_lowercase()))
        };
        let may_nest = self.role == Role::Other && self.program() != "git" && self.head().contains(' ');
        let start = if may_nest { self.typed_head().len() } else { self.words.len() };
        self.words[start..].iter().map(Redacted::as_str).take_while(is_plain)
    }

    /// Whether its output may be the content of a file, as that of `cat` or `grep` is.
    pub(super) fn shows_files(&self) -> bool {
        self.role == Role::Probe && !self.piped
    }

    /// Whether it reads or searches what its operands name, as `grep` does and `kubectl logs` does not.
    pub fn is_a_plain_look_up(&self) -> bool {
        self.role == Role::Probe && (self.head() == self.program() || self.program() == "git")
    }

    /// Its flags, with a short cluster such as `-oP` taken apart.
    pub fn flags(&self) -> Vec<String> {
        const LONGEST_CLUSTER: usize = 5;
        let mut flags = Vec::new();
        for word in self.words.iter().filter(|word| word.starts_with('-')).filter_map(|word| word.split('=').next()) {
            if self.role == Role::Probe
                && self.program() != "find"
                && word.len() <= LONGEST_CLUSTER
                && word[1..].bytes().all(|byte| byte.is_ascii_alphabetic())
            {
                flags.extend(word.chars().skip(1).map(|letter| format!("-{letter}")));
            } else {
                flags.push(word.to_owned());
            }
        }
        flags
    }

    /// The arguments that are no flags.
    pub fn operands(&self) -> Vec<&str> {
        self.arguments().into_iter().filter(|word| !word.starts_with('-')).collect()
    }

    /// The command with `FILES` in place of the files that it was given: `prettier --write FILES`.
    pub fn without_paths(&self) -> String {
        let is_path = |word: &str| {
            !word.starts_with(['-', '@']) && word != "." && word != "./..." && word.contains(['/', '.', '$'])
        };
        let arguments = self.arguments();
        let words = self.words.iter().filter(|word| !(arguments.contains(&word.as_str()) && is_path(word)));
        let kept: Vec<String> = words.map(|word| self.spelled(word)).collect();
        format!("{}{}", kept.join(" "), if kept.len() < self.words.len() { Self::FILES } else { "" })
    }

    /// Whether it is a step as a lesson spells it, or that step with further arguments.
    pub fn carries_out(&self, step: &str) -> bool {
        let step = step.trim_end_matches(Self::FILES);
        let goes_on =
            |line: String| line.strip_prefix(step).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
        goes_on(self.with_dir()) || goes_on(self.to_string()) || goes_on(self.without_paths())
    }

    /// The key under which its passes are counted: its folder, its variables and its words.
    pub fn form(&self) -> Fingerprint {
        Fingerprint::of([self.dir.as_str()].into_iter().chain(self.tokens()))
    }

    /// Whether it runs a program that is being written in this repository, or a temporary build of one.
    pub fn runs_own_code(&self) -> bool {
        let is_installed = |word: &str| path::is_outside(word) && !word.starts_with('$') && !word.contains("tmp");
        let is_own_file = |word: &str| word.contains('/') && !is_installed(word) && !programs::is_known_program(word);
        let starts_own_file = || programs::launched(&self.words).first().is_some_and(|word| is_own_file(word));
        let is_run = |word: &&str| *word == "run" || path::extension(word).is_some();
        (self.words.iter().any(|word| word.contains('/')) && starts_own_file())
            || (self.role == Role::Other && programs::read(&self.words).head[1..].iter().any(is_run))
    }

    /// Environment and words, without the flags that only change how much is printed.
    pub fn tokens(&self) -> Vec<&str> {
        self.env.iter().chain(&self.words).map(Redacted::as_str).filter(|word| !self.is_cosmetic(word)).collect()
    }

    /// Whether it has this word. A flag matches whatever value follows its `=`.
    pub fn has_word(&self, wanted: &str) -> bool {
        self.words.iter().any(|word| word.as_str() == wanted || word.split('=').next() == Some(wanted))
    }

    /// Whether an argument was left out, so that two calls can differ without it showing.
    pub fn is_abridged(&self) -> bool {
        self.words.iter().any(|word| word.ends_with(ELIDED))
    }

    /// Whether a word is prose or code, such as a commit message, which differs in every call.
    pub fn is_free_text(word: &str) -> bool {
        word.ends_with(ELIDED)
            || (word.contains(' ') && !word.starts_with(|c: char| c.is_ascii_uppercase() || c == '-'))
    }

    /// Whether the two go on from one head with different plain words, as `cargo insta accept` and `cargo insta test`
    /// do. Those may be subcommands that Engram does not know, so one call says nothing about the other's flags.
    pub fn may_be_another_subcommand(&self, other: &Self) -> bool {
        let next = self.nested_subcommands().next().zip(other.nested_subcommands().next());
        next.is_some_and(|(own, theirs)| own != theirs) && self.head() == other.head()
    }

    /// The words that two calls start with, and what each has between those and the words that both end with.
    pub fn difference<'a>(&'a self, other: &'a Self) -> (&'a [Redacted], &'a [Redacted], &'a [Redacted]) {
        let start = self.words.iter().zip(&other.words).take_while(|(own, theirs)| own == theirs).count();
        let (own, theirs) = (&self.words[start..], &other.words[start..]);
        let end = own.iter().rev().zip(theirs.iter().rev()).take_while(|(own, theirs)| own == theirs).count();
        (&self.words[..start], &own[..own.len() - end], &theirs[..theirs.len() - end])
    }

    /// Whether it only shows what it would do, or how it is used: `pytest --collect-only`, `make -n`, `zap --help`.
    pub fn runs_nothing(&self) -> bool {
        ["--help", "--version", "--dry-run"].iter().any(|flag| self.has_word(flag))
            || self.words.last().is_some_and(|word| **word == *"-h")
            || lists_use(List::RunsNothing, self.program(), |flag| self.has_word(flag))
    }

    /// Whether this is the same command again.
    pub fn repeats(&self, other: &Self) -> bool {
        self.dir == other.dir && self.tokens() == other.tokens()
    }

    /// Whether this checks at least everything that `other` did, so that its pass proves `other`'s.
    pub fn covers(&self, other: &Self) -> bool {
        if self.repeats(other) {
            return true;
        }
        if self.head() != other.head() || (self.runs_nothing() && !other.runs_nothing()) {
            return false;
        }
        if !other.role.is_check() || self.role != other.role {
            // Any commit or push covers another, since they run the same hooks whatever their arguments.
            return matches!(self.head().as_str(), "git commit" | "git push");
        }
        let (wide, narrow) = (self.reach(), other.reach());
        narrow.paths.iter().all(|target| wide.paths.iter().any(|dir| path::below(dir, target).is_some()))
            && (wide.filters.is_empty() || wide.filters == narrow.filters)
            && narrow.options.iter().all(|option| wide.options.contains(option))
    }

    /// Whether this picks fewer tests, files or packages than `other` did.
    pub fn is_narrower_than(&self, other: &Self) -> bool {
        let (own, theirs) = (self.reach(), other.reach());
        let strictly_below =
            |target: &String| theirs.paths.iter().any(|dir| dir != target && path::below(dir, target).is_some());
        own.filters.iter().any(|filter| !theirs.filters.contains(filter))
            || (self.dir == other.dir && own.paths.iter().any(strictly_below))
            || (own.paths.len() < theirs.paths.len() && own.paths.iter().all(|target| theirs.paths.contains(target)))
    }

    /// The paths, filters and options that decide which part of the project this call checks.
    fn reach(&self) -> CheckedPart<'_> {
        let mut reach = CheckedPart::default();
        let mut is_value = false;
        for argument in self.arguments().into_iter().filter(|argument| !self.is_cosmetic(argument)) {
            if argument.starts_with(['-', '+']) {
                let flag = argument.split('=').next().unwrap_or(argument);
                if lists([List::FilterFlags], flag) { &mut reach.filters } else { &mut reach.options }.push(argument);
                is_value = !argument.contains('=')
                    && [
                        "-o", "-I", "-l", "-n", "-j", "-c", "--features", "--config", "--tags", "-tags", "--timeout",
                        "-timeout",
                    ]
                    .contains(&flag);
            } else if std::mem::take(&mut is_value) {
                reach.options.push(argument);
            } else if argument.contains(['/', '.'])
                || (!lists([List::FilterByName], self.program())
                    && ["src", "tests", "test", "spec", "lib"].contains(&argument))
            {
                let (file, test) =
                    argument.split_once("::").map_or((argument, None), |(file, test)| (file, Some(test)));
                reach.paths.push(path::join(&self.dir, file.trim_end_matches("...")));
                reach.filters.extend(test);
            } else {
                reach.filters.push(argument);
            }
        }
        if reach.paths.is_empty() {
            reach.paths.push(self.dir.to_string());
        }
        reach
    }

    /// Whether a flag changes only how much is printed.
    pub fn is_cosmetic(&self, word: &str) -> bool {
        self.role.is_check()
            && word.starts_with('-')
            && lists([List::CosmeticFlags], word.split('=').next().unwrap_or(word))
    }

    /// The command as a person would type it, with the `cd` that it depends on.
    pub fn with_dir(&self) -> String {
        match (self.after_cd, self.dir.as_str()) {
            (true, dir) if !dir.is_empty() => format!("cd {} && {self}", quoted(dir)),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let env = self
            .env
            .iter()
            .filter_map(|pair| pair.split_once('='))
            .map(|(name, value)| format!("{name}={}", quoted(value)));
        f.write_str(&env.chain(self.words.iter().map(|word| self.spelled(word))).collect::<Vec<_>>().join(" "))
    }
}

/// Quotes only what the shell would split or run, so that variables and globs read as they were typed.
fn quoted(word: &str) -> String {
    let is_substitution = word.starts_with("$(") || word.starts_with("\"$(");
    if !is_substitution
        && (word.is_empty() || word.contains(|c: char| c.is_whitespace() || "|&;<>()`'\"\\#".contains(c)))
    {
        in_quotes(word)
    } else {
        word.to_owned()
    }
}

fn in_quotes(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
