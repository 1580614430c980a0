//! What happened over time: failures, and what was told and came of it.

use std::collections::BTreeMap;

use rusqlite::Row;
use schemars::JsonSchema;
use serde::Serialize;

use super::Store;
use super::columns::integer;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Id, Moment, ScopeId};
use crate::text::Redacted;

const DELIVERED: &str = "count(*), sum(followed), sum(failed_anyway AND moment != 'failure'), sum(tokens)";

#[derive(Debug, Default, Clone, Copy, Serialize, JsonSchema)]
pub struct Activity {
    pub sessions: i64,
    /// Each distinct error counts once in a session.
    pub failures: i64,
    /// Of those, how many an earlier session had met.
    pub repeated_failures: i64,
    #[serde(flatten)]
    pub told: Effect,
}

#[derive(Debug, Default, Clone, Copy, Serialize, JsonSchema)]
pub struct Effect {
    /// Items put in front of an agent.
    pub delivered: i64,
    /// Of those, how many the agent then acted on.
    pub followed: i64,
    /// Of those, how many warned of a failure that came anyway.
    pub failed_anyway: i64,
    pub tokens_injected: i64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Day {
    /// In UTC, like 2026-01-31.
    pub date: String,
    #[serde(flatten)]
    pub activity: Activity,
}

/// How one memory has served.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Service {
    pub memory_id: Id,
    pub content: Redacted,
    #[serde(flatten)]
    pub told: Effect,
}

/// One memory told in a session.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Telling {
    at: Timestamp,
    moment: Moment,
    memory_id: Id,
    /// As it reads today.
    content: Redacted,
    tokens: i64,
    followed: bool,
    failed_anyway: bool,
}

/// Reads the `DELIVERED` columns, which come first.
fn effect(row: &Row) -> rusqlite::Result<Effect> {
    Ok(Effect {
        delivered: row.get(0)?,
        followed: row.get(1)?,
        failed_anyway: row.get(2)?,
        tokens_injected: row.get(3)?,
    })
}

impl Activity {
    pub fn total(days: &[Day]) -> Self {
        let sum = |part: fn(&Self) -> i64| days.iter().map(|day| part(&day.activity)).sum();
        Self {
            sessions: sum(|day| day.sessions),
            failures: sum(|day| day.failures),
            repeated_failures: sum(|day| day.repeated_failures),
            told: Effect {
                delivered: sum(|day| day.told.delivered),
                followed: sum(|day| day.told.followed),
                failed_anyway: sum(|day| day.told.failed_anyway),
                tokens_injected: sum(|day| day.told.tokens_injected),
            },
        }
    }
}

impl Store {
    /// The days on which anything happened, the oldest first.
    pub fn days(&self, scope: ScopeId, since: Timestamp) -> Result<Vec<Day>> {
        const DATE: &str = "date(at / 1000, 'unixepoch') AS day";
        let mut days: BTreeMap<String, Activity> = BTreeMap::new();
        let sql = format!(
            "SELECT count(*), {DATE} FROM (SELECT started_at AS at FROM sessions WHERE scope = ?) WHERE at >= ? GROUP BY day"
        );
        for (sessions, day) in self.rows(&sql, (scope, since), |row| Ok((row.get(0)?, row.get(1)?)))? {
            days.entry(day).or_default().sessions = sessions;
        }
        let sql = format!(
            "SELECT count(*), sum(nth > 1), {DATE} FROM (
                SELECT at, row_number() OVER (PARTITION BY identity ORDER BY at) AS nth FROM failures WHERE scope = ?)
             WHERE at >= ? GROUP BY day"
        );
        for (all, repeated, day) in
            self.rows(&sql, (scope, since), |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?
        {
            let day = days.entry(day).or_default();
            (day.failures, day.repeated_failures) = (all, repeated);
        }
        let sql = format!(
            "SELECT {DELIVERED}, {DATE} FROM deliveries JOIN sessions ON id = session WHERE scope = ? AND at >= ? GROUP BY day"
        );
        for (told, day) in self.rows(&sql, (scope, since), |row| Ok((effect(row)?, row.get(4)?)))? {
            days.entry(day).or_default().told = told;
        }
        Ok(days.into_iter().map(|(date, activity)| Day { date, activity }).collect())
    }

    /// The memories that were told most often, leaving out the forgotten.
    pub fn most_told(&self, scope: ScopeId, since: Timestamp, limit: usize) -> Result<Vec<Service>> {
        let sql = format!(
            "SELECT {DELIVERED}, memories.uid, content
             FROM deliveries JOIN sessions ON sessions.id = deliveries.session CROSS JOIN memories ON memories.id = memory
             WHERE sessions.scope = ? AND at >= ? AND NOT forgotten GROUP BY memory ORDER BY 1 DESC, 2 DESC, memory LIMIT ?"
        );
        self.rows(&sql, (scope, since, integer(limit)), |row| {
            Ok(Service { told: effect(row)?, memory_id: row.get(4)?, content: row.get(5)? })
        })
    }

    /// What a session was told, in order, leaving out the forgotten.
    pub fn tellings(&self, session: i64) -> Result<Vec<Telling>> {
        let sql = "SELECT at, moment, uid, content, tokens, followed, failed_anyway AND moment != 'failure'
            FROM deliveries JOIN memories ON id = memory WHERE deliveries.session = ? AND NOT forgotten ORDER BY at, memory";
        self.rows(sql, [session], |row| {
            Ok(Telling {
                at: row.get(0)?,
                moment: row.get(1)?,
                memory_id: row.get(2)?,
                content: row.get(3)?,
                tokens: row.get(4)?,
                followed: row.get(5)?,
                failed_anyway: row.get(6)?,
            })
        })
    }
}
