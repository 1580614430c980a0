//! A Lesson Card: one remedy, with a case for each error that it overcame.

use serde::{Deserialize, Serialize};

use super::case::last_call;
use super::{Case, Cue, Fix, LessonKind};
use crate::shell::{Call, Nature, Signature};
use crate::text::{Fingerprint, Redacted};

const MAX_CASES: usize = 8;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lesson {
    /// Never empty. One case for each distinct error that the remedy overcame; the first is the most typical.
    pub cases: Vec<Case>,
    /// In how many sessions the remedy got past one and the same error.
    #[serde(default)]
    pub held: u32,
    /// A model's line, which is told in place of the one that Engram would put together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wording: Option<Wording>,
    /// A person's wording of the fix, which takes the place of both.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reworded_fix: Option<Redacted>,
    /// Whether Engram could not show the remedy to be harmless. It is then told only at its error.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_judging: bool,
    /// The scripts, tasks and hooks that it speaks of, and that the work tree had when it was learned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<Named>,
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
pub struct Wording {
    pub text: Redacted,
    /// The model or the agent.
    pub by: Redacted,
    /// In how many of a hundred sessions that model expected the mistake, if it said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub odds: Option<u8>,
    /// Whether the problem must go before a model again: the remedy has failed, names something that has gone, or
    /// another has worked in its place.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_missed: bool,
}

/// A file, or a task that a file defines: `fix` in `package.json`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Named {
    pub file: Redacted,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<Redacted>,
}

impl std::fmt::Display for Named {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.task {
            Some(task) => write!(f, "the task `{task}` in {}", self.file),
            None => write!(f, "{}", self.file),
        }
    }
}

impl Lesson {
    pub fn new(cases: Vec<Case>) -> Self {
        Self {
            cases,
            held: 0,
            wording: None,
            reworded_fix: None,
            needs_judging: false,
            names: Vec::new(),
            goal: None,
            explanation: None,
            remaining_risk: None,
        }
    }

    pub fn lead(&self) -> &Case {
        &self.cases[0]
    }

    pub fn kind(&self) -> LessonKind {
        self.kind_of(self.lead())
    }

    pub fn kind_of(&self, case: &Case) -> LessonKind {
        if self.wording.is_some() { LessonKind::Worded } else { case.kind() }
    }

    /// Whether its remedy got past the same error in two sessions.
    pub fn has_held(&self) -> bool {
        self.held > 1
    }

    /// In how many of a hundred sessions the model that worded it expected the mistake, if it said.
    pub fn odds(&self) -> Option<u8> {
        self.wording.as_ref()?.odds
    }

    /// Whether the model that worded it expected the mistake in one session of twenty at most.
    pub fn is_called_rare(&self) -> bool {
        self.odds().is_some_and(|odds| odds <= 5)
    }

    /// Whether it says what to run or change, and does not only name a fault.
    pub fn has_remedy(&self) -> bool {
        let fix = &self.lead().fix;
        self.lead().kind() != LessonKind::Lint && !fix.is_empty()
    }

    /// Whether a model's line only says that a command fails here, as in "`pnpm test` keeps failing in the parser's
    /// tests". The model saw no way past it, so it is true only until that command passes.
    pub fn only_warns(&self) -> bool {
        let lead = self.lead();
        let is_a_state = !lead.error.nature.is_lint() && !matches!(lead.error.nature, Nature::Hang | Nature::Refusal);
        self.wording.is_some() && lead.proof.is_empty() && lead.fix.is_empty() && is_a_state
    }

    /// The words that a person or a model gave it.
    pub fn own_words(&self) -> Option<&Redacted> {
        self.reworded_fix.as_ref().or(self.wording.as_ref().map(|wording| &wording.text))
    }

    /// The commands that its present advice asks for, as far as their first words go.
    pub fn commands(&self) -> Vec<Call> {
        if let Some(words) = self.own_words() {
            return code_spans(words).map(last_call).filter(|call| !call.words.is_empty()).collect();
        }
        let fix = &self.lead().fix;
        let right = fix.change.iter().map(|change| &change.right).filter(|right| !right.is_empty());
        fix.steps.iter().chain(right).map(|line| last_call(line)).collect()
    }

    /// Whether a call does what its present advice asks for. A person's words take the place of the fix that was seen.
    pub fn is_followed_by(&self, call: &Call) -> bool {
        let Some(words) = &self.reworded_fix else {
            return self.cases.iter().any(|case| case.fix.is_applied_by(call, case.trigger.as_ref()));
        };
        let is_what_failed = |span: &str| self.lead().trigger.as_ref().is_some_and(|wrong| wrong.carries_out(span));
        code_spans(words).any(|span| call.carries_out(span) && !is_what_failed(span))
    }

