//! Checks that what is derived from memories agrees with them, and rebuilds it when it does not.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::columns::integer;
use super::index::{BLOCK, Entries, Posting};
use super::memories::{MEMORIES, memory};
use super::upkeep::ORPHANS;
use super::{Filter, Store, Writer};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Action, Memory, State};
use crate::text::Fingerprint;

/// For each memory, a sum over its index entries that does not depend on their order.
#[derive(Default)]
struct Sums(HashMap<i64, u64>);

impl Sums {
    fn add(&mut self, row: i64, entry: impl Hash) {
        let mut hasher = DefaultHasher::new();
        entry.hash(&mut hasher);
        let sum = self.0.entry(row).or_default();
        *sum = sum.wrapping_add(hasher.finish());
    }

    fn differences(&self, other: &Self) -> usize {
        let differing = self.0.iter().filter(|(row, sum)| other.0.get(row) != Some(sum)).count();
        differing + other.0.keys().filter(|row| !self.0.contains_key(row)).count()
    }
}

impl Store {
    /// Every memory in any state, a page at a time.
    pub fn each_memory(&self, mut visit: impl FnMut(Memory) -> Result<()>) -> Result<()> {
        let mut after = 0;
        loop {
            let page = self.rows(&format!("{MEMORIES} WHERE id > ? ORDER BY id LIMIT 1000"), [after], memory)?;
            let Some(last) = page.last() else { return Ok(()) };
            after = last.row;
            page.into_iter().try_for_each(&mut visit)?;
        }
    }

    /// How many problems SQLite's own integrity check reports.
    pub fn damaged_pages(&self) -> Result<usize> {
        let findings: Vec<String> = self.rows("PRAGMA integrity_check", [], |row| row.get(0))?;
        Ok(findings.iter().filter(|finding| *finding != "ok").count())
    }

    /// How many memories and shards the index has wrong.
    pub fn index_drift(&self) -> Result<usize> {
        let (mut expected, mut stored) = (Sums::default(), Sums::default());
        let mut shards: HashMap<i64, (i64, i64)> = HashMap::new();
        self.each_memory(|memory| {
            let Entries { shard, cues, postings, length } = Entries::of(&memory);
            for cue in cues.iter() {
                expected.add(memory.row, (shard, cue));
            }
            for (term, posting) in postings.iter() {
                expected.add(memory.row, (shard, term, posting));
                expected.add(memory.row, (shard, term));
            }
            let totals = shards.entry(shard).or_default();
            *totals = (totals.0 + 1, totals.1 + integer(length));
            Ok(())
        })?;
        self.rows("SELECT shard, cue, memory FROM cues", [], |row| {
            stored.add(row.get(2)?, (row.get::<_, i64>(0)?, row.get::<_, Fingerprint>(1)?));
            Ok(())
        })?;
        self.rows("SELECT shard, term, block, CAST(data AS BLOB) FROM postings", [], |row| {
            let (shard, term, block, data): (i64, String, i64, Vec<u8>) = row.try_into()?;
            Posting::all_in(&data)
                .for_each(|posting| stored.add(block * BLOCK + i64::from(posting.offset), (shard, &term, posting)));
            Ok(())
        })?;
        self.rows("SELECT memory, shard, value FROM indexed, json_each(terms) WHERE json_valid(terms)", [], |row| {
            stored.add(row.get(0)?, (row.get::<_, i64>(1)?, row.get::<_, String>(2)?));
            Ok(())
        })?;
        let totals = self.rows("SELECT shard, memories, terms FROM shards", [], |row| {
            Ok((row.get(0)?, (row.get(1)?, row.get(2)?)))
        })?;
        let wrong_totals =
            totals.iter().filter(|(shard, totals)| shards.remove(shard).unwrap_or_default() != *totals).count();
        Ok(expected.differences(&stored) + wrong_totals + shards.len())
    }

    pub fn orphan_count(&self) -> Result<usize> {
        ORPHANS.iter().map(|rows| self.count(&format!("SELECT count(*) FROM {rows}"), [])).sum()
    }

    pub fn inbox_count_before(&self, before: Timestamp) -> Result<usize> {
        self.count("SELECT count(*) FROM memories WHERE state = 'raw' AND NOT forgotten AND confirmed_at < ?", [before])
    }

    /// Memories whose state the audit trail does not account for.
    pub fn unaudited_memories(&self) -> Result<Vec<Memory>> {
        let mut states = HashMap::new();
        for entry in self.audit(&Filter::default(), None)?.into_iter().rev() {
            let displaced = if entry.action == Action::Contradict { State::Contradicted } else { State::Superseded };
            states.extend(entry.affected_ids.into_iter().map(|id| (id, displaced)));
            states.insert(entry.memory_id, entry.to_state);
        }
        let mut unaudited = Vec::new();
        self.each_memory(|memory| {
            unaudited.extend(Some(memory).filter(|memory| states.get(&memory.id) != Some(&memory.state)));
            Ok(())
        })?;
        Ok(unaudited)
    }
}

impl Writer<'_> {
    /// Rebuilds cues and postings, and returns how many memories were indexed. Valid vectors stay, since a provider may
    /// have been paid for them.
    pub fn rebuild_indexes(&self) -> Result<usize> {
        self.batch("DELETE FROM cues; DELETE FROM postings; DELETE FROM indexed; DELETE FROM shards")?;
        let mut indexed = 0;
        self.each_memory(|memory| {
            indexed += 1;
            if memory.row % BLOCK == 0 {
                self.flush_postings()?;
            }
            self.set_cues(memory.row, Some(&memory))?;
            self.add_postings(&memory)?;
            self.drop_bad_vector(&memory)
        })?;
        Ok(indexed)
    }
}
