//! Which errors happened in which sessions, whether or not they were ever overcome.

use rusqlite::Row;

use super::columns::Json;
use super::sessions::IN_SESSIONS;
use super::{Filter, Store, Writer};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Event, Id, ScopeId};
use crate::shell::Signature;
use crate::text::{Fingerprint, Redacted};

/// An error that happened in more than one session, as it last did.
pub struct Recurrence {
    pub identity: Fingerprint,
    pub line: Redacted,
    pub command: Redacted,
    pub sessions: u32,
    pub last_at: Timestamp,
}

impl Store {
    /// The most frequent first, whatever the filter's limit.
    pub fn recurrences(&self, filter: &Filter) -> Result<Vec<Recurrence>> {
        self.of_failures(
            filter,
            "identity, line, command, count(*) AS times, max(at) AS last",
            "GROUP BY identity HAVING times > 1 ORDER BY times DESC, last DESC, line",
            |row| {
                let (identity, line, command, sessions, last_at) = row.try_into()?;
                Ok(Recurrence { identity, line, command, sessions, last_at })
            },
        )
    }

    /// The file and the time of each error that named one, whatever the filter's limit.
    pub fn failing_files(&self, filter: &Filter) -> Result<Vec<(Redacted, Timestamp)>> {
        self.of_failures(filter, "file, at", "AND file IS NOT NULL", |row| row.try_into())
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

    /// The latest sessions in which an error happened, with its time in each.
    pub fn sightings(&self, scope: ScopeId, identity: Fingerprint) -> Result<Vec<(Id, Timestamp)>> {
        let sql = "SELECT uid, at FROM failures JOIN sessions ON id = session
            WHERE failures.scope = ? AND identity = ? ORDER BY session DESC LIMIT 12";
        self.rows(sql, (scope, identity), |row| Ok((row.get(0)?, row.get(1)?)))
    }
}

impl Writer<'_> {
    /// Returns whether the error is new to the session.
    pub fn add_failure(&self, event: &Event, error: &Signature, command: &Redacted) -> Result<bool> {
        let values = (event.scope, error.identity(), event.session, event.at, &error.line, command, &error.file);
        Ok(self.run("INSERT OR IGNORE INTO failures VALUES (?, ?, ?, ?, ?, ?, ?)", values)? == 1)
    }
}
