//! A rule's text as words and clauses, with quoted code kept whole.

use crate::shell::is_known_program;
use crate::text::path;
use crate::toolchains::{List, lists};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Word {
    /// As typed, without the punctuation around it.
    pub text: String,
    /// In lower case. It is empty for code, so that code never reads as grammar.
    pub lower: String,
}

impl Word {
    pub fn plain(text: &str) -> Self {
        Self { text: text.to_owned(), lower: text.to_lowercase() }
    }

    /// Whether it stood in backticks or quotation marks.
    pub fn is_code(&self) -> bool {
        self.lower.is_empty()
    }

    /// Whether it is one of the words.
    pub fn is(&self, list: &[&str]) -> bool {
        list.contains(&self.lower.as_str())
    }

    pub fn is_program(&self) -> bool {
        !self.is_code() && !self.lower.contains('/') && is_program(&self.lower)
    }

    /// Whether it can only be the name of a program, a flag or a piece of code.
    pub fn is_tool(&self) -> bool {
        self.is_code() || self.is_flag() || (self.is_program() && !lists([List::AlsoWords], &self.lower))
    }

    pub fn is_flag(&self) -> bool {
        self.text.starts_with('-') && self.text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic())
    }

    pub fn is_path(&self) -> bool {
        let text = self.text.as_str();
        let is_dotfile = text.len() > 1 && text.starts_with('.');
        let is_named = text.contains(['/', '*']) || is_dotfile || path::extension(text).is_some();
        (is_named || matches!(text, "Makefile" | "Dockerfile" | "node_modules")) && !text.contains([' ', '(', ':'])
    }
}

pub fn is_program(name: &str) -> bool {
    is_known_program(name) || lists([List::Everyday], name)
}

/// The words between two pauses.
pub struct Clause {
    pub words: Vec<Word>,
    /// Where it starts in the sentence, in bytes.
    pub start: usize,
}

pub fn clauses(sentence: &str) -> Vec<Clause> {
    let mut clauses = vec![Clause { words: Vec::new(), start: 0 }];
    let mut rest = sentence.trim_start();
    while !rest.is_empty() {
        let start = sentence.len() - rest.len();
        let (word, pause, after) = next_word(rest);
        if pause == Pause::Before || word.as_ref().is_some_and(|word| word.is(&["but", "because", "since"])) {
            clauses.push(Clause { words: Vec::new(), start });
        }
        if let Some(clause) = clauses.last_mut() {
            clause.start = if clause.words.is_empty() { start } else { clause.start };
            clause.words.extend(word);
        }
        if pause == Pause::After {
            clauses.push(Clause { words: Vec::new(), start });
        }
        rest = after.trim_start();
    }
    clauses.retain(|clause| !clause.words.is_empty());
    join_lists(clauses)
}

#[derive(PartialEq, Eq)]
enum Pause {
    None,
    Before,
    After,
}

fn next_word(text: &str) -> (Option<Word>, Pause, &str) {
    let text = text.strip_prefix("**").filter(|rest| !rest.starts_with('/')).unwrap_or(text);
    for (opening, closing) in [('`', '`'), ('"', '"'), ('“', '”'), ('\'', '\'')] {
        if let Some((code, after)) = text.strip_prefix(opening).and_then(|rest| rest.split_once(closing)) {
            let word = Word { text: code.trim().to_owned(), lower: String::new() };
            return ((!word.text.is_empty()).then_some(word), Pause::None, after);
        }
    }
    if let Some(after) = text.strip_prefix(['(', '—', '–']) {
        return (None, Pause::Before, after);
    }
    let (token, after) = text.split_at(text.find(|c: char| c.is_whitespace() || c == '—').unwrap_or(text.len()));
    let mut word = token.trim_end_matches([',', ';', ':', '!', '?', '.']);
    word = word.strip_suffix("**").filter(|rest| !rest.ends_with('/')).unwrap_or(word);
    if !word.contains('(') {
        word = word.trim_end_matches([')', ':']);
    }
    if word.is_empty() || ["-", "--", "->", "=>"].contains(&word) {
        return (None, if token == "**" || token.is_empty() { Pause::None } else { Pause::After }, after);
    }
    let pause = if token[word.len()..].trim_matches('*').is_empty() { Pause::None } else { Pause::After };
    // The dot of `git add .` is an argument.
    if word.eq_ignore_ascii_case("add")
        && let Some(rest) = after.strip_prefix(" .").filter(|rest| ends_word(rest))
    {
        return (Some(Word::plain("add .")), Pause::None, rest);
    }
    (Some(Word::plain(word)), pause, after)
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with([' ', ',', ';', '.'])
}

/// Rejoins clauses that were split at the commas of a list, as in "npm, yarn or bun".
fn join_lists(mut clauses: Vec<Clause>) -> Vec<Clause> {
    let is_item = |word: &Word| word.is_tool() || word.is_path();
    for at in (1..clauses.len()).rev() {
        let goes_on = match &clauses[at].words[..] {
            [or, item, ..] if or.is(&["or", "nor"]) => is_item(item),
            [item, or, ..] => is_item(item) && or.is(&["or", "nor", "and"]),
            _ => false,
        };
        if goes_on && clauses[at - 1].words.last().is_some_and(is_item) {
            let later = clauses.remove(at).words;
            let or = (!later[0].is(&["or", "nor"])).then(|| Word::plain("or"));
            clauses[at - 1].words.extend(or.into_iter().chain(later));
        }
    }
    clauses
}

/// How many words at the start spell one of the phrases.
pub fn opening(words: &[Word], phrases: &[&str]) -> Option<usize> {
    let first = words.first().filter(|word| !word.is_code())?;
    let lengths = phrases.iter().filter(|phrase| phrase.starts_with(&first.lower)).filter_map(|phrase| {
        let length = phrase.split(' ').count();
        phrase.split(' ').eq(words.get(..length)?.iter().map(|word| word.lower.as_str())).then_some(length)
    });
    lengths.max()
}

/// Where the first of the phrases starts and ends.
pub fn find(words: &[Word], phrases: &[&str]) -> Option<(usize, usize)> {
    (0..words.len()).find_map(|at| Some((at, at + opening(&words[at..], phrases)?)))
}

/// Takes every one of the phrases out. Returns whether there was any.
pub fn remove(words: &mut Vec<Word>, phrases: &[&str]) -> bool {
    let before = words.len();
    while let Some((start, end)) = find(words, phrases) {
        words.drain(start..end);
    }
    words.len() < before
}

/// The words after any leading ones from the list.
pub fn skip<'a>(words: &'a [Word], list: &[&str]) -> &'a [Word] {
    &words[words.iter().take_while(|word| word.is(list)).count()..]
}
