//! Follows each failure of a thread until a run proves it overcome.

mod attempts;
mod bearing;
mod credit;
mod intent;
mod patches;
mod stretch;
mod variant;

use serde::{Deserialize, Serialize};

use self::credit::Finding;
use super::{Author, cards, outcomes};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Began, Context, Event, Run, ScopeId};
use crate::shell::{Call, Outcome, Role, Signature};
use crate::text::listed;

const MAX_OPEN: usize = 16;
const MAX_FAILURES: usize = 8;
/// Past this many events, or hours, nobody could say what the fix was.
const MAX_EVENTS: usize = 120;
const MAX_MINUTES: u32 = 12 * 60;

#[derive(Default, Serialize, Deserialize)]
pub struct Thread {
    open: Vec<Episode>,
    /// Cards made since the agent last ended its turn, to which its explanation may belong.
    pub fresh_cards: Vec<i64>,
}

#[derive(Serialize, Deserialize)]
struct Episode {
    scope: ScopeId,
    error: Signature,
    /// The runs that showed the error; never empty.
    failures: Vec<Sighting>,
    /// The first run since then that no longer showed it, but failed otherwise.
    cleared: Option<Sighting>,
    /// Whether the agent had just written the test or script that failed.
    origin: intent::Origin,
    /// Whether it was the first error of its run.
    was_first: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Sighting {
    seq: i64,
    at: Timestamp,
    /// When the run began, if its result came late.
    began: Option<Began>,
    call: Call,
    /// How often it showed the error.
    count: u32,
}

impl Sighting {
    fn of(event: &Event, run: &Run, call: &Call, count: u32) -> Self {
        Self { seq: event.seq, at: event.at, began: run.began, call: call.clone(), count }
    }
}

impl Episode {
    fn first(&self) -> &Sighting {
        &self.failures[0]
    }

    fn last(&self) -> &Sighting {
        &self.failures[self.failures.len() - 1]
    }

    /// A rule broken in another file is another mistake.
    fn is_shown_by(&self, error: &Signature) -> bool {
        error.exact == self.error.exact
            && (!error.nature.is_rule() || error.file == self.error.file || error.file.is_none())
    }

    /// Whether `call` tries again what failed.
    fn is_retried_by(&self, call: &Call) -> bool {
        let mut earlier = self.failures.iter().chain(&self.cleared);
        earlier.any(|sighting| call.covers(&sighting.call)) || variant::is_variant(call, &self.last().call, &self.error)
    }
}

pub fn follow(author: &Author, context: &Context, event: &Event, run: &Run) -> Result<()> {
    let verdict = &run.verdict;
    if verdict.calls.iter().all(|call| call.outcome == Outcome::Unknown) {
        return Ok(());
    }
    let mut thread: Thread = author.store.episodes(context)?;
    if thread.open.is_empty() && verdict.signatures.is_empty() {
        return Ok(());
    }
    let mut changed = !verdict.signatures.is_empty();
    let mut overcome = Vec::new();
    for mut episode in std::mem::take(&mut thread.open) {
        if episode.last().at < event.at.minus_minutes(MAX_MINUTES) {
            changed = true;
            continue;
        }
        let elsewhere = episode.scope != event.scope;
        if let Some(error) = verdict.signatures.iter().find(|error| !elsewhere && episode.is_shown_by(error)) {
            let call = error.call.map_or(&episode.last().call, |at| &verdict.calls[at]).clone();
            outcomes::failed_again(author, context, event, error, episode.last().seq)?;
            episode.cleared = None;
            episode.failures.push(Sighting::of(event, run, &call, error.count));
            if episode.failures.len() > MAX_FAILURES {
                episode.failures.remove(1);
            }
        } else if let Some(call) = verdict
            .calls
            .iter()
            .find(|call| !elsewhere && call.outcome != Outcome::Unknown && episode.is_retried_by(call))
        {
            changed = true;
            if call.outcome == Outcome::Passed {
                overcome.push((episode, Sighting::of(event, run, call, 0)));
                continue;
            }
            let shows_other_errors =
                !verdict.signatures.is_empty() && !verdict.signatures.iter().any(Signature::is_about_invocation);
            if episode.cleared.is_none() && shows_other_errors {
                episode.cleared = Some(Sighting::of(event, run, call, 0));
            }
        }
        thread.open.push(episode);
    }
    conclude(author, context, &mut thread, &overcome)?;
    open_new(author, context, &mut thread, event, run)?;
    if changed { author.store.save_episodes(context, &thread) } else { Ok(()) }
}

fn open_new(author: &Author, context: &Context, thread: &mut Thread, event: &Event, run: &Run) -> Result<()> {
    const RECENT_EVENTS: usize = 48;
    let is_open = |error: &Signature| {
        thread.open.iter().any(|episode| episode.scope == event.scope && episode.is_shown_by(error))
    };
    let new: Vec<&Signature> = run.verdict.signatures.iter().filter(|error| !is_open(error)).collect();
    if new.is_empty() {
        return Ok(());
    }
    let is_enough = |earlier: &Event| intent::is_far_enough_back(&run.verdict.calls, earlier);
    let recent = author.store.thread_events_back_to(context, 0..=event.seq - 1, RECENT_EVENTS, is_enough)?;
    for error in new {
        let Some(call) = error.call.map(|at| &run.verdict.calls[at]) else { continue };
        let is_tidying = listed("rm rmdir kill pkill killall mkdir", call.program());
        if (call.role == Role::Inline || is_tidying) && !error.is_about_invocation() {
            continue;
        }
        let failures = vec![Sighting::of(event, run, call, error.count)];
        let was_first = run.verdict.signatures.first() == Some(error);
        let origin = intent::origin(call, error, &recent);
        thread.open.push(Episode {
            scope: event.scope,
            error: error.clone(),
            failures,
            cleared: None,
            origin,
            was_first,
        });
    }
    thread.open.drain(..thread.open.len().saturating_sub(MAX_OPEN));
    Ok(())
}

fn conclude(author: &Author, context: &Context, thread: &mut Thread, overcome: &[(Episode, Sighting)]) -> Result<()> {
    /// A late result's run may have begun this many events before it was reported.
    const LOOK_BACK: usize = 40;
    let Some((first, pass)) = overcome.iter().min_by_key(|(episode, _)| episode.first().seq) else { return Ok(()) };
    let from = if overcome.iter().any(|(episode, _)| episode.first().began.is_some()) { 0 } else { first.first().seq };
    let events = author.store.thread_events(context, from..=pass.seq, MAX_EVENTS + LOOK_BACK)?;
    let mut lessons = Vec::new();
    for (episode, pass) in overcome {
        match credit::explain(episode, pass, &events) {
            Some(Finding::Fixed(found)) => lessons.push(*found),
            Some(Finding::Flaky)
                if !author.store.others_edited(context, episode.scope, episode.last().seq..=pass.seq)? =>
            {
                cards::note_flaky(author, episode.scope, &episode.error, &episode.last().call)?;
            }
            _ => {}
        }
    }
    thread.fresh_cards.extend(cards::file(author, first.scope, lessons)?);
    thread.fresh_cards.drain(..thread.fresh_cards.len().saturating_sub(MAX_OPEN));
    Ok(())
}
