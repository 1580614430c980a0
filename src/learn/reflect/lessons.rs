//! Stores a model's checked lesson: as a new card, in place of an extracted ("plain") card for the same problem, or as
//! another sighting of a lesson that is already worded.

use std::path::Path;

use super::cases;
use super::check::Claim;
use super::excerpt;
use crate::error::Result;
use crate::learn::cards::{self, CARDS_PER_ERROR, NewLesson};
use crate::learn::outcomes::is_dormant;
use crate::learn::risk::{Risk, Screening};
use crate::learn::{Admission, Admitted, Author, machine};
use crate::model::{Action, Case, Cue, Detail, Evidence, Lesson, LessonKind, Memory, Reason, ScopeId, State, Wording};
use crate::repo::named;
use crate::shell::Nature;
use crate::store::Reach;
use crate::text::{Redacted, terms};

const SIMILAR: usize = 8;
/// The share of distinctive terms that two lines need in common to be one lesson. The lower share applies if they also
/// have the same error or remedy.
const ALIKE: f64 = 0.35;
const ALIKE_WITH_ONE_CAUSE: f64 = 0.1;
/// A line's change is taken for a coincidence if the command had passed without it in so many sessions.
const REFUTING_SESSIONS: u32 = 3;

/// Stores a checked claim, with `author` as whoever worded it. Returns `None` if its errors need no wording, or if a
/// person has forgotten, purged or set aside this lesson.
pub fn file(author: &Author, claim: &Claim, risk: Option<Risk>, work_tree: Option<&Path>) -> Result<Option<Admitted>> {
    let (events, mut cases) = (cases::events(claim), cases::cases(claim));
    cases.retain(|case| !excerpt::needs_no_wording(&case.error));
    let Some(scope) = events.first().map(|event| event.scope).filter(|_| !cases.is_empty()) else { return Ok(None) };
    if cards::purged_at(author, scope, &cases[0])?.is_some() {
        return Ok(None);
    }
    let sources: Vec<i64> = events.iter().map(|event| event.seq).collect();
    let (screening, cost) = (Screening { risk, needs_judging: false }, cases::cost(&events));
    let evidence = if risk.is_some() { Evidence::AgentInferred } else { Evidence::OutcomeConfirmed };
    let mut fresh =
        cards::draft(author, scope, NewLesson { cases, evidence, screening, cost, sources: Vec::new() }, None)?;
    let wording = Wording {
        text: Redacted::new(claim.text),
        by: author.source.actor.clone(),
        odds: claim.odds,
        has_missed: false,
    };
    let mut lesson = Lesson { wording: Some(wording), ..take_lesson(&mut fresh) };
    lesson.names = work_tree.map(|root| named::named_by(&lesson, root)).unwrap_or_default();
    fresh.set_lesson(lesson);

    let (mut worded, mut plain): (Vec<Memory>, Vec<Memory>) =
        relatives(author, scope, &fresh)?.into_iter().partition(|card| wording_of(card).is_some());
    if worded.iter().chain(&plain).any(|card| cards::is_set_aside(card) && has_remedy_of(card, &fresh)) {
        return Ok(None);
    }
    // A history is imported before it is reflected on, so later sessions may already have refuted what the model read.
    let is_outdated = plain.iter().any(|card| is_no_longer_refused(card) && has_remedy_of(card, &fresh));
    worded.retain(|card| !cards::is_set_aside(card));
    // A risky line must neither join an approved card nor replace one.
    if risk.is_some() {
        worded.retain(|card| card.state == State::Raw);
    }
    plain.retain(|card| card.is_live() && risk.is_none() && !card.is_users_choice());
    worded.sort_by_key(|card| (card.is_live(), card.standing.sessions));
    let admission = if worded.is_empty() { Admission::Created } else { Admission::Repeated };
    let mut card = match worded.pop().or_else(|| plain.pop()) {
        Some(known) => join(author, known, fresh)?,
        None => create(author, fresh, is_outdated)?,
    };
    if card.is_live() && is_past(author, &card, events[0].session)? {
        author.change_for(&mut card, Action::Retire, Some(Reason::Refuted))?;
    }
    if card.is_live() {
        take_over(author, &mut card, &mut plain)?;
        machine::share(author, &card)?;
    }
    cards::keep_sources(author, &card, &sources)?;
    Ok(Some(Admitted { memory: card, admission }))
}

fn take_lesson(card: &mut Memory) -> Lesson {
    match std::mem::take(&mut card.detail) {
        Detail::Lesson(lesson) => lesson,
        _ => unreachable!("only cards with a lesson are filed"),
    }
}

fn wording_of(card: &Memory) -> Option<&Wording> {
    card.lesson()?.wording.as_ref()
}

