//! Whether a run tries again what failed, and what came of it.

use super::Failure;
use crate::shell::{Call, Nature, Outcome, OutputFilter, Role, Signature, Verdict, are_alternatives};
use crate::text::{path, terms};

pub enum Retry<'a> {
    None,
    SameError(&'a Signature),
    /// It got past the error and met another.
    OtherError,
    /// The call with this index went through.
    Gone(usize),
}

pub fn is_same(one: &Signature, other: &Signature) -> bool {
    one.identity() == other.identity()
}

pub fn of<'a>(failure: &Failure, verdict: &'a Verdict) -> Retry<'a> {
    let error = &failure.error;
    if let Some(again) = verdict.signatures.iter().find(|other| is_same(error, other)) {
        return Retry::SameError(again);
    }
    let retries = || verdict.calls.iter().enumerate().filter(|(_, call)| has_same_purpose(failure, call));
    // A test has passed only if the runner says so. Any other error is gone if it would have shown.
    let went_through = |call: &Call| match error.nature {
        Nature::Test | Nature::Compile => call.outcome == Outcome::Passed,
        _ if error.is_about_invocation() => call.went_through(),
        _ => call.outcome == Outcome::Passed || (call.quiet && !matches!(call.seen.view, OutputFilter::Head(_))),
    };
    if let Some((at, _)) =
        retries().filter(|(_, call)| went_through(call)).min_by_key(|(_, call)| !call.covers(&failure.call))
    {
        return Retry::Gone(at);
    }
    let is_alike = |other: &Signature| other.is_about_invocation() && other.shape() == error.shape();
    let fails_otherwise = retries().any(|(_, call)| call.outcome == Outcome::Failed);
    if fails_otherwise && !verdict.signatures.is_empty() && !verdict.signatures.iter().any(is_alike) {
        Retry::OtherError
    } else {
        Retry::None
    }
}

fn has_same_purpose(failure: &Failure, call: &Call) -> bool {
    let (wrong, error) = (&failure.call, &failure.error);
    if call.has_word("--help") || call.has_word("--version") || call.has_word("-h") && !wrong.has_word("-h") {
        return false;
    }
    if error.nature.is_rule() {
        return call.role != Role::Format && call.covers(wrong);
    }
    if error.nature == Nature::Quoting {
        return call.program() == wrong.program() && call.piped == wrong.piped;
    }
    if call.head() == wrong.head() {
        return !(wrong.role == Role::Probe && error.nature > Nature::Usage) || shares_an_operand(wrong, call);
    }
    let is_finding = matches!(error.nature, Nature::Test | Nature::Compile);
    !is_finding && call.role != Role::Probe && (is_relaunched(wrong, call) || is_other_tool(wrong, call, error))
}

/// A probe is run for its arguments: another `grep` is another question.
fn shares_an_operand(wrong: &Call, call: &Call) -> bool {
    let (ours, theirs) = (wrong.operands(), call.operands());
    ours == theirs || ours.iter().any(|own| theirs.iter().any(|other| path::same_file(own, other)))
}

/// The same words, with a launcher put before them or taken away.
fn is_relaunched(wrong: &Call, call: &Call) -> bool {
    let wraps = |outer: &Call, inner: &Call| {
        inner.words.len() > 1 && outer.program() != "git" && outer.words.ends_with(&inner.words)
    };
    wraps(wrong, call) || wraps(call, wrong)
}

/// The same job given to another package manager, to another name of the program, or to a variant of the task.
fn is_other_tool(wrong: &Call, call: &Call, error: &Signature) -> bool {
    let ([own, theirs], operands) = ([wrong, call].map(Call::head), wrong.operands());
    let (own_task, their_task) = (own.split_once(' ').map(|it| it.1), theirs.split_once(' ').map(|it| it.1));
    if wrong.program() == call.program() {
        let extends = theirs.strip_prefix(&own).is_some_and(|rest| rest.starts_with([':', '-']));
        // Such a variant is as often a part of the task, so it counts only where the surroundings were at fault,
        // or there is no such task.
        let is_variable =
            |word: &str| word.contains('_') && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
        let lacked_setup = error.nature == Nature::Missing || terms::identifiers(&error.line).any(is_variable);
        let is_unknown = error.nature == Nature::Usage && own_task.is_some_and(|task| error.names(task));
        return extends && wrong.role == call.role && (lacked_setup || is_unknown);
    }
    if are_alternatives(wrong.program(), call.program()) {
        return operands == call.operands()
            && (own_task == their_task || (wrong.role, call.role) == (Role::Setup, Role::Setup));
    }
    error.missing_program() == Some(wrong.first_word()) && wrong.words.len() > 1 && wrong.words[1..] == call.words[1..]
}
