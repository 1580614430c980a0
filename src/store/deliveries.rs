//! What each context has heard, what came of it, and what must not happen twice.

use rusqlite::Row;

use super::columns::Json;
use super::index::shard;
use super::{Store, Writer};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Context, Cue, Delivery, ScopeId, Told};
use crate::text::Fingerprint;

const DELIVERIES: &str = "SELECT memory, moment, followed, failed_anyway, avoided FROM deliveries";

/// A memory that was told ahead in a session, and whose failure was then either avoided or met.
pub struct Warning {
    pub memory: i64,
    pub session: i64,
    pub at: Timestamp,
    pub failed_anyway: bool,
}

fn delivery(row: &Row) -> rusqlite::Result<Delivery> {
    let (memory, moment, followed, failed_anyway, avoided) = row.try_into()?;
    Ok(Delivery { memory, moment, followed, failed_anyway, avoided })
}

impl Store {
    pub fn deliveries(&self, context: &Context) -> Result<Vec<Delivery>> {
        let sql = format!("{DELIVERIES} WHERE session = ? AND thread = ? AND compactions = ?");
        self.rows(&sql, (context.session, &context.thread, context.compactions), delivery)
    }

    /// The context's deliveries whose memory is live and under this cue, and whose outcome can still change.
    pub fn open_deliveries(&self, context: &Context, scope: ScopeId, cue: Cue) -> Result<Vec<Delivery>> {
        let sql = format!(
            "{DELIVERIES} WHERE session = ? AND thread = ? AND compactions = ?
                AND NOT (followed AND (avoided OR failed_anyway OR moment = 'failure'))
                AND EXISTS (SELECT 1 FROM cues WHERE shard = ? AND cue = ? AND memory = deliveries.memory)"
        );
        let values = (context.session, &context.thread, context.compactions, shard(scope, true), cue.key());
        self.rows(&sql, values, delivery)
    }

    pub fn has_avoided(&self, session: i64, memory: i64) -> Result<bool> {
        Ok(self.number("SELECT max(avoided) FROM deliveries WHERE session = ? AND memory = ?", (session, memory))? == 1)
    }

    /// The start of the first session that was told one of these memories before its error.
    pub fn first_session_told(&self, scope: ScopeId, memories: &[i64]) -> Result<Option<Timestamp>> {
        let sql = "SELECT started_at FROM sessions WHERE scope = ? AND worked = 1 AND EXISTS (
                SELECT 1 FROM deliveries WHERE session = id AND moment != 'failure'
                    AND memory IN (SELECT value FROM json_each(?))
            ) ORDER BY started_at LIMIT 1";
        if memories.is_empty() { Ok(None) } else { self.row(sql, (scope, Json(memories)), |row| row.get(0)) }
    }

    pub fn session_deliveries(&self, session: i64) -> Result<Vec<Delivery>> {
        self.rows(&format!("{DELIVERIES} WHERE session = ?"), [session], delivery)
    }

    /// The warnings whose failure was then avoided or met, one for each memory in each session.
    pub fn tested_warnings(&self, scope: ScopeId) -> Result<Vec<Warning>> {
        let sql = "SELECT memory, session, min(at), max(failed_anyway) FROM deliveries JOIN sessions ON id = session
            WHERE scope = ? AND (avoided OR failed_anyway AND moment != 'failure') GROUP BY session, memory";
        self.rows(sql, [scope], |row| {
            let (memory, session, at, failed_anyway) = row.try_into()?;
            Ok(Warning { memory, session, at, failed_anyway })
        })
    }

    /// Whether `mark_done` has recorded this key for the session.
    pub fn is_done(&self, session: i64, key: Fingerprint) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM once WHERE session = ? AND key = ?", (session, key))? == 1)
    }
}

impl Writer<'_> {
    pub(super) fn add_delivery(&self, context: &Context, told: &Told, at: Timestamp) -> Result<()> {
        let sql = "INSERT INTO deliveries (session, thread, compactions, memory, at, moment) VALUES (?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET moment = 'action' WHERE excluded.moment = 'action'";
        self.run(sql, (context.session, &context.thread, context.compactions, told.memory, at, told.moment)).map(drop)
    }

    /// The agent has carried out the memory's fix. `avoided` says that its job then passed, and had not failed.
    pub fn note_followed(&self, context: &Context, memory: i64, avoided: bool) -> Result<()> {
        let sql = "UPDATE deliveries SET followed = 1, avoided = ?
            WHERE session = ? AND thread = ? AND compactions = ? AND memory = ?";
        self.run(sql, (avoided, context.session, &context.thread, context.compactions, memory)).map(drop)
    }

    /// The memory's failure has happened, so no context of the session has avoided it. Returns whether one had.
    pub fn note_failure(&self, context: &Context, memory: i64) -> Result<bool> {
        let had_avoided = self.has_avoided(context.session, memory)?;
        let sql = "UPDATE deliveries SET avoided = 0, failed_anyway = failed_anyway OR thread = ?
            WHERE session = ? AND memory = ?";
        self.run(sql, (&context.thread, context.session, memory)).map(|_| had_avoided)
    }

    /// Records a key for the session, so that something is done only once in it.
    pub fn mark_done(&self, session: i64, key: Fingerprint) -> Result<()> {
        self.run("INSERT OR IGNORE INTO once VALUES (?, ?)", (session, key)).map(drop)
    }
}
