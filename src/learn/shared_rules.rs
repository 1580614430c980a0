//! Takes in rules that other people wrote. They stop no call until the user has approved their words.

use super::rules::{draft, grounding, read};
use crate::error::Result;
use crate::learn::Author;
use crate::learn::imported::{Adoption, Trust};
use crate::model::{Action, Detail, Evidence, Memory, Rule, RuleFile, ScopeId, State, Tag};
use crate::text::Redacted;

/// There is no memory if the same words were purged.
pub fn adopt(
    author: &Author,
    scope: ScopeId,
    text: Redacted,
    given: &[Tag],
    trust: Trust,
) -> Result<(Adoption, Option<Memory>)> {
    let mut rule = draft(author, scope, text.clone(), Evidence::AgentInferred, given);
    if let Some(mut known) = author.store.with_key(scope, rule.key)?.into_iter().find(Memory::is_standing_rule) {
        if !is_waiting(&known) || objection(&text, trust).is_some() {
            return Ok((Adoption::Known, Some(known)));
        }
        revise(author, &mut known, text, given, trust)?;
        return Ok((Adoption::Active, Some(known)));
    }
    if author.store.tombstone(scope, rule.key)?.is_some() {
        return Ok((Adoption::Known, None));
    }
    take_words(&mut rule, text, given, trust);
    author.create(&mut rule)?;
    Ok((Adoption::of(&rule), Some(rule)))
}

/// Gives a rule the words of its file. Whatever approval it had was for the old ones.
pub fn revise(author: &Author, rule: &mut Memory, text: Redacted, given: &[Tag], trust: Trust) -> Result<()> {
    let before = rule.state;
    take_words(rule, text, given, trust);
    author.store.save_memory(rule)?;
    author.audit(rule, Action::Edit, Some(before), Some("its text was taken from a file".into()), Vec::new())
}

/// Notes what the rule's file holds now.
pub fn link(author: &Author, memory: &mut Memory, file: RuleFile) -> Result<()> {
    if let Detail::Rule(rule) = &mut memory.detail {
        rule.is_shared |= file.text.is_some();
        rule.file = Some(file);
    }
    author.store.save_memory(memory)
}

/// Whether it waits only for want of trust in where it came from.
pub fn is_waiting(memory: &Memory) -> bool {
    let is_shared = memory.rule().is_some_and(|rule| rule.is_shared);
    is_shared && memory.state == State::Raw && !memory.forgotten && objection(&memory.content, Trust::Source).is_none()
}

fn take_words(memory: &mut Memory, text: Redacted, given: &[Tag], trust: Trust) {
    let file = memory.rule().and_then(|rule| rule.file.clone());
    memory.detail = Detail::Rule(Rule { is_shared: true, file, ..read(&text, given) });
    (memory.state, memory.reason, memory.evidence) = (State::Active, None, Evidence::SystemConfigured);
    if let Some(why) = objection(&text, trust) {
        memory.pinned = false;
        memory.hold_for_review(why);
    }
    memory.content = text;
}

fn objection(text: &str, trust: Trust) -> Option<&'static str> {
    match trust {
        Trust::Unreviewed => Some("someone shared it as the project's rule, and you have not reviewed these words"),
        Trust::Source => grounding::risk_of(text, ""),
        Trust::Text => None,
    }
}
