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
        Some((scheme, rest)) => match rest.rsplit_once('@').map_or(rest, |(_, rest)| rest).split_once('/') {
            Some((host, path)) if !path.is_empty() => (host, path),
            _ => return without_a_path(scheme, rest),
        },
        None => match url.find("]:") {
            Some(at) => (&url[..=at], &url[at + 2..]),
            None => url.split_once(':').unwrap_or((url, "")),
        },
    };
    let host = host.rsplit('@').next().unwrap_or(host);
    // An IPv6 address stands in brackets, and has colons of its own.
    let host =
        host.split_inclusive(']').next().filter(|it| it.ends_with(']')).or(host.split(':').next()).unwrap_or(host);
    let is_ssh = !url.contains("://") || url.contains("ssh://");
    let host = is_ssh.then(|| ssh::host_name(host)).flatten().unwrap_or_else(|| host.to_owned()).to_lowercase();
    let path = path.split(['?', '#']).next().unwrap_or(path).trim_matches('/').to_lowercase();
    // Azure DevOps and Bitbucket Server have other paths over HTTPS than over SSH.
    let path = path.strip_suffix(".git").unwrap_or(&path).replace("/_git/", "/");
    if let Some(organisation) = host.strip_suffix(".visualstudio.com").filter(|it| *it != "vs-ssh") {
        return format!("dev.azure.com/{organisation}/{}", path.trim_start_matches("defaultcollection/"));
    }
    let path = match (host.as_str(), path.split_once('/')) {
        ("ssh.dev.azure.com" | "vs-ssh.visualstudio.com", Some(("v3", rest))) => {
            return format!("dev.azure.com/{rest}");
        }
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

/// A remote helper may take only a name: `codecommit::eu-west-1://work@billing` is `codecommit/eu-west-1/work/billing`.
/// What stands before the `@` chooses the account there. In a web address it is a credential, and is left out.
fn without_a_path(scheme: &str, rest: &str) -> String {
    let (account, name) = rest.trim_end_matches('/').rsplit_once('@').unwrap_or(("", rest.trim_end_matches('/')));
    if ["http", "https", "ssh", "git"].contains(&scheme) {
        return name.to_lowercase();
    }
    let parts = scheme.split("::").chain([account.split(':').next().unwrap_or_default(), name]);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/").to_lowercase()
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
        for (url, name) in [
            ("codecommit::us-east-1://billing", "codecommit/us-east-1/billing"),
            ("codecommit://prod@website", "codecommit/prod/website"),
            ("https://token@api.example.com/", "api.example.com"),
            ("ssh://git@[::1]:2222/acme/api", "[::1]/acme/api"),
            ("git@[::1]:acme/api", "[::1]/acme/api"),
            ("https://acme.visualstudio.com/DefaultCollection/shop/_git/api", "dev.azure.com/acme/shop/api"),
            ("acme@vs-ssh.visualstudio.com:v3/acme/shop/api", "dev.azure.com/acme/shop/api"),
            ("https://acme@dev.azure.com/acme/shop/_git/api", "dev.azure.com/acme/shop/api"),
        ] {
            assert_eq!(normalise(url), name);
        }
        assert_eq!(local_path("../api/.git"), Some("../api"));
        assert_eq!(local_path(r"C:\code\api"), Some(r"C:\code\api"));
    }
}
