//! Paths as text, with forward slashes on every system. Nothing here touches the disk.

use super::listed;

/// Resolves `.` and `..` and turns backslashes into slashes. The current folder is the empty string.
pub fn normalise(path: &str) -> String {
    let is_clean = |part: &[u8]| !matches!(part, b"" | b"." | b"..") && !part.contains(&b'\\');
    if path.as_bytes().split(|byte| *byte == b'/').all(is_clean) {
        return path.to_owned();
    }
    let path = path.replace('\\', "/");
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\', '~']) || matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..])
}

pub fn join(dir: &str, path: &str) -> String {
    if is_absolute(path) || dir.is_empty() { normalise(path) } else { normalise(&format!("{dir}/{path}")) }
}

/// The rest of `path` below `dir`, if it lies there.
pub fn below<'a>(dir: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(dir.trim_end_matches('/'))?;
    if rest.is_empty() || dir.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether a repository-relative path leaves the repository.
pub fn is_outside(path: &str) -> bool {
    is_absolute(path) || path.starts_with("..") || path.starts_with('$')
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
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
    extension(path).is_some_and(|extension| listed("md mdx rst adoc", extension))
        || listed("README LICENSE CHANGELOG NOTES TODO", file_name(path).trim_end_matches(".txt"))
}

pub fn is_configuration(path: &str) -> bool {
    extension(path).is_none_or(|extension| listed("json jsonc toml yml yaml cfg ini", extension))
        || path.contains(".config.")
}

pub fn is_test(path: &str) -> bool {
    let in_test_folder = path.split('/').rev().skip(1).any(|dir| listed("test tests spec __tests__ e2e", dir));
    let words = super::terms::identifier_parts(file_name(path));
    in_test_folder || words.iter().any(|word| listed("test tests spec", word))
}

/// Matches a path against a file, a folder or a pattern with `*`.
pub fn matches(pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_end_matches('/');
    if !pattern.contains('*') {
        return format!("/{path}/").contains(&format!("/{pattern}/"));
    }
    let pattern = pattern.replace("**/", "*");
    let mut pieces = pattern.split('*');
    let (first, last) = (pieces.next().unwrap_or_default(), pieces.next_back().unwrap_or_default());
    let middle = [path, file_name(path)].into_iter().find_map(|name| name.strip_prefix(first)?.strip_suffix(last));
    middle.and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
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
