//! An edit, reduced to the lines that changed.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};

use crate::text::Redacted;

const MAX_HUNKS: usize = 8;
const MAX_LINES: usize = 8;
const MAX_LINE_CHARS: usize = 160;
const MAX_FURTHER_LINES: usize = 1000;
const MAX_CHARS: usize = 2400;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Edit {
    pub path: Redacted,
    pub hunks: Vec<Hunk>,
    /// The file was written whole, so its hunks do not say what changed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whole: bool,
    /// The added lines that the hunks have no room for. They are never stored.
    #[serde(skip)]
    pub further_lines: Vec<Redacted>,
}

/// Lines are trimmed, and blank ones left out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Hunk {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<Redacted>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub added: Vec<Redacted>,
    /// The unchanged lines on either side.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub beside: Vec<Redacted>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

impl Edit {
    /// Adds what differs between two texts, of which `old` starts at `line`.
    pub fn add_difference(&mut self, old: &Redacted, new: &Redacted, line: Option<u32>) {
        let [old, new]: [Vec<Redacted>; 2] = [old, new].map(|text| text.trimmed_lines().collect());
        let kept = |lines: &[Redacted]| -> Vec<Redacted> {
            lines.iter().filter(|line| !line.is_empty()).take(MAX_LINES).map(|line| line.clip(MAX_LINE_CHARS)).collect()
        };
        let deadline = Instant::now() + Duration::from_millis(50);
        let changes = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline));
        for change in changes.iter().filter(|change| change.tag() != DiffTag::Equal) {
            let gone = change.old_range();
            let beside = [gone.start.checked_sub(1), Some(gone.end)].into_iter().filter_map(|at| old.get(at?).cloned());
            let hunk = Hunk {
                removed: kept(&old[gone.clone()]),
                added: kept(&new[change.new_range()]),
                beside: kept(&beside.collect::<Vec<_>>()),
                line: line.map(|line| line.saturating_add(u32::try_from(gone.start).unwrap_or(0))),
            };
            let size: usize = self.hunks.iter().flat_map(Hunk::changed).map(|line| line.len()).sum();
            let fits = self.hunks.len() < MAX_HUNKS && size <= MAX_CHARS;
            let further =
                new[change.new_range()].iter().filter(|line| !line.is_empty()).skip(if fits { MAX_LINES } else { 0 });
            let room = MAX_FURTHER_LINES.saturating_sub(self.further_lines.len());
            self.further_lines.extend(further.take(room).map(|line| line.clip(MAX_LINE_CHARS)));
            if fits && hunk.changed().next().is_some() {
                self.hunks.push(hunk);
            }
        }
    }

    pub fn added_lines(&self) -> impl Iterator<Item = &Redacted> {
        self.hunks.iter().flat_map(|hunk| &hunk.added).chain(&self.further_lines)
    }
}

impl Hunk {
    pub fn changed(&self) -> impl Iterator<Item = &Redacted> {
        self.removed.iter().chain(&self.added)
    }

    /// Whether this takes out all that `earlier` put in, or puts back what it only took out.
    pub fn overwrites(&self, earlier: &Self) -> bool {
        let within = |lines: &[Redacted], others: &[Redacted]| {
            !lines.is_empty() && lines.iter().all(|line| others.iter().any(|other| other.contains(line.as_str())))
        };
        if earlier.added.is_empty() {
            within(&earlier.removed, &self.added)
        } else {
            within(&earlier.added, &self.removed) && !within(&earlier.added, &self.added)
        }
    }

    /// Whether this makes the change of `other`, which may have been cut to its essential lines.
    pub fn repeats(&self, other: &Self) -> bool {
        let has_all =
            |own: &[Redacted], theirs: &[Redacted]| !theirs.is_empty() && theirs.iter().all(|line| own.contains(line));
        if other.added.is_empty() {
            self.added.is_empty() && has_all(&self.removed, &other.removed)
        } else {
            has_all(&self.added, &other.added)
        }
    }
}
