//! Operations that bring memory in, hand work over and share lessons.

use super::Entry;

pub const OPERATIONS: &[Entry] = &[];
