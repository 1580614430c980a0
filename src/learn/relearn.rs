//! Merges freshly derived cards into a scope's own. A card keeps its id, and whatever a person decided about it.

use schemars::JsonSchema;
use serde::Serialize;

use super::outcomes::is_dormant;
use super::{Author, cards, machine};
use crate::error::Result;
use crate::model::{Action, Case, Channel, Cue, Id, Lesson, LessonKind, Memory, Reason, ScopeId, State};
use crate::shell::Call;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Relearned {
    pub sessions_from_transcripts: usize,
    pub sessions_from_events: usize,
    /// Sessions whose transcript is gone and whose events have expired. Their lessons stay as they are.
    pub sessions_without_evidence: usize,
    pub lessons_added: usize,
    pub lessons_revised: usize,
    /// Lessons that their own session no longer bears out. `engram restore` brings one back.
    pub lessons_archived: usize,
    pub lessons_unchanged: usize,
}

/// Adds or revises each `derived` card, and archives cards that their session no longer gives. `read` holds the
/// sessions that `derived` was learned from.
pub fn lay_over(
    author: &Author,
    scope: ScopeId,
    derived: Vec<Memory>,
    read: &[Id],
    report: &mut Relearned,
) -> Result<()> {
    let mut unmatched = author.store.lessons_in_any_state(scope)?;
    for fresh in derived {
        let Some(lead) = fresh.lesson().map(|lesson| lesson.lead()) else { continue };
        let by_key = unmatched.iter().enumerate().filter(|(_, card)| card.key == fresh.key);
        let twin = by_key.max_by_key(|(_, card)| (card.is_live(), card.forgotten)).map(|(at, _)| at);
        match twin.or_else(|| unmatched.iter().position(|card| has_same_remedy(card, &fresh))) {
            Some(at) => revise(author, unmatched.swap_remove(at), fresh, report)?,
            None if fresh.state != State::Raw && !fresh.is_live() => {}
            None if is_worded(author, scope, lead)? => {}
            None if cards::purged_at(author, scope, lead)?.is_some() => {}
            None => {
                let mut card = Memory { row: 0, scope, ..fresh };
                author.create(&mut card)?;
                machine::share(author, &card)?;
                report.lessons_added += 1;
            }
        }
    }
    for mut card in unmatched {
        let was_read =
            card.source.channel == Channel::Hook && card.source.session_id.as_ref().is_some_and(|it| read.contains(it));
        if was_read && card.is_live() && !is_vouched_for(author, &card)? {
            author.change_for(&mut card, Action::Retire, Some(Reason::NotDerived))?;
            report.lessons_archived += 1;
        }
    }
    Ok(())
}

/// Whether two cards with different keys have the same fix for the same error.
fn has_same_remedy(card: &Memory, fresh: &Memory) -> bool {
    let is_same = |old: &Case, new: &Case| {
        let command =
            |case: &Case| case.fix.change.as_ref().map(|change| (change.dropped.clone(), change.right.clone()));
        let same_change =
            command(old).zip(command(new)).is_some_and(|(a, b)| a.1 == b.1 || (a.0 == b.0 && !a.0.is_empty()));
        let same_edit =
            old.fix.edits.iter().any(|a| new.fix.edits.iter().any(|b| a.file == b.file && b.hunk.repeats(&a.hunk)));
        let same_step =
            |a: &str, b: &str| a == b || b.strip_suffix(Call::FILES).is_some_and(|start| a.starts_with(start));
        let same_steps = old.fix.steps.last().zip(new.fix.steps.last()).is_some_and(|(a, b)| same_step(a, b));
        let same_rule = old.kind() == LessonKind::Lint && new.kind() == LessonKind::Lint;
        old.error.line == new.error.line && (same_change || same_edit || same_steps || same_rule)
    };
    card.lesson()
        .zip(fresh.lesson())
        .is_some_and(|(old, new)| old.cases.iter().any(|old| new.cases.iter().any(|new| is_same(old, new))))
}

/// Whether a model's lesson, which may have been matched to another fresh card already, says what this case does.
fn is_worded(author: &Author, scope: ScopeId, case: &Case) -> Result<bool> {
    let cards = author.store.cued_in_any_state(scope, &Cue::of_error(&case.error), cards::CARDS_PER_ERROR)?;
    Ok(cards.iter().filter_map(Memory::lesson).any(|lesson| lesson.wording.is_some() && lesson.covers(case)))
}

/// Whether a card was worded, chosen or found helpful by someone, so that relearning must not put it out of use.
fn is_vouched_for(author: &Author, card: &Memory) -> Result<bool> {
    let was_worded = card.lesson().is_some_and(|lesson| lesson.lead().fix.told.is_some() || lesson.wording.is_some());
    Ok(was_worded || card.is_users_choice() || card.standing.helpful > 0 || author.store.was_put_to_use(&card.id)?)
}

fn revise(author: &Author, mut card: Memory, fresh: Memory, report: &mut Relearned) -> Result<()> {
    let (Some(old), Some(new)) = (card.lesson(), fresh.lesson()) else { return Ok(()) };
    // Only extracted cards are revised. Imported, reported and worded ones cannot be derived from events.
    if card.source.channel != Channel::Hook
        || old.lead().fix.told.is_some()
        || old.wording.is_some()
        || card.state == State::Superseded
    {
        report.lessons_unchanged += 1;
        return Ok(());
    }
    let before = (card.content.clone(), card.key, card.state, card.standing.sessions, card.standing.proofs);
    card.set_lesson(Lesson { cases: new.cases.clone(), held: new.held.max(old.held), ..old.clone() });
    card.key = fresh.key;
    if fresh.standing.sessions > card.standing.sessions {
        let standing = &mut card.standing;
        (standing.sessions, standing.seen, standing.seen_in) =
            (fresh.standing.sessions, fresh.standing.seen.clone(), fresh.standing.seen_in.clone());
    }
    card.standing.proofs = card.standing.proofs.max(fresh.standing.proofs);
    let is_automatic = card.is_live() && !is_vouched_for(author, &card)?;
    match fresh.state {
        State::Raw if is_automatic => card.hold_for_review(fresh.reason.as_deref().unwrap_or_default()),
        State::Archived | State::Contradicted if is_automatic => {
            (card.state, card.reason) = (fresh.state, fresh.reason)
        }
        State::Active | State::Reinforced if is_dormant(&card) && card.reason == Some(Reason::NotDerived) => {
            (card.state, card.reason) = (State::Active, None);
        }
        _ => {}
    }
    author.store.save_memory(&mut card)?;
    if before == (card.content.clone(), card.key, card.state, card.standing.sessions, card.standing.proofs) {
        report.lessons_unchanged += 1;
        return Ok(());
    }
    report.lessons_revised += 1;
    author.audit(&card, Action::Edit, Some(before.2), Some("it was learned again".into()), Vec::new())
}
