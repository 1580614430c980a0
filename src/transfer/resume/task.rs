//! The task that a session left open: what the user has asked for since its work was last committed.

use crate::config::Timestamp;
use crate::model::Body;
use crate::shell::{Call, Outcome};
use crate::text::{Redacted, clip, one_line, path};

/// A shorter request, such as "go on", makes sense only with the one before it.
const WORDS_TO_STAND_ALONE: usize = 5;
const REQUEST_CHARS: usize = 2000;
const TASK_CHARS: usize = 6000;

#[derive(Default)]
pub struct OpenTask {
    /// The oldest first.
    pub requests: Vec<Redacted>,
    /// How many of those after the first did not fit.
    pub left_out: usize,
}

impl OpenTask {
    /// `commits` are the times of the work tree's commits, which show those that the user made between two turns.
    pub fn of(events: &[(Timestamp, Body)], commits: &[Timestamp]) -> Self {
        // `answered_at` is set only after an edit, so that an unrelated commit does not close a turn of mere planning.
        let (mut has_edited, mut answered_at) = (false, None);
        let (mut asked, mut finished) = (Vec::new(), 0);
        let (mut has_committed, mut is_failing, mut has_worked) = (false, false, true);
        let stands_alone = |request: &&Redacted| request.split_whitespace().count() >= WORDS_TO_STAND_ALONE;
        for (at, body) in events {
            has_worked |= matches!(body, Body::Edit(_) | Body::Run(_));
            match body {
                Body::Prompt { text, by_user: true } => {
                    let pause = answered_at.take().map(|answer| answer..=*at);
                    if !is_failing && pause.is_some_and(|pause| commits.iter().any(|commit| pause.contains(commit))) {
                        (finished, has_worked, has_edited) = (asked.len(), false, false);
                    }
                    asked.push(text);
                    has_committed = false;
                }
                Body::Edit(edit) if !path::is_outside(&edit.path) => (has_committed, has_edited) = (false, true),
                Body::Run(run) => {
                    for call in &run.verdict.calls {
                        has_committed |= is_commit(call);
                        if call.role.is_check() {
                            is_failing = call.outcome == Outcome::Failed;
                        }
                    }
                }
                Body::Answer { .. } if has_committed && !is_failing => {
                    (finished, has_worked, has_edited) = (asked.len(), false, false)
                }
                Body::Answer { .. } if has_edited => answered_at = Some(*at),
                // After finished work, "thanks!" and its answer open nothing.
                Body::Answer { text }
                    if !has_worked && !text.contains('?') && !asked[finished..].iter().any(stands_alone) =>
                {
                    finished = asked.len();
                }
                _ => {}
            }
        }
        if finished < asked.len() && !asked[finished..].iter().any(stands_alone) {
            finished = asked[..finished].iter().rposition(stands_alone).unwrap_or(0);
        }
        Self::fitting(asked[finished..].iter().map(|request| quoted(request)).collect())
    }

    /// Keeps the first request, which sets the task, and as many of the latest as there is room for.
    fn fitting(mut requests: Vec<Redacted>) -> Self {
        let mut left_out = 0;
        while requests.len() > 2 && requests.iter().map(|request| request.chars().count()).sum::<usize>() > TASK_CHARS {
            requests.remove(1);
            left_out += 1;
        }
        Self { requests, left_out }
    }
}

fn is_commit(call: &Call) -> bool {
    call.head().ends_with(" commit") && call.went_through()
}

/// A long request loses its middle, since constraints tend to follow a pasted log.
fn quoted(request: &str) -> Redacted {
    let text = one_line(request);
    let length = text.chars().count();
    if length <= REQUEST_CHARS {
        return text.into();
    }
    let end: String = text.chars().skip(length - REQUEST_CHARS / 2).collect();
    format!("{} {end}", clip(&text, REQUEST_CHARS / 2)).into()
}