/// The cards, in any state but merged, that are the same lesson as `fresh`.
fn relatives(author: &Author, scope: ScopeId, fresh: &Memory) -> Result<Vec<Memory>> {
    let (store, Some(lesson)) = (author.store, fresh.lesson()) else { return Ok(Vec::new()) };
    let cues: Vec<Cue> = lesson.cases.iter().flat_map(|case| Cue::of_error(&case.error)).collect();
    let mut cards = store.cued_in_any_state(scope, &cues, CARDS_PER_ERROR * lesson.cases.len())?;
    store.flush_postings()?;
    for hit in store.rank(&[scope], Reach::Everything, &terms::distinct(&fresh.wording()), SIMILAR)?.hits {
        cards.extend(store.memory_at(hit.row)?);
    }
    cards.extend(store.with_key(scope, fresh.key)?);
    cards.sort_by_key(|card| card.row);
    cards.dedup_by_key(|card| card.row);
    cards.retain(|card| {
        card.state != State::Superseded && card.lesson().is_some_and(|known| is_one_lesson(known, lesson))
    });
    Ok(cards)
}

/// Whether a known lesson and a newly worded one belong on one card.
fn is_one_lesson(known: &Lesson, new: &Lesson) -> bool {
    let answers = |lesson: &Lesson, case: &Case| lesson.case_for(&case.error, case.trigger.as_ref()).is_some();
    let has_same_remedy = known.has_remedy() && new.has_remedy() && known.lead().remedy() == new.lead().remedy();
    let Some(known_words) = &known.wording else {
        // An extracted card with a different remedy stays separate if it has held, or if the new line has no remedy.
        let is_about_it = answers(new, known.lead()) && known.kind() != LessonKind::Reported;
        return has_same_remedy
            || (is_about_it && (new.covers(known.lead()) || (new.has_remedy() && !known.has_held())));
    };
    let calls = known.lead().trigger.as_ref().zip(new.lead().trigger.as_ref());
    let is_about_flags = [known, new].iter().all(|lesson| lesson.lead().error.nature == Nature::Usage);
    if is_about_flags && calls.is_some_and(|(known, new)| known.may_be_another_subcommand(new)) {
        return terms::overlap(&telling_terms(known), &telling_terms(new)) >= ALIKE;
    }
    let has_same_error = answers(new, known.lead()) || answers(known, new.lead());
    let is_a_finding = |lesson: &Lesson| lesson.lead().error.nature.is_lint();
    let shared = terms::overlap(&telling_terms(known), &telling_terms(new));
    // Lines about two lints, or two unknown flags, differ in little but the name.
    let is_named_fault = |lesson: &Lesson| is_a_finding(lesson) || lesson.lead().error.nature == Nature::Usage;
    match (is_a_finding(known) && is_a_finding(new), has_same_error || has_same_remedy) {
        (true, _) => has_same_remedy || known.lead().error.identity() == new.lead().error.identity(),
        (_, true) => shared >= ALIKE_WITH_ONE_CAUSE || (has_same_error && known_words.has_missed),
        _ => shared >= if is_named_fault(known) && is_named_fault(new) { 2.0 * ALIKE } else { ALIKE },
    }
}

/// The distinctive terms of a lesson's wording, for comparing two lessons. It leaves out the command's name, stock
/// words such as "run" and "error", and the fixed text of a usage error, which unrelated lessons share too.
fn telling_terms(lesson: &Lesson) -> Vec<String> {
    let command = lesson.lead().trigger.as_ref().map(|call| call.name()).unwrap_or_default();
    let error = &lesson.lead().error;
    let message = if error.nature == Nature::Usage {
        error.line.replace(error.subject.as_deref().unwrap_or("\n"), "")
    } else {
        String::new()
    };
    let usual = terms::distinct(&format!("{command} {message} run use fails error before first file name"));
    let mut terms = terms::distinct(lesson.wording.as_ref().map_or("", |wording| &wording.text));
    terms.retain(|term| !usual.contains(term));
    terms
}

/// Whether `card`, a lesson already found to be related to `fresh`, counts as giving the same advice. A model-worded
/// card always does. An extracted one does if it is not an edit and `fresh` mentions its fix.
///
/// The caller uses this to drop advice that a person has set aside, while still learning other fixes for the error.
fn has_remedy_of(card: &Memory, fresh: &Memory) -> bool {
    let lesson = card.lesson().zip(fresh.lesson());
    lesson.is_some_and(|(known, new)| {
        known.wording.is_some() || (known.kind() != LessonKind::Edit && new.covers(known.lead()))
    })
}

