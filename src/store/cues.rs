//! Finding memories by their cues.

use foldhash::HashMap;

use super::Store;
use super::columns::{Json, integer};
use super::index::shard;
use crate::error::Result;
use crate::model::{Cue, Memory, ScopeId};
use crate::text::Fingerprint;

/// For a very common cue, only the `NEWEST` memories are considered, plus its matches among the `TOP_LESSONS`.
const NEWEST: usize = 64;
const TOP_LESSONS: usize = 256;

impl Store {
    /// The top live memories under a cue.
    pub fn cued(&self, scope: ScopeId, cue: Cue, limit: usize) -> Result<Vec<Memory>> {
        self.cued_by_any(scope, &[cue], limit)
    }

    /// The same under any of several.
    pub fn cued_by_any(&self, scope: ScopeId, cues: &[Cue], limit: usize) -> Result<Vec<Memory>> {
        self.top_under(scope, true, cues, limit)
    }

    /// Every live memory under one of these keys, however many there are. The newest is first.
    pub fn all_cued_by(&self, scope: ScopeId, keys: &[Fingerprint]) -> Result<Vec<Memory>> {
        let mut rows = Vec::new();
        for key in keys {
            rows.extend(self.newest_under(shard(scope, true), *key, usize::MAX)?);
        }
        self.memories_at(newest_first(rows))
    }

    /// Also those in the inbox, out of use or forgotten, which come after the live ones.
    pub fn cued_in_any_state(&self, scope: ScopeId, cues: &[Cue], limit: usize) -> Result<Vec<Memory>> {
        let mut memories = self.cued_by_any(scope, cues, limit)?;
        memories.extend(self.top_under(scope, false, cues, limit)?);
        Ok(memories)
    }

    /// The rows of the newest live memories under a cue, without reading the memories.
    pub fn cued_rows(&self, scopes: &[ScopeId], cue: Cue, limit: usize) -> Result<Vec<i64>> {
        let rows: Result<Vec<_>> =
            scopes.iter().map(|scope| self.newest_under(shard(*scope, true), cue.key(), limit)).collect();
        Ok(rows?.concat())
    }

    /// The rows under each of many cues, in any state.
    pub fn rows_by_cue(&self, scopes: &[ScopeId], keys: &[Fingerprint]) -> Result<HashMap<Fingerprint, Vec<i64>>> {
        let sql = "SELECT cue, memory FROM shards CROSS JOIN json_each(?2) CROSS JOIN cues
            WHERE shards.shard = ?1 AND memories > 0 AND cues.shard = ?1 AND cue = value";
        let mut found: HashMap<Fingerprint, Vec<i64>> = HashMap::default();
        for shard in scopes.iter().flat_map(|scope| [true, false].map(|live| shard(*scope, live))) {
            for (key, row) in self.rows(sql, (shard, Json(keys)), |row| row.try_into())? {
                found.entry(key).or_default().push(row);
            }
        }
        Ok(found)
    }

    /// At most `limit` of them: the live ones, then by priority.
    pub fn top_rows(&self, rows: Vec<i64>, limit: usize) -> Result<Vec<i64>> {
        if rows.len() <= limit {
            return Ok(rows);
        }
        let sql = "SELECT memories.id FROM json_each(?) JOIN memories ON memories.id = value
            ORDER BY live DESC, priority DESC LIMIT ?";
        self.rows(sql, (Json(&rows), integer(limit)), |row| row.get(0))
    }

    fn newest_under(&self, shard: i64, key: Fingerprint, limit: usize) -> Result<Vec<i64>> {
        let sql = "SELECT memory FROM cues WHERE shard = ? AND cue = ? ORDER BY memory DESC LIMIT ?";
        self.rows(sql, (shard, key, integer(limit)), |row| row.get(0))
    }

    fn top_lessons_under(&self, scope: ScopeId, live: bool, cue: Cue) -> Result<Vec<i64>> {
        let sql = "SELECT id FROM (
                SELECT id FROM memories WHERE scope = ? AND live = ? AND kind = 'lesson' ORDER BY priority DESC LIMIT ?
            ) CROSS JOIN cues ON shard = ? AND cue = ? AND memory = id LIMIT ?";
        let values = (scope, live, integer(TOP_LESSONS), shard(scope, live), cue.key(), integer(NEWEST));
        self.rows(sql, values, |row| row.get(0))
    }

    fn top_under(&self, scope: ScopeId, live: bool, cues: &[Cue], limit: usize) -> Result<Vec<Memory>> {
        let mut rows = Vec::new();
        for cue in cues {
            let newest = self.newest_under(shard(scope, live), cue.key(), NEWEST)?;
            if newest.len() == NEWEST {
                rows.extend(self.top_lessons_under(scope, live, *cue)?);
            }
            rows.extend(newest);
        }
        self.memories_at(self.top_rows(newest_first(rows), limit)?).map(Memory::by_priority)
    }

    /// The memories in these rows, in that order. A row that is gone is left out.
    pub fn memories_at(&self, rows: Vec<i64>) -> Result<Vec<Memory>> {
        rows.into_iter().filter_map(|row| self.memory_at(row).transpose()).collect()
    }
}

fn newest_first(mut rows: Vec<i64>) -> Vec<i64> {
    rows.sort_unstable_by(|a, b| b.cmp(a));
    rows.dedup();
    rows
}
