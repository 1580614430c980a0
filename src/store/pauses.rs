//! When each scope was paused. The times are kept so that no transcript can bring paused work back later.
//! A file beside the store lists the scopes that are paused now, for a hook that cannot open the store.

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::scopes::spellings;
use super::{Store, Writer, files};
use crate::config::Timestamp;
use crate::error::{AtPath, Result};
use crate::model::{Aliases, ScopeId};

/// A pause is the mark `pause SCOPE START`, whose value is its end. This selects those of the scope ?1.
const OF_SCOPE: &str = "name > 'pause ' || ?1 || ' ' AND name < 'pause ' || ?1 || '!'";
const START: &str = "substr(name, length('pause ' || ?1 || ' ') + 1)";
/// The end of a pause that is still going on.
const OPEN: i64 = i64::MAX;

/// The stretches of time in which nothing may be recorded.
#[derive(Debug, Default)]
pub struct Pauses(Vec<Range<Timestamp>>);

impl Pauses {
    pub fn cover(&self, at: Timestamp) -> bool {
        self.0.iter().any(|pause| pause.contains(&at))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn file(store: &Path) -> PathBuf {
    files::sibling(store, ".paused")
}

/// Whether a scope is paused now, without opening the store.
pub fn is_paused(store: &Path, aliases: &Aliases) -> bool {
    let Ok(list) = std::fs::read_to_string(file(store)) else { return false };
    spellings(aliases).iter().flatten().any(|alias| list.lines().any(|line| line == alias))
}

impl Store {
    pub fn pauses(&self, scope: ScopeId) -> Result<Pauses> {
        let sql = format!("SELECT CAST({START} AS INTEGER), value FROM marks WHERE {OF_SCOPE}");
        self.rows(&sql, [scope], |row| Ok(row.get(0)?..row.get(1)?)).map(Pauses)
    }

    /// The pauses of every scope that one of these aliases leads to.
    pub fn pauses_around(&self, aliases: &Aliases) -> Result<Pauses> {
        let mut all = Vec::new();
        for scope in self.by_alias(aliases)?.into_iter().flatten() {
            all.extend(self.pauses(scope.id)?.0);
            if scope.paused {
                all.push(self.pause_start(scope.id)?..Timestamp(OPEN));
            }
        }
        Ok(Pauses(all))
    }

    /// When a paused scope's pause began. If that was not noted, it is taken to be just after the last event.
    fn pause_start(&self, scope: ScopeId) -> Result<Timestamp> {
        match self.pauses(scope)?.0.into_iter().find(|pause| pause.end.0 == OPEN) {
            Some(pause) => Ok(pause.start),
            None => self.number("SELECT max(last_at) + 1 FROM sessions WHERE scope = ?", [scope]).map(Timestamp),
        }
    }

    /// Brings the file up to date.
    pub fn list_pauses(&self) -> Result<()> {
        let sql = "SELECT alias || char(10) FROM scope_aliases JOIN scopes ON id = scope WHERE paused";
        let list = self.rows(sql, [], |row| row.get::<_, String>(0))?.concat();
        let path = file(&self.path);
        if self.is_throwaway() || std::fs::read_to_string(&path).unwrap_or_default() == list {
            return Ok(());
        }
        let partial = files::sibling(&path, ".partial");
        let write = || {
            let mut file = files::open_private(&partial)?;
            file.set_len(0)?;
            file.write_all(list.as_bytes())?;
            std::fs::rename(&partial, &path)
        };
        write().at("write", &path)
    }
}

impl Writer<'_> {
    pub fn set_paused(&self, scope: ScopeId, paused: bool, now: Timestamp) -> Result<()> {
        let mark = |start: Timestamp| format!("pause {} {}", scope.0, start.0);
        match (self.scope(scope)?.paused, paused) {
            (false, true) => self.set_mark(&mark(now), OPEN)?,
            (true, false) => {
                self.set_mark(&mark(self.pause_start(scope)?), now.0)?;
                // Scopes that were joined while paused have brought an open pause each.
                self.run(&format!("UPDATE marks SET value = ?2 WHERE {OF_SCOPE} AND value = ?3"), (scope, now, OPEN))?;
            }
            _ => {}
        }
        self.set_paused_row(scope, paused)?;
        self.list_pauses()
    }

    /// Changes only the flag, for a rehearsal that is rolled back.
    pub fn set_paused_row(&self, scope: ScopeId, paused: bool) -> Result<()> {
        self.run("UPDATE scopes SET paused = ? WHERE id = ?", (paused, scope)).map(drop)
    }

    /// Copies a scope's pauses to a scope that takes over its sessions.
    pub(super) fn copy_pauses(&self, from: ScopeId, into: ScopeId) -> Result<()> {
        let sql = format!(
            "INSERT OR REPLACE INTO marks SELECT 'pause ' || ?2 || ' ' || {START}, value FROM marks WHERE {OF_SCOPE}"
        );
        self.run(&sql, (from, into))?;
        if self.pauses(into)?.0.iter().any(|pause| pause.end.0 == OPEN) {
            self.set_paused_row(into, true)?;
        }
        Ok(())
    }

    pub(super) fn delete_pauses(&self, scope: ScopeId) -> Result<()> {
        self.run(&format!("DELETE FROM marks WHERE {OF_SCOPE}"), [scope]).map(drop)
    }
}
