//! Hands each part of a remedy to [`risk`], together with the lines that it came from.

use super::window::{Between, Window};
use super::{edits, steps};
use crate::learn::risk;
use crate::model::{Fix, Part};
use crate::shell::{Call, Nature};

/// Steps are judged by the whole lines that they came from, and a skipped test counts whichever edit was credited.
pub fn risk_of(window: &Window, between: &Between, fix: &Fix, right: Option<&Call>) -> Option<risk::Risk> {
    let wrong = window.failure.call.with_dir();
    let steps = steps::candidates(between, window.failure);
    let told = steps.iter().filter(|(call, _)| fix.steps.iter().any(|step| **step == steps::spelled(call)));
    let of_steps = told.into_iter().find_map(|(call, run)| {
        let is_piped = call.piped || run.verdict.calls.iter().any(|other| other.piped && other.role.does_work());
        risk::of_step(&if is_piped { run.command.to_string() } else { call.with_dir() }, &wrong)
    });
    // A script that looks like the project's own may have been fetched by a command that is not told.
    let of_download = || {
        let lines: Vec<&str> = steps.iter().map(|(_, run)| run.command.as_str()).collect();
        let lines = (!fix.steps.is_empty()).then(|| lines.join("\n"))?;
        risk::of_step(&lines, &wrong).filter(|risk| *risk == risk::Risk::RunsDownload)
    };
    let of_change = || {
        let change = fix.change.as_ref()?;
        match change.part() {
            Part::Quoting | Part::Directory | Part::Arity => None,
            Part::Variable => {
                risk::of_respelling(&wrong, &format!("{} {}", change.added.join(" "), window.failure.call))
            }
            Part::Arguments if change.added.is_empty() && window.failure.error.is_about_invocation() => None,
            _ => risk::of_respelling(&wrong, &right?.with_dir()),
        }
    };
    let of_edits = || {
        let patches = if fix.edits.is_empty() || window.failure.error.nature.is_rule() {
            Vec::new()
        } else {
            edits::lasting(&between.edits, &window.failure.error)
        };
        patches.iter().find_map(|patch| risk::of_edit(&patch.file, &patch.hunk.removed, &patch.hunk.added))
    };
    let error = &window.failure.error;
    // A refusal's own words are told as the advice.
    let of_message = || risk::of_text(&error.line, &wrong).filter(|_| error.nature == Nature::Refusal);
    of_download().or(of_steps).or_else(of_change).or_else(of_edits).or_else(of_message)
}
