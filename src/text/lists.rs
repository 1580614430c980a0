//! Looking words and phrases up in tables.
//!
//! A table is one string, because every pointer in a static array is relocated at process start,
//! which a hook pays for on each call.

use foldhash::HashSet;

const PAIRS: usize = 2048;

/// Whether `word` is one of the space-separated words of `list`.
pub fn listed(list: &str, word: &str) -> bool {
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let edge = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_whitespace);
    let is_at = |at: usize| edge(list[..at].last()) && edge(list.get(at + word.len())) && list[at..].starts_with(word);
    word.first().is_some_and(|first| memchr::memchr_iter(*first, list).any(is_at)) && !word.contains(&b' ')
}

/// For a long list that is asked about many words.
pub fn word_set(list: &str) -> HashSet<&str> {
    // From a vector, the set knows its size and need not grow.
    list.split_ascii_whitespace().collect::<Vec<_>>().into_iter().collect()
}

/// Whether `text` holds any of the `|`-separated phrases.
pub fn mentions(text: &str, phrases: &str) -> bool {
    Haystack::new(text).mentions(phrases)
}

/// Whether `text` starts with any of the `|`-separated phrases.
pub fn opens_with(text: &str, phrases: &str) -> bool {
    let (text, phrases) = (text.as_bytes(), phrases.as_bytes());
    let is_at = |at: usize| {
        let mut phrase = phrases[at..].iter().take_while(|byte| **byte != b'|').enumerate();
        phrases[..at].last().is_none_or(|before| *before == b'|')
            && phrase.all(|(nth, byte)| text.get(nth) == Some(byte))
    };
    text.first().is_some_and(|first| memchr::memchr_iter(*first, phrases).any(is_at))
}

/// Those of the `|`-separated phrases that start with `start`, which must not be empty.
pub fn starting_with<'a>(phrases: &'a str, start: &'a str) -> impl Iterator<Item = &'a str> {
    let bytes = phrases.as_bytes();
    let is_at = move |at: &usize| (*at == 0 || bytes[at - 1] == b'|') && bytes[*at..].starts_with(start.as_bytes());
    let places = memchr::memchr_iter(start.bytes().next().unwrap_or_default(), bytes).filter(is_at);
    places.filter_map(|at| phrases[at..].split('|').next())
}

/// A text to look for many phrases in. Knowing its pairs of bytes rules out most of them without a search.
pub struct Haystack<'a> {
    pub text: &'a str,
    has_pair: [bool; PAIRS],
}

impl<'a> Haystack<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut haystack = Self { text, has_pair: [false; PAIRS] };
        pairs(text).for_each(|pair| haystack.has_pair[pair] = true);
        haystack
    }

    pub fn contains(&self, phrase: &str) -> bool {
        self.may_contain(phrase) && self.text.contains(phrase)
    }

    /// False only if it surely does not.
    pub fn may_contain(&self, phrase: &str) -> bool {
        pairs(phrase).all(|pair| self.has_pair[pair])
    }

    /// Whether it holds any of the `|`-separated phrases.
    pub fn mentions(&self, phrases: &str) -> bool {
        let mut start = 0;
        // `split('|')` would make two library calls for each of these short pieces.
        phrases.as_bytes().split(|byte| *byte == b'|').any(|phrase| {
            let range = start..start + phrase.len();
            start = range.end + 1;
            self.contains(&phrases[range])
        })
    }
}

fn pairs(text: &str) -> impl Iterator<Item = usize> {
    text.as_bytes().array_windows().map(|[first, second]| (usize::from(*first) << 5 ^ usize::from(*second)) % PAIRS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn listed_matches_whole_words() {
        assert!(listed("cat ls\n  grep", "grep"));
        assert!(!listed("cat ls grep", "rep"));
        assert!(!listed("cat ls grep", "cat ls"));
        assert!(!listed("cat ls grep", ""));
    }

    #[test]
    fn the_quick_searches_agree_with_plain_ones() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut text = |most: usize| -> String {
            (0..random.usize(1..=most)).map(|_| ['a', 'b', 'A', ' ', 'é', '✖'][random.usize(..6)]).collect()
        };
        for _ in 0..20_000 {
            let (text, phrases) = (text(12), [text(3), text(4), text(2)]);
            let table = phrases.join("|");
            assert_eq!(mentions(&text, &table), phrases.iter().any(|it| text.contains(it)), "{text} {table}");
            assert_eq!(opens_with(&text, &table), phrases.iter().any(|it| text.starts_with(it)), "{text} {table}");
            let start = &phrases[2];
            assert!(starting_with(&table, start).eq(phrases.iter().filter(|it| it.starts_with(start))), "{table}");
        }
    }
}
