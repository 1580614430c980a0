//! Finds the words that look like a password or a key, and says how much.

use std::ops::Range;

use super::entropy::{has_random_part, has_stray_digit, is_hex, is_uuid, runs};
use crate::text::terms::identifier_parts;
use crate::text::{mentions, opens_with, path};

const SHORTEST: usize = 8;
/// A longer word is judged by this much of it.
const LONGEST: usize = 128;

/// From least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// A UUID, which is nearly always an id.
    Uuid,
    /// `swordfish99` or 32 hexadecimal digits, which could as well be a user's name or a checksum.
    Faint,
    /// `k9Vw2mXr7LqT`, which could be the id of a request.
    Generated,
    /// `Summer2024`, which could be a product or an account.
    Chosen,
    /// `Summer2024!` and `Tr0ut-Ladder-91`, which are hardly ever anything else.
    Unmistakable,
}

pub fn candidates(text: &str) -> impl Iterator<Item = (Range<usize>, Likeness)> {
    let in_word = |byte: u8| {
        byte.is_ascii_graphic()
            && !matches!(byte, b'"' | b'\'' | b'`' | b'=' | b':' | b',' | b';' | b'|' | b'\\')
            && !matches!(byte, b'(' | b')' | b'<' | b'>' | b'[' | b']' | b'{' | b'}')
    };
    // Most words are short, or have no digit and no symbol that stands for a letter.
    let may_be_one = |word: &str| {
        word.len() >= SHORTEST && word.bytes().any(|byte| byte.is_ascii_digit() || matches!(byte, b'@' | b'$'))
    };
    runs(text, in_word).filter(move |run| may_be_one(&text[run.clone()])).filter_map(|run| {
        let word = trimmed(text, run);
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let (before, after) = (&text[..start], &text[start + word.len()..]);
        let is_code = before.ends_with("::")
            || (opens_with(after, &["(", "::", "<", "[", "{", " = ", " := "]) && !after.starts_with("</"))
            || (after.starts_with('=') && !has_random_part(word));
        Some((start..start + word.len(), likeness(&word[..word.len().min(LONGEST)]).filter(|_| !is_code)?))
    })
}

/// The word without what clings to it: a full stop, the stars of bold type, the `n` of `\n`, the user in `neo4j/…` and
/// the next `&name` of a query string.
fn trimmed(text: &str, run: Range<usize>) -> &str {
    let (before, after) = (&text[..run.start], &text[run.end..]);
    let word = text[run.start + usize::from(before.ends_with('\\'))..run.end].trim_end_matches('.').trim_matches('*');
    let is_user = |name: &str| !name.is_empty() && name.chars().all(char::is_alphanumeric);
    let is_password = |rest: &str| {
        before.ends_with('=')
            || (before.ends_with(' ') && !rest.contains('#') && likeness(rest) >= Some(Likeness::Chosen))
    };
    let word =
        word.split_once('/').filter(|(user, rest)| is_user(user) && is_password(rest)).map_or(word, |(_, rest)| rest);
    word.rsplit_once('&').filter(|_| after.starts_with('=')).map_or(word, |(value, _)| value)
}

fn likeness(word: &str) -> Option<Likeness> {
    let is_word = word.len() >= SHORTEST && word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '!');
    if !is_word || !word.contains(char::is_lowercase) || is_reference(word) {
        return None;
    }
    if word.contains('/') {
        // Base64, and not a path, whose folders would have plain names.
        let is_base64 = word.split('/').all(|part| part.len() < 4 || part.contains(char::is_uppercase))
            && !word.contains(['.', '-', '_']);
        return (is_base64 && has_random_part(word)).then_some(Likeness::Generated);
    }
    let has_capital = word.contains(char::is_uppercase);
    if is_hex(word) {
        return if is_uuid(word) {
            Some(Likeness::Uuid)
        } else {
            matches!(word.len(), 24..=39 | 48).then_some(Likeness::Faint)
        };
    }
    if !has_stray_digit(word) {
        let has_inner_symbol =
            word.contains(['@', '$']) && word.chars().all(|c| c.is_alphabetic() || "@$!".contains(c));
        return (has_capital && has_inner_symbol).then_some(Likeness::Faint);
    }
    // The other symbols are operators too.
    if word.contains(['!', '@', '#', '$', '%', '&']) {
        let is_plain = has_capital && !word.contains('.') && word.matches('$').count() < 2;
        return Some(if is_plain {
            Likeness::Unmistakable
        } else if has_capital {
            Likeness::Chosen
        } else {
            Likeness::Faint
        });
    }
    if word.contains(['^', '*', '?', '.']) {
        return (has_capital && (!word.contains('.') || is_respelled(word))).then_some(Likeness::Chosen);
    }
    if has_random_part(word) {
        return (word.len() >= if has_capital { 10 } else { 16 }).then_some(Likeness::Generated);
    }
    words_and_digits(word)
}

fn words_and_digits(word: &str) -> Option<Likeness> {
    let (stem, number) = word.split_at(word.trim_end_matches(char::is_numeric).len());
    let is_identifier = identifier_parts(word).len() > 4
        || word.starts_with(char::is_numeric)
        || opens_with(word, &["Test", "test_"])
        || ["16", "32", "64", "128", "256", "512", "401", "403", "404"].contains(&number)
        || (number.len() == 3 && number.ends_with("00"));
    let ends_in_number = (2..=6).contains(&number.len()) && !stem.contains(char::is_numeric);
    match (word.starts_with(char::is_uppercase), is_respelled(word)) {
        _ if is_identifier => None,
        (true, true) if word.bytes().filter(u8::is_ascii_digit).count() > 1 => Some(Likeness::Unmistakable),
        (true, is_respelled) if is_respelled || ends_in_number => Some(Likeness::Chosen),
        (_, is_respelled) => (is_respelled || ends_in_number).then_some(Likeness::Faint),
    }
}

/// An address, a package with its version, a place in a file, a pattern, a format or an encoded URL.
fn is_reference(word: &str) -> bool {
    let after = |mark: char| word.rsplit_once(mark).map(|(_, after)| after);
    after('@').is_some_and(|host| {
        host.contains('.') || opens_with(host, &["v", "sha", "latest", "main"]) || matches!(host, "2x" | "3x")
    }) || after('#').is_some_and(|number| !word.contains(char::is_uppercase) && number.starts_with(char::is_numeric))
        || mentions(word, &["%0", "%2", "%3", "%5", "%s", "%d", "&&", "..", "**", "#L", "-#", "-$", "A-Z", "GHSA-"])
        || (word.starts_with('!') && word.contains('.'))
        || path::extension(word).is_some_and(|extension| !extension.contains(char::is_uppercase))
}

/// Whether a digit stands for a letter, as in `S3cr3t`.
fn is_respelled(word: &str) -> bool {
    word.as_bytes().array_windows().any(|[before, digit, after, next]| {
        before.is_ascii_alphabetic()
            && b"013457".contains(digit)
            && after.is_ascii_lowercase()
            && next.is_ascii_alphanumeric()
    })
}
