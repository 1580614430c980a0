//! What came up in more than one session: the mistakes, with what is now known about each, and the user's rules.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::promoted::{is_stale, runs_lost};
use super::shortlist;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Id, Kind, Memory, Scope};
use crate::recall::{self, Encounters, TrapRecord};
use crate::shell::Place;
use crate::store::{Filter, Store};
use crate::text::Redacted;

const SHOWN: usize = 10;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Repeats {
    /// Traps that were met in more than one session.
    pub repeated_mistake_count: usize,
    /// Times that a session met an error which an earlier one had met.
    pub repeat_count: usize,
    /// Of those, the times for which a fix is now known.
    pub repeats_with_fix: usize,
    /// The most frequent with a fix, and without.
    pub repeated_mistakes: Vec<Mistake>,
    /// The costliest mistakes that recurred, and whose lesson is well proven and still holds; one for each cause.
    pub traps: Vec<Trap>,
    /// The user's rules in use that no instruction file gave, the most often stated first.
    pub rules: Vec<StatedRule>,
    /// Lessons in use.
    pub lesson_count: usize,
    /// Those that came up most often and most lately, one for each failure.
    pub lessons: Vec<KnownLesson>,
    pub inbox_count: usize,
    /// The same counts as in `overview`, for all time.
    pub encounters: Encounters,
    /// What the hooks have said so far. A session that was only imported was told nothing.
    pub tokens_injected: i64,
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
    /// The runs spent on getting past it, at least one for each session.
    pub runs_lost: u32,
    /// What an agent is told.
    pub line: String,
    #[serde(flatten)]
    pub encounters: Encounters,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct StatedRule {
    pub id: Id,
    /// In how many the user said it.
    pub sessions: u32,
    /// What an agent is told.
    pub line: Redacted,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct KnownLesson {
    pub id: Id,
    pub sessions: u32,
    pub failure: Redacted,
    pub fix: String,
}

impl Repeats {
    pub fn add(&mut self, store: &Store, scope: &Scope, place: &Place) -> Result<()> {
        let traps = recall::traps(store, scope.id, Filter::default().since)?;
        self.encounters += traps.total();
        let still_holds = |card: &Memory| shortlist::is_well_founded(card) && !is_stale(card, place);
        let mut costliest: Vec<(Trap, Memory)> = Vec::new();
        for trap in traps.recurring.iter().filter(|trap| trap.encounters.repeated_failures > 0) {
            let TrapRecord { error, command, last_at, advice, encounters, card, .. } = trap.record(store)?;
            let sessions = encounters.failures as u32;
            let fix = card.as_ref().and_then(Memory::lesson).map(|lesson| lesson.fix_of(lesson.lead()));
            self.repeated_mistake_count += 1;
            self.repeated_mistakes.push(Mistake { scope: scope.name.clone(), error, command, sessions, last_at, fix });
            if let Some((card, line)) = card.filter(still_holds).zip(advice) {
                let runs_lost = runs_lost(&card).max(sessions);
                costliest.push((Trap { id: card.id.clone(), sessions, runs_lost, line, encounters }, card));
            }
        }
        costliest.sort_by_key(|(trap, _)| std::cmp::Reverse((trap.runs_lost, trap.sessions)));
        let mut listed: Vec<Memory> = Vec::new();
        for (trap, card) in costliest {
            if !listed.iter().any(|known| shortlist::have_one_cause(known, &card)) {
                self.traps.push(trap);
                listed.push(card);
            }
        }
        self.repeat_count = self.encounters.repeated_failures as usize;
        self.repeats_with_fix = self.repeat_count - self.encounters.repeated_without_remedy as usize;
        self.repeated_mistakes.sort_by_key(|mistake| std::cmp::Reverse((mistake.sessions, mistake.fix.is_some())));
        let mut shown = [0, 0];
        self.repeated_mistakes.retain(|mistake| {
            let of_its_sort = &mut shown[usize::from(mistake.fix.is_some())];
            *of_its_sort += 1;
            *of_its_sort <= SHOWN
        });

        let known = |card: &Memory| {
            let lesson = card.lesson()?;
            let (failure, fix) = (lesson.lead().error.line.clone(), lesson.fix_of(lesson.lead()));
            Some(KnownLesson { id: card.id.clone(), sessions: card.standing.sessions, failure, fix })
        };
        let top = store.top_memories(scope.id, Kind::Lesson, 8 * SHOWN)?;
        self.traps.sort_by_key(|trap| std::cmp::Reverse((trap.runs_lost, trap.sessions)));
        self.traps.truncate(SHOWN);
        let rules = shortlist::standing_rules(store, scope.id, place)?.into_iter();
        self.rules.extend(rules.map(|it| StatedRule { id: it.id, sessions: it.standing.sessions, line: it.content }));
        self.rules.sort_by_key(|rule| std::cmp::Reverse(rule.sessions));
        self.rules.truncate(SHOWN);
        self.lessons.extend(top.iter().filter_map(known));
        self.lessons.sort_by_key(|lesson| std::cmp::Reverse(lesson.sessions));
        let mut failures = HashSet::new();
        self.lessons.retain(|lesson| failures.insert(lesson.failure.clone()));
        self.lessons.truncate(SHOWN);
        let tally = store.tally(Some(scope.id))?;
        self.lesson_count += usize::try_from(tally.lesson_count).unwrap_or(0);
        self.tokens_injected += tally.tokens_injected;
        self.inbox_count += usize::try_from(tally.inbox_count).unwrap_or(0);
        Ok(())
    }
}
