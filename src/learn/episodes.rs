//! Tracks a thread's open failures from hook to hook, and stores what the extractor concludes about each: a lesson,
//! evidence for or against an existing one, or the reason why nothing was learned.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::cards::{self, NewLesson};
use super::extract::{Conclusion, Extraction, Failure, Open};
use super::{Author, machine, outcomes, reflect};
use crate::error::Result;
use crate::model::{Action, Body, Case, Context, Detail, Event, Evidence, Kind, Lesson, LessonKind, ScopeId};
use crate::text::{Fingerprint, Redacted};

/// How many events the extractor is shown from before a failure, and from the failure on.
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

/// Takes in a run or the end of a turn.
pub fn follow(author: &Author, context: &Context, event: &Event, work_tree: Option<&Path>) -> Result<()> {
    let store = author.store;
    let mut thread: Thread = store.episodes(context)?;
    let confirmed = with_confirmed_suspicion(author, event)?;
    let event = confirmed.as_ref().unwrap_or(event);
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
                known.screening.risk = known.screening.risk.or(new.screening.risk);
            }
            None => found.push((scope, new)),
        }
    }
    for (scope, found) in found {
        let is_mended = found.cases[0].kind() == LessonKind::Edit || !found.cases[0].proof.is_empty();
        let Some(card) = cards::file(author, scope, found, work_tree)? else { continue };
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

/// The event with its suspected error made certain, if a pipe hid an error with which the same command has plainly
/// failed before.
fn with_confirmed_suspicion(author: &Author, event: &Event) -> Result<Option<Event>> {
    let Some(run) = event.body.as_run() else { return Ok(None) };
    let Some(error) = run.verdict.suspected.as_deref() else { return Ok(None) };
    let Some(call) = run.verdict.call_of(error).filter(|call| call.role.does_work() && !call.went_through()) else {
        return Ok(None);
    };
    if author.store.sightings(event.scope, error.identity(), Some(&call.head()))?.is_empty() {
        return Ok(None);
    }
    let mut run = run.clone();
    run.verdict.signatures.push(error.clone());
    Ok(Some(Event { body: Body::Run(run), ..*event }))
}

/// Whether two cases belong on one card. Equal edits do, since one edit often fixes an error and a failing test.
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
            reflect::in_session::note_overcome(author, &failure, event, result.as_ref().err().copied())?;
            (failure, result)
        }
    };
    author.store.explain_failure(failure.scope, context.session, &failure.error, result.as_ref().err().copied())?;
    match result {
        Ok(Extraction::Lesson { case, evidence, screening, cost, sources }) => {
            Ok(Some((failure.scope, NewLesson { cases: vec![*case], evidence, screening, cost, sources })))
        }
        Ok(Extraction::Flaky) if !author.store.others_edited(context, failure.scope, failure.last..=event.seq)? => {
            note_flaky(author, &failure).map(|()| None)
        }
        Ok(Extraction::Flaky) | Err(_) => Ok(None),
    }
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
