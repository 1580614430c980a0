//! The record of what setup put where, and of what was there before, so that it can be undone exactly.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::agents::wiring::Content;
use crate::atomic;
use crate::config::read_optional;
use crate::error::{AtPath, Error, Result};
use crate::store::create_private_dir;

const FILE: &str = "setup.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Receipts {
    pub files: BTreeMap<PathBuf, Record>,
    /// Those that setup created.
    pub folders: BTreeSet<PathBuf>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    /// The backup of the file before setup. Without one, setup created the file.
    pub original: Option<PathBuf>,
    pub claims: Vec<Claim>,
}

/// Something that is in a file for an agent's sake. Several agents can claim the same thing.
#[derive(Clone, Serialize, Deserialize)]
pub struct Claim {
    pub agent: String,
    pub content: Content,
}

impl Claim {
    pub fn is_same_kind(&self, other: &Self) -> bool {
        std::mem::discriminant(&self.content) == std::mem::discriminant(&other.content)
    }
}

impl Receipts {
    pub fn read(data_dir: &Path) -> Result<Self> {
        let file = data_dir.join(FILE);
        let Some(text) = read_optional(&file)? else { return Ok(Self::default()) };
        serde_json::from_str(&text).map_err(|error| {
            Error::invalid(
                format!("{} is damaged: {error}", file.display()),
                "Move it away and try again; Engram still recognises its own hooks and servers without it.",
            )
        })
    }

    pub fn save(&self, data_dir: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self).map_err(|error| {
            Error::invalid(format!("cannot record the setup: {error}"), "Check for paths that are not UTF-8.")
        })?;
        atomic::write(&data_dir.join(FILE), &text)
    }

    /// Keeps other setups out until it is dropped.
    pub fn lock(data_dir: &Path) -> Result<File> {
        let path = data_dir.join("setup.lock");
        let open = || File::options().create(true).append(true).open(&path);
        create_private_dir(data_dir).and_then(|()| open()).and_then(|file| file.lock().map(|()| file)).at("lock", &path)
    }
}
