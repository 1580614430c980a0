//! The first touch of a file or a program, which brings up one of its traps before it can be sprung.

use super::Recall;
use super::selection::Selection;
use super::wording::Style;
use crate::error::Result;
use crate::model::{Cue, Memory, Moment, Packet, Tag, TagKind};
use crate::shell::Call;
use crate::text::tokens::Profile;
use crate::text::{Fingerprint, Redacted, path};

const ITEMS: usize = 6;
const CONSIDERED: usize = 20;
const WORTH_FOR_A_FILE: f64 = 0.014;
const WORTH_FOR_A_PROGRAM: f64 = 0.012;

impl Recall<'_> {
    /// A language's traps wait for an edit, since reading breaks no lint rule.
    pub fn touch(&self, calls: &[Call], edited: &[&Redacted], read: &[Redacted]) -> Result<Packet> {
        let files = edited.iter().map(|file| (*file, true)).chain(read.iter().map(|file| (file, false)));
        for (file, is_edited) in files.filter(|(file, _)| !path::is_outside(file)).take(4) {
            let tag = Tag::new(TagKind::File, file);
            let (lessons, others): (Vec<Memory>, Vec<Memory>) =
                self.unheard(Cue::Tag(&tag))?.into_iter().partition(|memory| memory.lesson().is_some());
            let mut traps: Vec<(Memory, f64)> =
                others.into_iter().filter(Memory::is_caution).take(2).map(|memory| (memory, 1.0)).collect();
            let language = Cue::Language(path::language(file).unwrap_or_default());
            let cue = if is_edited && !self.has_answered(language) {
                traps.extend(self.likely([lessons, self.unheard(language)?].concat(), WORTH_FOR_A_FILE, ITEMS)?);
                language
            } else {
                Cue::Tag(&tag)
            };
            if !traps.is_empty() && !self.has_answered(cue) {
                return Ok(self.tell(&traps, cue.key(), "a trap of this file or its language"));
            }
        }
        for call in calls.iter() {
            let cue = Cue::Program(call.first_word());
            let is_akin = |memory: &Memory| {
                let habit = memory.lesson().map(|lesson| lesson.lead()).filter(|case| case.is_bad_habit());
                habit
                    .and_then(|case| case.trigger.as_ref())
                    .is_some_and(|wrong| wrong.typed_head().iter().take(2).eq(call.typed_head().iter().take(2)))
            };
            let traps =
                self.likely(self.unheard(cue)?.into_iter().filter(is_akin).collect(), WORTH_FOR_A_PROGRAM, ITEMS)?;
            if !traps.is_empty() {
                return Ok(self.tell(&traps, cue.key(), "a trap of this program"));
            }
        }
        Ok(Packet::default())
    }

    fn has_answered(&self, cue: Cue) -> bool {
        self.heard.iter().any(|delivery| delivery.cue == Some(cue.key()))
    }

    fn unheard(&self, cue: Cue) -> Result<Vec<Memory>> {
        Ok(self.cued(cue, CONSIDERED)?.into_iter().filter(|memory| !self.has_heard(memory)).collect())
    }

    fn tell(&self, traps: &[(Memory, f64)], cue: Fingerprint, why: &str) -> Packet {
        let mut selection = Selection::new(Moment::Touch, self.settings.budget.touch, Profile::Generic);
        selection.cue = Some(cue);
        for (memory, chance) in traps {
            if !selection.has_considered(memory) {
                selection.offer(memory, *chance, why, self.wordings(memory, None, Style::TERSE));
            }
        }
        selection.finish()
    }
}
