//! Which edits mended an error. An edit is credited only when it is the only one, or the error points at it.

use crate::model::{Edit, Hunk, Patch};
use crate::shell::{Nature, Signature};
use crate::text::suppression::suppression_in;
use crate::text::{Redacted, opens_with, path, terms};

pub const MAX_PATCHES: usize = 2;
const NEAR_LINES: u32 = 3;

pub fn is_in_file(file: &str, error: &Signature) -> bool {
    error.file.as_ref().is_some_and(|own| path::same_file(file, own))
}

/// The changes that were not undone later, leaving out prose and outside files that the error does not mention. An edit
/// whose text is unknown gives a patch with no lines.
pub fn lasting(edits: &[&Edit], error: &Signature) -> Vec<Patch> {
    let mut kept: Vec<Patch> = Vec::new();
    for mut patch in patches(edits, error) {
        if let Some(at) = kept.iter().rposition(|earlier| overwrites(&patch, earlier)) {
            rebase(&mut patch.hunk, &kept.remove(at).hunk);
            if patch.hunk.removed == patch.hunk.added {
                continue;
            }
        }
        kept.push(patch);
    }
    kept
}

/// The changes that a later one took out again.
pub fn undone(edits: &[&Edit], error: &Signature) -> Vec<Patch> {
    let all = patches(edits, error);
    let mut undone: Vec<Patch> = Vec::new();
    for (at, patch) in all.iter().enumerate() {
        let is_overwritten = all[at + 1..].iter().any(|later| overwrites(later, patch));
        let only_restores = all[..at].iter().any(|earlier| earlier.hunk.removed == patch.hunk.added);
        if is_overwritten && !only_restores && patch.is_quotable() {
            undone.push(bare(patch.clone()));
        }
    }
    undone
}

fn patches(edits: &[&Edit], error: &Signature) -> Vec<Patch> {
    let mut patches = Vec::new();
    for edit in edits {
        let file = &edit.path;
        let is_aside = path::is_prose(file) || path::is_outside(file);
        if is_aside && !is_in_file(file, error) && !error.line.contains(path::file_name(file)) {
            continue;
        }
        let is_unseen = edit.hunks.is_empty() || (edit.whole && edit.hunks[0].added.len() > 3);
        let hunks = if is_unseen { vec![Hunk::default()] } else { edit.hunks.clone() };
        patches.extend(hunks.into_iter().map(|hunk| Patch { file: file.clone(), hunk }));
    }
    patches
}

fn overwrites(later: &Patch, earlier: &Patch) -> bool {
    later.file == earlier.file && later.hunk.overwrites(&earlier.hunk)
}

/// Makes `later` start from the text as it was before `earlier`.
fn rebase(later: &mut Hunk, earlier: &Hunk) {
    if later.removed == earlier.added {
        later.removed.clone_from(&earlier.removed);
    }
}

/// Drops a patch's line number and its unchanged neighbours, which were kept only to match it to an error.
pub fn bare(patch: Patch) -> Patch {
    Patch { hunk: Hunk { beside: Vec::new(), line: None, ..patch.hunk }, ..patch }
}

/// The edited files, without their lines. A second session shows which of them belong to a fix.
pub fn by_name(patches: &[Patch]) -> Vec<Patch> {
    let mut files: Vec<&Redacted> = patches.iter().map(|patch| &patch.file).collect();
    files.sort_by_key(|file| file.as_str());
    files.dedup();
    files.into_iter().map(|file| Patch { file: file.clone(), hunk: Hunk::default() }).collect()
}

/// The patches that fixed the error, or none if that cannot be known or quoted. `patches` lie between the last failure
/// and the pass. `earlier` are undone attempts, used to show each patch against the original text.
pub fn credited(mut patches: Vec<Patch>, earlier: &[Patch], error: &Signature) -> Vec<Patch> {
    if patches.len() > 1 {
        patches.retain(|patch| !only_comments(patch));
    }
    if error.nature != Nature::Test && patches.iter().any(|patch| is_pointed_at(patch, error)) {
        patches.retain(|patch| is_pointed_at(patch, error));
    }
    for patch in &mut patches {
        for attempt in earlier.iter().rev().filter(|attempt| attempt.file == patch.file) {
            rebase(&mut patch.hunk, &attempt.hunk);
        }
    }
    let is_clear = patches.len() <= MAX_PATCHES
        && patches.iter().all(|patch| patch.file == patches[0].file && patch.is_quotable());
    if is_clear { patches.into_iter().map(bare).collect() } else { Vec::new() }
}

/// Whether the change is in the error's file, and at its line, on the code that it quotes or about the name that it
/// gives.
pub fn is_pointed_at(Patch { file, hunk }: &Patch, error: &Signature) -> bool {
    const DISTINCT_CHARS: usize = 8;
    let is_quoted =
        hunk.removed.iter().any(|line| line.len() >= DISTINCT_CHARS && error.context.contains(line.as_str()));
    let is_near = hunk.line.zip(error.line_number).is_some_and(|(own, theirs)| own.abs_diff(theirs) <= NEAR_LINES);
    let quoted_names = error.line.split(['`', '\'', '"']).skip(1).step_by(2);
    let mut names = error.subject.as_deref().into_iter().chain(quoted_names);
    let has = |lines: &[Redacted], name: &str| lines.iter().any(|line| terms::has_identifier(line, name));
    let moves_name = names.any(|name| has(&hunk.removed, name) != has(&hunk.added, name));
    is_in_file(file, error) && (is_quoted || moves_name || (is_near && !error.nature.is_lint()))
}

pub fn only_comments(patch: &Patch) -> bool {
    let is_comment =
        |line: &Redacted| opens_with(line, &["//", "/*", "* ", "*/", "# "]) && suppression_in(line).is_none();
    patch.has_lines() && patch.hunk.changed().all(is_comment)
}
