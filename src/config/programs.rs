//! Finds programs by the paths that their user knows them by, with links left unresolved.

use std::path::{Path, PathBuf};

use crate::error::{AtPath, Result};

/// The first program of this name on `PATH`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    // On Windows the file without an ending is npm's script for `sh`, which cannot be started.
    let endings: &[&str] = if cfg!(windows) && !name.contains('.') { &[".exe", ".cmd", ".bat"] } else { &[""] };
    std::env::split_paths(&std::env::var_os("PATH")?)
        .filter(|dir| dir.is_absolute())
        .flat_map(|dir| endings.iter().map(move |ending| dir.join(format!("{name}{ending}"))))
        .find(|path| path.is_file())
}

/// This program as it was called. `current_exe` alone may name a versioned folder that an upgrade removes.
pub fn own_program() -> Result<PathBuf> {
    let real = std::env::current_exe().and_then(std::path::absolute).at("find", Path::new("the engram program"))?;
    let called = std::env::args_os().next().map(PathBuf::from).and_then(|called| match called.components().count() {
        1 => find_program(called.to_str()?),
        // A path such as `../bin/engram` must outlive the working folder.
        _ if called.is_relative() => Some(called.parent()?.canonicalize().ok()?.join(called.file_name()?)),
        _ => Some(called),
    });
    Ok(called.filter(|called| cfg!(unix) && called.canonicalize().ok() == real.canonicalize().ok()).unwrap_or(real))
}
