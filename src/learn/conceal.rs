//! Hides secrets that can be recognised only from context. This runs before each text of an event is redacted alone.
//!
//! For example, an edit that swaps `changeme` for a password does not include the variable's name, so its line in the
//! file is checked. No content of a file such as `.env` is kept. A password in a command is also hidden where the
//! output repeats it.

use std::ops::Range;
use std::path::Path;

use crate::model::{AgentEvent, Intent};
use crate::shell::{FileChange, Place, Script};
use crate::text::{MARK, Redacted, find_secrets, may_be_secret, mentions, path};

const MAX_FILE_BYTES: u64 = 1 << 20;
/// How many bytes on each side of an edit are checked, and at how many occurrences of the edit's text in the file.
const CONTEXT_BYTES: usize = 300;
const MAX_PLACES: usize = 8;
const MAX_CHANGES: usize = 16;
const MAX_VALUES: usize = 256;
const SHOWS_FILES: &[&str] =
    &["cat ", "head ", "tail ", "grep ", "rg ", "sed ", "awk ", "bat ", "diff ", "Get-Content "];
/// Shorter values are not hidden, because they also occur in unrelated text.
const SHORTEST_VALUE: usize = 4;

pub fn conceal(event: &mut AgentEvent, place: &Place) {
    match event {
        AgentEvent::Edited(changes) | AgentEvent::Intends(Intent::Edit(changes)) => {
            for (nth, change) in changes.iter_mut().enumerate() {
                let file = place.resolve(&change.path);
                if is_secrets_file(&file) {
                    *change = FileChange::unseen(&change.path);
                } else if nth < MAX_CHANGES {
                    let secrets = by_context(change, &file, place);
                    hide(&secrets, [&mut change.old, &mut change.new]);
                }
            }
        }
        AgentEvent::Ran { command, output, description, .. } => {
            let mut secrets = in_command(command, place);
            if mentions(command, SHOWS_FILES) && names_secrets_file(command) {
                secrets.extend(output.lines().filter_map(shown_value).map(str::to_owned).take(MAX_VALUES));
            }
            hide(&secrets, [command, output].into_iter().chain(description));
        }
        AgentEvent::Blocked { command, reason } => hide(&in_command(command, place), [command, reason]),
        AgentEvent::Launched { command }
        | AgentEvent::Interrupted { refused: Some(command) }
        | AgentEvent::Intends(Intent::Run(command)) => {
            hide(&in_command(command, place), [command]);
        }
        _ => {}
    }
}

/// Whether a file exists to hold secrets. A template for one, and source code about secrets, do not.
fn is_secrets_file(file: &str) -> bool {
    const NAMES: &[&str] = &[
        ".netrc", "_netrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".envrc", ".dev.vars", ".dockercfg",
        "kubeconfig",
    ];
    const EXTENSIONS: &[&str] =
        &["env", "pem", "key", "p8", "p12", "pfx", "jks", "keystore", "ppk", "tfvars", "tfstate"];
    const DATA: &[&str] = &["txt", "json", "yml", "yaml", "toml", "ini", "cfg", "conf", "properties", "xml", "csv"];
    const ABOUT: &[&str] = &[
        "secret", "secrets", "credential", "credentials", "creds", "password", "passwords", "passwd", "passphrase",
        "token", "apikey",
    ];
    let lower = file.to_ascii_lowercase();
    let name = path::file_name(&lower);
    let parts = || name.split(['.', '_', '-']);
    if parts().any(|part| ["example", "sample", "template", "dist", "schema", "pub"].contains(&part)) {
        return false;
    }
    let extension = name.trim_start_matches('.').rsplit_once('.').map(|(_, extension)| extension);
    let is_data = extension.is_none_or(|extension| DATA.contains(&extension));
    let in_folder = lower
        .rsplit(['/', '\\'])
        .skip(1)
        .any(|folder| ["secrets", ".secrets", "credentials", ".aws", ".kube", ".bundle"].contains(&folder));
    let is_workflow = lower.contains(".github/");
    NAMES.contains(&name)
        || name == ".env"
        || (name.starts_with(".env")
            && name[4..].starts_with(['.', '-', '_'])
            && !["js", "ts", "mjs", "cjs", "py", "md"].contains(&extension.unwrap_or_default()))
        || extension.is_some_and(|extension| EXTENSIONS.contains(&extension))
        || (name.starts_with("id_") && extension.is_none())
        || (is_data && !is_workflow && (in_folder || parts().any(|part| ABOUT.contains(&part))))
}

/// Whether a command mentions a secrets file. The word must have a `.` or `/`, since a bare `secrets` is more often a
/// subcommand.
fn names_secrets_file(command: &str) -> bool {
    let words = command.split(|c: char| c.is_whitespace() || "'\"<>=;|&()".contains(c));
    words.filter(|word| word.contains(['.', '/']) && !word.contains("://")).any(is_secrets_file)
}

