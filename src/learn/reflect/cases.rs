//! Turns a model's checked lesson into cases: which errors it is about, and which change or commands are its remedy.
//! Later runs are matched against these to count for or against the lesson. Pure.

use super::check::Claim;
use super::excerpt::errors_of;
use super::question::output_lines;
use crate::learn::extract::{contrast, language_of, retry};
use crate::model::{Case, Change, Cost, Event, Fix, Part, Run, code_spans, last_call};
use crate::shell::{Call, Nature, Outcome, Role, Signature};
use crate::text::{Redacted, path, terms};

/// One case for each error that the line speaks of. Never empty for a claim that has passed its check.
pub fn cases(claim: &Claim) -> Vec<Case> {
    let proof = claim.proof.and_then(|place| claim.step(place)).map(|(_, run)| run);
    let mut cases: Vec<Case> = Vec::new();
    for (place, (step, run)) in claim.failed.iter().filter_map(|place| Some((*place, claim.step(*place)?))) {
        for error in errors_meant(claim.text, run) {
            if cases.iter().any(|case| case.error.identity() == error.identity()) {
                continue;
            }
            let wrong = culprit(claim.text, run, &error);
            let right = proof.and_then(|proof| retry_in(proof, wrong?, &error));
            let earlier: Vec<Event> = claim.steps[..place].iter().flatten().map(|step| step.event.clone()).collect();
            let change = wrong.and_then(|wrong| change_of(claim.text, wrong, right, &error));
            let is_stepless = change.is_some() || is_mended_by_hand(claim, place, &error);
            let steps = if is_stepless { Vec::new() } else { steps_of(claim, place, wrong) };
            let passed = right.map(Call::with_dir).or(proof.and_then(main_call).map(Call::with_dir));
            cases.push(Case {
                fix: Fix { change, steps, ..Fix::default() },
                proof: passed.map(Redacted::from).into_iter().collect(),
                language: wrong.and_then(|wrong| language_of(&error, wrong, &earlier)),
                ..Case::new(&error, wrong.cloned(), step.event.at)
            });
        }
    }
    cases
}

/// The events from the first failure to the proof, or the failures alone.
pub fn events<'a>(claim: &Claim<'a>) -> Vec<&'a Event> {
    let first = claim.failed.iter().copied().min().unwrap_or(0);
    let is_cited = |place: usize| {
        claim.failed.contains(&place) || claim.proof.is_some_and(|proof| (first..=proof).contains(&place))
    };
    claim
        .steps
        .iter()
        .enumerate()
        .filter(|(place, _)| is_cited(*place))
        .filter_map(|(_, step)| Some(&step.as_ref()?.event))
        .collect()
}

pub fn cost(events: &[&Event]) -> Cost {
    let runs = events.iter().skip(1).filter(|event| event.body.as_run().is_some()).count();
    events.first().zip(events.last()).map(|(first, last)| Cost::new(runs, first.at, last.at)).unwrap_or_default()
}

/// The call that raised an error. In `cargo check && cargo insta test` Engram can only guess, so a call that the line
/// quotes is preferred to a guess that it does not.
fn culprit<'a>(text: &str, run: &'a Run, error: &Signature) -> Option<&'a Call> {
    let is_quoted = |call: &&Call| code_spans(text).any(|span| last_call(span).head() == call.head());
    let blamed = run.verdict.call_of(error);
    let is_open = |call: &&Call| call.outcome != Outcome::Passed && call.role.does_work() && call.role != Role::Format;
    let quoted = || run.verdict.calls.iter().filter(is_open).find(is_quoted).filter(|_| error.nature == Nature::Other);
    blamed.filter(is_quoted).or_else(quoted).or(blamed)
}

