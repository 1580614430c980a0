//! Stores new claims and compares them with known ones: a duplicate reinforces the known memory, a restatement
//! supersedes it, and a denial contradicts it.
//!
//! Rules are never compared by word overlap, only by their stances (what they demand or forbid).

use super::Author;
use super::rules::rivals;
use super::sentences::Sentence;
use crate::error::Result;
use crate::model::{Act, Action, Command, Detail, Kind, Memory, ScopeId, State, named_enum};
use crate::store::Reach;
use crate::text::{Fingerprint, terms, vector};

const SIMILAR: usize = 12;
/// The most memories that one claim may put out of use, so that a single statement cannot clear out a store.
const MAX_DISPLACED: usize = 3;

named_enum! {
    pub enum Admission {
        Created,
        /// It was already known.
        Repeated,
        /// It was already known and has been forgotten, so it stays silent.
        Forgotten,
    }
}

pub struct Admitted {
    pub memory: Memory,
    pub admission: Admission,
}

/// Stores a claim, and lets it displace those that it restates or denies.
pub fn admit(author: &Author, mut claim: Memory) -> Result<Option<Admitted>> {
    claim.key = same_as(author, &claim)?.map_or(claim.key, |known| known.key);
    let admitted = keep(author, claim)?;
    if let Some(Admitted { memory, .. }) = &admitted {
        displace_older(author, memory)?;
    }
    Ok(admitted)
}

/// Stores a memory, or updates its duplicate. Returns `None` if the user purged it after the event that it comes from.
pub fn keep(author: &Author, mut new: Memory) -> Result<Option<Admitted>> {
    if author.store.tombstone(new.scope, new.key)?.is_some_and(|purged| purged > author.now) {
        return Ok(None);
    }
    let Some(mut memory) = duplicate_of(author, &new)? else {
        author.create(&mut new)?;
        return Ok(Some(Admitted { memory: new, admission: Admission::Created }));
    };
    if memory.forgotten {
        return Ok(Some(Admitted { memory, admission: Admission::Forgotten }));
    }
    // A repeat counts towards a live or waiting memory. It restores a retired one only if its evidence is as strong.
    if new.is_live()
        && (new.evidence >= memory.evidence || matches!(memory.state, State::Raw | State::Active | State::Reinforced))
    {
        let was_live = memory.is_live();
        memory.evidence = memory.evidence.max(new.evidence);
        memory.standing.see(author.source.session_id.as_ref(), author.now);
        if new.evidence == memory.evidence {
            memory.add_tags(new.tags.clone());
            if let (Detail::Rule(known), Detail::Rule(said)) = (&mut memory.detail, &new.detail) {
                known.take_in(said, was_live);
            }
        }
        let action = match memory.state {
            State::Raw => Action::Approve,
            State::Active | State::Reinforced => Action::Reinforce,
            _ => Action::Restore,
        };
        author.change(&mut memory, action, Some("it was stated again"))?;
    }
    Ok(Some(Admitted { memory, admission: Admission::Repeated }))
}

/// The memory that is stored under the claim's key and says the same.
fn duplicate_of(author: &Author, claim: &Memory) -> Result<Option<Memory>> {
    let mut known = author.store.with_key(claim.scope, claim.key)?;
    // Keys ignore case, but `git branch -d` and `git branch -D` are two commands.
    known.retain(|known| !(known.is_binding() || claim.is_binding()) || known.stances() == claim.stances());
    Ok(known.into_iter().max_by_key(|known| (known.is_live() && known.is_binding(), known.forgotten, known.is_live())))
}

/// The memory of the claim's scope, in any state, that says the same in these or other words.
pub fn same_as(author: &Author, claim: &Memory) -> Result<Option<Memory>> {
    let Some(own) = meaning(claim) else { return Ok(None) };
    let mut found = similar(author, claim, &[claim.scope])?;
    found.retain(|known| meaning(known) == Some(own));
    Ok(found.into_iter().rev().max_by_key(Memory::is_live))
}

/// Lets a claim put out of use those that it restates or denies, and asks about rules that it may conflict with.
pub fn displace_older(author: &Author, newer: &Memory) -> Result<()> {
    let mut others = neighbours(author, newer)?;
    let verdicts = verdicts(newer, &others);
    for action in [Action::Supersede, Action::Contradict] {
        let mut older: Vec<Memory> =
            verdicts.iter().filter(|(verdict, _)| *verdict == action).map(|(_, older)| older.clone()).collect();
        author.displace(newer, &mut older, action)?;
        older.iter().filter(|older| older.is_binding()).try_for_each(|rule| rivals::close_questions(author, rule))?;
    }
    others.retain(|other| newer.is_binding() && verdicts.iter().all(|(_, older)| older.row != other.row));
    rivals::question_conflicts(author, newer, others)
}

/// The memories that a claim would put out of use, and how.
pub fn displaced_by(author: &Author, newer: &Memory) -> Result<Vec<(Action, Memory)>> {
    Ok(verdicts(newer, &neighbours(author, newer)?))
}

