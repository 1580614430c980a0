//! A Lesson Card: one remedy, with the failures that it overcame, what did not help, and its proof.

use serde::{Deserialize, Serialize};

use super::{Change, Cue, Edit, Hunk, Part};
use crate::config::Timestamp;
use crate::shell::{Call, Nature, Role, Signature, are_alternatives};
use crate::text::{Fingerprint, Redacted, path};

/// Raised when the extractor changes, so that `relearn` can tell older cards apart.
const EXTRACTOR_VERSION: u32 = 2;

const MAX_CASES: usize = 8;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lesson {
    pub extractor: u32,
    /// Never empty. One case for each distinct error that the remedy overcame; the first is the most typical.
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
    /// The language of the code that was being edited, where the error names no file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<Redacted>,
    pub times: u32,
    pub at: Timestamp,
}

/// A remedy. All of its parts were needed.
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

/// What sort of lesson a case is, which decides how it is worded and when it may be told.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LessonKind {
    /// A command that is wrong as it is spelled, whatever state the project is in.
    Spelling,
    /// A changed command got past the error, but perhaps only as things stood.
    Variant,
    /// Another command had to come first.
    Step,
    /// A command mends what a formatter or linter objects to.
    Fixer,
    /// A lint rule, perhaps with an example of mending it.
    Lint,
    /// A hook or a time limit stops the command, and its error says all that is known.
    Limit,
    /// One place in the code was mended.
    Edit,
    /// Only attempts that failed are known.
    DeadEnd,
    /// A work session or a person described the fix.
    Reported,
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

    /// The case that answers `error` from `call`: the very same error before one that is only alike.
    pub fn case_for(&self, error: &Signature, call: Option<&Call>) -> Option<&Case> {
        let fitting = self.cases.iter().filter(|case| case.answers(error, call));
        fitting.min_by_key(|case| case.error.exact != error.exact)
    }

    /// Takes in another use of the same remedy. The newer case replaces the older unless it shows less.
    pub fn absorb(&mut self, mut new: Case) {
        let is_same = |case: &Case| case.error.identity() == new.error.identity();
        if let Some(at) = self.cases.iter().position(is_same) {
            let mut old = self.cases.remove(at);
            if old.clearness() > new.clearness() {
                std::mem::swap(&mut old, &mut new);
            }
            (new.times, new.at) = (new.times + old.times, new.at.max(old.at));
            if new.error.file == old.error.file {
                old.wrong.retain(|attempt| !new.fix.includes(attempt) && !new.wrong.contains(attempt));
                new.wrong.extend(old.wrong);
                new.wrong.truncate(Case::MAX_ATTEMPTS);
            }
        }
        self.cases.insert(0, new);
        self.cases.sort_by_key(|case| std::cmp::Reverse(case.times));
        self.cases.truncate(MAX_CASES);
    }
}

impl Case {
    pub const MAX_ATTEMPTS: usize = 3;

    pub fn new(error: &Signature, trigger: Option<Call>, at: Timestamp) -> Self {
        let (wrong, fix, proof) = Default::default();
        Self { error: error.for_keeping(), trigger, wrong, fix, proof, language: None, times: 1, at }
    }

    pub fn kind(&self) -> LessonKind {
        let (fix, nature) = (&self.fix, self.error.nature);
        match &fix.change {
            _ if fix.told.is_some() => LessonKind::Reported,
            None if nature.is_rule() && fix.edits.is_empty() && !fix.steps.is_empty() => LessonKind::Fixer,
            None if nature == Nature::Lint => LessonKind::Lint,
            _ if !fix.edits.is_empty() => LessonKind::Edit,
            Some(change) if self.holds_by_nature(change) => LessonKind::Spelling,
            Some(_) => LessonKind::Variant,
            None if !fix.steps.is_empty() => LessonKind::Step,
            None if matches!(nature, Nature::Refusal | Nature::Hang) => LessonKind::Limit,
            None => LessonKind::DeadEnd,
        }
    }

    fn holds_by_nature(&self, change: &Change) -> bool {
        let nature = self.error.nature;
        let is_about_form = match change.part() {
            Part::Quoting => return true,
            Part::Arity => true,
            // What is ignored by git is mostly a file of the day.
            Part::Arguments if self.error.line.contains(".gitignore") => false,
            Part::Arguments => match &change.dropped[..] {
                [word] => nature == Nature::Usage && self.error.names(word),
                dropped => dropped.is_empty() && matches!(nature, Nature::Usage | Nature::Hang),
            },
            Part::Directory => nature <= Nature::Missing && nature != Nature::Path,
            Part::Program if nature == Nature::Other => self.trigger.as_ref().is_some_and(|wrong| {
                change.added.iter().any(|name| {
                    are_alternatives(wrong.program(), last_call(name).program()) && !name.starts_with(wrong.program())
                })
            }),
            Part::Program | Part::Variable | Part::Whole => !matches!(nature, Nature::Test | Nature::Compile),
        };
        // The flags of a program that is being written here come and go.
        let may_change = nature == Nature::Usage && self.trigger.as_ref().is_some_and(Call::runs_own_code);
        is_about_form && !may_change && !self.proof.is_empty()
    }

