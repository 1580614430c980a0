//! A repository's remote, in the one spelling that all its clones share.

use std::path::Path;

use super::{config, ssh};

/// The URL of `origin`, or else of the first remote, after `insteadOf`.
pub fn url(git_dir: &Path) -> Option<String> {
    let entries = config::read(git_dir);
    let mut urls = entries.iter().filter(|entry| entry.section == "remote" && entry.key == "url");
    let url = &urls.clone().find(|entry| entry.subsection == "origin").or(urls.next())?.value;
    let rewrites =
        entries.iter().filter(|it| it.section == "url" && it.key == "insteadof" && url.starts_with(&it.value));
    Some(match rewrites.max_by_key(|rewrite| rewrite.value.len()) {
        Some(rewrite) => url.replacen(&rewrite.value, &rewrite.subsection, 1),
        None => url.clone(),
    })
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
    let is_ssh = !url.contains("://") || url.contains("ssh://");
    let host = is_ssh.then(|| ssh::host_name(host)).flatten().unwrap_or_else(|| host.to_owned()).to_lowercase();
    let path = path.split(['?', '#']).next().unwrap_or(path).trim_matches('/').to_lowercase();
    // Azure DevOps and Bitbucket Server have other paths over HTTPS than over SSH.
    let path = path.strip_suffix(".git").unwrap_or(&path).replace("/_git/", "/");
    let path = match (host.as_str(), path.split_once('/')) {
        ("ssh.dev.azure.com", Some(("v3", rest))) => rest,
        (_, Some(("scm", rest))) if !is_ssh && rest.contains('/') => rest,
        _ => &path,
    };
    let host = host.trim_start_matches("ssh.").trim_start_matches("altssh.").trim_start_matches("www.");
    // `github.com-work` is the usual alias for a second account.
    let host = [".com-", ".org-"]
        .iter()
        .find_map(|end| host.rfind(end))
        .filter(|at| !host[at + 1..].contains('.'))
        .map_or(host, |at| &host[..at + ".com".len()]);
    format!("{host}/{path}")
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
            "git@example.com-work:acme/api",
            "https://example.com/scm/acme/api.git",
            "https://example.com/acme/_git/api",
            "https://user:se/cret@example.com/acme/api.git?token=x",
        ] {
            assert_eq!((normalise(url).as_str(), local_path(url)), ("example.com/acme/api", None));
        }
        assert_eq!(local_path("../api/.git"), Some("../api"));
        assert_eq!(local_path(r"C:\code\api"), Some(r"C:\code\api"));
    }
}
