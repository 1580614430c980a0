//! Stores a batch of events and learns from each one that is new.

use std::borrow::Cow;
use std::path::Path;

use super::{Author, episodes, heeding, outcomes, rules};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Batch, Body, Channel, Context, Event, NewEvent, Scope, ScopeId, Session, SessionStatus, Source};
use crate::shell::{Nature, Outcome, Signature};
use crate::store::Writer;
use crate::text::{Fingerprint, Redacted, path};

const GOAL_CHARS: usize = 300;
const EDITED_FILES: usize = 500;

pub struct Recorded {
    pub scope: Scope,
    pub session: Session,
    /// Those that the store did not have yet.
    pub events: Vec<Event>,
}

/// Stores a batch and learns from its new events. Returns `None` if the scope is paused.
pub fn record(store: &Writer, batch: &Batch, now: Timestamp) -> Result<Option<Recorded>> {
    let scope = store.ensure_scope(&batch.scope)?;
    if scope.paused {
        return Ok(None);
    }
    let started_at = batch.events.first().map_or(now, |event| event.at);
    let mut session = agent_session(store, scope.id, &batch.agent, &batch.session, started_at)?;
    session.imported = false;
    if session.checkout.is_none() && session.scope == scope.id {
        session.checkout = batch.scope.checkout_key();
    }
    session.git = session.git.take().or_else(|| batch.git.clone());
    if batch.thread.is_empty() && batch.transcript.is_some() {
        session.transcript.clone_from(&batch.transcript);
    }
    batch.scheduled.iter().try_for_each(|prompt| store.mark_done(session.row, scheduled_key(prompt)))?;
    let mut events = Vec::new();
    for new in &batch.events {
        let context = session.context(&batch.thread);
        let new = corrected(store, &session, new)?;
        let Some(event) = store.add_event(scope.id, &context, &new)? else { continue };
        advance(store, &mut session, &context, &event)?;
        let source = Source::new(Channel::Hook, batch.agent.clone()).in_session(Some(&session));
        learn(&Author { store, source, now: event.at }, &context, &event, batch.work_tree.as_deref().map(Path::new))?;
        events.push(event);
    }
    store.save_session(&mut session)?;
    Ok(Some(Recorded { scope, session, events }))
}

fn scheduled_key(prompt: &str) -> Fingerprint {
    Fingerprint::of(["scheduled", prompt.trim()])
}

/// Corrects an event by what the session has done before. A prompt that the agent scheduled is not the user's, and a
/// lint's finding in a file that the session never edited is not its mistake, unless that alone made the run fail.
fn corrected<'a>(store: &Writer, session: &Session, new: &'a NewEvent) -> Result<Cow<'a, NewEvent>> {
    Ok(match &new.body {
        Body::Prompt { text, by_user: true } if store.is_done(session.row, scheduled_key(text))? => {
            Cow::Owned(NewEvent { body: Body::Prompt { text: text.clone(), by_user: false }, ..*new })
        }
        Body::Run(run) if run.verdict.signatures.iter().any(|error| linted_file(error).is_some()) => {
            let (edited, mut run) = (store.edited_files(session.row, 0, EDITED_FILES)?, run.clone());
            let is_own = |error: &Signature| {
                linted_file(error).is_none_or(|file| edited.iter().any(|own| path::same_file(own, file)))
            };
            if run.verdict.outcome != Outcome::Failed || run.verdict.signatures.iter().any(is_own) {
                run.verdict.signatures.retain(is_own);
            }
            Cow::Owned(NewEvent { body: Body::Run(run), ..*new })
        }
        _ => Cow::Borrowed(new),
    })
}

fn linted_file(error: &Signature) -> Option<&str> {
    error.file.as_deref().filter(|_| error.nature == Nature::Lint)
}

/// The session that an agent knows by its own id, started now if it is new.
pub fn agent_session(
    store: &Writer,
    scope: ScopeId,
    agent: &Redacted,
    id: &Redacted,
    now: Timestamp,
) -> Result<Session> {
    if let Some(session) = store.agent_session(agent, id)? {
        return Ok(session);
    }
    let mut session = Session { external_id: Some(id.clone()), ..Session::new(scope, agent.clone(), now) };
    store.save_session(&mut session)?;
    Ok(session)
}

/// Updates a session's time, status, goal and counters for one new event.
fn advance(store: &Writer, session: &mut Session, context: &Context, event: &Event) -> Result<()> {
    session.last_at = session.last_at.max(event.at);
    if !session.status.is_finished() {
        session.status = if matches!(event.body, Body::End) { SessionStatus::Ended } else { SessionStatus::Open };
    }
    if event.body.is_worth_reading() {
        session.reflection.noticed = event.seq;
    }
    match &event.body {
        Body::Start => session.prepared = true,
        Body::Compaction if context.thread.is_empty() => session.compactions += 1,
        Body::Prompt { text, by_user } => {
            session.prepared = true;
            // A headless session has no user, so the prompt from its program serves as the goal.
            if (*by_user || context.thread.is_empty()) && session.goal.is_none() {
                session.goal = Some(text.clip(GOAL_CHARS));
            }
        }
        Body::Run(_) | Body::Edit(_) => store.mark_working(session)?,
        _ => {}
    }
    Ok(())
}

fn learn(author: &Author, context: &Context, event: &Event, work_tree: Option<&Path>) -> Result<()> {
    match &event.body {
        Body::Start => rules::read_again(author),
        Body::Prompt { text, by_user: true } => rules::learn(author, context, event, text),
        Body::Prompt { text, .. } => rules::offer(author, context, event, text),
        Body::Run(run) => {
            outcomes::after_run(author, context, event, run, work_tree)?;
            episodes::follow(author, context, event, work_tree)?;
            outcomes::count_passes(author, event, run)
        }
        Body::Edit(edit) => heeding::after_edit(author, context, event, edit),
        Body::Answer { .. } | Body::End => episodes::follow(author, context, event, work_tree),
        _ => Ok(()),
    }
}