    /// The case that answers `error` from `call`: the very same error before one that is only alike.
    pub fn case_for(&self, error: &Signature, call: Option<&Call>) -> Option<&Case> {
        let fitting = self.cases.iter().filter(|case| case.answers(error, call) || self.speaks_of(case, error, call));
        fitting.min_by_key(|case| case.error.exact != error.exact)
    }

    /// Whether a model's line, which was written for `case`, is also about `error`.
    fn speaks_of(&self, case: &Case, error: &Signature, call: Option<&Call>) -> bool {
        let is_same_job = || call.zip(case.trigger.as_ref()).is_some_and(|(call, wrong)| call.head() == wrong.head());
        match &self.wording {
            None => false,
            Some(_) if case.error.identity() == error.identity() => is_same_job() && case.error.has_detail_of(error),
            Some(_) => self.is_general(case) && case.error.shape() == error.shape() && is_same_job(),
        }
    }

    /// Whether a model's line leaves out the name in the error, as "build the workspace first" does for
    /// "Cannot find module '@shop/core'". It then holds whatever module is missing.
    fn is_general(&self, case: &Case) -> bool {
        let leaves_out =
            |wording: &Wording| case.error.subject.as_ref().is_some_and(|it| !wording.text.contains(&**it));
        case.error.nature <= Nature::Missing && self.wording.as_ref().is_some_and(leaves_out)
    }

    pub(super) fn cues(&self) -> Vec<Fingerprint> {
        let mut cues: Vec<Fingerprint> = self.cases.iter().flat_map(|case| case.cues(self.kind_of(case))).collect();
        if self.wording.is_some() {
            cues.extend(self.cases.iter().map(|case| case.error.identity()));
            cues.extend(self.cases.iter().filter(|case| self.is_general(case)).map(|case| case.error.shape()));
        }
        if self.own_words().is_some() {
            cues.extend(self.commands().iter().map(|call| Cue::Remedy(call.program()).key()));
        }
        cues
    }

    /// Gives it a model's line with that line's cases. The errors that it had stay, so that they still find it.
    pub fn reword(&mut self, new: Self) {
        let old = std::mem::replace(&mut self.cases, new.cases);
        (self.wording, self.names, self.needs_judging) = (new.wording, new.names, false);
        old.into_iter().for_each(|case| self.add_case(case));
    }

    /// Adds a case to a worded lesson, so that its error finds it. The case keeps its fix only if the line gives that
    /// fix.
    pub fn add_case(&mut self, case: Case) {
        let is_new = self.cases.iter().all(|known| known.error.identity() != case.error.identity());
        if is_new && self.cases.len() < MAX_CASES {
            let fix = if self.covers(&case) { Fix { edits: Vec::new(), ..case.fix.clone() } } else { Fix::default() };
            self.cases.push(Case { fix, wrong: Vec::new(), ..case });
        }
    }

    /// Whether its line gives the commands of a plain case's fix, so that the case says nothing more.
    pub fn covers(&self, case: &Case) -> bool {
        let is_mentioned = |words: &Redacted| self.own_words().is_some_and(|text| text.contains(words.as_str()));
        let is_advised = |step: &Redacted| self.commands().iter().any(|call| call.head() == last_call(step).head());
        match &case.fix.change {
            Some(change) => change.added.iter().all(is_mentioned),
            None => case.fix.steps.is_empty() || case.fix.steps.iter().any(is_advised),
        }
    }

    /// Adds another use of the same remedy. The newer case replaces the older one of its error, unless that is clearer.
    pub fn absorb(&mut self, mut new: Case) {
        let is_same = |case: &Case| case.error.identity() == new.error.identity();
        if let Some(at) = self.cases.iter().position(is_same) {
            let mut old = self.cases.remove(at);
            // Keep only the steps and edits that both sessions needed.
            if old.kind().is_proposal() && new.kind().is_proposal() && old.fix.agrees_with(&new.fix) {
                new.fix.steps.retain(|step| old.fix.steps.contains(step));
                new.fix.edits.retain(|patch| old.fix.edits.contains(patch));
                (old.fix.steps, old.fix.edits) = (new.fix.steps.clone(), new.fix.edits.clone());
            }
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

/// What stands between backticks.
pub fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2).map(str::trim).filter(|span| !span.is_empty())
}
