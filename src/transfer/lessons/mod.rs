//! Lessons as text that leaves this machine: packs, and the files that `sync` keeps in a repository.

mod card;
pub mod markdown;
pub mod pack;
pub mod sync;
mod wire;

pub use self::card::Card;
use crate::error::Result;
use crate::model::{Kind, Memory, ScopeId, State};
use crate::repo::named;
use crate::shell::Place;
use crate::store::{Filter, Store};

/// Only lessons in use leave: no preference, note or inbox item, nothing global, and none whose script or task is gone.
fn shareable(store: &Store, scope: ScopeId, place: &Place) -> Result<Vec<Memory>> {
    let mut cards = store.memories(&Filter {
        kinds: vec![Kind::Lesson],
        states: State::LIVE.to_vec(),
        ..Filter::in_scope(scope)
    })?;
    cards.retain(|card| !named::is_stale(card, place.root.as_ref()));
    Ok(cards)
}
