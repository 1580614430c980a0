//! Scenarios: events in, lessons and advice out.

mod credit;
mod enforce;
mod errors;
mod outcomes;
mod timing;
mod wording;
mod written;

use crate::support::World;

/// A session in which a lint rule is broken in `file` and mended there.
fn break_lint_rule(world: &World, id: &str, file: &str, rule: &str) {
    let session = world.session(id);
    session
        .fails("ruff check .", &format!("{file}:3:1: {rule} Name `thing_{rule}` is not allowed here\nFound 1 error."));
    session.edits(file, &format!("thing_{rule} = 1"), &format!("other_{rule} = 1"));
    session.passes("ruff check .", "All checks passed!");
}
