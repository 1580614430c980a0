//! Whether Engram helps: which traps recur, and what came of warning of them.
//!
//! A trap is an error, or all the errors that one lesson answers. It counts once in a session. Every figure is a count
//! of such encounters, so the figures for one period agree.

mod cards;

use std::collections::BTreeMap;
use std::ops::AddAssign;

use schemars::JsonSchema;
use serde::Serialize;

use self::cards::Key;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Id, Memory, NoLesson, ScopeId, State};
use crate::store::{Sighting, Store};
use crate::text::Redacted;

#[derive(Debug, Default, Clone, Copy, Serialize, JsonSchema)]
pub struct Encounters {
    /// Each trap counts once in a session.
    pub failures: i64,
    /// Of those, how many an earlier session had met.
    pub repeated_failures: i64,
    /// Of the repeated ones, how many came after a warning.
    pub repeated_after_warning: i64,
    /// Of the repeated ones, how many have no remedy in use today.
    pub repeated_without_remedy: i64,
    /// Sessions that were warned, did the thing that used to fail as the lesson says, passed, and never met the error.
    pub avoided: i64,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct TrapRecord {
    /// As it last read.
    pub error: Redacted,
    pub command: Redacted,
    pub last_at: Timestamp,
    /// The session that last met it.
    pub session_id: Option<Id>,
    pub lesson_id: Option<Id>,
    /// What an agent is told, if a remedy is known.
    pub advice: Option<String>,
    /// Why none is.
    pub no_remedy: Option<&'static str>,
    #[serde(flatten)]
    pub encounters: Encounters,
    /// How many of all working sessions met it before its lesson was first told, and since. Null if it never was.
    pub before_told: Option<Share>,
    pub since_told: Option<Share>,
    #[serde(skip)]
    pub card: Option<Memory>,
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Share {
    pub met: usize,
    pub sessions: usize,
}

impl std::fmt::Display for Share {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {}", self.met, self.sessions)
    }
}

pub struct Traps {
    /// Those that recurred or were avoided in the period, the most frequent first. None whose lesson was forgotten.
    pub recurring: Vec<TrapHistory>,
    /// Each encounter in the period.
    pub timeline: Vec<(Timestamp, Encounters)>,
}

pub struct TrapHistory {
    /// In the period.
    pub encounters: Encounters,
    pub has_remedy: bool,
    scope: ScopeId,
    last: Sighting,
    /// Why it last taught nothing.
    no_lesson: Option<NoLesson>,
    /// The rows of the lessons that may answer it.
    cards: Vec<i64>,
    by_session: BTreeMap<i64, (Timestamp, Encounters)>,
    /// For each session that was warned, the row of the lesson that counts: the first that failed, or else the first.
    warned_by: BTreeMap<i64, i64>,
}

pub fn traps(store: &Store, scope: ScopeId, since: Timestamp) -> Result<Traps> {
    let mut all = Traps { recurring: Vec::new(), timeline: Vec::new() };
    for mut trap in every_trap(store, scope)?.into_values() {
        let mut timeline: Vec<_> = trap.by_session.values().copied().filter(|(at, _)| *at >= since).collect();
        if timeline.iter().any(|(_, encounter)| encounter.weight() > 0) {
            let card = cards::sufficient(store, &trap.cards)?;
            trap.has_remedy = card.as_ref().is_some_and(cards::has_remedy);
            for (_, encounter) in &mut timeline {
                encounter.repeated_without_remedy = if trap.has_remedy { 0 } else { encounter.repeated_failures };
                trap.encounters += *encounter;
            }
            if card.is_none_or(|card| !card.forgotten) {
                all.recurring.push(trap);
            }
        }
        all.timeline.extend(timeline);
    }
    all.recurring.sort_by_cached_key(|trap| std::cmp::Reverse((trap.encounters.weight(), trap.last.at)));
    Ok(all)
}

/// The warnings that count in one session, one for each trap: the lesson's row, and whether its failure came anyway.
pub fn warnings_counted(store: &Store, scope: ScopeId, session: i64) -> Result<BTreeMap<i64, bool>> {
    let counted = |trap: TrapHistory| {
        let (lesson, (_, met)) = trap.warned_by.get(&session).zip(trap.by_session.get(&session))?;
        (met.avoided + met.repeated_after_warning > 0).then_some((*lesson, met.repeated_after_warning > 0))
    };
    Ok(every_trap(store, scope)?.into_values().filter_map(counted).collect())
}

fn every_trap(store: &Store, scope: ScopeId) -> Result<BTreeMap<Key, TrapHistory>> {
    let sightings = store.all_sightings(scope)?;
    let mut warnings = Vec::new();
    let mut tested = store.tested_warnings(scope)?;
    tested.sort_by_key(|warning| (!warning.failed_anyway, warning.at));
    for warning in tested {
        let sighting =
            store.memory_at(warning.memory)?.and_then(|card| Sighting::of_card(&card, warning.session, warning.at));
        warnings.extend(sighting.map(|sighting| (sighting, warning.memory, warning.failed_anyway)));
    }
    let answers = cards::answers(store, scope, sightings.iter().chain(warnings.iter().map(|(sighting, ..)| sighting)))?;

    let mut traps: BTreeMap<Key, TrapHistory> = BTreeMap::new();
    for sighting in sightings {
        let answers = &answers[&cards::error_key(&sighting)];
        let trap = traps.entry(answers.key).or_insert_with(|| TrapHistory::new(scope, sighting.clone(), &answers.rows));
        let is_meant = matches!(sighting.no_lesson, Some(NoLesson::Deliberate | NoLesson::Throwaway));
        let is_repeat = !trap.by_session.is_empty() && !is_meant;
        let met = Encounters { failures: 1, repeated_failures: is_repeat.into(), ..Encounters::default() };
        trap.by_session.entry(sighting.session).or_insert((sighting.at, met));
        (trap.no_lesson, trap.last) = (sighting.no_lesson.or(trap.no_lesson), sighting);
    }
    for (warning, lesson, failed_anyway) in warnings {
        let answers = &answers[&cards::error_key(&warning)];
        let trap = traps.entry(answers.key).or_insert_with(|| TrapHistory::new(scope, warning.clone(), &answers.rows));
        trap.warned_by.entry(warning.session).or_insert(lesson);
        let avoided = (warning.at, Encounters { avoided: 1, ..Encounters::default() });
        let (_, encounter) = trap.by_session.entry(warning.session).or_insert(avoided);
        if failed_anyway {
            *encounter =
                Encounters { failures: 1, repeated_failures: 1, repeated_after_warning: 1, ..Encounters::default() };
        }
    }
    Ok(traps)
}

impl TrapHistory {
    fn new(scope: ScopeId, last: Sighting, cards: &[i64]) -> Self {
        let (encounters, has_remedy, no_lesson, by_session, warned_by) = Default::default();
        Self { encounters, has_remedy, scope, last, no_lesson, cards: cards.to_vec(), by_session, warned_by }
    }

