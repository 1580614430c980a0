//! BM25 over the postings. A query is a list of terms, so no text can be a syntax error.

use std::ops::Range;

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

    /// The row and the content of the most lately confirmed memories that are not forgotten.
    pub fn latest_texts(&self, scopes: &[ScopeId], limit: usize) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT id, content FROM memories INDEXED BY memories_by_time
            WHERE +scope IN (SELECT value FROM json_each(?)) AND NOT forgotten ORDER BY confirmed_at DESC, id DESC LIMIT ?";
        self.rows(sql, (Json(scopes), integer(limit)), |row| row.try_into())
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

        let mut postings = Postings::default();
        let mut commonness = vec![1.0; terms.len()];
        for (term, commonness) in terms.iter().zip(&mut commonness).take(MAX_QUERY_TERMS) {
            let (first_segment, first_byte) = (postings.segments.len(), postings.data.len());
            for shard in &shards {
                self.rows("SELECT block, data FROM postings WHERE shard = ? AND term = ?", (shard, term), |row| {
                    postings.push(row.get(0)?, row.get_ref(1)?.as_blob()?);
                    Ok(())
                })?;
            }
            let holders = ((postings.data.len() - first_byte) / size_of::<Posting>()) as f32;
            *commonness = (holders - 1.0).max(0.0) / memories.max(FEW_MEMORIES);
            if terms.len() > LONG_QUERY && holders > MANY_HOLDERS {
                postings.segments.truncate(first_segment);
                postings.data.truncate(first_byte);
            }
            let rarity = libm::log1pf((memories - holders + 0.5).max(0.5) / (holders + 0.5));
            postings.segments[first_segment..].iter_mut().for_each(|segment| segment.rarity = rarity);
        }
        Ok(Ranking { hits: postings.best(average_length, limit), commonness })
    }
}

/// The postings of a query's terms.
#[derive(Default)]
struct Postings {
    data: Vec<u8>,
    segments: Vec<Segment>,
}

/// One term's postings in one block.
struct Segment {
    block: i64,
    rarity: f32,
    bytes: Range<usize>,
}

impl Postings {
    fn push(&mut self, block: i64, data: &[u8]) {
        self.segments.push(Segment { block, rarity: 0.0, bytes: self.data.len()..self.data.len() + data.len() });
        self.data.extend_from_slice(data);
    }

    /// Scores one block at a time, so that the work follows the postings and not the size of the store.
    fn best(mut self, average_length: f32, limit: usize) -> Vec<Hit> {
        self.segments.sort_unstable_by_key(|segment| (std::cmp::Reverse(segment.block), segment.bytes.start));
        let (mut scores, mut touched) = (vec![0.0_f32; BLOCK as usize], Vec::new());
        let mut best = Best { hits: Vec::new(), floor: f32::MIN_POSITIVE, limit };
        for segments in self.segments.chunk_by(|a, b| a.block == b.block) {
            for segment in segments {
                for posting in Posting::all_in(&self.data[segment.bytes.clone()]) {
                    let Some(score) = scores.get_mut(usize::from(posting.offset)) else { continue };
                    if *score == 0.0 {
                        touched.push(posting.offset);
                    }
                    let frequency = f32::from(posting.frequency);
                    let damping =
                        SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * posting.length() / average_length);
                    *score += segment.rarity * frequency * (SATURATION + 1.0) / (frequency + damping);
                }
            }
            for offset in touched.drain(..) {
                let score = std::mem::take(&mut scores[usize::from(offset)]);
                if score >= best.floor {
                    best.add(Hit { row: segments[0].block * BLOCK + i64::from(offset), score });
                }
            }
        }
        best.trim();
        best.hits
    }
}

/// The top `limit`, the newer first among equals, without holding every hit at once.
struct Best {
    hits: Vec<Hit>,
    /// No lower score can be among them.
    floor: f32,
    limit: usize,
}

impl Best {
    fn add(&mut self, hit: Hit) {
        self.hits.push(hit);
        if self.hits.len() > self.limit.saturating_mul(4) {
            self.trim();
            self.floor = self.hits.last().map_or(self.floor, |last| last.score);
        }
    }

    fn trim(&mut self) {
        self.hits.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(b.row.cmp(&a.row)));
        self.hits.truncate(self.limit);
    }
}
