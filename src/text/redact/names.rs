//! Names that announce a secret: `DB_PASSWORD`, `apiKey`, `--token`, "API key".

use std::ops::Range;

use crate::text::terms::identifier_parts;
use crate::text::{Haystack, opens_with};

/// Found anywhere in a name.
const KEYWORDS: &[&str] =
    &["secret", "token", "pass", "key", "cred", "auth", "pwd", "mnemonic", "kennwort", "wachtwoord", "senha", "login"];
/// Found only where a word ends, since `path` and `signal` are everywhere.
const SHORT_KEYWORDS: &[&str] = &[
    "pw", "pat", "pin", "psk", "otp", "dsn", "sig", "signature", "salt", "pepper", "jwt", "bearer", "cookie", "sessid",
    "sessionid", "phrase", "seed", "webhook", "code", "hmac", "community",
];
/// "Password" in scripts that have no identifiers.
const TRANSLATIONS: &[&str] = &["contraseña", "пароль", "密码", "密碼", "密钥", "パスワード", "비밀번호"];
/// A name that ends with one of these holds something about a secret, and not the secret: `TOKEN_FILE`, `key_id`.
pub const ABOUT_A_SECRET: &[&str] = &[
    "file", "files", "path", "dir", "uri", "name", "names", "id", "ids", "type", "kind", "count", "length", "len",
    "limit", "endpoint", "ttl", "expiry", "expires", "expiration", "timeout", "enabled", "required", "stdin", "error",
    "errors", "field", "size", "usage", "budget", "prefix", "env", "var", "arn", "ref", "policy", "mode", "method",
    "provider", "version", "format", "pattern", "regex", "label", "address", "rounds", "algorithm", "helper", "store",
    "domain", "host", "port", "user", "username", "email", "scope", "scopes", "at", "ms", "seconds", "days",
    "fingerprint", "sock", "backends", "handle",
];
const LONGEST_NAME: usize = 80;

/// How much a name says about its value, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Mostly something else, as `key` and `signature` are.
    Ambiguous,
    /// A secret only if it is a number: `PIN`, `otp`.
    Pin,
    /// As often a variable or a word in a message as a secret: `token`, `credentials`.
    Likely,
    Secret,
    /// Chosen by a person, so it may be a plain word or a number.
    Password,
}

pub struct Name<'a> {
    pub text: &'a str,
    pub range: Range<usize>,
    pub kind: Kind,
}

impl Name<'_> {
    /// Spelled like an environment variable.
    pub fn is_upper_case(&self) -> bool {
        is_upper_case(self.text)
    }
}

fn is_upper_case(name: &str) -> bool {
    name.is_ascii() && !name.contains(|c: char| c.is_ascii_lowercase())
}

/// Every such name, in order. `lower` is the text in ASCII lower case.
pub fn find<'a>(text: &'a str, lower: &Haystack) -> Vec<Name<'a>> {
    let bytes = text.as_bytes();
    let mut keywords: Vec<Range<usize>> = Vec::new();
    let translations = if text.is_ascii() { &[] } else { TRANSLATIONS };
    for (list, may_go_on) in [(KEYWORDS, true), (SHORT_KEYWORDS, false), (translations, true)] {
        for word in list.iter().filter(|word| lower.may_contain(word)) {
            let places = memchr::memmem::find_iter(lower.text.as_bytes(), word).map(|at| at..at + word.len());
            keywords.extend(places.filter(|it| may_go_on || !bytes.get(it.end).is_some_and(u8::is_ascii_lowercase)));
        }
    }
    keywords.sort_unstable_by_key(|keyword| keyword.start);

    let (mut names, mut done) = (Vec::new(), 0);
    for keyword in keywords {
        if keyword.start < done {
            continue;
        }
        let (range, kind) = if text[keyword.clone()].is_ascii() {
            let range = identifier_around(bytes, keyword.start);
            (range.clone(), kind_of(&text[range.clone()], word_before(text, range.start)))
        } else {
            (keyword, Some(Kind::Password))
        };
        done = range.end;
        // Test runners print `PASS`, so it counts as a name only before `=`.
        let kind = kind.filter(|_| &text[range.clone()] != "PASS" || text[done..].starts_with('='));
        names.extend(kind.map(|kind| Name { text: &text[range.clone()], range, kind }));
    }
    names
}

fn identifier_around(bytes: &[u8], at: usize) -> Range<usize> {
    let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let (before, after) = bytes.split_at(at);
    let mut start = at - before.iter().rev().take(LONGEST_NAME).take_while(in_name).count();
    if start < at && bytes[..start].ends_with(b"\\") && bytes[start] == b'n' {
        start += 1;
    }
    start..at + after.iter().take(LONGEST_NAME).take_while(in_name).count()
}

/// The `API` of "API key" and the `db` of `db.pass`.
pub fn word_before(text: &str, at: usize) -> &str {
    let Some(before) = text[..at].strip_suffix([' ', '.']) else { return "" };
    let letters = before.bytes().rev().take(LONGEST_NAME).take_while(u8::is_ascii_alphabetic).count();
    &before[before.len() - letters..]
}

