//! Regular expressions that are compiled only when the text holds one of their keywords.
//!
//! Compiling every pattern would cost a hook more than all its other work together.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use once_cell::sync::Lazy;
use regex::bytes::{Captures, Regex, RegexBuilder};

use super::Haystack;

/// Until a process has searched this many bytes, patterns use the engine that compiles faster and searches slower.
const LITTLE_TEXT: usize = 16 << 10;

pub struct Pattern {
    /// Every match must hold one of them.
    keywords: &'static [&'static str],
    source: &'static str,
}

impl Pattern {
    pub const fn new(keywords: &'static [&'static str], source: &'static str) -> Self {
        Self { keywords, source }
    }

    pub fn may_match(&self, text: &Haystack) -> bool {
        text.mentions(self.keywords)
    }

    /// Whether the text holds a keyword outside these ranges.
    pub fn may_match_outside(&self, haystack: &Haystack, ranges: &[Range<usize>]) -> bool {
        let mut places = self.keywords.iter().flat_map(|keyword| haystack.text.match_indices(keyword));
        self.may_match(haystack) && places.any(|(at, _)| !ranges.iter().any(|range| range.contains(&at)))
    }

    /// The matches, if the text holds a keyword.
    pub fn find<'a>(&'a self, haystack: &Haystack<'a>) -> impl Iterator<Item = Match<'a>> + use<'a> {
        // Boxed, since nearly every pattern is ruled out and the search's state is large.
        self.may_match(haystack).then(|| Box::new(self.scan(haystack.text))).into_iter().flatten()
    }

    /// The matches, without looking for keywords first.
    pub fn scan<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Match<'a>> {
        static SEARCHED: AtomicUsize = AtomicUsize::new(0);
        let is_quick = SEARCHED.fetch_add(text.len(), Relaxed).saturating_add(text.len()) > LITTLE_TEXT;
        self.regex(is_quick).captures_iter(text.as_bytes()).map(move |captures| Match { text, captures })
    }

    fn regex(&self, is_quick: bool) -> &'static Regex {
        static COMPILED: Lazy<Mutex<HashMap<(&str, bool), &Regex>>> = Lazy::new(Mutex::default);
        COMPILED.lock().unwrap_or_else(PoisonError::into_inner).entry((self.source, is_quick)).or_insert_with(|| {
            let mut builder = RegexBuilder::new(self.source);
            if !is_quick {
                // No room for the lazy DFA, so it is not built.
                builder.dfa_size_limit(0);
            }
            let regex = builder.unicode(false).multi_line(true).build();
            Box::leak(Box::new(regex.expect("every pattern is compiled by the test of its example")))
        })
    }
}

pub struct Match<'a> {
    text: &'a str,
    captures: Captures<'a>,
}

impl<'a> Match<'a> {
    pub fn range(&self) -> Range<usize> {
        self.on_boundaries(self.captures.get_match().range())
    }

    pub fn range_of(&self, group: &str) -> Option<Range<usize>> {
        self.captures.name(group).map(|found| self.on_boundaries(found.range()))
    }

    pub fn get(&self, group: &str) -> Option<&'a str> {
        self.range_of(group).map(|range| &self.text[range])
    }

    /// Widens a range to character boundaries, since byte patterns can stop inside a character.
    fn on_boundaries(&self, range: Range<usize>) -> Range<usize> {
        self.text.floor_char_boundary(range.start)..self.text.ceil_char_boundary(range.end)
    }
}
