//! Pure text handling: redaction, terms, estimates and the packet fence. No I/O, no clock.

pub mod fence;
mod fingerprint;
pub mod path;
mod pattern;
mod redact;
pub mod terms;
pub mod tokens;
pub mod vector;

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
    !word.is_empty()
        && !word.contains(' ')
        && memchr::memmem::find_iter(list.as_bytes(), word.as_bytes()).any(|at| {
            let edge = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_whitespace);
            edge(list.as_bytes()[..at].last()) && edge(list.as_bytes().get(at + word.len()))
        })
}

/// Whether `text` holds any of the `|`-separated phrases.
pub fn mentions(text: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| text.contains(phrase))
}

/// Whether `text` starts with any of the `|`-separated phrases.
pub fn opens_with(text: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| text.starts_with(phrase))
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
