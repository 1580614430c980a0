//! Work sessions: reporting them, and looking back on them.

mod checkpoints;
mod files;
mod report;
mod scopes;
mod sessions;
mod timeline;

use super::Entry;
use crate::text::{clip, one_line};

const EVENTS_READ: usize = 20_000;
const CELL_CHARS: usize = 120;

pub const OPERATIONS: &[Entry] = &[
    Entry::of::<report::Start>(),
    Entry::of::<report::Record>(),
    Entry::of::<report::Track>(),
    Entry::of::<report::Finish>(),
    Entry::of::<sessions::List>(),
    Entry::of::<timeline::ShowSession>(),
    Entry::of::<files::Files>(),
    Entry::of::<checkpoints::Checkpoints>(),
    Entry::of::<scopes::Scopes>(),
    Entry::of::<scopes::Split>(),
    Entry::of::<scopes::Join>(),
];

fn brief(text: &str) -> String {
    clip(&one_line(text), CELL_CHARS)
}