    /// Whether a fix in words is to run the failed program in another way, which holds as a respelling does.
    pub fn is_reported_respelling(&self) -> bool {
        let Some((told, wrong)) = self.fix.told.as_ref().zip(self.trigger.as_ref()) else { return false };
        let respells = |code: &str| code.split(' ').next() == Some(wrong.first_word()) && code != wrong.to_string();
        self.error.nature != Nature::Test && told.split('`').skip(1).step_by(2).any(respells)
    }

    /// Whether one success may well have been chance, since the error says nothing of what was done about it.
    pub fn needs_second_proof(&self) -> bool {
        let nature = self.error.nature;
        match &self.fix.change {
            _ if nature == Nature::Usage || nature == Nature::Path => false,
            Some(change) if change.part() == Part::Arguments => {
                nature == Nature::Test || change.dropped.iter().chain(&change.added).any(|word| !word.starts_with('-'))
            }
            Some(change) => {
                change.part() == Part::Program
                    && nature != Nature::Missing
                    && change.added.iter().all(|name| !name.contains(':'))
            }
            None => nature != Nature::Missing,
        }
    }

    /// What the cases of one card share. Edits are one remedy only under a lint rule, which is broken in a new
    /// place each time. A command is one remedy for every error that it mends.
    pub fn remedy(&self) -> Fingerprint {
        let fix = &self.fix;
        let problem = self.error.identity().to_string();
        let head = self.trigger.as_ref().map(Call::head).unwrap_or_default();
        let mut parts: Vec<&str> = Vec::new();
        match self.kind() {
            LessonKind::Lint => return Fingerprint::of(["rule", &problem]),
            LessonKind::Edit | LessonKind::Reported | LessonKind::DeadEnd => parts.push(&problem),
            LessonKind::Limit => parts.extend([problem.as_str(), &head]),
            LessonKind::Spelling | LessonKind::Variant | LessonKind::Step | LessonKind::Fixer => {}
        }
        parts.extend(fix.told.iter().chain(&fix.steps).map(Redacted::as_str));
        for Patch { file, hunk } in &fix.edits {
            let lines = if hunk.added.is_empty() { &hunk.removed } else { &hunk.added };
            parts.extend([file].into_iter().chain(lines).map(Redacted::as_str));
        }
        let shape = self.error.shape().to_string();
        if let Some(change) = &fix.change {
            let words = || change.dropped.iter().chain(&change.added).map(Redacted::as_str);
            parts.push(change.part().into());
            match change.part() {
                Part::Quoting => parts.push(&shape),
                Part::Directory if self.error.nature == Nature::Path => {}
                Part::Program => parts.extend(words()),
                Part::Variable => parts.extend(words().filter_map(|pair| pair.split('=').next())),
                Part::Whole => parts.push(&change.right),
                Part::Arguments | Part::Directory | Part::Arity => parts.extend(words().chain([head.as_str()])),
            }
        }
        Fingerprint::of(parts)
    }

    /// The key of the errors that it is about: their shape, if the remedy does not depend on the names in them.
    pub fn problem(&self) -> Fingerprint {
        let is_general = self.fix.change.as_ref().is_some_and(|change| match change.part() {
            Part::Quoting | Part::Arity => true,
            Part::Directory => self.error.nature == Nature::Path,
            Part::Arguments => change.dropped.is_empty() && self.error.nature == Nature::Other,
            Part::Program | Part::Variable | Part::Whole => false,
        });
        if is_general { self.error.shape() } else { self.error.identity() }
    }

    /// Whether `error`, raised by `call`, is this case's problem and not the same words from another situation.
    pub fn answers(&self, error: &Signature, call: Option<&Call>) -> bool {
        let own = &self.error;
        if ![error.identity(), error.shape()].contains(&self.problem()) || !own.has_detail_of(error) {
            return false;
        }
        let same_file = own.file.as_ref().zip(error.file.as_ref()).map(|(own, theirs)| path::same_file(own, theirs));
        let Some((call, wrong)) = call.zip(self.trigger.as_ref()) else { return true };
        let same_job = call.head() == wrong.head();
        match (self.kind(), &self.fix.change) {
            (LessonKind::Lint | LessonKind::Fixer, _) => true,
            (_, Some(change)) => match change.part() {
                Part::Quoting => true,
                Part::Directory => same_job || own.nature == Nature::Path,
                Part::Program => change.is_needed_by(call, wrong),
                Part::Whole if own.missing_program().is_some() => !change.is_applied_in(call, wrong),
                Part::Arguments if change.dropped.iter().any(|word| word.starts_with('-') && !word.contains(' ')) => {
                    change.is_needed_by(call, wrong)
                }
                _ => same_job && !change.is_applied_in(call, wrong),
            },
            (LessonKind::Edit | LessonKind::DeadEnd, _) => same_file.unwrap_or(same_job || !own.is_vague()),
            (LessonKind::Limit, _) => same_job,
            _ => !own.is_vague() || same_file.unwrap_or(same_job),
        }
    }

