//! Stores a batch of events and learns from each one that is new.

use std::borrow::Cow;

use super::{Author, cards, outcomes, rules};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Batch, Body, Channel, Context, Event, NewEvent, Scope, ScopeId, Session, SessionStatus, Source};
use crate::store::Writer;
use crate::text::{Fingerprint, Redacted};

const GOAL_CHARS: usize = 300;

pub struct Recorded {
    pub scope: Scope,
    pub session: Session,
    /// Those that the store did not have yet.
    pub events: Vec<Event>,
}

/// Nothing when the scope is paused.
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
        let new = with_true_author(store, &session, new)?;
        let Some(event) = store.add_event(scope.id, &context, &new)? else { continue };
        advance(store, &mut session, &context, &event)?;
        let source = Source::new(Channel::Hook, batch.agent.clone()).in_session(Some(&session));
        learn(&Author { store, source, now: event.at }, &context, &event)?;
        events.push(event);
    }
    store.save_session(&mut session)?;
    Ok(Some(Recorded { scope, session, events }))
}

fn scheduled_key(prompt: &str) -> Fingerprint {
    Fingerprint::of(["scheduled", prompt.trim()])
}

/// A prompt that the agent scheduled is not the user's, though the client delivers it as one.
fn with_true_author<'a>(store: &Writer, session: &Session, new: &'a NewEvent) -> Result<Cow<'a, NewEvent>> {
    Ok(match &new.body {
        Body::Prompt { text, by_user: true } if store.is_done(session.row, scheduled_key(text))? => {
            Cow::Owned(NewEvent { body: Body::Prompt { text: text.clone(), by_user: false }, ..*new })
        }
        _ => Cow::Borrowed(new),
    })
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

fn advance(store: &Writer, session: &mut Session, context: &Context, event: &Event) -> Result<()> {
    session.last_at = session.last_at.max(event.at);
    if !session.status.is_finished() {
        session.status = if matches!(event.body, Body::End) { SessionStatus::Ended } else { SessionStatus::Open };
    }
    match &event.body {
        Body::Start => session.prepared = true,
        Body::Compaction if context.thread.is_empty() => session.compactions += 1,
        Body::Prompt { text, by_user } => {
            session.prepared = true;
            // In a headless session, a program's prompt is all the goal there is.
            if (*by_user || context.thread.is_empty()) && session.goal.is_none() {
                session.goal = Some(text.clip(GOAL_CHARS));
            }
        }
        Body::Run(_) | Body::Edit(_) => store.mark_working(session)?,
        _ => {}
    }
    Ok(())
}

fn learn(author: &Author, context: &Context, event: &Event) -> Result<()> {
    match &event.body {
        Body::Start => rules::read_again(author),
        Body::Prompt { text, by_user: true } => rules::learn(author, context, event, text),
        Body::Prompt { text, .. } => rules::offer(author, context, event, text),
        Body::Run(run) => {
            outcomes::after_run(author, context, event, run)?;
            cards::follow(author, context, event)
        }
        Body::Edit(edit) => outcomes::after_edit(author, context, event, edit),
        Body::Answer { .. } | Body::End => cards::follow(author, context, event),
        _ => Ok(()),
    }
}
