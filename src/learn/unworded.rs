//! A problem that keeps being overcome in a way that Engram cannot put into words. The agent is asked for them, once.
//!
//! Until it answers, the problem has an archived card without a fix, which gives it an id and is never told.

use super::extract::Failure;
use super::rules::grounding;
use super::{Author, admit};
use crate::error::Result;
use crate::model::{Action, Case, Cue, Detail, Evidence, Kind, Lesson, Memory, NoLesson, ScopeId, Session, State};
use crate::shell::Nature;
use crate::store::Writer;
use crate::text::{Fingerprint, Redacted};

/// The reasons for silence that an agent's account can make up for.
const UNWORDED: [NoLesson; 2] = [NoLesson::Unclear, NoLesson::EditNotSeen];
/// Holds the row of the card that the next hook should ask about.
const DUE: &str = "unworded";

/// Takes in a failure that was overcome and taught nothing.
pub(super) fn note(author: &Author, failure: &Failure, why: NoLesson) -> Result<()> {
    let Failure { scope, error, call, .. } = failure;
    // A mended test or compile error seldom returns for the same reason, and a lint rule words itself.
    let can_return = !matches!(error.nature, Nature::Test | Nature::Compile) && !error.nature.is_rule();
    if !UNWORDED.contains(&why) || !can_return || error.is_blank(call) {
        return Ok(());
    }
    let store = author.store;
    let sightings = store.sightings(*scope, error.identity(), Some(&call.head()))?;
    let key = Fingerprint::of(["unworded", &error.identity().to_string()]);
    if sightings.len() < 2 || store.tombstone(*scope, key)?.is_some() {
        return Ok(());
    }
    let mut known = store.with_key(*scope, key)?;
    if known.is_empty() && has_a_remedy(store, *scope, failure)? {
        return Ok(());
    }
    let mut card = known.pop().unwrap_or_else(|| {
        let mut card =
            Memory { key, ..author.draft(*scope, Kind::Lesson, Redacted::default(), Evidence::ToolObserved) };
        card.set_lesson(Lesson::new(vec![Case::new(error, Some(call.clone()), author.now)]));
        (card.state, card.reason) = (State::Archived, Some("it recurred, and nothing shows what mended it".into()));
        card
    });
    for (session, at) in sightings.iter().rev() {
        card.standing.see(Some(session), *at);
    }
    card.standing.proofs = store.count_unexplained(*scope, error.identity(), &UNWORDED)?;
    match card.row {
        0 => author.create(&mut card)?,
        _ if card.forgotten => return Ok(()),
        _ => author.change(&mut card, Action::Outcome, Some("its failure was overcome again"))?,
    }
    if awaits_words(&card) && store.mark(&asked(&card))? == 0 {
        store.set_mark(DUE, card.row)?;
    }
    Ok(())
}

fn has_a_remedy(store: &Writer, scope: ScopeId, Failure { error, .. }: &Failure) -> Result<bool> {
    const CARDS: usize = 8;
    let cues = [Cue::Error(error.identity()), Cue::Error(error.shape())];
    let cards = store.cued_in_any_state(scope, &cues, CARDS)?;
    Ok(cards.iter().filter_map(Memory::lesson).any(|lesson| !lesson.lead().fix.is_empty()))
}

fn awaits_words(card: &Memory) -> bool {
    let has_none = card.lesson().is_some_and(|lesson| lesson.lead().fix.is_empty() && lesson.reworded_fix.is_none());
    has_none && card.state == State::Archived && !card.forgotten
}

fn asked(card: &Memory) -> String {
    format!("asked:{}", card.id)
}

/// The card that this session's agent is to be asked about now. No session is asked about it again.
pub fn take_due(store: &Writer, session: &Session) -> Result<Option<Memory>> {
    let row = store.mark(DUE)?;
    if row == 0 {
        return Ok(None);
    }
    store.set_mark(DUE, 0)?;
    let card = store.memory_at(row)?.filter(|card| awaits_words(card) && card.standing.was_seen_in(&session.id));
    if let Some(card) = &card {
        store.set_mark(&asked(card), 1)?;
    }
    Ok(card)
}

/// Gives the problem the agent's words as its fix. They wait in the inbox unless Engram asked for them.
pub fn word(
    author: &Author,
    scope: ScopeId,
    problem: Option<Memory>,
    text: Redacted,
) -> Result<Option<admit::Admitted>> {
    let mut card = match problem {
        Some(card) if card.scope == scope && awaits_words(&card) && author.store.mark(&asked(&card))? != 0 => card,
        _ => {
            let mut note = author.draft(scope, Kind::Warning, text, Evidence::AgentInferred);
            note.hold_for_review("it names no problem that is waiting for words");
            return admit::keep(author, note);
        }
    };
    let risk = grounding::risk_of(&text, "");
    if let Detail::Lesson(mut lesson) = std::mem::take(&mut card.detail) {
        lesson.cases[0].fix.told = Some(text);
        card.set_lesson(lesson);
    }
    if let Some(why) = risk {
        card.evidence = Evidence::AgentInferred;
        card.hold_for_review(why);
        author.store.save_memory(&mut card)?;
        author.audit(&card, Action::Edit, Some(State::Archived), card.reason.as_ref().map(Into::into), Vec::new())?;
    } else {
        card.evidence = Evidence::OutcomeConfirmed;
        author.change(&mut card, Action::Revive, Some("the agent that overcame it said how"))?;
    }
    Ok(Some(admit::Admitted { memory: card, admission: admit::Admission::Created }))
}
