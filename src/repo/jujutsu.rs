//! Finds the git folder behind a Jujutsu workspace, which has no `.git` unless it is the first and is colocated.

use std::fs;
use std::path::{Path, PathBuf};

use super::first_line;

/// The git folder that all workspaces share, and the top of the first workspace.
pub fn backing(root: &Path) -> Option<(PathBuf, PathBuf)> {
    let own = root.join(".jj/repo");
    // In a further workspace, `repo` is a file with the path of the first one's.
    let repo = if fs::metadata(&own).ok()?.is_dir() { own } else { root.join(".jj").join(first_line(&own)?) };
    let repo = fs::canonicalize(repo).ok()?;
    let store = repo.join("store");
    let git = fs::canonicalize(store.join(first_line(&store.join("git_target"))?)).ok()?;
    Some((git, repo.parent()?.parent()?.to_owned()))
}
