//! Creates and upgrades the schema. Migrations are numbered, transactional and only ever added.

use std::path::Path;

use rusqlite::OpenFlags;

use super::{LockWait, Store, Writer, files};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::text::Fingerprint;

const MIGRATIONS: &[&str] = &[
    include_str!("migrations/0001_initial.sql"),
    include_str!("migrations/0002_remedies.sql"),
    include_str!("migrations/0003_counting.sql"),
    include_str!("migrations/0004_indexed.sql"),
];

impl Store {
    pub const SCHEMA_VERSION: usize = MIGRATIONS.len();
}

fn version(store: &Store) -> Result<usize> {
    let version = usize::try_from(store.number("PRAGMA user_version", [])?).unwrap_or(usize::MAX);
    if version > Store::SCHEMA_VERSION {
        let cause = format!("the store {} has version {version}, from a newer Engram", store.path.display());
        return Err(Error::unavailable(cause, "Upgrade Engram; the store was left untouched."));
    }
    Ok(version)
}

pub fn is_current(store: &Store) -> Result<bool> {
    Ok(version(store)? == Store::SCHEMA_VERSION)
}

/// Runs `work` under a file lock, so that processes that create or replace the store take turns. SQLite's own locks do
/// not serve, since switching to WAL does not wait for them.
pub fn in_turn<T>(path: &Path, wait: LockWait, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let lock_path = files::sibling(path, ".lock");
    let mut lock = fd_lock::RwLock::new(files::open_private(&lock_path).at("create", &lock_path)?);
    let mut tries = 0;
    let _turn = loop {
        if let Ok(turn) = lock.try_write() {
            break turn;
        }
        tries += 1;
        if !wait.wait(tries) {
            return Err(Error::new(
                ErrorKind::Busy,
                "another process is upgrading the store",
                "Try again in a moment.",
            ));
        }
    };
    work()
}

/// Creates the store, or brings its schema up to date. Call it inside `in_turn`.
pub fn create_or_upgrade(path: &Path, wait: LockWait) -> Result<Store> {
    if !path.exists() {
        files::open_private(path).at("create", path)?;
    }
    let store = Store::connect(path, path, OpenFlags::SQLITE_OPEN_READ_WRITE, wait)?;
    if version(&store)? == 0 {
        if store.number("SELECT count(*) FROM sqlite_schema", [])? > 0 {
            let cause = format!("{} is another program's database", path.display());
            return Err(Error::unavailable(cause, "Point ENGRAM_DB at a different file."));
        }
        let mut tries = 0;
        while let Err(error) = store.batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL") {
            tries += 1;
            if error.kind != ErrorKind::Busy || !wait.wait(tries) {
                return Err(error);
            }
        }
    }
    upgrade(&store)?;
    Ok(store)
}

/// Applies the pending migrations in one transaction, so that a kill leaves the store as it was.
pub fn upgrade(store: &Store) -> Result<()> {
    let stored = version(store)?;
    let due = &MIGRATIONS[stored..];
    if due.is_empty() {
        return Ok(());
    }
    store.write(|writer| {
        due.iter().try_for_each(|sql| writer.batch(sql))?;
        // The part of the fourth migration that SQL cannot do.
        if stored < 4 {
            writer.note_indexed_terms()?;
        }
        index_again(writer)?;
        writer.batch(&format!("PRAGMA user_version = {}", Store::SCHEMA_VERSION))
    })
}

/// Recomputes the keys, priorities and cues of lessons and rules, since each release may derive them differently. This
/// is separate from the migrations, which change only stored data.
fn index_again(writer: &Writer) -> Result<()> {
    let rows: Vec<i64> = writer.rows(
        "SELECT id FROM memories WHERE kind IN ('lesson', 'preference', 'correction', 'warning')",
        [],
        |row| row.get(0),
    )?;
    for row in rows {
        let Some(card) = writer.memory_at(row)? else { continue };
        let key = card.lesson().map_or(card.key, |lesson| lesson.lead().remedy());
        writer.run("UPDATE memories SET key = ?, priority = ? WHERE id = ?", (key, card.priority(), row))?;
        writer.run("UPDATE vectors SET content_key = ? WHERE memory = ?", (Fingerprint::of([card.gist()]), row))?;
        writer.set_cues(row, Some(&card))?;
    }
    Ok(())
}
