//! Writes the indexes that are derived from memories: cues, postings and vectors.
//!
//! Postings are Engram's own because FTS5 takes a hundred times a hook's budget at 100,000 memories,
//! and pruning its query changes the answer. One row holds a term's postings for a block of memories.

use std::collections::BTreeMap;

use super::Writer;
use super::columns::{Json, integer};
use crate::error::Result;
use crate::model::{Memory, ScopeId};
use crate::text::Fingerprint;

pub const BLOCK: i64 = 4096;

/// The index shard of a scope's live memories, or of its others. They are apart so that a large inbox cannot slow
/// recall or crowd its results.
pub fn shard(scope: ScopeId, live: bool) -> i64 {
    2 * scope.0 + i64::from(live)
}

/// Four bytes: the memory's place in its block, how often it has the term, and its length.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Posting {
    pub offset: u16,
    pub frequency: u8,
    length_code: u8,
}

impl Posting {
    pub fn all_in(data: &[u8]) -> impl Iterator<Item = Self> {
        let decode = |&[low, high, frequency, length_code]: &[u8; 4]| Self {
            offset: u16::from_le_bytes([low, high]),
            frequency,
            length_code,
        };
        data.as_chunks().0.iter().map(decode)
    }

    fn bytes(self) -> [u8; 4] {
        let [low, high] = self.offset.to_le_bytes();
        [low, high, self.frequency, self.length_code]
    }

    /// Exact up to 127 terms, then in steps of 32.
    pub fn length(self) -> f32 {
        f32::from(self.length_code.min(128)) + 32.0 * f32::from(self.length_code.saturating_sub(128))
    }
}

/// What one memory puts into the indexes.
pub struct Entries {
    pub shard: i64,
    pub cues: Vec<Fingerprint>,
    pub postings: BTreeMap<String, Posting>,
    pub length: usize,
}

impl Entries {
    /// The index entries of a memory. A forgotten one cannot be searched, but keeps its cues so that learning knows not
    /// to bring it back.
    pub fn of(memory: &Memory) -> Self {
        let terms = if memory.forgotten { Vec::new() } else { memory.terms() };
        let length = terms.len();
        let length_code = u8::try_from(length.min(128) + length.saturating_sub(128) / 32).unwrap_or(u8::MAX);
        let mut postings = BTreeMap::new();
        for term in terms {
            let posting =
                postings.entry(term).or_insert(Posting { offset: offset_of(memory.row), frequency: 0, length_code });
            posting.frequency = posting.frequency.saturating_add(1);
        }
        Self { shard: shard(memory.scope, memory.is_live()), cues: memory.cues(), postings, length }
    }
}

fn offset_of(row: i64) -> u16 {
    u16::try_from(row.rem_euclid(BLOCK)).unwrap_or_default()
}

/// Changes to postings, by shard, term and block. Gathering them lets a bulk write touch each row once.
pub type PendingPostings = BTreeMap<(i64, String, i64), BTreeMap<u16, Option<Posting>>>;

