//! Paths as text, with forward slashes on every system. Nothing here touches the disk.

use std::borrow::Cow;

use glob::Pattern;
use percent_encoding::percent_decode_str;

/// Resolves `.` and `..` and turns backslashes into slashes. The current folder is the empty string.
pub fn normalise(path: &str) -> String {
    let is_clean = |part: &[u8]| !matches!(part, b"" | b"." | b"..") && !part.contains(&b'\\');
    if path.as_bytes().split(|byte| *byte == b'/').all(is_clean) {
        return path.to_owned();
    }
    let has_two_backslashes = path.starts_with(r"\\");
    // Windows puts `\\?\` before a path that it has resolved, and two slashes before a server's name.
    let path = path.replace('\\', "/").replacen("//?/UNC/", "//", 1).replacen("//?/", "", 1);
    let is_shared = (cfg!(windows) || has_two_backslashes) && path.starts_with("//");
    let leading_slashes = usize::from(path.starts_with('/')) + usize::from(is_shared);
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", &path[..leading_slashes], parts.join("/"))
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\', '~']) || matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..])
}

pub fn join(dir: &str, path: &str) -> String {
    if is_absolute(path) || dir.is_empty() { normalise(path) } else { normalise(&format!("{dir}/{path}")) }
}

/// The rest of `path` below `dir`, if it lies there.
pub fn below<'a>(dir: &str, path: &'a str) -> Option<&'a str> {
    let dir_itself = dir.trim_end_matches('/');
    let after = |spelling: &String| {
        path.split_at_checked(spelling.len()).filter(|(start, _)| start.eq_ignore_ascii_case(spelling))
    };
    let rest =
        path.strip_prefix(dir_itself).or_else(|| Some(windows_spellings(dir_itself).iter().find_map(after)?.1))?;
    if rest.is_empty() || dir.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The ways to write a Windows folder, in lower case: its own, and Git Bash's `/c/src`. None for any other folder.
fn windows_spellings(dir: &str) -> Vec<String> {
    match dir.as_bytes() {
        [letter, b':', ..] if letter.is_ascii_alphabetic() => {
            [dir.to_owned(), format!("/{}{}", &dir[..1], &dir[2..])].map(|it| it.to_ascii_lowercase()).to_vec()
        }
        [b'/', b'/', ..] => vec![dir.to_ascii_lowercase()],
        _ => Vec::new(),
    }
}

/// Free text in which each path below a Windows folder starts with `to` instead, and has forward slashes.
pub fn replace_windows_folder<'a>(mut text: Cow<'a, str>, dir: &str, to: &str) -> Cow<'a, str> {
    for spelling in windows_spellings(dir) {
        let folded = text.to_ascii_lowercase().replace('\\', "/");
        let (mut replaced, mut done) = (String::new(), 0);
        for (at, found) in folded.match_indices(&format!("{spelling}/")) {
            if at < done {
                continue;
            }
            let rest = &text[at + found.len()..];
            let below = rest.split(|c: char| c.is_whitespace() || "\"'`:;()".contains(c)).next().unwrap_or_default();
            replaced.extend([text[done..at].trim_end_matches("file:///"), to, &below.replace('\\', "/")]);
            done = at + found.len() + below.len();
        }
        if done > 0 {
            text = (replaced + &text[done..]).into();
        }
    }
    text
}

/// Whether a repository-relative path leaves the repository.
pub fn is_outside(path: &str) -> bool {
    is_absolute(path) || path.starts_with("..") || path.starts_with('$')
}

/// Whether a repository-relative path is the project's own, and not a dependency's or a runtime's, as `<frozen os>` is.
pub fn is_own(path: &str) -> bool {
    const INSTALLED: &[&str] = &[
        "node_modules", "site-packages", "dist-packages", ".venv", "venv", ".tox", ".nox", "vendor", ".cargo",
        ".gradle", ".bundle", ".git",
    ];
    let is_built_in = path.starts_with(['<', '[']) || path.contains(':') || path.starts_with("internal/modules/");
    !is_outside(path) && !is_built_in && !path.split('/').any(|part| INSTALLED.contains(&part))
}

pub fn file_name(path: &str) -> &str {
    path.bytes().rposition(|byte| matches!(byte, b'/' | b'\\')).map_or(path, |at| &path[at + 1..])
}

pub fn extension(path: &str) -> Option<&str> {
    let (stem, extension) = file_name(path).rsplit_once('.')?;
    let plausible = (1..=6).contains(&extension.len()) && extension.starts_with(|c: char| c.is_ascii_alphabetic());
    (!stem.is_empty() && plausible && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(extension)
}

/// Whether two spellings can name one file. Tools print paths relative to a folder of their choice.
pub fn same_file(a: &str, b: &str) -> bool {
    let ends_with = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('/'));
    a == b || ends_with(a, b) || ends_with(b, a)
}

