//! How each form of a command has fared: the sessions in which it has passed.

use super::{Store, Writer};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Event, ScopeId};
use crate::shell::Call;

#[derive(Debug, Clone, Copy, Default)]
pub struct Passes {
    pub sessions: u32,
    pub last_at: Timestamp,
    pub last_session: i64,
}

impl Store {
    pub fn passes(&self, scope: ScopeId, call: &Call) -> Result<Passes> {
        let sql = "SELECT passes, at, session FROM forms WHERE scope = ? AND form = ?";
        let found = self.row(sql, (scope, call.form()), |row| {
            Ok(Passes { sessions: row.get(0)?, last_at: row.get(1)?, last_session: row.get(2)? })
        });
        Ok(found?.unwrap_or_default())
    }
}

impl Writer<'_> {
    /// Counts a pass of this command, at most once for each session.
    pub fn count_pass(&self, event: &Event, call: &Call) -> Result<()> {
        let sql = "INSERT INTO forms VALUES (?1, ?2, 1, ?3, ?4)
            ON CONFLICT DO UPDATE SET passes = passes + 1, session = ?3, at = max(at, ?4) WHERE session != ?3";
        self.run(sql, (event.scope, call.form(), event.session, event.at)).map(drop)
    }

    pub fn expire_passes(&self, before: Timestamp, only: Option<ScopeId>) -> Result<()> {
        self.run("DELETE FROM forms WHERE at < ? AND scope = coalesce(?, scope)", (before, only)).map(drop)
    }
}
