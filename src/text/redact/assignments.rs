//! Secrets known by the name they are assigned to, in shell, JSON, YAML, `.env` and flag spelling.
//!
//! These names are common in source code too, so this scanner must be cheap and must leave
//! `token: string` or `password = read_password()` alone.

use std::ops::Range;

use crate::text::terms::identifier_parts;
use crate::text::{Haystack, listed, opens_with};

const KEYWORDS: [&str; 9] = ["secret", "token", "pass", "pwd", "key", "credential", "auth", "dsn", "signature"];
const LONGEST_NAME: usize = 80;

/// `lower` is the text in lower case, after a line break.
pub fn find(text: &str, lower: &Haystack) -> Vec<Range<usize>> {
    let mut keywords: Vec<usize> = Vec::new();
    for word in KEYWORDS.into_iter().filter(|word| lower.contains(word)) {
        keywords.extend(memchr::memmem::find_iter(&lower.text.as_bytes()[1..], word));
    }
    keywords.sort_unstable();
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for at in keywords {
        if secrets.last().is_none_or(|last| last.end <= at) {
            secrets.extend(value_of(text, name_around(text, at)));
        }
    }
    secrets
}

fn name_around(text: &str, at: usize) -> Range<usize> {
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let (before, after) = text.as_bytes().split_at(at);
    let start = at - before.iter().rev().take(LONGEST_NAME).take_while(|byte| in_name(byte)).count();
    start..at + after.iter().take(LONGEST_NAME).take_while(|byte| in_name(byte)).count()
}

fn is_secret_name(name: &str) -> bool {
    const ABOUT_A_SECRET: &str = "file path dir url uri name id type kind count length len limit header endpoint \
        ttl expiry timeout enabled required stdin error field";
    const KINDS_OF_KEY: &str = "api access private secret signing encryption master license auth account client app \
        service deploy ssh session admin";
    let shouted = !name.contains(|c: char| c.is_ascii_lowercase());
    let parts = identifier_parts(name);
    let Some((last, rest)) = parts.split_last() else { return false };
    if listed(ABOUT_A_SECRET, last) || name.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let is_secret_word = |word: &String| {
        let endings = ["secret", "token", "password", "passwd", "passphrase", "apikey", "credential", "credentials"];
        endings.iter().any(|ending| word.ends_with(ending))
    };
    match last.as_str() {
        "key" => rest.last().is_some_and(|kind| {
            listed(KINDS_OF_KEY, kind) || (shouted && !listed("cache primary foreign sort partition", kind))
        }),
        "pass" | "pwd" | "auth" | "dsn" | "signature" => {
            !rest.is_empty() && (shouted || last == "pass" || name.contains('-'))
        }
        _ => is_secret_word(last) || rest.iter().any(|word| is_secret_word(word) && (shouted || word != "token")),
    }
}

/// Where the secret assigned to the name stands.
fn value_of(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let after_name = text[name.end..].trim_start_matches(['\\', '"', '\'', ']']);
    let spaced = after_name.trim_start_matches([' ', '\t']);
    let is_flag = text[name.clone()].starts_with("--");
    let operator = match [":=", "=>", "==", "::", "=", ":"].into_iter().find(|operator| spaced.starts_with(operator)) {
        Some("==" | "::") => return None,
        Some(operator) => operator,
        None if is_flag && spaced.len() < after_name.len() && !spaced.starts_with(['-', '<']) => "",
        None => return None,
    };
    if !is_secret_name(&text[name.clone()]) {
        return None;
    }
    let value = spaced[operator.len()..].trim_start_matches([' ', '\t']);
    let start = text.len() - value.len();
    let line = value.split(['\n', '\r']).next()?;
    let is_reference = |value: &str| value.is_empty() || opens_with(value, "$|[redacted]|{{|%(");

    if let Some(quote) = ["\\\"", "\"", "'", "`"].into_iter().find(|quote| line.starts_with(quote)) {
        let inner = quoted(&line[quote.len()..], quote);
        return (!is_reference(inner)).then(|| start + quote.len()..start + quote.len() + inner.len());
    }
    if operator == ":" && listed("| |- > >-", line.trim_end()) {
        return yaml_block(text, name.start, start + line.len());
    }
    let word = line
        .split(|c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '`'))
        .next()?
        .trim_end_matches([',', ';', '\\']);
    if is_reference(word) {
        return None;
    }
    let shouted = !text[name.clone()].contains(|c: char| c.is_ascii_lowercase());
    let is_shell = start == name.end + 1 && operator == "=";
    if (is_shell && (shouted || !word.contains('('))) || operator.is_empty() {
        return Some(start..start + word.len());
    }
    if looks_like_code(word) {
        return None;
    }
    let opens_line =
        text[..name.start].trim_end_matches([' ', '\t', '-']).chars().next_back().is_none_or(|c| c == '\n');
    if opens_line && operator == ":" && !line.trim_end().ends_with([',', ';']) {
        return Some(start..start + line.trim_end().len());
    }
    let ends_line = word.len() == line.trim_end().len();
    let plain_word = word.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '_' | '.'));
    (shouted || !plain_word || (ends_line && !word.contains('.'))).then(|| start..start + word.len())
}

