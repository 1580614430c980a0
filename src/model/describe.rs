//! Each part of a Lesson Card in words, as a person reviews it. Lesson files hold these words, and one that differs
//! from them counts as edited by hand, so they must stay as they are.

use super::{Attempt, Case, Lesson, LessonKind, Patch};
use crate::shell::Nature;
use crate::text::path;

pub(super) const WAIT_OTHERWISE: &str = "run it in the background or give it a longer timeout";

impl Lesson {
    pub fn fix_of(&self, case: &Case) -> String {
        self.own_words().map_or_else(|| case.describe_fix(), ToString::to_string)
    }
}

impl Case {
    /// The error line, with what a failing test said.
    pub fn failure(&self) -> String {
        match &self.error.detail {
            Some(detail) => format!("{} ({detail})", self.error.line),
            None => self.error.line.to_string(),
        }
    }

    pub fn wrong_approach(&self) -> Option<String> {
        (!self.wrong.is_empty()).then(|| self.wrong.iter().map(Attempt::describe).collect::<Vec<_>>().join("; "))
    }

    pub fn describe_fix(&self) -> String {
        let fix = &self.fix;
        match self.kind() {
            LessonKind::Lint if fix.is_empty() => return "write it so that this lint passes".to_owned(),
            LessonKind::Limit if self.error.nature == Nature::Hang => return WAIT_OTHERWISE.to_owned(),
            LessonKind::Limit => return "do as the message says".to_owned(),
            LessonKind::DeadEnd => return "none found yet".to_owned(),
            _ => {}
        }
        let when = if self.kind() != LessonKind::Edit && self.error.nature != Nature::Format { " first" } else { "" };
        let steps = fix.steps.iter().map(|step| code(step)).collect::<Vec<_>>().join(", then ");
        let parts = (fix.told.iter().map(ToString::to_string))
            .chain(fix.edits.iter().map(Patch::describe))
            .chain((!steps.is_empty()).then(|| format!("run {steps}{when}")))
            .chain(fix.change.iter().map(|change| self.instruction(change)));
        parts.collect::<Vec<_>>().join("; ")
    }
}

impl Attempt {
    pub fn describe(&self) -> String {
        match self {
            Self::Edit(patch) => patch.describe(),
            Self::Command(command) => code(command),
            Self::Told(text) => text.to_string(),
        }
    }
}

impl Patch {
    pub fn describe(&self) -> String {
        const SHORT_PATH: usize = 28;
        let file = if self.file.len() > SHORT_PATH { path::file_name(&self.file) } else { &self.file };
        let (old, new) = (self.hunk.removed.join(" "), self.hunk.added.join(" "));
        match (old.is_empty(), new.is_empty()) {
            (true, true) => format!("edit {file}"),
            (true, false) => format!("in {file} add {}", code(&new)),
            (false, true) => format!("in {file} remove {}", code(&old)),
            (false, false) => format!("in {file} change {} to {}", code(&old), code(&new)),
        }
    }
}

/// Wraps code in backticks, or in other marks if it contains backticks itself.
pub fn code(text: &str) -> String {
    match (text.contains('`'), text.contains('"')) {
        (false, _) => format!("`{text}`"),
        (true, false) => format!("\"{text}\""),
        (true, true) => {
            let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let marks = "`".repeat(longest + 1);
            format!("{marks} {text} {marks}")
        }
    }
}
