//! How close stored memories are in meaning to a cue. Whoever calls it gets the cue's embedding and weighs the result.

use crate::error::Result;
use crate::model::{Embedding, ScopeId};
use crate::store::Store;
use crate::text::vector;

#[derive(Debug, Clone, Copy)]
pub struct Closeness {
    pub row: i64,
    pub cosine: f64,
}

/// Every live memory of the scopes that has a vector from the cue's provider and model, the closest first.
pub fn closeness(store: &Store, scopes: &[ScopeId], cue: &Embedding) -> Result<Vec<Closeness>> {
    let mut all = Vec::new();
    for scope in scopes {
        store.each_vector(*scope, cue, |row, data| {
            all.push(Closeness { row, cosine: vector::cosine(&cue.data, data) })
        })?;
    }
    all.sort_unstable_by(|a, b| b.cosine.total_cmp(&a.cosine).then(b.row.cmp(&a.row)));
    Ok(all)
}
