//! Operations that wire Engram into agents.

mod consent;
mod doctor;
mod edits;
mod setup;

pub use self::consent::{can_ask, confirm};
use super::Entry;

pub const OPERATIONS: &[Entry] =
    &[Entry::of::<setup::Setup>(), Entry::of::<setup::Uninstall>(), Entry::of::<doctor::Doctor>()];
