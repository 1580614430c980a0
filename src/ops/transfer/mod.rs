//! Operations that bring memory in, hand work over and share lessons.

mod backup;
pub mod first_day;
mod import;
mod ingest;
mod packs;
mod resume;
mod sync;

use super::{App, Entry};
use crate::error::{Error, Result};
use crate::learn::imported::Trust;

pub const OPERATIONS: &[Entry] = &[
    Entry::of::<resume::Continue>(),
    Entry::of::<import::Import>(),
    Entry::of::<ingest::Ingest>(),
    Entry::of::<packs::Export>(),
    Entry::of::<packs::Import>(),
    Entry::of::<sync::Sync>(),
    Entry::of::<backup::Backup>(),
    Entry::of::<backup::Reset>(),
];

const PREVIEW: &str = "This was a preview, and nothing was stored. Add --apply to keep it.";
const REVIEW: &str = "Run `engram inbox` to review what waits.";

/// Only the user can vouch for a source.
fn trust(app: &App, trusted: bool, command: &str) -> Result<Trust> {
    if trusted {
        app.caller.must_be_user("import anything as trusted", &format!("{command} --trusted"))?;
    }
    Ok(Trust::of_source(trusted))
}

fn must_be_in_git(app: &App) -> Result<()> {
    let cause = || format!("{} is not in a git repository", app.config.cwd.display());
    app.repo.is_git().then_some(()).ok_or_else(|| Error::invalid(cause(), "Run this inside one."))
}
