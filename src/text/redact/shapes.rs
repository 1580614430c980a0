//! Secrets known by their place: in a key block, a URL, a cookie, or a program's fixed argument.

use std::ops::Range;

use super::entropy::has_stray_digit;
use super::value::{Look, Value, behind};
use crate::text::{Haystack, Pattern};

/// Keywords are in lower case, and rare, since a pattern is compiled when one is seen.
/// The group `secret` is hidden unless it is a reference; without that group, the whole match.
struct Shape {
    pattern: Pattern,
    /// Text with its secret between `«` and `»`.
    #[cfg(test)]
    example: &'static str,
}

macro_rules! shapes {
    ($($keywords:expr, $source:literal, $example:expr;)*) => {
        &[$(Shape {
            pattern: Pattern::new(&$keywords, $source),
            #[cfg(test)]
            example: $example,
        }),*]
    };
}

static SHAPES: &[Shape] = shapes! {
    ["private key-----", "private key block-----"],
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:[^-]|-{1,4}[^-])*-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----[\w\s+/=\\:,-]*",
        concat!("«-----BEGIN RSA PRIVATE", " KEY-----\nfake\n-----END RSA PRIVATE KEY-----»\nafter");
    ["private key-----"], r"^(?:[ \t]*[A-Za-z0-9+/=]+\r?\n)+[ \t]*-----END [A-Z0-9 ]*PRIVATE KEY-----",
        "cut:\n«fake\nfake\n-----END PRIVATE KEY-----»";
    ["private-lines:"], r"Private-Lines: \d+\s+(?<secret>(?:[A-Za-z0-9+/=]{16,}\s*)+)", "Private-Lines: 1\n«fake0fake0fake0fake0»";
    ["hooks.slack.com/", "/api/webhooks/", "webhook.office.com/", "hooks.zapier.com/"],
        r"(?:hooks\.(?:slack|zapier)\.com/\w+/|/api/webhooks/|webhook\.office\.com/\w+/)(?<secret>[\w/@-]{16,})",
        "https://hooks.slack.com/services/«T00/B00/fake0fake0fake0»";
    ["cookie: ", "--cookie ", "-b '", "-b \""], r#"(?:(?i:\bcookie): |--cookie ["']?|-b ["'])(?<secret>[\w.-]+=[^\n"']+)"#, "Cookie: «sid=fake; a=b»";
    ["$2a$", "$2b$", "$2y$", "$apr1$", "$argon2", "$6$", "$5$", "$y$"], r"\$(?:2[aby]|apr1|argon2\w+|[56y])\$[\w./$=,+]{16,}", "me:«$apr1$fake0fake$fake0fake»";
    ["identified by", "identified with"], r#"(?:IDENTIFIED (?:WITH \w+ )?BY \\?["']?|identified (?:with \w+ )?by ')(?<secret>[^\s"';\\]+)"#, "CREATE USER a IDENTIFIED BY '«fake»';";
    ["-stdin", "--with-token", "chpasswd", "sudo -s", "passwd ", "secret put", "secret create", "secret set", "kinit"],
        r#"\b(?:echo|printf)(?: -n| ["']%s\S*)? ["']?(?:\w+:)?(?<secret>[^\s"'|]+)["']? *\|[^|\n]*(?:-stdin|--with-token|passwd|sudo -S|secret (?:put|create|set)|kinit)"#,
        "echo «fake» | docker login --password-stdin";
    ["-stdin <<<", "--with-token <<<"], r#"(?:-stdin|--with-token) <<< *["']?(?<secret>[^\s"']+)"#, "gh auth login --with-token <<< «fake»";
    ["htpasswd -"], r#"\bhtpasswd (?:-\w*n\w* |(?:-\w+ )+\S+ )\S+ ["']?(?<secret>[^\s"'|>]+)"#, "htpasswd -bc users me «fake»";
    ["rabbitmqctl ", "vault login ", "cargo login ", "wandb login ", "add-authtoken ", "securestring ", "net user ", "wpa_passphrase "],
        r#"(?:(?:rabbitmqctl (?:add_user|change_password)|net user|wpa_passphrase) \S+|(?:vault|cargo|wandb) login|add-authtoken|-SecureString(?: -String)?) ["']?(?<secret>[^\s"'-][^\s"']*)"#,
        "rabbitmqctl add_user me «fake»";
    ["sqlplus ", "expdp ", "impdp ", "jdbc:oracle"], r"(?:(?:sqlplus|expdp|impdp) (?:-\w+ )*|jdbc:oracle:\w+:)\w+/(?<secret>[^\s@]+)", "sqlplus me/«fake»@db";
    ["auth=(", "auth = (", "basicauth(", "credential(", "credentials(", ".login(", "getconnection(", "authentication("],
        r#"(?i)(?:auth ?= ?|basicauth|credentials?|login|getconnection|authentication)\((?:[^(),\n]+, *){1,2}["'](?<secret>[^"'\n]+)["'](?:\)|\.toChar)"#,
        "get(url, auth=('me', '«fake»'))";
    [":543", ":6432:", ":*:", "pgpass"], r"^[\w.*-]+:(?:\d+|\*):[\w*-]+:[\w*-]+:(?<secret>\S+)$", "db:5432:app:me:«fake»";
    ["\"root\",", "'root',", "\"admin\",", "'admin',"], r#"[(,] ?["'](?:root|admin)["'], *["'](?<secret>[^"'\s]*[0-9!@#$%][^"'\s]*)["'][,)]"#,
        "connect(host, 'root', '«fake1»')";
    [" /p ", "/p:", "/user:"], r#"(?:(?:signtool|freerdp)[^\n]* /p[ :]|net use [^\n]*/user:\S+ )["']?(?<secret>[^\s"'/][^\s"']*)"#, "signtool sign /p «fake» a.exe";
    ["%3a%2f%2f"], r"(?i)%3A%2F%2F[\w.-]*%3A(?<secret>[^\s&]+)%40", "url=postgres%3A%2F%2Fme%3A«fake»%40db";
    ["acl setuser", "-server community "], r"(?:(?i:acl setuser) [^\n>]*>|-server community )(?<secret>\S+)", "ACL SETUSER me on >«fake»";
};

