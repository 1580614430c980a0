//! From a thread's events to what each failure taught, or why it taught nothing. Pure.
//!
//! Take `gh pr diff 7 --stat`, which fails with "unknown flag: --stat", and then `gh pr diff 7 --name-only`.
//! The first run opens a [`Failure`]. The second is a [`retry`] of it in which the error is gone, so [`remedy`] looks
//! at what lies between the two, and [`contrast`] finds the smallest difference: one flag for another.

mod attempts;
pub mod contrast;
mod edits;
mod gates;
mod lints;
mod remedy;
pub mod retry;
mod screening;
mod steps;
#[cfg(test)]
mod stories;
mod window;

use serde::{Deserialize, Serialize};

pub use self::remedy::{Extraction, language_of};
use self::retry::Retry;
use self::window::Window;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Attempt, Body, Event, NoLesson, Part, Run, ScopeId};
use crate::shell::{Call, Signature};

const MAX_OPEN: usize = 24;
/// A failure is given up after this many runs or minutes, since too much has changed to say what mended it.
/// A mistyped command gets fewer runs, because it is mended at once or not at all.
const MAX_RUNS: u32 = 40;
const MAX_RUNS_FOR_A_COMMAND: u32 = 10;
const MAX_MINUTES: u32 = 12 * 60;

