//! Finds the commands and edits that were tried against a failure and did not change it.

use super::window::Window;
use super::{edits, retry, steps};
use crate::model::{Attempt, Case, Event, Fix, Patch};

impl<'a> Window<'a> {
    /// What was tried before `fix`: commands that left the error, and edits that were taken back.
    pub fn wrong_approaches(&self, fix: &Fix) -> Vec<Attempt> {
        let error = &self.failure.error;
        if error.nature.is_lint() || fix.change.is_some() {
            return Vec::new();
        }
        let mut attempts = self.attempts_since(self.failure.first);
        attempts.retain(|attempt| matches!(attempt, Attempt::Command(_)));
        // An edit that was replaced before any run is not known to have failed.
        let earlier = || self.events.iter().take_while(|event| event.seq < self.failure.last);
        let was_run = |patch: &Patch| earlier().filter_map(|it| it.body.as_edit()).any(|edit| patch.is_made_by(edit));
        attempts.extend(edits::undone(&self.all_edits(), error).into_iter().filter(was_run).map(Attempt::Edit));
        attempts.retain(|attempt| !fix.includes(attempt));
        attempts.truncate(Case::MAX_ATTEMPTS);
        attempts
    }

    /// The commands and edits, from event `since` on, after which the same error appeared again.
    pub fn attempts_since(&self, since: i64) -> Vec<Attempt> {
        let error = &self.failure.error;
        let shown = |event: &'a Event| {
            let errors = &event.body.as_run()?.verdict.signatures;
            Some((event.seq, errors.len(), errors.iter().find(|other| retry::is_same(error, other))?))
        };
        let in_range = self.events.iter().filter(|event| (since..=self.failure.last).contains(&event.seq));
        let failures: Vec<_> = in_range.filter_map(shown).collect();
        let mut attempts = Vec::new();
        for [(from, errors_then, earlier), (to, errors_now, later)] in failures.array_windows() {
            // Fewer errors, another file or a different test message mean progress, so the attempt did not fail.
            let are_fewer = later.count < earlier.count || errors_now < errors_then;
            let says_the_same = earlier.has_detail_of(later) && earlier.detail.is_some() == later.detail.is_some();
            if are_fewer || earlier.file != later.file || !says_the_same {
                continue;
            }
            let between = self.between(*from, *to, None);
            let patches = edits::lasting(&between.edits, error);
            // If a lint or format error returns after a formatter and an edit, blame the edit and not the formatter.
            if !error.nature.is_lint() || patches.is_empty() {
                let commands = steps::candidates(&between, self.failure);
                attempts.extend(commands.iter().map(|(call, _)| Attempt::Command(steps::spelled(call).into())));
            }
            if !error.nature.is_lint() && patches.len() <= edits::MAX_PATCHES {
                attempts.extend(patches.into_iter().filter(|patch| patch.is_quotable()).map(Attempt::Edit));
            }
        }
        attempts.dedup();
        attempts.truncate(Case::MAX_ATTEMPTS);
        attempts
    }
}
