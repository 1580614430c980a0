//! Counts of what the store holds.

use schemars::JsonSchema;
use serde::Serialize;

use super::Store;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::ScopeId;
use crate::text::Redacted;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Tally {
    pub session_count: i64,
    pub event_count: i64,
    /// Lessons in use.
    pub lesson_count: i64,
    /// Memories in use, lessons included.
    pub memory_count: i64,
    pub inbox_count: i64,
    /// Memories put in front of an agent, each time that one was.
    pub delivered_count: i64,
    /// Of those, how many had their fix carried out, before or after the failure.
    pub followed_count: i64,
    /// Warnings that were followed in a session which never met their failure.
    pub avoided_count: i64,
    /// Warnings whose failure came anyway, each once in a session.
    pub failed_anyway_count: i64,
    /// Of all that was said, frames included.
    pub tokens_injected: i64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AgentActivity {
    pub agent: Redacted,
    pub last_event_at: Timestamp,
}

impl Store {
    /// For one scope, or for all.
    pub fn tally(&self, scope: Option<ScopeId>) -> Result<Tally> {
        // Spelled so that every count can use an index. A session's events count for the scope that it began in.
        const IN_SCOPE: &str = "scope IN (SELECT id FROM scopes WHERE ?1 IS NULL OR id = ?1)";
        let count = |rows: &str| self.number(&format!("SELECT count(*) FROM {rows} {IN_SCOPE}"), [scope]);
        let of_sessions = |what: &str| {
            self.number(&format!("SELECT {what} session IN (SELECT id FROM sessions WHERE {IN_SCOPE})"), [scope])
        };
        let warnings = |which: &str| {
            of_sessions(&format!("count(DISTINCT session || ' ' || memory) FROM deliveries WHERE {which} AND"))
        };
        let memories = |which: &str| count(&format!("memories INDEXED BY memories_by_priority WHERE {which} AND"));
        Ok(Tally {
            session_count: count("sessions WHERE")?,
            event_count: of_sessions("count(*) FROM events WHERE")?,
            lesson_count: memories("live = 1 AND kind = 'lesson'")?,
            memory_count: memories("live = 1")?,
            inbox_count: memories("live = 0 AND state = 'raw' AND NOT forgotten")?,
            delivered_count: of_sessions("sum(items) FROM tellings WHERE")?,
            followed_count: of_sessions("count(*) FROM deliveries WHERE followed AND")?,
            avoided_count: warnings("avoided")?,
            failed_anyway_count: warnings("failed_anyway AND moment != 'failure'")?,
            tokens_injected: of_sessions("sum(tokens) FROM tellings WHERE")?,
        })
    }

    /// When each agent's hooks last delivered an event.
    pub fn agent_activity(&self) -> Result<Vec<AgentActivity>> {
        let sql = "SELECT body ->> 'agent' AS agent, max(last_at) FROM sessions
            WHERE external_key IS NOT NULL AND body ->> 'imported' IS NOT 1 GROUP BY agent ORDER BY agent";
        self.rows(sql, [], |row| Ok(AgentActivity { agent: row.get(0)?, last_event_at: row.get(1)? }))
    }

    pub fn size_bytes(&self) -> Result<i64> {
        self.number("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", [])
    }
}
