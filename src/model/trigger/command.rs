//! A command as a rule names it, and the command lines that run it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::spelling::{self, Spelled};
use super::{ToolCall, git, launcher};
use crate::model::Cue;
use crate::shell::{Joint, Simple, is_known_program};
use crate::text::{Fingerprint, Redacted, path};

/// Programs whose arguments are only text, so that a flag among them does nothing.
const TEXT_TOOLS: &[&str] = &["echo", "printf", "grep", "egrep", "rg", "ag", "ack", "man", "engram"];
const FILTERS: &[&str] = &["grep", "egrep", "rg", "sed", "awk", "cat", "head", "tail"];
const READ_ONLY: &[&str] = &["list", "ls", "show", "status", "help", "view"];
const HARMLESS_FLAGS: &[&str] = &["--help", "--version", "--dry-run", "--abort"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Command {
    /// A program with its subcommands and flags, or only a flag or a task's name. `a|b` stands for either word.
    pub words: Redacted,
    /// Only when it is typed as it stands, with no launcher such as `uv run` before it.
    pub is_bare: bool,
    /// Only when it changes this branch.
    pub branch: Option<Redacted>,
    /// Only when it lacks this flag.
    pub lacking: Option<Redacted>,
    /// Only when a line of its message holds all of these, in lower case.
    pub message: Vec<Redacted>,
}

impl Command {
    pub fn new(words: &str) -> Self {
        Self { words: words.into(), ..Self::default() }
    }

    /// The program or flag under which it is indexed.
    pub(super) fn name(&self) -> &str {
        let first = self.words.split(' ').next().unwrap_or_default();
        if first.starts_with('-') { spelling::flag_name(first) } else { spelling::common_name(first) }
    }

    pub(super) fn is_any_use_of(&self, command: &str) -> bool {
        let is_plain = self.branch.is_none() && self.lacking.is_none() && self.message.is_empty();
        let everyday = self.words.split_once(' ').filter(|(_, rest)| rest.starts_with("install|"));
        is_plain && (*self.words == *command || everyday.is_some_and(|(program, _)| program == command))
    }

    pub(super) fn is_run_by(&self, call: &ToolCall, allowed: &[Redacted]) -> bool {
        let pattern: Vec<&str> = self.words.split(' ').collect();
        call.commands.iter().enumerate().any(|(at, command)| {
            let started = launcher::commands_in(&command.words);
            let mut meant = started.iter().take(if self.is_bare { 1 } else { usize::MAX });
            let Some(found) = meant.find_map(|words| matched(&pattern, words)) else { return false };
            let is_filter = command.joint == Joint::Pipe && pattern.len() == 1 && FILTERS.contains(&found.program);
            let is_asked_for = |asked: &Redacted| started.iter().any(|words| self.yields_to(asked, words));
            !is_filter
                && !allowed.iter().any(is_asked_for)
                && self.lacking.as_ref().is_none_or(|flag| !found.has_flag(flag))
                && self.branch.as_ref().is_none_or(|branch| git::changes_branch(call, at, &found, branch))
                && (self.message.is_empty() || self.is_in_message(command))
        })
    }

    /// Whether `words` runs a command that the rule asks for as an exception to this ban. "Use `npx tsc --noEmit`" is
    /// an exception to a ban on `npx tsc`. "Use `git push`" is none to a ban on `--force`.
    fn yields_to(&self, asked: &str, words: &[String]) -> bool {
        let asked: Vec<&str> = asked.split(' ').collect();
        let is_narrower = asked.iter().all(|word| self.words.split(' ').any(|own| own == *word));
        let is_typed = words.first().is_some_and(|first| path::file_name(first) == path::file_name(asked[0]));
        ((is_typed && !is_narrower) || asked[0].starts_with('-')) && matched(&asked, words).is_some()
    }

    fn is_in_message(&self, command: &Simple) -> bool {
        let mut lines = command.words.iter().chain(&command.input).flat_map(|text| text.lines());
        lines.any(|line| {
            // A message that mentions the file CLAUDE.md does not credit Claude.
            let line = line.to_lowercase().replace("claude.md", "");
            self.message.iter().all(|text| line.contains(text.as_str()))
        })
    }
}

/// The keys of the program, the long flags and the tasks by which a command finds the rules about it.
pub(super) fn cues_of(words: &[String]) -> Vec<Fingerprint> {
    const MAX_NAMES: usize = 12;
    let command = Spelled::read(words);
    let flags = command.flags.iter().filter(|flag| flag.starts_with("--")).map(|flag| spelling::flag_name(flag));
    let program = words.first().map(|word| spelling::common_name(word));
    let names = program.into_iter().chain(flags.take(MAX_NAMES)).chain(tasks(&command).take(MAX_NAMES));
    names.map(|name| Cue::Command(name, "").key()).collect()
}

/// The operands that may name a task: those of a task runner, and any of the form `db:reset`.
fn tasks<'a>(command: &Spelled<'a>) -> impl Iterator<Item = &'a str> {
    let (scripts, runs_any) = (command.tasks(), !TEXT_TOOLS.contains(&command.program) && command.program != "git");
    let operands = command.operands.clone().into_iter();
    operands.filter(move |word| scripts.contains(word) || (runs_any && word.contains(':')))
}

/// The command, if it is one that the pattern describes.
fn matched<'a>(pattern: &[&str], words: &'a [String]) -> Option<Spelled<'a>> {
    let typed = words.first()?;
    let found = Spelled::read(words);
    if pattern[0].starts_with('-') {
        let has_all = pattern.iter().all(|flag| found.has_flag(flag));
        return (has_all && !TEXT_TOOLS.contains(&found.program)).then_some(found);
    }
    // A rule about `pip` covers `pip3`, but one about `python3` does not cover `python`.
    let program = path::file_name(pattern[0]);
    let wanted = Spelled::read(pattern);
    let has_version = program.ends_with(|c: char| c.is_ascii_digit());
    let is_task = wanted.operands.is_empty() && !is_known_program(program) && tasks(&found).any(|it| it == program);
    if is_task {
        let is_harmless = found.flags.iter().any(|flag| HARMLESS_FLAGS.contains(flag)) || found.subcommand() == "help";
        return (!is_harmless && wanted.flags.iter().all(|flag| found.has_flag(flag))).then_some(found);
    }
    if wanted.program != found.program || (has_version && !path::file_name(typed).starts_with(program)) {
        return None;
    }
    let rest = found.after(&wanted.operands)?;
    let only_looks = pattern.len() > 1 && rest.first().is_some_and(|next| READ_ONLY.contains(next));
    let is_harmless = found.flags.iter().any(|flag| HARMLESS_FLAGS.contains(flag) && !wanted.has_flag(flag));
    (wanted.flags.iter().all(|flag| found.has_flag(flag)) && !only_looks && !is_harmless).then_some(found)
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}`{}`", if self.is_bare { "bare " } else { "" }, self.words)?;
        if let Some(branch) = &self.branch {
            write!(f, " to {branch}")?;
        }
        if let Some(flag) = &self.lacking {
            write!(f, " without `{flag}`")?;
        }
        if !self.message.is_empty() {
            write!(f, " with `{}` in its message", self.message.join("` and `"))?;
        }
        Ok(())
    }
}
