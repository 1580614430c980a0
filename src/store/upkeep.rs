//! Deleting: what has expired and what is orphaned, and giving the space back.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::columns::integer;
use super::memories::{MEMORIES, memory};
use super::reflection::WAITS;
use super::{Store, Writer};
use crate::config::Timestamp;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Memory, ScopeId};

const PAGES_PER_RELEASE: i64 = 256;

/// Tables that point at rows which may be gone, with the condition that says so.
pub(super) const ORPHANS: [&str; 4] = [
    "links WHERE source NOT IN (SELECT id FROM memories) OR target NOT IN (SELECT id FROM memories)",
    "sources WHERE memory NOT IN (SELECT id FROM memories) OR event NOT IN (SELECT seq FROM events)",
    "vectors WHERE memory NOT IN (SELECT id FROM memories)",
    "deliveries WHERE memory NOT IN (SELECT id FROM memories)",
];

pub struct ExpiredBatch {
    pub end: i64,
    pub expired: usize,
    /// Whether any of its events was old, kept or not.
    pub had_old: bool,
}

impl Store {
    /// The highest event and memory numbers.
    pub fn last_rows(&self) -> Result<(i64, i64)> {
        Ok((self.number("SELECT max(seq) FROM events", [])?, self.number("SELECT max(id) FROM memories", [])?))
    }

    /// Inbox items from before `inbox`, and what goes out of date and was last confirmed before `stale`.
    pub fn neglected_memories(
        &self,
        rows: RangeInclusive<i64>,
        inbox: Timestamp,
        stale: Timestamp,
        only: Option<ScopeId>,
        limit: usize,
    ) -> Result<Vec<Memory>> {
        let sql = format!(
            "{MEMORIES} WHERE id BETWEEN ? AND ? AND NOT forgotten AND (state = 'raw' AND confirmed_at < ?
                OR live AND kind IN ('lesson', 'error', 'warning', 'open_loop') AND confirmed_at < ?)
                AND scope = coalesce(?, scope) ORDER BY id LIMIT ?"
        );
        self.rows(&sql, (rows.start(), rows.end(), inbox, stale, only, integer(limit)), memory)
    }

    /// A pause between two transactions of a long job, long enough for a waiting hook to take its turn.
    pub fn let_others_write(&self) {
        std::thread::sleep(Duration::from_millis(3));
    }

    /// Rewrites the file and empties its log, so that no trace of deleted text stays in either.
    pub fn scrub(&self) -> Result<()> {
        self.batch("VACUUM")?;
        if self.empty_log()? {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::Busy,
            "the memory is erased, but a reader keeps old pages in the store's log",
            "Close it and run `engram sleep`.",
        ))
    }
}

impl Writer<'_> {
    /// Deletes the old ones among the `rows` events after `cursor`. The newest event always stays, so that no number is
    /// used twice. `spares_unread` keeps the events that wait for `reflect`, such as those of a fresh import.
    pub fn expire_events(
        &self,
        cursor: i64,
        rows: i64,
        before: Timestamp,
        only: Option<ScopeId>,
        spares_unread: bool,
    ) -> Result<ExpiredBatch> {
        let sql = "SELECT max(seq), min(at) FROM (SELECT seq, at FROM events WHERE seq > ? ORDER BY seq LIMIT ?)";
        let bounds = self.row(sql, (cursor, rows), |row| {
            Ok(row.get::<_, Option<i64>>(0)?.zip(row.get::<_, Option<Timestamp>>(1)?))
        })?;
        let (end, oldest) = bounds.flatten().unwrap_or((i64::MAX, before));
        let sql = format!(
            "DELETE FROM events WHERE seq > ? AND seq <= ? AND at < ? AND seq < (SELECT max(seq) FROM events)
            AND NOT EXISTS (SELECT 1 FROM sources WHERE event = seq) AND scope = coalesce(?, scope)
            AND NOT (? AND session IN (SELECT id FROM sessions WHERE {WAITS}))"
        );
        let expired = self.run(&sql, (cursor, end, before, only, spares_unread))?;
        Ok(ExpiredBatch { end, expired, had_old: oldest < before })
    }

    /// Deletes traces from before `traces`, and the working state of sessions that ended before `sessions`.
    pub fn expire_traces(&self, traces: Timestamp, sessions: Timestamp, only: Option<ScopeId>) -> Result<usize> {
        for table in ["episodes", "once"] {
            let last_at = "SELECT last_at FROM sessions WHERE id = session AND scope = coalesce(?, scope)";
            self.run(&format!("DELETE FROM {table} WHERE ({last_at}) < ?"), (only, sessions))?;
        }
        self.run("DELETE FROM traces WHERE at < ? AND scope = coalesce(?, scope)", (traces, only))
    }

    pub fn delete_orphans(&self) -> Result<()> {
        ORPHANS.iter().try_for_each(|rows| self.run(&format!("DELETE FROM {rows}"), []).map(drop))
    }

    /// Returns some free pages to the file system, and whether more could be.
    pub fn release_space(&self) -> Result<bool> {
        let free = || self.number("PRAGMA freelist_count", []);
        let before = free()?;
        self.rows(&format!("PRAGMA incremental_vacuum({PAGES_PER_RELEASE})"), [], |_| Ok(()))?;
        Ok((1..before).contains(&free()?))
    }
}
