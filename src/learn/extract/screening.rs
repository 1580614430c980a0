//! Hands each part of a remedy to [`risk`], together with the lines that it came from.

use super::window::{Between, Window};
use super::{edits, steps};
use crate::learn::risk::{self, Screening};
use crate::model::{Case, Fix, Part};
use crate::shell::Call;

/// Checks a remedy for risk, and for commands that need judging. `right` is the call that passed, if one did.
pub fn screen(window: &Window, between: &Between, case: &Case, right: Option<&Call>) -> Screening {
    let (fix, wrong) = (&case.fix, window.failure.call.with_dir());
    let is_other_command = fix.has_part(Part::Program) || fix.has_part(Part::Whole);
    let other_command = right.filter(|right| is_other_command && right.head() != window.failure.call.head());
    let mut commands = fix.steps.iter().map(ToString::to_string).chain(other_command.map(Call::with_dir));
    Screening {
        risk: risk_of(window, between, fix, right).or_else(|| risk::of_quoted_error(&case.failure(), &wrong)),
        needs_judging: !commands.all(|line| risk::says_what_it_does(&line))
            || fix
                .change
                .as_ref()
                .zip(right)
                .is_some_and(|(change, right)| !risk::adds_nothing_doubtful(&change.added, &right.with_dir())),
    }
}

/// The first risk in a fix. A piped step is checked with its whole command line. All lasting edits are checked, not
/// just the credited ones, so that an edit that skips a test is always noticed.
fn risk_of(window: &Window, between: &Between, fix: &Fix, right: Option<&Call>) -> Option<risk::Risk> {
    let wrong = window.failure.call.with_dir();
    let steps = steps::candidates(between, window.failure);
    let told = steps.iter().filter(|(call, _)| fix.steps.iter().any(|step| **step == steps::spelled(call)));
    let of_steps = told.into_iter().find_map(|(call, run)| {
        let is_piped = call.piped || run.verdict.calls.iter().any(|other| other.piped && other.role.does_work());
        risk::of_step(&if is_piped { run.command.to_string() } else { call.with_dir() }, &wrong)
    });
    // Check all candidate steps together: one that the lesson omits may have downloaded the script that it runs.
    let of_download = || {
        let lines: Vec<&str> = steps.iter().map(|(_, run)| run.command.as_str()).collect();
        let lines = (!fix.steps.is_empty()).then(|| lines.join("\n"))?;
        risk::of_step(&lines, &wrong).filter(|risk| *risk == risk::Risk::RunsDownload)
    };
    let of_change = || {
        let change = fix.change.as_ref()?;
        match change.part {
            Part::Quoting | Part::Directory | Part::Arity => None,
            Part::Variable => {
                risk::of_respelling(&wrong, &format!("{} {}", change.added.join(" "), window.failure.call))
            }
            Part::Arguments if change.added.is_empty() && window.failure.error.is_about_invocation() => None,
            _ => risk::of_respelling(&wrong, &right?.with_dir()),
        }
    };
    let of_edits = || {
        let patches = if fix.edits.is_empty() || window.failure.error.nature.is_lint() {
            Vec::new()
        } else {
            edits::lasting(&between.edits, &window.failure.error)
        };
        patches.iter().find_map(|patch| risk::of_edit(&patch.file, &patch.hunk.removed, &patch.hunk.added))
    };
    of_download().or(of_steps).or_else(of_change).or_else(of_edits)
}
