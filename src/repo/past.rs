//! Places where past sessions ran, which may no longer exist.

use std::path::Path;

use super::{Repo, remote, text_of};
use crate::model::Aliases;

impl Repo {
    /// A work tree that is gone, with `cwd` as the working folder in it.
    pub fn vanished(root: &Path, cwd: &Path) -> Self {
        let dir = cwd.strip_prefix(root).unwrap_or(cwd);
        Self { start: cwd.to_owned(), dir: text_of(dir), ..Self::folder(root) }
    }
}

/// The scope of a repository that is known only by its remote.
pub fn aliases_of_remote(url: &str) -> Option<Aliases> {
    remote::local_path(url).is_none().then(|| Aliases::named(&remote::normalise(url)))
}
