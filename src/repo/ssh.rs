//! The host behind an alias in the user's SSH configuration.

use std::fs;
use std::path::{Path, PathBuf};

use crate::config::expand_home;
use crate::text::path;

const MAX_INCLUDE_DEPTH: usize = 4;

pub fn host_name(alias: &str) -> Option<String> {
    let name = find_in(&expand_home("~/.ssh/config"), alias, 0)?.replace("%h", alias);
    // Clones over HTTPS know the server by its domain, and not by its address.
    (!alias.contains('.') || name.parse::<std::net::IpAddr>().is_err()).then_some(name)
}

/// The first value wins, as it does for ssh.
fn find_in(file: &Path, alias: &str, depth: usize) -> Option<String> {
    let mut applies = true;
    for line in fs::read_to_string(file).ok()?.lines() {
        let mut words = line.split([' ', '\t', '=', '"']).filter(|word| !word.is_empty());
        match words.next().unwrap_or_default().to_ascii_lowercase().as_str() {
            "host" => {
                let is_excluded =
                    words.clone().filter_map(|it| it.strip_prefix('!')).any(|it| path::matches(it, alias));
                applies = !is_excluded && words.any(|pattern| path::matches(pattern, alias));
            }
            "match" => applies = false,
            "hostname" if applies => return words.next().map(str::to_owned),
            "include" if applies && depth < MAX_INCLUDE_DEPTH => {
                if let Some(name) = words.flat_map(included).find_map(|file| find_in(&file, alias, depth + 1)) {
                    return Some(name);
                }
            }
            _ => {}
        }
    }
    None
}

fn included(pattern: &str) -> Vec<PathBuf> {
    let full = expand_home("~/.ssh").join(expand_home(pattern));
    let entries = full.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| path::matches(path::file_name(pattern), path::file_name(&file.to_string_lossy())));
    files.sort();
    files
}
