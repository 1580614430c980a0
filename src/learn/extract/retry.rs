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

/// Classifies a run as a retry of `failure`: none, the same error, another error, or success.
pub fn of<'a>(failure: &Failure, verdict: &'a Verdict) -> Retry<'a> {
    let error = &failure.error;
    if let Some(again) = verdict.signatures.iter().find(|other| is_same(error, other)) {
        return Retry::SameError(again);
    }
    let retries = || verdict.calls.iter().enumerate().filter(|(_, call)| has_same_purpose(&failure.call, error, call));
    // Test and compile errors need an explicit pass. Others are gone if the output would have shown them.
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

/// Whether `call` is another try at the job that failed. It may be spelled otherwise: behind a wrapper, as a sibling
/// task or with another program.
pub fn has_same_purpose(wrong: &Call, error: &Signature, call: &Call) -> bool {
    // A formatter that runs between a check and its retry is the fix.
    if (call.runs_nothing() && (!wrong.runs_nothing() || call.has_word("--help")))
        || (call.role == Role::Format && wrong.role == Role::Lint)
    {
        return false;
    }
    match error.nature {
        Nature::Lint | Nature::Format => call.role != Role::Format && call.covers(wrong),
        Nature::Quoting => call.program() == wrong.program() && call.piped == wrong.piped,
        _ if wrong.may_be_another_subcommand(call) => false,
        _ if call.head() == wrong.head() => {
            wrong.role != Role::Probe || error.nature == Nature::Usage || shares_an_operand(wrong, call)
        }
        _ if call.role == Role::Probe => false,
        _ if has_other_task(wrong, call, error) => true,
        Nature::Test | Nature::Compile => is_relaunched(wrong, call),
        _ => is_relaunched(wrong, call) || is_other_tool(wrong, call, error),
    }
}

/// Whether two calls have an operand in common, in whatever folder. A `grep` for something else is not a retry of a
/// failed `grep`.
pub fn shares_an_operand(wrong: &Call, call: &Call) -> bool {
    let (ours, theirs) = (wrong.operands(), call.operands());
    ours == theirs || ours.iter().any(|own| theirs.iter().any(|other| path::file_name(own) == path::file_name(other)))
}

/// Whether the only difference is a task that the error quotes: "Task not found: bundle", then `bundle:web`.
fn has_other_task(wrong: &Call, call: &Call, error: &Signature) -> bool {
    // "script 'build' exited with code 1" quotes a task too, so the new one must look like a correction of it.
    let is_akin = |old: &str, new: &str| {
        let stems = |task: &str| {
            terms::distinct(&task.split(':').flat_map(terms::identifier_parts).collect::<Vec<_>>().join(" "))
        };
        stems(old).iter().all(|stem| stems(new).contains(stem))
    };
    matches!(wrong.difference(call), ([_, ..], [old], [new]) if error.quotes(old) && is_akin(old, new))
        && !error.is_in_the_code()
}

/// Whether both have flags and share none, as `cmake --build build` and `cmake -B build` do. That may be the corrected
/// command, or a step that it needs.
pub fn is_another_mode(wrong: &Call, call: &Call) -> bool {
    let [own, theirs] = [wrong, call].map(Call::flags);
    wrong.head() == call.head() && !own.is_empty() && !theirs.is_empty() && own.iter().all(|it| !theirs.contains(it))
}

/// Whether only what starts the command differs: `php artisan test` became `sail artisan test`, or
/// `nix develop -c bash -c 'php artisan test'`.
fn is_relaunched(wrong: &Call, call: &Call) -> bool {
    let is_same_program = wrong.program() == call.program();
    let keeps_the_rest = wrong.words.len() > 2 && call.words.ends_with(&wrong.words[1..]) && !is_same_program;
    let wraps = |outer: &Call, inner: &Call| {
        let is_quoted_whole = || outer.words.last().is_some_and(|word| **word == *inner.words.join(" "));
        inner.words.len() > 1 && outer.program() != "git" && (outer.words.ends_with(&inner.words) || is_quoted_whole())
    };
    keeps_the_rest || wraps(wrong, call) || wraps(call, wrong)
}

/// Whether the same job was given to a sibling task, another package manager or another program.
fn is_other_tool(wrong: &Call, call: &Call, error: &Signature) -> bool {
    let [own, theirs] = [wrong, call].map(Call::head);
    let has_same_role = wrong.role == call.role;
    let extends_the_task = theirs.strip_prefix(&own).is_some_and(|rest| rest.starts_with([':', '-']));
    let does_not_exist = error.is_about_invocation() && own.split(' ').any(|word| error.names(word));
    let is_rival = wrong.program() != call.program() && are_alternatives(wrong.program(), call.program());
    let has_same_task = own.split(' ').skip(1).eq(theirs.split(' ').skip(1)) || (is_rival && call.role == Role::Setup);
    (has_same_role
        && (extends_the_task
            || (does_not_exist && call.role != Role::Other && (error.nature == Nature::Usage || has_same_task))))
        || (has_same_role && is_rival && has_same_task && wrong.operands() == call.operands())
        || (does_not_exist && wrong.words.len() > 1 && wrong.words[1..] == call.words[1..])
}