    /// The sessions that met it, before and since the first that was told of it ahead.
    fn shares(&self, store: &Store) -> Result<Option<[Share; 2]>> {
        let Some(first) = store.first_session_told(self.scope, &self.cards)? else { return Ok(None) };
        let mut shares = [Share { met: 0, sessions: 0 }; 2];
        for (session, started_at) in store.working_sessions(self.scope)? {
            let share = &mut shares[usize::from(started_at >= first)];
            share.sessions += 1;
            share.met +=
                usize::from(self.by_session.get(&session).is_some_and(|(_, encounter)| encounter.failures > 0));
        }
        Ok(Some(shares))
    }

    /// Builds the full record of a trap. This reads its lessons, so call it only for the traps that are shown.
    pub fn record(&self, store: &Store) -> Result<TrapRecord> {
        let card = cards::best(store, &self.cards)?;
        let no_remedy = match &card {
            _ if self.has_remedy => None,
            Some(card) if card.state == State::Raw => Some("its lesson waits in the inbox"),
            Some(card) if !card.is_live() => Some("its lesson is no longer in use"),
            Some(card) if cards::is_dead_end(card) => Some("only attempts that did not help are known"),
            Some(_) => Some(NoLesson::EditNotSeen.explanation()),
            None => Some(self.no_lesson.unwrap_or(NoLesson::NotOvercome).explanation()),
        };
        let met = self.by_session.iter().filter(|(_, (_, encounter))| encounter.failures > 0);
        let last_session = met.max_by_key(|(_, (at, _))| *at).map(|(session, _)| *session);
        let lesson_id = card.as_ref().map(|card| card.id.clone());
        let (before_told, since_told) = self.shares(store)?.map(<(Share, Share)>::from).unzip();
        let card = card.filter(|_| self.has_remedy);
        Ok(TrapRecord {
            error: self.last.line.clone(),
            command: self.last.command.clone(),
            last_at: self.last.at,
            session_id: last_session.map(|row| store.session_id(row)).transpose()?.flatten(),
            lesson_id,
            advice: card.as_ref().and_then(Memory::advice),
            no_remedy,
            encounters: self.encounters,
            before_told,
            since_told,
            card,
        })
    }
}

impl Encounters {
    fn weight(&self) -> i64 {
        self.repeated_failures + self.avoided
    }
}

impl Traps {
    pub fn total(&self) -> Encounters {
        let mut total = Encounters::default();
        for (_, encounter) in &self.timeline {
            total += *encounter;
        }
        total
    }
}

impl AddAssign for Encounters {
    fn add_assign(&mut self, other: Self) {
        self.failures += other.failures;
        self.repeated_failures += other.repeated_failures;
        self.repeated_after_warning += other.repeated_after_warning;
        self.repeated_without_remedy += other.repeated_without_remedy;
        self.avoided += other.avoided;
    }
}
