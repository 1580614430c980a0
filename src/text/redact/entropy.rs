//! Tells generated strings from words and identifiers.
//!
//! Shannon entropy cannot do that for short strings, in which nearly every character is new. So this measures how much
//! of a string could be pronounced.

use std::ops::Range;

use crate::text::Haystack;

/// Terms whose digits belong to them.
const TERMS: &[&str] = &[
    "base64", "base58", "base32", "sha256", "sha512", "sha384", "sha1", "md5", "utf8", "utf16", "uint8", "int16",
    "int32", "int64", "float32", "float64", "oauth2", "ed25519", "x25519", "secp256k1", "aes256", "aes128", "argon2",
    "pbkdf2", "pkcs8", "x509", "hs256", "rs256", "es256", "web3", "auth0", "ipv4", "ipv6", "i18n", "a11y", "k8s",
    "e2e", "x86", "arm64", "amd64", "aarch64", "2fa", "1password", "u8", "u32", "u64", "i32", "i64", "s3", "v1", "v2",
    "v3",
];
const SHORTEST_RANDOM: usize = 8;

/// Whether it holds letters and a digit that is no part of a term such as `base64`.
pub fn has_stray_digit(text: &str) -> bool {
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    if !has_digit(text) || !text.contains(char::is_alphabetic) {
        return false;
    }
    let lower = text.to_ascii_lowercase();
    let (known, mut rest) = (Haystack::new(&lower), lower.clone());
    for term in TERMS.iter().filter(|term| known.contains(term)) {
        rest = rest.replace(term, "");
    }
    has_digit(&rest)
}

pub fn has_random_part(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random) || is_uuid(text)
}

pub fn is_uuid(text: &str) -> bool {
    text.len() == 36 && text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && is_hex(text)
}

pub fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// Whether a run of ASCII letters and digits looks generated rather than pronounceable.
fn is_random(run: &str) -> bool {
    if run.len() < SHORTEST_RANDOM || run.bytes().filter(u8::is_ascii_alphabetic).count() < 2 {
        return false;
    }
    let (mut count, mut spoken, mut numbers) = (0, 0, 0);
    for piece in pieces(run.as_bytes()) {
        count += 1;
        numbers += usize::from(piece[0].is_ascii_digit());
        spoken += if can_be_spoken(piece) { piece.len() } else { 0 };
    }
    if has_stray_digit(run) {
        is_hex(run) || (count > 2 && spoken * 2 < run.len()) || numbers > 2 || (numbers > 1 && run.len() >= 20)
    } else {
        run.len() >= 12 && spoken * 5 < run.len() * 2 && (count * 3 > run.len() || run.len() >= 24)
    }
}

/// `parseHTTPBody2` gives parse, HTTP, Body, 2.
fn pieces(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let count = |from: usize, class: fn(&u8) -> bool| rest[from..].iter().take_while(|byte| class(byte)).count();
        let length = match count(0, u8::is_ascii_uppercase) {
            0 => count(0, u8::is_ascii_digit).max(count(0, u8::is_ascii_lowercase)),
            1 => 1 + count(1, u8::is_ascii_lowercase),
            capitals => capitals - usize::from(rest.get(capitals).is_some_and(u8::is_ascii_lowercase)),
        };
        let (piece, after) = rest.split_at(length);
        rest = after;
        (length > 0).then_some(piece)
    })
}

fn can_be_spoken(piece: &[u8]) -> bool {
    let is_vowel = |byte: &u8| b"aeiouy".contains(&byte.to_ascii_lowercase());
    let vowels = piece.iter().filter(|byte| is_vowel(byte)).count();
    piece.len() >= 3 && vowels * 6 >= piece.len() && piece.split(is_vowel).all(|consonants| consonants.len() <= 4)
}

/// Every generated string, whatever it is called. Short hashes stay, since they name commits and builds.
pub fn find(text: &str) -> Vec<Range<usize>> {
    const SHORTEST: usize = 10;
    const SHORTEST_HEX: usize = 20;
    let is_generated = |run: &str| run.len() >= if is_hex(run) { SHORTEST_HEX } else { SHORTEST } && is_random(run);
    let holds_one = |word: &str| is_uuid(word) || word.split(|c: char| !c.is_ascii_alphanumeric()).any(is_generated);
    let mut found = Vec::new();
    for word in runs(text, |byte| byte.is_ascii_alphanumeric() || b"+/_-".contains(&byte)) {
        // A slash is a character of base64, and also parts the folders of a path, of which only one need go.
        let is_path = text[word.clone()].split('/').any(|part| part.len() > 2 && !part.contains(char::is_uppercase));
        if is_path {
            let parts = runs(&text[word.clone()], |byte| byte != b'/');
            let parts = parts.map(|part| word.start + part.start..word.start + part.end);
            found.extend(parts.filter(|part| holds_one(&text[part.clone()])));
        } else if holds_one(&text[word.clone()]) {
            found.push(word);
        }
    }
    found
}

/// The longest stretches of bytes that `belongs` accepts. It must treat all bytes beyond ASCII alike.
pub fn runs(text: &str, belongs: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(|byte| belongs(*byte))?;
        at = start + bytes[start..].iter().take_while(|byte| belongs(**byte)).count();
        Some(start..at)
    })
}
