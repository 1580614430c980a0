//! The words by which a sentence says how long it holds. Pure.

use super::phrases::{EVERYWHERE, FROM_NOW_ON, HERE};
use super::words::{Clause, Word, find, opening, remove, skip};

const KEEP_THIS: &str = "remember|remember that|remember this|add to memory|add to your memory|save to memory|\
    add this to memory|add this to your memory|note for the future";
/// These mark a rule only before a colon.
const LABELS: &str = "rule|new rule|house rule|a rule|one rule";
const BEAR_IN_MIND: &str = "keep in mind|bear in mind|remember to|remember also|reminder";
const SAID_BEFORE: &str = "i told you|i told you to|i already told you|i already told you to|i've told you|\
    i have told you|i keep telling you|as i said|like i said|for the last time|how many times do i have to say it|\
    how many times do i have to tell you";
const EVERY_TIME: &str = "whenever you|every time you|each time you|any time you|anytime you|wherever possible|\
    wherever we can|wherever you can";
/// After "whenever you", these speak of one time.
const ONE_OCCASION: &str = "are can finish get have want like feel";

#[derive(Default)]
pub struct Marks {
    /// Where the clause starts that says "from now on" or "remember:".
    pub lasting_from: Option<usize>,
    pub asks_to_keep: bool,
    pub reminds: bool,
    pub was_said_before: bool,
    pub is_for_ever: bool,
    pub names_project: bool,
}

impl Marks {
    /// Takes them out of the clauses, which leaves the bare directives.
    pub fn take_from(clauses: &mut [Clause]) -> Self {
        let mut marks = Self::default();
        for (at, Clause { words, start }) in clauses.iter_mut().enumerate() {
            marks.reminds |= take_opening(words, BEAR_IN_MIND);
            // "Remember the users table" and "remember what we did" recall the past.
            let recalls = find(words, "remember the|remember what|remember when|remember how|remember our").is_some();
            let is_label = opening(words, LABELS) == Some(words.len()) && remove(words, LABELS);
            let asks_to_keep = is_label || (at <= 1 && !recalls && take_opening(words, KEEP_THIS));
            marks.asks_to_keep |= asks_to_keep;
            marks.was_said_before |= take_opening(words, SAID_BEFORE);
            if asks_to_keep | take_opening(words, FROM_NOW_ON) | take_closing(words) | is_every_time(words) {
                marks.lasting_from.get_or_insert(*start);
            }
            marks.names_project |= remove(words, HERE) | remove(words, EVERYWHERE);
            marks.is_for_ever |= words.last().is_some_and(|last| last.is("ever")) && remove(words, "ever");
        }
        marks
    }
}

fn take_opening(words: &mut Vec<Word>, phrases: &str) -> bool {
    let start = words.len() - skip(words, "please also and ok okay but so").len();
    let Some(length) = opening(&words[start..], phrases) else { return false };
    words.drain(..start + length);
    true
}

/// "Save it for future reference" and "so that it works in future" are about the product.
fn take_closing(words: &mut Vec<Word>) -> bool {
    let ends_with_it = find(words, FROM_NOW_ON).is_some_and(|(_, end)| end == words.len());
    let has_purpose = words.iter().any(|word| word.is("so that can could reference"));
    ends_with_it && !has_purpose && remove(words, FROM_NOW_ON)
}

fn is_every_time(words: &[Word]) -> bool {
    find(words, EVERY_TIME).is_some_and(|(_, end)| !words.get(end).is_some_and(|next| next.is(ONE_OCCASION)))
}
