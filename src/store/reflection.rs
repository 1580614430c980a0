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
        self.count("SELECT asked FROM problems WHERE scope = ? AND problem = ?", (scope, problem))
    }

    /// In how many sessions reflection has read of a problem, other than `session`.
    pub fn other_sessions_with(&self, scope: ScopeId, problem: Fingerprint, session: i64) -> Result<usize> {
        let sql = "SELECT sessions - (session IS ?) FROM problems WHERE scope = ? AND problem = ?";
        self.count(sql, (session, scope, problem))
    }
}

impl Writer<'_> {
    pub fn count_asking(&self, scope: ScopeId, problem: Fingerprint) -> Result<()> {
        let sql = "INSERT INTO problems VALUES (?, ?, 0, NULL, 1) ON CONFLICT DO UPDATE SET asked = asked + 1";
        self.run(sql, (scope, problem)).map(drop)
    }

    /// Counts a session among those with this problem. A session that is read in several parts counts once.
    pub fn count_problem(&self, scope: ScopeId, problem: Fingerprint, session: i64) -> Result<()> {
        let sql = "INSERT INTO problems VALUES (?1, ?2, 1, ?3, 0)
            ON CONFLICT DO UPDATE SET sessions = sessions + (session IS NOT ?3), session = ?3";
        self.run(sql, (scope, problem, session)).map(drop)
    }
}
