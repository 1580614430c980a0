//! Decides whether a value that goes with a telling name is a secret.
//!
//! These names are common in source code too. So the less the name and the syntax say, the more the value must look
//! like a secret: `token: string` and `api_key=settings.api_key` stay whole.

use super::entropy::{has_random_part, has_stray_digit, is_hex};
use super::names::{Kind, Name};
use super::value::{Look, Value, behind, is_sentence};
use crate::text::terms::{identifier_parts, is_stop_word};
use crate::text::{mentions, opens_with, path};

/// What ties a value to its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    /// `NAME=value`, `--name value`, `<name>value`: in these a bare word is a literal.
    Literal,
    /// `name = value`
    Equals,
    /// `name: value`
    Colon,
    /// `("name", value)`, `setName(value)`, `name value`
    Beside,
    /// "the name is value"
    Verb,
}

pub fn is_secret(text: &str, name: &Name, binding: Binding, value: &Value) -> bool {
    const LONG: usize = 16;
    let is_bound = matches!(binding, Binding::Literal | Binding::Equals | Binding::Colon);
    let is_literal = value.is_quoted() || binding == Binding::Literal;
    match (value.look(), name.kind) {
        (Look::Reference | Look::Sentence, _) => false,
        (Look::Number, Kind::Pin) => binding != Binding::Beside && value.text.len() >= 4 && !value.text.contains('.'),
        (_, Kind::Pin) => false,
        (_, Kind::Ambiguous | Kind::Likely) if value.text.contains(' ') => false,
        _ if binding != Binding::Literal && !value.is_quoted() && is_pair(value.text) => false,
        _ if !is_bound && is_something_else(name, binding, value.text) => false,
        (Look::Random, Kind::Ambiguous) => is_bound && value.text.len() >= LONG && !value.text.contains(':'),
        (Look::Mixed, Kind::Ambiguous) => {
            let is_set = binding == Binding::Literal && !value.is_quoted() || name.is_upper_case();
            is_bound && (is_opaque(value.text) || (is_set && is_chosen(value.text)))
        }
        (_, Kind::Ambiguous) => false,
        (Look::Random, _) => true,
        (Look::Mixed, _) if is_bound => is_literal || !names_a_variable(value),
        (Look::Mixed, Kind::Password) => value.text.len() >= 6 && has_stray_digit(value.text),
        (Look::Mixed, _) => {
            value.text.len() >= if binding == Binding::Verb { 8 } else { LONG } && has_stray_digit(value.text)
        }
        (Look::Number, Kind::Password) => binding != Binding::Beside && value.text.len() >= 4,
        (Look::Number, _) => binding != Binding::Beside && value.text.bytes().filter(u8::is_ascii_digit).count() >= 10,
        (Look::Words, Kind::Likely) => {
            let is_written_out = is_literal || (opens_line(text, name) && value.rest_of_line().is_empty());
            is_bound && is_written_out && is_made_up(value.text)
        }
        (Look::Words, _) => are_words_secret(text, name, binding, value),
    }
}

/// Whether plain words after a name that surely means a secret are one. They may instead be a variable or a message.
fn are_words_secret(text: &str, name: &Name, binding: Binding, value: &Value) -> bool {
    const STATES: &[&str] = &[
        "wrong", "incorrect", "correct", "invalid", "valid", "empty", "blank", "missing", "unset", "set", "absent",
        "present", "weak", "strong", "short", "long", "fine", "ok", "okay", "right", "bad", "good", "same",
        "different", "unknown", "optional", "mandatory", "necessary", "sent", "shown", "hidden", "visible", "secret",
        "secure", "safe", "null", "unbound", "command", "permission", "error", "eof", "passed", "failed", "here",
        "below", "above", "flag", "option", "argument", "value", "given", "required", "missing", "pending", "expired",
        "configured", "enabled", "disabled", "changed", "updated", "provided", "generated", "stored", "saved",
        "hashed", "encrypted", "masked",
    ];
    let lower = value.text.to_ascii_lowercase();
    let tail = value.rest_of_line().split(" #").next().unwrap_or_default().trim_end();
    let is_last = tail.is_empty() || opens_with(tail, &["\"", "'", "\\n"]);
    // In a message, a word like "expired" describes the password. On a line of configuration, it is the password.
    let is_setting = name.kind == Kind::Password && binding != Binding::Verb && is_last && opens_line(text, name);
    let is_participle = (lower.ends_with("ed") || lower.ends_with("ing")) && !is_setting;
    let is_state = is_stop_word(&lower) || STATES.contains(&lower.as_str()) || is_participle;
    match binding {
        _ if identifier_parts(value.text) == identifier_parts(name.text) => false,
        _ if is_made_up(value.text) && !lower.contains('-') && !is_state => true,
        Binding::Beside => {
            // A line of `.netrc`, or of a server's configuration.
            name.text == "password" && is_last && !is_state && behind(text, name.range.start).contains("login ")
        }
        Binding::Verb => {
            let ends_clause = is_last || tail.starts_with([',', '.']);
            let is_phrase = name.kind == Kind::Password && lower.matches([' ', '-']).count() >= 2;
            let follows_is = text[name.range.end..].starts_with(" is ");
            is_phrase || (name.kind == Kind::Password && follows_is && (value.is_quoted() || ends_clause && !is_state))
        }
        _ if value.is_quoted() => true,
        Binding::Literal if text[name.range.end..].starts_with(' ') && is_state => false,
        Binding::Literal => name.is_upper_case() || !(tail.starts_with([',', ')']) || is_identifier(value.text)),
        _ if is_identifier(value.text) && !name.is_upper_case() => false,
        _ if tail.starts_with([',', ';', ')']) || is_type(name, value) => false,
        _ if opens_line(text, name) && !is_last => {
            let is_phrase = tail.chars().all(|c| c.is_ascii_lowercase() || c == ' ');
            is_phrase && !is_sentence(&format!("{lower}{tail}"))
        }
        _ if is_state && lower != "secret" => false,
        _ if opens_line(text, name) => true,
        _ => binding == Binding::Colon && (name.is_upper_case() || (is_last && name.kind == Kind::Password)),
    }
}

