//! The user's rules and corrections: hearing them in prompts, and keeping them.

pub mod asking;
mod detection;
mod directive;
pub mod grounding;
mod marks;
mod phrases;
mod strength;
mod triggers;
mod typed;
mod words;

pub use detection::is_rule;
pub use phrases::{is_for_all_projects, is_negative};

use self::detection::Heard;
use self::strength::{Before, Strength};
use super::Author;
use super::admit::{self, Admission, Admitted};
use crate::error::Result;
use crate::model::{
    Action, Body, Channel, Context, Detail, Event, Evidence, Kind, Memory, Rule, ScopeId, State, Tag, TagKind, Trigger,
};
use crate::store::{Reach, Store};
use crate::text::{Redacted, path, terms};

const SIMILAR: usize = 8;
const READING_MARK: &str = "rule_reading";

/// Keeps the rules in a prompt of the user's.
pub fn learn(author: &Author, context: &Context, event: &Event, prompt: &Redacted) -> Result<()> {
    read_again(author)?;
    let author = &author.as_user();
    for Heard { text, strength } in detection::hear(prompt, &before(author.store, context, event)?) {
        let scope = if is_for_all_projects(&text) { ScopeId::GLOBAL } else { event.scope };
        let rule = draft(author, scope, text.into(), Evidence::UserStated, &[]);
        let kept = match strength {
            Strength::Lasting => keep_lasting(author, rule)?,
            Strength::Likely => keep_likely(author, rule)?,
        };
        if let Some(rule) = kept {
            author.store.add_sources(&rule, &[event.seq])?;
        }
    }
    Ok(())
}

/// What the agent had done when the prompt came.
fn before(store: &Store, context: &Context, prompt: &Event) -> Result<Before> {
    const EVENTS: usize = 6;
    let is_prompt = |event: &Event| matches!(event.body, Body::Prompt { by_user: true, .. });
    let events = store.thread_events_back_to(context, 0..=prompt.seq - 1, EVENTS, is_prompt)?;
    let mut before = Before::default();
    for event in events {
        before.has_acted |= !matches!(event.body, Body::Start);
        match event.body {
            Body::Run(run) => {
                before.was_interrupted = false;
                before.commands.push(run.command.to_string());
            }
            Body::Interrupt { refused } => {
                before.was_interrupted = true;
                before.commands.extend(refused.map(|command| command.to_string()));
            }
            Body::Edit(_) | Body::Touch { .. } => before.was_interrupted = false,
            _ => {}
        }
    }
    // A turn that never ended was cut short, or is still going on.
    let last = store.thread_events(context, 0..=prompt.seq - 1, 1)?.pop();
    before.was_interrupted |= last.is_some_and(|last| {
        matches!(last.body, Body::Prompt { .. } | Body::Run(_) | Body::Edit(_) | Body::Touch { .. })
    });
    Ok(before)
}

fn keep_lasting(author: &Author, rule: Memory) -> Result<Option<Memory>> {
    let waiting = twins(author, &rule)?.into_iter().filter(is_unconfirmed_correction);
    let mut waiting: Vec<Memory> = waiting.collect();
    let Some(Admitted { memory, .. }) = admit::admit(author, rule)? else { return Ok(None) };
    waiting.retain(|twin| twin.row != memory.row && memory.is_live());
    author.displace(&memory, &mut waiting, Action::Merge)?;
    Ok(Some(memory))
}

/// A correction waits in the inbox until the user gives it in a second session.
fn keep_likely(author: &Author, mut correction: Memory) -> Result<Option<Memory>> {
    let mut twins = twins(author, &correction)?;
    twins.retain(|twin| twin.state != State::Raw || is_unconfirmed_correction(twin));
    let Some(mut known) = twins.into_iter().max_by_key(Memory::is_live) else {
        correction.hold_for_review("it may have been meant for one task; it becomes a rule if you say it again");
        return Ok(admit::keep(author, correction)?.map(|admitted| admitted.memory));
    };
    // What the user rejected or lifted comes back only through plainly lasting words.
    let is_open = known.is_live() || is_unconfirmed_correction(&known);
    if !is_open || !known.standing.see(author.source.session_id.as_ref(), author.now) {
        return Ok(None);
    }
    let action = if known.is_live() { Action::Reinforce } else { Action::Approve };
    author.change(&mut known, action, Some("the user said it again in another session"))?;
    admit::displace_older(author, &known)?;
    Ok(Some(known))
}

fn is_unconfirmed_correction(memory: &Memory) -> bool {
    let is_heard = memory.source.channel == Channel::Hook && memory.evidence == Evidence::UserStated;
    is_heard && memory.state == State::Raw && !memory.forgotten
}

/// The rules, in any state, that say the same as this one.
fn twins(author: &Author, rule: &Memory) -> Result<Vec<Memory>> {
    let scopes = rule.scope.with_global();
    let ranking = author.store.rank(&scopes, Reach::Everything, &terms::distinct(&rule.content), SIMILAR)?;
    let mut found = author.store.with_key(rule.scope, rule.key)?;
    for hit in ranking.hits {
        if found.iter().all(|known| known.row != hit.row) {
            found.extend(author.store.memory_at(hit.row)?);
        }
    }
    found.retain(|known| known.is_standing_rule() && (known.key == rule.key || says_the_same(known, rule)));
    Ok(found)
}

