//! Which files have caused trouble, how often and how lately.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::Serialize;

use super::printed_paths::PrintedPaths;
use super::score::freshness;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Event, Id, Kind, Memory, State, TagKind, weights};
use crate::repo::Repo;
use crate::store::{Filter, Store};
use crate::text::{Fingerprint, Redacted, path};

const BAR_CELLS: usize = 10;
/// Only this many of the latest memories are read. Older ones have faded and would only make the answer slow.
const MEMORIES_READ: usize = 500;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct FragileFile {
    pub file: Redacted,
    pub score: f64,
    /// The score as a bar, against the most fragile file.
    pub heat: String,
    /// Distinct errors in distinct sessions that pointed at it.
    pub failures: usize,
    /// Lessons, warnings and rejected approaches about it.
    pub memory_ids: Vec<Id>,
    /// The error and the session of each of its failures.
    #[serde(skip)]
    pub sightings: Vec<(Fingerprint, i64)>,
}

/// The most fragile first. `tree` tells files of one name apart.
pub fn fragile_files(store: &Store, filter: &Filter, tree: Option<&Repo>, now: Timestamp) -> Result<Vec<FragileFile>> {
    let kinds = vec![Kind::Lesson, Kind::Warning, Kind::Error, Kind::RejectedApproach, Kind::Correction];
    let latest = Filter { kinds, states: State::LIVE.to_vec(), limit: MEMORIES_READ, offset: 0, ..filter.clone() };
    let (memories, mut failures) = (store.memories(&latest)?, store.failing_files(filter)?);
    failures.retain(|(file, ..)| path::is_own(file));
    let printed = memories.iter().flat_map(own_files).chain(failures.iter().map(|(file, ..)| file));
    let paths = PrintedPaths::new(tree, printed);

    let mut files: BTreeMap<Redacted, FragileFile> = BTreeMap::new();
    for memory in &memories {
        let weight = if memory.kind == Kind::Lesson { 2.0 } else { 1.0 }
            * (1.0 + libm::log(memory.standing.sessions.max(1).into()));
        let ran_in = || Some(memory.lesson()?.lead().trigger.as_ref()?.dir.to_string());
        for file in own_files(memory).filter_map(|file| paths.resolve(file, ran_in)).collect::<BTreeSet<_>>() {
            let entry = files.entry(file).or_default();
            entry.score += weight * freshness(memory, now);
            entry.memory_ids.push(memory.id.clone());
        }
    }
    let mut sessions: HashMap<i64, Vec<Event>> = HashMap::new();
    for (printed, at, identity, session) in &failures {
        let ran_in = || {
            let events = sessions.entry(*session).or_insert_with(|| store.session_events(*session).unwrap_or_default());
            events.iter().filter(|event| event.at == *at).find_map(|event| folder_of(event, printed))
        };
        let Some(file) = paths.resolve(printed, ran_in) else { continue };
        let entry = files.entry(file).or_default();
        entry.score += libm::exp2(-now.days_since(*at) / weights::HALF_LIFE_DAYS);
        entry.failures += 1;
        entry.sightings.push((*identity, *session));
    }
    let worst = files.values().map(|entry| entry.score).fold(f64::MIN_POSITIVE, f64::max);
    let finish = |(file, entry): (Redacted, FragileFile)| {
        let filled = ((entry.score / worst * BAR_CELLS as f64).round() as usize).clamp(1, BAR_CELLS);
        FragileFile {
            file,
            heat: "█".repeat(filled) + &"░".repeat(BAR_CELLS - filled),
            score: (entry.score * 100.0).round() / 100.0,
            ..entry
        }
    };
    let mut files: Vec<FragileFile> = files.into_iter().map(finish).collect();
    files.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(files)
}

fn own_files(memory: &Memory) -> impl Iterator<Item = &Redacted> {
    memory.tagged(TagKind::File).filter(|file| path::is_own(file))
}

/// Where the call ran whose error named this file.
fn folder_of(event: &Event, printed: &Redacted) -> Option<String> {
    let verdict = &event.body.as_run()?.verdict;
    let error = verdict.signatures.iter().find(|error| error.file.as_ref() == Some(printed))?;
    Some(verdict.call_of(error)?.dir.to_string())
}