/// `new_password`, `apiKey` and `SecretStr`, but not `hunter` or `my-secret`.
fn is_identifier(word: &str) -> bool {
    let parts = identifier_parts(word);
    let is_about_secrets = parts
        .iter()
        .any(|part| ["password", "token", "key", "secret", "pwd", "pw", "str", "string"].contains(&part.as_str()));
    !word.contains('-') && parts.len() > 1 && is_about_secrets && parts.len() <= 4
}

/// Whether the value is a type annotation, as in `privateKey: Uint8Array`.
fn is_type(name: &Name, value: &Value) -> bool {
    let is_camel_case = name.text.starts_with(char::is_lowercase) && name.text.contains(char::is_uppercase);
    is_camel_case && value.text.starts_with(char::is_uppercase)
}

/// Whether the value is a numbered variable, as `token2` is in `{ token: token2, … }`.
fn names_a_variable(value: &Value) -> bool {
    let stem = value.text.trim_end_matches(|c: char| c.is_ascii_digit());
    value.text.len() - stem.len() == 1
        && stem.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
        && value.rest_of_line().starts_with([',', ';', ')'])
        && mentions(&stem.to_ascii_lowercase(), &["key", "token", "secret", "password"])
}

/// The next `name=value` of a message or a call.
fn is_pair(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        let is_padding = word.ends_with('=') && (word.len().is_multiple_of(4) || has_random_part(name));
        !is_padding && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    })
}

/// A file, a commit, a redirection or a pattern, which only happens to follow the name.
fn is_something_else(name: &Name, binding: Binding, word: &str) -> bool {
    let may_be_commit =
        binding == Binding::Beside && name.kind < Kind::Password && !name.text.eq_ignore_ascii_case("bearer");
    let is_file = word.split(':').next().and_then(path::extension).is_some();
    (may_be_commit && is_hex(word) && matches!(word.len(), 7..=12 | 40))
        || (binding == Binding::Beside && !word.is_ascii())
        || word.contains(['|', '>', '\\', '{'])
        || word.contains("://")
        || is_file
}

/// Letters that make no single word and no identifier: `mysupersecretvalue`, `not-a-real-one`.
fn is_made_up(word: &str) -> bool {
    const LONGEST_COMMON_WORD: usize = 14;
    let is_lower_case = word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    is_lower_case && word.len() > LONGEST_COMMON_WORD && word.matches('-').count() != 1
}

/// Long, with a number or a symbol that no identifier would have: `Summer2024!`, `not-real-0042`.
fn is_chosen(word: &str) -> bool {
    let has_number = word.bytes().filter(u8::is_ascii_digit).count() >= 3;
    let has_symbol = word.contains(['!', '@', '#', '$', '%', '&']);
    word.len() >= 12 && has_stray_digit(word) && (has_number || has_symbol) && !word.contains(['/', '.', ' ', ':'])
}

/// A long unbroken run of letters and digits.
fn is_opaque(word: &str) -> bool {
    let is_long_mix = |run: &str| run.len() >= 16 && run.bytes().filter(u8::is_ascii_digit).count() >= 3;
    word.split(|c: char| !c.is_ascii_alphanumeric()).any(is_long_mix)
}

/// Whether only indentation, a bullet or the rest of a dotted key stands before it.
pub fn opens_line(text: &str, name: &Name) -> bool {
    let line = behind(text, name.range.start).rsplit('\n').next().unwrap_or_default();
    let lead = line.trim_start_matches([' ', '\t', '-', '+', '*', '#', '"', '\'']);
    lead.is_empty() || (lead.ends_with('.') && !lead.contains(' ') && !opens_with(lead, &["self.", "this."]))
}
