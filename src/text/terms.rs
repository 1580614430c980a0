//! The one tokenizer, shared by the index and its queries.
//!
//! Terms are stored, so a change here needs a migration that rebuilds the index.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};
use once_cell::sync::Lazy;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

const MAX_TERM_CHARS: usize = 48;

/// Stemmed, case- and accent-folded terms in order. An identifier gives its parts and its whole;
/// CJK text gives overlapping pairs.
pub fn terms(text: &str) -> Vec<String> {
    let folded = fold_accents(text);
    let mut terms = Vec::new();
    let mut push = |word: String| {
        if is_cjk_word(&word) {
            terms.push(word);
        } else if (2..=MAX_TERM_CHARS).contains(&word.chars().count()) && !is_stop_word(&word) {
            terms.push(stem(word));
        }
    };
    for word in identifiers(&folded).flat_map(split_scripts) {
        if is_cjk_word(word) {
            let characters: Vec<char> = word.chars().collect();
            characters.windows(2.min(characters.len())).for_each(|pair| push(pair.iter().collect()));
            continue;
        }
        let parts = identifier_parts(word);
        if parts.len() > 1 {
            push(parts.concat());
        }
        parts.into_iter().for_each(&mut push);
    }
    terms
}

/// Remembers recent words, since stemming is most of the cost of indexing many memories at once.
fn stem(word: String) -> String {
    const REMEMBERED: usize = 20_000;
    thread_local!(static STEMS: RefCell<HashMap<String, String>> = RefCell::default());
    STEMS.with_borrow_mut(|stems| {
        if stems.len() == REMEMBERED {
            stems.clear();
        }
        stems.entry(word).or_insert_with_key(|word| Stemmer::create(Algorithm::English).stem(word).into_owned()).clone()
    })
}

/// A word in the spelling of a term, but neither split nor stemmed.
pub fn folded(word: &str) -> String {
    fold_accents(word).to_lowercase().replace('_', "")
}

/// The terms of the words that `start` may be cut from within their ending, as `billi` is from `billing`.
pub fn completions(start: &str) -> Vec<String> {
    const ENDINGS: [&str; 10] = ["ing", "ation", "ion", "ment", "able", "ity", "ive", "ence", "ance", "ed"];
    let cuts = ENDINGS.iter().flat_map(|ending| (1..ending.len()).map(|at| ending.split_at(at)));
    cuts.filter(|(typed, _)| start.ends_with(typed)).map(|(_, rest)| stem(format!("{start}{rest}"))).collect()
}

/// The sorted set of a text's terms.
pub fn distinct(text: &str) -> Vec<String> {
    let mut terms = terms(text);
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// Runs of letters, digits and underscores.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether `name` is a whole identifier of the text: `parse` is in `parse(x)`, and not in `parse_all(x)`.
pub fn has_identifier(text: &str, name: &str) -> bool {
    identifiers(text).any(|word| word == name)
}

/// `parseHTTPHeader` and `parse_http_header` both give parse, http, header.
pub fn identifier_parts(word: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for piece in word.split(['_', '-', '.']).filter(|piece| !piece.is_empty()) {
        let mut start = 0;
        let mut previous = ' ';
        let mut characters = piece.char_indices().peekable();
        while let Some((at, c)) = characters.next() {
            let lower_follows = characters.peek().is_some_and(|(_, next)| next.is_lowercase());
            if c.is_uppercase() && (previous.is_lowercase() || (previous.is_uppercase() && lower_follows)) {
                parts.push(piece[start..at].to_lowercase());
                start = at;
            }
            previous = c;
        }
        parts.push(piece[start..].to_lowercase());
    }
    parts
}

/// The share of two sets' members that both hold.
pub fn overlap<T: PartialEq>(a: &[T], b: &[T]) -> f64 {
    let shared = a.iter().filter(|member| b.contains(member)).count();
    match (a.len() + b.len()).saturating_sub(shared) {
        0 => 0.0,
        all => shared as f64 / all as f64,
    }
}

fn fold_accents(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    // Only Latin marks go: recomposing keeps Hangul and voiced kana whole.
    text.nfkd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).nfc().collect()
}

fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{2fa1f}')
}

fn is_cjk_word(word: &str) -> bool {
    word.starts_with(is_cjk)
}

fn split_scripts(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let cjk = is_cjk(word.chars().next()?);
        let (run, rest) = word.split_at(word.find(|c| is_cjk(c) != cjk).unwrap_or(word.len()));
        word = rest;
        Some(run)
    })
}

pub fn is_stop_word(word: &str) -> bool {
    const STOP_WORDS: &[&str] = &[
        "about", "after", "again", "all", "also", "am", "an", "and", "any", "are", "as", "at", "be", "because", "been",
        "before", "being", "both", "but", "by", "can", "could", "did", "didn", "do", "does", "doesn", "doing", "don",
        "each", "for", "from", "had", "has", "have", "having", "he", "her", "here", "him", "his", "how", "if", "in",
        "into", "is", "isn", "it", "its", "just", "let", "ll", "me", "more", "most", "my", "no", "nor", "not", "now",
        "of", "off", "on", "once", "only", "or", "other", "our", "out", "over", "own", "please", "re", "same", "she",
        "should", "so", "some", "such", "than", "that", "the", "their", "them", "then", "there", "these", "they",
        "this", "those", "through", "to", "too", "under", "until", "up", "us", "ve", "very", "was", "we", "were",
        "what", "when", "where", "which", "while", "who", "why", "will", "with", "would", "you", "your",
    ];
    static SET: Lazy<HashSet<&str>> = Lazy::new(|| STOP_WORDS.iter().copied().collect());
    word.len() <= 7 && SET.contains(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_identifiers_and_keeps_the_whole() {
        assert_eq!(terms("parseHTTPHeader"), ["parsehttphead", "pars", "http", "header"]);
        assert_eq!(terms("parse_http_header"), terms("parseHTTPHeader"));
    }

    #[test]
    fn folds_accents_case_and_endings() {
        assert_eq!(terms("The Café migrations"), terms("cafe migration"));
    }

    #[test]
    fn pairs_cjk_and_separates_scripts() {
        assert_eq!(terms("重跑pytest通过了"), ["重跑", "pytest", "通过", "过了"]);
    }
}
