//! The calls at which a rule is brought back, and whether a given call is one of them. Pure.

mod command;
mod git;
mod launcher;
mod spelling;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use command::Command;

use super::{Cue, Edit};
use crate::shell::Simple;
use crate::text::{Fingerprint, Redacted, opens_with, path};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trigger {
    pub act: Act,
    /// Whether the act breaks the rule, or is merely the time to recall it.
    pub forbids: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    Run(Command),
    /// Changing a file, or a file in a folder or pattern.
    Edit(Redacted),
    Read(Redacted),
    /// Adding this text, to the given files or else to any code.
    Write {
        text: Redacted,
        files: Option<Redacted>,
    },
}

/// What a tool is about to do.
pub struct ToolCall<'a> {
    pub commands: &'a [Simple],
    pub edits: &'a [Edit],
    pub reads: &'a [Redacted],
    /// The branch that is checked out in a folder, which is given relative to where the call starts.
    pub branch_in: &'a dyn Fn(&str) -> Option<Redacted>,
}

impl ToolCall<'_> {
    /// The cues of every trigger that it could set off.
    pub fn cues(&self) -> Vec<Fingerprint> {
        let started = self.commands.iter().flat_map(|command| launcher::commands_in(&command.words));
        let mut keys: Vec<Fingerprint> = started.flat_map(|words| command::cues_of(&words)).collect();
        keys.extend((!self.edits.is_empty() || !self.reads.is_empty()).then(|| Cue::AnyEdit.key()));
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}

impl Act {
    /// `allowed` are the commands that the same rule asks for.
    pub fn is_done_by(&self, call: &ToolCall, allowed: &[Redacted]) -> bool {
        match self {
            Self::Run(command) => command.is_run_by(call, allowed),
            Self::Edit(files) => call.edits.iter().any(|edit| is_among(files, &edit.path)),
            Self::Read(files) => call.reads.iter().any(|file| is_among(files, file)),
            Self::Write { text, files } => call.edits.iter().any(|edit| {
                let is_meant = match files {
                    Some(files) => is_among(files, &edit.path),
                    None if is_code(text) && path::is_prose(&edit.path) => false,
                    None => !path::is_outside(&edit.path),
                };
                is_meant && adds(edit, text)
            }),
        }
    }

    /// Whether it is the ordinary use of `command`, with no further condition.
    pub fn is_any_use_of(&self, command: &str) -> bool {
        matches!(self, Self::Run(own) if own.is_any_use_of(command))
    }

    pub fn cue(&self) -> Cue<'_> {
        match self {
            Self::Run(command) => Cue::Command(command.name(), ""),
            _ => Cue::AnyEdit,
        }
    }
}

/// Whether `file` matches the pattern `files`. A rule about the project's `build/` does not cover `/tmp/build/`.
fn is_among(files: &str, file: &str) -> bool {
    path::is_outside(files) == path::is_outside(file) && path::matches(files, file)
}

fn is_code(text: &str) -> bool {
    text.contains(char::is_alphabetic)
}

/// Whether an edit adds lines with `text`. Moving or rewording a line that had it does not count, and nor does a
/// comment that only mentions banned code.
fn adds(edit: &Edit, text: &str) -> bool {
    let belongs_in_comments = !is_code(text) || text.contains(['@', '-', ':']) || !text.contains(['.', '(', '!', ' ']);
    let has = |line: &&Redacted| {
        let is_comment = opens_with(line, &["//", "# ", "/*", "* ", "-- "]);
        (belongs_in_comments || !is_comment) && has_whole(line, text)
    };
    let removed = edit.hunks.iter().flat_map(|hunk| &hunk.removed);
    edit.added_lines().filter(has).count() > removed.filter(has).count()
}

/// Whether `text` stands in `line` other than as part of a longer name.
fn has_whole(line: &str, text: &str) -> bool {
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    line.match_indices(text).any(|(at, _)| {
        let joins_before = text.starts_with(in_name) && line[..at].ends_with(in_name);
        let joins_after = text.ends_with(in_name) && line[at + text.len()..].starts_with(in_name);
        !joins_before && !joins_after
    })
}

impl fmt::Display for Act {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Run(command) => command.fmt(f),
            Self::Edit(files) => write!(f, "editing {files}"),
            Self::Read(files) => write!(f, "reading {files}"),
            Self::Write { text, files: None } => write!(f, "writing `{text}`"),
            Self::Write { text, files: Some(files) } => write!(f, "writing `{text}` in {files}"),
        }
    }
}
