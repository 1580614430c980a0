//! When to ask the agent whether a prompt holds a rule.
//!
//! Asking costs one line and the agent decides, so this errs towards asking. Weak signs suffice only while few prompts
//! have been asked about, which keeps the share the same for a terse user and a talkative one.

use super::detection::{self, Strength};
use super::phrases::{self, ALWAYS_ABROAD, DO_NOT_ABROAD, FROM_NOW_ON_ABROAD, lowered, says};
use super::typed;
use crate::error::Result;
use crate::model::stance::{FROM_NOW_ON, HERE};
use crate::model::{Body, Context, Event};
use crate::store::{Store, Writer};
use crate::text::{Fingerprint, Prose};

/// In the long run, one prompt in this many is asked about.
const PROMPTS_PER_REQUEST: i64 = 7;
/// How many requests may be saved up, and how many may be made in advance.
const MOST_SAVED: i64 = 4;
const MOST_OWED: i64 = 6;
const SURE: i32 = 10;

/// Phrases that suggest a rule, with their weights. Each group counts once.
const SIGNS: [(i32, &[&str]); 15] = [
    (SURE, FROM_NOW_ON_ABROAD),
    (7, ALWAYS_ABROAD),
    (5, DO_NOT_ABROAD),
    (6, FROM_NOW_ON),
    (3, HERE),
    (
        6,
        &[
            "always", "never", "ever", "next time", "every time", "each time", "whenever", "wherever", "everywhere",
            "by default", "anymore", "no longer", "no more",
        ],
    ),
    (
        6,
        &[
            "remember", "keep in mind", "bear in mind", "memorize", "memorise", "to memory", "your memory",
            "claude memory", "claude.md", "agents.md", "agents md", "rule", "convention", "conventions", "principle",
            "directive", "agreement", "policy", "guideline", "guidelines", "the norm",
        ],
    ),
    (
        6,
        &[
            "i told you", "i said", "we said", "we agreed", "you keep", "you always", "you forgot", "you missed",
            "you didn't", "you didnt", "you haven't", "why did you", "why do you", "why didn't you", "why didnt you",
            "why are you", "did you forget", "should have", "supposed to", "don't forget", "dont forget",
        ],
    ),
    (
        5,
        &[
            "don't like", "dont like", "do not like", "don't want", "dont want", "do not want", "i prefer",
            "i'd prefer", "i rather", "i'd rather", "i hate", "we use", "we only", "we don't", "we do not",
            "should not", "shouldn't", "must not", "shall not", "should be using", "avoid", "is bad", "can we not",
        ],
    ),
    (3, &["don't", "dont", "do not", "stop", "no need", "without", "not just", "instead", "rather than", ", not"]),
    (3, &["make sure", "ensure", "must", "we should", "you should", "should be", "need to", "have to", "only", "keep"]),
    (3, &["use", "using"]),
    (
        2,
        &[
            "before", "first", "after", "when", "as well", "again", "directly", "locally", "manually", "each", "every",
            "any", "anything", "in general",
        ],
    ),
    (
        2,
        &[
            "commit", "commits", "committing", "branch", "branches", "pr", "prs", "push", "merge", "main", "master",
            "changelog", "readme", "tests", "docs", "documentation", "comments", "lint", "release", "skill", "tool",
            "subagent",
        ],
    ),
    (
        2,
        &[
            "style", "tone", "spelling", "wording", "naming", "format", "write", "writing", "word", "words",
            "language", "verbose", "concise",
        ],
    ),
];

/// What the agent had done when a prompt came.
#[derive(Default)]
struct Before {
    has_acted: bool,
    /// Whether the user stopped it, or refused a call.
    was_interrupted: bool,
    /// The commands of its last turn, a refused one included.
    commands: Vec<String>,
}

