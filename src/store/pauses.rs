//! A list of the paused scopes beside the store, for when a hook cannot ask the store itself.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::scopes::spellings;
use super::{Store, files};
use crate::error::{AtPath, Result};
use crate::model::Aliases;

fn file(store: &Path) -> PathBuf {
    files::sibling(store, ".paused")
}

pub fn is_listed(store: &Path, aliases: &Aliases) -> bool {
    let Ok(list) = std::fs::read_to_string(file(store)) else { return false };
    spellings(aliases).iter().flatten().any(|alias| list.lines().any(|line| line == alias))
}

impl Store {
    /// Brings the list up to date.
    pub fn list_pauses(&self) -> Result<()> {
        let sql = "SELECT alias || char(10) FROM scope_aliases JOIN scopes ON id = scope WHERE paused";
        let list = self.rows(sql, [], |row| row.get::<_, String>(0))?.concat();
        let path = file(&self.path);
        if std::fs::read_to_string(&path).unwrap_or_default() == list {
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