pub fn find(text: &str, lower: &Haystack) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = url_passwords(text).chain(passwords_before_a_host(text)).collect();
    for shape in SHAPES.iter().filter(|shape| shape.pattern.may_match(lower)) {
        for found in shape.pattern.scan(text) {
            match found.range_of("secret") {
                Some(secret) if is_reference(&text[secret.clone()]) => {}
                secret => secrets.push(secret.unwrap_or_else(|| found.range())),
            }
        }
    }
    if lower.contains("kind: secret") {
        secrets.extend(kubernetes_data(text));
    }
    secrets
}

fn is_reference(value: &str) -> bool {
    Value::literal(value).look() == Look::Reference
}

/// The password in `scheme://user:password@host`, or a token that stands in for both.
fn url_passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
    const SHORTEST_TOKEN: usize = 16;
    memchr::memchr_iter(b':', text.as_bytes()).filter(|at| text[*at..].starts_with("://")).filter_map(|at| {
        let start = at + "://".len();
        let rest = &text[start..text.floor_char_boundary(start + 512)];
        let url = rest.split(|c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '`')).next()?;
        // A password may hold `@` or `/`, so the host follows the last `@` that starts no path segment.
        let (host, _) = url.rmatch_indices('@').find(|(at, _)| !url[..*at].ends_with('/'))?;
        let user_info = &url[..host];
        let from = match user_info.split_once(':') {
            Some((user, password)) => {
                let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
                let is_token_first = password == "x-oauth-basic" || password.is_empty();
                let from = if is_token_first { 0 } else { user.len() + 1 };
                (!user.contains('/') && !is_port && !is_reference(&user_info[from..])).then_some(from)?
            }
            None => {
                let is_token = user_info.len() >= SHORTEST_TOKEN && !user_info.contains('/');
                (is_token && !is_reference(user_info)).then_some(0)?
            }
        };
        Some(start + from..start + user_info.len())
    })
}

/// `user:password@tcp(db)` and `user:password@db:5432`, which have no scheme.
fn passwords_before_a_host(text: &str) -> impl Iterator<Item = Range<usize>> {
    memchr::memchr_iter(b'@', text.as_bytes()).filter_map(|at| {
        let host = &text[at + 1..];
        let word = behind(text, at).rsplit([' ', '\t', '\n', '"', '\'', '`', '=', '(']).next()?;
        let (user, password) = word.split_once(':')?;
        let is_user = user.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let is_socket = host.starts_with("tcp(") || host.starts_with("unix(");
        // Packages and images are named `npm:name@1.2` and `name:tag@sha256:…`.
        let is_host = host.starts_with(|c: char| c.is_ascii_alphabetic())
            && !["sha256", "latest", "npm"].iter().any(|word| host.starts_with(word))
            && !password.contains(['/', ':', '.'])
            && password.len() >= 6
            && has_stray_digit(password);
        (is_user && user != "mailto" && (is_socket || is_host) && !is_reference(password))
            .then(|| at - password.len()..at)
    })
}

/// Every value under `data` or `stringData` in a manifest of a Secret.
fn kubernetes_data(text: &str) -> Vec<Range<usize>> {
    let (mut secrets, mut end, mut data_indent) = (Vec::new(), 0, None);
    for line in text.split_inclusive('\n') {
        end += line.len();
        let indent = line.len() - line.trim_start().len();
        if matches!(line.trim(), "data:" | "stringData:") {
            data_indent = Some(indent);
        } else if data_indent.is_none_or(|data| indent <= data) {
            data_indent = None;
        } else if let Some((_, rest)) = line.split_once(": ") {
            let value = Value::at(text, end - rest.len());
            if value.look() != Look::Reference {
                secrets.push(value.range());
            }
        }
    }
    secrets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_finds_its_example_by_its_keywords() {
        for shape in SHAPES {
            let text = shape.example.replace(['«', '»'], "");
            assert!(shape.pattern.may_match(&Haystack::new(&text.to_ascii_lowercase())), "{text}");
            let found = shape.pattern.scan(&text).next().expect(shape.example);
            let secret = found.range_of("secret").unwrap_or_else(|| found.range());
            assert_eq!(Some(&text[secret]), shape.example.split(['«', '»']).nth(1));
        }
    }
}
