//! Reduces the edits of a stretch to those that lasted and matter.

use super::bearing::{self, PINPOINTED, Scored};
use crate::model::{Hunk, Patch};
use crate::shell::{Nature, Signature};
use crate::text::{Redacted, opens_with, terms};

pub const MAX_PATCHES: usize = 2;

/// Folds an edit into the later one that overwrote it, and drops both if that only restored the text.
pub fn surviving(scored: Vec<Scored>) -> Vec<Scored> {
    let mut kept: Vec<Scored> = Vec::new();
    for mut edit in scored {
        if let Some(at) = kept.iter().rposition(|earlier| overwrites(&edit.patch, &earlier.patch)) {
            let earlier = kept.remove(at);
            edit.score = edit.score.max(earlier.score);
            rebase(&mut edit.patch.hunk, &earlier.patch.hunk);
            if edit.patch.hunk.removed == edit.patch.hunk.added {
                continue;
            }
        }
        kept.push(edit);
    }
    kept
}

pub fn overwrites(later: &Patch, earlier: &Patch) -> bool {
    later.file == earlier.file && later.hunk.overwrites(&earlier.hunk)
}

/// Makes `later` start from the text as it was before `earlier`.
pub fn rebase(later: &mut Hunk, earlier: &Hunk) {
    if later.removed == earlier.added {
        later.removed.clone_from(&earlier.removed);
    }
}

/// The few hunks that matter most. Where only the file ties several to the error, none is quoted.
pub fn essential(mut scored: Vec<Scored>, error: &Signature) -> Vec<Patch> {
    let is_about_remark = error.context.lines().next().is_some_and(|code| opens_with(code, "//|/*"));
    let is_comment = |edit: &Scored| !is_about_remark && edit.patch.hunk.changed().all(|line| bearing::is_remark(line));
    scored.reverse();
    scored.sort_by_key(|edit| std::cmp::Reverse((!is_comment(edit) || edit.patch.hunk == Hunk::default(), edit.score)));
    let Some(best) = scored.first().map(|edit| edit.score) else { return Vec::new() };
    let is_located = matches!(error.nature, Nature::Lint | Nature::Format | Nature::Compile);
    let floor = if is_located { best } else { best.saturating_sub(1) };
    let best_edit = &scored[0].patch;
    let user = scored.iter().find(|edit| is_located && goes_with_declaration(&edit.patch, best_edit));
    if let Some(user) = user.filter(|_| best >= PINPOINTED) {
        return vec![user.patch.clone(), best_edit.clone()];
    }
    let mut patches: Vec<Patch> =
        scored.into_iter().take_while(|edit| edit.score >= floor).map(|edit| edit.patch).collect();
    if best < PINPOINTED && patches.len() > MAX_PATCHES {
        patches.iter_mut().for_each(|patch| patch.hunk = Hunk::default());
    }
    patches.dedup();
    patches.truncate(if is_located && best >= PINPOINTED { 1 } else { MAX_PATCHES });
    patches
}

/// Whether `declaration` only adds or removes a variable that `user` starts or ceases to use. That is the point of the two.
fn goes_with_declaration(user: &Patch, declaration: &Patch) -> bool {
    let code = |lines: &[Redacted]| lines.iter().filter(|line| !bearing::is_remark(line)).cloned().collect::<Vec<_>>();
    let (removed, added) = (code(&declaration.hunk.removed), code(&declaration.hunk.added));
    let (line, with, without) = match (&removed[..], &added[..]) {
        ([], [line]) => (line, &user.hunk.added, &user.hunk.removed),
        ([line], []) => (line, &user.hunk.removed, &user.hunk.added),
        _ => return false,
    };
    let name = line.split_once("= ").and_then(|(left, _)| terms::identifiers(left).last());
    let has_name =
        |lines: &[Redacted]| lines.iter().any(|line| terms::identifiers(line).any(|word| Some(word) == name));
    user.file == declaration.file && !code(without).is_empty() && has_name(with) && !has_name(without)
}
