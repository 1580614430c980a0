//! The checks that refuse a lesson even though a remedy was found. Each stops what counting could not correct: a failure
//! that was no mistake, or a pass that proves nothing, looks the same in every session.

use super::window::{Between, Window};
use super::{Failure, edits, steps};
use crate::model::{Change, Edit, Event, Fix, NoLesson, Part};
use crate::shell::{Call, Nature, Outcome, Role};
use crate::text::{Redacted, mentions, path, terms};
use crate::toolchains::{List, lists};

/// Refuses a failure that was meant, that no later session can meet, or of which too little is known.
pub fn check_failure(window: &Window, between: &Between, fix: Option<&Fix>) -> Result<(), NoLesson> {
    let Failure { error, call, .. } = window.failure;
    let earlier_edits: Vec<&Edit> = window.before().iter().filter_map(|event| event.body.as_edit()).collect();
    let is_about_its_code = !error.is_about_invocation() && error.nature != Nature::Missing;
    let refusals = [
        (between.has_gap, NoLesson::Gap),
        (error.is_blank(call) && between.edits.is_empty(), NoLesson::Unclear),
        (error.is_silent_refusal(), NoLesson::Refused),
        (was_meant_to_fail(window), NoLesson::Deliberate),
        (is_about_its_code && steps::runs_throwaway(call, &earlier_edits), NoLesson::Throwaway),
        (fix.is_some_and(|fix| was_test_first(window, fix)), NoLesson::Deliberate),
    ];
    refusals.into_iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, why)| Err(why))
}

/// Refuses a pass that checked other code, or less of it. `retry` is the index of its call in the present event.
pub fn check_pass(window: &Window, retry: usize, fix: Option<&Fix>) -> Result<(), NoLesson> {
    let Failure { error, call: wrong, .. } = window.failure;
    if error.is_about_invocation() {
        return Ok(());
    }
    let since = window.until_now(Some(retry));
    let has_other_code = since.calls.iter().any(|(call, _)| steps::moves_the_tree(call));
    let change = fix.and_then(|fix| fix.change.as_ref());
    if has_other_code && wrong.program() == "git" {
        Err(NoLesson::Momentary)
    } else if has_other_code || removed_the_test(window, &since) || runs_less(window, retry, change) {
        Err(NoLesson::CheckedLess)
    } else {
        Ok(())
    }
}

/// Whether the refused word is made up, as `--bogus` is, or the agent's label for the command expects a failure.
fn was_meant_to_fail(window: &Window) -> bool {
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

/// Whether this was test-driven development: only tests were edited before the failure, and the fix changed other code.
/// If the fix changed only tests, the failure was a real mistake.
fn was_test_first(window: &Window, fix: &Fix) -> bool {
    let is_test_run = |call: &Call| call.role == Role::Test && call.outcome != Outcome::Unknown;
    let ran_tests = |event: &Event| event.body.as_run().is_some_and(|run| run.verdict.calls.iter().any(is_test_run));
    let since_last_tests = window.before().iter().rev().take_while(|event| !ran_tests(event));
    let edits: Vec<&Edit> = since_last_tests.filter_map(|event| event.body.as_edit()).collect();
    let defines_it = |edit: &Edit| test_name(window).is_some_and(|name| edit.added_lines().any(|it| it.contains(name)));
    window.failure.call.role == Role::Test
        && !window.failure.error.nature.is_lint()
        && !edits.is_empty()
        && edits.iter().all(|edit| path::is_test(&edit.path) || defines_it(edit))
        && fix.edits.iter().any(|patch| patch.has_lines() && !path::is_test(&patch.file))
}

/// Whether an edit deleted or renamed the test that failed.
fn removed_the_test(window: &Window, since: &Between) -> bool {
    let Some(name) = test_name(window) else { return false };
    let has_it = |lines: &[Redacted]| lines.iter().any(|line| terms::has_identifier(line, name));
    let patches = edits::lasting(&since.edits, &window.failure.error);
    patches.iter().any(|patch| has_it(&patch.hunk.removed) && !has_it(&patch.hunk.added))
}

fn test_name<'a>(window: &Window<'a>) -> Option<&'a str> {
    let error = &window.failure.error;
    error.subject.as_deref().filter(|_| error.nature == Nature::Test)?.rsplit("::").next()
}

/// Whether the pass ran fewer tests, fewer files or a lesser task, as `cargo test other` does after `cargo test`.
fn runs_less(window: &Window, retry: usize, change: Option<&Change>) -> bool {
    const LESSER_TASKS: &[&str] = &["unit", "fast", "quick", "smoke", "short", "lite", "changed"];
    let (error, wrong, right) = (&window.failure.error, &window.failure.call, &window.present_calls()[retry]);
    let tests_now = window.present().body.as_run().and_then(|run| run.verdict.tests);
    let has_fewer_tests = window.failed.verdict.tests.zip(tests_now).is_some_and(|(then, now)| now < then);
    let is_lesser_task =
        right.head() != wrong.head() && right.head().split([':', '-']).any(|it| LESSER_TASKS.contains(&it));
    let ran_tests = error.is_in_the_code() || window.failed.verdict.tests.is_some();
    let drops_words = change.is_some_and(|change| !change.dropped.is_empty());
    // A tool that could not find its project is told where that is: `swift test --package-path Modules/Kit`.
    let is_the_missing_file = |word: &Redacted| word.contains('/') && error.line.contains(path::file_name(word));
    let says_where_it_is = error.is_about_the_folder()
        || (error.line.to_lowercase().contains("no such file")
            && change.is_some_and(|it| it.added.iter().any(is_the_missing_file)));
    match change.map(|change| change.part) {
        _ if !wrong.role.is_check() || error.nature.is_lint() => false,
        _ if is_lesser_task => true,
        None => !right.covers(wrong),
        // Another folder has other code, unless the command could not even start in the first.
        Some(Part::Directory) => {
            ran_tests || (!wrong.dir.is_empty() && !right.dir.is_empty() && error.nature != Nature::Missing)
        }
        Some(Part::Arguments) if change.is_some_and(|change| changes_what_is_checked(window, change)) => true,
        // If no tests ran, the arguments were probably wrong, and replacing one does not check less.
        Some(Part::Arguments) if drops_words && !ran_tests => false,
        Some(Part::Arguments) if drops_words && !right.covers(wrong) => true,
        Some(Part::Arguments) if says_where_it_is => false,
        Some(_) => has_fewer_tests || (right.head() == wrong.head() && right.is_narrower_than(wrong)),
    }
}

/// Whether the retry changed the limit that the error quotes, as from `--max-warnings 0`, or turned a filter that had
/// found something to other code, as from `-p api` to `-p core`.
fn changes_what_is_checked(window: &Window, change: &Change) -> bool {
    const FOUND_NOTHING: &[&str] = &["match", "no ", "not found", "not find", "unknown"];
    let (error, wrong) = (&window.failure.error, &window.failure.call);
    let is_quoted = |number: &str| error.line.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word == number);
    let mut replaced =
        change.dropped.iter().filter(|_| !change.added.is_empty()).filter_map(|it| it.split_once([' ', '=']));
    replaced.any(|(flag, value)| {
        let is_a_limit = wrong.role.is_check_only() && value.parse::<u32>().is_ok() && is_quoted(value);
        is_a_limit || (lists([List::FilterFlags], flag) && !mentions(&error.line.to_lowercase(), FOUND_NOTHING))
    })
}
