//! The user's rules and corrections: hearing them in prompts, and keeping them.

pub mod asking;
mod detection;
mod directive;
pub mod grounding;
mod harm;
mod hearing;
mod lifting;
mod phrases;
pub(super) mod rivals;
mod triggers;
mod typed;
mod words;

pub use detection::is_rule;
pub use hearing::{learn, offer};
pub use phrases::{is_for_all_projects, is_negative};

use super::Author;
use super::admit::{self, Admission, Admitted};
use crate::error::Result;
use crate::model::{Action, Channel, Detail, Evidence, Kind, Memory, Rule, ScopeId, Tag, TagKind};
use crate::store::Store;
use crate::text::{Redacted, path};

const READING_MARK: &str = "rule_reading";

/// Keeps a rule that was given outright, as it is. Words that lift a known rule end it and make no new one.
pub fn state(
    author: &Author,
    scope: ScopeId,
    text: Redacted,
    evidence: Evidence,
    tags: &[Tag],
) -> Result<Option<Admitted>> {
    let is_one_sentence = super::sentences::split(&text).len() == 1;
    if let Some(lift) = lifting::read(&text).filter(|_| is_one_sentence && evidence == Evidence::UserStated)
        && let Some(memory) = rivals::lift(author, scope, &lift.meant_to_last())?
    {
        return Ok(Some(Admitted { memory, admission: Admission::Repeated }));
    }
    keep_stated(author, draft(author, scope, text, evidence, tags))
}

/// Puts a rule to use, even one that was forgotten or was known as another kind of memory.
fn keep_stated(author: &Author, mut rule: Memory) -> Result<Option<Admitted>> {
    rule.key = admit::same_as(author, &rule)?.map_or(rule.key, |known| known.key);
    let mut waiting = similar_rules(author, &rule)?;
    waiting.retain(|known| hearing::is_unconfirmed(known) && says_it(&rule, known));
    let Some(mut admitted) = admit::keep(author, rule.clone())? else { return Ok(None) };
    if admitted.admission == Admission::Forgotten && rule.evidence == Evidence::UserStated {
        author.change(&mut admitted.memory, Action::Restore, Some("it was stated again"))?;
        // It is back in the state in which it was forgotten, which may be the inbox.
        admitted = admit::keep(author, rule.clone())?.unwrap_or(admitted);
    }
    let memory = &mut admitted.memory;
    if memory.is_live() && !memory.is_standing_rule() && rule.evidence >= memory.evidence {
        (memory.kind, memory.detail) = (rule.kind, rule.detail);
        author.change(memory, Action::Edit, Some("it was stated as a rule"))?;
    }
    if memory.is_live() {
        waiting.retain(|known| known.row != memory.row);
        author.displace(memory, &mut waiting, Action::Merge)?;
        admit::displace_older(author, memory)?;
    }
    Ok(Some(admitted))
}

/// The rule, in any state, that has these very words.
pub(super) fn stored_as(author: &Author, rule: &Memory) -> Result<Option<Memory>> {
    let mut known = author.store.with_key(rule.scope, rule.key)?.into_iter();
    Ok(known.find(|known| known.is_standing_rule() && known.stances() == rule.stances()))
}

/// The rules, in any state, that already say all that this one does.
pub(super) fn twins(author: &Author, rule: &Memory) -> Result<Vec<Memory>> {
    let mut found = similar_rules(author, rule)?;
    found.retain(|known| says_it(known, rule));
    Ok(found)
}

/// The rules of its project and of all projects, in any state, that are worth comparing with this one.
fn similar_rules(author: &Author, rule: &Memory) -> Result<Vec<Memory>> {
    let mut found = admit::similar(author, rule, &rule.scope.with_global())?;
    found.retain(Memory::is_standing_rule);
    Ok(found)
}

/// Whether `known` says all that `rule` does, in the same words or as a ban on the same calls.
fn says_it(known: &Memory, rule: &Memory) -> bool {
    let (known_stances, stances) = (known.stances(), rule.stances());
    let bans_the_same = |(known, rule): (&Rule, &Rule)| {
        rule.given.is_empty() && known.given.is_empty() && rule.bans().next().is_some() && known.bans().eq(rule.bans())
    };
    known_stances == stances
        || known_stances.covers(&stances)
        || (stances.is_single() && stances.has_ban() && known.rule().zip(rule.rule()).is_some_and(bans_the_same))
}

