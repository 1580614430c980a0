//! Takes in rules that other people wrote. They stop no call until the user has approved their words.

use super::rules::{draft, grounding, read, stored_as};
use crate::error::Result;
use crate::learn::Author;
use crate::learn::imported::{Adoption, Trust};
use crate::model::{Action, Approval, Detail, Evidence, Memory, Rule, RuleFile, ScopeId, State, Tag};
use crate::text::{Fingerprint, Redacted};

const MOST_APPROVALS: usize = 8;

/// Imports a shared rule. No memory is returned if the same words were purged.
pub fn adopt(
    author: &Author,
    scope: ScopeId,
    text: Redacted,
    given: &[Tag],
    trust: Trust,
) -> Result<(Adoption, Option<Memory>)> {
    let mut rule = draft(author, scope, text.clone(), Evidence::AgentInferred, given);
    if let Some(mut known) = stored_as(author, &rule)? {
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

/// Replaces a rule's text with that of its file. An earlier approval covered the old text, so it is checked again.
pub fn revise(author: &Author, rule: &mut Memory, text: Redacted, given: &[Tag], trust: Trust) -> Result<()> {
    let before = rule.state;
    take_words(rule, text, given, trust);
    author.store.save_memory(rule)?;
    author.audit(rule, Action::Edit, Some(before), Some("its text was taken from a file".into()), Vec::new())
}

/// Records that the user approved a rule while its file held `text`, so that [`resume`] can restore the approval.
pub fn note_approval(memory: &mut Memory, text: Fingerprint) {
    let is_vouched_for = memory.is_live() && (memory.is_users_own_rule() || memory.evidence == Evidence::UserStated);
    let (evidence, pinned) = (memory.evidence, memory.pinned);
    let Detail::Rule(rule) = &mut memory.detail else { return };
    rule.approvals.retain(|known| known.text != text);
    if is_vouched_for {
        // Sharing an agent's wording approved it.
        let is_approved = rule.is_approved || rule.quote.is_some();
        rule.approvals.insert(0, Approval { text, evidence, is_approved, pinned });
        rule.approvals.truncate(MOST_APPROVALS);
    }
}

/// Puts a rule back as it stood when its file last held `file_text`, as after a visit to another branch.
/// Returns false, and changes nothing, if the user never had those words in use.
pub fn resume(
    author: &Author,
    memory: &mut Memory,
    text: Redacted,
    given: &[Tag],
    file_text: Fingerprint,
) -> Result<bool> {
    let approval = memory.rule().and_then(|rule| rule.approvals.iter().find(|known| known.text == file_text));
    let Some(Approval { evidence, is_approved, pinned, .. }) = approval.cloned() else { return Ok(false) };
    let before = memory.state;
    take_words(memory, text, given, Trust::Text);
    (memory.evidence, memory.pinned) = (evidence, pinned);
    if let Detail::Rule(rule) = &mut memory.detail {
        rule.is_approved = is_approved;
    }
    author.store.save_memory(memory)?;
    author.audit(memory, Action::Restore, Some(before), Some("its file says it again".into()), Vec::new())?;
    Ok(true)
}

/// Notes what the rule's file holds now.
pub fn link(author: &Author, memory: &mut Memory, file: RuleFile) -> Result<()> {
    if let Detail::Rule(rule) = &mut memory.detail {
        rule.is_shared |= file.text.is_some();
        rule.file = Some(file);
    }
    author.store.save_memory(memory)
}

/// Whether a shared rule is in the inbox only because its source is not trusted.
pub fn is_waiting(memory: &Memory) -> bool {
    let is_shared = memory.rule().is_some_and(|rule| rule.is_shared);
    is_shared && memory.state == State::Raw && !memory.forgotten && objection(&memory.content, Trust::Source).is_none()
}

fn take_words(memory: &mut Memory, text: Redacted, given: &[Tag], trust: Trust) {
    let Rule { file, approvals, .. } = memory.rule().cloned().unwrap_or_default();
    memory.key = Memory::key_of(&text);
    memory.detail = Detail::Rule(Rule { is_shared: true, file, approvals, ..read(&text, given) });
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