fn kind_of(name: &str, word_before: &str) -> Option<Kind> {
    const NOT_SECRET: &[&str] = &[
        "max", "min", "num", "total", "next", "page", "has", "is", "no", "public", "pub", "publishable", "cache",
        "primary", "foreign", "sort", "partition", "idempotency", "eos", "bos", "pad", "unk", "cancellation",
        "continuation",
    ];
    const VARIANTS: &[&str] = &[
        "prod", "production", "live", "dev", "development", "staging", "stage", "test", "local", "old", "new", "value",
        "base", "data", "plain", "raw", "str", "string", "hex", "b", "current", "previous", "backup",
    ];
    let mut parts = identifier_parts(name);
    for part in &mut parts {
        part.truncate(part.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    }
    parts.retain(|part| !part.is_empty());
    let word_before = word_before.to_ascii_lowercase();
    let is_explicit = is_upper_case(name) || opens_with(name, &["-", "X-", "x-"]);
    let kinds = parts.iter().enumerate().filter_map(|(at, word)| {
        let qualifier = if at == 0 { &word_before } else { &parts[at - 1] };
        let suffix = &parts[at + 1..];
        let kind = kind_of_word(word, qualifier, at > 0, is_explicit)?;
        if NOT_SECRET.contains(&qualifier.as_str()) || suffix.iter().any(|word| ABOUT_A_SECRET.contains(&word.as_str()))
        {
            None
        } else if suffix.iter().all(|word| VARIANTS.contains(&word.as_str())) {
            Some(kind)
        } else if suffix.iter().any(|word| word == "url") {
            Some(Kind::Ambiguous)
        } else {
            Some(kind.min(if is_upper_case(name) { Kind::Likely } else { Kind::Ambiguous }))
        }
    });
    kinds.max().filter(|_| !name.starts_with(|c: char| c.is_ascii_digit()))
}

/// `is_explicit`: the name is a variable of the environment or a flag, where a bare `token` means what it says.
fn kind_of_word(word: &str, qualifier: &str, is_joined: bool, is_explicit: bool) -> Option<Kind> {
    const KEYS: &[&str] = &[
        "api", "access", "private", "secret", "signing", "encryption", "master", "license", "licence", "auth",
        "account", "client", "app", "application", "service", "deploy", "ssh", "session", "admin", "subscription",
        "shared", "preshared", "hmac", "consumer", "role", "priv", "unseal", "recovery", "activation",
    ];
    const TOKENS: &[&str] = &[
        "api", "access", "auth", "refresh", "bearer", "bot", "personal", "session", "security", "secret", "private",
        "admin", "deploy", "oauth", "github", "gitlab", "slack", "npm", "vault",
    ];
    const PASSWORDS: &[&str] = &[
        "db", "database", "user", "admin", "root", "smtp", "mail", "ftp", "ssh", "redis", "mysql", "pg", "sql", "ldap",
        "proxy", "login", "sudo", "become", "key", "store", "wifi",
    ];
    const JOINED_PASSWORDS: &[&str] = &[
        "requirepass", "masterauth", "storepass", "keypass", "deststorepass", "srcstorepass", "sshpass", "pgpass",
        "dbpass", "dbpwd", "rootpw", "bindpw", "passin", "passout",
    ];
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    let key_of = |word: &str| word.strip_suffix("key").is_some_and(|kind| KEYS.contains(&kind));
    Some(match word {
        _ if ends_with(&["password", "passwd", "passphrase", "passcode", "passwort"]) => Kind::Password,
        _ if JOINED_PASSWORDS.contains(&word)
            || ["mnemonic", "kennwort", "wachtwoord", "senha", "passe"].contains(&word) =>
        {
            Kind::Password
        }
        "phrase" if ["seed", "recovery", "pass", "secret"].contains(&qualifier) => Kind::Password,
        "pass" | "pwd" | "pw" if PASSWORDS.contains(&qualifier) || (is_explicit && is_joined) => Kind::Password,
        "pwd" | "pw" | "psk" => Kind::Password,
        _ if word.ends_with("pass")
            && !ends_with(&["bypass", "compass", "encompass", "surpass", "subpass", "renderpass"]) =>
        {
            Kind::Likely
        }
        "pin" | "otp" => Kind::Pin,
        "key" | "keys" if KEYS.contains(&qualifier) => Kind::Secret,
        "key" if is_explicit && is_joined => Kind::Likely,
        "hmac" if is_explicit => Kind::Likely,
        "login" | "hmac" | "community" => Kind::Ambiguous,
        "token" if is_explicit || TOKENS.contains(&qualifier) => Kind::Secret,
        _ if ends_with(&["secret", "apikey"]) || key_of(word) => Kind::Secret,
        _ if ends_with(&["token", "credential", "credentials"])
            || ["creds", "cred", "authorization", "bearer"].contains(&word) =>
        {
            Kind::Likely
        }
        "auth" | "pat" | "salt" | "pepper" | "jwt" | "dsn" | "cookie" if is_explicit || word == "auth" => Kind::Likely,
        "code" if ["recovery", "backup", "access", "auth", "authorization"].contains(&qualifier) => Kind::Likely,
        "pubkey" | "publickey" => return None,
        "key" | "tokens" | "secrets" | "passwords" | "pat" | "salt" | "pepper" | "jwt" | "sig" | "signature"
        | "cookie" | "seed" | "webhook" | "sessionid" | "jsessionid" | "phpsessid" => Kind::Ambiguous,
        _ if ends_with(&["key"]) => Kind::Ambiguous,
        _ => return None,
    })
}