impl Writer<'_> {
    pub(super) fn reindex(&self, before: Option<&Memory>, after: Option<&Memory>) -> Result<()> {
        let Some(row) = before.or(after).map(|memory| memory.row) else { return Ok(()) };
        let place = |memory: &Memory| (shard(memory.scope, memory.is_live()), memory.forgotten);
        if !before.zip(after).is_some_and(|(old, new)| place(old) == place(new) && old.cues() == new.cues()) {
            self.set_cues(row, after)?;
        }
        // Skip the postings if the words are unchanged. Most changes only update a counter, and stemming is slow.
        if !before.zip(after).is_some_and(|(old, new)| place(old) == place(new) && old.has_words_of(new)) {
            before.map_or(Ok(()), |_| self.delete_postings(row))?;
            after.map_or(Ok(()), |new| self.add_postings(new))?;
        }
        let is_outdated = before.is_some_and(|before| after.is_none_or(|after| after.gist() != before.gist()));
        if is_outdated { self.drop_vector(row) } else { Ok(()) }
    }

    /// Makes the cues of a row those of `memory`, or deletes them. Only those that differ are written.
    pub(super) fn set_cues(&self, row: i64, memory: Option<&Memory>) -> Result<()> {
        let stored: Vec<(i64, Fingerprint)> =
            self.rows("SELECT shard, cue FROM cues WHERE memory = ?", [row], |row| row.try_into())?;
        let of = |memory: &Memory| {
            let shard = shard(memory.scope, memory.is_live());
            memory.cues().into_iter().map(|cue| (shard, cue)).collect::<Vec<_>>()
        };
        let wanted = memory.map(of).unwrap_or_default();
        for (shard, cue) in stored.iter().filter(|entry| !wanted.contains(entry)) {
            self.run("DELETE FROM cues WHERE shard = ? AND cue = ? AND memory = ?", (shard, cue, row))?;
        }
        for (shard, cue) in wanted.iter().filter(|entry| !stored.contains(entry)) {
            self.run("INSERT INTO cues VALUES (?, ?, ?)", (shard, cue, row))?;
        }
        Ok(())
    }

    pub(super) fn add_postings(&self, memory: &Memory) -> Result<()> {
        let Entries { shard, postings, length, .. } = Entries::of(memory);
        let (row, length, terms) = (memory.row, integer(length), Vec::from_iter(postings.keys()));
        self.run("INSERT OR REPLACE INTO indexed VALUES (?, ?, ?, ?)", (row, shard, length, Json(terms)))?;
        self.change_postings(row, shard, postings.into_iter().map(|(term, posting)| (term, Some(posting))));
        self.add_to_shard(shard, 1, length)
    }

    /// Deletes the postings that were written for a row, even if this release would split its text otherwise.
    fn delete_postings(&self, row: i64) -> Result<()> {
        let sql = "DELETE FROM indexed WHERE memory = ? RETURNING shard, length, terms";
        let written: Option<(i64, i64, Json<Vec<String>>)> = self.row(sql, [row], |row| row.try_into())?;
        let Some((shard, length, Json(terms))) = written else { return Ok(()) };
        self.change_postings(row, shard, terms.into_iter().map(|term| (term, None)));
        self.add_to_shard(shard, -1, -length)
    }

    fn change_postings(&self, row: i64, shard: i64, changes: impl Iterator<Item = (String, Option<Posting>)>) {
        let mut pending = self.postings.borrow_mut();
        for (term, posting) in changes {
            pending.entry((shard, term, row / BLOCK)).or_default().insert(offset_of(row), posting);
        }
    }

    fn add_to_shard(&self, shard: i64, memories: i64, terms: i64) -> Result<()> {
        let sql = "INSERT INTO shards VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET memories = memories + ?2, terms = terms + ?3";
        self.run(sql, (shard, memories, terms)).map(drop)
    }

    /// Fills the table `indexed` from the postings, for a store of a release that did not have it.
    pub(super) fn note_indexed_terms(&self) -> Result<()> {
        let mut by_row: BTreeMap<i64, (i64, String)> = BTreeMap::new();
        self.rows("SELECT term, block, CAST(data AS BLOB) FROM postings", [], |row| {
            let (term, block, data): (String, i64, Vec<u8>) = row.try_into()?;
            let quoted = serde_json::Value::from(term).to_string();
            for posting in Posting::all_in(&data) {
                let (length, terms) = by_row.entry(block * BLOCK + i64::from(posting.offset)).or_default();
                terms.extend([if terms.is_empty() { "" } else { "," }, &quoted]);
                *length += i64::from(posting.frequency);
            }
            Ok(())
        })?;
        self.batch("INSERT OR REPLACE INTO indexed SELECT id, 2 * scope + live, 0, '[]' FROM memories")?;
        for (row, (length, terms)) in by_row {
            self.run("UPDATE indexed SET length = ?, terms = ? WHERE memory = ?", (length, format!("[{terms}]"), row))?;
        }
        Ok(())
    }

    /// Whether this transaction has added a memory, or moved one into or out of use.
    pub fn has_moved_memories(&self) -> bool {
        !self.postings.borrow().is_empty()
    }

    /// Writes the pending postings. Until this is called, a search within the transaction does not see them.
    pub fn flush_postings(&self) -> Result<()> {
        for ((shard, term, block), changes) in self.postings.take() {
            let key = (shard, &term, block);
            let sql = "SELECT data FROM postings WHERE shard = ? AND term = ? AND block = ?";
            let stored: Vec<u8> = self.row(sql, key, |row| row.get(0))?.unwrap_or_default();
            let kept = Posting::all_in(&stored).filter(|posting| !changes.contains_key(&posting.offset));
            let data: Vec<u8> = kept.chain(changes.values().flatten().copied()).flat_map(Posting::bytes).collect();
            if data.is_empty() {
                self.run("DELETE FROM postings WHERE shard = ? AND term = ? AND block = ?", key)?;
            } else if data != stored {
                self.run("INSERT OR REPLACE INTO postings VALUES (?, ?, ?, ?)", (shard, &term, block, data))?;
            }
        }
        Ok(())
    }
}
