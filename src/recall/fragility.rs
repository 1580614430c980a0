//! Which files have caused trouble, how often and how lately.

use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::Serialize;

use super::score::freshness;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Id, Kind, State, TagKind};
use crate::store::{Filter, Store};
use crate::text::{Redacted, path};

const BAR_CELLS: usize = 10;
/// The latest ones; older ones have faded and would only make the answer slow.
const MEMORIES_READ: usize = 500;
const HALF_LIFE_DAYS: f64 = 90.0;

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
}

/// The most fragile first.
pub fn fragile_files(store: &Store, filter: &Filter, now: Timestamp) -> Result<Vec<FragileFile>> {
    let mut files: BTreeMap<Redacted, FragileFile> = BTreeMap::new();
    let kinds = vec![Kind::Lesson, Kind::Warning, Kind::Error, Kind::RejectedApproach, Kind::Correction];
    for memory in store.memories(&Filter {
        kinds,
        states: State::LIVE.to_vec(),
        limit: MEMORIES_READ,
        offset: 0,
        ..filter.clone()
    })? {
        let weight = if memory.kind == Kind::Lesson { 2.0 } else { 1.0 }
            * (1.0 + libm::log(memory.standing.sessions.max(1).into()));
        for file in memory.tagged(TagKind::File).filter(|file| path::is_own(file)) {
            let entry = files.entry(file.clone()).or_default();
            entry.score += weight * freshness(&memory, now);
            entry.memory_ids.push(memory.id.clone());
        }
    }
    for (file, at) in store.failing_files(filter)?.into_iter().filter(|(file, _)| path::is_own(file)) {
        let entry = files.entry(file).or_default();
        entry.score += libm::exp2(-now.days_since(at) / HALF_LIFE_DAYS);
        entry.failures += 1;
    }
    join_short_paths(&mut files);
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

/// A tool that runs in a package prints paths from there. Such a path counts for the one longer path that it can mean.
fn join_short_paths(files: &mut BTreeMap<Redacted, FragileFile>) {
    let mut by_name: HashMap<String, Vec<Redacted>> = HashMap::new();
    for file in files.keys() {
        by_name.entry(path::file_name(file).to_owned()).or_default().push(file.clone());
    }
    for mut namesakes in by_name.into_values() {
        namesakes.sort_by_key(|file| std::cmp::Reverse(file.len()));
        let mut whole: Vec<Redacted> = Vec::new();
        for file in namesakes {
            let meant: Vec<&Redacted> = whole.iter().filter(|longer| path::same_file(longer, &file)).collect();
            let [longer] = meant[..] else {
                whole.push(file);
                continue;
            };
            let (short, entry) = (files.remove(&file).unwrap_or_default(), files.entry(longer.clone()).or_default());
            entry.score += short.score;
            entry.failures += short.failures;
            let new_ids: Vec<Id> = short.memory_ids.into_iter().filter(|id| !entry.memory_ids.contains(id)).collect();
            entry.memory_ids.extend(new_ids);
        }
    }
}
