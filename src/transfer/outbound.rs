//! The stricter pass over text that leaves this machine: packs, lesson files and replays.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::shell::Place;
use crate::text::{Redacted, json_strings, path};

/// A slash also starts routes, patterns and comments, so a path is known by its first folder or its depth.
const TOP_FOLDERS: &[&str] = &[
    "home", "Users", "root", "tmp", "var", "private", "mnt", "media", "opt", "srv", "usr", "etc", "bin", "lib", "nix",
    "snap", "run", "Volumes", "Library", "Applications", "work", "workspace", "workspaces", "data", "app", "builds",
    "scratch", "projects", "code", "nfs", "net", "export", "storage",
];
const ROUTES: &[&str] = &["api", "v1", "v2", "v3", "auth", "users", "repos", "dev"];

/// A copy in which no string holds a secret, a generated value or a path outside the repository.
/// Nothing, if a string that had to change is not free text.
pub fn screened<T: Serialize + DeserializeOwned>(value: &T, place: &Place) -> Option<T> {
    let mut json = serde_json::to_value(value).ok()?;
    for text in json_strings(&mut json) {
        *text = Redacted::strict(&without_outside_paths(text, place)).to_string();
    }
    serde_json::from_value(json).ok()
}

fn without_outside_paths(text: &str, place: &Place) -> String {
    let is_edge = |c: char| c.is_whitespace() || "'\"`=,;()[]{}<>|".contains(c);
    let localised = place.localise(text);
    let words = localised.split_inclusive(is_edge).map(|word| word.split_at(word.trim_end_matches(is_edge).len()));
    words.map(|(word, edge)| relative(word, place) + edge).collect()
}

fn relative(word: &str, place: &Place) -> String {
    let word = word.strip_prefix("file://").unwrap_or(word);
    // `-I/opt/include`
    let (flag, word) = if word.starts_with('-') && word.find('/') == Some(2) { word.split_at(2) } else { ("", word) };
    let has_drive = path::is_absolute(word) && !word.starts_with(['/', '\\', '~']);
    if has_drive {
        return format!("…/{}", path::file_name(word));
    }
    let shortened = |path: &str| {
        let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
        let is_path = path.starts_with('/') && !path.starts_with("//") && parts.len() > 1;
        match parts[..] {
            _ if path.len() > 1 && path == place.root => ".".to_owned(),
            _ if path.len() > 1 && path == place.home => "~".to_owned(),
            ["home" | "Users", _] if is_path => "~".to_owned(),
            ["~" | "$HOME", .., name] => format!("…/{name}"),
            [top, .., name]
                if is_path && (TOP_FOLDERS.contains(&top) || (parts.len() > 2 && !ROUTES.contains(&top))) =>
            {
                format!("…/{name}")
            }
            _ => path.to_owned(),
        }
    };
    format!("{flag}{}", word.split(':').map(shortened).collect::<Vec<_>>().join(":"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_go_and_what_only_looks_like_one_stays() {
        let place = Place { root: "/code/shop".into(), dir: String::new(), home: "/home/dev".into() };
        for (text, expected) in [
            ("cd /code/shop && cat /code/shop/src/a.rs", "cd . && cat src/a.rs"),
            ("at /home/other/lib/x.py:12", "at …/x.py:12"),
            ("PATH=/opt/tool/bin:$PATH cc -I/usr/local/include", "PATH=…/bin:$PATH cc -I…/include"),
            (r"open 'C:\Users\dev\a.txt'", "open '…/a.txt'"),
            ("ls /Users/someone", "ls ~"),
            ("cp /home/dev/clients/acme/a.csv ~/acme/b /lustre/me/run", "cp …/a.csv …/b …/run"),
            (
                "GET /api/users 2>/dev/null // https://example.com/a/b/c.js",
                "GET /api/users 2>/dev/null // https://example.com/a/b/c.js",
            ),
        ] {
            assert_eq!(without_outside_paths(text, &place), expected);
        }
    }
}
