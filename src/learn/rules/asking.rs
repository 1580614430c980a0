//! When to ask the agent whether a prompt holds a rule.
//!
//! Asking costs a line and the agent decides, so this leans to recall. The weaker signs are used only while few
//! prompts have been asked about, which keeps the share the same for a terse user and a talkative one.

use super::detection;
use super::phrases::{self, ALWAYS_ABROAD, DO_NOT_ABROAD, FROM_NOW_ON, FROM_NOW_ON_ABROAD, HERE, lowered, says};
use super::strength::Before;
use super::typed;
use crate::error::Result;
use crate::model::{Body, Context, Event};
use crate::store::Writer;

/// In the long run, one prompt in this many is asked about.
const PROMPTS_PER_REQUEST: i64 = 7;
/// How many requests may be saved up, and how many may be made in advance.
const MOST_SAVED: i64 = 4;
const MOST_OWED: i64 = 6;
const SURE: i32 = 10;

/// Each group of signs counts once.
const SIGNS: [(i32, &str); 15] = [
    (SURE, FROM_NOW_ON_ABROAD),
    (7, ALWAYS_ABROAD),
    (5, DO_NOT_ABROAD),
    (6, FROM_NOW_ON),
    (3, HERE),
    (6, "always|never|ever|every time|each time|whenever|wherever|everywhere|by default|anymore|no longer|no more"),
    (
        6,
        "remember|keep in mind|bear in mind|memorize|memorise|to memory|your memory|claude memory|claude.md|agents.md|\
         agents md|rule|convention|conventions|principle|directive|agreement|policy|guideline|guidelines|the norm",
    ),
    (
        6,
        "i told you|i said|we said|we agreed|you keep|you always|you forgot|you missed|you didn't|you didnt|you haven't|why did you|\
         why do you|why didn't you|why didnt you|why are you|did you forget|should have|supposed to|don't forget|dont forget",
    ),
    (
        5,
        "don't like|dont like|do not like|don't want|dont want|do not want|i prefer|i'd prefer|i rather|i'd rather|i hate|\
         we use|we only|we don't|we do not|should not|shouldn't|must not|shall not|should be using|avoid|is bad|can we not",
    ),
    (3, "don't|dont|do not|stop|no need|without|not just|instead|rather than|, not"),
    (3, "make sure|ensure|must|we should|you should|should be|need to|have to|only|keep"),
    (3, "use|using"),
    (2, "before|first|after|when|as well|again|directly|locally|manually|each|every|any|anything|in general"),
    (
        2,
        "commit|commits|committing|branch|branches|pr|prs|push|merge|main|master|changelog|readme|tests|docs|\
         documentation|comments|lint|release|skill|tool|subagent",
    ),
    (2, "style|tone|spelling|wording|naming|format|write|writing|word|words|language|verbose|concise"),
];

/// Also notes the answer, since it bears on the next.
pub fn is_worth_asking(store: &Writer, context: &Context, event: &Event) -> Result<bool> {
    let Body::Prompt { text, by_user: true } = &event.body else { return Ok(false) };
    let before = super::before(store, context, event)?;
    let mut signs = signs_in(text, &before);
    if (1..SURE).contains(&signs) && !detection::hear(text, &before).is_empty() {
        signs = SURE;
    }
    let mark = format!("asking:{}", event.scope.0);
    let (asks, balance) = decide(signs, store.mark(&mark)?);
    store.set_mark(&mark, balance)?;
    Ok(asks)
}

/// How strongly a prompt suggests a rule or a correction, up to about `SURE`.
fn signs_in(prompt: &str, before: &Before) -> i32 {
    const LONG_CHARS: usize = 700;
    let sentences: Vec<String> = typed::sentences(prompt).into_iter().map(|sentence| lowered(&sentence.text)).collect();
    let weigh = |sentence: &String| {
        let signs: i32 = SIGNS.iter().filter(|(_, phrases)| says(sentence, phrases)).map(|(weight, _)| weight).sum();
        signs - 2 * i32::from(sentence.ends_with(['?', '？'])) - 2 * i32::from(says(sentence, phrases::PASSING))
    };
    let Some(strongest) = sentences.iter().map(weigh).max() else { return 0 };
    let opening = &sentences[0];
    let objects = phrases::position(opening, "no|nope|nah|wrong|not|don't|dont|do not|stop|why") == Some(0);
    // The tables know few words of other languages, and none of most.
    let strongest = if phrases::is_english(opening) { strongest } else { strongest.max(3) + 2 };
    strongest
        + if before.has_acted { 1 } else { -1 }
        + 2 * i32::from(before.has_acted && objects)
        + 2 * i32::from(before.was_interrupted)
        + i32::from(before.is_named_in(opening))
        - 3 * i32::from(prompt.chars().nth(LONG_CHARS).is_some())
}

/// Whether to ask, and the new balance: how many prompts have gone by beyond those that requests have used up.
fn decide(signs: i32, balance: i64) -> (bool, i64) {
    let needed = match balance / PROMPTS_PER_REQUEST {
        3.. => 4,
        1..=2 => 5,
        -1..=0 => 6,
        -3..=-2 => 7,
        -5..=-4 => 8,
        _ => SURE,
    };
    let asks = signs >= needed;
    let balance = balance + 1 - if asks { PROMPTS_PER_REQUEST } else { 0 };
    (asks, balance.clamp(-2 * MOST_OWED * PROMPTS_PER_REQUEST, MOST_SAVED * PROMPTS_PER_REQUEST))
}
