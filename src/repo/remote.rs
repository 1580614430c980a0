//! A repository's remote, in the one spelling that all its clones share.

use std::path::Path;

/// The URL of `origin`, or else of the first remote.
pub fn url(git_dir: &Path) -> Option<String> {
    let config = std::fs::read_to_string(git_dir.join("config")).ok()?;
    let mut section = "";
    let mut first = None;
    for line in config.lines().map(str::trim) {
        if line.starts_with('[') {
            section = line;
        } else if let Some((key, value)) = line.split_once('=')
            && key.trim().eq_ignore_ascii_case("url")
            && section.starts_with("[remote ")
        {
            let value = value.trim().trim_matches('"').replace(r"\\", r"\");
            if section.starts_with("[remote \"origin\"") {
                return Some(value);
            }
            first.get_or_insert(value);
        }
    }
    first
}

/// The folder that a remote names, if it is on this machine.
pub fn local_path(url: &str) -> Option<&str> {
    let is_host = url.split_once(':').is_some_and(|(before, _)| before.len() > 1 && !before.contains('/'));
    let path = url.strip_prefix("file://").or((!is_host).then_some(url))?;
    Some(path.trim_end_matches('/').trim_end_matches("/.git"))
}

/// `host/owner/name`, without scheme, credentials, port or letter case.
pub fn normalise(url: &str) -> String {
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.rsplit_once('@').map_or(rest, |(_, rest)| rest).split_once('/').unwrap_or_default(),
        None => url.split_once(':').unwrap_or((url, "")),
    };
    let host = host.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or(host);
    let path = path.split(['?', '#']).next().unwrap_or(path).trim_matches('/');
    format!("{}/{}", host.trim_start_matches("ssh."), path.strip_suffix(".git").unwrap_or(path)).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_agrees() {
        for url in [
            "git@example.com:Acme/API.git",
            "ssh://git@example.com:2222/acme/api",
            "https://example.com/acme/api/",
            "https://user:se/cret@example.com/acme/api.git?token=x",
        ] {
            assert_eq!((normalise(url).as_str(), local_path(url)), ("example.com/acme/api", None));
        }
        assert_eq!(local_path("../api/.git"), Some("../api"));
        assert_eq!(local_path(r"C:\code\api"), Some(r"C:\code\api"));
    }
}