/// Whether a rule is out of use only because an agent or upkeep put it there, and before now.
fn may_return(author: &Author, rule: &Memory) -> Result<bool> {
    let is_not_the_users = |channel: Channel| channel.is_agent() || channel == Channel::Upkeep;
    let ending = author.store.last_ending(rule)?;
    Ok(ending.is_some_and(|ending| ending.at <= author.now && ending.channel.is_some_and(is_not_the_users)))
}

/// A rule that is not saved yet.
pub(super) fn draft(author: &Author, scope: ScopeId, text: Redacted, evidence: Evidence, tags: &[Tag]) -> Memory {
    claim(author, scope, Kind::Preference, text, evidence, tags)
}

/// A memory that is not saved yet, with the files that it names and the actions that trigger it.
pub fn claim(author: &Author, scope: ScopeId, kind: Kind, text: Redacted, evidence: Evidence, tags: &[Tag]) -> Memory {
    let mut memory = author.draft(scope, kind, text.clone(), evidence);
    memory.add_tags(tags.iter().cloned());
    let words =
        text.split(|c: char| c.is_whitespace() || "`'\"(),;".contains(c)).map(|word| word.trim_end_matches(['.', ':']));
    let is_file = |word: &&str| {
        word.contains('/') && path::extension(word).is_some() && !word.contains([':', '*']) && !path::is_outside(word)
    };
    memory.add_tags(words.filter(is_file).map(|file| Tag::new(TagKind::File, file)));
    if kind.can_be_broken() {
        memory.detail = Detail::Rule(read(&text, tags));
    }
    memory
}

/// What triggers a rule with these words. Commands and files among the tags take the place of those in the words.
pub fn read(text: &str, tags: &[Tag]) -> Rule {
    let given = tags.iter().filter(|tag| matches!(tag.kind, TagKind::Command | TagKind::File));
    let mut rule = Rule { given: given.cloned().collect(), ..Rule::default() };
    triggers::read(&mut rule, text);
    rule
}

/// Gives a rule new text, with the matching key and triggers. Explicitly given triggers stay if the text names none.
pub(super) fn reword(memory: &mut Memory, text: Redacted) {
    let old = std::mem::replace(&mut memory.content, text);
    let Detail::Rule(before) = &memory.detail else { return };
    memory.key = Memory::key_of(&memory.content);
    let mut rule = read(&memory.content, &[]);
    if rule.triggers.is_empty() {
        rule = read(&memory.content, &before.given);
    }
    (rule.is_shared, rule.file, rule.approvals) = (before.is_shared, before.file.clone(), before.approvals.clone());
    let is_stale = |tag: &Tag| {
        let came_with_old_words =
            before.given.contains(tag) || (tag.kind == TagKind::File && old.contains(&*tag.value));
        came_with_old_words && !rule.given.contains(tag) && !memory.content.contains(&*tag.value)
    };
    memory.tags.retain(|tag| !is_stale(tag));
    memory.detail = Detail::Rule(rule);
}

/// Whether some rules still have triggers that an earlier release read.
pub fn is_outdated(store: &Store) -> Result<bool> {
    Ok(store.mark(READING_MARK)? < i64::from(triggers::READING))
}

/// Reads those rules again, as many as a hook has time for.
pub fn read_again(author: &Author) -> Result<()> {
    const AT_ONCE: usize = 100;
    if !is_outdated(author.store)? {
        return Ok(());
    }
    let outdated = author.store.rules_read_before(triggers::READING, AT_ONCE)?;
    if outdated.len() < AT_ONCE {
        author.store.set_mark(READING_MARK, triggers::READING.into())?;
    }
    for mut memory in outdated {
        let Detail::Rule(rule) = &mut memory.detail else { continue };
        if rule.reading == 0 {
            // The first release did not note which tags were given, and tagged the files that the words name.
            let is_given = |tag: &&Tag| {
                tag.kind == TagKind::Command || (tag.kind == TagKind::File && !memory.content.contains(&*tag.value))
            };
            rule.given = memory.tags.iter().filter(is_given).cloned().collect();
        }
        triggers::read(rule, &memory.content);
        author.store.save_memory(&mut memory)?;
    }
    Ok(())
}
