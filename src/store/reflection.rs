//! What `reflect` reads and keeps: sessions that wait, their steps, and the counts of each problem.

use super::columns::Json;
use super::events::event;
use super::sessions::session;
use super::{Store, Writer};
use crate::error::Result;
use crate::model::{Event, ScopeId, Session};
use crate::text::{Fingerprint, Redacted};

/// Sessions with something that no model has read, in scopes that are not paused.
pub(super) const WAITS: &str =
    "sessions.body ->> '$.reflection.noticed' > coalesce(sessions.body ->> '$.reflection.read', 0)
    AND sessions.scope IN (SELECT id FROM scopes WHERE NOT paused)";

/// An event with what ties it to its thread and to its transcript.
pub struct ThreadEvent {
    pub thread: Redacted,
    pub source_key: Fingerprint,
    pub event: Event,
}

impl Store {
    pub fn count_unread_sessions(&self) -> Result<usize> {
        self.count(&format!("SELECT count(*) FROM sessions WHERE {WAITS}"), [])
    }

    /// The rows of the sessions that reflection has not read. Those with bad answers come last. Otherwise recorded ones
    /// come before imported ones, and then those whose errors the most sessions have met come first.
    pub fn unread_sessions(&self, only: Option<ScopeId>) -> Result<Vec<i64>> {
        let sql = format!(
            "SELECT id FROM sessions LEFT JOIN (
                SELECT session, max(times) AS times FROM (
                    SELECT session, count(*) OVER (PARTITION BY scope, identity) AS times FROM failures
                ) GROUP BY session
            ) ON session = id
            WHERE {WAITS} AND scope = coalesce(?, scope)
            ORDER BY body ->> '$.reflection.bad_answers', body ->> 'imported', times DESC, id"
        );
        self.rows(&sql, [only], |row| row.get(0))
    }

    pub fn session_at(&self, row: i64) -> Result<Option<Session>> {
        self.row("SELECT id, body FROM sessions WHERE id = ?", [row], session)
    }

    /// At most `limit` of a session's events after `seq`, without its reads, and without those of a paused scope.
    pub fn steps_after(&self, session: i64, seq: i64, limit: usize) -> Result<Vec<ThreadEvent>> {
        let sql = "SELECT seq, scope, session, at, body, thread, source_key FROM events WHERE seq IN (
                SELECT seq FROM events WHERE session = ? AND seq > ? AND kind != 'touch'
                    AND scope IN (SELECT id FROM scopes WHERE NOT paused) ORDER BY seq LIMIT ?
            ) ORDER BY seq";
        self.rows(sql, (session, seq, super::columns::integer(limit)), |row| {
            Ok(ThreadEvent { event: event(row)?, thread: row.get(5)?, source_key: row.get(6)? })
        })
    }

    /// Whether any of these events has been purged or has expired.
    pub fn has_lost_any(&self, seqs: &[i64]) -> Result<bool> {
        let sql = "SELECT count(*) FROM json_each(?) LEFT JOIN events ON seq = value WHERE coalesce(kind, 'erased') = 'erased'";
        Ok(self.number(sql, [Json(seqs)])? > 0)
    }

    pub fn times_asked(&self, scope: ScopeId, problem: Fingerprint) -> Result<usize> {
        self.count("SELECT coalesce(sum(asked), 0) FROM problems WHERE scope = ? AND problem = ?", (scope, problem))
    }

    /// In how many sessions other than `session` reflection has read of a problem.
    pub fn other_sessions_with(&self, scope: ScopeId, problem: Fingerprint, session: i64) -> Result<usize> {
        let sql = "SELECT count(*) FROM problems WHERE scope = ? AND problem = ? AND session != ?";
        self.count(sql, (scope, problem, session))
    }
}

impl Writer<'_> {
    /// Notes that a session met a problem, and whether a question was asked about it.
    pub fn note_problem(&self, scope: ScopeId, problem: Fingerprint, session: i64, was_asked: bool) -> Result<()> {
        let sql = "INSERT INTO problems VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET asked = asked + ?4";
        self.run(sql, (scope, problem, session, was_asked)).map(drop)
    }
}
