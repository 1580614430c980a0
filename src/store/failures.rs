//! Which errors happened in which sessions, whether or not they were ever overcome.

use super::columns::Json;
use super::sessions::IN_SESSIONS;
use super::{Filter, Store, Writer};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Event, Id, ScopeId};
use crate::shell::Signature;
use crate::text::{Fingerprint, Redacted};

/// One error in one session.
pub struct Failure {
    pub identity: Fingerprint,
    pub at: Timestamp,
    pub line: Redacted,
    pub command: Redacted,
    pub file: Option<Redacted>,
}

impl Store {
    /// The latest first, whatever the filter's limit.
    pub fn failures(&self, filter: &Filter) -> Result<Vec<Failure>> {
        let sql = format!("SELECT identity, at, line, command, file FROM failures AS own {IN_SESSIONS}");
        let mut failures =
            self.rows(&sql, (Json(&filter.scopes), filter.since, &filter.project, &filter.session), |row| {
                Ok(Failure {
                    identity: row.get(0)?,
                    at: row.get(1)?,
                    line: row.get(2)?,
                    command: row.get(3)?,
                    file: row.get(4)?,
                })
            })?;
        failures.sort_by_key(|failure| std::cmp::Reverse(failure.at));
        Ok(failures)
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