/// The failures that a thread has not overcome yet.
#[derive(Default, Serialize, Deserialize)]
pub struct Open(Vec<Failure>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Failure {
    pub scope: ScopeId,
    pub error: Signature,
    /// The call that last raised it.
    pub call: Call,
    /// The call that first raised it, if it has shown again since.
    first_call: Option<Call>,
    /// The events that first and last showed it.
    first: i64,
    pub last: i64,
    at: Timestamp,
    /// How many runs have followed its last appearance.
    runs: u32,
    /// The first retry in which this error was gone but another appeared.
    cleared: Option<i64>,
    /// Whether another mode of the command has passed. If the command itself passes next, that one was a step.
    #[serde(default)]
    passed_otherwise: bool,
    /// Whether it was already concluded as [`Conclusion::Left`], so that this is not done twice.
    pub was_left: bool,
}

pub enum Conclusion {
    /// A later run got past it.
    Overcome(Failure, std::result::Result<Extraction, NoLesson>),
    /// The agent moved on without such a run.
    Left(Failure, std::result::Result<Extraction, NoLesson>),
    /// It showed again after these attempts.
    Stayed(Failure, Vec<Attempt>),
}

/// Gives the thread's events from a little before the one with this number, up to the present one.
pub trait History: FnOnce(i64) -> Result<Vec<Event>> {}
impl<F: FnOnce(i64) -> Result<Vec<Event>>> History for F {}

enum Due {
    Overcome(usize),
    Left,
    Stayed { since: i64 },
}

impl Open {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes in the next event. `history` is called only when there is something to conclude.
    pub fn advance(&mut self, event: &Event, history: impl History) -> Result<Vec<Conclusion>> {
        let due = match &event.body {
            Body::Run(run) => self.after_run(event, run),
            Body::Answer { .. } | Body::End => self.at_end_of_turn(),
            _ => Vec::new(),
        };
        let Some(from) = due.iter().map(|(failure, _)| failure.first).min() else { return Ok(Vec::new()) };
        let events = history(from)?;
        let mut conclusions = Vec::new();
        for (failure, due) in due {
            let Some(window) = Window::new(&failure, &events) else { continue };
            conclusions.push(match due {
                Due::Overcome(call) => match remedy::overcome(&window, call) {
                    // The retry checked less than the failed run. Keep the failure open for a later, full run.
                    Err(NoLesson::CheckedLess) => {
                        // The end of the turn must not put "not overcome" in place of this reason.
                        self.0.retain(|open| !retry::is_same(&open.error, &failure.error));
                        let passed_otherwise = retry::is_another_mode(&failure.call, &window.present_calls()[call]);
                        self.0.push(Failure { was_left: true, passed_otherwise, ..failure.clone() });
                        Conclusion::Overcome(failure, Err(NoLesson::CheckedLess))
                    }
                    result => Conclusion::Overcome(failure, result),
                },
                Due::Left => {
                    let result = remedy::left(&window);
                    Conclusion::Left(failure, result)
                }
                Due::Stayed { since } => {
                    let attempts = window.attempts_since(since);
                    Conclusion::Stayed(failure, attempts)
                }
            });
        }
        join_recipe(&mut conclusions);
        Ok(conclusions)
    }

    fn after_run(&mut self, event: &Event, run: &Run) -> Vec<(Failure, Due)> {
        let verdict = &run.verdict;
        let mut due = Vec::new();
        for mut failure in std::mem::take(&mut self.0) {
            let patience = if failure.error.is_about_invocation() { MAX_RUNS_FOR_A_COMMAND } else { MAX_RUNS };
            failure.runs += 1;
            let is_over = failure.runs > patience || failure.at < event.at.minus_minutes(MAX_MINUTES);
            let retry = if failure.scope == event.scope { retry::of(&failure, verdict) } else { Retry::None };
            match retry {
                _ if is_over => {
                    if !failure.was_left {
                        due.push((failure, Due::Left));
                    }
                    continue;
                }
                Retry::Gone(call) if failure.passed_otherwise && !verdict.calls[call].covers(&failure.call) => {}
                Retry::Gone(call) => {
                    // If the passing call equals the first failing one, compare with that and ignore the variants
                    // between.
                    if let Some(first) = failure.first_call.take_if(|first| verdict.calls[call].repeats(first)) {
                        failure.call = first;
                    }
                    if !failure.error.is_about_invocation()
                        && !failure.call.role.is_check_only()
                        && retry::is_another_mode(&failure.call, &verdict.calls[call])
                    {
                        self.0.push(Failure { passed_otherwise: true, was_left: true, ..failure.clone() });
                    }
                    due.push((failure, Due::Overcome(call)));
                    continue;
                }
                Retry::SameError(error) => {
                    let since = failure.last;
                    if let Some(call) = verdict.call_of(error) {
                        let earlier = std::mem::replace(&mut failure.call, call.clone());
                        failure.first_call.get_or_insert(earlier);
                    }
                    failure =
                        Failure { last: event.seq, at: event.at, runs: 0, cleared: None, was_left: false, ..failure };
                    due.push((failure.clone(), Due::Stayed { since }));
                }
                Retry::OtherError => (failure.cleared, failure.runs) = (failure.cleared.or(Some(event.seq)), 0),
                Retry::None => {}
            }
            self.0.push(failure);
        }
        for error in &verdict.signatures {
            let is_open = self.0.iter().any(|open| open.scope == event.scope && retry::is_same(&open.error, error));
            if let Some(call) = verdict.call_of(error).filter(|_| !is_open) {
                self.0.push(Failure {
                    scope: event.scope,
                    error: error.clone(),
                    call: call.clone(),
                    first_call: None,
                    first: event.seq,
                    last: event.seq,
                    at: event.at,
                    runs: 0,
                    cleared: None,
                    passed_otherwise: false,
                    was_left: false,
                });
            }
        }
        let oldest = self.0.drain(..self.0.len().saturating_sub(MAX_OPEN));
        due.extend(oldest.filter(|failure| !failure.was_left).map(|failure| (failure, Due::Left)));
        due
    }

    /// Concludes each open failure as left. They stay open, since the next turn may still overcome them.
    fn at_end_of_turn(&mut self) -> Vec<(Failure, Due)> {
        let mut due = Vec::new();
        for failure in self.0.iter_mut().filter(|failure| !failure.was_left) {
            due.push((failure.clone(), Due::Left));
            failure.was_left = true;
        }
        due
    }
}

/// If one conclusion teaches a whole new command, makes the others that ended in that command teach all of it too.
fn join_recipe(conclusions: &mut [Conclusion]) {
    let mut changes = Vec::new();
    for conclusion in conclusions {
        if let Conclusion::Overcome(_, Ok(Extraction::Lesson { case, .. })) = conclusion {
            changes.extend(&mut case.fix.change);
        }
    }
    let Some(recipe) = changes.iter().find(|change| change.part == Part::Whole).map(|it| it.right.clone()) else {
        return;
    };
    for change in changes.into_iter().filter(|change| change.right == recipe) {
        (change.part, change.dropped, change.added) = (Part::Whole, Vec::new(), Vec::new());
    }
}

/// The failures of one thread that were never overcome, each with what was tried in vain.
pub fn dead_ends(events: &[Event]) -> Vec<(Failure, Vec<Attempt>)> {
    let mut open = Open::default();
    for event in events {
        if let Body::Run(run) = &event.body {
            open.after_run(event, run);
        }
    }
    let tried = |failure: Failure| {
        let attempts = Window::new(&failure, events)?.attempts_since(failure.first);
        (failure.cleared.is_none() && !attempts.is_empty()).then_some((failure, attempts))
    };
    open.0.into_iter().filter_map(tried).collect()
}
