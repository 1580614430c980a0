//! Secrets known by their shape or their place: vendor tokens, keys, URLs, headers and flags.

use std::ops::Range;

use crate::text::{Haystack, Pattern};

/// Keywords are in lower case. The group `secret`, or else the whole match, is hidden.
struct Shape {
    pattern: Pattern,
    /// Text around a secret, with the secret in two halves so that no scanner takes it for a real one.
    #[cfg(test)]
    example: [&'static str; 4],
}

macro_rules! shapes {
    ($($keywords:literal, $source:literal, $example:expr;)*) => {
        &[$(Shape {
            pattern: Pattern::new($keywords, $source),
            #[cfg(test)]
            example: $example,
        }),*]
    };
}

/// Each holds an unbroken run of at least `SHORTEST_TOKEN` token characters.
static TOKENS: &[Shape] = shapes! {
    "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", r"\b(?:gh[pousr]_\w{16,}|github_pat_\w{16,})",
        ["", "ghp_", "Zx81kQw7Lm20Pa93Vb64Nc75Td86Ye97Uf08", ""];
    "glpat-|gldt-|glrt-", r"\bgl(?:pat|dt|rt)-[\w-]{16,}", ["", "glpat-", "Zx81kQw7Lm20Pa93Vb64", ""];
    " sk-|\nsk-|\tsk-|=sk-|:sk-|\"sk-|'sk-|`sk-|(sk-|[sk-|,sk-|/sk-|>sk-", r#"(?:^|[ \t=:"'`(\[,/>])(?<secret>sk-[\w-]{18,})"#,
        ["key ", "sk-", "ant-api03-Zx81kQw7Lm20Pa93Vb64", ""];
    "k_live_|k_test_|whsec_", r"\b(?:[sr]k_(?:live|test)_|whsec_)\w{12,}", ["", "sk_live_", "Zx81kQw7Lm20Pa93Vb64", ""];
    "akia|asia", r"\bA[KS]IA[0-9A-Z]{16}\b", ["id ", "AKIA", "ZX81KQW7LM20PA93", ""];
    "aiza|ya29.|gocspx-", r"\b(?:AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,})",
        ["", "AIza", "Zx81kQw7Lm20Pa93Vb64Nc75Td86Ye97Uf0", ""];
    "xox|xapp-", r"\b(?:xox[abeprs]|xapp)-[\w-]{12,}", ["", "xoxb-", "1234567890-Zx81kQw7Lm20", ""];
    "hooks.slack.com/|/api/webhooks/", r"(?:hooks\.slack\.com/\w+/|/api/webhooks/)(?<secret>[\w/-]{20,})",
        ["https://hooks.slack.com/services/", "T01/B02/", "Zx81kQw7Lm20Pa93Vb64", ""];
    "npm_|hf_|gsk_|r8_", r"\b(?:npm|hf|gsk|r8)_[A-Za-z0-9]{30,}", ["", "npm_", "Zx81kQw7Lm20Pa93Vb64Nc75Td86Ye97Uf08", ""];
    "pypi-ag", r"\bpypi-Ag[\w-]{20,}", ["", "pypi-", "AgEIZx81kQw7Lm20Pa93Vb64Nc75", ""];
    "dop_v1_|shpat_|shpss_|dckr_pat_|lin_api_|sbp_|ntn_|pplx-|xai-|hvs.|dapi|age-secret-key-",
        r"\b(?:(?:dop_v1_|shpat_|shpss_|dckr_pat_|lin_api_|sbp_|ntn_|pplx-|xai-|hvs\.|AGE-SECRET-KEY-)[\w-]{24,}|dapi[0-9a-f]{32})",
        ["", "dckr_pat_", "Zx81kQw7Lm20Pa93Vb64Nc75Td8", ""];
    "sg.", r"\bSG\.[\w-]{16,}\.[\w-]{16,}", ["", "SG.", "Zx81kQw7Lm20Pa93Vb64Nc.Td86Ye97Uf08Zx81kQw7", ""];
    "eyj", r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*", ["", "eyJhbGciOiJIUzI1NiJ9", ".eyJzdWIiOiIxIn0.Zx81kQw7Lm20", ""];
};

static PLACES: &[Shape] = shapes! {
    "private key", r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:.*?-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----|[\w\s+/=\\:,-]*)",
        ["", "-----BEGIN RSA PRIVATE", " KEY-----\nMIIEow\nZx81\n-----END RSA PRIVATE KEY-----", "\nafter"];
    "authorization", r#"(?i)authorization\\?["']?[ \t]*[:=][ \t]*\\?["']?(?:(?:bearer|basic|token|digest|apikey)[ \t]+)?(?<secret>[\w+/=.~-]{8,})"#,
        ["curl -H 'Authorization: Basic ", "dXNl", "cjpwdw==", "' x"];
    "bearer ", r"\b[Bb]earer (?<secret>[\w+/=.~-]*\d[\w+/=.~-]{6,}|[\w+/=.~-]{20,})", ["Bearer ", "ab12", "cd34ef56", ""];
    "cookie:", r#"(?i)\bcookie:[ \t]*(?<secret>[\w.-]+=[^\n"']+)"#, ["Cookie: ", "sid=", "Zx81; a=b", ""];
    "curl ", r#"\bcurl [^\n|]*?(?:-u|--user)[ =]["']?[^\s:]+:(?<secret>[^\s"'$][^\s"']*)"#, ["curl -u me:", "hun", "ter2", " x"];
    "mysql|mariadb|sshpass ", r"(?:\b(?:mysql\w*|mariadb) (?:[^\n|]*? )?-p|\bsshpass -p ?)(?<secret>[^\s$]\S*)", ["mysql -u root -p", "hun", "ter2", " db"];
    " login ", r"\b(?:docker|podman|helm registry) login (?:[^\n|]*? )?-p (?<secret>[^\s$]\S*)", ["docker login -p ", "hun", "ter2", ""];
};

