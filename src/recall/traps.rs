//! Whether Engram helps: which traps recur, and what came of warning of them.
//!
//! A trap is an error, or all the errors that one lesson answers. It counts once in a session. Every figure is a count
//! of such encounters, so the figures for one period agree.

use std::collections::{BTreeMap, HashMap};
use std::ops::AddAssign;

use schemars::JsonSchema;
use serde::Serialize;

use super::ahead::preference;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Cue, Id, LessonKind, Memory, NoLesson, ScopeId, State};
use crate::store::{Sighting, Store};
use crate::text::{Fingerprint, Redacted};

const CARDS_PER_ERROR: usize = 6;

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
    /// Times that an agent was warned, did as the lesson says, and never met the error in that session.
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
    #[serde(skip)]
    pub card: Option<Memory>,
}

pub struct Traps {
    /// Those that recurred or were avoided in the period, the most frequent first. None whose lesson was forgotten.
    pub records: Vec<TrapRecord>,
    /// Each encounter in the period.
    pub timeline: Vec<(Timestamp, Encounters)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Lesson(i64),
    Error(Fingerprint),
}

struct TrapHistory {
    record: TrapRecord,
    is_forgotten: bool,
    /// By session.
    encounters: BTreeMap<i64, (Timestamp, Encounters)>,
}

struct Collector<'a> {
    store: &'a Store,
    scope: ScopeId,
    keys: HashMap<Fingerprint, Key>,
    traps: BTreeMap<Key, TrapHistory>,
}

pub fn traps(store: &Store, scope: ScopeId, since: Timestamp) -> Result<Traps> {
    let mut collector = Collector { store, scope, keys: HashMap::new(), traps: BTreeMap::new() };
    for sighting in store.all_sightings(scope)? {
        let trap = collector.trap_of(&sighting)?;
        let is_meant = matches!(sighting.no_lesson, Some(NoLesson::Deliberate | NoLesson::Throwaway));
        let is_repeat = !trap.encounters.is_empty() && !is_meant;
        let met = Encounters { failures: 1, repeated_failures: is_repeat.into(), ..Encounters::default() };
        trap.encounters.entry(sighting.session).or_insert((sighting.at, met));
        let record = &mut trap.record;
        if record.lesson_id.is_none() {
            record.no_remedy = sighting.no_lesson.map(NoLesson::explanation).or(record.no_remedy);
        }
        (record.error, record.command, record.last_at) = (sighting.line, sighting.command, sighting.at);
    }
    for warning in store.tested_warnings(scope)? {
        let Some(card) = store.memory_at(warning.memory)? else { continue };
        let Some(sighting) = Sighting::of_card(&card, warning.session, warning.at) else { continue };
        let (_, encounter) = collector
            .trap_of(&sighting)?
            .encounters
            .entry(warning.session)
            .or_insert_with(|| (warning.at, Encounters { avoided: 1, ..Encounters::default() }));
        if warning.failed_anyway {
            *encounter =
                Encounters { failures: 1, repeated_failures: 1, repeated_after_warning: 1, ..Encounters::default() };
        }
    }

    let mut all = Traps { records: Vec::new(), timeline: Vec::new() };
    for TrapHistory { mut record, is_forgotten, encounters } in collector.traps.into_values() {
        let met = encounters.iter().filter(|(_, (_, encounter))| encounter.failures > 0);
        let last_session = met.max_by_key(|(_, (at, _))| *at).map(|(session, _)| *session);
        for (at, mut encounter) in encounters.into_values().filter(|(at, _)| *at >= since) {
            encounter.repeated_without_remedy = if record.advice.is_none() { encounter.repeated_failures } else { 0 };
            record.encounters += encounter;
            all.timeline.push((at, encounter));
        }
        if record.weight() > 0 && !is_forgotten {
            record.session_id = last_session.map(|row| store.session_id(row)).transpose()?.flatten();
            all.records.push(record);
        }
    }
    all.records.sort_by_key(|record| std::cmp::Reverse((record.weight(), record.last_at)));
    Ok(all)
}

impl Collector<'_> {
    fn trap_of(&mut self, sighting: &Sighting) -> Result<&mut TrapHistory> {
        let mut cards = Vec::new();
        if !self.keys.contains_key(&sighting.identity) {
            let cues = [sighting.identity, sighting.shape].map(Cue::Error);
            for scope in self.scope.with_global() {
                cards.extend(self.store.cued_in_any_state(scope, &cues, CARDS_PER_ERROR)?);
            }
            cards.retain(|card| card.lesson().is_some());
        }
        let best = cards.into_iter().max_by_key(|card| (card.is_live(), card.forgotten, preference(card)));
        let own = best.as_ref().map_or(Key::Error(sighting.identity), |card| Key::Lesson(card.row));
        let key = *self.keys.entry(sighting.identity).or_insert(own);
        Ok(self.traps.entry(key).or_insert_with(|| TrapHistory::new(sighting, best)))
    }
}

impl TrapHistory {
    fn new(sighting: &Sighting, card: Option<Memory>) -> Self {
        let is_dead_end = |card: &Memory| {
            !card.is_users_choice() && card.lesson().is_some_and(|lesson| lesson.lead().kind() == LessonKind::DeadEnd)
        };
        let advice = card.as_ref().filter(|card| card.is_live() && !is_dead_end(card)).and_then(Memory::advice);
        let no_remedy = match &card {
            _ if advice.is_some() => None,
            Some(card) if card.state == State::Raw => Some("its lesson waits in the inbox"),
            Some(card) if !card.is_live() => Some("its lesson is no longer in use"),
            Some(card) if is_dead_end(card) => Some("only attempts that did not help are known"),
            Some(_) => Some(NoLesson::EditNotSeen.explanation()),
            None => Some(NoLesson::NotOvercome.explanation()),
        };
        Self {
            is_forgotten: card.as_ref().is_some_and(|card| card.forgotten),
            encounters: BTreeMap::new(),
            record: TrapRecord {
                error: sighting.line.clone(),
                command: sighting.command.clone(),
                last_at: sighting.at,
                session_id: None,
                lesson_id: card.as_ref().map(|card| card.id.clone()),
                encounters: Encounters::default(),
                card: card.filter(|_| advice.is_some()),
                advice,
                no_remedy,
            },
        }
    }
}

impl TrapRecord {
    fn weight(&self) -> i64 {
        self.encounters.repeated_failures + self.encounters.avoided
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
