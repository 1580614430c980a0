//! Tells mistakes from failures that the agent meant: a test written to fail, a script that shows a bug, or input that
//! ought to be refused.

use super::window::Window;
use crate::model::{Edit, Event, Patch};
use crate::shell::{Call, Nature, Outcome, Role};
use crate::text::{mentions, path};

/// Whether the refused word is made up, as `--bogus` is, or the agent's label for the command expects a failure.
pub fn was_meant_to_fail(window: &Window) -> bool {
    const MADE_UP: &[&str] =
        &["bogus", "nonexist", "non-exist", "not-exist", "notexist", "nosuch", "no-such", "garbage"];
    const EXPECTS: &[&str] = &[
        "should fail", "should error", "must fail", "expect", "error handling", "error case", "error path", "reject",
        "it fails",
    ];
    let error = &window.failure.error;
    let says = |text: Option<&str>, phrases| text.is_some_and(|text| mentions(&text.to_lowercase(), phrases));
    !error.nature.is_lint()
        && error.missing_program().is_none()
        && (says(error.subject.as_deref(), MADE_UP) || says(window.failed.description.as_deref(), EXPECTS))
}

/// Whether the failure came from code that no later session will have.
pub fn came_from_throwaway(window: &Window) -> bool {
    let edits: Vec<&Edit> = window.before().iter().filter_map(|event| event.body.as_edit()).collect();
    runs_throwaway(&window.failure.call, &edits)
}

/// Whether a call runs code from its own command line, from a temporary folder, or from a script among `edits` that
/// was written whole.
pub fn runs_throwaway(call: &Call, edits: &[&Edit]) -> bool {
    let is_temporary = |place: &str| path::is_outside(place) && place.contains("tmp");
    let is_new =
        |script: &str| edits.iter().any(|edit| edit.whole && path::same_file(&edit.path, &path::normalise(script)));
    let mut scripts = call.typed_head().iter().filter(|word| path::extension(word).is_some());
    call.role == Role::Inline || is_temporary(&call.dir) || scripts.any(|script| is_temporary(script) || is_new(script))
}

/// Whether this was test-driven development: only tests were edited before the failure, and the fix changed other code.
/// If the fix changed only tests, the failure was a real mistake.
pub fn was_test_first(window: &Window, fix: &[Patch]) -> bool {
    let (call, error) = (&window.failure.call, &window.failure.error);
    let since_last_tests = window.before().iter().rev().take_while(|event| !ran_tests(event));
    let edits: Vec<&Edit> = since_last_tests.filter_map(|event| event.body.as_edit()).collect();
    let name = error.subject.as_deref().filter(|_| error.nature == Nature::Test).and_then(|it| it.rsplit("::").next());
    let defines_it = |edit: &Edit| name.is_some_and(|name| edit.added_lines().any(|line| line.contains(name)));
    call.role == Role::Test
        && !edits.is_empty()
        && edits.iter().all(|edit| path::is_test(&edit.path) || defines_it(edit))
        && fix.iter().any(|patch| !path::is_test(&patch.file))
}

fn ran_tests(event: &Event) -> bool {
    let is_test_run = |call: &Call| call.role == Role::Test && call.outcome != Outcome::Unknown;
    event.body.as_run().is_some_and(|run| run.verdict.calls.iter().any(is_test_run))
}
