//! Operations that wire Engram into agents.

use super::Entry;

pub const OPERATIONS: &[Entry] = &[];
