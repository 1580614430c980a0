//! Files what an episode taught: as a new Lesson Card, or as a repeat of one.

use super::Author;
use super::episode::Thread;
use super::outcomes::is_dormant;
use crate::error::Result;
use crate::model::{Action, Case, Context, Cue, Detail, Evidence, Kind, Lesson, Memory, ScopeId, State};
use crate::shell::{Call, Signature};
use crate::text::{Fingerprint, Redacted};

const CARDS_PER_ERROR: usize = 8;
const EXPLANATION_CHARS: usize = 400;

pub struct Found {
    pub case: Case,
    /// Why it must wait for review.
    pub risk: Option<&'static str>,
    /// The events that it rests on.
    pub sources: Vec<i64>,
}

impl Found {
    /// Errors that one fix overcame are one lesson, except that each lint rule is its own.
    fn belongs_with(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.case, &other.case);
        let same_fix = own.fix.remedy() == theirs.fix.remedy() && self.risk == other.risk;
        let same_edit = own.fix.edits.first() == theirs.fix.edits.first()
            && !own.error.nature.is_rule()
            && !theirs.error.nature.is_rule();
        same_fix && (own.fix.is_only_a_command() || same_edit || own.error.identity() == theirs.error.identity())
    }
}

/// Returns the rows of the cards that were made or reinforced.
pub fn file(author: &Author, scope: ScopeId, mut found: Vec<Found>) -> Result<Vec<i64>> {
    let mut rows = Vec::new();
    while !found.is_empty() {
        let mut group = vec![found.remove(0)];
        let alike: Vec<Found> = found.extract_if(.., |other| other.belongs_with(&group[0])).collect();
        group.extend(alike);
        rows.extend(file_one(author, scope, group, Evidence::TestProven)?.map(|card| card.row));
    }
    Ok(rows)
}

pub fn key_of(lead: &Case) -> Fingerprint {
    Fingerprint::of([lead.error.identity(), lead.fix.remedy()].map(|part| part.to_string()))
}

/// Nothing if a person has forgotten, purged or set aside this lesson.
pub fn file_one(author: &Author, scope: ScopeId, group: Vec<Found>, evidence: Evidence) -> Result<Option<Memory>> {
    let risk = group[0].risk;
    let sources: Vec<i64> = group.iter().flat_map(|found| found.sources.iter().copied()).collect();
    let cases: Vec<Case> = group.into_iter().map(|found| found.case).collect();
    let key = key_of(&cases[0]);
    if author.store.tombstone(scope, key)?.is_some_and(|purged| purged >= author.now) {
        return Ok(None);
    }
    let card = match twin(author, scope, &cases, risk.is_some())? {
        Some(card) if card.forgotten || (card.state == State::Archived && !is_dormant(&card)) => return Ok(None),
        Some(card) => repeat(author, card, cases, evidence)?,
        None => {
            let mut card = Memory { key, ..author.draft(scope, Kind::Lesson, Redacted::default(), evidence) };
            for (session, at) in author.store.sightings(scope, cases[0].error.identity())?.into_iter().rev() {
                card.standing.see(Some(&session), at);
            }
            card.standing.proofs = 1;
            card.set_lesson(Lesson::new(cases));
            if let Some(risk) = risk {
                card.hold_for_review(risk);
            }
            author.create(&mut card)?;
            card
        }
    };
    author.store.add_sources(&card, &sources)?;
    Ok(Some(card))
}

/// The card that has the same remedy for one of these errors. A risky fix joins only a card with
/// that very fix, so that it never rides on another's approval.
fn twin(author: &Author, scope: ScopeId, cases: &[Case], is_risky: bool) -> Result<Option<Memory>> {
    for case in cases {
        let fits = |card: &Memory| {
            card.lesson().is_some_and(|lesson| {
                let same_fix = lesson.cases.iter().any(|known| known.fix == case.fix);
                let open_to_others = !is_risky && (card.state.is_live() || is_dormant(card));
                lesson.lead().fix.remedy() == case.fix.remedy()
                    && (same_fix || open_to_others || (card.forgotten && !is_risky))
            })
        };
        let cards = author.store.cued_in_any_state(scope, Cue::Error(case.error.identity()), CARDS_PER_ERROR)?;
        if let Some(card) = cards.into_iter().find(fits) {
            return Ok(Some(card));
        }
    }
    Ok(None)
}

fn repeat(author: &Author, mut card: Memory, cases: Vec<Case>, evidence: Evidence) -> Result<Memory> {
    if let Detail::Lesson(mut lesson) = std::mem::take(&mut card.detail) {
        cases.into_iter().rev().for_each(|case| lesson.absorb(case));
        card.set_lesson(lesson);
    }
    card.standing.see(author.source.session_id.as_ref(), author.now);
    card.standing.proofs += 1;
    card.evidence = card.evidence.max(evidence);
    let action = match card.state {
        State::Active | State::Reinforced => Action::Reinforce,
        State::Archived => Action::Revive,
        State::Contradicted if card.standing.misses > 0 && card.standing.proofs > card.standing.misses => {
            Action::Restore
        }
        _ => Action::Outcome,
    };
    author.change(&mut card, action, Some("its fix worked again"))?;
    Ok(card)
}

pub fn note_flaky(author: &Author, scope: ScopeId, error: &Signature, call: &Call) -> Result<()> {
    let content = format!("`{call}` is flaky: it failed with \"{}\", then passed with no change.", error.line);
    let mut warning = author.draft(scope, Kind::Warning, content.into(), Evidence::ToolObserved);
    warning.key = Fingerprint::of(["flaky", &error.identity().to_string()]);
    warning.detail = Detail::Flaky(Box::new(error.for_keeping()));
    super::admit::keep(author, warning).map(drop)
}

/// Attaches the agent's closing words to the cards of that turn.
pub fn attach_explanation(author: &Author, context: &Context, answer: &Redacted) -> Result<()> {
    const SHORTEST_EXPLANATION: usize = 4;
    let mut thread: Thread = author.store.episodes(context)?;
    let rows = std::mem::take(&mut thread.fresh_cards);
    if rows.is_empty() {
        return Ok(());
    }
    for row in rows.iter().filter(|_| answer.split_whitespace().count() >= SHORTEST_EXPLANATION) {
        let Some(mut card) = author.store.memory_at(*row)?.filter(|card| !card.forgotten) else { continue };
        if let Detail::Lesson(lesson @ Lesson { explanation: None, .. }) = &mut card.detail {
            lesson.explanation = Some(answer.clip(EXPLANATION_CHARS));
            author.change(&mut card, Action::Edit, Some("the agent's explanation was attached"))?;
        }
    }
    author.store.save_episodes(context, &thread)
}