/// The secrets that a command holds by itself, and those that it writes into files.
fn in_command(command: &str, place: &Place) -> Vec<String> {
    let own = find_secrets(command).into_iter().map(|secret| &command[secret]).filter(|secret| may_be_secret(secret));
    let mut secrets: Vec<String> = own.take(MAX_CHANGES).map(str::to_owned).collect();
    // Parsing the command a second time would slow every hook down.
    if mentions(command, &["sed ", "perl "]) || names_secrets_file(command) {
        for change in Script::read(&Redacted::new(command), place).changes.iter().take(MAX_CHANGES) {
            if is_secrets_file(&change.path) {
                let values =
                    change.old.lines().chain(change.new.lines()).map(|line| assigned(line).unwrap_or(line.trim()));
                secrets.extend(values.filter(|value| !value.starts_with(['#', '$', '.'])).map(str::to_owned));
            } else {
                secrets.extend(by_context(change, &change.path, place));
            }
        }
    }
    secrets
}

/// The value in `NAME=value` or `name: value`.
fn assigned(line: &str) -> Option<&str> {
    let (name, value) = line.split_once('=').or_else(|| line.split_once(": "))?;
    let is_name = !name.trim().trim_start_matches("export ").contains(' ');
    is_name.then(|| value.trim().trim_matches(['"', '\'', ',']))
}

/// The value to hide in an output line of a command that shows a secrets file. Other programs may have printed the
/// line, so it must look like `NAME=value` or like a secret.
fn shown_value(line: &str) -> Option<&str> {
    let is_variable = line
        .split_once('=')
        .is_some_and(|(name, _)| name.ends_with(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit()));
    let value = assigned(line).unwrap_or(line.trim());
    Some(value)
        .filter(|value| (is_variable && value.len() >= 8) || (!value.contains([' ', '/']) && may_be_secret(value)))
}

/// Finds the parts of a change that are secrets when read with the text around them in the file. The file may hold
/// either the old text or the new.
fn by_context(change: &FileChange, file: &str, place: &Place) -> Vec<String> {
    let sides = [change.new.as_str(), change.old.as_str()];
    // A diff comes with its own lines of context.
    if change.whole
        || change.line.is_some()
        || sides.iter().all(|side| side.is_empty() || side.len() > 4 * CONTEXT_BYTES)
    {
        return Vec::new();
    }
    let content = read(file, place).unwrap_or_default();
    let Some(found) = sides.into_iter().find(|side| !side.is_empty() && content.contains(side)) else {
        // The text is not in the file, so there is no context. Treat a lone word that could be a secret as one.
        let lone = sides.map(|side| side.trim().trim_matches(['"', '\'']));
        let is_value = |word: &&str| !word.contains([' ', '\n', '(', '=', '/', '.']) && may_be_secret(word);
        return lone.into_iter().filter(is_value).map(str::to_owned).collect();
    };
    let mut secrets = Vec::new();
    for (at, _) in content.match_indices(found).take(MAX_PLACES) {
        let end = at + found.len();
        let before = &content[content.ceil_char_boundary(at.saturating_sub(CONTEXT_BYTES))..at];
        let after = &content[end..content.floor_char_boundary(end + CONTEXT_BYTES)];
        for side in sides {
            let whole = [before, side, after].concat();
            let within = |secret: Range<usize>| {
                whole.get(secret.start.max(before.len())..secret.end.min(before.len() + side.len()))
            };
            secrets.extend(find_secrets(&whole).into_iter().filter_map(within).map(str::to_owned));
        }
    }
    secrets
}

fn read(file: &str, place: &Place) -> Option<String> {
    let file = file
        .strip_prefix("~/")
        .map_or_else(|| Path::new(&place.root).join(file), |below| Path::new(&place.home).join(below));
    file.metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_FILE_BYTES)?;
    std::fs::read_to_string(file).ok()
}

/// Replaces each secret wherever it is not a part of a longer word.
fn hide<'a>(secrets: &[String], texts: impl IntoIterator<Item = &'a mut String>) {
    let mut secrets: Vec<&str> =
        secrets.iter().map(String::as_str).filter(|it| it.len() >= SHORTEST_VALUE && !it.contains(MARK)).collect();
    secrets.sort_unstable_by_key(|secret| (std::cmp::Reverse(secret.len()), *secret));
    secrets.dedup();
    for text in texts {
        for secret in secrets.iter().filter(|secret| text.contains(**secret)).collect::<Vec<_>>() {
            let is_distinct = may_be_secret(secret);
            let (mut kept, mut done) = (String::new(), 0);
            for (at, _) in text.match_indices(secret) {
                let end = at + secret.len();
                if is_distinct
                    || !(text[..at].ends_with(char::is_alphanumeric) || text[end..].starts_with(char::is_alphanumeric))
                {
                    kept.extend([&text[done..at], MARK]);
                    done = end;
                }
            }
            *text = kept + &text[done..];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_of_secrets_are_told_from_their_templates_and_from_code() {
        for file in [
            ".env", "api/.env.production", "prod.env", "secrets/db.txt", "config/secrets.yml", "~/.aws/credentials",
            "tls.key",
        ] {
            assert!(is_secrets_file(file), "{file}");
        }
        for file in [
            ".env.example", "src/secrets/store.go", "env.ts", "src/auth/token.rs", "id_rsa.pub",
            ".github/workflows/secrets.yml",
        ] {
            assert!(!is_secrets_file(file), "{file}");
        }
    }
}
