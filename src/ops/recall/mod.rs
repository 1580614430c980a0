//! Asking what Engram knows.

mod error_book;
mod lookup;
mod neighbours;
mod onboard;
mod overview;
mod preview;
mod think;
mod why;
mod wiki;

pub(super) use self::lookup::Search;
use super::Entry;

pub const OPERATIONS: &[Entry] = &[
    Entry::of::<think::Think>(),
    Entry::of::<think::Prepare>(),
    Entry::of::<preview::Preview>(),
    Entry::of::<lookup::Search>(),
    Entry::of::<lookup::Lessons>(),
    Entry::of::<why::Why>(),
    Entry::of::<neighbours::Neighbours>(),
    Entry::of::<error_book::ErrorBook>(),
    Entry::of::<onboard::Onboard>(),
    Entry::of::<lookup::Fragility>(),
    Entry::of::<wiki::Wiki>(),
    Entry::of::<overview::Overview>(),
];
