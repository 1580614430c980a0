//! The only file that reads the process's environment: variables, the usual folders and programs.

use std::path::{Path, PathBuf};

use crate::error::{AtPath, Result};

/// A variable that is set and not empty. It is for names that a caller owns, such as an agent's `CODEX_HOME`.
pub fn var(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn home() -> Option<PathBuf> {
    std::env::home_dir()
}

pub(super) fn working_folder() -> Option<PathBuf> {
    std::env::current_dir().ok()
}

/// The folders for data and for settings.
#[cfg(unix)]
pub(super) fn base_folders() -> Option<(PathBuf, PathBuf)> {
    let dirs = xdg::BaseDirectories::new();
    dirs.get_data_home().zip(dirs.get_config_home())
}

#[cfg(windows)]
pub(super) fn base_folders() -> Option<(PathBuf, PathBuf)> {
    use etcetera::BaseStrategy;
    let dirs = etcetera::choose_base_strategy().ok()?;
    Some((dirs.data_dir(), dirs.config_dir()))
}

/// `~/…` as git and ssh read it. On Windows they go by `HOME` too, if it is set.
pub fn expand_home(file: &str) -> PathBuf {
    match file.strip_prefix("~/").zip(var("HOME").map(PathBuf::from).or_else(home)) {
        Some((below, home)) => home.join(below),
        None => file.into(),
    }
}

/// Git's system-wide and user-wide settings, in the order in which it reads them.
pub fn git_config_files() -> Vec<PathBuf> {
    let system = var("GIT_CONFIG_SYSTEM").unwrap_or_else(|| "/etc/gitconfig".to_owned());
    let system = var("GIT_CONFIG_NOSYSTEM").is_none().then_some(system);
    let xdg = var("XDG_CONFIG_HOME").unwrap_or_else(|| "~/.config".to_owned());
    let user = var("GIT_CONFIG_GLOBAL").map_or_else(|| vec![xdg + "/git/config", "~/.gitconfig".into()], |it| vec![it]);
    system.iter().chain(&user).map(|file| expand_home(file)).collect()
}

/// The first program of this name on `PATH`, with links left unresolved.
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
