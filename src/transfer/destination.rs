//! The stores that an import writes to. A preview writes to throwaway copies, so its report is exact.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::error::{AtPath, Result};
use crate::store::{LockWait, Store};

pub struct Destination {
    /// Holds the copies of a preview.
    scratch: Option<TempDir>,
    copies: HashMap<PathBuf, PathBuf>,
}

impl Destination {
    pub fn new(applies: bool) -> Result<Self> {
        let scratch = (!applies).then(tempfile::tempdir).transpose().at("make", Path::new("a temporary folder"))?;
        Ok(Self { scratch, copies: HashMap::new() })
    }

    /// The store at `path`, or its stand-in.
    pub fn open(&mut self, path: &Path) -> Result<Store> {
        let Some(scratch) = &self.scratch else { return Store::open(path, LockWait::Command) };
        if !self.copies.contains_key(path) {
            let copy = scratch.path().join(format!("{}.sqlite3", self.copies.len()));
            if path.exists() {
                Store::open_to_read(path)?.copy_to(&copy)?;
            }
            self.copies.insert(path.to_owned(), copy);
        }
        Store::open(&self.copies[path], LockWait::Command)
    }
}
