//! BM25 over the postings. A query is a list of terms, so no text can be a syntax error.

use std::collections::BTreeMap;

use super::columns::{Json, integer};
use super::index::{BLOCK, Posting, shard};
use super::{Filter, Store};
use crate::error::Result;
use crate::model::ScopeId;

const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;
const MAX_QUERY_TERMS: usize = 256;
/// A query with more terms leaves out those that so many memories hold: they take most of the time and decide little.
const LONG_QUERY: usize = 30;
const MANY_HOLDERS: f32 = 1000.0;
/// In a store smaller than this, that several memories share a word does not make it a common one.
const FEW_MEMORIES: f32 = 200.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Live,
    /// Also the inbox and what is out of use; never what is forgotten.
    Everything,
}

#[derive(Debug, Clone, Copy)]
pub struct Hit {
    pub row: i64,
    pub score: f32,
}

/// The answer to a query.
pub struct Ranking {
    /// Best first.
    pub hits: Vec<Hit>,
    /// For each term of the query, the share of memories that hold it, leaving out the first that does.
    pub commonness: Vec<f32>,
}

impl Store {
    /// The scopes that a filter allows.
    pub fn scopes_of(&self, filter: &Filter) -> Result<Vec<ScopeId>> {
        if filter.scopes.is_empty() {
            return Ok(self.scopes()?.into_iter().map(|scope| scope.id).collect());
        }
        Ok(filter.scopes.clone())
    }

    /// The index's terms that hold `part`, the shortest first.
    pub fn terms_with(&self, scopes: &[ScopeId], part: &str) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT term FROM postings WHERE shard IN (SELECT value FROM json_each(?1))
            AND instr(term, ?2) ORDER BY length(term) LIMIT ?3";
        let shards: Vec<i64> = scopes.iter().flat_map(|scope| [true, false].map(|live| shard(*scope, live))).collect();
        self.rows(sql, (Json(shards), part, integer(MAX_QUERY_TERMS)), |row| row.get(0))
    }

    pub fn rank(&self, scopes: &[ScopeId], reach: Reach, terms: &[String], limit: usize) -> Result<Ranking> {
        let sides: &[bool] = if reach == Reach::Live { &[true] } else { &[true, false] };
        let (mut shards, mut memories, mut total_length) = (Vec::new(), 0.0, 0.0);
        for shard in scopes.iter().flat_map(|scope| sides.iter().map(|live| shard(*scope, *live))) {
            let sql = "SELECT memories, terms FROM shards WHERE shard = ? AND memories > 0";
            if let Some((count, length)) =
                self.row(sql, [shard], |row| Ok((row.get::<_, f32>(0)?, row.get::<_, f32>(1)?)))?
            {
                shards.push(shard);
                (memories, total_length) = (memories + count, total_length + length);
            }
        }
        let average_length = (total_length / memories).max(1.0);

        let mut scores: BTreeMap<i64, Vec<f32>> = BTreeMap::new();
        let mut commonness = vec![1.0; terms.len()];
        for (term, commonness) in terms.iter().zip(&mut commonness).take(MAX_QUERY_TERMS) {
            let mut blocks: Vec<(i64, Vec<u8>)> = Vec::new();
            for shard in &shards {
                let sql = "SELECT block, data FROM postings WHERE shard = ? AND term = ?";
                blocks.extend(self.rows(sql, (shard, term), |row| Ok((row.get(0)?, row.get(1)?)))?);
            }
            let holders = blocks.iter().map(|(_, data)| data.len() / size_of::<Posting>()).sum::<usize>() as f32;
            *commonness = (holders - 1.0).max(0.0) / memories.max(FEW_MEMORIES);
            if terms.len() > LONG_QUERY && holders > MANY_HOLDERS {
                continue;
            }
            let rarity = ((memories - holders + 0.5).max(0.5) / (holders + 0.5)).ln_1p();
            for (block, data) in blocks {
                let scores = scores.entry(block).or_insert_with(|| vec![0.0; BLOCK as usize]);
                for posting in Posting::all_in(&data) {
                    let frequency = f32::from(posting.frequency);
                    let damping =
                        SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * posting.length() / average_length);
                    if let Some(score) = scores.get_mut(usize::from(posting.offset)) {
                        *score += rarity * frequency * (SATURATION + 1.0) / (frequency + damping);
                    }
                }
            }
        }
        let hits = scores
            .iter()
            .flat_map(|(block, scores)| (block * BLOCK..).zip(scores).map(|(row, &score)| Hit { row, score }));
        Ok(Ranking { hits: best(hits, limit), commonness })
    }
}

/// The top `limit`, the newer first among equals, without holding every hit at once.
fn best(all: impl Iterator<Item = Hit>, limit: usize) -> Vec<Hit> {
    let trim = |hits: &mut Vec<Hit>| {
        hits.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(b.row.cmp(&a.row)));
        hits.truncate(limit);
    };
    let (mut hits, mut floor) = (Vec::new(), f32::MIN_POSITIVE);
    for hit in all {
        if hit.score >= floor {
            hits.push(hit);
            if hits.len() > limit.saturating_mul(4) {
                trim(&mut hits);
                floor = hits.last().map_or(floor, |last| last.score);
            }
        }
    }
    trim(&mut hits);
    hits
}
