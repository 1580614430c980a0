//! One failure on a Lesson Card: the error, the command that raised it, what did not help, the fix and its proof.

use serde::{Deserialize, Serialize};

use super::{Change, Cue, Edit, Hunk, Part};
use crate::config::Timestamp;
use crate::shell::{Call, Nature, Role, Signature, are_alternatives, task_files};
use crate::text::{Fingerprint, Redacted, path};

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
    /// The error itself names what is wrong with the command, as in "unknown flag: --stat".
    Spelling,
    /// A changed command got past the error. That may be chance, until it happens in a second session.
    Variant,
    /// Another command had to come first.
    Step,
    /// A command mends what a formatter or linter objects to.
    Fixer,
    /// A lint code, perhaps with an example of fixing it.
    Lint,
    /// A hook or a time limit stops the command, and its error says all that is known.
    Limit,
    /// One place in the code was mended.
    Edit,
    /// Only attempts that failed are known.
    DeadEnd,
    /// A work session or a person described the fix.
    Reported,
    /// A model worded the whole lesson. Only a card has this kind; its cases keep the kind of what was seen.
    Worded,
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
            None if nature.is_lint() && fix.edits.is_empty() && !fix.steps.is_empty() => LessonKind::Fixer,
            None if nature == Nature::Lint => LessonKind::Lint,
            _ if fix.edits.iter().any(Patch::has_lines) => LessonKind::Edit,
            Some(change) if !self.proof.is_empty() && self.dictates(change) => LessonKind::Spelling,
            Some(_) => LessonKind::Variant,
            None if !fix.steps.is_empty() => LessonKind::Step,
            None if !fix.edits.is_empty() => LessonKind::Edit,
            None if matches!(nature, Nature::Refusal | Nature::Hang) => LessonKind::Limit,
            None => LessonKind::DeadEnd,
        }
    }

    /// Whether the error itself asks for this change, so that one sighting is enough to believe it.
    /// "unknown flag: --stat" dictates leaving out `--stat`. "connection reset" does not dictate `RUST_BACKTRACE=1`.
    pub fn dictates(&self, change: &Change) -> bool {
        let Some(wrong) = &self.trigger else { return change.part == Part::Quoting };
        let error = &self.error;
        let names = |words: &[Redacted]| words.iter().flat_map(|it| it.split(' ')).any(|word| error.names(word));
        // "Failed to spawn: zap" does not ask for `uv run --project . zap`, which has that word too. A launcher that
        // refuses a program does ask to be left out.
        let is_unwrapped = || change.dropped.join(" ").ends_with(&change.added.join(" "));
        let names_dropped =
            || names(&change.dropped) && (!names(&change.added) || error.missing_program().is_some() || is_unwrapped());
        // "unknown target 'doc', did you mean 'docs'?"
        let is_suggested = || {
            let is_quoted =
                |words: &[Redacted]| matches!(words, [name] if name.rsplit(' ').take(1).all(|it| error.quotes(it)));
            error.line.to_ascii_lowercase().contains("did you mean")
                && is_quoted(&change.dropped)
                && is_quoted(&change.added)
        };
        match change.part {
            // A step or an edit that came with the change may have been the real fix.
            _ if self.fix.has_preparation() => false,
            Part::Quoting | Part::Arity => true,
            // Flags of a program that is being developed here change often, so its usage errors dictate nothing.
            _ if error.nature == Nature::Usage && wrong.runs_own_code() => false,
            Part::Arguments => {
                (error.nature == Nature::Usage && names_dropped() && !error.line.contains(".gitignore"))
                    || is_suggested()
            }
            // A project has one package manager, so npm failing where pnpm passes is no accident.
            Part::Program => {
                let is_rival = |name: &Redacted| {
                    are_alternatives(wrong.program(), last_call(name).program()) && !name.starts_with(wrong.program())
                };
                names_dropped() || (!error.is_in_the_code() && change.added.iter().any(is_rival)) || is_suggested()
            }
            Part::Variable => {
                change.added.iter().filter_map(|it| it.split('=').next()).any(|it| error.line.contains(it))
            }
            Part::Directory => error.nature == Nature::Usage && error.subject.is_some(),
            Part::Whole => error.missing_program().is_some(),
        }
    }

    /// Whether a reported fix is to run the failed program with other arguments, and so counts as a changed command.
    pub fn is_reported_respelling(&self) -> bool {
        let Some((told, wrong)) = self.fix.told.as_ref().zip(self.trigger.as_ref()) else { return false };
        let respells = |code: &str| code.split(' ').next() == Some(wrong.first_word()) && code != wrong.to_string();
        self.error.nature != Nature::Test && super::code_spans(told).any(respells)
    }

    /// The key of the remedy, which the cases of one card share. A lint is keyed by its code, since its edits differ
    /// each time. Other edits are keyed with their error. A command has one key for every error that it fixes.
    pub fn remedy(&self) -> Fingerprint {
        let fix = &self.fix;
        let problem = self.error.identity().to_string();
        let head = self.trigger.as_ref().map(Call::head).unwrap_or_default();
        let mut parts: Vec<&str> = Vec::new();
        match self.kind() {
            LessonKind::Lint => return Fingerprint::of(["rule", &problem]),
            LessonKind::Edit | LessonKind::Reported | LessonKind::DeadEnd | LessonKind::Worded => parts.push(&problem),
            LessonKind::Limit => parts.extend([problem.as_str(), &head]),
            LessonKind::Spelling | LessonKind::Variant | LessonKind::Step | LessonKind::Fixer => {}
        }
        // The steps and files that came with a proposal differ from session to session.
        let steps = fix.steps.iter().filter(|_| self.kind() != LessonKind::Variant);
        parts.extend(fix.told.iter().chain(steps).map(Redacted::as_str));
        for Patch { file, hunk } in fix.edits.iter().filter(|_| !self.kind().is_proposal()) {
            let lines = if hunk.added.is_empty() { &hunk.removed } else { &hunk.added };
            parts.extend([file].into_iter().chain(lines).map(Redacted::as_str));
        }
        let shape = self.error.shape().to_string();
        if let Some(change) = &fix.change {
            let words = || change.dropped.iter().chain(&change.added).map(Redacted::as_str);
            parts.push(change.part.into());
            match change.part {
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
        let is_general = self.fix.change.as_ref().is_some_and(|change| match change.part {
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
            (_, Some(change)) => match change.part {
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

    /// Whether a call makes this case's mistake. A launcher that lacks one program may have the others: that
    /// `rtk bun` fails says nothing of `rtk git`. A program that was replaced for lacking a flag is fine without that
    /// flag. Nor does one subcommand say anything of another's flags.
    pub fn is_repeated_by(&self, call: &Call) -> bool {
        let Some((change, wrong)) = self.fix.change.as_ref().zip(self.trigger.as_ref()) else { return false };
        let has_refused_flag = |call: &Call| call.flags().iter().any(|flag| self.error.names(flag));
        let is_elsewhere = match change.part {
            Part::Program if has_refused_flag(wrong) && !has_refused_flag(call) => true,
            Part::Program => self.error.missing_program().is_none() && call.program() != wrong.program(),
            Part::Arguments => !change.dropped.is_empty() && call.may_be_another_subcommand(wrong),
            _ => false,
        };
        let has_other_tasks = self.task_folder().is_some() && call.dir != wrong.dir;
        change.is_needed_by(call, wrong) && !is_elsewhere && !has_other_tasks
    }

    /// The subfolder in which a task runner refused a task or its flag. Another folder may have that task.
    pub fn task_folder(&self) -> Option<&str> {
        let wrong = self.trigger.as_ref().filter(|_| self.error.nature == Nature::Usage)?;
        let is_below_root = !wrong.dir.is_empty() && !path::is_outside(&wrong.dir);
        (is_below_root && !task_files(wrong.program()).is_empty()).then_some(&wrong.dir)
    }

    /// Whether two cases are one error for counting. The names in a fault of the command line or its surroundings vary,
    /// and so do the tests that fail when a suite is started in the wrong way.
    pub fn has_error_of(&self, other: &Self) -> bool {
        let head = |case: &Self| case.trigger.as_ref().map(Call::head);
        let (own, theirs) = (&self.error, &other.error);
        let is_same_change = self.fix.change.is_some() && head(self) == head(other);
        own.identity() == theirs.identity()
            || (own.shape() == theirs.shape() && (own.nature <= Nature::Missing || is_same_change))
            || (own.nature == Nature::Test && theirs.nature == Nature::Test && is_same_change)
    }

    /// The sort key that picks which of two cases of one error to keep: one with a proof, then with an example, then
    /// with the shorter message.
    pub(super) fn clearness(&self) -> (bool, bool, std::cmp::Reverse<usize>) {
        let length = if self.error.nature.is_lint() { self.error.line.len() } else { 0 };
        (!self.proof.is_empty(), !self.fix.is_empty(), std::cmp::Reverse(length))
    }

    /// Whether a relative path missed because an earlier `cd` had left the shell in another folder.
    pub fn is_about_the_working_folder(&self) -> bool {
        self.error.nature == Nature::Path && self.fix.has_part(Part::Directory)
    }

    pub fn language(&self) -> Option<&str> {
        self.files().find_map(|file| path::language(file)).or(self.language.as_deref())
    }

    /// The keys under which its error, its command or its remedy finds it. `kind` is that of its card.
    pub(super) fn cues(&self, kind: LessonKind) -> Vec<Fingerprint> {
        let mut cues = vec![Cue::Error(self.problem())];
        let head = self.trigger.as_ref().map(Call::head).unwrap_or_default();
        if self.error.nature.is_lint() && kind.can_recur() {
            cues.extend(self.language().map(Cue::Language));
        }
        let fixers: Vec<Call> = self.fix.steps.iter().map(|step| last_call(step)).collect();
        let steps: Vec<String> = fixers.iter().map(Call::head).collect();
        cues.extend(steps.iter().map(|head| Cue::Step(head)));
        let replacement = self.fix.change.iter().filter(|change| change.part == Part::Program);
        let replacement: Vec<Call> = replacement.flat_map(|change| &change.added).map(|name| last_call(name)).collect();
        cues.extend(fixers.iter().chain(&replacement).map(|call| Cue::Remedy(call.program())));
        if let Some(wrong) = self.trigger.as_ref().filter(|_| kind.can_recur() || self.is_reported_respelling()) {
            if self.is_about_the_working_folder() {
                cues.push(Cue::LeavingRoot);
            } else if self.language().is_none() || !self.error.nature.is_lint() {
                cues.push(Cue::Program(wrong.program()));
            }
            match self.fix.change.as_ref().map(|change| (change.part, change.dropped.first())) {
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
            // A bare `cat` or `grep` gets no such cue, since running one does not predict the lesson's problem.
            if kind == LessonKind::Worded
                && !self.error.nature.is_lint()
                && (wrong.role != Role::Probe || head != wrong.program())
            {
                cues.push(Cue::WrongUse(&head));
            }
            cues.push(Cue::Remedy(wrong.program()));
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

/// The last command of a stored line, as far as its first words go, and the folder that a `cd` before it gives.
pub fn last_call(line: &str) -> Call {
    let (before, last) = line.rsplit_once(" && ").unwrap_or(("", line));
    let dir = before.strip_prefix("cd ").filter(|dir| !dir.contains(' ')).unwrap_or_default();
    Call { dir: dir.into(), ..Call::of_words(last.split(' ').skip_while(|word| word.contains('='))) }
}

impl LessonKind {
    /// Whether its fix is all that was seen to change, of which later sessions keep what they needed too.
    pub fn is_proposal(self) -> bool {
        matches!(self, Self::Variant | Self::Step)
    }

    /// Whether it is about a lint or a command, rather than about one place in the code.
    pub fn can_recur(self) -> bool {
        !matches!(self, Self::Edit | Self::DeadEnd | Self::Reported)
    }
}

impl Fix {
    pub fn of_change(change: Change) -> Self {
        Self { change: Some(change), ..Self::default() }
    }

    /// Whether steps or edits come before the command.
    pub fn has_preparation(&self) -> bool {
        !self.steps.is_empty() || !self.edits.is_empty()
    }

    /// Whether what two fixes for one error have in common can be taken for the remedy. That is a step, or a changed
    /// command that was all that one of them did. `TRACE=1` beside another edit each time may be only a habit.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let share_a_step = self.steps.iter().any(|step| other.steps.contains(step));
        match (&self.change, &other.change) {
            (Some(own), Some(theirs)) => {
                own.is_same_as(theirs) && (share_a_step || !self.has_preparation() || !other.has_preparation())
            }
            (None, None) => share_a_step,
            _ => false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.steps.is_empty() && self.change.is_none() && self.told.is_none()
    }

    pub fn has_part(&self, part: Part) -> bool {
        self.change.as_ref().is_some_and(|change| change.part == part)
    }

    /// Whether `call` carries out the commands of this fix for `wrong`.
    pub fn is_applied_by(&self, call: &Call, wrong: Option<&Call>) -> bool {
        // A `grep` without `-P` is no sign that the lesson "leave out `-P`" was followed: few have that flag anyway.
        let shows =
            |change: &Change| call.role != Role::Probe || change.part != Part::Arguments || !change.added.is_empty();
        // Each folder has tasks of its own, so `cd docs && npm run build` is not the root's build.
        let is_another_task = |step: &str| {
            let folders = ["", &last_call(step).dir, wrong.map_or("", |wrong| &wrong.dir)].map(str::to_owned);
            !task_files(call.program()).is_empty() && !folders.contains(&call.dir.to_string())
        };
        match &self.change {
            Some(change) => wrong.is_some_and(|wrong| shows(change) && change.is_applied_in(call, wrong)),
            None => self.steps.last().is_some_and(|step| call.carries_out(step) && !is_another_task(step)),
        }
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
    /// False when only the file is known.
    pub fn has_lines(&self) -> bool {
        self.hunk.changed().next().is_some()
    }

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
