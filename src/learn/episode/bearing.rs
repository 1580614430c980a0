//! How much an edit has to do with an error, by place and by the names that they share.

use super::intent::has_scratch_name;
use crate::model::{Edit, Fix, Hunk, Patch};
use crate::shell::{Nature, Signature};
use crate::text::{Redacted, constructs, listed, mentions, opens_with, path, terms};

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
        let before_reason =
            constructs::suppression_in(line).and_then(|rest| rest.split("//").next()?.split(" -- ").next());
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
    let code = |lines: &[Redacted]| -> String {
        lines.iter().filter(|line| !is_remark(line)).flat_map(|line| line.split_whitespace()).collect()
    };
    // Where the code only moved, the comment is the fix.
    let changes_code = code(&removed) != code(&added);
    for (lines, other_side) in [(&mut hunk.removed, &added), (&mut hunk.added, &removed)] {
        lines.retain(|line| !(other_side.contains(line) || (changes_code && is_remark(line))));
        if lines.len() > LINES {
            lines.retain(|line| line.contains(char::is_alphanumeric));
            let bearing = |at: &usize| names([&lines[*at]]).iter().filter(|name| named.contains(name)).count();
            let start = (0..lines.len()).rev().max_by_key(bearing).unwrap_or(0);
            *lines = lines.iter().skip(start).take(LINES).cloned().collect();
        }
    }
}

/// The call or literal that broke a lint rule: the one that the tool underlines, or else that its message names.
pub fn offending_construct(error: &Signature, fix: &Fix) -> Option<Redacted> {
    let hunk = &fix.edits.first().filter(|_| error.nature == Nature::Lint)?.hunk;
    if hunk.added.is_empty() && hunk.removed.len() > 1 {
        // Code that was deleted whole shows nothing about any one part of it.
        return None;
    }
    let is_in = |lines: &[Redacted], wanted: &str| lines.iter().any(|line| constructs::is_in(line, wanted));
    let is_taken_out = |construct: &str| is_in(&hunk.removed, construct) && !is_in(&hunk.added, construct);
    let is_named = |construct: &&str| {
        let name = construct.trim_matches(['"', '\'', '!']);
        let is_quoted =
            ["`{}`", "`{}(", "'{}'", "\"{}\""].iter().any(|form| error.line.contains(&form.replace("{}", name)));
        let is_call = !constructs::is_bare(construct) && !constructs::is_literal(construct);
        let owner = name.split(['.', ':']).next().unwrap_or(name);
        let bans_owner = is_taken_out(construct) && terms::identifiers(&error.line).any(|word| word == owner);
        is_quoted || (is_call && (error.line.contains(name) || bans_owner))
    };
    let code = hunk.removed.iter().map(Redacted::as_str).chain(error.context.lines());
    let underlined = error.underlined.as_deref().filter(|construct| !constructs::is_bare(construct));
    let mut named = code.flat_map(constructs::all_in).filter(is_named);
    underlined
        .or_else(|| named.find(|construct| !constructs::is_bare(construct) || is_taken_out(construct)))
        .map(Into::into)
}

/// Whether the fix brings in a word of a lint message, as `switch` for "rewrite if-else to switch".
pub fn echoes_message(error: &Signature, fix: &Fix) -> bool {
    let asked = names([&error.line]);
    let brings_in = |Patch { hunk, .. }: &Patch| {
        let (before, code) = (names(&hunk.removed), hunk.added.iter().filter(|line| !is_remark(line)));
        let code = code.filter(|line| constructs::suppression_in(line).is_none());
        names(code).iter().any(|name| asked.contains(name) && !before.contains(name))
    };
    error.nature == Nature::Lint && fix.edits.iter().any(brings_in)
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
