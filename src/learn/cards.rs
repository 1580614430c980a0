//! Files what the extractor concludes: as a new Lesson Card, as another proof of one, or as a reason for silence.

use serde::{Deserialize, Serialize};

use super::extract::{Conclusion, Extraction, Failure, Open};
use super::outcomes::{self, is_dormant};
use super::risk::Risk;
use super::{Author, machine, unworded};
use crate::error::Result;
use crate::model::{
    Action, Body, Case, Context, Detail, Event, Evidence, Kind, Lesson, LessonKind, Memory, Part, ScopeId, State,
};
use crate::text::{Fingerprint, Redacted};

/// How many events before a failure, and in all, the extractor is shown.
const EVENTS_BEFORE: usize = 24;
const MAX_EVENTS: usize = 200;
const MAX_FRESH_CARDS: usize = 16;
const EXPLANATION_CHARS: usize = 400;

/// What is remembered of a thread between two hooks.
#[derive(Default, Serialize, Deserialize)]
struct Thread {
    failures: Open,
    /// Cards made since the agent last ended its turn, to which its explanation may belong.
    fresh_cards: Vec<i64>,
}

/// One remedy, with the errors that it overcame.
pub struct NewLesson {
    pub cases: Vec<Case>,
    pub evidence: Evidence,
    /// Why it must wait for review.
    pub risk: Option<Risk>,
    /// The events that it rests on.
    pub sources: Vec<i64>,
}

/// Takes in a run or the end of a turn.
pub fn follow(author: &Author, context: &Context, event: &Event) -> Result<()> {
    let store = author.store;
    let mut thread: Thread = store.episodes(context)?;
    let has_errors = event.body.as_run().is_some_and(|run| !run.verdict.signatures.is_empty());
    if thread.failures.is_empty() && thread.fresh_cards.is_empty() && !has_errors {
        return Ok(());
    }
    let conclusions = thread.failures.advance(event, |first| {
        let mut events = store.thread_events(context, 0..=first - 1, EVENTS_BEFORE)?;
        let since = store.thread_events(context, first..=event.seq, MAX_EVENTS)?;
        if since.len() == MAX_EVENTS {
            events.clear();
        }
        events.extend(since);
        Ok(events)
    })?;
    let mut found: Vec<(ScopeId, NewLesson)> = Vec::new();
    for conclusion in conclusions {
        let Some((scope, new)) = settle(author, context, event, conclusion)? else { continue };
        match found.iter_mut().find(|(_, known)| is_one_remedy(&known.cases[0], &new.cases[0])) {
            Some((_, known)) => {
                known.cases.extend(new.cases);
                known.risk = known.risk.or(new.risk);
            }
            None => found.push((scope, new)),
        }
    }
    for (scope, found) in found {
        let is_mended = found.cases[0].kind() == LessonKind::Edit || !found.cases[0].proof.is_empty();
        let Some(card) = file(author, scope, found)? else { continue };
        machine::share(author, &card)?;
        if is_mended && thread.fresh_cards.len() < MAX_FRESH_CARDS {
            thread.fresh_cards.push(card.row);
        }
    }
    if let Body::Answer { text } = &event.body {
        attach_explanation(author, &std::mem::take(&mut thread.fresh_cards), text)?;
    }
    store.save_episodes(context, &thread)
}

/// One edit often mends an error and the test that reported it.
fn is_one_remedy(one: &Case, other: &Case) -> bool {
    let are_edits = one.kind() == LessonKind::Edit && other.kind() == LessonKind::Edit;
    one.remedy() == other.remedy() || (are_edits && one.fix.edits == other.fix.edits)
}

/// Notes what came of a failure, and returns its lesson if it has one.
fn settle(
    author: &Author,
    context: &Context,
    event: &Event,
    conclusion: Conclusion,
) -> Result<Option<(ScopeId, NewLesson)>> {
    let (failure, result) = match conclusion {
        Conclusion::Stayed(failure, attempts) => return outcomes::stayed(author, &failure, &attempts).map(|()| None),
        Conclusion::Left(failure, result) => (failure, result),
        Conclusion::Overcome(failure, result) => {
            if failure.was_left {
                outcomes::found_a_way_out(author, &failure)?;
            }
            if let Err(why) = result {
                author.store.explain_failure(failure.scope, context.session, &failure.error, Some(why))?;
                return unworded::note(author, &failure, why).map(|()| None);
            }
            (failure, result)
        }
    };
    author.store.explain_failure(failure.scope, context.session, &failure.error, result.as_ref().err().copied())?;
    match result {
        Ok(Extraction::Lesson { case, evidence, risk, sources }) => {
            Ok(Some((failure.scope, NewLesson { cases: vec![*case], evidence, risk, sources })))
        }
        Ok(Extraction::Flaky) if !author.store.others_edited(context, failure.scope, failure.last..=event.seq)? => {
            note_flaky(author, &failure).map(|()| None)
        }
        Ok(Extraction::Flaky) | Err(_) => Ok(None),
    }
}

