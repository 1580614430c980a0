//! Whether a pass proves anything, or only checked less than the run that failed.

use super::window::Window;
use crate::model::{Change, Part};
use crate::shell::{Call, Nature, Verdict};

/// The run that got past the error.
pub struct Pass<'a> {
    pub call: &'a Call,
    pub verdict: &'a Verdict,
}

/// Whether the pass ran fewer tests, fewer files or a lesser task, as `cargo test other` does after `cargo test`.
pub fn checks_less(window: &Window, pass: &Pass, change: Option<&Change>) -> bool {
    const LESSER_TASKS: &[&str] = &["unit", "fast", "quick", "smoke", "short", "lite", "changed"];
    let (error, wrong, right) = (&window.failure.error, &window.failure.call, pass.call);
    if error.is_about_invocation() || !wrong.role.is_check() {
        return false;
    }
    let has_fewer_tests = window.failed.verdict.tests.zip(pass.verdict.tests).is_some_and(|(then, now)| now < then);
    let is_lesser_task =
        right.head() != wrong.head() && right.head().split([':', '-']).any(|it| LESSER_TASKS.contains(&it));
    let ran_tests = error.is_in_the_code() || window.failed.verdict.tests.is_some();
    let drops_words = change.is_some_and(|change| !change.dropped.is_empty());
    match change.map(|change| change.part) {
        _ if is_lesser_task => true,
        None => !right.covers(wrong),
        // Another folder has other code, unless the command could not even start in the first.
        Some(Part::Directory) => {
            ran_tests || (!wrong.dir.is_empty() && !right.dir.is_empty() && error.nature != Nature::Missing)
        }
        // If no tests ran, a filter probably matched nothing, and replacing its value does not check less.
        Some(Part::Arguments) if drops_words && !ran_tests => false,
        Some(Part::Arguments) if drops_words && !right.covers(wrong) => true,
        Some(_) => has_fewer_tests || (right.head() == wrong.head() && right.is_narrower_than(wrong)),
    }
}
