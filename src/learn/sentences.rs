//! Splits what a person wrote into sentences, leaving out what was pasted or quoted.

use crate::text::opens_with;

/// A sentence, and the same in lower case with plain apostrophes, for matching.
pub struct Sentence {
    pub text: String,
    pub lower: String,
}

impl Sentence {
    pub fn new(text: &str) -> Self {
        let text = text.trim().replace('’', "'");
        Self { lower: text.to_ascii_lowercase(), text }
    }

    /// Whether it holds any of the phrases as whole words.
    pub fn says(&self, phrases: &[&str]) -> bool {
        self.find(phrases).is_some()
    }

    /// Where the earliest of the phrases starts and ends.
    pub fn find(&self, phrases: &[&str]) -> Option<(usize, usize)> {
        let in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '\'');
        let found = phrases
            .iter()
            .copied()
            .filter(|phrase| self.lower.contains(phrase))
            .flat_map(|phrase| self.lower.match_indices(phrase))
            .map(|(at, phrase)| (at, at + phrase.len()));
        found
            .filter(|(start, end)| !self.lower[..*start].ends_with(in_word) && !self.lower[*end..].starts_with(in_word))
            .min_by_key(|(start, end)| (*start, usize::MAX - end))
    }

    pub fn is_question(&self) -> bool {
        let asks = &[
            "can ", "could ", "would ", "should ", "is ", "are ", "does ", "did ", "do you ", "do we ", "why ",
            "what ", "how ", "which ", "where ", "who ",
        ];
        self.text.ends_with('?') || opens_with(&self.lower, asks)
    }

    pub fn is_negative(&self) -> bool {
        self.says(&[
            "never", "don't", "dont", "do not", "doesn't", "does not", "isn't", "is not", "aren't", "are not",
            "no longer", "must not", "should not", "shouldn't", "cannot", "can't", "won't", "avoid", "stop",
        ])
    }
}

pub fn split(text: &str) -> Vec<Sentence> {
    own_lines(text).into_iter().flat_map(split_line).map(Sentence::new).collect()
}

/// The lines that are neither code nor quoted, without their list marks.
pub fn own_lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut closing: Option<String> = None;
    for line in text.lines() {
        let trimmed = line.trim();
        if let Some(end) = &closing {
            closing = closing.clone().filter(|_| !trimmed.contains(end.as_str()));
        } else if let Some(end) = block_end(trimmed) {
            closing = Some(end).filter(|end| !trimmed[1..].contains(end.as_str()));
        } else if !line.starts_with("    ") && !line.starts_with('\t') && !is_quoted(trimmed) {
            lines.push(trimmed.trim_start_matches(['-', '*', ' ']));
        }
    }
    lines
}

/// Whether a line is quoted, a comment or a command. One that goes on after an opening quotation is not.
fn is_quoted(line: &str) -> bool {
    let after_quotation = line.strip_prefix('"').map(|rest| rest.split_once('"').map_or("", |(_, after)| after));
    opens_with(line, &[">", "//", "#", "+", "$ "]) || after_quotation.is_some_and(|after| !after.starts_with(' '))
}

/// What closes the code block or tagged block that this line opens.
fn block_end(line: &str) -> Option<String> {
    if line.starts_with("```") {
        return Some("```".to_owned());
    }
    let name = line.strip_prefix('<')?.split(['>', ' ']).next()?;
    name.starts_with(|c: char| c.is_ascii_lowercase()).then(|| format!("</{name}>"))
}

pub fn split_line(line: &str) -> Vec<&str> {
    let (mut sentences, mut start, mut in_quote) = (Vec::new(), 0, false);
    for (at, c) in line.char_indices() {
        in_quote ^= matches!(c, '`' | '"');
        let end = at + c.len_utf8();
        let abbreviated = c == '.' && ["e.g", "i.e", " etc", " vs"].iter().any(|word| line[start..at].ends_with(word));
        let is_argument =
            line[..end].ends_with("git add .") && !line[end..].trim_start().starts_with(char::is_uppercase);
        let is_stop = matches!(c, '。' | '！' | '？') || (matches!(c, '.' | '!' | '?') && line[end..].starts_with(' '));
        if is_stop && !in_quote && !abbreviated && !is_argument {
            sentences.push(&line[start..end]);
            start = end;
        }
    }
    sentences.push(&line[start..]);
    sentences.retain(|sentence| sentence.contains(char::is_alphabetic));
    sentences
}
