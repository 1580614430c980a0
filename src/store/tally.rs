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
    /// Items put in front of an agent.
    pub delivered_count: i64,
    /// Of those, how many the agent then acted on.
    pub followed_count: i64,
    /// Of those, how many warned of a failure that came anyway.
    pub failed_anyway_count: i64,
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
        let delivered = |sum: &str| {
            self.number(
                &format!("SELECT sum({sum}) FROM deliveries JOIN sessions ON id = session WHERE {IN_SCOPE}"),
                [scope],
            )
        };
        let memories = |which: &str| count(&format!("memories INDEXED BY memories_by_heat WHERE {which} AND"));
        let events = format!("SELECT count(*) FROM events WHERE session IN (SELECT id FROM sessions WHERE {IN_SCOPE})");
        Ok(Tally {
            session_count: count("sessions WHERE")?,
            event_count: self.number(&events, [scope])?,
            lesson_count: memories("live = 1 AND kind = 'lesson'")?,
            memory_count: memories("live = 1")?,
            inbox_count: memories("live = 0 AND state = 'raw' AND NOT forgotten")?,
            delivered_count: delivered("1")?,
            followed_count: delivered("followed")?,
            failed_anyway_count: delivered("failed_anyway AND moment != 'failure'")?,
            tokens_injected: delivered("tokens")?,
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
