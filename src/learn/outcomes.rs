//! Learns from what happens after a lesson exists: whether it was followed, whether its fix still
//! works, and whether its trap is still there.
//!
//! A failure that merely recurs never counts against a lesson. The agent may not have heeded it.

use super::Author;
use super::extract::Failure;
use crate::error::Result;
use crate::model::{
    Action, Attempt, Case, Context, Cue, Edit, Event, LessonKind, Memory, Moment, Part, Reason, Run, ScopeId, State,
    Tag, TagKind,
};
use crate::shell::{Call, Nature, Outcome, Signature};

const CARDS_PER_CUE: usize = 6;
const RECENT_EVENTS: usize = 80;

/// Archived by Engram rather than by a person, so that new evidence may bring it back.
pub fn is_dormant(memory: &Memory) -> bool {
    memory.state == State::Archived
        && !memory.forgotten
        && matches!(memory.reason, Some(Reason::Refuted | Reason::Stale | Reason::Overcome | Reason::NotDerived))
}

pub fn after_run(author: &Author, context: &Context, event: &Event, run: &Run) -> Result<()> {
    for error in &run.verdict.signatures {
        let call = run.verdict.call_of(error);
        if author.store.add_failure(event, error, &call.map(Call::head).unwrap_or_default().into())? {
            recurred(author, context, event, error, call)?;
        }
    }
    for call in run.verdict.calls.iter().filter(|call| call.role.does_work() || call.went_through()) {
        let applies = |case: &Case| case.fix.is_applied_by(call, case.trigger.as_ref());
        note_followed(author, context, event, Cue::Remedy(call.program()), applies)?;
        if call.outcome != Outcome::Passed {
            continue;
        }
        let (head, flags) = (call.head(), call.flags());
        for scope in event.scope.with_global() {
            for mut card in author.store.cued_by_any(scope, &Cue::mistakes_of(call, &head, &flags), CARDS_PER_CUE)? {
                if is_refuted(author, context, event, &card, call)? {
                    author.change_for(&mut card, Action::Retire, Some(Reason::Refuted))?;
                }
            }
        }
    }
    Ok(())
}

pub fn after_edit(author: &Author, context: &Context, event: &Event, edit: &Edit) -> Result<()> {
    let file = Tag::new(TagKind::File, &edit.path);
    note_followed(author, context, event, Cue::Tag(&file), |case| case.fix.is_made_by(edit))
}

/// The error showed again after these attempts. A known fix that was among them has missed.
pub fn stayed(author: &Author, failure: &Failure, attempts: &[Attempt]) -> Result<()> {
    let Failure { error, call, .. } = failure;
    for mut card in author.store.cued_by_any(failure.scope, &Cue::of_error(error), CARDS_PER_CUE)? {
        let was_tried = |case: &Case| {
            let is_in_call =
                case.fix.change.as_ref().is_some_and(|change| {
                    !change.added.is_empty() && case.fix.is_applied_by(call, case.trigger.as_ref())
                });
            case.error.identity() == error.identity()
                && case.error.has_detail_of(error)
                && (is_in_call || attempts.iter().any(|attempt| case.fix.includes(attempt)))
        };
        let Some(lesson) = card.lesson().filter(|lesson| lesson.cases.iter().any(was_tried)) else { continue };
        // A fixer that cannot mend one file still mends the others.
        let is_kept = card.is_users_choice() || lesson.lead().kind() == LessonKind::Fixer;
        card.standing.misses += 1;
        let has_lost = card.standing.misses >= card.standing.proofs && !is_kept;
        let action = if has_lost { Action::Contradict } else { Action::Outcome };
        author.change(&mut card, action, Some("its fix was tried and the failure stayed"))?;
    }
    Ok(())
}

/// A failure that was filed as a dead end at the end of one turn was overcome in a later one.
pub fn found_a_way_out(author: &Author, failure: &Failure) -> Result<()> {
    for mut card in author.store.cued_by_any(failure.scope, &Cue::of_error(&failure.error), CARDS_PER_CUE)? {
        let is_dead_end = card.lesson().is_some_and(|lesson| lesson.lead().kind() == LessonKind::DeadEnd);
        if is_dead_end && card.source.session_id == author.source.session_id && !card.is_users_choice() {
            author.change_for(&mut card, Action::Retire, Some(Reason::Overcome))?;
        }
    }
    Ok(())
}

