//! Scenarios through the real hook: events in, lessons and advice out. What one failure teaches is in `fixtures/stories`.

mod counting;
mod credit;
mod enforce;
mod errors;
mod machine;
mod orders;
mod outcomes;
mod relearn;
mod remedies;
mod stories;
mod timing;

use crate::support::World;

/// A session in which a lint rule is broken in `file` and mended there.
fn break_lint_rule(world: &World, id: &str, file: &str, rule: &str) {
    let session = world.session(id);
    session
        .fails("ruff check .", &format!("{file}:3:1: {rule} Name `thing_{rule}` is not allowed here\nFound 1 error."));
    session.edits(file, &format!("thing_{rule} = 1"), &format!("other_{rule} = 1"));
    session.passes("ruff check .", "All checks passed!");
}