/// Picks those of `others` that `newer` supersedes or contradicts. Newer or better evidenced ones are spared.
fn verdicts(newer: &Memory, others: &[Memory]) -> Vec<(Action, Memory)> {
    let may_yield = |older: &&Memory| older.evidence <= newer.evidence && older.confirmed_at <= newer.confirmed_at;
    let verdicts = others.iter().filter(may_yield).filter_map(|older| Some((relation(newer, older)?, older.clone())));
    verdicts.take(MAX_DISPLACED).collect()
}

/// The live memories of its scope that a claim could restate or deny, the oldest first.
pub fn neighbours(author: &Author, claim: &Memory) -> Result<Vec<Memory>> {
    if !claim.is_live() || matches!(claim.kind, Kind::Lesson | Kind::Note) {
        return Ok(Vec::new());
    }
    let mut found = similar(author, claim, &[claim.scope])?;
    for asked in claim.rule().iter().flat_map(|rule| &rule.asks_for) {
        let cue = Act::Run(Command::new(asked));
        found.extend(author.store.cued(claim.scope, cue.cue(), SIMILAR)?);
    }
    found.retain(|other| other.is_live() && other.row != claim.row);
    found.sort_by_key(|other| other.row);
    found.dedup_by_key(|other| other.row);
    Ok(found)
}

/// Finds the memories that share most words with the claim, plus any with its key, even if forgotten.
pub fn similar(author: &Author, claim: &Memory, scopes: &[ScopeId]) -> Result<Vec<Memory>> {
    if claim.is_binding() {
        // An import keeps many rules in one transaction, and each must see those before it.
        author.store.flush_postings()?;
    }
    let mut found = author.store.with_key(claim.scope, claim.key)?;
    for hit in author.store.rank(scopes, Reach::Everything, &terms::distinct(&claim.content), SIMILAR)?.hits {
        if found.iter().all(|known| known.row != hit.row) {
            found.extend(author.store.memory_at(hit.row)?);
        }
    }
    found.retain(|memory| memory.kind != Kind::Lesson && memory.dispute().is_none());
    Ok(found)
}

/// The terms of a claim without framing words such as "always" or "actually". Single digits and letters are kept.
fn substance(text: &str) -> Vec<String> {
    const FRAMING: &[&str] = &[
        "alway", "never", "actual", "correct", "longer", "anymor", "instead", "forward", "go", "futur", "avoid",
        "stop", "rememb", "cannot", "wrong",
    ];
    let figures = terms::identifiers(text)
        .filter(|word| word.len() == 1 && !matches!(*word, "a" | "A" | "I" | "s" | "t"))
        .map(str::to_lowercase);
    terms::terms(text).into_iter().filter(|term| !FRAMING.contains(&term.as_str())).chain(figures).collect()
}

/// A fingerprint that two wordings of the same claim share. `None` if the text has only stop words and framing words.
pub fn meaning(memory: &Memory) -> Option<Fingerprint> {
    if memory.is_binding() {
        return memory.stances().fingerprint();
    }
    let sentence = Sentence::new(&memory.content);
    let turns = ["not", "before", "after", "only"].map(|word| sentence.says(&[word]));
    let frame = format!("{} {} {turns:?}", memory.kind, sentence.is_negative());
    Some(substance(&memory.content))
        .filter(|words| !words.is_empty())
        .map(|words| Fingerprint::of(words.iter().chain([&frame])))
}

/// Whether `newer` supersedes `older`, contradicts it, or does neither.
fn relation(newer: &Memory, older: &Memory) -> Option<Action> {
    if older.is_binding() {
        return (newer.is_binding() && newer.stances().reverses(&older.stances())).then_some(Action::Supersede);
    }
    if older.pinned {
        return None;
    }
    let [mut new_words, mut old_words] = [newer, older].map(|memory| substance(&memory.content));
    for words in [&mut new_words, &mut old_words] {
        words.sort_unstable();
        words.dedup();
    }
    let words = terms::overlap(&new_words, &old_words);
    let spelling = vector::likeness(&new_words.join(" "), &old_words.join(" "));
    let [new, old] = [newer, older].map(|memory| Sentence::new(&memory.content));
    let covers_older = old_words.len() >= 2 && old_words.iter().all(|word| new_words.contains(word));

    let denies = new.is_negative() != old.is_negative() && (words >= 0.8 || (covers_older && words >= 0.5));
    if denies || (newer.kind == Kind::Correction && covers_older && new.says(&["not"]) && !old.is_negative()) {
        return Some(Action::Contradict);
    }
    // Two claims that differ in a word are usually about two things, unless one says that it replaces the other.
    let only_figures_differ = new_words.iter().chain(&old_words).all(|word| {
        (new_words.contains(word) && old_words.contains(word)) || word.starts_with(|c: char| c.is_ascii_digit())
    });
    let is_update = only_figures_differ
        || covers_older
        || new.says(&["now", "instead", "switched", "changed", "moved", "anymore", "actually", "from now on"]);
    let same_sort = (newer.kind == older.kind || newer.kind == Kind::Correction)
        && !matches!(newer.kind, Kind::Error | Kind::OpenLoop);
    (same_sort
        && new.is_negative() == old.is_negative()
        && spelling >= 0.7
        && words >= if is_update { 0.55 } else { 0.8 })
    .then_some(Action::Supersede)
}
