//! The commands between a failure and its retry that could have mended it.

use super::Failure;
use super::deliberate::runs_throwaway;
use super::window::Between;
use crate::model::Run;
use crate::shell::{Call, Nature, Outcome, Role, is_package_manager};
use crate::text::{listed, opens_with, path};

/// Git commands that change which code is checked.
const MOVES_THE_TREE: &str = "stash checkout switch reset restore pull merge rebase revert cherry-pick apply worktree";
const ONLY_LOOKS: &str =
    "help version list ls show view get read status info search find query logs ps inspect describe env";

pub fn moves_the_tree(call: &Call) -> bool {
    let only_branches = call.has_word("-b") || call.has_word("-c");
    call.role != Role::Probe
        && !only_branches
        && call.head().strip_prefix("git ").is_some_and(|it| listed(MOVES_THE_TREE, it))
}

/// A fixer is told without the files that it was given that day.
pub fn spelled(call: &Call) -> String {
    if call.role == Role::Format { call.without_paths() } else { call.with_dir() }
}

/// In order, each once.
pub fn candidates<'a>(between: &Between<'a>, failure: &Failure) -> Vec<(&'a Call, &'a Run)> {
    let Failure { error, call: wrong, .. } = failure;
    let is_named = |call: &Call| error.line.contains(&call.name()) || error.context.contains(&call.name());
    let working = between.calls.iter().filter(|(call, _)| call.role.does_work()).count();
    // Of an unknown program nothing is known but that nothing else happened.
    let is_all_that_happened = |call: &Call| {
        let has_subcommand = call.words.get(1).is_some_and(|word| {
            word.bytes().all(|byte| byte.is_ascii_lowercase() || b"-:".contains(&byte)) && !word.starts_with('-')
        });
        working == 1
            && between.edits.is_empty()
            && has_subcommand
            && call.outcome == Outcome::Passed
            && !call.has_word("--help")
            && !call.words.iter().any(|word| listed(ONLY_LOOKS, word))
    };
    let is_step = |call: &Call| match call.role {
        Role::Format => error.nature.is_rule(),
        _ if error.nature.is_rule() => false,
        _ if call.head() == wrong.head() || call.is_abridged() || runs_throwaway(call, &between.edits) => false,
        Role::Setup | Role::Other if listed("git gh", call.program()) => {
            listed("git:submodule git:lfs git:config git:clean", &call.head().replace(' ', ":"))
                && !call.flags().iter().any(|flag| opens_with(flag, "--get|--list|--show|-l"))
        }
        Role::Setup => !only_tidies(call),
        // A compiler builds what it tests by itself.
        Role::Build => {
            is_named(call) || (wrong.role != Role::Build && (call.program() != wrong.program() || runs_a_task(call)))
        }
        Role::Other => {
            is_named(call)
                || runs_a_task(call)
                || call.runs_own_code()
                || is_piped_to(call)
                || is_all_that_happened(call)
                || listed("open sudo", call.first_word())
        }
        Role::Test | Role::Lint | Role::Probe | Role::Shell | Role::Inline => false,
    };
    let mut steps: Vec<(&Call, &Run)> = Vec::new();
    for (call, run) in between.calls.iter().filter(|(call, _)| is_step(call)) {
        steps.retain(|(earlier, _)| {
            earlier.head() != call.head() || (call.role != Role::Format && !earlier.repeats(call))
        });
        steps.push((call, run));
    }
    // What the error itself asks for needs no rival. Nor does a known way to set things up, beside an unknown program.
    if steps.iter().any(|(call, _)| call.head() != call.program() && is_named(call)) {
        steps.retain(|(call, _)| is_named(call));
    } else if error.nature == Nature::Missing && steps.iter().any(|(call, _)| call.role != Role::Other) {
        steps.retain(|(call, _)| call.role != Role::Other || is_piped_to(call));
    }
    steps
}

fn runs_a_task(call: &Call) -> bool {
    (is_package_manager(call.program()) || listed("make just task mise turbo nx rake", call.program()))
        && call.head() != call.program()
}

/// `… | sh` runs whatever came before it.
fn is_piped_to(call: &Call) -> bool {
    call.piped && listed("sh bash zsh", call.program())
}

/// Housekeeping in temporary folders, which is done for other reasons.
fn only_tidies(call: &Call) -> bool {
    let is_temporary = |word: &&str| word.starts_with("/tmp/") || word.starts_with('$') || path::is_prose(word);
    listed("mkdir rm cp mv touch", call.program()) && call.operands().iter().any(is_temporary)
}