/// Nothing if a person has forgotten, purged or set aside this remedy.
pub fn file(author: &Author, scope: ScopeId, found: NewLesson) -> Result<Option<Memory>> {
    let NewLesson { cases, evidence, risk, sources } = found;
    if purged_at(author, scope, &cases[0])?.is_some_and(|purged| purged >= author.now) {
        return Ok(None);
    }
    let key = cases[0].remedy();
    let twins = author.store.with_key(scope, key)?;
    let card = match twins.into_iter().max_by_key(|card| (card.is_live(), card.forgotten)) {
        Some(card) if card.forgotten || (card.state == State::Archived && !is_dormant(&card)) => return Ok(None),
        // A risky fix never rides on the approval of one that only looks the same.
        Some(card) if risk.is_some() && !has_fix_of(&card, &cases[0]) => return Ok(None),
        Some(card) => repeat(author, card, cases, evidence)?,
        None => {
            let mut card = Memory { key, ..author.draft(scope, Kind::Lesson, Redacted::default(), evidence) };
            count_earlier_sessions(author, &mut card, &cases)?;
            card.standing.proofs = u32::from(!cases[0].proof.is_empty() || cases[0].fix.told.is_some());
            card.set_lesson(Lesson::new(cases));
            if let Some(risk) = risk {
                card.hold_for_review(risk.to_string());
            }
            author.create(&mut card)?;
            card
        }
    };
    // A card that is proven again and again would otherwise keep every event from expiring.
    if card.standing.sessions <= 3 {
        author.store.add_sources(&card, &sources)?;
    }
    Ok(Some(card))
}

/// When this remedy was purged, by this release or by one that keyed cards by their error.
pub fn purged_at(author: &Author, scope: ScopeId, case: &Case) -> Result<Option<crate::config::Timestamp>> {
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

/// The sessions that met these errors before their remedy was known count towards how often they recur.
fn count_earlier_sessions(author: &Author, card: &mut Memory, cases: &[Case]) -> Result<()> {
    for case in cases {
        let is_of_any_command =
            case.fix.change.as_ref().map_or(case.kind() != LessonKind::Limit && !case.error.is_vague(), |change| {
                matches!(change.part(), Part::Program | Part::Quoting)
            });
        let head = case.trigger.as_ref().map(|call| call.head()).filter(|_| !is_of_any_command);
        // One test can fail for many reasons, and the table of failures does not tell them apart.
        if case.kind().can_recur() || case.kind() == LessonKind::Reported {
            for (session, at) in
                author.store.sightings(card.scope, case.error.identity(), head.as_deref())?.iter().rev()
            {
                card.standing.see(Some(session), *at);
            }
        }
    }
    Ok(())
}

fn repeat(author: &Author, mut card: Memory, mut cases: Vec<Case>, evidence: Evidence) -> Result<Memory> {
    let is_proven = !cases[0].proof.is_empty() || cases[0].fix.told.is_some();
    if let Detail::Lesson(mut lesson) = std::mem::take(&mut card.detail) {
        let is_new = |case: &Case| lesson.cases.iter().all(|known| known.error.identity() != case.error.identity());
        // A person's words were given for the errors that the card had then.
        if lesson.reworded_fix.is_some() {
            cases.retain(|case| !is_new(case));
        }
        count_earlier_sessions(
            author,
            &mut card,
            &cases.iter().filter(|case| is_new(case)).cloned().collect::<Vec<_>>(),
        )?;
        cases.into_iter().rev().for_each(|case| lesson.absorb(case));
        card.set_lesson(lesson);
    }
    card.standing.see(author.source.session_id.as_ref(), author.now);
    card.standing.proofs += u32::from(is_proven);
    card.evidence = card.evidence.max(evidence);
    let action = match card.state {
        State::Active | State::Reinforced if is_proven => Action::Reinforce,
        State::Archived => Action::Revive,
        State::Contradicted if card.standing.misses > 0 && card.standing.proofs > card.standing.misses => {
            Action::Restore
        }
        _ => Action::Outcome,
    };
    author.change(
        &mut card,
        action,
        Some(if is_proven { "its fix worked again" } else { "its failure was met again" }),
    )?;
    Ok(card)
}

fn note_flaky(author: &Author, Failure { scope, error, call, .. }: &Failure) -> Result<()> {
    let content = format!("`{call}` is flaky: it failed with \"{}\", then passed with no change.", error.line);
    let mut warning = author.draft(*scope, Kind::Warning, content.into(), Evidence::ToolObserved);
    warning.key = Fingerprint::of(["flaky", &error.identity().to_string()]);
    warning.detail = Detail::Flaky(Box::new(error.for_keeping()));
    super::admit::keep(author, warning).map(drop)
}

/// Attaches the agent's closing words to the cards of that turn.
fn attach_explanation(author: &Author, rows: &[i64], answer: &Redacted) -> Result<()> {
    const SHORTEST_EXPLANATION: usize = 4;
    if answer.split_whitespace().count() < SHORTEST_EXPLANATION {
        return Ok(());
    }
    for row in rows {
        let Some(mut card) = author.store.memory_at(*row)?.filter(|card| !card.forgotten) else { continue };
        if let Detail::Lesson(lesson @ Lesson { explanation: None, .. }) = &mut card.detail {
            lesson.explanation = Some(answer.clip(EXPLANATION_CHARS));
            author.change(&mut card, Action::Edit, Some("the agent's explanation was attached"))?;
        }
    }
    Ok(())
}
