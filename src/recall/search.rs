//! Search: every memory that shares a term with the query or stands out as close in meaning, best first, with no floor.

use super::Meaning;
use crate::error::Result;
use crate::model::Memory;
use crate::store::{Filter, Reach, Store};
use crate::text::terms;

/// Feedback reorders within this many times the limit.
const REORDERED: usize = 3;

/// Without a query, the latest memories that the filter allows.
pub fn search(store: &Store, query: Option<&str>, filter: &Filter, meaning: &Meaning) -> Result<Vec<(Memory, f64)>> {
    let Some(query) = query.filter(|query| !query.trim().is_empty()) else {
        return Ok(store.memories(filter)?.into_iter().map(|memory| (memory, 0.0)).collect());
    };
    let reach = if !filter.states.is_empty() && filter.states.iter().all(|state| state.is_live()) {
        Reach::Live
    } else {
        Reach::Everything
    };
    let wanted = filter.limit.saturating_mul(REORDERED);
    let mut found = Vec::new();
    let hits = store.rank(&store.scopes_of(filter)?, reach, &terms::distinct(query), usize::MAX)?.hits;
    for (row, score) in meaning.fused_ranking(hits.iter().map(|hit| (hit.row, f64::from(hit.score))).collect()) {
        if found.len() >= wanted {
            break;
        }
        found.extend(store.memory_within(filter, row)?.map(|memory| (score * memory.standing.merit(), memory)));
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(found.into_iter().take(filter.limit).map(|(score, memory)| (memory, score)).collect())
}