fn cards_for(author: &Author, scope: ScopeId, error: &Signature, call: Option<&Call>) -> Result<Vec<Memory>> {
    let mut cards = Vec::new();
    for scope in scope.with_global() {
        cards.extend(author.store.cued_in_any_state(scope, &Cue::of_error(error), CARDS_PER_CUE)?);
    }
    cards.retain(|card| match card.lesson() {
        // The shape of such an error does not show its cause, so only another proof counts.
        Some(lesson) => lesson
            .case_for(error, call)
            .is_some_and(|case| !case.is_about_a_lost_shell() || error.tool.as_str() == "shell"),
        None => true,
    });
    Ok(cards)
}

fn recurred(author: &Author, context: &Context, event: &Event, error: &Signature, call: Option<&Call>) -> Result<()> {
    for mut card in cards_for(author, event.scope, error, call)? {
        if is_dormant(&card) && card.reason != Some(Reason::Overcome) {
            card.standing.see(author.source.session_id.as_ref(), author.now);
            author.change(&mut card, Action::Revive, Some("its failure came back"))?;
        } else if (card.is_live() || card.state == State::Raw && !card.forgotten)
            && card.standing.see(author.source.session_id.as_ref(), author.now)
        {
            author.change(&mut card, Action::Outcome, Some("its failure happened in another session"))?;
        }
        author.store.note_failure(context, card.row)?;
    }
    Ok(())
}

/// Marks the lessons under this cue that were told in this context, and whose fix has now been carried out.
fn note_followed(
    author: &Author,
    context: &Context,
    event: &Event,
    cue: Cue,
    is_carried_out: impl Fn(&Case) -> bool,
) -> Result<()> {
    for delivery in author.store.unfollowed(context, event.scope, cue)? {
        let card = author.store.memory_at(delivery.memory)?;
        let Some(mut card) = card.filter(|card| cases(card).any(&is_carried_out)) else { continue };
        let was_met = author.source.session_id.as_ref().is_some_and(|session| card.standing.was_seen_in(session));
        let in_time = !was_met && !delivery.failed_anyway && delivery.moment != Moment::Failure;
        author.store.note_followed(context, card.row, in_time)?;
        if in_time {
            card.standing.avoided += 1;
            card.confirmed_at = card.confirmed_at.max(author.now);
            author.change(&mut card, Action::Outcome, Some("it was followed before its failure could happen"))?;
        }
    }
    Ok(())
}

/// Whether this pass shows that a command is no longer wrong. A step, a lint rule or a test that is not needed today
/// may be tomorrow.
fn is_refuted(author: &Author, context: &Context, event: &Event, card: &Memory, call: &Call) -> Result<bool> {
    let Some(Case { error, trigger: Some(wrong), fix, .. }) = card.lesson().map(|lesson| lesson.lead()) else {
        return Ok(false);
    };
    let is_wrong_form = match &fix.change {
        // A flag may have been missing for only some of what a command can be given.
        Some(change) if change.dropped.is_empty() => change.is_needed_by(call, wrong) && call.covers(wrong),
        Some(change) => {
            change.is_needed_by(call, wrong)
                && (error.nature <= Nature::Path || error.missing_program().is_some() || call.head() == wrong.head())
        }
        None => {
            error.nature == Nature::Refusal
                && call.head() == wrong.head()
                && wrong.program() != "git"
                && call.repeats(wrong)
        }
    };
    // An imported session may be older than the trap.
    if !is_wrong_form || event.at < card.confirmed_at || card.is_users_choice() {
        return Ok(false);
    }
    if !(fix.has_part(Part::Variable) || fix.has_part(Part::Program) || fix.has_part(Part::Whole)) {
        return Ok(true);
    }
    // The shell may have been given the variable, or a new PATH, by an earlier command.
    let recent = author.store.thread_events(context, 0..=event.seq, RECENT_EVENTS)?;
    let mut calls = recent.iter().filter_map(|event| event.body.as_run()).flat_map(|run| &run.verdict.calls);
    Ok(call.env.is_empty() && !calls.any(|call| matches!(call.program(), "export" | "source" | ".")))
}

fn cases(card: &Memory) -> impl Iterator<Item = &Case> {
    card.lesson().into_iter().flat_map(|lesson| &lesson.cases)
}
