//! Reads the value that stands at a place in the text, and tells what it looks like.

use std::ops::Range;

use super::MARK;
use super::entropy::{has_random_part, has_stray_digit};
use crate::text::opens_with;
use crate::text::terms::is_stop_word;

/// A value is judged by this much of it, which keeps the work linear on one long line.
pub const WINDOW: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Look {
    /// A variable, a call, a path, a type or a placeholder.
    Reference,
    /// Several words that read as a message.
    Sentence,
    /// Letters, perhaps joined as in `my-app` or `userName`.
    Words,
    Number,
    /// Letters with digits or symbols, as in a password that a person chose.
    Mixed,
    Random,
}

pub struct Value<'a> {
    source: &'a str,
    start: usize,
    pub text: &'a str,
    quote: Option<&'static str>,
}

/// At most `WINDOW` bytes from `start`.
pub fn ahead(text: &str, start: usize) -> &str {
    &text[start..text.floor_char_boundary(start + WINDOW)]
}

/// At most `WINDOW` bytes before `end`.
pub fn behind(text: &str, end: usize) -> &str {
    &text[text.ceil_char_boundary(end.saturating_sub(WINDOW))..end]
}

impl<'a> Value<'a> {
    pub fn at(source: &'a str, start: usize) -> Self {
        let rest = &source[start..];
        // Python's b"…" and C#'s @"…".
        let prefix = usize::from(opens_with(rest, &["b\"", "b'", "r\"", "r'", "u'", "N'", "@\"", "L\""]));
        let quotes = ["\"\"\"", "'''", "\\\"", "\"", "'", "`", "“"];
        let quote = quotes.into_iter().find(|quote| rest[prefix..].starts_with(quote));
        let start = start + quote.map_or(0, |quote| prefix + quote.len());
        Self { source, start, text: extent(ahead(source, start), quote), quote }
    }

    /// For a value whose ends are already known.
    pub fn literal(text: &'a str) -> Self {
        Self { source: text, start: 0, text, quote: Some("\"") }
    }

    pub fn start(&self) -> usize {
        self.start
    }

    pub fn is_quoted(&self) -> bool {
        self.quote.is_some()
    }

    /// All of it, however long.
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + extent(&self.source[self.start..], self.quote).len()
    }

    /// What follows it on its line.
    pub fn rest_of_line(&self) -> &'a str {
        let after = ahead(self.source, self.start + self.text.len());
        let after = after.strip_prefix(self.quote.unwrap_or_default()).unwrap_or(after);
        after.split(['\n', '\r']).next().unwrap_or_default()
    }

    pub fn look(&self) -> Look {
        let text = self.text;
        if is_placeholder(text) || (!self.is_quoted() && is_code(text)) {
            Look::Reference
        } else if text.contains(' ') && is_sentence(text) {
            Look::Sentence
        } else if text.bytes().all(|byte| byte.is_ascii_digit() || b"._-,".contains(&byte)) {
            Look::Number
        } else if has_random_part(text) {
            Look::Random
        } else if has_stray_digit(text) || text.trim_end_matches(['!', '?']).contains(|c| "!@#$%^&*+=~?".contains(c)) {
            Look::Mixed
        } else {
            Look::Words
        }
    }
}

fn extent<'a>(rest: &'a str, quote: Option<&str>) -> &'a str {
    let Some(quote) = quote else { return bare(rest) };
    let closing = if quote == "“" { "”" } else { quote };
    let is_end = |(at, c): &(usize, char)| {
        let closes = rest[*at..].starts_with(closing) && (quote.len() > 1 || !rest[..*at].ends_with('\\'));
        closes || (matches!(c, '\n' | '\r') && quote.len() < 3)
    };
    &rest[..rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at)]
}

/// Up to white space, a quote, a closing tag or the next `name=` of a list.
fn bare(rest: &str) -> &str {
    let starts_pair = |after: &str| {
        let name = after.bytes().take(32).take_while(|byte| byte.is_ascii_alphanumeric() || b"_- ".contains(byte));
        let length = name.count();
        length > 0 && after[length..].starts_with('=')
    };
    let is_end = |(at, c): &(usize, char)| match c {
        '"' | '\'' | '`' | '，' | '。' => true,
        ',' | ';' | '&' => starts_pair(&rest[at + 1..]),
        '<' => rest[at + 1..].starts_with('/'),
        '\\' => rest[at + 1..].starts_with(['n', 'r']),
        _ => c.is_whitespace(),
    };
    let word = &rest[..rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at)];
    if word.starts_with(MARK) { MARK } else { word.trim_end_matches([',', ';', '\\', ')', '}', ']', '.', ':']) }
}

