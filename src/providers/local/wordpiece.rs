//! BERT's tokenizer: words and punctuation marks, each cut into the longest pieces that the vocabulary has.

use std::collections::HashMap;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

const LONGEST_WORD: usize = 100;

/// The model's `tokenizer_config.json`.
#[derive(Deserialize)]
pub struct Spelling {
    do_lower_case: Option<bool>,
    strip_accents: Option<bool>,
}

pub struct WordPiece {
    ids: HashMap<String, usize>,
    spelling: Spelling,
    first: usize,
    last: usize,
    unknown: usize,
}

impl WordPiece {
    pub fn new(vocabulary: &str, spelling: Spelling) -> Option<Self> {
        let ids: HashMap<String, usize> = vocabulary.lines().map(str::to_owned).zip(0..).collect();
        Some(Self { first: *ids.get("[CLS]")?, last: *ids.get("[SEP]")?, unknown: *ids.get("[UNK]")?, ids, spelling })
    }

    pub fn tokens(&self, text: &str, limit: usize) -> Vec<usize> {
        let text = self.spaced(text);
        let pieces = text.split_whitespace().flat_map(|word| self.pieces(word).unwrap_or_else(|| vec![self.unknown]));
        [self.first].into_iter().chain(pieces.take(limit.saturating_sub(2))).chain([self.last]).collect()
    }

    /// The text as the vocabulary spells it, with spaces around whatever stands alone.
    fn spaced(&self, text: &str) -> String {
        let lowers = self.spelling.do_lower_case.unwrap_or(true);
        let mut text = text.to_owned();
        if self.spelling.strip_accents.unwrap_or(lowers) {
            text = text.nfd().filter(|c| c.general_category() != GeneralCategory::NonspacingMark).collect();
        }
        if lowers {
            text = text.chars().flat_map(char::to_lowercase).collect();
        }
        let mut spaced = String::new();
        for c in text.chars() {
            match c.general_category_group() {
                _ if c.is_whitespace() => spaced.push(' '),
                group if group == GeneralCategoryGroup::Other || c == char::REPLACEMENT_CHARACTER => {}
                group if group == GeneralCategoryGroup::Punctuation || c.is_ascii_punctuation() || is_han(c) => {
                    spaced.extend([' ', c, ' ']);
                }
                _ => spaced.push(c),
            }
        }
        spaced
    }

    fn pieces(&self, word: &str) -> Option<Vec<usize>> {
        if word.chars().count() > LONGEST_WORD {
            return None;
        }
        let (mut pieces, mut rest) = (Vec::new(), word);
        while !rest.is_empty() {
            let joiner = if pieces.is_empty() { "" } else { "##" };
            let mut ends = rest.char_indices().rev().map(|(at, c)| at + c.len_utf8());
            let (id, end) = ends.find_map(|end| Some((*self.ids.get(&format!("{joiner}{}", &rest[..end]))?, end)))?;
            pieces.push(id);
            rest = &rest[end..];
        }
        Some(pieces)
    }
}

fn is_han(c: char) -> bool {
    matches!(u32::from(c),
        0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x2A6DF | 0x2A700..=0x2CEAF | 0x2F800..=0x2FA1F)
}
