//! Pure text handling: redaction, terms, estimates and the packet fence. No I/O, no clock.

pub mod fence;
mod fingerprint;
pub mod path;
mod pattern;
mod phrases;
mod prose;
mod redact;
pub mod suppression;
pub mod terms;
pub mod tokens;
pub mod vector;
pub mod vocabulary;

pub use fingerprint::Fingerprint;
pub use pattern::{Match, Pattern};
pub use phrases::{Haystack, mentions, opens_with};
pub use prose::Prose;
pub use redact::{MARK, Redacted, find_secrets, has_private_text, may_be_secret};

/// At most `max` characters, ending in an ellipsis when something was cut.
pub fn clip(text: &str, max: usize) -> String {
    if text.len() <= max || text.chars().nth(max).is_none() {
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

/// Every string value in a JSON document.
pub fn json_strings(json: &mut serde_json::Value) -> Vec<&mut String> {
    match json {
        serde_json::Value::String(text) => vec![text],
        serde_json::Value::Array(items) => items.iter_mut().flat_map(json_strings).collect(),
        serde_json::Value::Object(fields) => fields.values_mut().flat_map(json_strings).collect(),
        _ => Vec::new(),
    }
}

/// "1 session", "3 sessions".
pub fn count<N: std::fmt::Display + PartialEq + From<u8>>(n: N, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if n == 1.into() => format!("1 {noun}"),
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
}
