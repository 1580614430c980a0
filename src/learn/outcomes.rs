//! Learns from what happens after a lesson exists: whether it was followed, whether its fix still
//! works, and whether its trap is still there.
//!
//! A failure that merely recurs never counts against a lesson. The agent may not have heeded it.

use super::Author;
use crate::error::Result;
use crate::model::{Action, Body, Case, Context, Cue, Delivery, Edit, Event, Memory, Moment, Run, State, Tag, TagKind};
use crate::shell::{Call, Nature, Outcome, Role, Signature};

const CARDS_PER_CUE: usize = 6;
const RECENT_EVENTS: usize = 80;
const RETIRED: &str = "its wrong form passes without the fix";
pub const STALE: &str = "nothing has confirmed it for a long time";

/// Archived by Engram rather than by a person, so that new evidence may bring it back.
pub fn is_dormant(memory: &Memory) -> bool {
    memory.state == State::Archived && !memory.forgotten && matches!(memory.reason.as_deref(), Some(RETIRED | STALE))
}

pub fn after_run(author: &Author, context: &Context, event: &Event, run: &Run) -> Result<()> {
    for error in &run.verdict.signatures {
        let command = error.call.map(|at| run.verdict.calls[at].head()).unwrap_or_default();
        if author.store.add_failure(event, error, &command.into())? {
            recurred(author, context, event, error)?;
        }
    }
    let mut told = author.store.deliveries(context)?;
    for call in run.verdict.calls.iter().filter(|call| call.role.does_work() || call.outcome == Outcome::Passed) {
        let applies = |case: &Case| case.fix.is_applied_by(call, case.trigger.as_ref());
        let remedies: Vec<Cue> = Cue::of_call(Cue::Remedy, call).collect();
        note_followed(author, context, event, &mut told, &remedies, applies)?;
        let traps: Vec<Cue> = Cue::traps_of(call).filter(|_| call.outcome == Outcome::Passed).collect();
        for mut card in author.store.cued_by_any(event.scope, &traps, CARDS_PER_CUE)? {
            if !cases(&card).any(applies) && is_gone(author, context, event, &card, call)? {
                author.change(&mut card, Action::Retire, Some(RETIRED))?;
            }
        }
    }
    Ok(())
}

pub fn after_edit(author: &Author, context: &Context, event: &Event, edit: &Edit) -> Result<()> {
    let file = Tag::new(TagKind::File, &edit.path);
    let mut told = author.store.deliveries(context)?;
    note_followed(author, context, event, &mut told, &[Cue::Tag(&file)], |case| case.fix.is_made_by(edit))
}

/// The error showed again, having last shown at `since`. A known fix that was tried in between has missed.
pub fn failed_again(author: &Author, context: &Context, event: &Event, error: &Signature, since: i64) -> Result<()> {
    let cards = author.store.cued(event.scope, Cue::Error(error.identity()), CARDS_PER_CUE)?;
    if cards.is_empty() {
        return Ok(());
    }
    let between = author.store.thread_events(context, since + 1..=event.seq, RECENT_EVENTS)?;
    for mut card in cards {
        let tried = |case: &Case| {
            let applies = |call: &Call| {
                case.fix.is_applied_by(call, case.trigger.as_ref())
                    && (call.outcome != Outcome::Failed || case.fix.change.is_some())
            };
            let edited = case.fix.edits.is_empty()
                || between.iter().filter_map(|event| event.body.as_edit()).any(|edit| case.fix.is_made_by(edit));
            let needs_command = !case.fix.steps.is_empty() || case.fix.change.is_some();
            case.fix.told.is_none() && edited && (!needs_command || calls(&between).any(applies))
        };
        // After a formatter, a new edit explains the same error better than a fix that does not work.
        let edited_since = error.nature.is_rule() && between.iter().any(|event| event.body.as_edit().is_some());
        if !edited_since && cases(&card).any(|case| case.error.exact == error.exact && tried(case)) {
            card.standing.misses += 1;
            let action = if card.standing.misses >= card.standing.proofs && !card.pinned {
                Action::Contradict
            } else {
                Action::Outcome
            };
            author.change(&mut card, action, Some("its fix was tried and the failure stayed"))?;
        }
    }
    Ok(())
}