    /// Of two cases of one error, the one with a proof, then with an example, then with the shorter message is kept.
    fn clearness(&self) -> (bool, bool, std::cmp::Reverse<usize>) {
        let length = if self.error.nature.is_rule() { self.error.line.len() } else { 0 };
        (!self.proof.is_empty(), !self.fix.is_empty(), std::cmp::Reverse(length))
    }

    /// Whether a path missed because the shell was not where the agent thought.
    pub fn is_about_a_lost_shell(&self) -> bool {
        self.error.nature == Nature::Path && self.fix.has_part(Part::Directory)
    }

    pub fn language(&self) -> Option<&str> {
        self.files().find_map(|file| path::language(file)).or(self.language.as_deref())
    }

    pub(super) fn cues(&self) -> Vec<Fingerprint> {
        let mut cues = vec![Cue::Error(self.problem())];
        let (kind, head) = (self.kind(), self.trigger.as_ref().map(Call::head).unwrap_or_default());
        if matches!(kind, LessonKind::Lint | LessonKind::Fixer) {
            cues.extend(self.language().map(Cue::Language));
        }
        let fixers: Vec<Call> = self.fix.steps.iter().map(|step| last_call(step)).collect();
        let replacement = self.fix.change.iter().filter(|change| change.part() == Part::Program);
        let replacement: Vec<Call> = replacement.flat_map(|change| &change.added).map(|name| last_call(name)).collect();
        cues.extend(fixers.iter().chain(&replacement).map(|call| Cue::Remedy(call.program())));
        if let Some(wrong) = self.trigger.as_ref().filter(|_| kind.can_recur() || self.is_reported_respelling()) {
            if self.is_about_a_lost_shell() {
                cues.push(Cue::LeavingRoot);
            } else if self.language().is_none() || !self.error.nature.is_rule() {
                cues.push(Cue::Program(wrong.program()));
            }
            match self.fix.change.as_ref().map(|change| (change.part(), change.dropped.first())) {
                Some((Part::Program, Some(name))) => {
                    cues.push(Cue::WrongWord(name.split(' ').next().unwrap_or(name), ""))
                }
                Some((Part::Arguments, Some(flag))) if flag.starts_with('-') => {
                    cues.push(Cue::WrongWord(wrong.program(), flag))
                }
                Some((Part::Arguments | Part::Variable | Part::Whole, _)) => cues.push(Cue::WrongUse(&head)),
                None if kind == LessonKind::Limit => cues.push(Cue::WrongUse(&head)),
                _ => {}
            }
            cues.extend(self.fix.change.iter().map(|_| Cue::Remedy(wrong.program())));
        }
        if kind.can_recur() {
            cues.extend(head.split([' ', ':']).skip(1).map(Cue::Task));
        }
        cues.extend(self.wrong.iter().filter_map(|attempt| match attempt {
            Attempt::Edit(patch) => Some(Cue::Caution(&patch.file)),
            Attempt::Command(line) => Some(Cue::Tried(line)),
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

/// The last command of a stored line, as far as its first words go.
fn last_call(line: &str) -> Call {
    Call::of_words(line.rsplit(" && ").next().unwrap_or(line).split(' ').skip_while(|word| word.contains('=')))
}

impl LessonKind {
    /// Whether it is about a rule or a command, rather than about one place in the code.
    pub fn can_recur(self) -> bool {
        !matches!(self, Self::Edit | Self::DeadEnd | Self::Reported)
    }
}

impl Fix {
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.steps.is_empty() && self.change.is_none() && self.told.is_none()
    }

    pub fn has_part(&self, part: Part) -> bool {
        self.change.as_ref().is_some_and(|change| change.part() == part)
    }

    /// Whether `call` carries out the commands of this fix for `wrong`.
    pub fn is_applied_by(&self, call: &Call, wrong: Option<&Call>) -> bool {
        // Nearly every look-up does without any one flag, warned or not.
        let shows =
            |change: &Change| call.role != Role::Probe || change.part() != Part::Arguments || !change.added.is_empty();
        let changed =
            self.change.as_ref().zip(wrong).is_some_and(|(it, wrong)| shows(it) && it.is_applied_in(call, wrong));
        changed || self.steps.last().is_some_and(|step| **step == call.with_dir() || **step == call.without_paths())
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

    /// Whether it can be told whole: a few lines, none of them cut.
    pub fn is_quotable(&self) -> bool {
        const MAX_LINES: usize = 3;
        const MAX_CHARS: usize = 260;
        let Hunk { removed, added, .. } = &self.hunk;
        let length: usize = self.hunk.changed().map(|line| line.len()).sum();
        removed.len().max(added.len()) <= MAX_LINES
            && (1..=MAX_CHARS).contains(&length)
            && !self.hunk.changed().any(|line| line.ends_with('…'))
    }
}
