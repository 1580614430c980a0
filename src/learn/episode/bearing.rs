//! How much an edit has to do with an error, by place and by the names that they share.

use super::intent::has_scratch_name;
use crate::learn::risk;
use crate::model::{Edit, Hunk, Patch};
use crate::shell::{Nature, Signature};
use crate::text::{Redacted, listed, mentions, opens_with, path, terms};

/// The edit is in the file that the error names, or shares two of its names.
pub const RELATED: u32 = 4;
/// More than the file ties it to the error.
pub const PINPOINTED: u32 = 6;

pub struct Scored {
    pub patch: Patch,
    pub score: u32,
}

/// Every hunk that could bear on the error, in the order that they were made.
pub fn score<'a>(edits: impl IntoIterator<Item = &'a Edit>, error: &Signature) -> Vec<Scored> {
    let named = names([&error.line].into_iter().chain(&error.detail));
    let quoted = names([&error.context]);
    let mut scored = Vec::new();
    for edit in edits {
        let in_file = error.file.as_ref().is_some_and(|file| path::same_file(&edit.path, file));
        let is_named = error.line.contains(path::file_name(&edit.path));
        if !in_file
            && !is_named
            && (path::is_prose(&edit.path)
                || path::is_outside(&edit.path)
                || (edit.whole && has_scratch_name(&edit.path)))
        {
            continue;
        }
        let place = match (in_file || is_named, error.nature) {
            (true, Nature::Test) => 2,
            (true, _) => RELATED,
            (false, Nature::Test) => 2 * u32::from(is_tested_by(&edit.path, error)),
            (false, _) => 0,
        };
        let unseen = [Hunk::default()];
        let shows_change = !edit.hunks.is_empty() && (!edit.whole || edit.hunks[0].added.len() <= 3);
        for hunk in if shows_change { &edit.hunks[..] } else { &unseen } {
            if silences_another_rule(hunk, error) {
                continue;
            }
            let own = names(hunk.changed());
            let shared = |theirs: &[&str]| own.iter().filter(|name| theirs.contains(name)).count() as u32;
            let has_subject = error
                .subject
                .as_ref()
                .is_some_and(|subject| hunk.changed().any(|line| line.contains(subject.as_str())));
            let is_near =
                in_file && hunk.line.zip(error.line_number).is_some_and(|(own, theirs)| own.abs_diff(theirs) <= 3);
            let is_quoted =
                |lines: &[Redacted]| lines.iter().any(|line| line.len() >= 8 && error.context.contains(line.as_str()));
            let content = 2 * shared(&named).min(3)
                + shared(&quoted).min(1)
                + 3 * u32::from(has_subject)
                + 3 * u32::from(is_near);
            let quotation = if is_quoted(&hunk.removed) { 5 } else { 2 * u32::from(is_quoted(&hunk.beside)) };
            let hunk = Hunk { beside: Vec::new(), line: None, ..hunk.clone() };
            scored.push(Scored { patch: Patch { file: edit.path.clone(), hunk }, score: place + content + quotation });
        }
    }
    scored
}

/// Whether all that the hunk does is to suppress named lint rules, none of which is the error's.
fn silences_another_rule(hunk: &Hunk, error: &Signature) -> bool {
    let names_only_others = |line: &Redacted| {
        let before_reason = risk::suppression_in(line).and_then(|rest| rest.split("//").next()?.split(" -- ").next());
        let words = before_reason.into_iter().flat_map(terms::identifiers);
        let rules: Vec<&str> = words.filter(|word| !listed("next line", word)).collect();
        !rules.is_empty() && !rules.iter().any(|rule| error.line.contains(rule))
    };
    error.nature == Nature::Lint && !hunk.added.is_empty() && hunk.added.iter().all(names_only_others)
}

/// A comment that no tool reads.
pub fn is_remark(line: &str) -> bool {
    opens_with(line, "//|/*|* |*/") && !mentions(line, "nolint|nosec|-ignore|-disable|-expect-|go:|Deprecated")
}

/// Cuts a hunk down to the lines that have most to do with the error.
pub fn keep_essential_lines(hunk: &mut Hunk, error: &Signature) {
    const LINES: usize = 2;
    let named = names([&error.line, &error.context].into_iter().chain(&error.detail));
    let (removed, added) = (hunk.removed.clone(), hunk.added.clone());
    let has_code = hunk.changed().any(|line| !is_remark(line));
    for (lines, other_side) in [(&mut hunk.removed, &added), (&mut hunk.added, &removed)] {
        lines.retain(|line| !(other_side.contains(line) || (has_code && is_remark(line))));
        if lines.len() > LINES {
            lines.retain(|line| line.contains(char::is_alphanumeric));
            let bearing = |at: &usize| names([&lines[*at]]).iter().filter(|name| named.contains(name)).count();
            let start = (0..lines.len()).rev().max_by_key(bearing).unwrap_or(0);
            *lines = lines.iter().skip(start).take(LINES).cloned().collect();
        }
    }
}

/// `cart.py` for `test_cart.py` or `TestCartTotal`.
fn is_tested_by(file: &str, error: &Signature) -> bool {
    let stem = path::file_name(file).split('.').next().unwrap_or_default();
    let test_words: Vec<String> =
        error.file.iter().chain(&error.subject).flat_map(|name| terms::terms(path::file_name(name))).collect();
    terms::terms(stem).iter().any(|word| word != "test" && test_words.contains(word))
}

/// The words that could be names from the code.
fn names<'a>(texts: impl IntoIterator<Item = &'a Redacted>) -> Vec<&'a str> {
    const EVERYWHERE: &str = "error Error err return returns nil null None true false let const var func def fn pub self \
        string String int type value use used test assert expect expected found line new import cannot must name";
    let is_location = |word: &str| {
        word.contains('/') && word.split_once(':').is_some_and(|(file, _)| path::extension(file).is_some())
    };
    let is_name = |word: &&str| {
        word.len() >= 3
            && !word.starts_with(|c: char| c.is_ascii_digit())
            && !listed(EVERYWHERE, word)
            && !terms::is_stop_word(word)
    };
    let mut names: Vec<&str> = texts
        .into_iter()
        .flat_map(|text| text.split_whitespace())
        .filter(|word| !is_location(word))
        .flat_map(terms::identifiers)
        .filter(is_name)
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}
