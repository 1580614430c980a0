//! The SQLite file and the few files beside it. All SQL on Engram's store is here, and all text that
//! comes in is `Redacted`.

mod activity;
mod audit;
mod columns;
mod consolidation;
mod cues;
mod deliveries;
mod events;
mod failures;
pub mod faults;
mod files;
mod forms;
mod graph;
mod index;
mod integrity;
mod ledger;
mod listing;
mod locks;
mod memories;
mod migrate;
mod open;
mod pauses;
mod purge;
mod reflection;
mod rules;
mod salvage;
mod scopes;
mod search;
mod sessions;
pub mod spool;
mod tally;
mod traces;
mod transfer;
mod upkeep;
mod vectors;

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rusqlite::{Connection, Params, Row};

pub use self::activity::{Service, ToldCounts};
pub use self::failures::{Recurrence, Sighting};
pub use self::files::{create_private_dir, open_private, sibling};
pub use self::ledger::LedgerEntry;
pub use self::listing::Filter;
pub use self::open::LockWait;
pub use self::pauses::{Pauses, is_paused};
pub use self::purge::Erasure;
pub use self::reflection::ThreadEvent;
pub use self::search::{Hit, Reach};
pub use self::sessions::SessionFilter;
pub use self::tally::{AgentActivity, Tally};
pub use self::traces::Trace;
use crate::error::Result;

pub struct Store {
    connection: Connection,
    path: PathBuf,
    /// Whether to wait for another process's lock.
    waits: Arc<AtomicBool>,
    /// Whether a transaction is open that will be rolled back.
    is_rehearsing: Cell<bool>,
}

/// An open write transaction. It reads like the store.
pub struct Writer<'a> {
    store: &'a Store,
    postings: RefCell<index::PendingPostings>,
}

impl Store {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs `work` in one transaction, which takes the write lock up front: a reader that tries to
    /// upgrade fails at once under contention.
    pub fn write<T>(&self, work: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        self.begin("BEGIN IMMEDIATE")?;
        let writer = Writer { store: self, postings: RefCell::default() };
        let value = work(&writer)?;
        writer.flush_postings()?;
        if !self.is_rehearsing.get() {
            self.batch("COMMIT")?;
            self.trim_log();
        }
        Ok(value)
    }

    /// Reads within one snapshot, so that writers cannot make the store look inconsistent.
    pub fn snapshot<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        self.begin("BEGIN")?;
        let value = read();
        self.roll_back().and(value)
    }

    /// Runs `work`, whose writes are then undone. It holds the write lock meanwhile.
    pub fn rehearse<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.begin("BEGIN IMMEDIATE")?;
        self.is_rehearsing.set(true);
        let value = work();
        self.is_rehearsing.set(false);
        self.roll_back().and(value)
    }

    /// Begins a transaction. During `rehearse` the open one is reused, unless SQLite has ended it after an error.
    fn begin(&self, sql: &str) -> Result<()> {
        if self.is_rehearsing.get() && !self.connection.is_autocommit() { Ok(()) } else { self.batch(sql) }
    }

    fn roll_back(&self) -> Result<()> {
        if self.is_rehearsing.get() || self.connection.is_autocommit() { Ok(()) } else { self.batch("ROLLBACK") }
    }

    fn batch(&self, sql: &str) -> Result<()> {
        self.connection.execute_batch(sql).map_err(|error| self.explain(&error))
    }

    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.connection
            .prepare_cached(sql)
            .and_then(|mut statement| statement.execute(params))
            .map_err(|error| self.explain(&error))
    }

    fn rows<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        self.rows_while(sql, params, |_| true, read)
    }

    /// Reads rows for as long as `wants_more` returns true for those read so far.
    fn rows_while<T>(
        &self,
        sql: &str,
        params: impl Params,
        wants_more: impl Fn(&[T]) -> bool,
        mut read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let found = self.connection.prepare_cached(sql).and_then(|mut statement| {
            let (mut rows, mut found) = (statement.query(params)?, Vec::new());
            while wants_more(&found)
                && let Some(row) = rows.next()?
            {
                found.push(read(row)?);
            }
            Ok(found)
        });
        found.map_err(|error| self.explain(&error))
    }

    fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.rows(sql, params, read)?.pop())
    }

    fn number(&self, sql: &str, params: impl Params) -> Result<i64> {
        Ok(self.row(sql, params, |row| row.get::<_, Option<i64>>(0))?.flatten().unwrap_or(0))
    }

    fn count(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(usize::try_from(self.number(sql, params)?).unwrap_or_default())
    }

    fn explain(&self, error: &rusqlite::Error) -> crate::error::Error {
        open::explain(error, &self.path)
    }
}

impl Deref for Writer<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        // If this fails too, closing the connection rolls back.
        let _ = self.roll_back();
    }
}
