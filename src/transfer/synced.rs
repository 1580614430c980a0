//! What `sync` did to the files of lessons and rules.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Id, named_enum};

named_enum! {
    pub enum SyncStep {
        /// A lesson of this store got its file.
        Written,
        /// A file took over an edit made in this store.
        Rewritten,
        /// A file became a tombstone, because its lesson was forgotten here.
        Tombstoned,
        /// A file's lesson is now in use.
        Activated,
        /// A file's lesson waits for review.
        Inbox,
        /// A tombstone or a deletion archived its lesson.
        Archived,
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Synced {
    pub step: SyncStep,
    pub file: String,
    pub id: Id,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct SyncOutcome {
    pub changes: Vec<Synced>,
    /// Lessons in use whose file this branch does not have. They stay in use.
    pub absent_count: usize,
    /// Lessons in use that are not shared, because no remedy of theirs has been seen to hold.
    pub unproven_count: usize,
}
