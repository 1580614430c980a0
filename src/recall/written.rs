//! Code that is being written, and that a linter has objected to before. Pure.

use crate::model::{Case, Cue, Edit};
use crate::text::constructs::{self, suppression_in};
use crate::text::{path, terms};

const MAX_CUES: usize = 600;

/// How surely a line makes a lesson's mistake again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// It has a construct that the linter allows only sometimes.
    Possible,
    /// It has what the fix took out.
    Sure,
}

pub fn cues(edit: &Edit) -> Vec<Cue<'_>> {
    let Some(language) = path::language(&edit.path).filter(|_| !path::is_outside(&edit.path)) else {
        return Vec::new();
    };
    let mut written: Vec<&str> = edit.added_lines().flat_map(|line| constructs::all_in(line)).collect();
    written.sort_unstable_by_key(|construct| (constructs::is_literal(construct), *construct));
    written.dedup();
    written.into_iter().take(MAX_CUES).map(|construct| Cue::Construct(construct, language)).collect()
}

/// The construct by which an edit repeats the mistake of a case.
pub fn repeated<'a>(case: &'a Case, edit: &Edit) -> Option<(&'a str, Likeness)> {
    case.constructs.iter().find_map(|construct| {
        let mut lines =
            edit.added_lines().filter(|line| constructs::is_in(line, construct) && suppression_in(line).is_none());
        let likeness = match &words_gone(case, construct)[..] {
            _ if is_banned(case, construct) => lines.next().map(|_| Likeness::Sure),
            // Linters are often laxer with tests.
            [] if path::is_test(&edit.path) && !case.files().any(|file| path::is_test(file)) => None,
            [] => lines.next().map(|_| Likeness::Possible),
            gone => {
                lines.any(|line| terms::identifiers(line).any(|word| gone.contains(&word))).then_some(Likeness::Sure)
            }
        };
        Some((construct.as_str(), likeness?))
    })
}

/// Whether the rule cannot be broken without some construct, so that a warning can wait until that is written.
pub fn bans_a_construct(case: &Case) -> bool {
    case.constructs.iter().any(|construct| is_banned(case, construct))
}

fn is_banned(case: &Case, construct: &str) -> bool {
    let mut added = case.fix.edits.iter().flat_map(|patch| &patch.hunk.added);
    !added.any(|line| constructs::is_in(line, construct) || suppression_in(line).is_some())
}

/// Where the construct stayed and a word beside it went, that word was the mistake: the `_` that drops an error.
fn words_gone<'a>(case: &'a Case, construct: &str) -> Vec<&'a str> {
    let hunks = || case.fix.edits.iter().map(|patch| &patch.hunk);
    let kept: Vec<&str> = hunks().flat_map(|hunk| &hunk.added).flat_map(|line| terms::identifiers(line)).collect();
    let offending = hunks().flat_map(|hunk| &hunk.removed).filter(|line| constructs::is_in(line, construct));
    offending.flat_map(|line| terms::identifiers(line)).filter(|word| !kept.contains(word)).collect()
}
