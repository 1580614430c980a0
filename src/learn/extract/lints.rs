//! The fix for a lint or format finding: the fixer that was run, or else the lint's code with an example.

use super::window::{Between, Window};
use super::{edits, steps};
use crate::learn::risk;
use crate::model::{Fix, NoLesson, Patch};
use crate::shell::{Call, Nature, Role};
use crate::text::path;
use crate::text::suppression::suppression_in;

/// An empty fix means that the code was mended, but no edit can serve as the example.
pub fn fix(window: &Window, between: &Between) -> Result<Fix, NoLesson> {
    if let Some(fixer) = fixer(window, between) {
        return Ok(Fix { steps: vec![steps::spelled(fixer).into()], ..Fix::default() });
    }
    let error = &window.failure.error;
    let mut patches = edits::lasting(&between.edits, error);
    let is_by_hand = patches.iter().any(|patch| edits::is_in_file(&patch.file, error) || error.file.is_none());
    let is_switched_off = !is_by_hand && patches.iter().any(|patch| path::is_configuration(&patch.file));
    // A script may have edited the code, and so may the hook that `git commit` runs.
    let may_have_edited = window.failure.call.program() == "git"
        || between.calls.iter().any(|(call, _)| call.role.does_work() && !call.role.is_check());
    match error.nature {
        _ if patches.is_empty() && !may_have_edited => return Err(NoLesson::NothingChanged),
        Nature::Format => return Err(NoLesson::FormattedByHand),
        _ if is_switched_off => return Err(NoLesson::MendedForGood),
        _ => {}
    }
    patches.retain(|patch| edits::is_in_file(&patch.file, error) && !edits::only_comments(patch));
    let is_the_only_one = patches.len() == 1 && window.failed.verdict.signatures.len() == 1;
    let example = patches.into_iter().find(|patch| is_the_only_one || edits::is_pointed_at(patch, error));
    Ok(Fix { edits: example.filter(is_worth_copying).map(edits::bare).into_iter().collect(), ..Fix::default() })
}

fn is_worth_copying(patch: &Patch) -> bool {
    patch.is_quotable()
        && risk::of_edit(&patch.file, &patch.hunk.removed, &patch.hunk.added).is_none()
        && patch.hunk.added.iter().all(|line| suppression_in(line).is_none())
}

/// The formatter or auto-fixer that fixed the error. Fixers are often run routinely, so one is credited with a lint
/// finding only if nothing else can have fixed it.
fn fixer<'a>(window: &Window, between: &Between<'a>) -> Option<&'a Call> {
    let (error, wrong) = (&window.failure.error, &window.failure.call);
    let fixers: Vec<&Call> = steps::candidates(between, window.failure).into_iter().map(|(call, _)| call).collect();
    if error.nature == Nature::Format {
        let files = wrong.operands();
        let is_only_prose = !files.is_empty() && files.iter().all(|file| path::is_prose(file));
        let own = fixers.iter().rfind(|fixer| [wrong.program(), &error.tool].contains(&fixer.program()));
        return own.or(fixers.last()).copied().filter(|_| !is_only_prose);
    }
    // A lint code can vanish just because the list of errors was clipped, so consider everything up to the pass.
    let since = window.until_now(None);
    // For a lint code that was reported several times, only the first file is known. A setting may switch it off.
    let may_have_mended = |patch: &Patch| {
        error.count > 1
            || error.file.is_none()
            || edits::is_in_file(&patch.file, error)
            || path::is_configuration(&patch.file)
    };
    let has_rival = edits::lasting(&since.edits, error).iter().any(may_have_mended)
        || since.calls.iter().any(|(call, _)| call.role == Role::Inline || steps::moves_the_tree(call));
    fixers.first().copied().filter(|_| fixers.len() == 1 && !has_rival)
}
