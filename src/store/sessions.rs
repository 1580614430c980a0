//! Sessions.

use rusqlite::Row;

use super::columns::{Json, integer};
use super::{Filter, Store, Writer};
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::model::{Id, ScopeId, Session};
use crate::text::Fingerprint;

/// Narrows a table called `own` by a filter's scopes, start, project and session, which are ?1 to ?4.
pub(super) const IN_SESSIONS: &str = "(?1 = '[]' OR own.scope IN (SELECT value FROM json_each(?1))) AND own.at >= ?2
    AND (?3 IS NULL AND ?4 IS NULL OR own.session IN (
        SELECT id FROM sessions WHERE (?3 IS NULL OR body ->> 'project' = ?3) AND (?4 IS NULL OR uid = ?4)))";

const HAS_FAILED: &str = "(outcome = 'failed'
    OR kind = 'report' AND events.body ->> '$.report.kind' IN ('command_failed', 'test_failed'))";

#[derive(Default, Clone, Copy)]
pub struct SessionFilter<'a> {
    /// Words, in any order and case, that are each part of its first prompt, its agent or its branch.
    pub text: &'a str,
    pub has_failed: bool,
}

pub(super) fn session(row: &Row) -> rusqlite::Result<Session> {
    Ok(Session { row: row.get(0)?, ..row.get::<_, Json<Session>>(1)?.0 })
}

/// A GLOB pattern for any text that holds `word`. SQLite's own `lower` and LIKE know only ASCII.
fn in_any_case(word: &str) -> String {
    const MOST_CHARS: usize = 200;
    let class = |c: char| match c {
        '*' | '?' | '[' => format!("[{c}]"),
        _ if c.is_alphabetic() => format!("[{c}{}{}]", c.to_lowercase(), c.to_uppercase()),
        _ => c.to_string(),
    };
    format!("*{}*", word.chars().take(MOST_CHARS).map(class).collect::<String>())
}

fn external_key(agent: &str, external_id: &str) -> Fingerprint {
    Fingerprint::of([agent, external_id])
}

impl Store {
    /// The session that an agent knows by its own id.
    pub fn agent_session(&self, agent: &str, external_id: &str) -> Result<Option<Session>> {
        self.row("SELECT id, body FROM sessions WHERE external_key = ?", [external_key(agent, external_id)], session)
    }

    pub fn session_id(&self, row: i64) -> Result<Option<Id>> {
        self.row("SELECT uid FROM sessions WHERE id = ?", [row], |row| row.get(0))
    }

    /// By its id in the full or short form.
    pub fn session(&self, typed: &str) -> Result<Session> {
        let similar =
            self.rows("SELECT id, body FROM sessions WHERE substr(uid, -6) = ?", [Id::tail(typed)], session)?;
        let unknown = || {
            Error::not_found(format!("there is no session `{typed}`"), "Run `engram work list` to see the sessions.")
        };
        similar.into_iter().rfind(|session| session.id.answers_to(typed)).ok_or_else(unknown)
    }

    /// The latest first.
    pub fn sessions(&self, filter: &Filter) -> Result<Vec<Session>> {
        self.sessions_with(filter, SessionFilter::default())
    }

    pub fn sessions_with(&self, filter: &Filter, only: SessionFilter) -> Result<Vec<Session>> {
        let sql = format!(
            "SELECT id, body FROM sessions
            WHERE (?1 = '[]' OR scope IN (SELECT value FROM json_each(?1))) AND last_at >= ?2
              AND (?3 IS NULL OR body ->> 'project' = ?3) AND (?4 IS NULL OR uid = ?4)
              AND NOT EXISTS (SELECT 1 FROM json_each(?7)
                WHERE concat_ws(' ', body ->> 'goal', body ->> 'agent', body ->> '$.git.branch') NOT GLOB value)
              AND (NOT ?8 OR id IN (SELECT session FROM failures)
                OR EXISTS (SELECT 1 FROM events WHERE session = sessions.id AND {HAS_FAILED}))
            ORDER BY last_at DESC, id DESC LIMIT ?5 OFFSET ?6"
        );
        let Filter { scopes, since, project, session: id, limit, offset, .. } = filter;
        let patterns: Vec<String> = only.text.split_whitespace().map(in_any_case).collect();
        let values =
            (Json(scopes), since, project, id, integer(*limit), integer(*offset), Json(patterns), only.has_failed);
        self.rows(&sql, values, session)
    }

    /// How many commands failed in a session. Once its events have expired, the longer-lived error records are counted.
    pub fn failure_count(&self, session: &Session) -> Result<usize> {
        let sql = format!("SELECT count(*) FROM events WHERE session = ? AND {HAS_FAILED}");
        let failed = self.count(&sql, [session.row])?;
        if self.number("SELECT 1 FROM events WHERE session = ? AND kind = 'start' LIMIT 1", [session.row])? == 1 {
            return Ok(failed);
        }
        let sql = "SELECT count(DISTINCT at) FROM failures WHERE scope = ? AND session = ?";
        Ok(failed.max(self.count(sql, (session.scope, session.row))?))
    }

    pub fn open_sessions_before(&self, before: Timestamp, only: Option<ScopeId>, limit: usize) -> Result<Vec<Session>> {
        let sql = "SELECT id, body FROM sessions WHERE last_at < ? AND body ->> 'status' = 'open'
            AND scope = coalesce(?, scope) LIMIT ?";
        self.rows(sql, (before, only, integer(limit)), session)
    }

    pub fn first_session_start(&self) -> Result<Option<Timestamp>> {
        self.row("SELECT started_at FROM sessions ORDER BY id LIMIT 1", [], |row| row.get(0))
    }

    /// The row and the start of each session that ran or edited anything.
    pub fn working_sessions(&self, scope: ScopeId) -> Result<Vec<(i64, Timestamp)>> {
        self.rows("SELECT id, started_at FROM sessions WHERE scope = ? AND worked = 1", [scope], |row| row.try_into())
    }

    /// When the scope's latest working sessions started, the latest first.
    pub fn working_session_starts(&self, scope: ScopeId, limit: usize) -> Result<Vec<Timestamp>> {
        let sql = "SELECT started_at FROM sessions WHERE scope = ? AND worked = 1 ORDER BY started_at DESC LIMIT ?";
        self.rows(sql, (scope, integer(limit)), |row| row.get(0))
    }
}

impl Writer<'_> {
    pub fn save_session(&self, session: &mut Session) -> Result<()> {
        if session.row != 0 {
            self.run(
                "UPDATE sessions SET last_at = ?, body = ? WHERE id = ?",
                (session.last_at, Json(&*session), session.row),
            )?;
            return Ok(());
        }
        let key = session.external_id.as_ref().map(|id| external_key(&session.agent, id));
        let values =
            (&session.id, key, session.scope, session.worked, session.started_at, session.last_at, Json(&*session));
        self.run("INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values)?;
        session.row = self.connection.last_insert_rowid();
        Ok(())
    }

    /// Records that a session ran or edited something. `save_session` leaves this column out, to spare its index.
    pub fn mark_working(&self, session: &mut Session) -> Result<()> {
        if !std::mem::replace(&mut session.worked, true) {
            self.run("UPDATE sessions SET worked = 1 WHERE id = ?", [session.row])?;
        }
        Ok(())
    }
}
