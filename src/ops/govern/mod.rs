//! Seeing, correcting and forgetting what Engram knows.

mod forget;
mod memories;
mod review;
mod trail;

pub use self::review::unapproved_rules;
use super::Entry;

pub const OPERATIONS: &[Entry] = &[
    Entry::of::<memories::Memories>(),
    Entry::of::<memories::Inspect>(),
    Entry::of::<review::Inbox>(),
    Entry::of::<review::Feedback>(),
    Entry::of::<forget::Forget>(),
    Entry::of::<forget::Restore>(),
    Entry::of::<trail::Audit>(),
    Entry::of::<trail::ShowTrace>(),
    Entry::of::<trail::ShowWorkspace>(),
];
