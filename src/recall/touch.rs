//! The first touch of a file, a language or a program, which brings up its traps before they can be sprung.

use super::Recall;
use super::selection::Selection;
use super::wording::Style;
use super::written::bans_a_construct;
use crate::error::Result;
use crate::model::{Case, Cue, Edit, Lesson, Memory, Moment, Packet, Tag, TagKind};
use crate::shell::Call;
use crate::text::tokens::Profile;
use crate::text::{Fingerprint, Redacted, path};

const MAX_CAUTIONS: usize = 2;
const MAX_TRAPS: usize = 5;
const CONSIDERED: usize = 20;
const WORTH_FOR_A_LANGUAGE: f64 = 0.014;
const WORTH_BEFORE_IT_IS_WRITTEN: f64 = 0.1;
const WORTH_FOR_A_PROGRAM: f64 = 0.012;

impl Recall<'_> {
    pub fn touch(&self, calls: &[Call], edits: &[Edit], read: &[Redacted]) -> Result<Packet> {
        let mut traps: Vec<(Memory, f64)> = Vec::new();
        let mut once = None;
        let edited = || edits.iter().map(|edit| &edit.path);
        for file in edited().chain(read).take(4) {
            traps.extend(
                self.unheard(Cue::Caution(file))?
                    .into_iter()
                    .filter(Memory::is_caution)
                    .take(MAX_CAUTIONS)
                    .map(|memory| (memory, 1.0)),
            );
        }
        // A language's traps wait for an edit, since reading breaks no lint rule.
        if let Some((file, language)) = edited()
            .filter(|file| !path::is_outside(file))
            .find_map(|file| Some((file, Cue::Language(path::language(file)?))))
            && let Some(key) = self.first_time(language)?
        {
            let lessons = [self.unheard(Cue::Tag(&Tag::new(TagKind::File, file)))?, self.unheard(language)?].concat();
            once = (!lessons.is_empty()).then_some(key);
            let mut likely = self.likely(lessons, WORTH_FOR_A_LANGUAGE, 2 * MAX_TRAPS)?;
            likely.retain(|(memory, chance)| *chance >= WORTH_BEFORE_IT_IS_WRITTEN || !can_wait_to_be_written(memory));
            traps.extend(likely.into_iter().take(MAX_TRAPS));
        }
        for call in calls.iter().filter(|call| call.words.len() > 1).take(4) {
            let cue = Cue::starting(Cue::Habit, &call.words);
            let Some(key) = self.first_time(cue)?.filter(|_| once.is_none()) else { continue };
            let mut habits = self.unheard(cue)?;
            once = (!habits.is_empty()).then_some(key);
            let is_still_to_learn =
                |case: &Case| case.is_bad_habit() && !case.fix.is_applied_by(call, case.trigger.as_ref());
            habits.retain(|memory| memory.lesson().map(Lesson::lead).is_some_and(is_still_to_learn));
            traps.extend(self.likely(habits, WORTH_FOR_A_PROGRAM, MAX_CAUTIONS)?);
        }
        let mut selection = Selection::new(Moment::Touch, self.settings.budget.touch, Profile::Generic);
        for (memory, chance) in &traps {
            if !selection.has_considered(memory) {
                selection.offer(
                    memory,
                    *chance,
                    "a trap of this file, language or program",
                    self.wordings(memory, None, Style::TERSE),
                );
            }
        }
        Ok(Packet { once, ..selection.finish() })
    }

    /// The key that marks this cue as handled in this context, unless it already is.
    fn first_time(&self, cue: Cue) -> Result<Option<Fingerprint>> {
        let key = Fingerprint::of([
            cue.key().to_string(),
            self.context.thread.to_string(),
            self.context.compactions.to_string(),
        ]);
        Ok((!self.store.is_done(self.context.session, key)?).then_some(key))
    }

    fn unheard(&self, cue: Cue) -> Result<Vec<Memory>> {
        Ok(self.cued(cue, CONSIDERED)?.into_iter().filter(|memory| !self.has_heard(memory)).collect())
    }
}

fn can_wait_to_be_written(memory: &Memory) -> bool {
    memory.lesson().is_some_and(|lesson| bans_a_construct(lesson.lead()))
}
