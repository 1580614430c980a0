//! Files a remedy: as a new Lesson Card, or as another proof of a card that has it.

use std::path::Path;

use super::Author;
use super::outcomes::is_dormant;
use super::risk::{self, Screening};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{
    Action, Case, Cost, Cue, Detail, Evidence, Kind, Lesson, LessonKind, Memory, Part, Reason, ScopeId, State,
};
use crate::repo::named;
use crate::shell::Nature;
use crate::text::{Fingerprint, Redacted};

pub const CARDS_PER_ERROR: usize = 6;
/// Only a card's first few sessions add source events. Source events never expire, so they would otherwise pile up.
const SESSIONS_WITH_SOURCES: u32 = 3;

/// One remedy, with the errors that it overcame.
pub struct NewLesson {
    pub cases: Vec<Case>,
    pub evidence: Evidence,
    pub screening: Screening,
    pub cost: Cost,
    /// The events that it rests on.
    pub sources: Vec<i64>,
}

/// Stores a remedy as a new card, or adds it to the card that has it. Returns `None` if a person has forgotten, purged
/// or set aside the remedy, or if it is a risky variant of a known card.
pub fn file(author: &Author, scope: ScopeId, mut found: NewLesson, work_tree: Option<&Path>) -> Result<Option<Memory>> {
    if purged_at(author, scope, &found.cases[0])?.is_some_and(|purged| purged >= author.now) {
        return Ok(None);
    }
    let sources = std::mem::take(&mut found.sources);
    let card = match twin(author, scope, &found.cases[0], &sources)? {
        Some(card) if is_set_aside(&card) => return Ok(None),
        // A risky fix must not inherit the approval of a card whose commands differ from it.
        Some(card) if found.screening.risk.is_some() && !has_fix_of(&card, &found.cases[0]) => return Ok(None),
        Some(card) => match repeat(author, card, found)? {
            Some(card) => card,
            None => return Ok(None),
        },
        None => {
            let mut card = draft(author, scope, found, work_tree)?;
            if card.is_live() && has_passed_without(author, &card, 1, Timestamp(0))? {
                (card.state, card.reason) = (State::Archived, Some(Reason::Refuted));
            }
            author.create(&mut card)?;
            card
        }
    };
    put_rivals_before_a_model(author, &card)?;
    keep_sources(author, &card, &sources).map(|()| Some(card))
}

/// When an extracted remedy has just held for the second time, marks the model-worded lessons for the same error that
/// lack it, so that a model reviews them.
fn put_rivals_before_a_model(author: &Author, card: &Memory) -> Result<()> {
    let is_news = |lesson: &&Lesson| {
        lesson.wording.is_none() && lesson.held == 2 && lesson.has_remedy() && card.may_be_told_ahead()
    };
    let Some(case) = card.lesson().filter(is_news).map(Lesson::lead) else { return Ok(()) };
    for mut rival in author.store.cued_by_any(card.scope, &Cue::of_error(&case.error), CARDS_PER_ERROR)? {
        if let Detail::Lesson(lesson) = &mut rival.detail
            && !lesson.covers(case)
            && let Some(wording) = lesson.wording.as_mut().filter(|wording| !wording.has_missed)
        {
            wording.has_missed = true;
            author.change(&mut rival, Action::Outcome, Some("another remedy has held for its error"))?;
        }
    }
    Ok(())
}

/// A card that is not saved yet.
pub(super) fn draft(author: &Author, scope: ScopeId, found: NewLesson, work_tree: Option<&Path>) -> Result<Memory> {
    let NewLesson { cases, evidence, screening, cost, .. } = found;
    let mut card =
        Memory { key: cases[0].remedy(), ..author.draft(scope, Kind::Lesson, Redacted::default(), evidence) };
    count_earlier_sessions(author, &mut card, &cases)?;
    let held = u32::from(is_proven(&cases[0]) && card.standing.hold(author.source.session_id.as_ref()));
    card.standing.charge(cost);
    let mut lesson = Lesson { held, needs_judging: screening.needs_judging, ..Lesson::new(cases) };
    lesson.names = work_tree.map(|root| named::named_by(&lesson, root)).unwrap_or_default();
    card.set_lesson(lesson);
    if let Some(risk) = screening.risk {
        card.hold_for_review(risk.to_string());
    }
    Ok(card)
}

pub(super) fn keep_sources(author: &Author, card: &Memory, sources: &[i64]) -> Result<()> {
    let is_young = card.standing.proofs <= SESSIONS_WITH_SOURCES && card.standing.sessions <= 4 * SESSIONS_WITH_SOURCES;
    if is_young { author.store.add_sources(card, sources) } else { Ok(()) }
}

