//! A Lesson Card: failure, wrong approach, fix and proof, and the words that tell each.

use serde::{Deserialize, Serialize};

use super::{Change, Cue, Edit, Hunk};
use crate::config::Timestamp;
use crate::shell::{Call, Nature, Signature};
use crate::text::{Fingerprint, Redacted, clip, path};

/// Raised when the extractor changes, so that older cards can be told apart and rebuilt from their events.
const EXTRACTOR_VERSION: u32 = 1;

/// A command that is cut short cannot be run.
const COMMAND_CHARS: usize = 100;
const MAX_CASES: usize = 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lesson {
    pub extractor: u32,
    /// Never empty. One case for each distinct error that the same remedy overcame; the first is the most typical.
    pub cases: Vec<Case>,
    /// A person's wording of the fix, which takes the place of the extracted one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reworded_fix: Option<Redacted>,
    /// What the work session that reported it set out to do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<Redacted>,
    /// The agent's own account. It is inference, and never part of a packet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Redacted>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remaining_risk: Option<Redacted>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Case {
    pub error: Signature,
    /// The command that failed.
    pub trigger: Option<Call>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wrong: Vec<Attempt>,
    pub fix: Fix,
    /// The commands or tests that then passed.
    pub proof: Vec<Redacted>,
    pub times: u32,
    /// How surely the fix belongs to the error, and how well it reads as an example.
    #[serde(default)]
    pub clarity: u8,
    pub at: Timestamp,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Patch>,
    /// Commands to run before trying again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Redacted>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    /// The fix as a work session reported it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub told: Option<Redacted>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    pub file: Redacted,
    /// Empty when only the file is known.
    pub hunk: Hunk,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attempt {
    Edit(Patch),
    Command(Redacted),
    Told(Redacted),
}

impl Lesson {
    pub fn new(cases: Vec<Case>) -> Self {
        Self {
            extractor: EXTRACTOR_VERSION,
            cases,
            reworded_fix: None,
            goal: None,
            explanation: None,
            remaining_risk: None,
        }
    }

    pub fn lead(&self) -> &Case {
        &self.cases[0]
    }

    /// The case closest to `error`: the very same error, else the same rule.
    pub fn case_for(&self, error: &Signature) -> Option<&Case> {
        let exact = self.cases.iter().find(|case| case.error.exact == error.exact);
        let mut same_rule = self.cases.iter().filter(|case| case.error.identity() == error.identity());
        exact.or_else(|| same_rule.clone().find(|case| case.error.resembles(error))).or_else(|| same_rule.next())
    }

    /// Takes in a repeat. The newer fix replaces the older unless that makes a clearer example.
    pub fn absorb(&mut self, mut new: Case) {
        if let Some(at) = self.cases.iter().position(|case| case.error.exact == new.error.exact) {
            let mut old = self.cases.remove(at);
            // A rule's example need not change with every repeat; any other fix may have gone out of date.
            if old.clarity > new.clarity || (old.clarity == new.clarity && old.error.nature == Nature::Lint) {
                std::mem::swap(&mut old, &mut new);
            }
            (new.times, new.at) = (new.times + old.times, new.at.max(old.at));
            if new.wrong.is_empty() && new.error.file == old.error.file {
                new.wrong = old.wrong.into_iter().filter(|attempt| !new.fix.includes(attempt)).collect();
            }
        }
        self.cases.insert(0, new);
        self.cases.sort_by_key(|case| std::cmp::Reverse((case.times, case.clarity)));
        self.cases.truncate(MAX_CASES);
    }

    pub fn fix_of(&self, case: &Case, length: usize) -> String {
        self.reworded_fix.as_ref().map_or_else(|| case.fix.describe(case.error.nature, length), Redacted::to_string)
    }
}

impl Case {
    /// Whether it is about a rule or a command, rather than about one place in the code.
    pub fn can_recur_anywhere(&self) -> bool {
        self.error.nature.is_rule() || self.fix.is_only_a_command()
    }

    /// Whether the command is wrong as it is spelled, so that it is worth stopping before it runs.
    pub fn is_bad_habit(&self) -> bool {
        self.fix
            .change
            .as_ref()
            .zip(self.trigger.as_ref())
            .is_some_and(|(change, wrong)| change.is_habit(wrong, &self.error))
    }

    /// The error line, with what a failing test said.
    pub fn failure(&self) -> String {
        match &self.error.detail {
            Some(detail) => format!("{} ({detail})", self.error.line),
            None => self.error.line.to_string(),
        }
    }

    pub fn wrong_approach(&self, length: usize) -> Option<String> {
        (!self.wrong.is_empty())
            .then(|| self.wrong.iter().map(|attempt| attempt.describe(length)).collect::<Vec<_>>().join("; "))
    }

    pub(super) fn cues(&self) -> Vec<Fingerprint> {
        /// The last command of a line, after any variables.
        fn command(line: &Redacted) -> Cue<'_> {
            Cue::starting(line.rsplit(" && ").next().unwrap_or(line).split(' ').skip_while(|word| word.contains('=')))
        }
        let head = self.trigger.as_ref().map(Call::head).unwrap_or_default();
        let mut cues = vec![Cue::Error(self.error.identity())];
        cues.extend(self.fix.steps.iter().chain(self.fix.change.iter().map(|change| &change.right)).map(command));
        if self.fix.is_only_a_command() && !self.error.nature.is_rule() {
            let start = self
                .fix
                .change
                .as_ref()
                .map(|change| &change.start[..])
                .or(self.trigger.as_ref().map(Call::typed_head));
            cues.extend(start.map(Cue::starting));
        }
        if self.can_recur_anywhere() && self.fix.change.as_ref().is_none_or(|_| self.is_bad_habit()) {
            cues.extend(head.split([' ', ':']).skip(1).map(Cue::Task));
        }
        if self.error.nature.is_rule() {
            cues.extend(self.files().filter_map(|file| path::language(file)).map(Cue::Language));
        }
        cues.extend(self.wrong.iter().filter_map(|attempt| match attempt {
            Attempt::Edit(patch) => Some(Cue::Caution(&patch.file)),
            Attempt::Command(line) => Some(command(line)),
            Attempt::Told(_) => None,
        }));
        cues.into_iter().map(Cue::key).collect()
    }

    /// The files in which the error showed or was mended.
    pub fn files(&self) -> impl Iterator<Item = &Redacted> {
        let edited = self.fix.edits.iter().map(|patch| &patch.file);
        let also_edited = |file: &&Redacted| self.fix.edits.iter().any(|patch| path::same_file(&patch.file, file));
        edited.chain(self.error.file.iter().filter(move |file| !also_edited(file) && !path::is_outside(file)))
    }
}

