//! How the user lets one call through that breaks a rule under `enforce`.
//!
//! Both ways rest on a prompt that the user typed, which an agent cannot supply. In any client they can answer
//! `allow mem_9X2KD4`. Where the client can ask them, any answer to a denial has the next such call put to them.

use std::cell::Cell;

use super::telling::CALL_CHARS;
use crate::error::Result;
use crate::model::{Body, Context, Event, Id};
use crate::store::{LedgerEntry, Store};
use crate::text::{Fingerprint, Redacted, clip, one_line};

/// The user may ask "why?" before they agree, so a denial is still open at their second prompt after it.
const PROMPTS_AFTER_DENIAL: usize = 2;
const EVENTS_READ: usize = 400;
const RULE_CHARS: usize = 300;

/// Each key marks the exception as used.
pub enum Exception {
    Allowed(Fingerprint),
    Ask(Fingerprint),
}

/// `broken` are all the rules that the call breaks, and `call` is its command or file. After a denial, `allow` holds only
/// for the call that was denied: a yes to `git push` is none to `git push --force`.
pub fn exception(
    store: &Store,
    context: &Context,
    broken: &[Id],
    call: Option<&Redacted>,
    can_ask: bool,
) -> Result<Option<Exception>> {
    let prompts = latest_prompts(store, context)?;
    let Some((seq, text)) = prompts.last() else { return Ok(None) };
    let key = Fingerprint::of(["this once", &seq.to_string()].into_iter().chain(broken.iter().map(Id::as_str)));
    if store.is_done(context.session, key)? {
        return Ok(None);
    }
    let earliest = prompts.iter().rev().nth(PROMPTS_AFTER_DENIAL).map_or(0, |(seq, _)| *seq);
    let was_answered = |LedgerEntry { after_event, telling, .. }: &LedgerEntry| {
        telling.denied
            && after_event.is_some_and(|after| (earliest..*seq).contains(&after))
            && telling.items.iter().any(|item| broken.contains(&item.memory_id))
    };
    let answered = store.tellings(context.session)?.into_iter().filter(was_answered);
    let denied: Vec<Redacted> = answered.filter_map(|entry| entry.telling.call).collect();
    let is_the_call = denied.is_empty() || call.is_some_and(|call| denied.contains(&call.clip(CALL_CHARS)));
    if is_the_call && broken.iter().all(|rule| allows(text, rule)) {
        return Ok(Some(Exception::Allowed(key)));
    }
    Ok((can_ask && !denied.is_empty()).then_some(Exception::Ask(key)))
}

/// What a denial tells the agent to do next.
pub fn way_forward(broken: &[Id], can_ask: bool) -> String {
    let exception = if can_ask {
        "If they agree, send the call again, and they will be asked to confirm it.".to_owned()
    } else {
        let ids: Vec<String> = broken.iter().map(Id::short).collect();
        format!("They can let this very call through once by answering `allow {}`.", ids.join(" "))
    };
    format!("Engram stopped this call. Do it the way the rule asks, or ask the user. {exception}")
}

/// What the client asks the user.
pub fn question(store: &Store, broken: &[Id]) -> Result<String> {
    let mut rules = Vec::new();
    for id in broken {
        rules.push(format!(
            "\"{}\" ({})",
            clip(&one_line(&store.memory(id.as_str())?.content), RULE_CHARS),
            id.short()
        ));
    }
    Ok(format!("Engram: this breaks your rule {}. Allow it this once?", rules.join(" and ")))
}

/// What the user typed last, oldest first, each with its event's number.
fn latest_prompts(store: &Store, context: &Context) -> Result<Vec<(i64, Redacted)>> {
    let typed = |event: &Event| match &event.body {
        Body::Prompt { text, by_user: true } => Some((event.seq, text.clone())),
        _ => None,
    };
    let found = Cell::new(0);
    let is_enough = |event: &Event| {
        found.set(found.get() + usize::from(typed(event).is_some()));
        found.get() > PROMPTS_AFTER_DENIAL
    };
    let main = Context { thread: Redacted::default(), ..context.clone() };
    Ok(store.thread_events_back_to(&main, 0..=i64::MAX, EVENTS_READ, is_enough)?.iter().filter_map(typed).collect())
}

/// Whether a clause opens with "allow" and ids, one of them the rule's, as in "yes, allow ID". "Don't allow ID" and
/// "allow ID?" do not.
fn allows(prompt: &str, rule: &Id) -> bool {
    let lines = prompt.lines().filter(|line| !line.contains('?'));
    let after_assent = |line| str::split_once(line, [',', '.', '!']).filter(|(first, _)| !first.trim().contains(' '));
    lines.flat_map(|line| [line].into_iter().chain(after_assent(line).map(|(_, rest)| rest))).any(|clause| {
        let mut words = clause.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        words.next().is_some_and(|first| first.eq_ignore_ascii_case("allow"))
            && words.take_while(|word| word.contains('_')).any(|word| rule.answers_to(word))
    })
}