/// Whether a person forgot, rejected or archived it. New evidence does not undo that.
pub(super) fn is_set_aside(card: &Memory) -> bool {
    card.forgotten || (card.state == State::Archived && !is_dormant(card))
}

fn is_proven(case: &Case) -> bool {
    !case.proof.is_empty() || case.fix.told.is_some()
}

/// Finds the existing card for this remedy: one with the same key, a model-worded one that covers it, or one that
/// has its change or one of its steps for the same error.
fn twin(author: &Author, scope: ScopeId, case: &Case, sources: &[i64]) -> Result<Option<Memory>> {
    let mut same_key = author.store.with_key(scope, case.remedy())?;
    // Adding a flag and leaving it out have one key.
    let only_adds = |case: &Case| case.fix.change.as_ref().map(|change| change.dropped.is_empty());
    same_key
        .retain(|card| card.lesson().is_none_or(|it| it.wording.is_some() || only_adds(it.lead()) == only_adds(case)));
    let same_key = same_key.into_iter().max_by_key(|card| (card.is_live(), card.forgotten));
    if same_key.as_ref().is_some_and(|card| card.state != State::Superseded) {
        return Ok(same_key);
    }
    let was_followed = |lesson: &Lesson| {
        let mut events = sources.iter().skip(1).filter_map(|seq| author.store.event_at(*seq).ok()?);
        events.any(|event| {
            event.body.as_run().is_some_and(|run| run.verdict.calls.iter().any(|call| lesson.is_followed_by(call)))
        })
    };
    let has_it = |lesson: &Lesson| {
        let Some(known) = lesson.case_for(&case.error, case.trigger.as_ref()) else { return false };
        match lesson.kind() {
            LessonKind::Worded => lesson.covers(case) || was_followed(lesson),
            kind => kind.is_proposal() && case.kind().is_proposal() && known.fix.agrees_with(&case.fix),
        }
    };
    let answering = author.store.cued_by_any(scope, &Cue::of_error(&case.error), CARDS_PER_ERROR)?;
    Ok(answering
        .into_iter()
        .find(|card| card.lesson().is_some_and(has_it))
        .or(same_key.filter(|card| !was_taken_over(card))))
}

/// Whether the card was merged into a model-worded lesson. If its remedy works again, that gets a new card.
fn was_taken_over(card: &Memory) -> bool {
    card.reason.as_ref().is_some_and(|reason| reason.starts_with(Reason::MERGED_INTO))
}

/// Whether the unchanged command has passed in at least `sessions` sessions, the last time after `since`, which shows
/// that the card's change is not needed. For example, passes of a plain `cargo run` refute "set `RUST_BACKTRACE=1`".
///
/// Always false for a change that the error itself dictates, since the passes may predate a change to the project.
pub(super) fn has_passed_without(author: &Author, card: &Memory, sessions: u32, since: Timestamp) -> Result<bool> {
    let Some(case) = card.lesson().map(Lesson::lead) else { return Ok(false) };
    let is_guess = |change| !case.dictates(change) && case.error.nature != Nature::Path && !case.proof.is_empty();
    let Some(wrong) = case.trigger.as_ref().filter(|_| case.fix.change.as_ref().is_some_and(is_guess)) else {
        return Ok(false);
    };
    let passes = author.store.passes(card.scope, wrong)?;
    Ok(passes.sessions >= sessions && passes.last_at > since)
}

/// When this remedy was purged, by this release or by one that keyed cards by their error.
pub fn purged_at(author: &Author, scope: ScopeId, case: &Case) -> Result<Option<Timestamp>> {
    let first_key = |remedy: Fingerprint| Fingerprint::of([case.error.identity(), remedy].map(|part| part.to_string()));
    let changed = case.fix.change.iter().flat_map(|change| change.dropped.iter().chain(&change.added));
    let words =
        changed.map(|word| word.split('=').next().unwrap_or_default().replace(|c: char| c.is_ascii_digit(), ""));
    let steps = case.fix.steps.iter().map(|step| step.split(' ').take(3).collect::<Vec<_>>().join(" "));
    let is_command = case.fix.edits.is_empty() && case.fix.told.is_none();
    let remedy = if is_command { Fingerprint::of(words.chain(steps)) } else { Fingerprint::of(["edit"]) };
    Ok(author.store.tombstone(scope, case.remedy())?.or(author.store.tombstone(scope, first_key(remedy))?))
}

fn has_fix_of(card: &Memory, case: &Case) -> bool {
    let commands = |case: &Case| (case.fix.steps.clone(), case.fix.change.as_ref().map(|change| change.added.clone()));
    card.lesson().is_some_and(|lesson| lesson.cases.iter().any(|known| commands(known) == commands(case)))
}