/// Of a run's errors, those that the line names, or else the one that it shares most words with.
fn errors_meant(text: &str, run: &Run) -> Vec<Signature> {
    let all = errors_of(run);
    let mut errors = all.clone();
    let lowered = text.to_lowercase();
    let is_named = |error: &Signature| match error.nature {
        Nature::Format => lowered.contains("format") || lowered.contains("fmt"),
        // A part that another lint has too, as "unicorn" in `unicorn/prefer-at`, names neither of them.
        Nature::Lint => lint_names(error).any(|name| {
            let has_it_too =
                |other: &Signature| other.identity() != error.identity() && lint_names(other).any(|it| it == name);
            lowered.contains(&name.to_lowercase()) && !all.iter().any(has_it_too)
        }),
        _ => error.subject.as_ref().is_some_and(|subject| subject.len() > 2 && text.contains(subject.as_str())),
    };
    if errors.iter().any(is_named) {
        errors.retain(is_named);
        return errors;
    }
    let own = terms::distinct(text);
    let shared = |line: &str| terms::distinct(line).iter().filter(|term| own.contains(term)).count();
    let Some(closest) = errors.into_iter().rev().max_by_key(|error| shared(&error.line)) else { return Vec::new() };
    // A line about a lint that Engram did not recognise must not be filed under another lint of the same run.
    let is_fixer = code_spans(text).any(|span| last_call(span).role == Role::Format);
    if !closest.nature.is_lint() || is_fixer || shared(&closest.line) > 1 {
        return vec![closest];
    }
    let line = output_lines(run).max_by_key(|line| shared(line)).unwrap_or_default();
    vec![Signature { call: closest.call, file: closest.file, ..Signature::described(line) }]
}

/// The names by which a lesson's text may refer to a lint: its name split at `/`, without parts under three bytes.
/// `unicorn/prefer-at` gives "unicorn" and "prefer-at".
///
/// If the error line starts with a check's code, that is used instead, since one linter may bundle many checks: "G104:
/// … (gosec)" gives only "G104".
fn lint_names(error: &Signature) -> impl Iterator<Item = &str> {
    let check = error.line.split_once(": ").map(|(check, _)| check);
    let name = check.filter(|check| !check.contains([' ', '/']) && *check != "error").unwrap_or(error.lint_name());
    name.split('/').filter(|part| part.len() > 2)
}

fn retry_in<'a>(proof: &'a Run, wrong: &Call, error: &Signature) -> Option<&'a Call> {
    proof.verdict.calls.iter().find(|call| retry::has_same_purpose(wrong, error, call))
}

fn main_call(run: &Run) -> Option<&Call> {
    let calls = &run.verdict.calls;
    calls.iter().rfind(|call| call.role.does_work()).or(calls.first())
}

/// The difference between the two calls, or what the error alone implies, if that is what the line advises.
fn change_of(text: &str, wrong: &Call, right: Option<&Call>, error: &Signature) -> Option<Change> {
    let seen =
        right.filter(|_| !error.nature.is_lint()).and_then(|right| contrast::between(wrong, right, error, false));
    let is_said = |words: &Redacted| words.split([' ', '=']).next().is_some_and(|word| text.contains(word));
    let is_advised = |change: &Change| match change.part {
        Part::Quoting | Part::Arity | Part::Directory => true,
        Part::Whole => text.contains(change.right.as_str()),
        _ if change.added.is_empty() => change.dropped.iter().all(is_said),
        _ => change.added.iter().all(is_said),
    };
    seen.filter(is_advised).or_else(|| contrast::implied(wrong, error).filter(is_advised))
}

/// Whether a lint's file was edited before the proof. A fixer that the line names is then no known remedy, and the line
/// may well say so: "remove it by hand; `pnpm fix` leaves it".
fn is_mended_by_hand(claim: &Claim, place: usize, error: &Signature) -> bool {
    let until = claim.proof.filter(|proof| *proof > place).unwrap_or(claim.steps.len());
    let mut edits = claim.steps[place..until].iter().flatten().filter_map(|step| step.event.body.as_edit());
    let is_in_its_file = |file: &str| error.file.as_ref().is_some_and(|own| path::same_file(own, file));
    error.nature == Nature::Lint && edits.any(|edit| is_in_its_file(&edit.path))
}

/// The commands that the line quotes and that went through after the failure at `place`, as the line spells them.
fn steps_of(claim: &Claim, place: usize, wrong: Option<&Call>) -> Vec<Redacted> {
    let later = (place + 1..claim.steps.len()).filter_map(|later| claim.step(later));
    let ran: Vec<&Call> = later.flat_map(|(_, run)| &run.verdict.calls).filter(|call| call.role.does_work()).collect();
    let is_step = |span: &&str| {
        let step = last_call(span);
        let is_the_job = wrong.is_some_and(|wrong| wrong.head() == step.head() && step.role != Role::Format);
        span.contains(' ')
            && !is_the_job
            && !step.role.is_check_only()
            && ran.iter().any(|call| call.head() == step.head())
    };
    let without_placeholder = |span: &str| span.trim_end_matches(" FILES").trim_end_matches(" FILE").into();
    code_spans(claim.text).filter(is_step).take(2).map(without_placeholder).collect()
}
