//! Git's configuration, with its includes. A hook cannot start git, and the crates that read it would double the build.

use std::fs;
use std::path::Path;

use crate::config::{expand_home, git_config_files};
use crate::text::path;

/// Git's own limit.
const MAX_INCLUDE_DEPTH: usize = 10;

#[derive(Debug, PartialEq)]
pub struct Entry {
    /// In lower case, as is the key.
    pub section: String,
    pub subsection: String,
    pub key: String,
    pub value: String,
}

/// The system's entries, the user's and then the repository's.
pub fn read(git_dir: &Path) -> Vec<Entry> {
    let mut entries = Vec::new();
    for file in git_config_files().into_iter().chain([git_dir.join("config")]) {
        add_file(&file, git_dir, 0, &mut entries);
    }
    entries
}

fn add_file(file: &Path, git_dir: &Path, depth: usize, entries: &mut Vec<Entry>) {
    let Ok(bytes) = fs::read(file) else { return };
    let folder = file.parent().unwrap_or(file);
    for entry in parse(&encoding_rs::UTF_8.decode(&bytes).0) {
        let includes =
            entry.section == "include" || (entry.section == "includeif" && holds(&entry.subsection, git_dir));
        if includes && entry.key == "path" && depth < MAX_INCLUDE_DEPTH {
            add_file(&folder.join(expand_home(&entry.value)), git_dir, depth + 1, entries);
        } else {
            entries.push(entry);
        }
    }
}

/// Only conditions on the folder count. A repository's identity must not change with its branch.
fn holds(condition: &str, git_dir: &Path) -> bool {
    let Some(("gitdir" | "gitdir/i", pattern)) = condition.split_once(':') else { return false };
    let fold = |path: &Path| path.to_string_lossy().replace('\\', "/").to_lowercase();
    let (pattern, git_dir) = (fold(&expand_home(pattern)), fold(git_dir));
    let below = if pattern.ends_with('/') { "*" } else { "" };
    let anywhere = if path::is_absolute(&pattern) { "" } else { "*/" };
    path::matches(&format!("{anywhere}{pattern}{below}"), &git_dir) || pattern == git_dir
}

fn parse(text: &str) -> Vec<Entry> {
    let (mut entries, mut section, mut subsection) = (Vec::new(), String::new(), String::new());
    let text = text.replace("\\\r\n", "").replace("\\\n", "");
    for mut line in text.lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            let end = header.find("\"]").map(|at| at + 1).or(header.find(']')).unwrap_or(header.len());
            let (name, rest) = header[..end].split_once([' ', '\t', '.']).unwrap_or((&header[..end], ""));
            (section, subsection) = (name.to_ascii_lowercase(), unquoted(rest));
            line = header.get(end + 1..).unwrap_or_default();
        }
        if let Some((key, value)) = line.split_once('=').filter(|_| !line.starts_with(['#', ';'])) {
            let (section, subsection) = (section.clone(), subsection.clone());
            entries.push(Entry { section, subsection, key: key.trim().to_ascii_lowercase(), value: unquoted(value) });
        }
    }
    entries
}

/// Without its quotes, escapes and comment.
fn unquoted(raw: &str) -> String {
    let (mut value, mut is_quoted, mut characters) = (String::new(), false, raw.chars());
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '\\' => value.extend(characters.next()),
            '#' | ';' if !is_quoted => break,
            _ => value.push(character),
        }
    }
    value.trim().to_owned()
}
