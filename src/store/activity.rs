//! Counts over a period: sessions, and what the ledger says was told.

use schemars::JsonSchema;
use serde::Serialize;

use super::Store;
use super::columns::integer;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Id, ScopeId};
use crate::text::Redacted;

#[derive(Debug, Default, Clone, Copy, Serialize, JsonSchema)]
pub struct ToldCounts {
    /// Memories put in front of an agent, each time that one was.
    pub delivered: i64,
    /// Of those, how many had their fix carried out, before or after the failure.
    pub followed: i64,
    /// Warnings whose failure came anyway, each once in a session.
    pub failed_anyway: i64,
    pub tokens_injected: i64,
}

/// How one memory has served. Its tokens leave out the frame.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Service {
    pub memory_id: Id,
    pub content: Redacted,
    /// What it was last told as.
    pub words: Option<Redacted>,
    #[serde(flatten)]
    pub told: ToldCounts,
}

impl Store {
    /// For each session that was active in the period, its start or the period's start, whichever is later.
    pub fn session_times(&self, scope: ScopeId, since: Timestamp) -> Result<Vec<Timestamp>> {
        let sql = "SELECT max(started_at, ?2) FROM sessions WHERE scope = ?1
            AND (last_at >= ?2 OR EXISTS (SELECT 1 FROM tellings WHERE session = sessions.id AND at >= ?2))";
        self.rows(sql, (scope, since), |row| row.get(0))
    }

    /// Daily counts of what was told and followed, each with a time within its day. `failed_anyway` is left at zero.
    pub fn told_by_day(&self, scope: ScopeId, since: Timestamp) -> Result<Vec<(Timestamp, ToldCounts)>> {
        let sql = "SELECT at, sum(items), sum(followed), sum(tokens) FROM (
                SELECT session, at, items, 0 AS followed, tokens FROM tellings
                UNION ALL SELECT session, at, 0, 1, 0 FROM deliveries WHERE followed)
            WHERE session IN (SELECT id FROM sessions WHERE scope = ?) AND at >= ? GROUP BY at / 86400000";
        self.rows(sql, (scope, since), |row| {
            let (at, delivered, followed, tokens_injected) = row.try_into()?;
            Ok((at, ToldCounts { delivered, followed, tokens_injected, failed_anyway: 0 }))
        })
    }

    /// The memories that were told most often, leaving out the forgotten.
    pub fn most_told(&self, scope: ScopeId, since: Timestamp, limit: usize) -> Result<Vec<Service>> {
        let sql = "WITH own AS (SELECT id FROM sessions WHERE scope = ?1),
            told AS (SELECT value ->> 'memory_id' AS told_id, count(*) AS times, sum(value ->> 'tokens') AS cost,
                    value ->> 'words' AS words, max(tellings.id)
                FROM tellings, json_each(body, '$.items') WHERE session IN own AND at >= ?2 GROUP BY told_id),
            outcomes AS (SELECT memory, sum(followed) AS followed,
                    count(DISTINCT iif(failed_anyway AND moment != 'failure', session, NULL)) AS failed
                FROM deliveries WHERE session IN own AND at >= ?2 GROUP BY memory)
            SELECT uid, content, words, times, coalesce(followed, 0), coalesce(failed, 0), cost
            FROM told CROSS JOIN memories ON substr(uid, -6) = substr(told_id, -6) AND uid = told_id
                LEFT JOIN outcomes ON memory = memories.id
            WHERE NOT forgotten ORDER BY 4 DESC, 5 DESC, memories.id LIMIT ?3";
        self.rows(sql, (scope, since, integer(limit)), |row| {
            let (memory_id, content, words, delivered, followed, failed_anyway, tokens_injected) = row.try_into()?;
            let told = ToldCounts { delivered, followed, failed_anyway, tokens_injected };
            Ok(Service { memory_id, content, words, told })
        })
    }
}
