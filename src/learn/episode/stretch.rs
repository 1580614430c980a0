//! The edits and commands between two runs, and whether a pass after them proves anything.

use super::Sighting;
use super::intent::runs_throwaway;
use crate::model::{Body, Edit, Event, Run};
use crate::shell::{Call, Nature, Outcome, Role, Signature};
use crate::text::{Redacted, listed, path, terms};

/// What the agent did between two runs.
pub struct Stretch<'a> {
    pub events: Vec<&'a Event>,
    pub edits: Vec<&'a Edit>,
    pub steps: Vec<Step<'a>>,
}

/// A command that may have changed the surroundings.
pub struct Step<'a> {
    pub call: &'a Call,
    /// With the pipe that feeds it.
    pub text: String,
    pub run: &'a Run,
}

impl<'a> Stretch<'a> {
    pub fn between(from: &Sighting, to: &Sighting, events: &'a [Event]) -> Option<Self> {
        events.iter().find(|event| event.seq == from.seq)?;
        let after = |event: &Event| {
            event.seq > from.seq || from.began.is_some_and(|began| began.is_before(event) && event.seq < from.seq)
        };
        let before = |event: &Event| {
            event.seq == to.seq || (event.seq < to.seq && to.began.is_none_or(|began| !began.is_before(event)))
        };
        let mut stretch = Self {
            events: events.iter().filter(|event| after(event) && before(event)).collect(),
            edits: Vec::new(),
            steps: Vec::new(),
        };
        let routine = events
            .iter()
            .filter(|event| event.seq == from.seq)
            .filter_map(|event| event.body.as_run())
            .flat_map(|run| &run.verdict.calls);
        let routine: Vec<&Call> = routine.collect();
        for event in stretch.events.clone() {
            match &event.body {
                Body::Gap => return None,
                Body::Edit(edit) => stretch.edits.push(edit),
                Body::Run(run) => stretch.add_steps(run, (event.seq == to.seq).then_some(&to.call), &routine),
                _ => {}
            }
        }
        Some(stretch)
    }

    /// `routine` holds what also ran before the failure, and so cannot be what made the difference.
    fn add_steps(&mut self, run: &'a Run, until: Option<&Call>, routine: &[&Call]) {
        let calls = &run.verdict.calls;
        for (at, call) in calls.iter().enumerate().take_while(|(_, call)| Some(*call) != until) {
            if listed("checkout restore", call.head().trim_start_matches("git ")) {
                self.edits.retain(|edit| {
                    !call.arguments().iter().any(|file| *file == "." || path::same_file(&edit.path, file))
                });
            }
            let acts = match call.role {
                _ if runs_throwaway(call, &self.edits) => false,
                // A fixer exits non-zero when something is left that it cannot fix.
                Role::Format => true,
                Role::Setup | Role::Build => call.outcome != Outcome::Failed,
                Role::Other => call.outcome != Outcome::Failed && !listed("git gh", call.program()),
                _ => false,
            };
            let feeds_next = calls.get(at + 1).is_some_and(|next| next.piped);
            if acts && !feeds_next && !routine.iter().any(|earlier| earlier.repeats(call)) {
                let source =
                    calls[..at].last().filter(|_| call.piped).map(|source| format!("{source} | ")).unwrap_or_default();
                self.steps.push(Step { call, text: source + &call.with_dir(), run });
            }
        }
    }

    fn calls(&self) -> impl Iterator<Item = &Call> {
        self.events.iter().filter_map(|event| event.body.as_run()).flat_map(|run| &run.verdict.calls)
    }

    /// A pass with the work stashed away, or on another branch, proves nothing.
    pub fn ran_on_other_code(&self, failed: &Call) -> bool {
        let mut stashed = false;
        for call in self.calls().filter(|call| call.role.does_work()).take_while(|_| failed.role.is_check()) {
            let arguments = call.arguments();
            match call.head().as_str() {
                "git stash" => stashed = !arguments.iter().any(|argument| listed("pop apply", argument)),
                "git switch" | "git checkout"
                    if !arguments
                        .iter()
                        .any(|argument| listed("-- -b -c .", argument) || path::extension(argument).is_some()) =>
                {
                    return true;
                }
                _ if stashed && call.covers(failed) && call.outcome == Outcome::Passed => return true,
                _ => {}
            }
        }
        false
    }

    /// A test that was deleted or renamed has not passed.
    pub fn removed_test(&self, error: &Signature) -> bool {
        let Some(test) = error.subject.as_deref().filter(|_| error.nature == Nature::Test) else { return false };
        let name = test.rsplit("::").next().unwrap_or(test);
        let defines = |line: &Redacted| {
            let words: Vec<&str> = terms::identifiers(line).collect();
            words.windows(2).any(|pair| listed("fn def func void", pair[0]) && pair[1] == name)
        };
        let hunks = || self.edits.iter().flat_map(|edit| &edit.hunks);
        hunks().any(|hunk| hunk.removed.iter().any(defines)) && !hunks().any(|hunk| hunk.added.iter().any(defines))
    }

    /// A prompt counts as activity, since the user may have changed something by hand.
    pub fn is_idle(&self, failed: &Call, error: &Signature) -> bool {
        let only_stages =
            |call: &Call| call.head() == "git add" && failed.head() == "git commit" && error.file.is_none();
        let only_looks = self.calls().all(|call| !call.role.does_work() || call.repeats(failed) || only_stages(call));
        only_looks && !self.events.iter().any(|event| matches!(event.body, Body::Edit(_) | Body::Prompt { .. }))
    }
}