fn quoted<'a>(rest: &'a str, quote: &str) -> &'a str {
    let closing = rest.match_indices(quote).find(|(at, _)| quote.len() > 1 || !rest[..*at].ends_with('\\'));
    closing.map_or(rest, |(at, _)| &rest[..at])
}

/// The lines after `name: |` that are indented further than the name.
fn yaml_block(text: &str, name_start: usize, line_end: usize) -> Option<Range<usize>> {
    let indent = name_start - text[..name_start].rfind('\n').map_or(0, |at| at + 1);
    let start = line_end + text[line_end..].find('\n')? + 1;
    let inside = |line: &&str| line.len() - line.trim_start_matches(' ').len() > indent;
    let block =
        &text[start..start + text[start..].split_inclusive('\n').take_while(inside).map(str::len).sum::<usize>()];
    let secret = block.trim();
    let from = start + block.len() - block.trim_start().len();
    (!secret.is_empty()).then(|| from..from + secret.len())
}

fn looks_like_code(word: &str) -> bool {
    const TYPES: &str = "string String str bytes int bool boolean number any true false True False null nil None \
        undefined await new SecretStr Token";
    let word = word.trim_end_matches([')', '}', '?']);
    word.len() < 3 || word.contains(['(', '<', '[', '{']) || word.starts_with(['&', '*']) || listed(TYPES, word)
}

#[cfg(test)]
mod tests {
    use crate::text::Redacted;

    #[test]
    fn assigned_secrets_are_hidden_in_every_spelling() {
        for (before, secret, after) in [
            ("PAYMENT_SECRET=", "hunter", " make test"),
            ("export DB_PASS='", "two words", "'"),
            ("PGPASSWORD=", "p(w)d", " psql"),
            ("STRIPE_KEY = ", "abc", ""),
            (r#"{"apiKey": ""#, r#"a\"b"#, r#"", "x": 1}"#),
            (r#"{\"client_secret\":\""#, "abc", r#"\"}"#),
            ("db:\n  password: ", "correct horse", "\n  user: app"),
            ("private_key: |\n  ", "line1\n  line2", "\nnext: 1"),
            ("got PAYMENT_SECRET: ", "abcdef", " from env"),
            ("deploy --token ", "abcdef", " --yes"),
            ("-H 'X-Api-Key: ", "ab12cd", "'"),
            ("//registry/:_authToken=", "abcdef", ""),
            ("aws_secret_access_key = ", "wJal/K7MD", ""),
            ("SECRET_KEY_BASE=", "abcdef", ""),
            ("env[\"API_TOKEN\"] = \"", "abcdef", "\""),
        ] {
            let hidden = Redacted::new(&format!("{before}{secret}{after}"));
            assert_eq!(*hidden, format!("{before}[redacted]{after}"));
            assert_eq!(Redacted::new(&hidden), hidden);
        }
    }

    #[test]
    fn prose_and_code_survive() {
        for text in [
            "rotate the API token",
            "fn login(token: &str, password: String)",
            "input_tokens: number; max_tokens=100",
            "let token = read_token();",
            "TOKEN_FILE=/run/token API_KEY=$KEY",
            "SyntaxError: Unexpected token: }",
            "--- PASS: TestLogin (0.01s)",
            "error: 1Password: failed to fill whole buffer",
            "if token == expected { auth::token::check() }",
        ] {
            assert_eq!(&*Redacted::new(text), text);
        }
    }
}
