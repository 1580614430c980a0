//! With reflection off, the agent in the session is asked to word a problem that has come again and been overcome.
//! Its answer comes through `engram_remember`, and passes the same check as a model's.

use std::path::Path;

use super::check::Claim;
use super::unread::Step;
use super::{excerpt, lessons};
use crate::error::{Error, Result};
use crate::learn::cards::CARDS_PER_ERROR;
use crate::learn::extract::Failure;
use crate::learn::{Admitted, Author, admit};
use crate::model::{Channel, Context, Cue, Event, Evidence, Kind, Memory, NoLesson, ScopeId, Session, Source};
use crate::store::Writer;
use crate::text::{Fingerprint, Redacted, one_line};

/// How often one problem may be asked about, and how many problems may be asked about in one session.
const MAX_ASKINGS: usize = 2;
const MAX_IN_A_SESSION: usize = 2;
const MAX_EVENTS: usize = 200;
/// The names of the marks that hold the event numbers of the failure and the pass to ask about.
const DUE_FAILURE: &str = "due_failure";
const DUE_PROOF: &str = "due_proof";

/// A question to the agent.
pub struct Request {
    /// Names the failure's event and its pass, as in `prb_000041T44`.
    pub problem_id: String,
    /// The head of the command that failed.
    pub command: String,
}

/// Marks a recurring failure, which `proof` got past, as due for a question to the agent. `why` is the reason that the
/// extractor found no lesson, if it found none.
pub(in crate::learn) fn note_overcome(
    author: &Author,
    failure: &Failure,
    proof: &Event,
    why: Option<NoLesson>,
) -> Result<()> {
    let Failure { scope, error, call, .. } = failure;
    let is_no_mistake =
        matches!(why, Some(NoLesson::Deliberate | NoLesson::CheckedLess | NoLesson::Gap | NoLesson::Refused));
    if !is_no_mistake && !error.is_blank(call) && author.store.sightings(*scope, error.identity(), None)?.len() > 1 {
        author.store.set_mark(DUE_FAILURE, failure.last)?;
        author.store.set_mark(DUE_PROOF, proof.seq)?;
    }
    Ok(())
}

/// The question to put after `proof`, if it got past a recurring problem that still has no trusted lesson.
pub fn take_due(store: &Writer, session: &Session, proof: &Event) -> Result<Option<Request>> {
    if store.mark(DUE_PROOF)? != proof.seq {
        return Ok(None);
    }
    let Some(failed) = store.event_at(store.mark(DUE_FAILURE)?)? else { return Ok(None) };
    let Some(run) = failed.body.as_run() else { return Ok(None) };
    let turn = |nth: usize| Fingerprint::of(["asked", &nth.to_string()]);
    let mut asked_here = 0;
    while store.is_done(session.row, turn(asked_here))? {
        asked_here += 1;
    }
    for error in run.verdict.signatures.iter().filter(|_| asked_here < MAX_IN_A_SESSION) {
        let call = run.verdict.call_of(error);
        // Counted apart from a model's askings, which start afresh if reflection is switched on.
        let key = Fingerprint::of(["agent", &excerpt::problem_key(error, call).to_string()]);
        let is_trusted = |card: &Memory| {
            card.may_be_told_ahead() && card.lesson().is_some_and(|it| it.case_for(error, call).is_some())
        };
        let cards = store.cued_by_any(failed.scope, &Cue::of_error(error), CARDS_PER_ERROR)?;
        let has_recurred = store.sightings(failed.scope, error.identity(), None)?.len() > 1;
        if has_recurred && !cards.iter().any(is_trusted) && store.times_asked(failed.scope, key)? < MAX_ASKINGS {
            let problem_id = format!("prb_{:06}T{}", failed.seq, proof.seq);
            store.note_problem(failed.scope, key, session.row, true)?;
            store.mark_done(session.row, turn(asked_here))?;
            store.mark_done(session.row, Fingerprint::of([&problem_id]))?;
            return Ok(Some(Request { problem_id, command: call.map(|call| call.head()).unwrap_or_default() }));
        }
    }
    Ok(None)
}

/// Stores `text`, the agent's account of how it got past an error, as a lesson. `problem_id` comes from the question
/// that [`take_due`] raised. Returns an error if the text fails the check against what the session ran.
///
/// If `problem_id` names no unanswered question, there is nothing to check against, so the text is stored as a warning
/// that waits in the inbox for review.
pub fn word(
    author: &Author,
    scope: ScopeId,
    problem_id: &str,
    text: Redacted,
    work_tree: &Path,
) -> Result<Option<Admitted>> {
    let problem_id = problem_id.trim_end_matches('.');
    let Some((session, steps)) = asked_about(author.store, scope, problem_id)? else {
        let mut note = author.draft(scope, Kind::Warning, text, Evidence::AgentInferred);
        note.hold_for_review("it names no problem that is waiting for words");
        return admit::keep(author, note);
    };
    let text = one_line(&text);
    let claim = Claim { text: &text, failed: vec![0], proof: Some(steps.len() - 1), steps: &steps, odds: None };
    let risk = claim.check().map_err(|flaw| {
        Error::invalid(
            format!("the lesson was not kept: {flaw}"),
            "Say what got past the error, and quote only commands that you ran.",
        )
    })?;
    author.store.mark_done(session.row, answered(problem_id))?;
    let source = Source { channel: Channel::Hook, ..author.source.clone() }.in_session(Some(&session));
    lessons::file(&Author { source, ..*author }, &claim, risk, Some(work_tree))
}

fn answered(problem_id: &str) -> Fingerprint {
    Fingerprint::of(["answered", problem_id])
}

/// The session that was asked and has not answered, and its steps from the failure to the pass.
fn asked_about(store: &Writer, scope: ScopeId, problem_id: &str) -> Result<Option<(Session, Vec<Option<Step>>)>> {
    let seqs = problem_id.strip_prefix("prb_").and_then(|seqs| seqs.split_once('T'));
    let Some((failed, proof)) =
        seqs.and_then(|(failed, proof)| failed.parse::<i64>().ok().zip(proof.parse::<i64>().ok()))
    else {
        return Ok(None);
    };
    let Some(event) = store.event_at(failed)?.filter(|event| event.scope == scope) else { return Ok(None) };
    let is_open = store.is_done(event.session, Fingerprint::of([problem_id]))?
        && !store.is_done(event.session, answered(problem_id))?;
    let Some(session) = store.session_at(event.session)?.filter(|_| is_open) else { return Ok(None) };
    let thread = store.steps_after(session.row, failed - 1, 1)?.pop().map(|first| first.thread).unwrap_or_default();
    let events = store.thread_events(
        &Context { thread, ..session.context(&Redacted::default()) },
        failed..=proof,
        MAX_EVENTS,
    )?;
    let steps: Vec<_> = events.into_iter().map(|event| Some(Step { event, remark: None })).collect();
    Ok((!steps.is_empty()).then_some((session, steps)))
}