const SHORTEST_TOKEN: usize = 16;

pub fn find(text: &str, lower: &Haystack) -> Vec<Range<usize>> {
    let is_token_byte = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'/');
    let has_long_run = text.as_bytes().split(|byte| !is_token_byte(byte)).any(|run| run.len() >= SHORTEST_TOKEN);
    let mut secrets: Vec<Range<usize>> = url_passwords(text).collect();
    for shape in PLACES.iter().chain(if has_long_run { TOKENS } else { &[] }) {
        if shape.pattern.may_match(lower) {
            secrets.extend(shape.secrets(text));
        }
    }
    secrets
}

impl Shape {
    fn secrets<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        self.pattern.scan(text).map(|found| found.range_of("secret").unwrap_or_else(|| found.range()))
    }
}

/// The password in `scheme://user:password@host`, or a token that stands in for both.
fn url_passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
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
                (!user.contains('/') && !is_port && !password.starts_with('$')).then_some(user.len() + 1)?
            }
            None => (user_info.len() >= SHORTEST_TOKEN && !user_info.contains('/')).then_some(0)?,
        };
        (from < user_info.len()).then_some(start + from..start + user_info.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Redacted;

    #[test]
    fn every_shape_hides_its_example() {
        for shape in TOKENS.iter().chain(PLACES) {
            let [before, head, tail, after] = shape.example;
            let text = format!("{before}{head}{tail}{after}");
            let hidden = Redacted::new(&text);
            assert_eq!(*hidden, format!("{before}[redacted]{after}"));
            assert_eq!(Redacted::new(&hidden), hidden);
        }
    }

    #[test]
    fn keywords_never_hide_a_match() {
        let pieces = ["", " ", "\n", "=", "\"", "x", "é", "-", "(", "/", "Bearer ", "0", "."];
        let mut random = fastrand::Rng::with_seed(7);
        let shapes: Vec<&Shape> = TOKENS.iter().chain(PLACES).collect();
        for _ in 0..4000 {
            let example = shapes[random.usize(..shapes.len())].example.concat();
            let cut = example.floor_char_boundary(example.len() - random.usize(..8));
            let text =
                [pieces[random.usize(..pieces.len())], &example[..cut], pieces[random.usize(..pieces.len())]].concat();
            let lazy = find(&text, &Haystack::new(&format!("\n{}", text.to_ascii_lowercase())));
            for eager in shapes.iter().flat_map(|shape| shape.secrets(&text)) {
                assert!(lazy.contains(&eager), "{text:?}");
            }
        }
    }

    #[test]
    fn urls_lose_only_their_password() {
        for (url, expected) in [
            ("postgres://app:p@ss/w0rd@db:5432/x", "postgres://app:[redacted]@db:5432/x"),
            ("redis://:hunter2@cache", "redis://:[redacted]@cache"),
            ("https://0123456789abcdef0123@host/a.git", "https://[redacted]@host/a.git"),
            ("ssh://git@host/a.git", "ssh://git@host/a.git"),
            ("http://localhost:4873/@scope/name", "http://localhost:4873/@scope/name"),
        ] {
            assert_eq!(&*Redacted::new(url), expected);
        }
    }
}
