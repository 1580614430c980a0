//! Search: every memory that holds a word of the query, even within a longer one, or stands out as close in meaning.
//! Results are best first, with no relevance floor.

use std::collections::{HashMap, HashSet};

use super::Meaning;
use crate::error::Result;
use crate::model::{Memory, ScopeId};
use crate::store::{Filter, Hit, Reach, Store};
use crate::text::terms;

/// Feedback reorders within this many times the limit.
const REORDERED: usize = 3;
/// Hits are loaded in batches, since a narrow filter may reject them all and a query for each would be slow.
const ROWS_AT_ONCE: usize = 64;
/// A longer query is not searched for parts of words.
const MOST_WORDS: usize = 3;
const SHORTEST_PART: usize = 3;

/// Finds the memories that match a query. Without a query, returns the latest that the filter allows.
pub fn search(store: &Store, query: Option<&str>, filter: &Filter, meaning: &Meaning) -> Result<Vec<(Memory, f64)>> {
    let Some(query) = query.filter(|query| !query.trim().is_empty()) else {
        return Ok(store.memories(filter)?.into_iter().map(|memory| (memory, 0.0)).collect());
    };
    let reach = if filter.has_only_live_states() { Reach::Live } else { Reach::Everything };
    let wanted = filter.limit.saturating_mul(REORDERED);
    let mut found = Vec::new();
    let scopes = store.scopes_of(filter)?;
    let mut hits = store.rank(&scopes, reach, &terms::distinct(query), usize::MAX)?.hits;
    if hits.len() < filter.limit.saturating_mul(REORDERED) {
        add_partial_hits(store, &scopes, reach, query, &mut hits)?;
        add_hits_in_endings(store, &scopes, query, &mut hits)?;
    }
    if let Some(rows) = store.few_candidates(filter)?.map(HashSet::<i64>::from_iter) {
        hits.retain(|hit| rows.contains(&hit.row));
    }
    let ranking = meaning.fused_ranking(hits.iter().map(|hit| (hit.row, f64::from(hit.score))).collect());
    for chunk in ranking.chunks(ROWS_AT_ONCE) {
        if found.len() >= wanted {
            break;
        }
        let rows: Vec<i64> = chunk.iter().map(|(row, _)| *row).collect();
        let mut allowed: HashMap<i64, Memory> =
            store.memories_among(filter, &rows)?.into_iter().map(|memory| (memory.row, memory)).collect();
        found.extend(chunk.iter().filter_map(|(row, score)| {
            allowed.remove(row).map(|memory| (score * super::score::merit(&memory.standing), memory))
        }));
    }
    found.truncate(wanted);
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(found.into_iter().take(filter.limit).map(|(score, memory)| (memory, score)).collect())
}

/// A short query may be the start or the middle of a word. Such hits rank below those on whole words.
fn add_partial_hits(store: &Store, scopes: &[ScopeId], reach: Reach, query: &str, hits: &mut Vec<Hit>) -> Result<()> {
    let words: Vec<&str> = terms::identifiers(query).collect();
    if words.len() > MOST_WORDS {
        return Ok(());
    }
    let mut longer = Vec::new();
    for part in words.iter().map(|word| terms::folded(word)).filter(|part| part.chars().count() >= SHORTEST_PART) {
        let found = store.terms_with(scopes, &part)?;
        // Among several words, one that the index has is meant whole.
        if words.len() == 1 || !terms::terms(&part).iter().any(|term| found.contains(term)) {
            longer.extend(found.into_iter().chain(terms::completions(&part)));
        }
    }
    let whole: HashSet<i64> = hits.iter().map(|hit| hit.row).collect();
    let mut partial = store.rank(scopes, reach, &longer, usize::MAX)?.hits;
    partial.retain(|hit| !whole.contains(&hit.row));
    let scale = hits.last().zip(partial.first()).map_or(1.0, |(worst, best)| 0.5 * worst.score / best.score);
    hits.extend(partial.into_iter().map(|hit| Hit { score: hit.score * scale, ..hit }));
    Ok(())
}

/// The index holds stems, so it cannot find a part that reaches into a word's ending, such as "refused" in
/// ECONNREFUSED. The memories' own text can. These hits rank last.
fn add_hits_in_endings(store: &Store, scopes: &[ScopeId], query: &str, hits: &mut Vec<Hit>) -> Result<()> {
    const LATEST_READ: usize = 5000;
    let parts: Vec<String> = terms::identifiers(query).map(terms::folded).collect();
    if parts.len() > MOST_WORDS || parts.iter().all(|part| part.chars().count() < SHORTEST_PART) {
        return Ok(());
    }
    let known: HashSet<i64> = hits.iter().map(|hit| hit.row).collect();
    let score = hits.last().map_or(1.0, |worst| 0.5 * worst.score);
    for (row, text) in store.latest_texts(scopes, LATEST_READ)? {
        let text = terms::folded(&text);
        hits.extend(
            (!known.contains(&row) && parts.iter().all(|part| text.contains(part))).then_some(Hit { row, score }),
        );
    }
    Ok(())
}
