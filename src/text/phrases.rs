//! Looking for any of several phrases in a text.

const PAIRS: usize = 2048;

/// Whether `text` holds any of the phrases.
pub fn mentions(text: &str, phrases: &[&str]) -> bool {
    Haystack::new(text).mentions(phrases)
}

/// Whether `text` starts with any of the phrases, which must not be empty.
pub fn opens_with(text: &str, phrases: &[&str]) -> bool {
    // Comparing the first byte here saves a library call for nearly every phrase.
    phrases.iter().any(|phrase| phrase.bytes().next() == text.bytes().next() && text.starts_with(phrase))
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

    /// Whether it holds any of the phrases.
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.contains(phrase))
    }
}

fn pairs(text: &str) -> impl Iterator<Item = usize> {
    text.as_bytes().array_windows().map(|[first, second]| (usize::from(*first) << 5 ^ usize::from(*second)) % PAIRS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_search_agrees_with_a_plain_one() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut text = |most: usize| -> String {
            (0..random.usize(1..=most)).map(|_| ['a', 'b', 'A', ' ', 'é', '✖'][random.usize(..6)]).collect()
        };
        for _ in 0..20_000 {
            let (text, phrase) = (text(12), text(4));
            assert_eq!(mentions(&text, &[&phrase]), text.contains(&phrase), "{phrase:?} in {text:?}");
        }
    }
}
