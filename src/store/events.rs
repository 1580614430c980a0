//! Events, and each thread's open episodes.

use std::ops::RangeInclusive;

use rusqlite::Row;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::columns::{Json, integer};
use super::sessions::IN_SESSIONS;
use super::{Filter, Store, Writer};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Context, Event, Id, NewEvent, ScopeId};
use crate::text::{Fingerprint, Redacted};

pub(super) const EVENTS: &str = "SELECT seq, scope, session, at, body FROM events";

pub(super) fn event(row: &Row) -> rusqlite::Result<Event> {
    Ok(Event {
        seq: row.get(0)?,
        scope: row.get(1)?,
        session: row.get(2)?,
        at: row.get(3)?,
        body: row.get::<_, Json<_>>(4)?.0,
    })
}

impl Store {
    /// The last `limit` events of a thread within a range, oldest first.
    pub fn thread_events(&self, context: &Context, seqs: RangeInclusive<i64>, limit: usize) -> Result<Vec<Event>> {
        self.thread_events_back_to(context, seqs, limit, |_| false)
    }

    /// Like `thread_events`, but stops at the latest event that `is_enough`, since decoding is much of a hook's work.
    pub fn thread_events_back_to(
        &self,
        context: &Context,
        seqs: RangeInclusive<i64>,
        limit: usize,
        is_enough: impl Fn(&Event) -> bool,
    ) -> Result<Vec<Event>> {
        let sql = format!("{EVENTS} WHERE session = ? AND thread = ? AND seq BETWEEN ? AND ? ORDER BY seq DESC");
        let wants_more = |events: &[Event]| events.len() < limit && !events.last().is_some_and(&is_enough);
        let mut events =
            self.rows_while(&sql, (context.session, &context.thread, seqs.start(), seqs.end()), wants_more, event)?;
        events.reverse();
        Ok(events)
    }

    /// All threads' events, oldest first.
    pub fn session_events(&self, session: i64) -> Result<Vec<Event>> {
        self.rows(&format!("{EVENTS} WHERE session = ? ORDER BY seq"), [session], event)
    }

    /// The same, each with its thread.
    pub fn session_events_by_thread(&self, session: i64) -> Result<Vec<(Redacted, Event)>> {
        let sql = "SELECT seq, scope, session, at, body, thread FROM events WHERE session = ? ORDER BY seq";
        self.rows(sql, [session], |row| Ok((row.get(5)?, event(row)?)))
    }

    /// The latest events of some kinds, each with its session's id, whatever the filter's limit.
    pub fn latest_events(&self, filter: &Filter, kinds: &[&str], limit: usize) -> Result<Vec<(Event, Id)>> {
        let sql = format!(
            "SELECT seq, own.scope, session, at, own.body, uid FROM events AS own CROSS JOIN sessions ON id = session
            WHERE {IN_SESSIONS} AND kind IN (SELECT value FROM json_each(?5)) ORDER BY seq DESC LIMIT ?6"
        );
        let values =
            (Json(&filter.scopes), filter.since, &filter.project, &filter.session, Json(kinds), integer(limit));
        self.rows(&sql, values, |row| Ok((event(row)?, row.get(5)?)))
    }

    /// A scope's events in order, each with its session's id and agent, and its thread.
    pub fn scope_events(&self, scope: ScopeId, since: Timestamp) -> Result<Vec<(Event, Id, Redacted, Redacted)>> {
        let sql = "SELECT seq, events.scope, session, at, events.body, uid, sessions.body ->> 'agent', thread
            FROM events JOIN sessions ON sessions.id = session WHERE events.scope = ? AND at >= ? ORDER BY seq";
        self.rows(sql, (scope, since), |row| Ok((event(row)?, row.get(5)?, row.get(6)?, row.get(7)?)))
    }

    pub fn event_by_key(&self, session: i64, source_key: Fingerprint) -> Result<Option<Event>> {
        self.row(&format!("{EVENTS} WHERE session = ? AND source_key = ?"), (session, source_key), event)
    }

    /// Whether another session or subagent edited in the scope between those events.
    pub fn others_edited(&self, context: &Context, scope: ScopeId, seqs: RangeInclusive<i64>) -> Result<bool> {
        let sql = "SELECT 1 FROM events WHERE seq BETWEEN ? AND ? AND scope = ? AND kind = 'edit' AND (session, thread) != (?, ?) LIMIT 1";
        Ok(self.number(sql, (seqs.start(), seqs.end(), scope, context.session, &context.thread))? == 1)
    }

    /// The learner's working state for a thread. State that a later release cannot read starts afresh.
    pub fn episodes<T: DeserializeOwned + Default>(&self, context: &Context) -> Result<T> {
        let sql = "SELECT body FROM episodes WHERE session = ? AND thread = ?";
        let state = self.row(sql, (context.session, &context.thread), |row| Ok(row.get::<_, Json<T>>(0).ok()))?;
        Ok(state.flatten().map(|state| state.0).unwrap_or_default())
    }
}

impl Writer<'_> {
    /// Stores an event. Returns `None` if the session already has it, or if it happened during a pause.
    pub fn add_event(&self, scope: ScopeId, context: &Context, new: &NewEvent) -> Result<Option<Event>> {
        if self.pauses(scope)?.cover(new.at) {
            return Ok(None);
        }
        let outcome = new.body.outcome().map(<&str>::from);
        let values = (
            context.session,
            &context.thread,
            new.source_key,
            scope,
            new.at,
            new.body.kind(),
            outcome,
            Json(&new.body),
        );
        let added = self.run("INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", values)? == 1;
        let seq = self.connection.last_insert_rowid();
        Ok(added.then(|| Event { seq, scope, session: context.session, at: new.at, body: new.body.clone() }))
    }

    pub fn save_episodes(&self, context: &Context, state: &impl Serialize) -> Result<()> {
        self.run("INSERT OR REPLACE INTO episodes VALUES (?, ?, ?)", (context.session, &context.thread, Json(state)))
            .map(drop)
    }
}
