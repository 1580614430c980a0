//! The mistakes that were made in more than one session, and what is now known about each.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Cue, Id, Kind, Memory, Scope};
use crate::store::{Filter, Recurrence, Store};
use crate::text::Redacted;

const SHOWN: usize = 10;
const FIX_CHARS: usize = 36;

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
pub struct KnownLesson {
    pub id: Id,
    pub sessions: u32,
    pub failure: Redacted,
    pub fix: String,
}

impl Repeats {
    pub fn add(&mut self, store: &Store, scope: &Scope) -> Result<()> {
        for Recurrence { identity, line, command, sessions, last_at } in
            store.recurrences(&Filter::in_scope(scope.id))?
        {
            let cards = store.cued(scope.id, Cue::Error(identity), SHOWN)?;
            let fix = cards.iter().filter_map(Memory::lesson).find_map(|lesson| {
                let case = lesson.cases.iter().find(|case| case.error.identity() == identity)?;
                Some(lesson.fix_of(case, FIX_CHARS))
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
            let (failure, fix) = (lesson.lead().error.line.clone(), lesson.fix_of(lesson.lead(), FIX_CHARS));
            Some(KnownLesson { id: card.id.clone(), sessions: card.standing.sessions, failure, fix })
        };
        self.lessons.extend(store.hottest(scope.id, Kind::Lesson, 4 * SHOWN)?.iter().filter_map(known));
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
