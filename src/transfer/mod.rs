//! Moves memory in and out: transcripts, notes, git history, packs and shared lesson files.

pub mod arrivals;
pub mod bans;
mod destination;
pub mod ingest;
pub mod lessons;
pub mod notes;
pub mod outbound;
pub mod promoted;
pub mod relearn;
pub mod repeats;
pub mod resume;
pub mod sessions;
pub mod shared_rules;
pub mod shortlist;
pub mod synced;
mod text_file;

use std::fs;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::destination::Destination;
pub use self::text_file::TextFile;
use crate::error::{AtPath, Error, Result};
use crate::learn::imported::Adoption;
use crate::repo::Repo;

/// The Markdown files in a folder that `sync` keeps, sorted. A README is left out, and so are hidden files such as
/// the `._x.md` that macOS writes beside `x.md` and the `.#x.md` with which Emacs locks it.
fn markdown_files(repo: &Repo, folder: &str) -> Result<Vec<PathBuf>> {
    let folder = repo.root.join(folder);
    let entries =
        if folder.exists() { fs::read_dir(&folder).at("read", &folder)?.flatten().collect() } else { Vec::new() };
    let mut paths: Vec<PathBuf> = entries.iter().map(fs::DirEntry::path).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")));
    paths.retain(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")));
    // A clone could otherwise make sync read or write anywhere.
    if let Some(link) =
        folder.ancestors().take(2).chain(paths.iter().map(PathBuf::as_path)).find(|path| path.is_symlink())
    {
        return Err(Error::invalid(
            format!("{} is a symbolic link", link.display()),
            "Put the real thing in its place.",
        ));
    }
    paths.retain(|path| !path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("README.md")));
    paths.sort();
    Ok(paths)
}

/// What became of the memories that were offered.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Adopted {
    /// New, and in use.
    pub active: usize,
    /// New, and waiting for review.
    pub inbox: usize,
    /// Already there, forgotten or purged.
    pub duplicates: usize,
}

impl Adopted {
    fn count(&mut self, adoption: Adoption) {
        *match adoption {
            Adoption::Active => &mut self.active,
            Adoption::Waiting => &mut self.inbox,
            Adoption::Known => &mut self.duplicates,
        } += 1;
    }

    pub fn total(&self) -> usize {
        self.active + self.inbox + self.duplicates
    }
}

impl std::fmt::Display for Adopted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} active, {} in the inbox, {} already known", self.active, self.inbox, self.duplicates)
    }
}
