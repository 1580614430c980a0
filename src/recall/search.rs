//! Search: every memory that shares a term with the query or stands out as close in meaning, best first, with no floor.

use std::collections::{HashMap, HashSet};

use super::Meaning;
use crate::error::Result;
use crate::model::Memory;
use crate::store::{Filter, Reach, Store};
use crate::text::terms;

/// Feedback reorders within this many times the limit.
const REORDERED: usize = 3;
/// A narrow filter may turn down every hit, and a query for each would be slow.
const ROWS_AT_ONCE: usize = 64;

/// Without a query, the latest memories that the filter allows.
pub fn search(store: &Store, query: Option<&str>, filter: &Filter, meaning: &Meaning) -> Result<Vec<(Memory, f64)>> {
    let Some(query) = query.filter(|query| !query.trim().is_empty()) else {
        return Ok(store.memories(filter)?.into_iter().map(|memory| (memory, 0.0)).collect());
    };
    let reach = if filter.has_only_live_states() { Reach::Live } else { Reach::Everything };
    let wanted = filter.limit.saturating_mul(REORDERED);
    let mut found = Vec::new();
    let mut hits = store.rank(&store.scopes_of(filter)?, reach, &terms::distinct(query), usize::MAX)?.hits;
    if let Some(rows) = store.few_candidates(filter)?.map(HashSet::<i64>::from_iter) {
        hits.retain(|hit| rows.contains(&hit.row));
    }
    let ranking = meaning.fused_ranking(hits.iter().map(|hit| (hit.row, f64::from(hit.score))).collect());
    for stretch in ranking.chunks(ROWS_AT_ONCE) {
        if found.len() >= wanted {
            break;
        }
        let rows: Vec<i64> = stretch.iter().map(|(row, _)| *row).collect();
        let mut allowed: HashMap<i64, Memory> =
            store.memories_among(filter, &rows)?.into_iter().map(|memory| (memory.row, memory)).collect();
        found.extend(
            stretch
                .iter()
                .filter_map(|(row, score)| allowed.remove(row).map(|memory| (score * memory.standing.merit(), memory))),
        );
    }
    found.truncate(wanted);
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(found.into_iter().take(filter.limit).map(|(score, memory)| (memory, score)).collect())
}
