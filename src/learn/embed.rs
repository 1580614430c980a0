//! Fetches embeddings for live memories from a provider. No transaction is open while the provider works.

use std::time::{Duration, Instant};

use crate::error::Result;
use crate::model::{Embedding, Memory};
use crate::providers::Embedder;
use crate::store::Store;
use crate::text::Redacted;

/// The batch size, and so the most work that an interruption can lose.
const MEMORIES_PER_COMMIT: usize = 64;
const TOP_UP: usize = 8;

/// Embeds all that lack a vector, or have one of other `dimensions`, and tells `advance` of each step.
/// Each step is committed, so another call goes on where this one stopped.
pub fn fill(
    store: &Store,
    embedder: &Embedder,
    dimensions: Option<usize>,
    mut advance: impl FnMut(usize),
) -> Result<()> {
    let mut before = i64::MAX;
    loop {
        let waiting = store.unembedded(embedder.space(), dimensions, before, MEMORIES_PER_COMMIT)?;
        let Some(last) = waiting.last() else { return Ok(()) };
        before = last.row;
        advance(save(store, &waiting, &embedder.documents(&gists(&waiting))?)?);
    }
}

/// Embeds the newest few, for a caller that must not be kept waiting.
pub fn top_up(store: &Store, embedder: &Embedder, deadline: Duration) -> Result<()> {
    let waiting = store.unembedded(embedder.space(), None, i64::MAX, TOP_UP)?;
    let started = Instant::now();
    for (step, memories) in waiting.chunks(embedder.texts_at_once()).enumerate() {
        match embedder.documents_within(gists(memories), deadline.saturating_sub(started.elapsed())) {
            Ok(embeddings) => drop(save(store, memories, &embeddings)?),
            // Time ran out on a provider that works, and the rest can wait.
            Err(_) if step > 0 => break,
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn gists(memories: &[Memory]) -> Vec<Redacted> {
    memories.iter().map(|memory| Redacted::new(&memory.gist())).collect()
}

fn save(store: &Store, memories: &[Memory], embeddings: &[Embedding]) -> Result<usize> {
    store.write(|store| {
        let pairs = memories.iter().zip(embeddings);
        pairs.map(|(memory, embedding)| store.save_embedding(memory, embedding).map(usize::from)).sum()
    })
}
