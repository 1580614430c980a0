//! Operations on this machine's Engram itself: its store, its settings and its state.

mod demo;
mod init;
mod pause;
mod settings;
mod status;

use super::Entry;

pub const OPERATIONS: &[Entry] = &[
    Entry::of::<init::Init>(),
    Entry::of::<status::Status>(),
    Entry::of::<settings::Configure>(),
    Entry::of::<pause::Pause>(),
    Entry::of::<pause::Resume>(),
    Entry::of::<demo::Demo>(),
];
