//! Reasons to disbelieve a pass: it checked less than the failure did, or what changed holds only for that day.

use super::contrast;
use super::window::Window;
use crate::model::{Change, NoLesson, Part};
use crate::shell::{Call, Nature, Outcome, Role, Verdict};
use crate::text::{Redacted, listed, mentions, path};

/// The run that got past the error.
pub struct Pass<'a> {
    pub call: &'a Call,
    pub verdict: &'a Verdict,
}

/// Such as a temporary folder's, or a commit's.
pub fn has_a_random_name(step: &str) -> bool {
    step.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| {
        let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
        word.len() >= 6 && word.as_bytes().array_windows().filter(|[a, b]| kind(a) != kind(b)).count() * 2 >= word.len()
    })
}

/// Whether the pass says nothing of the failure, because it asked for less.
pub fn checks_less(window: &Window, pass: &Pass, change: Option<&Change>) -> bool {
    const LESSER_TASKS: &str = "unit fast quick smoke short lite changed";
    let (error, wrong, right) = (&window.failure.error, &window.failure.call, pass.call);
    if error.is_about_invocation() || !wrong.role.is_check() {
        return false;
    }
    let has_fewer_tests = window.failed.verdict.tests.zip(pass.verdict.tests).is_some_and(|(then, now)| now < then);
    let is_lesser_task =
        right.head() != wrong.head() && right.head().split([':', '-']).any(|it| listed(LESSER_TASKS, it));
    let is_finding = matches!(error.nature, Nature::Test | Nature::Compile);
    match change.map(Change::part) {
        _ if is_lesser_task => true,
        None => !right.covers(wrong),
        Some(Part::Directory) => is_finding || window.failed.verdict.tests.is_some(),
        // A flag's value is what a misspelled filter is mended by.
        Some(Part::Arguments)
            if !is_finding
                && window.failed.verdict.tests.is_none()
                && change.is_some_and(|it| !it.dropped.is_empty()) =>
        {
            false
        }
        Some(Part::Arguments) => {
            has_fewer_tests
                || right.is_narrower_than(wrong)
                || (change.is_some_and(|it| !it.dropped.is_empty()) && !right.covers(wrong))
        }
        Some(_) => has_fewer_tests || (right.head() == wrong.head() && right.is_narrower_than(wrong)),
    }
}

/// Refuses a change that history refutes, or that holds only for the day.
pub fn check_change(window: &Window, change: &Change) -> Result<(), NoLesson> {
    const MAX_WORDS: usize = 2;
    let (error, wrong) = (&window.failure.error, &window.failure.call);
    let earlier = window.before().iter().filter_map(|event| event.body.as_run()).flat_map(|run| &run.verdict.calls);
    let passed_without = earlier.into_iter().any(|call| call.outcome == Outcome::Passed && call.repeats(wrong));
    let is_named = contrast::is_named(change, wrong, error);
    let is_finding = matches!(error.nature, Nature::Test | Nature::Compile);
    let words = || change.dropped.iter().chain(&change.added);
    let is_of_the_day =
        |word: &Redacted| word.contains(|c: char| c.is_ascii_digit() || c == '$') || mentions(word, "/tmp/|://");
    let is_sound = match change.part() {
        _ if words().any(|word| word.contains('…')) => false,
        Part::Quoting | Part::Arity | Part::Whole => true,
        Part::Directory if wrong.role == Role::Inline => is_named,
        Part::Directory => is_named || !(listed("git gh", wrong.program()) || path::is_outside(&wrong.dir)),
        _ if is_named => true,
        _ if passed_without => false,
        Part::Variable => error.tool.as_str() != "shell",
        // The PATH had led to the same file.
        Part::Program if change.added.iter().any(|it| **it == format!("/usr/bin/{}", wrong.first_word())) => {
            error.is_about_invocation() || error.nature == Nature::Missing
        }
        Part::Program => error.tool.as_str() != "shell" || error.missing_program().is_some(),
        Part::Arguments if is_finding && !change.dropped.is_empty() => false,
        Part::Arguments
            if error.tool.as_str() == "shell"
                || mentions(&error.line, "already exists|already checked out|onflict") =>
        {
            false
        }
        Part::Arguments if wrong.is_abridged() && error.nature == Nature::Usage => false,
        Part::Arguments => {
            let name = |word: &Redacted| word.split([' ', '=']).next().map(str::to_lowercase);
            let is_one_change = match (&change.dropped[..], &change.added[..]) {
                ([], added) => added.len() <= MAX_WORDS,
                // Without its filter's value, a command does something else.
                ([old], []) => error.nature == Nature::Usage || !old.contains([' ', '=']),
                ([old], [new]) => name(old) == name(new) || !old.starts_with('-') || error.nature == Nature::Usage,
                _ => false,
            };
            is_one_change && !words().any(is_of_the_day)
        }
    };
    if is_sound { Ok(()) } else { Err(NoLesson::Momentary) }
}
