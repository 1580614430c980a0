//! Events that could not be stored yet. Each batch is a file, which a later process stores and deletes.
//! Storing one twice is harmless, since events have source keys.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{files, pauses};
use crate::error::{AtPath, Error, Result};
use crate::model::Batch;

/// A store that stays unusable must not fill the disk.
const MAX_WAITING: usize = 5000;

/// Writes a batch to the spool, unless its scope is paused.
pub fn add(store: &Path, batch: &Batch) -> Result<()> {
    if pauses::is_paused(store, &batch.scope) {
        return Ok(());
    }
    if waiting(store).len() >= MAX_WAITING {
        return Err(Error::unavailable(
            "the spool is full, so events are being dropped",
            "Run `engram status` and mend the store.",
        ));
    }
    // The real clock even in a replay: the name is the order of arrival.
    let arrival = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let path = files::sibling(store, ".spool").join(format!("{arrival:024}-{}.json", std::process::id()));
    let partial = path.with_extension("partial");
    let write = || {
        files::open_private(&partial)?.write_all(&serde_json::to_vec(batch)?)?;
        std::fs::rename(&partial, &path)
    };
    write().at("write", &path)
}

/// Oldest first.
pub fn waiting(store: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(files::sibling(store, ".spool")).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|it| it == "json")).collect();
    paths.sort();
    paths
}

/// Reads a spooled batch. `None` if another process has taken it, or if it cannot be parsed, in which case the file is
/// renamed and not deleted.
pub fn read(path: &Path) -> Option<Batch> {
    let batch = serde_json::from_str(&std::fs::read_to_string(path).unwrap_or_default()).ok();
    if batch.is_none() {
        let _ = std::fs::rename(path, path.with_extension("unreadable"));
    }
    batch
}

pub fn remove(paths: &[PathBuf]) {
    for path in paths {
        let _ = std::fs::remove_file(path);
    }
}
