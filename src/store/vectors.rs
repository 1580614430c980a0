//! The vector that a provider made for a memory. It goes when the memory's text changes.

use super::columns::integer;
use super::memories::{MEMORIES, memory};
use super::{Store, Writer};
use crate::error::Result;
use crate::model::{Embedding, Memory, ScopeId, Space};
use crate::text::Fingerprint;

/// Live memories without a vector of provider ?1 and model ?2, and of ?3 dimensions unless that is null.
const UNEMBEDDED: &str = "live AND NOT EXISTS (SELECT 1 FROM vectors
    WHERE memory = id AND provider = ?1 AND model = ?2 AND dimensions = coalesce(?3, dimensions))";

impl Store {
    /// Visits the row and vector of each live memory of a scope whose vector can be compared with `like`.
    pub fn each_vector(&self, scope: ScopeId, like: &Embedding, mut visit: impl FnMut(i64, &[u8])) -> Result<()> {
        // The subquery's rows come in order, so the vectors' pages are read in turn.
        let sql =
            "SELECT memory, data FROM vectors WHERE memory IN (SELECT id FROM memories WHERE scope = ? AND live = 1)
            AND provider = ? AND model = ? AND dimensions = ?4 AND length(data) = ?4";
        let values = (scope, &like.space.provider, &like.space.model, integer(like.data.len()));
        self.rows(sql, values, |row| {
            visit(row.get(0)?, row.get_ref(1)?.as_bytes()?);
            Ok(())
        })
        .map(drop)
    }

    /// Live memories before row `before` that wait for a vector, the newest first.
    pub fn unembedded(
        &self,
        space: &Space,
        dimensions: Option<usize>,
        before: i64,
        limit: usize,
    ) -> Result<Vec<Memory>> {
        let sql = format!("{MEMORIES} WHERE id < ?4 AND {UNEMBEDDED} ORDER BY id DESC LIMIT ?5");
        self.rows(&sql, (&space.provider, &space.model, dimensions.map(integer), before, integer(limit)), memory)
    }

    pub fn unembedded_count(&self, space: &Space, dimensions: Option<usize>) -> Result<usize> {
        let sql = format!("SELECT count(*) FROM memories WHERE {UNEMBEDDED}");
        self.count(&sql, (&space.provider, &space.model, dimensions.map(integer)))
    }

    /// Memories whose vector is malformed or of other text.
    pub fn embedding_drift(&self) -> Result<usize> {
        let mut drifted = 0;
        self.each_memory(|memory| {
            drifted += usize::from(self.has_bad_vector(&memory)?);
            Ok(())
        })?;
        Ok(drifted)
    }

    fn has_bad_vector(&self, memory: &Memory) -> Result<bool> {
        let sql = "SELECT 1 FROM vectors WHERE memory = ? AND (content_key != ? OR length(data) != dimensions)";
        Ok(self.number(sql, (memory.row, Fingerprint::of([memory.gist()])))? == 1)
    }
}

impl Writer<'_> {
    /// Returns false, and stores nothing, if the memory changed or went while its vector was being made.
    pub fn save_embedding(&self, memory: &Memory, embedding: &Embedding) -> Result<bool> {
        let is_unchanged = self.memory_at(memory.row)?.is_some_and(|now| now.gist() == memory.gist());
        if is_unchanged {
            self.put_vector(memory, embedding)?;
        }
        Ok(is_unchanged)
    }

    pub(super) fn drop_bad_vector(&self, memory: &Memory) -> Result<()> {
        if self.has_bad_vector(memory)? { self.drop_vector(memory.row) } else { Ok(()) }
    }

    pub fn drop_bad_vectors(&self) -> Result<()> {
        self.each_memory(|memory| self.drop_bad_vector(&memory))
    }

    pub fn discard_embeddings(&self) -> Result<()> {
        self.batch("DELETE FROM vectors")
    }

    pub(super) fn drop_vector(&self, row: i64) -> Result<()> {
        self.run("DELETE FROM vectors WHERE memory = ?", [row]).map(drop)
    }

    fn put_vector(&self, memory: &Memory, Embedding { space, data }: &Embedding) -> Result<()> {
        let key = Fingerprint::of([memory.gist()]);
        let values = (memory.row, &space.provider, &space.model, integer(data.len()), key, data);
        self.run("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?, ?, ?)", values).map(drop)
    }
}
