//! The first touch of a file, which brings up a trap of that file or its language.

use super::Recall;
use super::selection::Selection;
use super::wording::Lengths;
use crate::error::Result;
use crate::model::{Cue, Memory, Moment, Packet, Tag, TagKind};
use crate::text::tokens::Profile;
use crate::text::{Redacted, path};

const CONSIDERED: usize = 8;
const WORTH_FOR_A_LANGUAGE: f64 = 0.015;
const WORTH_FOR_A_FILE: f64 = 0.02;

impl Recall<'_> {
    /// A language's traps wait for an edit, since reading breaks no lint rule.
    pub fn touch(&self, edited: &[&Redacted], read: &[Redacted]) -> Result<Packet> {
        let inside = |file: &&Redacted| !path::is_outside(file);
        let files: Vec<Tag> = edited
            .iter()
            .copied()
            .chain(read)
            .filter(inside)
            .take(4)
            .map(|file| Tag::new(TagKind::File, file))
            .collect();
        let languages = edited
            .iter()
            .copied()
            .filter(inside)
            .filter_map(|file| path::language(file))
            .map(|language| (Cue::Language(language), WORTH_FOR_A_LANGUAGE));
        for (cue, floor) in languages.take(2).chain(files.iter().map(|file| (Cue::Tag(file), WORTH_FOR_A_FILE))) {
            if self.heard.iter().any(|delivery| delivery.cue == Some(cue.key())) {
                continue;
            }
            let mut unheard = self.cued(cue, CONSIDERED)?;
            unheard.retain(|memory| !self.has_heard(memory));
            let (lessons, others): (Vec<Memory>, Vec<Memory>) =
                unheard.into_iter().partition(|memory| memory.lesson().is_some());
            let cautions = others.into_iter().filter(|memory| memory.is_caution()).map(|memory| (memory, 1.0));
            if let Some((memory, chance)) =
                cautions.chain(self.by_chance(lessons)?).next().filter(|(_, chance)| *chance >= floor)
            {
                let mut selection = Selection::new(Moment::Touch, self.settings.budget.touch, Profile::Generic);
                selection.cue = Some(cue.key());
                selection.offer(
                    &memory,
                    chance,
                    "a trap of this file or its language",
                    self.wordings(&memory, None, Lengths::BRIEF),
                );
                return Ok(selection.finish());
            }
        }
        Ok(Packet::default())
    }
}