/// Whether a card is about a command line that was refused, and that has been accepted since its error was last met.
fn is_no_longer_refused(card: &Memory) -> bool {
    card.state == State::Archived
        && card.reason == Some(Reason::Refuted)
        && card.lesson().is_some_and(|lesson| lesson.lead().error.is_about_invocation())
}

/// Whether a card only warns that a command fails, and another session has since run that command with success. A
/// pass in the same `session` was before the model's eyes, as when it says that a test is flaky.
fn is_past(author: &Author, card: &Memory, session: i64) -> Result<bool> {
    let warning = card.lesson().filter(|lesson| lesson.only_warns() && !card.is_users_choice());
    let Some(Case { trigger: Some(call), at, .. }) = warning.map(Lesson::lead) else { return Ok(false) };
    let passes = author.store.passes(card.scope, call)?;
    Ok(passes.last_session != session && passes.last_at > *card.standing.seen.last().unwrap_or(at).max(at))
}

fn create(author: &Author, mut card: Memory, is_outdated: bool) -> Result<Memory> {
    if card.is_live()
        && (is_outdated || cards::has_passed_without(author, &card, REFUTING_SESSIONS, Default::default())?)
    {
        (card.state, card.reason) = (State::Archived, Some(Reason::Refuted));
    }
    author.create(&mut card).map(|()| card)
}

/// Merges a freshly worded card into a known one. The new line replaces the known text if that was extracted, has
/// missed, or lacks a remedy or proof that the new one has. Otherwise the text that users have seen stays.
fn join(author: &Author, mut card: Memory, mut fresh: Memory) -> Result<Memory> {
    let (mut lesson, new) = (take_lesson(&mut card), take_lesson(&mut fresh));
    let has_missed = lesson.wording.as_ref().is_some_and(|wording| wording.has_missed);
    let says_the_same = lesson.cases.iter().any(|case| case.remedy() == new.lead().remedy());
    let is_better = (new.has_remedy(), new.held > 0) > (lesson.has_remedy(), lesson.held > 0);
    let is_reworded = lesson.reworded_fix.is_none()
        && !card.pinned
        && (lesson.wording.is_none() || (has_missed && new.has_remedy() >= lesson.has_remedy()) || is_better);
    // The votes against a remedy do not count against another that takes its place.
    if is_reworded && !says_the_same && !lesson.lead().fix.is_empty() {
        let standing = &mut card.standing;
        (standing.misses, standing.refutations, standing.proofs, lesson.held) = (0, 0, 0, 0);
        standing.held_in.clear();
    }
    let session = author.source.session_id.as_ref();
    if new.held > 0 && !session.is_some_and(|session| card.standing.has_held_in(session)) {
        card.standing.hold(session);
        lesson.held += 1;
    } else {
        (fresh.standing.steps_lost, fresh.standing.seconds_lost) = (0, 0);
    }
    fresh.standing.proofs = 0;
    card.standing.absorb(&fresh.standing);
    if is_reworded {
        lesson.reword(new);
        (card.key, card.evidence) = (fresh.key, fresh.evidence);
    } else if lesson.reworded_fix.is_none() {
        // Add only the lead case, since the known line may not cover the new line's other errors.
        lesson.add_case(new.lead().clone());
        if let Some(wording) = &mut lesson.wording {
            wording.has_missed = false;
        }
    }
    card.set_lesson(lesson);
    let is_outvoted = says_the_same && card.standing.misses >= card.standing.proofs;
    let is_refuted = is_no_longer_refused(&card)
        || (card.reason == Some(Reason::Refuted) && cards::has_passed_without(author, &card, 1, card.confirmed_at)?);
    let (action, note) = match card.state {
        State::Contradicted if is_reworded && !is_outvoted => (Action::Restore, "it was worded again"),
        State::Archived if is_dormant(&card) && !is_refuted => (Action::Revive, "it was worded again"),
        _ if is_reworded => (Action::Edit, "a model worded it"),
        State::Active | State::Reinforced => (Action::Reinforce, "a model found the same cause again"),
        _ => (Action::Outcome, "a model found the same cause again"),
    };
    author.change(&mut card, action, Some(note)).map(|()| card)
}

/// Gives `card` the errors and the sightings of the others, which go out of use.
fn take_over(author: &Author, card: &mut Memory, others: &mut [Memory]) -> Result<()> {
    if others.is_empty() {
        return Ok(());
    }
    let mut lesson = take_lesson(card);
    for other in &*others {
        card.standing.absorb(&other.standing.sightings_only());
        other.lesson().into_iter().flat_map(|known| &known.cases).for_each(|case| lesson.add_case(case.clone()));
    }
    card.set_lesson(lesson);
    author.store.save_memory(card)?;
    author.displace(card, others, Action::Merge)
}
