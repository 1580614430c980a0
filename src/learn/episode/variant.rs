//! Whether a later command is a corrected spelling of one that failed, rather than something else.

use crate::shell::{Call, Nature, Role, Signature};
use crate::text::terms;

pub fn is_variant(call: &Call, failed: &Call, error: &Signature) -> bool {
    let asks_for_help = call.role == Role::Probe && failed.role != Role::Probe;
    if asks_for_help || error.nature.is_rule() {
        return false;
    }
    if error.is_about_invocation() {
        return mends_invocation(call, failed, error);
    }
    if call.head() != failed.head()
        || (failed.role.is_check() && call.role != failed.role)
        || (call.role.is_check() && call.is_narrower_than(failed))
    {
        return false;
    }
    let (own, theirs) = (call.tokens(), failed.tokens());
    let only_adds = theirs.iter().all(|token| own.contains(token));
    let same_options = |call: &Call, other: &Call| {
        call.tokens().iter().filter(|token| token.starts_with('-')).all(|flag| other.tokens().contains(flag))
    };
    match error.nature {
        // Leaving an option out may only mean that less was checked.
        Nature::Test | Nature::Compile => only_adds && call.dir == failed.dir,
        _ if call.role.is_check() => same_options(failed, call) && (only_adds || likeness(call, failed) >= 0.5),
        _ => only_adds || likeness(call, failed) >= 0.7,
    }
}

fn mends_invocation(call: &Call, failed: &Call, error: &Signature) -> bool {
    let subject = error.subject.as_deref().unwrap_or_default();
    let (own_head, failed_head) = (call.head(), failed.head());
    if own_head == failed_head {
        let has_subject = |call: &Call| call.has_word(subject);
        let surroundings_differ =
            call.typed_head() != failed.typed_head() || call.env != failed.env || call.dir != failed.dir;
        return if has_subject(call) {
            surroundings_differ
        } else {
            has_subject(failed) || likeness(call, failed) >= 0.6
        };
    }
    // The program or the task was misnamed, and the new name stands for the same job.
    let task = |head: &str| head.rsplit(' ').next().unwrap_or_default().to_owned();
    let (own_task, failed_task) = (task(&own_head), task(&failed_head));
    let extends = |long: &str, short: &str| short.len() >= 3 && (long.starts_with(short) || long.ends_with(short));
    let names_are_close = extends(&own_task, &failed_task) || extends(&failed_task, &own_task);
    let same_arguments =
        !call.arguments().is_empty() && call.arguments() == failed.arguments() && call.role == failed.role;
    let same_check = call.role == failed.role && (call.role.is_check() || call.role == Role::Format);
    let misnamed = failed.typed_head().iter().any(|word| word.as_str() == subject);
    misnamed
        && call.role.does_work() == failed.role.does_work()
        && (names_are_close || same_arguments || (same_check && call.program() == failed.program()))
}

fn likeness(one: &Call, other: &Call) -> f64 {
    fn pieces(call: &Call) -> Vec<&str> {
        let mut pieces: Vec<&str> = call
            .tokens()
            .into_iter()
            .flat_map(|token| token.split(['/', '=']).take(if token.contains(' ') { 1 } else { 16 }))
            .collect();
        pieces.sort_unstable();
        pieces.dedup();
        pieces
    }
    terms::overlap(&pieces(one), &pieces(other))
}