impl Fix {
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.steps.is_empty() && self.change.is_none() && self.told.is_none()
    }

    pub fn is_only_a_command(&self) -> bool {
        self.edits.is_empty() && self.told.is_none()
    }

    /// Whether it says more than which file was edited.
    pub fn is_specific(&self) -> bool {
        self.edits.is_empty() || self.edits.iter().any(|patch| patch.hunk.changed().next().is_some())
    }

    /// Fixes with the same remedy make one card. All edits count as one, since a rule is broken in a new place each time.
    pub fn remedy(&self) -> Fingerprint {
        let changed =
            self.change.iter().flat_map(|change| change.dropped.iter().chain(&change.added).chain(&change.wrong_dir));
        let name =
            |token: &Redacted| token.split('=').next().unwrap_or_default().replace(|c: char| c.is_ascii_digit(), "");
        let steps = self.steps.iter().map(|step| step.split(' ').take(3).collect::<Vec<_>>().join(" "));
        if self.is_only_a_command() {
            Fingerprint::of(changed.map(name).chain(steps))
        } else {
            Fingerprint::of(["edit"])
        }
    }

    /// Whether `call` carries out the commands of this fix for `wrong`.
    pub fn is_applied_by(&self, call: &Call, wrong: Option<&Call>) -> bool {
        let changed = self.change.as_ref().zip(wrong).is_some_and(|(change, wrong)| change.is_applied_in(call, wrong));
        changed || self.steps.last().is_some_and(|step| step.ends_with(&call.to_string()))
    }

    /// Whether `edit` makes the main change of this fix.
    pub fn is_made_by(&self, edit: &Edit) -> bool {
        self.edits.first().is_some_and(|patch| patch.is_made_by(edit))
    }

    pub fn includes(&self, attempt: &Attempt) -> bool {
        match attempt {
            Attempt::Edit(tried) => self.edits.iter().any(|patch| patch.hunk.repeats(&tried.hunk)),
            Attempt::Command(tried) => self.steps.contains(tried),
            Attempt::Told(_) => false,
        }
    }

    /// What to end up with, and what it replaces if that is short.
    pub fn gist(&self, length: usize) -> String {
        let Some(Patch { file, hunk }) = self.edits.first().filter(|_| self.steps.is_empty()) else {
            return match &self.change {
                Some(change)
                    if change.right.len() > 2 * length && change.added.is_empty() && !change.dropped.is_empty() =>
                {
                    format!("leave out {}", quote(&change.dropped.join(" "), length))
                }
                _ => self.describe(Nature::Format, length),
            };
        };
        let (file, room) = (path::file_name(file), length + 12);
        let (old, new) = around_difference(&hunk.removed.join(" "), &hunk.added.join(" "), length);
        match (old.is_empty(), new.is_empty()) {
            (false, false) if old.len() + new.len() <= room => {
                format!("{} to {} in {file}", quote(&old, room), quote(&new, room))
            }
            (_, false) => format!("{} in {file}", quote(&new, room)),
            (false, true) => format!("remove {} in {file}", quote(&old, length)),
            (true, true) => format!("edit {file}"),
        }
    }

    /// `length` bounds each quotation.
    pub fn describe(&self, nature: Nature, length: usize) -> String {
        let when = if self.edits.is_empty() && nature != Nature::Format { " first" } else { "" };
        let steps =
            self.steps.iter().map(|step| quote(step, length.max(COMMAND_CHARS))).collect::<Vec<_>>().join(", then ");
        let parts = (self.told.iter().map(|told| clip(told, 4 * length)))
            .chain(self.edits.iter().map(|patch| patch.describe(length)))
            .chain((!steps.is_empty()).then(|| format!("run {steps}{when}")))
            .chain(self.change.iter().map(|change| describe_change(change, length)));
        parts.collect::<Vec<_>>().join("; ")
    }
}