fn recurred(author: &Author, context: &Context, event: &Event, error: &Signature) -> Result<()> {
    for mut card in author.store.cued_in_any_state(event.scope, Cue::Error(error.identity()), CARDS_PER_CUE)? {
        if is_dormant(&card) {
            card.standing.see(author.source.session_id.as_ref(), author.now);
            author.change(&mut card, Action::Revive, Some("its failure came back"))?;
        } else if card.is_live() && card.standing.see(author.source.session_id.as_ref(), author.now) {
            author.change(&mut card, Action::Outcome, Some("its failure happened in another session"))?;
        }
        if let Some(mut delivery) =
            author.store.deliveries(context)?.into_iter().find(|delivery| delivery.memory == card.row)
        {
            delivery.failed_anyway = true;
            author.store.save_delivery_outcome(context, &delivery)?;
        }
    }
    Ok(())
}

/// Marks the lessons under these cues that were told in this context, and whose fix has now been carried out.
fn note_followed(
    author: &Author,
    context: &Context,
    event: &Event,
    told: &mut [Delivery],
    cues: &[Cue],
    is_carried_out: impl Fn(&Case) -> bool,
) -> Result<()> {
    for delivery in told.iter_mut().filter(|delivery| !delivery.followed) {
        let is_cued: Result<Vec<bool>> =
            cues.iter().map(|cue| author.store.has_cue(event.scope, *cue, delivery.memory)).collect();
        let card = if is_cued?.contains(&true) { author.store.memory_at(delivery.memory)? } else { None };
        let Some(mut card) = card.filter(|card| cases(card).any(&is_carried_out)) else { continue };
        delivery.followed = true;
        author.store.save_delivery_outcome(context, delivery)?;
        if !delivery.failed_anyway && delivery.moment != Moment::Failure {
            card.standing.avoided += 1;
            card.confirmed_at = card.confirmed_at.max(author.now);
            author.change(&mut card, Action::Outcome, Some("it was followed before its failure could happen"))?;
        }
    }
    Ok(())
}

/// Whether this pass shows that a command or setup trap no longer exists. A lint rule or a test
/// that passes today is still a trap.
fn is_gone(author: &Author, context: &Context, event: &Event, card: &Memory, call: &Call) -> Result<bool> {
    let Some(Case { error, trigger: Some(wrong), fix, .. }) = card.lesson().map(|lesson| lesson.lead()) else {
        return Ok(false);
    };
    let is_wrong_form = match &fix.change {
        Some(change) => {
            change.is_needed_by(call)
                && (error.nature == Nature::Usage
                    || call.covers(wrong)
                    || error.subject.as_deref() == Some(call.first_word()))
        }
        None => call.covers(wrong) && call.env == wrong.env,
    };
    let seen_here = author.source.session_id.as_ref().is_some_and(|session| card.standing.was_seen_in(session));
    // An imported session may be older than the trap.
    let is_old_news = event.at < card.confirmed_at;
    if !is_wrong_form || is_old_news || !fix.is_only_a_command() || error.nature.is_rule() || card.pinned || seen_here {
        return Ok(false);
    }
    let recent = author.store.thread_events(context, 0..=event.seq, RECENT_EVENTS)?;
    let may_be_the_fix = |call: &Call| {
        fix.change.as_ref().map_or_else(
            || fix.is_applied_by(call, None),
            |_| call.role == Role::Setup && matches!(call.program(), "export" | "source" | "."),
        )
    };
    Ok(!calls(&recent).any(may_be_the_fix))
}

fn cases(card: &Memory) -> impl Iterator<Item = &Case> {
    card.lesson().into_iter().flat_map(|lesson| &lesson.cases)
}

fn calls(events: &[Event]) -> impl Iterator<Item = &Call> {
    events
        .iter()
        .filter_map(|event| if let Body::Run(run) = &event.body { Some(&run.verdict.calls) } else { None })
        .flatten()
}
