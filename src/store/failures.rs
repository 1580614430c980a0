//! Which errors happened in which sessions, whether or not they were ever overcome.

use rusqlite::Row;

use super::columns::{Json, integer};
use super::sessions::IN_SESSIONS;
use super::{Filter, Store, Writer};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Case, Event, Id, Memory, NoLesson, ScopeId, Session};
use crate::shell::{Call, Signature};
use crate::text::{Fingerprint, Redacted};

const RECURRENCE: &str =
    "identity, coalesce(shape, identity), line, command, count(*) AS times, max(at) AS last, no_lesson";

/// An error as it last happened, and in how many sessions it has.
pub struct Recurrence {
    pub identity: Fingerprint,
    pub shape: Fingerprint,
    pub line: Redacted,
    pub command: Redacted,
    pub sessions: u32,
    pub last_at: Timestamp,
}

/// One error in one session.
#[derive(Clone)]
pub struct Sighting {
    pub identity: Fingerprint,
    pub shape: Fingerprint,
    pub session: i64,
    pub at: Timestamp,
    pub line: Redacted,
    pub command: Redacted,
    pub no_lesson: Option<NoLesson>,
}

impl Sighting {
    /// The error that a lesson is chiefly about, as if this session had met it.
    pub fn of_card(card: &Memory, session: i64, at: Timestamp) -> Option<Self> {
        let Case { error, trigger, .. } = card.lesson()?.lead();
        let command = trigger.as_ref().map(Call::head).unwrap_or_default().into();
        let (identity, shape, line) = (error.identity(), error.shape(), error.line.clone());
        Some(Self { identity, shape, session, at, line, command, no_lesson: None })
    }
}

fn recurrence(row: &Row) -> rusqlite::Result<Recurrence> {
    let (identity, shape, line, command, sessions, last_at) = row.try_into()?;
    Ok(Recurrence { identity, shape, line, command, sessions, last_at })
}

impl Store {
    /// The errors met in more than one session, the most frequent first. The filter's limit is ignored.
    pub fn recurrences(&self, filter: &Filter) -> Result<Vec<Recurrence>> {
        let rest = "GROUP BY identity HAVING times > 1 ORDER BY times DESC, last DESC, line";
        self.of_failures(filter, RECURRENCE, rest, recurrence)
    }

    /// The oldest first.
    pub fn all_sightings(&self, scope: ScopeId) -> Result<Vec<Sighting>> {
        let sql = "SELECT identity, coalesce(shape, identity), session, at, line, command, no_lesson FROM failures
            WHERE scope = ? ORDER BY at, session";
        self.rows(sql, [scope], |row| {
            let (identity, shape, session, at, line, command, no_lesson) = row.try_into()?;
            Ok(Sighting { identity, shape, session, at, line, command, no_lesson })
        })
    }

    /// The latest whose line or command holds `text`, each with why it last taught nothing.
    /// `only` narrows them to these errors in these sessions.
    pub fn failures_with(
        &self,
        filter: &Filter,
        text: &str,
        only: Option<&[(Fingerprint, i64)]>,
    ) -> Result<Vec<(Recurrence, Option<NoLesson>, Id)>> {
        let sql = format!(
            "SELECT {RECURRENCE}, (SELECT uid FROM sessions WHERE id = session) FROM failures AS own
            WHERE {IN_SESSIONS} AND instr(lower(command || ' ' || line), lower(?5))
                AND (?8 IS NULL OR (identity, session) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?8)))
            GROUP BY identity ORDER BY last DESC LIMIT ?6 OFFSET ?7"
        );
        let Filter { scopes, since, project, session, limit, offset, .. } = filter;
        let values = (Json(scopes), since, project, session, text, integer(*limit), integer(*offset), only.map(Json));
        self.rows(&sql, values, |row| Ok((recurrence(row)?, row.get(6)?, row.get(7)?)))
    }

    /// The file, time, identity and session of each error that named one, whatever the filter's limit.
    pub fn failing_files(&self, filter: &Filter) -> Result<Vec<(Redacted, Timestamp, Fingerprint, i64)>> {
        self.of_failures(filter, "file, at, identity, session", "AND file IS NOT NULL", |row| row.try_into())
    }

    fn of_failures<T>(
        &self,
        filter: &Filter,
        columns: &str,
        rest: &str,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let sql = format!("SELECT {columns} FROM failures AS own WHERE {IN_SESSIONS} {rest}");
        self.rows(&sql, (Json(&filter.scopes), filter.since, &filter.project, &filter.session), read)
    }

    /// The latest sessions in which an error happened, with its time in each. `head` narrows them to one command's.
    pub fn sightings(&self, scope: ScopeId, identity: Fingerprint, head: Option<&str>) -> Result<Vec<(Id, Timestamp)>> {
        let sql = "SELECT uid, at FROM failures JOIN sessions ON id = session
            WHERE failures.scope = ? AND identity = ? AND command = coalesce(?, command) ORDER BY session DESC LIMIT 12";
        self.rows(sql, (scope, identity, head), |row| Ok((row.get(0)?, row.get(1)?)))
    }
}

impl Writer<'_> {
    /// Returns whether the error is new to the session.
    pub fn add_failure(&self, event: &Event, error: &Signature, command: &Redacted) -> Result<bool> {
        let values =
            (event.scope, error.identity(), event.session, event.at, &error.line, command, &error.file, error.shape());
        Ok(self.run("INSERT OR IGNORE INTO failures VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)", values)? == 1)
    }

    /// Replaces a session's failures with those of `twin`, the same session as it was read into the store `other`.
    pub fn replace_failures(&self, session: &Session, other: &Store, twin: &Session) -> Result<()> {
        type Columns = (Fingerprint, Timestamp, Redacted, Redacted, Option<Redacted>, Fingerprint, Option<NoLesson>);
        let sql = "SELECT identity, at, line, command, file, shape, no_lesson FROM failures WHERE session = ?";
        self.run("DELETE FROM failures WHERE scope = ? AND session = ?", (session.scope, session.row))?;
        for (identity, at, line, command, file, shape, why) in
            other.rows(sql, [twin.row], |row| Columns::try_from(row))?
        {
            let values = (session.scope, identity, session.row, at, line, command, file, shape, why);
            self.run("INSERT OR IGNORE INTO failures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)?;
        }
        Ok(())
    }

    /// Keeps why a session's error taught nothing, or that it did teach.
    pub fn explain_failure(
        &self,
        scope: ScopeId,
        session: i64,
        error: &Signature,
        why: Option<NoLesson>,
    ) -> Result<()> {
        let sql = "UPDATE failures SET no_lesson = ? WHERE scope = ? AND identity = ? AND session = ?";
        self.run(sql, (why, scope, error.identity(), session)).map(drop)
    }
}
