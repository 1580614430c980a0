//! Work sessions: reporting them, and looking back on them.

mod history;
mod report;

use super::Entry;

pub const OPERATIONS: &[Entry] = &[
    Entry::of::<report::Start>(),
    Entry::of::<report::Record>(),
    Entry::of::<report::Track>(),
    Entry::of::<report::Finish>(),
    Entry::of::<history::List>(),
    Entry::of::<history::ShowSession>(),
    Entry::of::<history::Files>(),
    Entry::of::<history::Checkpoints>(),
    Entry::of::<history::Scopes>(),
];
