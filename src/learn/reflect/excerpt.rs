//! Cuts from a session the stretches that a model is asked about: each failure, and the steps up to what got past it.

use std::collections::BTreeMap;

use crate::learn::extract::retry;
use crate::model::{Body, Event, Run};
use crate::shell::{Call, Nature, Outcome, Signature, is_an_answer};
use crate::store::ThreadEvent;
use crate::text::Fingerprint;

/// How many runs after a failure are always shown, and how far its pass is looked for.
const RUNS_SHOWN: usize = 6;
const RUNS_SEARCHED: usize = 40;
const EDITS_SHOWN: usize = 3;

/// A run with an error, and what followed it in its thread.
pub struct Episode {
    /// The failed run's place among the session's events.
    pub at: usize,
    /// The places of the events to show, the failure's among them.
    pub shown: Vec<usize>,
    /// Whether the episode is complete: its pass, the end of a turn or enough other runs have followed.
    pub is_settled: bool,
}

/// The key that groups errors into one problem, which a model is asked about once. Names in an error do not matter
/// where they differ from task to task, as a missing path or a surplus argument does. An unknown flag is a problem of
/// its command alone.
pub fn problem_key(error: &Signature, call: Option<&Call>) -> Fingerprint {
    let of_command = |key: Fingerprint| Fingerprint::of([key.to_string(), call.map(Call::head).unwrap_or_default()]);
    let names_an_operand = || call.is_some_and(|call| call.operands().iter().any(|word| error.names(word)));
    match error.nature {
        _ if is_an_answer(error) => error.identity(),
        Nature::Compile => error.shape(),
        Nature::Path | Nature::Other => of_command(error.shape()),
        Nature::Usage => of_command(if names_an_operand() { error.shape() } else { error.identity() }),
        _ => error.identity(),
    }
}

/// Whether the plain line says it best. A shell's quoting error holds for every program, and a model that sees one
/// failure words it for that program alone: "quote `gh api` paths".
pub fn needs_no_wording(error: &Signature) -> bool {
    error.nature == Nature::Quoting
}

/// The run's errors. One whose errors were cut away by a pipe has a stand-in that says only which command failed.
pub fn errors_of(run: &Run) -> Vec<Signature> {
    let verdict = &run.verdict;
    let failed = verdict.calls.iter().position(|call| call.outcome == Outcome::Failed);
    let stand_in = failed.filter(|_| verdict.signatures.is_empty()).map(|at| Signature {
        call: Some(at),
        ..Signature::described(&format!("{} failed", verdict.calls[at].head()))
    });
    verdict.errors().cloned().chain(stand_in).collect()
}

/// The episode of the failed run at `at`.
pub fn episode(events: &[ThreadEvent], at: usize) -> Episode {
    let mut episode = Episode { at, shown: vec![at], is_settled: false };
    let Some(failed) = events[at].event.body.as_run() else { return episode };
    let errors = errors_of(failed);
    let later = (at + 1..events.len()).filter(|later| events[*later].thread == events[at].thread);
    let (mut runs, mut edits, mut last_work) = (0, 0, None);
    for place in later {
        match &events[place].event.body {
            Body::Run(run) if gets_past(run, failed, &errors) => {
                episode.shown.extend(last_work.into_iter().chain([place]));
                episode.is_settled = true;
                break;
            }
            Body::Run(_) if runs == RUNS_SEARCHED => break,
            Body::Run(run) => {
                runs += 1;
                if runs <= RUNS_SHOWN {
                    episode.shown.push(place);
                } else if run.verdict.calls.iter().any(|call| call.role.does_work()) {
                    last_work = Some(place);
                }
            }
            Body::Edit(_) if edits < EDITS_SHOWN && runs <= RUNS_SHOWN => {
                edits += 1;
                episode.shown.push(place);
            }
            Body::Answer { .. } | Body::End => episode.is_settled = true,
            Body::Gap | Body::Erased => {
                episode.is_settled = true;
                break;
            }
            _ => {}
        }
    }
    episode.is_settled |= runs > RUNS_SHOWN;
    episode
}

/// Whether a run does the failed one's job again, and shows no error.
fn gets_past(run: &Run, failed: &Run, errors: &[Signature]) -> bool {
    let is_retry = |error: &Signature| {
        let Some(wrong) = failed.verdict.call_of(error) else { return false };
        run.verdict.calls.iter().any(|call| retry::has_same_purpose(wrong, error, call))
    };
    run.went_through() && run.verdict.errors().next().is_none() && errors.iter().any(is_retry)
}

/// The events of these episodes, thread by thread and in order, each once. `None` stands where runs are left out.
pub fn joined<'a>(events: &'a [ThreadEvent], episodes: &[Episode]) -> Vec<Option<&'a ThreadEvent>> {
    let mut threads: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for place in episodes.iter().flat_map(|episode| &episode.shown) {
        threads.entry(&events[*place].thread).or_default().push(*place);
    }
    let mut lines = Vec::new();
    for (thread, mut places) in threads {
        places.sort_unstable();
        places.dedup();
        let is_own_run =
            |it: &ThreadEvent| *it.thread == *thread && matches!(it.event, Event { body: Body::Run(_), .. });
        let mut last: Option<usize> = None;
        for place in places {
            if last.map_or(!lines.is_empty(), |last| events[last + 1..place].iter().any(is_own_run)) {
                lines.push(None);
            }
            lines.push(Some(&events[place]));
            last = Some(place);
        }
    }
    lines
}
