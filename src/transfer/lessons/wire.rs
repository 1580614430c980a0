//! Version 1 of what a shared lesson needs in order to fire elsewhere. Fields may be added, never changed:
//! these are in other people's repositories.

use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::model::{Attempt, Case, Change, Fix, Hunk, Part, Patch};
use crate::shell::{Call, Nature, Outcome, Place, Script, Signature};
use crate::text::{Fingerprint, Redacted};

const NATURES: [(Nature, &str); 11] = [
    (Nature::Usage, "usage"),
    (Nature::Quoting, "quoting"),
    (Nature::Path, "path"),
    (Nature::Refusal, "refusal"),
    (Nature::Hang, "hang"),
    (Nature::Missing, "missing"),
    (Nature::Compile, "compile"),
    (Nature::Format, "format"),
    (Nature::Lint, "lint"),
    (Nature::Test, "test"),
    (Nature::Other, "other"),
];

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A struct whose fields may all be absent, and are left out when empty.
macro_rules! sparse {
    ($visibility:vis struct $name:ident { $($field:ident: $type:ty,)* }) => {
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        $visibility struct $name { $(#[serde(skip_serializing_if = "is_default")] $field: $type,)* }
    };
}

sparse! {
    pub struct WireCase {
        error: Redacted,
        detail: Option<Redacted>,
        nature: String,
        tool: Redacted,
        exact: String,
        class: String,
        file: Option<Redacted>,
        subject: Option<Redacted>,
        command: Option<Redacted>,
        dir: Redacted,
        after_cd: bool,
        tried: Vec<WireAttempt>,
        edits: Vec<WireEdit>,
        steps: Vec<Redacted>,
        change: Option<WireChange>,
        told: Option<Redacted>,
        proof: Vec<Redacted>,
        constructs: Vec<Redacted>,
        rule: Option<Redacted>,
        language: Option<Redacted>,
        worded_by: Option<Redacted>,
    }
}

sparse! {
    struct WireEdit {
        file: Redacted,
        removed: Vec<Redacted>,
        added: Vec<Redacted>,
    }
}

sparse! {
    struct WireAttempt {
        edit: Option<WireEdit>,
        command: Option<Redacted>,
        told: Option<Redacted>,
    }
}

sparse! {
    struct WireChange {
        right: Redacted,
        start: Vec<Redacted>,
        dropped: Vec<Redacted>,
        added: Vec<Redacted>,
        wrong_dir: Option<Redacted>,
        part: Option<Part>,
    }
}

impl From<Case> for WireCase {
    fn from(Case { error, trigger, wrong, fix, proof, language, .. }: Case) -> Self {
        let attempt = |attempt| match attempt {
            Attempt::Edit(patch) => WireAttempt { edit: Some(patch.into()), ..WireAttempt::default() },
            Attempt::Command(command) => WireAttempt { command: Some(command), ..WireAttempt::default() },
            Attempt::Told(told) => WireAttempt { told: Some(told), ..WireAttempt::default() },
        };
        Self {
            error: error.line,
            detail: error.detail,
            nature: NATURES
                .iter()
                .find(|(nature, _)| *nature == error.nature)
                .map_or("other", |(_, name)| name)
                .to_owned(),
            tool: error.tool,
            exact: error.exact.to_string(),
            class: error.class.to_string(),
            file: error.file,
            subject: error.subject,
            command: trigger.as_ref().map(|call| call.to_string().into()),
            after_cd: trigger.as_ref().is_some_and(|call| call.after_cd),
            dir: trigger.map(|call| call.dir).unwrap_or_default(),
            tried: wrong.into_iter().map(attempt).collect(),
            edits: fix.edits.into_iter().map(Into::into).collect(),
            steps: fix.steps,
            change: fix.change.map(|Change { right, start, dropped, added, wrong_dir, part }| WireChange {
                right,
                start,
                dropped,
                added,
                wrong_dir,
                part: Some(part),
            }),
            told: fix.told,
            proof,
            // No longer written, but part of what an older file says.
            constructs: Vec::new(),
            rule: error.lint,
            language,
            worded_by: None,
        }
    }
}

impl WireCase {
    /// The model that wrote the card's fix as a whole line. Only the first case says.
    pub fn worded_by(&self) -> Option<&Redacted> {
        self.worded_by.as_ref()
    }

    pub fn set_worded_by(&mut self, model: Redacted) {
        self.worded_by = Some(model);
    }

    pub fn into_case(self, at: Timestamp) -> Case {
        let described = Signature::described(&self.error);
        let fingerprint =
            |hex: &str| u64::from_str_radix(hex.trim(), 16).ok().map(|bits| Fingerprint(bits.cast_signed()));
        let nature = NATURES.iter().find(|(_, name)| name.eq_ignore_ascii_case(&self.nature));
        let error = Signature {
            nature: nature.map_or(Nature::Other, |(nature, _)| *nature),
            tool: self.tool,
            exact: fingerprint(&self.exact).unwrap_or(described.exact),
            class: fingerprint(&self.class).unwrap_or(described.class),
            file: self.file,
            subject: self.subject,
            detail: self.detail,
            lint: self.rule,
            ..described
        };
        let attempt = |WireAttempt { edit, command, told }| {
            edit.map(|edit| Attempt::Edit(edit.into())).or(command.map(Attempt::Command)).or(told.map(Attempt::Told))
        };
        let fix = Fix {
            edits: self.edits.into_iter().map(Into::into).collect(),
            steps: self.steps,
            change: self.change.map(Into::into),
            told: self.told,
        };
        let trigger = self.command.as_ref().and_then(failed_call).map(|call| Call {
            dir: self.dir,
            after_cd: self.after_cd,
            ..call
        });
        Case {
            error,
            trigger,
            wrong: self.tried.into_iter().filter_map(attempt).collect(),
            fix,
            proof: self.proof,
            language: self.language,
            times: 1,
            at,
        }
    }
}

pub fn failed_call(command: &Redacted) -> Option<Call> {
    Script::read(command, &Place::default()).calls.pop().map(|call| Call { outcome: Outcome::Failed, ..call })
}

impl From<WireChange> for Change {
    /// The first files have no `part`. Their change is one flag for another, or else is told as the whole command.
    fn from(WireChange { right, start, dropped, added, wrong_dir, part }: WireChange) -> Self {
        let is_flag = |words: &[Redacted]| words.len() <= 1 && words.iter().all(|word| word.starts_with('-'));
        let is_of_flags = wrong_dir.is_none() && is_flag(&dropped) && is_flag(&added);
        let part = part.unwrap_or(if is_of_flags { Part::Arguments } else { Part::Whole });
        Self { right, start, dropped, added, wrong_dir, part }
    }
}

impl From<Patch> for WireEdit {
    fn from(Patch { file, hunk }: Patch) -> Self {
        Self { file, removed: hunk.removed, added: hunk.added }
    }
}

impl From<WireEdit> for Patch {
    fn from(WireEdit { file, removed, added }: WireEdit) -> Self {
        Self { file, hunk: Hunk { removed, added, ..Hunk::default() } }
    }
}
