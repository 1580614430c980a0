//! Finding one text in another, whatever their case, punctuation and line breaks.

/// A text as its bare words.
#[derive(Debug, Default)]
pub struct Prose {
    /// Each word has a space on either side.
    words: String,
    /// The places of the spaces at which a line or sentence starts or ends.
    breaks: Vec<usize>,
}

impl Prose {
    pub fn new(text: &str) -> Self {
        let mut prose = Self { words: " ".to_owned(), breaks: vec![0] };
        let mut characters = text.chars().peekable();
        while let Some(c) = characters.next() {
            // From Thai on, many scripts run words together, so each character counts as one.
            let stands_alone = c >= '\u{e00}';
            if c.is_alphanumeric() {
                if stands_alone {
                    prose.end_word();
                }
                prose.words.extend(c.to_lowercase());
            }
            if stands_alone && c != '’' || !c.is_alphanumeric() && !matches!(c, '\'' | '’') {
                prose.end_word();
            }
            let is_stop = ".!?:".contains(c) && characters.peek().is_none_or(|next| " *\r\n".contains(*next));
            if is_stop || matches!(c, '\n' | '。') {
                prose.breaks.push(prose.words.len() - 1);
            }
        }
        prose.end_word();
        prose.breaks.push(prose.words.len() - 1);
        prose
    }

    fn end_word(&mut self) {
        if !self.words.ends_with(' ') {
            self.words.push(' ');
        }
    }

    pub fn word_count(&self) -> usize {
        self.words.split_whitespace().count()
    }

    /// Whether the other's words stand in it, together and in order.
    pub fn contains(&self, other: &Self) -> bool {
        other.words.len() > 1 && self.words.contains(&other.words)
    }

    /// The same, but as whole sentences: "never use npm" does not state "use npm".
    pub fn states(&self, other: &Self) -> bool {
        let is_break = |at: usize| self.breaks.binary_search(&at).is_ok();
        let mut found = self.words.match_indices(&other.words);
        other.words.len() > 1 && found.any(|(at, words)| is_break(at) && is_break(at + words.len() - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_sentences_are_stated() {
        let file = Prose::new("# Rules\n- **Never** use `npm`. Don’t edit\n  gen/.\n日本語で答えて。");
        for (text, is_contained, is_stated) in [
            ("never use npm", true, true),
            ("Don't edit gen/", true, true),
            ("use npm", true, false),
            ("use np", false, false),
            ("日本語で", true, false),
            ("...", false, false),
        ] {
            let text = Prose::new(text);
            assert_eq!((file.contains(&text), file.states(&text)), (is_contained, is_stated), "{text:?}");
        }
    }
}
