//! The stores that an import writes to. A preview writes to throwaway copies, so its report is exact.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::store::{LockWait, Store};

pub struct Destination {
    applies: bool,
    stores: HashMap<PathBuf, Store>,
}

impl Destination {
    pub fn new(applies: bool) -> Self {
        Self { applies, stores: HashMap::new() }
    }

    /// The store at `path`, or in a preview its copy.
    pub fn open(&mut self, path: &Path) -> Result<&mut Store> {
        Ok(match self.stores.entry(path.to_owned()) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(new) if self.applies => new.insert(Store::open(path, LockWait::Command)?),
            Entry::Vacant(new) => new.insert(Store::open_to_read(path)?.throwaway_copy()?),
        })
    }
}
