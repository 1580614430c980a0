//! The mistakes that were made in more than one session, and what is now known about each.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Cue, Id, Kind, LessonKind, Memory, Scope};
use crate::recall;
use crate::store::{Filter, Recurrence, Store};
use crate::text::Redacted;

const SHOWN: usize = 10;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Repeats {
    /// Distinct errors that happened in more than one session.
    pub repeated_mistake_count: usize,
    /// Times that a session met an error which an earlier one had met.
    pub repeat_count: usize,
    /// Of those, the times for which a fix is now known.
    pub repeats_with_fix: usize,
    /// The most frequent.
    pub repeated_mistakes: Vec<Mistake>,
    /// The mistakes that recurred most and have a lesson that is told ahead.
    pub traps: Vec<Trap>,
    /// Lessons in use.
    pub lesson_count: usize,
    /// Those that came up most often and most lately, one for each failure.
    pub lessons: Vec<KnownLesson>,
    pub inbox_count: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Mistake {
    pub scope: Redacted,
    pub error: Redacted,
    pub command: Redacted,
    pub sessions: u32,
    pub last_at: Timestamp,
    pub fix: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Trap {
    pub id: Id,
    pub sessions: u32,
    /// What an agent is told.
    pub line: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct KnownLesson {
    pub id: Id,
    pub sessions: u32,
    pub failure: Redacted,
    pub fix: String,
}

impl Repeats {
    pub fn add(&mut self, store: &Store, scope: &Scope) -> Result<()> {
        for Recurrence { identity, shape, line, command, sessions, last_at } in
            store.recurrences(&Filter::in_scope(scope.id))?
        {
            let cards = store.cued_by_any(scope.id, &[identity, shape].map(Cue::Error), SHOWN)?;
            let fix = cards.iter().filter_map(Memory::lesson).find_map(|lesson| {
                let case = lesson
                    .cases
                    .iter()
                    .find(|case| case.error.identity() == identity && case.kind() != LessonKind::DeadEnd)?;
                Some(lesson.fix_of(case))
            });
            let repeats = sessions as usize - 1;
            self.repeated_mistake_count += 1;
            self.repeat_count += repeats;
            self.repeats_with_fix += if fix.is_some() { repeats } else { 0 };
            self.repeated_mistakes.push(Mistake {
                scope: scope.name.clone(),
                error: line,
                command,
                sessions,
                last_at,
                fix,
            });
        }
        self.repeated_mistakes.sort_by_key(|mistake| std::cmp::Reverse((mistake.sessions, mistake.fix.is_some())));
        self.repeated_mistakes.truncate(SHOWN);

        let known = |card: &Memory| {
            let lesson = card.lesson()?;
            let (failure, fix) = (lesson.lead().error.line.clone(), lesson.fix_of(lesson.lead()));
            Some(KnownLesson { id: card.id.clone(), sessions: card.standing.sessions, failure, fix })
        };
        let hottest = store.hottest(scope.id, Kind::Lesson, 8 * SHOWN)?;
        let trap = |card: &Memory| {
            let lesson = card.lesson().filter(|_| card.standing.sessions > 1 && card.may_be_told_ahead())?;
            let is_best = !hottest.iter().any(|rival| recall::outranks(rival, card, lesson.lead()));
            let line = lesson.advice(lesson.lead()).pop().filter(|_| is_best)?;
            Some(Trap { id: card.id.clone(), sessions: card.standing.sessions, line })
        };
        self.traps.extend(hottest.iter().filter_map(trap));
        self.traps.sort_by_key(|trap| std::cmp::Reverse(trap.sessions));
        self.traps.truncate(SHOWN);
        self.lessons.extend(hottest.iter().filter_map(known));
        self.lessons.sort_by_key(|lesson| std::cmp::Reverse(lesson.sessions));
        let mut failures = HashSet::new();
        self.lessons.retain(|lesson| failures.insert(lesson.failure.clone()));
        self.lessons.truncate(SHOWN);
        let tally = store.tally(Some(scope.id))?;
        self.lesson_count += usize::try_from(tally.lesson_count).unwrap_or(0);
        self.inbox_count += usize::try_from(tally.inbox_count).unwrap_or(0);
        Ok(())
    }
}
