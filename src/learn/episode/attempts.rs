//! Finds the wrong approaches of an episode.

use super::Episode;
use super::bearing::{self, PINPOINTED};
use super::patches::{MAX_PATCHES, overwrites, rebase};
use super::stretch::Stretch;
use crate::model::{Attempt, Change, Event, Fix, Hunk, Patch};
use crate::shell::{Nature, Role};

const MAX_ATTEMPTS: usize = 2;

/// What left the same error, and what was undone before the pass.
pub fn wrong_approaches(episode: &Episode, last: &Stretch, fix: &mut Fix, events: &[Event]) -> Vec<Attempt> {
    let error = &episode.error;
    let mut attempts = Vec::new();
    for pair in episode.failures.windows(2).filter(|pair| pair[1].count >= episode.first().count) {
        let Some(stretch) = Stretch::between(&pair[0], &pair[1], events) else { continue };
        let scored = bearing::score(stretch.edits.iter().copied(), error);
        // An edit that mended another error of the same run was no attempt at this one.
        let is_sole_error = events
            .iter()
            .filter(|event| event.seq == pair[0].seq)
            .filter_map(|event| event.body.as_run())
            .all(|run| run.verdict.signatures.len() == 1);
        let is_lone_edit =
            is_sole_error && (scored.len() <= MAX_PATCHES || !error.nature.is_rule()) && error.nature != Nature::Format;
        let aimed = scored.into_iter().filter(|edit| says_something(&edit.patch.hunk)).filter(|edit| {
            is_lone_edit
                || (edit.score >= PINPOINTED && !error.nature.is_rule())
                || fix.edits.iter().any(|patch| overwrites(patch, &edit.patch))
        });
        attempts.extend(aimed.max_by_key(|edit| edit.score).map(|edit| Attempt::Edit(edit.patch)));
        let steps = stretch
            .steps
            .iter()
            .filter(|step| is_sole_error && (step.call.role != Role::Format || error.nature.is_rule()));
        attempts.extend(steps.map(|step| Attempt::Command(step.text.as_str().into())));
        if pair[0].call.head() == pair[1].call.head()
            && Change::between(&pair[0].call, &pair[1].call, error).is_some_and(|change| !change.added.is_empty())
            && !pair[1].call.is_narrower_than(&pair[0].call)
            && fix.is_only_a_command()
        {
            attempts.push(Attempt::Command(pair[1].call.with_dir().into()));
        }
    }
    let made = bearing::score(last.edits.iter().copied(), error);
    let is_undone = |at: usize| {
        made[at + 1..].iter().any(|later| {
            overwrites(&later.patch, &made[at].patch) && later.patch.hunk.added == made[at].patch.hunk.removed
        })
    };
    let undoes_attempt = |patch: &Patch| {
        attempts.iter().any(|attempt| matches!(attempt, Attempt::Edit(tried) if overwrites(patch, tried) && patch.hunk.added == tried.hunk.removed))
    };
    if fix.edits.len() > 1 {
        fix.edits.retain(|patch| !undoes_attempt(patch));
    }
    attempts.extend((0..made.len()).filter(|at| is_undone(*at)).map(|at| Attempt::Edit(made[at].patch.clone())));

    for tried in
        attempts.iter().rev().filter_map(|attempt| if let Attempt::Edit(tried) = attempt { Some(tried) } else { None })
    {
        fix.edits
            .iter_mut()
            .filter(|patch| overwrites(patch, tried) && patch.hunk.added != tried.hunk.removed)
            .for_each(|patch| rebase(&mut patch.hunk, &tried.hunk));
    }
    attempts.retain(|attempt| !fix.includes(attempt));
    attempts.dedup();
    attempts.truncate(MAX_ATTEMPTS);
    for attempt in &mut attempts {
        if let Attempt::Edit(patch) = attempt {
            bearing::keep_essential_lines(&mut patch.hunk, error);
        }
    }
    attempts.retain(|attempt| !matches!(attempt, Attempt::Edit(patch) if !says_something(&patch.hunk)));
    attempts
}

/// Brackets alone tell nobody what was tried.
fn says_something(hunk: &Hunk) -> bool {
    *hunk == Hunk::default() || hunk.changed().any(|line| line.contains(char::is_alphanumeric))
}