/// Adds to the card's standing the sessions that met its errors before the remedy was known.
pub(super) fn count_earlier_sessions(author: &Author, card: &mut Memory, cases: &[Case]) -> Result<()> {
    for case in cases {
        let is_of_any_command =
            case.fix.change.as_ref().map_or(case.kind() != LessonKind::Limit && !case.error.is_vague(), |change| {
                matches!(change.part, Part::Program | Part::Quoting)
            });
        let head = case.trigger.as_ref().map(|call| call.head()).filter(|_| !is_of_any_command);
        // One test can fail for many reasons, and the table of failures does not tell them apart.
        if case.error.nature != Nature::Test && case.kind() != LessonKind::Edit {
            for (session, at) in
                author.store.sightings(card.scope, case.error.identity(), head.as_deref())?.iter().rev()
            {
                card.standing.see(Some(session), *at);
            }
        }
    }
    Ok(())
}

/// Updates a known card whose remedy was found again: adds new cases, counts the proof, and may revive it. Changes
/// nothing if that would narrow it to a remedy that a person has forgotten or purged.
fn repeat(author: &Author, mut card: Memory, found: NewLesson) -> Result<Option<Memory>> {
    let NewLesson { mut cases, evidence, screening, cost, .. } = found;
    let (session, is_proven) = (author.source.session_id.as_ref(), is_proven(&cases[0]));
    let is_first_proof_here = is_proven && card.standing.hold(session);
    if let Detail::Lesson(mut lesson) = std::mem::take(&mut card.detail) {
        let is_new = |case: &Case| lesson.cases.iter().all(|known| known.error.identity() != case.error.identity());
        let new_cases: Vec<Case> = cases.iter().filter(|case| is_new(case)).cloned().collect();
        // A fix that a person reworded was written for the card's errors at that time, so it gets no new ones.
        if lesson.reworded_fix.is_some() {
            cases.retain(|case| !is_new(case));
        } else {
            count_earlier_sessions(author, &mut card, &new_cases)?;
        }
        let confirms = |known: &Case, case: &Case| {
            let are_in_doubt =
                case.kind() == LessonKind::Variant && [known, case].iter().all(|it| it.fix.has_preparation());
            known.has_error_of(case) && (!are_in_doubt || known.fix.agrees_with(&case.fix))
        };
        let is_same_error = cases.iter().any(|case| lesson.cases.iter().any(|known| confirms(known, case)));
        lesson.held =
            lesson.held.max(is_proven.into()) + u32::from(is_first_proof_here && is_same_error && lesson.held > 0);
        for case in cases.into_iter().rev() {
            if lesson.wording.is_some() { lesson.add_case(case) } else { lesson.absorb(case) }
        }
        if lesson.kind().is_proposal() {
            if card.key != lesson.lead().remedy() && is_unwanted(author, card.scope, lesson.lead())? {
                return Ok(None);
            }
            card.key = lesson.lead().remedy();
            // The step that needed judging may be one that this session has shown to be needless.
            let mut steps = lesson.cases.iter().flat_map(|case| &case.fix.steps);
            let is_change_plain = lesson.kind() == LessonKind::Step || !screening.needs_judging;
            lesson.needs_judging &= !(is_change_plain && steps.all(|step| risk::says_what_it_does(step)));
        }
        card.set_lesson(lesson);
    }
    card.standing.see(session, author.now);
    card.standing.charge(if is_proven { cost } else { Cost::default() });
    if card.lesson().is_some_and(|lesson| lesson.wording.is_none()) {
        card.evidence = card.evidence.max(evidence);
    }
    let standing = &card.standing;
    let action = match card.state {
        State::Active | State::Reinforced if is_proven => Action::Reinforce,
        State::Archived if card.reason == Some(Reason::Refuted) && !is_first_proof_here => Action::Outcome,
        State::Archived if has_passed_without(author, &card, 1, card.confirmed_at)? => Action::Outcome,
        State::Archived => Action::Revive,
        State::Contradicted if standing.misses > 0 && standing.proofs > standing.misses && is_proven => Action::Restore,
        _ => Action::Outcome,
    };
    if is_proven {
        card.confirmed_at = card.confirmed_at.max(author.now);
    }
    author.change(
        &mut card,
        action,
        Some(if is_proven { "its fix worked again" } else { "its failure was met again" }),
    )?;
    Ok(Some(card))
}

/// Whether a person has set aside or purged this case's remedy.
fn is_unwanted(author: &Author, scope: ScopeId, case: &Case) -> Result<bool> {
    let is_forgotten = author.store.with_key(scope, case.remedy())?.iter().any(is_set_aside);
    Ok(is_forgotten || purged_at(author, scope, case)?.is_some())
}
