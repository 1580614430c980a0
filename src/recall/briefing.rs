//! What a session hears at its start: the user's rules, then the traps most likely to recur.

use std::collections::HashSet;

use super::Recall;
use super::forecast::{self, Forecast};
use super::selection::Selection;
use super::wording::Style;
use crate::error::Result;
use crate::model::{Case, Cue, Kind, Memory, Moment, Packet};
use crate::shell::Nature;
use crate::text::tokens::Profile;

const TRAPS_CONSIDERED: usize = 14;
/// Less likely traps wait for a cue.
const WORTH_A_BRIEFING: f64 = 0.02;
const WORTH_BEFORE_ANY_EDIT: f64 = 0.09;
const MAX_TRAPS: usize = 5;
const RIVALS: usize = 3;
const FEW_LESSONS: usize = 4;
const WORTH_WHEN_FEW: f64 = 0.004;

impl Recall<'_> {
    pub fn briefing(&self) -> Result<Packet> {
        let mut selection = Selection::new(Moment::Start, self.settings.budget.start, Profile::Generic);
        self.brief_rules(&mut selection)?;
        let traps =
            self.by_chance(self.in_scopes(|scope| self.store.hottest(scope, Kind::Lesson, TRAPS_CONSIDERED))?)?;
        // While there are few lessons, all are worth telling in full.
        let has_few = traps.len() <= FEW_LESSONS;
        let (floor, style) = if has_few { (WORTH_WHEN_FEW, Style::BRIEF) } else { (WORTH_A_BRIEFING, Style::TERSE) };
        let traps = traps.into_iter().map(|(trap, chance)| (trap, chance, "likely to recur"));
        let mut traps_told = 0;
        for (memory, chance, why) in traps {
            // A lint rule matters only to a session that edits, so most wait for the first edit in their language.
            let can_wait = !has_few && memory.lesson().is_some_and(|lesson| !lesson.lead().fix.is_only_a_command());
            if chance < if can_wait { WORTH_BEFORE_ANY_EDIT } else { floor } {
                selection.pass_over(&memory, chance, "unlikely to recur, so it waits for a cue");
            } else if traps_told == MAX_TRAPS || self.is_outdone(&memory)? {
                selection.pass_over(&memory, chance, "likelier traps or a better fix came first");
            } else if self.has_heard(&memory) {
                traps_told += usize::from(memory.kind == Kind::Lesson);
                // It keeps its room, so that a resumed session is not given the next best instead.
                selection.reserve(self.wordings(&memory, None, style));
            } else {
                traps_told += usize::from(memory.kind == Kind::Lesson);
                selection.offer(&memory, chance, why, self.wordings(&memory, None, style));
            }
        }
        Ok(selection.finish())
    }

    /// Lessons with their chance of recurring, the likeliest first. One way out of a wrong spelling is enough.
    fn by_chance(&self, lessons: Vec<Memory>) -> Result<Vec<(Memory, f64)>> {
        if lessons.is_empty() {
            return Ok(Vec::new());
        }
        let forecast =
            Forecast { starts: self.store.working_session_starts(self.scope, forecast::SESSIONS)?, now: self.now };
        let chance =
            |lesson: &Memory| forecast.chance(lesson) * if self.has_lost_its_files(lesson) { 0.5 } else { 1.0 };
        let mut ranked: Vec<(Memory, f64)> = lessons
            .into_iter()
            .map(|lesson| (chance(&lesson), lesson))
            .map(|(chance, lesson)| (lesson, chance))
            .collect();
        ranked.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let mut mistakes = HashSet::new();
        ranked.retain(|(memory, _)| {
            memory
                .lesson()
                .is_none_or(|lesson| !lesson.lead().is_bad_habit() || mistakes.insert(lesson.lead().error.exact))
        });
        Ok(ranked)
    }

    /// Whether a later lesson found this fix wanting, or the same error has a better one: a formatter, or one
    /// that has worked more often.
    pub(super) fn is_outdone(&self, memory: &Memory) -> Result<bool> {
        if self.replacement(memory)?.is_some() {
            return Ok(true);
        }
        let Some(lesson) = memory.lesson().filter(|_| memory.standing.sessions > memory.standing.proofs) else {
            return Ok(false);
        };
        let rivals = self.store.cued(memory.scope, Cue::Error(lesson.lead().error.identity()), RIVALS)?;
        let is_formatter = |case: &Case| case.error.nature == Nature::Format && case.fix.is_only_a_command();
        let rank =
            |card: &Memory| (card.lesson().is_some_and(|it| is_formatter(it.lead())), card.standing.proofs, card.row);
        Ok(rivals.iter().any(|rival| rank(rival) > rank(memory)))
    }

    /// Those with at least this chance, the likeliest first, and only the best fix for each error.
    pub(super) fn likely(&self, lessons: Vec<Memory>, floor: f64, limit: usize) -> Result<Vec<(Memory, f64)>> {
        let mut likely: Vec<(Memory, f64)> = Vec::new();
        for (memory, chance) in self.by_chance(lessons)? {
            if chance >= floor
                && likely.len() < limit
                && likely.iter().all(|(kept, _)| kept.row != memory.row)
                && !self.is_outdone(&memory)?
            {
                likely.push((memory, chance));
            }
        }
        Ok(likely)
    }
}
