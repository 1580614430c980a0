//! Infers links for new memories. It runs after their write has committed, so a fault here loses nothing,
//! and it takes the write lock only to store what it found.

use crate::error::Result;
use crate::model::{Case, LinkKind, Memory};
use crate::store::{Reach, Store};
use crate::text::{terms, vocabulary};

/// The names of the cursors that hold the last row linked after a write, and by `sleep`.
const AFTER_WRITE: &str = "linked_after_write";
const IN_SLEEP: &str = "linked_in_sleep";
const MEMORIES_AFTER_WRITE: i64 = 4;
const MEMORIES_PER_SLEEP: i64 = 2000;
const COMPARED: usize = 6;
const LINKS_PER_MEMORY: usize = 4;

/// Links the newest few memories that have not been looked at. What a large import skips is left to `sleep`.
pub fn link_newest(store: &Store) -> Result<()> {
    let (done, (_, last)) = (store.mark(AFTER_WRITE)?, store.last_rows()?);
    if done == last { Ok(()) } else { link(store, AFTER_WRITE, done.max(last - MEMORIES_AFTER_WRITE), last) }
}

/// Links the next batch of memories, oldest first, from where the last `sleep` stopped.
pub fn link_backlog(store: &Store) -> Result<()> {
    let (done, (_, last)) = (store.mark(IN_SLEEP)?, store.last_rows()?);
    link(store, IN_SLEEP, done, last.min(done + MEMORIES_PER_SLEEP))
}

fn link(store: &Store, cursor: &'static str, after: i64, through: i64) -> Result<()> {
    let mut found = Vec::new();
    for row in after + 1..=through {
        if let Some(memory) = store.memory_at(row)?.filter(|memory| !memory.forgotten) {
            found.push((links_of(store, &memory)?, memory));
        }
    }
    store.write(|store| {
        for (links, memory) in &found {
            links.iter().try_for_each(|(kind, older)| store.add_link(memory, older, *kind))?;
        }
        store.set_mark(cursor, through)
    })
}

/// Finds links from a memory to older ones that share words with it, the most informative kinds first.
fn links_of(store: &Store, memory: &Memory) -> Result<Vec<(LinkKind, Memory)>> {
    let own = terms::distinct(&memory.content);
    let mut links = Vec::new();
    for hit in store.rank(&[memory.scope], Reach::Live, &own, COMPARED)?.hits.iter().filter(|hit| hit.row < memory.row)
    {
        let Some(older) = store.memory_at(hit.row)? else { continue };
        let kind = if replaces(memory, &older) {
            LinkKind::Replaces
        } else if memory.source.session_id.is_some() && memory.source.session_id == older.source.session_id {
            LinkKind::Accompanies
        } else if terms::overlap(&own, &terms::distinct(&older.content)) >= 0.6 {
            LinkKind::Resembles
        } else {
            continue;
        };
        links.push((kind, older));
    }
    links.sort_by_key(|(kind, _)| *kind);
    links.truncate(LINKS_PER_MEMORY);
    Ok(links)
}

/// Whether `newer` disproves the fix of `older`. Never true if `older` has several cases, since the rest may hold.
fn replaces(newer: &Memory, older: &Memory) -> bool {
    let Some((new, [old])) = newer.lesson().zip(older.lesson().map(|lesson| &lesson.cases[..])) else { return false };
    newer.created_at >= older.created_at && !older.pinned && new.cases.iter().any(|case| disproves(case, old))
}

/// Whether `new` has a similar error to `old`, and tried the distinctive part of its fix without success.
fn disproves(new: &Case, old: &Case) -> bool {
    let telling = |text: &str| -> Vec<String> {
        terms::distinct(text).into_iter().filter(|term| !vocabulary::is_everyday(term)).collect()
    };
    let fix = |case: &Case| telling(&case.describe_fix());
    let [new_error, old_error] = [new, old].map(|case| telling(&case.error.line));
    let in_both = new_error.iter().filter(|term| old_error.contains(term)).count();
    let is_same_command = new.trigger.as_ref().zip(old.trigger.as_ref()).is_some_and(|(new, old)| new.repeats(old));
    let is_alike = in_both >= 2 && (is_same_command || 3 * in_both >= 2 * new_error.len().min(old_error.len()));

    let command = telling(&old.trigger.as_ref().map(ToString::to_string).unwrap_or_default());
    let (tried, worked) = (telling(&new.wrong_approach().unwrap_or_default()), fix(new));
    let places: Vec<String> = old.files().flat_map(|file| terms::terms(file)).collect();
    let sets_it_apart =
        |term: &String| [&command, &old_error, &worked, &places].iter().all(|known| !known.contains(term));
    // Two edits of one line have most words in common whatever they do, so those are compared as edits.
    let was_tried = if old.fix.edits.is_empty() {
        fix(old).iter().any(|term| sets_it_apart(term) && tried.contains(term))
    } else {
        new.wrong.iter().any(|attempt| old.fix.includes(attempt))
    };
    is_alike && was_tried
}
