//! A Lesson Card: failure, wrong approach, fix and proof.

use serde::{Deserialize, Serialize};

use super::{Change, Cue, Edit, Hunk};
use crate::config::Timestamp;
use crate::shell::{Call, Nature, Signature};
use crate::text::{Fingerprint, Redacted, path};

/// Raised when the extractor changes, so that older cards can be told apart and rebuilt from their events.
const EXTRACTOR_VERSION: u32 = 1;

const MAX_CASES: usize = 16;
const MAX_CONSTRUCTS: usize = 6;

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
    /// The calls and literals at which a linter has raised this error, the latest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constructs: Vec<Redacted>,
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
            old.constructs.retain(|known| !new.constructs.contains(known));
            let constructs = new.constructs.drain(..).chain(old.constructs.drain(..)).take(MAX_CONSTRUCTS).collect();
            // A rule's example need not change with every repeat; any other fix may have gone out of date.
            if old.clarity > new.clarity || (old.clarity == new.clarity && old.error.nature == Nature::Lint) {
                std::mem::swap(&mut old, &mut new);
            }
            (new.times, new.at, new.constructs) = (new.times + old.times, new.at.max(old.at), constructs);
            if new.wrong.is_empty() && new.error.file == old.error.file {
                new.wrong = old.wrong.into_iter().filter(|attempt| !new.fix.includes(attempt)).collect();
            }
        }
        self.cases.insert(0, new);
        self.cases.sort_by_key(|case| std::cmp::Reverse((case.times, case.clarity)));
        self.cases.truncate(MAX_CASES);
    }
}

impl Case {
    /// Whether it is about a rule or a command, rather than about one place in the code.
    pub fn can_recur_anywhere(&self) -> bool {
        (self.error.nature.is_rule() && !self.was_configured_away()) || self.fix.is_only_a_command()
    }

    /// Whether the fix changed a tool's settings, which stay changed, rather than the file that it objected to.
    pub fn was_configured_away(&self) -> bool {
        let is_objected_to = |file: &str| self.error.file.as_ref().is_some_and(|own| path::same_file(own, file));
        let configures = |patch: &Patch| path::is_configuration(&patch.file) && !is_objected_to(&patch.file);
        !self.fix.edits.is_empty() && self.fix.edits.iter().all(configures)
    }

    /// Whether the command is wrong as it is spelled, so that it is worth stopping before it runs.
    pub fn is_bad_habit(&self) -> bool {
        self.fix
            .change
            .as_ref()
            .zip(self.trigger.as_ref())
            .is_some_and(|(change, wrong)| change.is_habit(wrong, &self.error))
    }

    pub(super) fn cues(&self) -> Vec<Fingerprint> {
        /// The last command of a line, after any variables.
        fn command(line: &Redacted) -> impl Iterator<Item = &str> {
            line.rsplit(" && ").next().unwrap_or(line).split(' ').skip_while(|word| word.contains('='))
        }
        let head = self.trigger.as_ref().map(Call::head).unwrap_or_default();
        let mut cues = vec![Cue::Error(self.error.identity())];
        let remedies = self.fix.steps.iter().chain(self.fix.change.iter().map(|change| &change.right));
        cues.extend(remedies.map(|line| Cue::starting(Cue::Remedy, command(line))));
        cues.extend(self.fix.change.iter().map(|change| Cue::starting(Cue::Remedy, &change.start)));
        if self.fix.is_only_a_command() && !self.error.nature.is_rule() {
            cues.extend(match &self.fix.change {
                Some(change) => {
                    Some(change.wrong_word().map_or(Cue::starting(Cue::Trap, &change.start), Cue::WrongWord))
                }
                None => self.trigger.as_ref().map(|call| Cue::starting(Cue::Trap, call.typed_head())),
            });
        }
        let habit = self.trigger.as_ref().filter(|_| self.is_bad_habit());
        cues.extend(habit.map(|call| Cue::starting(Cue::Habit, &call.words)));
        if self.can_recur_anywhere() && self.fix.change.as_ref().is_none_or(|_| self.is_bad_habit()) {
            cues.extend(head.split([' ', ':']).skip(1).map(Cue::Task));
        }
        if self.error.nature.is_rule() {
            for language in self.files().filter_map(|file| path::language(file)) {
                cues.push(Cue::Language(language));
                cues.extend(self.constructs.iter().map(|construct| Cue::Construct(construct, language)));
            }
        }
        cues.extend(self.wrong.iter().filter_map(|attempt| match attempt {
            Attempt::Edit(patch) => Some(Cue::Caution(&patch.file)),
            Attempt::Command(line) => Some(Cue::starting(Cue::Command, command(line))),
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
}

impl Patch {
    pub fn is_made_by(&self, edit: &Edit) -> bool {
        self.file == edit.path && edit.hunks.iter().any(|hunk| hunk.repeats(&self.hunk))
    }
}
