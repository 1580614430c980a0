//! The gate for claims: a duplicate reinforces, a restatement supersedes, a denial contradicts.

use super::Author;
use super::sentences::Sentence;
use crate::error::Result;
use crate::model::{Act, Action, Command, Detail, Kind, Memory, State, named_enum};
use crate::store::Reach;
use crate::text::{Fingerprint, listed, terms, vector};

const SIMILAR: usize = 8;
/// One statement must not be able to clear out a store.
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
    let own = meaning(&claim);
    if let Some(same) = similar(author, &claim)?.into_iter().find(|known| own.is_some() && meaning(known) == own) {
        claim.key = same.key;
    }
    let admitted = keep(author, claim)?;
    if let Some(Admitted { memory, .. }) = &admitted {
        displace_older(author, memory)?;
    }
    Ok(admitted)
}

/// Stores a memory unless it is a duplicate. Nothing if it was purged after the event that it comes from.
pub fn keep(author: &Author, mut new: Memory) -> Result<Option<Admitted>> {
    if author.store.tombstone(new.scope, new.key)?.is_some_and(|purged| purged > author.now) {
        return Ok(None);
    }
    let known = author.store.with_key(new.scope, new.key)?;
    let Some(mut memory) = known.into_iter().max_by_key(|known| (known.forgotten, known.is_live())) else {
        author.create(&mut new)?;
        return Ok(Some(Admitted { memory: new, admission: Admission::Created }));
    };
    if memory.forgotten {
        return Ok(Some(Admitted { memory, admission: Admission::Forgotten }));
    }
    // Saying something again is no evidence for it, unless the channel is.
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

pub fn displace_older(author: &Author, newer: &Memory) -> Result<()> {
    let verdicts = displaced_by(author, newer)?;
    for action in [Action::Supersede, Action::Contradict] {
        let mut older: Vec<Memory> =
            verdicts.iter().filter(|(verdict, _)| *verdict == action).map(|(_, older)| older.clone()).collect();
        author.displace(newer, &mut older, action)?;
    }
    Ok(())
}

/// The memories that a claim would put out of use, and how.
pub fn displaced_by(author: &Author, newer: &Memory) -> Result<Vec<(Action, Memory)>> {
    if !newer.is_live() || matches!(newer.kind, Kind::Lesson | Kind::Note) {
        return Ok(Vec::new());
    }
    let mut candidates = similar(author, newer)?;
    for asked in newer.rule().iter().flat_map(|rule| &rule.asks_for) {
        let cue = Act::Run(Command::new(asked));
        candidates.extend(author.store.cued(newer.scope, cue.cue(), SIMILAR)?);
    }
    candidates.sort_by_key(|older| older.row);
    candidates.dedup_by_key(|older| older.row);
    let may_yield = |older: &Memory| {
        older.is_live()
            && older.row != newer.row
            && older.evidence <= newer.evidence
            && older.confirmed_at <= newer.confirmed_at
    };
    let verdicts = candidates.into_iter().filter(may_yield).filter_map(|older| Some((relation(newer, &older)?, older)));
    Ok(verdicts.take(MAX_DISPLACED).collect())
}

fn similar(author: &Author, claim: &Memory) -> Result<Vec<Memory>> {
    let ranking = author.store.rank(&[claim.scope], Reach::Everything, &terms::distinct(&claim.content), SIMILAR)?;
    let found: Result<Vec<Memory>> =
        ranking.hits.iter().filter_map(|hit| author.store.memory_at(hit.row).transpose()).collect();
    Ok(found?.into_iter().filter(|memory| memory.kind != Kind::Lesson).collect())
}

/// The words that carry a claim, without those that only frame it. Figures count, however short.
fn substance(text: &str) -> Vec<String> {
    const FRAMING: &str =
        "alway never actual correct longer anymor instead forward go futur avoid stop rememb cannot wrong";
    let figures = terms::identifiers(text)
        .filter(|word| word.len() == 1 && !matches!(*word, "a" | "A" | "I" | "s" | "t"))
        .map(str::to_lowercase);
    terms::terms(text).into_iter().filter(|term| !listed(FRAMING, term)).chain(figures).collect()
}

/// What two wordings of one claim share. Nothing for a text without a telling word.
pub fn meaning(memory: &Memory) -> Option<Fingerprint> {
    let sentence = Sentence::new(&memory.content);
    let turns = ["not", "before", "after", "only"].map(|word| sentence.says(word));
    let frame = format!("{} {} {turns:?}", memory.kind, sentence.is_negative());
    Some(substance(&memory.content))
        .filter(|words| !words.is_empty())
        .map(|words| Fingerprint::of(words.iter().chain([&frame])))
}

fn relation(newer: &Memory, older: &Memory) -> Option<Action> {
    if newer.rule().zip(older.rule()).is_some_and(|(newer, older)| newer.reverses(older)) {
        return Some(Action::Supersede);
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
    let vectors = vector::cosine(&vector::embed(&new_words.join(" ")), &vector::embed(&old_words.join(" ")));
    let [new, old] = [newer, older].map(|memory| Sentence::new(&memory.content));
    let covers_older = old_words.len() >= 2 && old_words.iter().all(|word| new_words.contains(word));

    let denies = new.is_negative() != old.is_negative() && (words >= 0.8 || (covers_older && words >= 0.5));
    if denies || (newer.kind == Kind::Correction && covers_older && new.says("not") && !old.is_negative()) {
        return Some(if newer.kind == Kind::Preference && older.is_standing_rule() {
            Action::Supersede
        } else {
            Action::Contradict
        });
    }
    // Two claims that differ in a word are usually about two things, unless one says that it replaces the other.
    let only_figures_differ = new_words.iter().chain(&old_words).all(|word| {
        (new_words.contains(word) && old_words.contains(word)) || word.starts_with(|c: char| c.is_ascii_digit())
    });
    let is_update = only_figures_differ
        || covers_older
        || new.says("now|instead|switched|changed|moved|anymore|actually|from now on");
    let same_sort = (newer.kind == older.kind || newer.kind == Kind::Correction)
        && !matches!(newer.kind, Kind::Error | Kind::OpenLoop);
    (same_sort
        && new.is_negative() == old.is_negative()
        && vectors >= 0.7
        && words >= if is_update { 0.55 } else { 0.8 })
    .then_some(Action::Supersede)
}