fn describe_change(change: &Change, length: usize) -> String {
    let right = quote(&change.right, length.max(COMMAND_CHARS));
    match &change.dropped[..] {
        [dropped] if change.added.is_empty() && dropped.len() < 30 => format!("leave out `{dropped}`: {right}"),
        // The command that worked differs in much else, which is not what mended it.
        [flag] if flag.starts_with('-') && (change.added.len() > 1 || change.right.len() > COMMAND_CHARS / 2) => {
            format!("leave out {}, as in {}", quote(flag, length), quote(&change.right, length.max(COMMAND_CHARS / 2)))
        }
        _ => format!("use {right}"),
    }
}

impl Attempt {
    pub fn describe(&self, length: usize) -> String {
        match self {
            Self::Edit(patch) => patch.describe(length),
            Self::Command(command) => quote(command, length),
            Self::Told(text) => clip(text, 3 * length),
        }
    }
}

impl Patch {
    pub fn is_made_by(&self, edit: &Edit) -> bool {
        self.file == edit.path && edit.hunks.iter().any(|hunk| hunk.repeats(&self.hunk))
    }

    pub fn describe(&self, length: usize) -> String {
        let file = if self.file.len() > 28 { path::file_name(&self.file) } else { &self.file };
        let (old, new) = (self.hunk.removed.join(" "), self.hunk.added.join(" "));
        let (old, new) = around_difference(&old, &new, length);
        match (old.is_empty(), new.is_empty()) {
            (true, true) => format!("edit {file}"),
            (true, false) => format!("in {file} add {}", quote(&new, length)),
            (false, true) => format!("in {file} remove {}", quote(&old, length)),
            (false, false) => format!("in {file} change {} to {}", quote(&old, length), quote(&new, length)),
        }
    }
}

/// Long lines lose the words that they share, so that the difference survives clipping.
fn around_difference(old: &str, new: &str, length: usize) -> (String, String) {
    if old.len().max(new.len()) <= length {
        return (old.to_owned(), new.to_owned());
    }
    let [old, new]: [Vec<&str>; 2] = [old, new].map(|text| text.split_inclusive([' ', '(', ',']).collect());
    let same = |(a, b): &(&&str, &&str)| a.trim_end() == b.trim_end();
    let start = old.iter().zip(&new).take_while(same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
    let middle = |words: &[&str], margin: usize| {
        words[start.saturating_sub(margin)..words.len() - end.saturating_sub(margin)].concat().trim().to_owned()
    };
    // One shared word on each side shows where the change sits, unless it is a plain insertion or removal.
    // A change of punctuation needs as many as it takes to have a word.
    let least = usize::from(start + end < old.len().min(new.len()));
    let has_word = |(old, new): &(String, String)| [old, new].iter().any(|side| side.contains(char::is_alphabetic));
    let mut wider = (least..least + 4).map(|margin| (middle(&old, margin), middle(&new, margin)));
    wider.find(has_word).unwrap_or_else(|| (middle(&old, least), middle(&new, least)))
}

fn quote(code: &str, length: usize) -> String {
    let mark = if code.contains('`') { '"' } else { '`' };
    format!("{mark}{}{mark}", clip(code, length))
}
