//! Opening the store: its connection settings, its write-ahead log, and what its errors mean.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::{Store, files, migrate};
use crate::error::{Error, ErrorKind, Result};

/// Each process replays the log when it opens the store, so a long one makes every hook slow.
const MAX_LOG_BYTES: u64 = 256 * 1024;

/// How long to wait for another process's lock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LockWait {
    /// About half a second. A hook then spools its events.
    Hook,
    /// About ten seconds.
    Command,
}

impl LockWait {
    /// Sleeps 2 ms, and returns whether to try again. SQLite's own handler backs off to 100 ms a try, which starves a
    /// waiter among many short writers.
    pub(super) fn wait(self, tries: i32) -> bool {
        std::thread::sleep(Duration::from_millis(2));
        tries < if self == Self::Hook { 200 } else { 5000 }
    }
}

impl Store {
    /// Opens the store, creating or upgrading it first if need be.
    pub fn open(path: &Path, wait: LockWait) -> Result<Self> {
        if let Ok(store) = Self::connect(path, path, OpenFlags::SQLITE_OPEN_READ_WRITE, wait)
            && migrate::is_current(&store)
                .or_else(|error| if error.kind == ErrorKind::Busy { Ok(false) } else { Err(error) })?
        {
            return store.tuned(wait);
        }
        migrate::in_turn(path, wait, || migrate::create_or_upgrade(path, wait))?.tuned(wait)
    }

    /// Opens the store without creating it, also where nothing can be written, as in an agent's sandbox.
    pub fn open_to_read(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Self::throwaway(path);
        }
        Self::open(path, LockWait::Command).or_else(|error| {
            // Without its log, SQLite must be told that the file cannot change. With one, that would hide recent
            // writes.
            if files::sibling(path, "-wal").exists() {
                return Err(error);
            }
            let name = path.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            let frozen = Self::connect(Path::new(&format!("file:{name}?immutable=1")), path, flags, LockWait::Command);
            frozen.ok().filter(|store| migrate::is_current(store).unwrap_or(false)).ok_or(error)
        })
    }

    /// An empty store that leaves no file behind, however the process ends. Errors call it by the name `path`.
    ///
    /// SQLite keeps a database without a name in memory, and spills it to a file that it has already unlinked.
    pub fn throwaway(path: &Path) -> Result<Self> {
        let store = Self::connect(Path::new(""), path, OpenFlags::SQLITE_OPEN_READ_WRITE, LockWait::Command)?;
        migrate::upgrade(&store).map(|()| store)
    }

    /// The same, with all that this store holds.
    pub fn throwaway_copy(&self) -> Result<Self> {
        let mut copy = Self::connect(Path::new(""), &self.path, OpenFlags::SQLITE_OPEN_READ_WRITE, LockWait::Command)?;
        match Backup::new(&self.connection, &mut copy.connection).and_then(|backup| backup.step(-1)) {
            Ok(StepResult::Done) => Ok(copy),
            Ok(_) => {
                Err(Error::new(ErrorKind::Busy, "the store is locked by another process", "Try again in a moment."))
            }
            Err(error) => Err(self.explain(&error)),
        }
    }

    pub(super) fn is_throwaway(&self) -> bool {
        self.connection.path().is_none_or(str::is_empty)
    }

    pub(super) fn connect(name: &Path, path: &Path, flags: OpenFlags, wait: LockWait) -> Result<Self> {
        let waits = Arc::new(AtomicBool::new(true));
        let connect = || {
            let mut connection = Connection::open_with_flags(name, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
            let waits = Arc::clone(&waits);
            connection.busy_handler(Some(move |tries| waits.load(Relaxed) && wait.wait(tries)))?;
            connection.set_prepared_statement_cache_capacity(64);
            // Every hook is the last connection; a checkpoint on close would cost each of them four syncs.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            // Otherwise a statement with `LIMIT ?` is compiled again each time that it is bound.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
            Ok(connection)
        };
        connect()
            .map(|connection| Self { connection, path: path.to_owned(), waits, is_rehearsing: false.into() })
            .map_err(|error| explain(&error, path))
    }

    fn tuned(self, wait: LockWait) -> Result<Self> {
        // On macOS a plain fsync leaves a checkpoint in the drive's cache.
        self.batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0; PRAGMA checkpoint_fullfsync = ON")?;
        if wait == LockWait::Hook {
            // A hook reads most pages once, and reusing a page's memory is quicker than asking the system for more.
            self.batch("PRAGMA cache_size = 32; PRAGMA cache_spill = 500")?;
        }
        Ok(self)
    }

    /// Empties a long log, unless that would mean waiting. The next writer tries again.
    pub(super) fn trim_log(&self) {
        if std::fs::metadata(files::sibling(&self.path, "-wal")).is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
            self.waits.store(false, Relaxed);
            let _ = self.empty_log();
            self.waits.store(true, Relaxed);
        }
    }

    /// Moves the log into the file and truncates it. Returns false if a reader was in the way.
    pub fn empty_log(&self) -> Result<bool> {
        Ok(self.number("PRAGMA wal_checkpoint(TRUNCATE)", [])? == 0)
    }
}

pub(super) fn explain(error: &rusqlite::Error, path: &Path) -> Error {
    let path = path.display();
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked | ErrorCode::FileLockingProtocolFailed) => Error::new(
            ErrorKind::Busy,
            format!("the store {path} is locked by another process"),
            "Try again in a moment.",
        ),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Error::unavailable(
            format!("the store {path} is damaged ({error})"),
            "Run `engram integrity salvage`, which keeps the damaged file and rescues what it can.",
        ),
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => Error::unavailable(
            format!("the store {path} is read-only or cannot be opened"),
            "Check its permissions, or run this outside the agent's sandbox.",
        ),
        Some(ErrorCode::DiskFull) => {
            Error::unavailable(format!("the disk that holds {path} is full"), "Free some space and try again.")
        }
        _ => Error::unavailable(format!("the store {path} failed: {error}"), "Run `engram integrity verify`."),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn sqlite_has_the_fix_for_the_log_reset_race() {
        assert!(rusqlite::version_number() >= 3_051_003);
    }
}
