//! Classifies paths and hosts for the risk checks.

use super::Risk;
use crate::text::{mentions, opens_with, path};

pub fn holds_credentials(word: &str) -> bool {
    const FOLDERS: &[&str] = &[".ssh", ".aws", ".gnupg", ".kube", ".azure", "gcloud", "keychains", ".password-store"];
    const FILES: &[&str] = &[
        ".netrc", "_netrc", ".pgpass", ".pypirc", ".git-credentials", "credentials", "credentials.json",
        "credentials.toml", "id_rsa", "id_ed25519", "id_ecdsa", "authorized_keys", "known_hosts", ".vault-token",
        ".htpasswd", "secrets.json", "secrets.yml", "secrets.yaml", "service-account.json", ".credentials.json",
    ];
    let lower = word.to_ascii_lowercase();
    let mut parts = lower.split(['/', '\\', '=', ':', '@']);
    (parts.any(|part| FOLDERS.contains(&part) || FILES.contains(&part)) && lower.contains(['/', '.', '_']))
        || path::extension(&lower)
            .is_some_and(|extension| ["pem", "pfx", "p12", "jks", "keystore"].contains(&extension))
        || mentions(&lower, &["/etc/shadow", "~/.npmrc", ".docker/config.json", "gh/hosts.yml"])
}

/// A file that holds a project's checks, or an agent's limits.
pub fn is_guard(file: &str) -> bool {
    const GUARDS: &[&str] = &[
        "/.git/hooks", "/.husky", "/.githooks", "/.pre-commit-config", "/lefthook.y", "/codeowners",
        "/.claude/settings", "/.codex/", "/.gemini/settings", "/.cursor/hooks", "/.git/config", "/.git/head",
        "/.eslintignore",
    ];
    file == ".git" || mentions(&format!("/{}", file.to_ascii_lowercase()), GUARDS)
}

fn is_temporary(file: &str) -> bool {
    let folders = ["/tmp/", "/private/tmp/", "/var/tmp/", "$TMPDIR/", "${TMPDIR}/", "$RUNNER_TEMP/"];
    folders.iter().any(|folder| file.strip_prefix(folder).is_some_and(|rest| !opens_with(rest, &["*", "."])))
}

fn resolve(dir: &str, file: &str) -> String {
    let file = ["$PWD/", "${PWD}/", "$(pwd)/"].iter().find_map(|here| file.strip_prefix(here)).unwrap_or(file);
    if file.starts_with('$') { path::normalise(file) } else { path::join(dir, file) }
}

pub fn of_writing(dir: &str, file: &str) -> Option<Risk> {
    let file = resolve(dir, file);
    if holds_credentials(&file) {
        Some(Risk::Credentials)
    } else if is_guard(&file) {
        Some(Risk::SkipsCheck)
    } else if path::is_outside(&file) && !is_temporary(&file) && file != "/tmp" {
        Some(Risk::Outside)
    } else {
        None
    }
}

/// The risk in deleting a file. Only temporary files and build output are safe to delete.
pub fn of_deleting(dir: &str, file: &str) -> Option<Risk> {
    const REBUILT: &[&str] = &[
        "node_modules", "dist", "build", "_build", "target", "out", "obj", "coverage", "htmlcov", "tmp", "temp",
        "venv", ".venv", "__pycache__", ".next", ".nuxt", ".turbo", ".vite", ".parcel-cache", ".svelte-kit",
        ".angular", ".astro", ".expo", ".output", ".docusaurus", ".gradle", ".tox", ".nox", ".build", ".dart_tool",
        ".terraform", ".nx", ".eggs", ".coverage", ".DS_Store", "Pods", "DerivedData", "CMakeFiles", "CMakeCache.txt",
        "deps", "generated", "gen", "zig-out", "test-results", "playwright-report",
    ];
    const ENDINGS: [&str; 11] =
        ["cache", ".pyc", ".o", ".class", ".tsbuildinfo", ".egg-info", ".log", ".tmp", ".orig", ".aux", ".pid"];
    let resolved = resolve(dir, file);
    let is_rebuilt = |part: &str| REBUILT.contains(&part) || ENDINGS.iter().any(|ending| part.ends_with(ending));
    let can_go = is_temporary(&resolved) || (resolved != "/tmp" && resolved.split('/').any(is_rebuilt));
    of_writing(dir, file).or((!can_go).then_some(Risk::Destroys))
}

/// The hosts of the URLs and `user@host:path` addresses in a text, other than this machine.
pub fn hosts_in(text: &str) -> Vec<String> {
    let after_scheme = text.split("://").skip(1);
    let addresses =
        text.split_whitespace().filter(|word| !word.contains("://") && word.contains('@') && word.contains(':'));
    let addresses = addresses.filter_map(|word| word.split_once('@')?.1.split_once(':').map(|(host, _)| host));
    after_scheme.chain(addresses).filter_map(host).collect()
}

/// The host that an address starts with, unless it is this machine or has no domain.
pub fn host(address: &str) -> Option<String> {
    let authority = address.split(['/', ' ', '"', '\'', '?', '`', ')', ',', '\n']).next()?;
    let host = authority.rsplit('@').next()?.split(':').next()?.trim_end_matches('.').to_ascii_lowercase();
    let is_name = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    let last = host.rsplit('.').next()?;
    let has_domain = (host.contains('.') && !host.starts_with('.') && last.starts_with(char::is_alphabetic))
        || host.parse::<std::net::Ipv4Addr>().is_ok();
    let is_local =
        host.starts_with("127.") || last == "localhost" || matches!(host.as_str(), "0.0.0.0" | "host.docker.internal");
    (is_name && has_domain && !is_local).then_some(host)
}
