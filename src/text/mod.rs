//! Pure text handling: redaction, terms, estimates and the packet fence. No I/O, no clock.

pub mod fence;
mod fingerprint;
pub mod path;
mod pattern;
mod redact;
pub mod terms;
pub mod tokens;
pub mod vector;
pub mod vocabulary;

pub use fingerprint::Fingerprint;
pub use pattern::{Found, Pattern};
pub use redact::Redacted;

/// At most `max` characters, ending in an ellipsis when something was cut.
pub fn clip(text: &str, max: usize) -> String {
    if text.chars().nth(max).is_none() {
        return text.to_owned();
    }
    let kept: String = text.chars().take(max.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// Collapses all white space and control characters to single spaces.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Whether `word` is one of the space-separated words of `list`.
///
/// Word tables are kept as single strings because every pointer in a static table is relocated at
/// process start, which a hook pays for on each call.
pub fn listed(list: &str, word: &str) -> bool {
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let edge = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_whitespace);
    let is_at = |at: usize| edge(list[..at].last()) && edge(list.get(at + word.len())) && list[at..].starts_with(word);
    word.first().is_some_and(|first| memchr::memchr_iter(*first, list).any(is_at)) && !word.contains(&b' ')
}

/// Whether `text` holds any of the `|`-separated phrases.
pub fn mentions(text: &str, phrases: &str) -> bool {
    /// Below this, setting up a search costs more than doing it.
    const SHORT_TEXT: usize = 48;
    if text.len() >= SHORT_TEXT {
        return each_phrase(phrases).any(|phrase| text.contains(phrase));
    }
    let text = text.as_bytes();
    let mut has_byte = [false; 256];
    text.iter().for_each(|byte| has_byte[usize::from(*byte)] = true);
    each_phrase(phrases).map(str::as_bytes).any(|phrase| {
        phrase.iter().all(|byte| has_byte[usize::from(*byte)])
            && (phrase.is_empty() || text.windows(phrase.len()).any(|window| window == phrase))
    })
}

/// Whether `text` starts with any of the `|`-separated phrases.
pub fn opens_with(text: &str, phrases: &str) -> bool {
    each_phrase(phrases).any(|phrase| {
        phrase.is_empty() || (phrase.as_bytes().first() == text.as_bytes().first() && text.starts_with(phrase))
    })
}

/// As `split('|')`, which makes two library calls for each of these short pieces.
fn each_phrase(phrases: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    phrases.as_bytes().split(|byte| *byte == b'|').map(move |phrase| {
        let range = start..start + phrase.len();
        start = range.end + 1;
        &phrases[range]
    })
}

/// "1 session", "3 sessions".
pub fn count(n: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if n == 1 => format!("1 {noun}"),
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{n} {stem}ies"),
        _ => format!("{n} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clip_counts_characters() {
        assert_eq!(clip("数据库迁移", 5), "数据库迁移");
        assert_eq!(clip("数据库迁移", 3), "数据…");
    }

    #[test]
    fn listed_matches_whole_words() {
        assert!(listed("cat ls\n  grep", "grep"));
        assert!(!listed("cat ls grep", "rep"));
        assert!(!listed("cat ls grep", "cat ls"));
        assert!(!listed("cat ls grep", ""));
    }
}
