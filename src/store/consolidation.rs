//! What consolidation reads: sessions with events that no model has seen, and the events behind a memory.

use super::Store;
use super::events::{EVENTS, event};
use super::sessions::session;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Event, Memory, ScopeId, Session};

impl Store {
    /// Those that are over, or silent since `quiet`, in scopes that are not paused. The latest first.
    pub fn unconsolidated_sessions(&self, quiet: Timestamp, only: Option<ScopeId>) -> Result<Vec<Session>> {
        let sql = "SELECT id, body FROM sessions
            WHERE (body ->> 'status' != 'open' OR last_at < ?) AND scope IN (SELECT id FROM scopes WHERE NOT paused AND id = coalesce(?, id))
              AND (SELECT max(seq) FROM events WHERE session = sessions.id) > coalesce(body ->> 'consolidated_seq', 0)
            ORDER BY last_at DESC, id DESC";
        self.rows(sql, (quiet, only), session)
    }

    pub fn event_at(&self, seq: i64) -> Result<Option<Event>> {
        self.row(&format!("{EVENTS} WHERE seq = ?"), [seq], event)
    }

    /// Oldest first.
    pub fn source_events(&self, memory: &Memory) -> Result<Vec<Event>> {
        self.rows(
            &format!("{EVENTS} WHERE seq IN (SELECT event FROM sources WHERE memory = ?) ORDER BY seq"),
            [memory.row],
            event,
        )
    }
}
