//! The commands between a failure and its retry that could have mended it.

use super::Failure;
use super::retry::is_another_mode;
use super::window::{Between, Window};
use crate::model::{Edit, Run};
use crate::shell::{Call, Outcome, Role, task_files};
use crate::text::path;
use crate::toolchains::{List, lists};

/// Whether a git command changed which code is checked.
pub fn moves_the_tree(call: &Call) -> bool {
    let only_branches = call.has_word("-b") || call.has_word("-c");
    call.role != Role::Probe
        && !only_branches
        && call.head().strip_prefix("git ").is_some_and(|it| lists([List::MoveTheTree], it))
}

/// A step as a lesson tells it. A formatter is told without the files that it was given.
pub fn spelled(call: &Call) -> String {
    if call.role == Role::Format { call.without_paths() } else { call.with_dir() }
}

/// The candidates, less those that the failed line had just run to no avail, with no edit since.
pub fn new_ones<'a>(window: &Window, between: &Between<'a>) -> Vec<&'a Call> {
    let earlier = window.failed.verdict.calls.iter().take(window.failure.error.call.unwrap_or(0));
    let is_new = |call: &&Call| !between.edits.is_empty() || earlier.clone().all(|own| own.words != call.words);
    candidates(between, window.failure).into_iter().map(|(call, _)| call).filter(is_new).collect()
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

/// The calls that may have prepared the retry, in order and without repeats. Later sessions show which are needed.
pub fn candidates<'a>(between: &Between<'a>, failure: &Failure) -> Vec<(&'a Call, &'a Run)> {
    let Failure { error, call: wrong, .. } = failure;
    let is_named = |call: &Call| {
        call.head() != call.program() && [&error.line, &error.context].iter().any(|text| text.contains(&call.name()))
    };
    let is_alone =
        between.edits.is_empty() && between.calls.iter().filter(|(call, _)| call.role.does_work()).count() == 1;
    let is_with_retry = |run: &Run| run.verdict.calls.iter().any(|call| call.head() == wrong.head());
    let is_step = |call: &Call, run: &Run| match call.role {
        Role::Format => error.nature.is_lint() || wrong.role == Role::Lint,
        Role::Test | Role::Lint | Role::Probe | Role::Shell | Role::Inline => false,
        _ if error.nature.is_lint() => false,
        _ if call.is_abridged() || runs_throwaway(call, &between.edits) => false,
        _ if call.head() == wrong.head() => failure.passed_otherwise && is_another_mode(wrong, call),
        // Most git and GitHub commands are the session's work, and prepare nothing.
        _ if matches!(call.program(), "git" | "gh") => call.role == Role::Setup && !call.has_word("fetch"),
        // Making or removing something under /tmp is done for other reasons.
        Role::Setup => !call.operands().iter().any(|word| word.starts_with("/tmp/") || path::is_prose(word)),
        // `cargo build` prepares nothing for `cargo test`, which builds by itself.
        Role::Build => {
            is_named(call) || (wrong.role != Role::Build && (call.program() != wrong.program() || runs_a_task(call)))
        }
        Role::Other => {
            let has_subcommand = call.head() != call.program() && call.outcome == Outcome::Passed;
            is_named(call)
                || runs_a_task(call)
                || call.runs_own_code()
                || is_with_retry(run)
                || call.piped
                || (is_alone && has_subcommand)
        }
    };
    let mut steps: Vec<(&Call, &Run)> = Vec::new();
    for (call, run) in between.calls.iter().filter(|(call, run)| is_step(call, run)) {
        steps.retain(|(earlier, _)| spelled(earlier) != spelled(call));
        steps.push((call, run));
    }
    // Where the error says "run `make gen`" and that was run, the other steps were beside the point.
    if steps.iter().any(|(call, _)| is_named(call)) {
        steps.retain(|(call, _)| is_named(call));
    }
    steps
}

/// Whether the call runs a task that the project defines, as `make gen` does.
fn runs_a_task(call: &Call) -> bool {
    !task_files(call.program()).is_empty() && call.head() != call.program()
}
