//! Learns a scope's lessons again: its sessions are played into an empty store, and the cards of that store are then
//! laid over the real ones. What a person decided about a card stays with it.

use std::collections::HashMap;
use std::path::Path;

use super::sessions::PastSession;
use crate::agents::history;
use crate::config::Config;
use crate::error::Result;
use crate::learn::relearn::{self, Relearned};
use crate::learn::{self, Author};
use crate::model::{Aliases, Batch, Body, Event, NewEvent, ScopeId, Session, Source};
use crate::store::{Filter, Store};
use crate::text::Redacted;

/// `progress` is told how many sessions are done, and of how many.
pub fn relearn(
    store: &Store,
    scope: ScopeId,
    source: &Source,
    config: &Config,
    progress: &dyn Fn(usize, usize),
) -> Result<Relearned> {
    let scratch = Store::throwaway(Path::new("for relearning"))?;
    let aliases = Aliases::named("relearn");
    let scratch_scope = scratch.write(|writer| writer.ensure_scope(&aliases))?.id;

    let mut sessions = store.sessions(&Filter::in_scope(scope))?;
    sessions.retain(|session| session.external_id.is_some());
    sessions.sort_by_key(|session| session.started_at);
    let on_disk = transcripts(&sessions, config);
    let last_purge = store.last_purge(scope)?;
    let (mut report, mut read) = (Relearned::default(), Vec::new());
    for (done, session) in sessions.iter().enumerate() {
        progress(done, sessions.len());
        // A transcript still holds whatever has been purged since.
        let transcript = on_disk.get(&session.row).filter(|_| last_purge.is_none_or(|at| at < session.started_at));
        let batches = match transcript.and_then(|past| of_transcript(past, config).ok()) {
            Some(batches) => {
                report.sessions_from_transcripts += 1;
                batches
            }
            None => {
                let batches = of_events(store, session, config)?;
                report.sessions_from_events += usize::from(!batches.is_empty());
                batches
            }
        };
        if batches.is_empty() {
            report.sessions_without_evidence += 1;
            continue;
        }
        let twin = scratch.write(|writer| {
            let mut twin = Session { row: 0, scope: scratch_scope, worked: false, ..session.clone() };
            writer.save_session(&mut twin)?;
            for batch in batches {
                learn::record(writer, &Batch { scope: aliases.clone(), ..batch }, config.now())?;
            }
            Ok(twin)
        })?;
        store.write(|writer| writer.replace_failures(session, &scratch, &twin))?;
        read.push(session.id.clone());
    }
    let derived = scratch.lessons_in_any_state(scratch_scope)?;
    store.write(|writer| {
        let author = Author { store: writer, source: source.clone(), now: config.now() };
        relearn::lay_over(&author, scope, derived, &read, &mut report)
    })?;
    Ok(report)
}

/// The sessions' transcripts that still exist, by the session's row.
fn transcripts(sessions: &[Session], config: &Config) -> HashMap<i64, PastSession> {
    let mut found = history::find(&config.home);
    for path in sessions.iter().filter_map(|session| session.transcript.as_deref()).map(Path::new) {
        if found.iter().all(|known| known.path != path) {
            found.extend(history::open(path));
        }
    }
    let row_of = |past: &PastSession| {
        let (agent, id) = (past.main().agent(), past.main().header.session.as_str());
        sessions.iter().find(|it| it.agent.as_str() == agent && it.external_id.as_deref() == Some(id)).map(|it| it.row)
    };
    let mut by_row: HashMap<_, _> =
        PastSession::gather(found).into_iter().filter_map(|past| Some((row_of(&past)?, past))).collect();
    by_row.values_mut().for_each(|past| past.join_project(config));
    by_row
}

fn of_transcript(past: &PastSession, config: &Config) -> Result<Vec<Batch>> {
    let mut batches = Vec::new();
    past.read(&mut |observation| batches.extend(past.capture(observation, config)))?;
    batches.retain(|batch| batch.scope.path == past.scope.path);
    Ok(batches)
}

/// Nothing once some of its events have expired, since a fix could then be guessed from the rest.
fn of_events(store: &Store, session: &Session, config: &Config) -> Result<Vec<Batch>> {
    let events = store.session_events_by_thread(session.row)?;
    let expiry = config.now().minus_days(config.settings.keep.event_days);
    if session.has_lost_events(events.first().map(|(_, event)| event), expiry) {
        return Ok(Vec::new());
    }
    let batch = |(thread, Event { at, mut body, scope, .. }): (Redacted, Event)| {
        if let Body::Run(run) = &mut body {
            // Events get new numbers here, so a launch is found by its time.
            run.began = run.began.map(|began| began.by_time(events.iter().map(|(_, event)| event)));
            if let Some(verdict) = run.verdict.reread(run.exit) {
                run.verdict = verdict;
            }
        }
        (scope == session.scope).then(|| Batch {
            scope: Aliases::named(""),
            agent: session.agent.clone(),
            session: session.external_id.clone().unwrap_or_default(),
            thread,
            transcript: None,
            git: None,
            work_tree: None,
            scheduled: Default::default(),
            events: vec![NewEvent::unkeyed(at, body)],
        })
    };
    Ok(events.iter().cloned().filter_map(batch).collect())
}