impl Before {
    fn of(store: &Store, context: &Context, prompt: &Event) -> Result<Self> {
        const EVENTS: usize = 6;
        let is_prompt = |event: &Event| matches!(event.body, Body::Prompt { by_user: true, .. });
        let mut before = Self::default();
        for event in store.thread_events_back_to(context, 0..=prompt.seq - 1, EVENTS, is_prompt)? {
            before.has_acted |= !matches!(event.body, Body::Start);
            match event.body {
                Body::Run(run) => before.commands.push(run.command.to_string()),
                Body::Interrupt { refused } => before.commands.extend(refused.map(|command| command.to_string())),
                _ => {}
            }
        }
        // A turn that never ended was cut short, or is still going on.
        let last = store.thread_events(context, 0..=prompt.seq - 1, 1)?.pop();
        before.was_interrupted = last.is_some_and(|last| {
            matches!(
                last.body,
                Body::Prompt { .. } | Body::Interrupt { .. } | Body::Run(_) | Body::Edit(_) | Body::Touch { .. }
            )
        });
        Ok(before)
    }

    /// Whether a text in lower case names a program, subcommand or flag that the agent has just used.
    fn is_named_in(&self, lower: &str) -> bool {
        const EVERYDAY: &[&str] = &["run", "test", "build", "check", "add", "the", "and", "for", "all", "cd"];
        self.commands.iter().flat_map(|line| line.split(['&', ';', '|'])).any(|command| {
            let mut words = command.split_whitespace().take(2).map(str::to_lowercase);
            words.any(|word| word.len() > 1 && !EVERYDAY.contains(&word.as_str()) && says(lower, &[&word]))
        })
    }
}

/// Whether to ask the agent about this prompt. The decision is stored, since it affects the asking rate and whether the
/// agent's wording is accepted later.
pub fn is_worth_asking(store: &Writer, context: &Context, event: &Event) -> Result<bool> {
    let Body::Prompt { text, by_user: true } = &event.body else { return Ok(false) };
    let before = Before::of(store, context, event)?;
    let mut signs = signs_in(text, &before);
    if (1..SURE).contains(&signs) && !detection::hear(text, before.has_acted).is_empty() {
        signs = SURE;
    }
    let mark = format!("asking:{}", event.scope.0);
    let (asks, balance) = decide(signs, store.mark(&mark)?);
    store.set_mark(&mark, balance)?;
    if asks {
        store.mark_done(event.session, asked_key(event))?;
    }
    Ok(asks)
}

/// Whether an agent may word a rule from this quotation: the words plainly hold one, or Engram asked about them.
pub fn invites_wording(store: &Store, prompt: &Event, quote: &str) -> Result<bool> {
    const SOME_SIGN: i32 = 3;
    let Body::Prompt { text, by_user: true } = &prompt.body else { return Ok(false) };
    let (quoted, heard) = (Prose::new(quote), detection::hear(text, true));
    let is_quoted = |rule: &Prose| rule.contains(&quoted) || quoted.contains(rule);
    let in_quote = heard.iter().filter(|rule| is_quoted(&Prose::new(&rule.text))).map(|rule| rule.strength).max();
    if in_quote > Some(Strength::Doubtful) {
        return Ok(true);
    }
    // In "Fix the test. Never push to main.", the request was not about the first sentence.
    let is_beside_the_rule = !heard.is_empty()
        && in_quote.is_none()
        && signs_in(quote, &Before { has_acted: true, ..Before::default() }) <= SOME_SIGN;
    Ok(!is_beside_the_rule && store.is_done(prompt.session, asked_key(prompt))?)
}

fn asked_key(prompt: &Event) -> Fingerprint {
    Fingerprint::of(["asked for a rule", &prompt.seq.to_string()])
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
    let objects =
        phrases::position(opening, &["no", "nope", "nah", "wrong", "not", "don't", "dont", "do not", "stop", "why"])
            == Some(0);
    // The tables know few words of other languages, and none of most.
    let strongest = if phrases::is_english(opening) { strongest } else { strongest.max(3) + 2 };
    strongest
        + if before.has_acted { 1 } else { -1 }
        + 2 * i32::from(before.has_acted && objects)
        + 2 * i32::from(before.was_interrupted)
        + i32::from(before.is_named_in(opening))
        - 3 * i32::from(prompt.chars().nth(LONG_CHARS).is_some())
}

/// Decides whether to ask, and returns the new balance. Each prompt adds one to the balance and each request costs
/// `PROMPTS_PER_REQUEST`. The lower the balance, the stronger the signs must be.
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