fn is_placeholder(text: &str) -> bool {
    const NOTHING: &[&str] =
        &["true", "false", "null", "nil", "none", "undefined", "yes", "no", "on", "off", "redacted"];
    let is_variable = text.strip_prefix('$').is_some_and(|name| {
        let end = name.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(name.len());
        let is_one_case = name[..end] == name[..end].to_ascii_uppercase() || !has_stray_digit(&name[..end]);
        name.starts_with(['{', '(']) || (end > 0 && is_one_case && !name[end..].starts_with(['$', '!', '#', '@']))
    });
    let is_wrapped = |open: char, close: char| text.starts_with(open) && text.ends_with(close);
    let is_path = opens_with(text, &["/", "./", "../", "~/", "http://", "https://", "op://", "arn:", "file:", "env:"])
        && !has_random_part(text);
    let is_variable_name = text.contains('_') && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    text.chars().filter(|c| c.is_alphanumeric() && !matches!(c, 'x' | 'X')).count() < 3
        || is_variable
        || is_path
        || is_variable_name
        || is_wrapped('<', '>')
        || is_wrapped('{', '}')
        || is_wrapped('%', '%')
        || opens_with(text, &["<redacted", "[$", "{{", "%(", "#{", "\\$", "\\(", "your-", "your_", "<your"])
        || text.contains("${")
        || text.starts_with(MARK)
        // The quote closed a string, and opened none.
        || opens_with(text, &[" ", "; ", ", ", ") ", ");"])
        || (text.starts_with('+') && !has_random_part(text))
        || text.ends_with("...")
        || text.ends_with('…')
        || text.ends_with("***")
        || NOTHING.contains(&text.to_ascii_lowercase().as_str())
}

/// `settings.api_key`, `read_token(`, `Option<String>`, `&str`.
fn is_code(text: &str) -> bool {
    const KEYWORDS: &[&str] = &[
        "string", "str", "bytes", "int", "bool", "boolean", "number", "any", "unknown", "object", "await", "new",
        "async", "function", "lambda", "typeof", "self", "this", "some", "text", "varchar", "optional", "required",
        "void",
    ];
    let unprefixed = text.trim_start_matches(['&', '*', '!', '(', '[', ']', '{', '<', '.', '@', ':']);
    let is_path_char = |c: char| c.is_ascii_alphanumeric() || "_.:?".contains(c);
    let unprefixed = unprefixed.replace("->", ".").replace("!.", ".").replace("!(", "(").replace("![", "[");
    let (path, rest) = unprefixed.split_at(unprefixed.find(|c| !is_path_char(c)).unwrap_or(unprefixed.len()));
    let path = path.replace("::", ".");
    let is_name = |part: &str| part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !part.contains(':');
    if !path.trim_end_matches('.').split('.').all(is_name) || has_random_part(&path) {
        return false;
    }
    let is_called = rest.starts_with(['(', '[', '<', '{']) && (path.contains('.') || !has_stray_digit(&path));
    let ends_there = rest.chars().all(|c| "!)]}>,;".contains(c)) || rest.starts_with([')', ',']);
    let is_prefixed = !text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_') && !has_stray_digit(&path);
    is_called
        || (ends_there && (path.contains('.') || is_prefixed || KEYWORDS.contains(&path.to_ascii_lowercase().as_str())))
}

/// "Password is required", but not "correct horse battery staple".
pub fn is_sentence(text: &str) -> bool {
    const OF_MESSAGES: &[&str] = &[
        "a", "password", "token", "key", "secret", "invalid", "missing", "required", "failed", "error", "denied",
        "found", "set",
    ];
    let words = || text.split(' ').map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_ascii_lowercase());
    let telling = words().filter(|word| is_stop_word(word) || OF_MESSAGES.contains(&word.as_str())).count();
    // Recovery phrases of twelve words and more hold the odd common word.
    telling * 6 > words().count() && !has_random_part(text)
}
