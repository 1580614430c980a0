//! Which branch a git command changes. Whatever cannot be told from the command line counts as another branch.

use super::ToolCall;
use super::spelling::Spelled;
use crate::text::path;

/// Whether a git command changes `branch`. `command` is the one at position `at` of the call.
pub fn changes_branch(call: &ToolCall, at: usize, command: &Spelled, branch: &str) -> bool {
    let is_it = |name: &str| branch.strip_suffix('*').map_or(name == branch, |prefix| name.starts_with(prefix));
    let is_current = || current_branch(call, at, command).is_some_and(|current| is_it(&current));
    match (command.program, &command.operands[..]) {
        ("gh", _) => command.value_of("--base").is_some_and(is_it),
        (_, ["push", _remote, refspecs @ ..]) if !refspecs.is_empty() => refspecs.iter().any(|refspec| {
            let target = refspec.rsplit(':').next().unwrap_or(refspec).trim_start_matches('+');
            is_it(target.trim_start_matches("refs/heads/")) || (matches!(target, "HEAD" | "@") && is_current())
        }),
        (_, ["push", ..]) if command.has_flag("--all") || command.has_flag("--mirror") => true,
        (_, ["push", ..]) if command.has_flag("--tags") => false,
        // Catching up with the remote puts nothing new on the branch.
        (_, ["merge", from]) if from.ends_with(&format!("/{branch}")) => false,
        _ => is_current(),
    }
}

/// Follows the `cd` and `git switch` that come earlier in the same command line.
fn current_branch(call: &ToolCall, at: usize, command: &Spelled) -> Option<String> {
    let (mut dir, mut switched_to) = (String::new(), None);
    for earlier in &call.commands[..at] {
        let leaves_files_only = earlier.words.iter().any(|word| word == "--" || word == ".");
        let earlier = Spelled::read(&earlier.words);
        match (earlier.program, &earlier.operands[..]) {
            ("cd" | "pushd", [target]) => (dir, switched_to) = (path::join(&dir, target), None),
            ("git", ["checkout" | "switch", branch, ..]) if !leaves_files_only => switched_to = Some(*branch),
            ("gh", ["pr", "checkout", ..]) => return None,
            _ => {}
        }
    }
    match (command.value_of("-C"), switched_to) {
        (None, Some(branch)) => Some(branch.to_owned()),
        (elsewhere, _) => (call.branch_in)(&path::join(&dir, elsewhere.unwrap_or_default())).map(|it| it.to_string()),
    }
}
