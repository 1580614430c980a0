//! Which lessons answer which errors. Reading a lesson is most of the work of counting traps, so few are read.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::error::Result;
use crate::model::{Case, Cue, LessonKind, Memory, ScopeId};
use crate::recall::ahead::preference;
use crate::recall::failure::CARDS_PER_ERROR;
use crate::shell::Nature;
use crate::store::{Sighting, Store};
use crate::text::Fingerprint;

/// What the errors of one trap have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Lesson(i64),
    Error(Fingerprint),
}

/// An error's trap, and the rows of the lessons that may answer it.
pub struct Answers {
    pub key: Key,
    pub rows: Vec<i64>,
}

/// What makes two sightings one error. A refused flag is an error of its command: `gh pr view --stat` does not repeat
/// `gh pr diff --stat`, although both print "unknown flag: --stat".
pub fn error_key(sighting: &Sighting) -> Fingerprint {
    let names_a_flag = sighting.line.split([' ', '`', '\'', '"']).any(|word| word.len() > 1 && word.starts_with('-'));
    let of_command = || Fingerprint::of([&sighting.identity.to_string(), sighting.command.as_str()]);
    if names_a_flag && sighting.identity != sighting.shape { of_command() } else { sighting.identity }
}

/// Whether a lesson is only about the flags of other commands than this one.
fn is_about_others(card: &Memory, command: &str) -> bool {
    let is_of_another = |case: &Case| {
        case.error.nature == Nature::Usage && case.trigger.as_ref().is_some_and(|call| call.head() != command)
    };
    card.lesson().is_some_and(|lesson| lesson.cases.iter().all(is_of_another))
}

/// Maps the [`error_key`] of each error that was seen to its trap and its lessons.
pub fn answers<'a>(
    store: &Store,
    scope: ScopeId,
    sightings: impl Iterator<Item = &'a Sighting>,
) -> Result<HashMap<Fingerprint, Answers>> {
    let mut cues = HashMap::default();
    for sighting @ &Sighting { identity, shape, .. } in sightings {
        cues.entry(error_key(sighting)).or_insert_with(|| ([identity, shape].map(|it| Cue::Error(it).key()), sighting));
    }
    let distinct: BTreeSet<Fingerprint> = cues.values().flat_map(|(cues, _)| *cues).collect();
    let cued = store.rows_by_cue(&scope.with_global(), &Vec::from_iter(distinct))?;

    let mut errors_by_rows: HashMap<Vec<i64>, Vec<Fingerprint>> = HashMap::default();
    for (error, (cues, sighting)) in cues {
        let mut rows: Vec<i64> = cues.iter().filter_map(|cue| cued.get(cue)).flatten().copied().collect();
        rows.sort_unstable();
        rows.dedup();
        if error != sighting.identity {
            let cards = store.memories_at(rows)?;
            rows = cards.iter().filter(|card| !is_about_others(card, &sighting.command)).map(|it| it.row).collect();
        }
        errors_by_rows.entry(rows).or_default().push(error);
    }
    let mut groups_with: HashMap<i64, usize> = HashMap::default();
    for row in errors_by_rows.keys().flatten() {
        *groups_with.entry(*row).or_default() += 1;
    }
    let mut all = HashMap::default();
    for (mut rows, errors) in errors_by_rows {
        // Errors with the very same lessons are one trap. Which is the best matters only where two groups overlap.
        if rows.iter().any(|row| groups_with[row] > 1) {
            rows = Vec::from_iter(best(store, &rows)?.map(|card| card.row));
        }
        for error in errors {
            let key = rows.first().map_or(Key::Error(error), |row| Key::Lesson(*row));
            all.insert(error, Answers { key, rows: rows.clone() });
        }
    }
    Ok(all)
}

/// The first lesson that has a remedy in use, or else the best. It reads fewer than `best`, and suffices for counting.
pub fn sufficient(store: &Store, rows: &[i64]) -> Result<Option<Memory>> {
    choose(store, rows, has_remedy)
}

/// The lesson that an agent would be told, or else the one that comes closest to that.
pub fn best(store: &Store, rows: &[i64]) -> Result<Option<Memory>> {
    choose(store, rows, |_| false)
}

fn choose(store: &Store, rows: &[i64], is_enough: fn(&Memory) -> bool) -> Result<Option<Memory>> {
    let mut cards = Vec::new();
    for row in store.top_rows(rows.to_vec(), CARDS_PER_ERROR)? {
        match store.memory_at(row)?.filter(|card| card.lesson().is_some()) {
            Some(card) if is_enough(&card) => return Ok(Some(card)),
            card => cards.extend(card),
        }
    }
    Ok(cards.into_iter().max_by_key(|card| (has_remedy(card), card.is_live(), card.forgotten, preference(card))))
}

pub fn has_remedy(card: &Memory) -> bool {
    card.is_live() && !is_dead_end(card) && card.lesson().is_some_and(|lesson| lesson.has_advice(lesson.lead()))
}

pub fn is_dead_end(card: &Memory) -> bool {
    !card.is_users_choice() && card.lesson().is_some_and(|lesson| lesson.kind() == LessonKind::DeadEnd)
}