/// The family of files that share a linter and a compiler.
pub fn language(path: &str) -> Option<&str> {
    Some(match extension(path)? {
        "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" | "vue" | "svelte" => "js",
        "c" | "h" | "cc" | "cpp" | "cxx" | "hpp" => "c",
        "py" | "pyi" => "py",
        "md" | "mdx" => "md",
        "yml" | "yaml" => "yaml",
        other => other,
    })
}

pub fn is_prose(path: &str) -> bool {
    extension(path).is_some_and(|extension| ["md", "mdx", "rst", "adoc"].contains(&extension))
        || ["README", "LICENSE", "CHANGELOG", "NOTES", "TODO"].contains(&file_name(path).trim_end_matches(".txt"))
}

pub fn is_configuration(path: &str) -> bool {
    extension(path).is_none_or(|extension| ["json", "jsonc", "toml", "yml", "yaml", "cfg", "ini"].contains(&extension))
        || path.contains(".config.")
}

pub fn is_test(path: &str) -> bool {
    let in_test_folder =
        path.split('/').rev().skip(1).any(|dir| ["test", "tests", "spec", "__tests__", "e2e"].contains(&dir));
    let words = super::terms::identifier_parts(file_name(path));
    in_test_folder || words.iter().any(|word| matches!(word.as_str(), "test" | "tests" | "spec"))
}

/// Matches a path against a file, a folder or a pattern with `*`.
pub fn matches(pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_end_matches('/');
    if !pattern.contains('*') {
        return format!("/{path}/").contains(&format!("/{pattern}/"));
    }
    // Only `*` is special, since brackets are common in the names of routes.
    let literal_parts: Vec<String> = pattern.split('*').map(Pattern::escape).collect();
    Pattern::new(&literal_parts.join("*")).is_ok_and(|glob| glob.matches(path) || glob.matches(file_name(path)))
}

/// The folder that a `file:` URL names. Editors also give its path alone, which on Windows is like `/c:/src`.
pub fn of_url(url: &str) -> std::path::PathBuf {
    let path = match url.strip_prefix("file://") {
        Some(local) if local.starts_with('/') => percent_decode_str(local).decode_utf8_lossy(),
        Some(shared) => format!("//{}", percent_decode_str(shared).decode_utf8_lossy()).into(),
        None => url.into(),
    };
    let has_drive = matches!(path.as_bytes(), [b'/', letter, b':', ..] if letter.is_ascii_alphabetic());
    path[usize::from(has_drive)..].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_slashes_give_one_path() {
        assert_eq!(normalise(r".\src\..\src\db.rs"), "src/db.rs");
        assert_eq!(join("web", "../api/"), "api");
        assert_eq!(join("web", r"C:\code\x"), "C:/code/x");
    }

    #[test]
    fn a_windows_folder_is_known_in_any_case_and_spelling() {
        assert_eq!(normalise(r"\\server\share\api\."), "//server/share/api");
        assert_eq!(normalise(r"\\?\UNC\server\share"), "//server/share");
        assert_eq!(normalise(r"\\?\C:\Code"), "C:/Code");
        for path in ["c:/code/API/src/Db.rs", "/c/Code/api/src/Db.rs"] {
            assert_eq!(below("C:/Code/api", path), Some("src/Db.rs"));
        }
        assert_eq!(below("/code/api", "/code/API/src"), None);
        let text = r"at c:\code\api\src\Db.rs:7 (/c/Code/api/a.rs) file:///C:/Code/api/b.js C:\Code\api2\c";
        assert_eq!(
            replace_windows_folder(text.into(), "C:/Code/api", ""),
            r"at src/Db.rs:7 (a.rs) b.js C:\Code\api2\c"
        );
        assert_eq!(of_url("/c:/Code/api").to_str(), Some("c:/Code/api"));
        assert_eq!(of_url("file:///c%3A/My%20Code").to_str(), Some("c:/My Code"));
    }

    #[test]
    fn below_respects_folder_edges() {
        assert_eq!(below("/a/api", "/a/api/web"), Some("web"));
        assert_eq!(below("/a/api", "/a/api2"), None);
    }

    #[test]
    fn patterns_match_files_folders_and_stars() {
        assert!(matches("generated/", "src/generated/api.ts"));
        assert!(matches("*.lock", "web/yarn.lock"));
        assert!(matches("src/**/*.pb.go", "src/a/b.pb.go"));
        assert!(!matches("gen", "src/general.ts"));
    }
}
