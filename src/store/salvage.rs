//! Builds a new store from whatever can still be read in a damaged one, which is kept.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use rusqlite::types::Value;
use rusqlite::{OpenFlags, Row, params_from_iter};

use super::memories::{MEMORIES, memory};
use super::{LockWait, Store, Writer, events, files, migrate, sessions};
use crate::config::Timestamp;
use crate::error::{AtPath, Error, Result};

const PAGE_BYTES: usize = 4096;
/// Tables that are not salvaged: the indexes are rebuilt from the memories, and the locks have no holder any more.
const DERIVED: &str = "'cues', 'postings', 'indexed', 'shards', 'runtime_locks'";

impl Store {
    /// Replaces the store at `path`, and returns where the damaged one now lies.
    pub fn salvage(path: &Path, now: Timestamp) -> Result<PathBuf> {
        let damaged = Self::open(path, LockWait::Command);
        if let Ok(store) = &damaged {
            if store.damaged_pages().is_ok_and(|pages| pages == 0) && store.each_memory(|_| Ok(())).is_ok() {
                return Err(Error::conflict("the store is not damaged", "`engram integrity verify` checks the rest."));
            }
            // Hooks spool their events while this is held, rather than write what would be left behind.
            let _ = store.batch("BEGIN IMMEDIATE");
        }
        let folder = path.parent().unwrap_or(path);
        let workbench = tempfile::tempdir_in(folder).at("write in", folder)?;
        let (copy, mended) = (workbench.path().join("damaged"), workbench.path().join("mended"));
        let new = Self::open(&mended, LockWait::Command)?;
        new.empty_log()?;
        let old = readable_copy(path, &copy, &mended)?;
        new.write(|writer| writer.rescue(&old))?;
        new.empty_log()?;
        drop(new);

        let stamp: String = now.to_string().chars().filter(char::is_ascii_digit).take(14).collect();
        let aside = files::sibling(path, &format!(".damaged-{stamp}"));
        if aside.exists() {
            return Err(Error::conflict(format!("{} already exists", aside.display()), "Try again in a second."));
        }
        migrate::in_turn(path, LockWait::Command, || {
            copy_log(path, &aside)?;
            if cfg!(windows) {
                // It refuses to move a file that is open.
                drop(damaged);
            }
            fs::rename(path, &aside).at("move", path)?;
            for suffix in ["-wal", "-shm"] {
                let _ = fs::remove_file(files::sibling(path, suffix));
            }
            fs::rename(&mended, path).at("write", path)
        })?;
        Ok(aside)
    }
}

fn copy_log(from: &Path, to: &Path) -> Result<()> {
    let log = files::sibling(from, "-wal");
    if log.exists() { fs::copy(&log, files::sibling(to, "-wal")).map(drop).at("copy", &log) } else { Ok(()) }
}

/// Copies the damaged store and opens the copy. If its first page is unreadable, that of the `empty` store is put in
/// its place, which works because tables start on the same pages in every store.
fn readable_copy(path: &Path, copy: &Path, empty: &Path) -> Result<Store> {
    let open = || {
        let store = Store::connect(copy, path, OpenFlags::SQLITE_OPEN_READ_WRITE, LockWait::Command)?;
        // SQLite then reads a file that is shorter than its header says.
        store.batch("PRAGMA writable_schema = ON")?;
        store.number("SELECT count(*) FROM sqlite_schema", []).map(|_| store)
    };
    fs::copy(path, copy).at("copy", path)?;
    copy_log(path, copy)?;
    if let Ok(store) = open() {
        return migrate::is_current(&store).map(|_| store);
    }
    let mut first_page = fs::read(empty).at("read", empty)?;
    first_page.truncate(PAGE_BYTES);
    // The page count, which SQLite then takes from the file's size, and the list of free pages.
    first_page[28..40].fill(0);
    fs::OpenOptions::new().write(true).open(copy).and_then(|mut file| file.write_all(&first_page)).at("write", copy)?;
    open().or_else(|_| Store::open_to_read(&files::sibling(copy, ".absent")))
}

impl Writer<'_> {
    fn rescue(&self, old: &Store) -> Result<()> {
        let sql = format!(
            "SELECT name, (SELECT name FROM pragma_table_info(sqlite_schema.name) WHERE cid = 0)
             FROM sqlite_schema WHERE type = 'table' AND name NOT IN ({DERIVED})"
        );
        for (table, key) in self.rows(&sql, [], |row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?)))? {
            self.rescue_table(old, &table, &key)?;
        }
        self.drop_unreadable("memories", MEMORIES, memory)?;
        self.drop_unreadable("sessions", "SELECT id, body FROM sessions", sessions::session)?;
        self.drop_unreadable("events", events::EVENTS, events::event)?;
        // A lost session's number will be given out again.
        for table in ["events", "episodes", "failures", "tellings", "deliveries", "once"] {
            self.run(&format!("DELETE FROM {table} WHERE session NOT IN (SELECT id FROM sessions)"), [])?;
        }
        self.batch(
            "INSERT OR IGNORE INTO scopes (id, name)
                SELECT scope, 'salvaged-' || scope FROM (SELECT scope FROM memories UNION SELECT scope FROM sessions);
             INSERT OR IGNORE INTO scope_aliases
                SELECT 'name:' || name, id FROM scopes WHERE id NOT IN (SELECT scope FROM scope_aliases)",
        )?;
        self.delete_orphans()?;
        self.rebuild_indexes().map(drop)
    }

    /// Reads in the order of `key`, and steps over each damaged range in growing strides.
    fn rescue_table(&self, old: &Store, table: &str, key: &str) -> Result<()> {
        const LONGEST_STRIDE: i64 = 1 << 32;
        let (mut from, mut stride) = (i64::MIN, 1);
        while stride < LONGEST_STRIDE {
            let scan = old.rows(&format!("SELECT * FROM {table} WHERE {key} >= ? ORDER BY {key}"), [from], |row| {
                let values: Vec<Value> = (0..).map_while(|column| row.get(column).ok()).collect();
                if let Some(Value::Integer(seen)) = values.first()
                    && *seen > from
                {
                    (from, stride) = (*seen, 1);
                }
                let sql = format!("INSERT OR IGNORE INTO {table} VALUES ({})", ["?"].repeat(values.len()).join(","));
                // A row of the wrong shape is damage too, and is left out.
                let _ = self.run(&sql, params_from_iter(values));
                Ok(())
            });
            self.ensure_room()?;
            if scan.is_ok() {
                break;
            }
            from = from.max(0).saturating_add(stride);
            stride += 1 + stride / 8;
        }
        Ok(())
    }

    /// Fails if an ignored write error ended the transaction, as a full disk does.
    fn ensure_room(&self) -> Result<()> {
        if self.connection.is_autocommit() {
            return Err(Error::unavailable("cannot write the new store", "Free some disk space and try again."));
        }
        Ok(())
    }

    fn drop_unreadable<T>(&self, table: &str, select: &str, read: fn(&Row) -> rusqlite::Result<T>) -> Result<()> {
        let unreadable = self.rows(select, [], |row| read(row).err().map(|_| row.get::<_, i64>(0)).transpose())?;
        let delete = format!("DELETE FROM {table} WHERE rowid = ?");
        unreadable.into_iter().flatten().try_for_each(|row| self.run(&delete, [row]).map(drop))
    }
}