fn says_the_same(one: &Memory, other: &Memory) -> bool {
    const ENOUGH_SHARED: f64 = 0.6;
    let [own_bans, other_bans] =
        [one, other].map(|memory| memory.rule().into_iter().flat_map(Rule::bans).collect::<Vec<_>>());
    if !own_bans.is_empty() && !other_bans.is_empty() {
        let programs = |bans: &[&Trigger]| bans.iter().map(|ban| ban.act.cue().key()).collect::<Vec<_>>();
        let [own_wish, other_wish] = [one, other].map(|memory| memory.rule().map(|rule| &rule.asks_for));
        let asks_the_same = own_wish == other_wish && own_wish.is_some_and(|wish| !wish.is_empty());
        let shares_a_program = programs(&own_bans).iter().any(|program| programs(&other_bans).contains(program));
        return own_bans == other_bans || (asks_the_same && shares_a_program);
    }
    let [own, others] = [one, other].map(|memory| telling_terms(&memory.content));
    is_negative(&one.content) == is_negative(&other.content)
        && !own.is_empty()
        && terms::overlap(&own, &others) >= ENOUGH_SHARED
}

/// Its terms, sorted, without those that only frame a rule.
fn telling_terms(text: &str) -> Vec<String> {
    const FRAMING: &str = "alway never don dont stop avoid pleas rememb ensur sure make use instead direct must";
    let mut found = terms::distinct(text);
    found.retain(|term| !crate::text::listed(FRAMING, term));
    found
}

/// Keeps a rule that was given outright, as it is.
pub fn state(
    author: &Author,
    scope: ScopeId,
    text: Redacted,
    evidence: Evidence,
    tags: &[Tag],
) -> Result<Option<Admitted>> {
    let rule = draft(author, scope, text, evidence, tags);
    let waiting = twins(author, &rule)?.into_iter().filter(is_unconfirmed_correction);
    let mut waiting: Vec<Memory> = waiting.filter(|twin| twin.key != rule.key).collect();
    let Some(mut admitted) = admit::keep(author, rule.clone())? else { return Ok(None) };
    let memory = &mut admitted.memory;
    if admitted.admission == Admission::Forgotten && evidence == Evidence::UserStated {
        author.change(memory, Action::Restore, Some("it was stated again"))?;
        admitted.admission = Admission::Repeated;
    }
    // The same words may be known as a note or a fact.
    if memory.is_live() && !memory.is_standing_rule() && evidence >= memory.evidence {
        (memory.kind, memory.detail) = (rule.kind, rule.detail);
        author.change(memory, Action::Edit, Some("it was stated as a rule"))?;
    }
    if memory.is_live() {
        admit::displace_older(author, memory)?;
        author.displace(memory, &mut waiting, Action::Merge)?;
    }
    Ok(Some(admitted))
}

pub(super) fn draft(author: &Author, scope: ScopeId, text: Redacted, evidence: Evidence, tags: &[Tag]) -> Memory {
    claim(author, scope, Kind::Preference, text, evidence, tags)
}

/// A memory of any kind that is not saved yet, with the files and the triggers that its words name.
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

/// Gives a rule new words, and the triggers that go with them. Those that were given stay if the words name none.
pub(super) fn reword(memory: &mut Memory, text: Redacted) {
    let old = std::mem::replace(&mut memory.content, text);
    let Detail::Rule(before) = &memory.detail else { return };
    let mut rule = read(&memory.content, &[]);
    if rule.triggers.is_empty() {
        rule = read(&memory.content, &before.given);
    }
    (rule.is_shared, rule.file) = (before.is_shared, before.file.clone());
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
        let is_unreviewed = memory.state == State::Active && memory.source.channel == Channel::Hook && !memory.pinned;
        let Detail::Rule(rule) = &mut memory.detail else { continue };
        if rule.reading == 0 {
            // The first release did not note which tags were given, and tagged the files that the words name.
            let is_given = |tag: &&Tag| {
                tag.kind == TagKind::Command || (tag.kind == TagKind::File && !memory.content.contains(&*tag.value))
            };
            rule.given = memory.tags.iter().filter(is_given).cloned().collect();
        }
        let was_misheard = rule.reading == 0
            && is_unreviewed
            && memory.confirmed_at == memory.created_at
            && detection::hear(&memory.content, &Before { has_acted: true, ..Before::default() }).is_empty();
        triggers::read(rule, &memory.content);
        if was_misheard && !memory.forgotten {
            memory.hold_for_review("it reads like a request for one task");
            author.audit(
                &memory,
                Action::Edit,
                Some(State::Active),
                memory.reason.as_ref().map(Into::into),
                Vec::new(),
            )?;
        }
        author.store.save_memory(&mut memory)?;
    }
    Ok(())
}
