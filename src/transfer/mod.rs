//! Moves memory in and out: transcripts, notes, git history, packs and shared lesson files.

pub mod bans;
mod destination;
pub mod ingest;
pub mod lessons;
pub mod notes;
pub mod outbound;
pub mod repeats;
pub mod resume;
pub mod sessions;
mod text_file;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::destination::Destination;
pub use self::text_file::TextFile;
use crate::learn::imported::Adoption;

/// What became of the memories that were offered.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Adopted {
    /// New, and in use.
    pub active: usize,
    /// New, and waiting for review.
    pub inbox: usize,
    /// Already there, forgotten or purged.
    pub duplicates: usize,
}

impl Adopted {
    fn count(&mut self, adoption: Adoption) {
        *match adoption {
            Adoption::Active => &mut self.active,
            Adoption::Waiting => &mut self.inbox,
            Adoption::Known => &mut self.duplicates,
        } += 1;
    }

    pub fn total(&self) -> usize {
        self.active + self.inbox + self.duplicates
    }
}

impl std::fmt::Display for Adopted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} active, {} in the inbox, {} already known", self.active, self.inbox, self.duplicates)
    }
}
