//! Benchmarks and replays, by which anyone can check what Engram claims. All of them work in throwaway stores.

mod compare;
mod contenders;
mod engram;
mod evaluate;
mod release;
mod replay;
mod sandbox;

use std::path::Path;

use serde::Serialize;

use super::view::{View, row};
use super::{App, Entry};
use crate::atomic;
use crate::error::{AtPath, Result};
use crate::eval::Score;

pub const OPERATIONS: &[Entry] = &[
    Entry::of::<evaluate::Evaluate>(),
    Entry::of::<evaluate::Summary>(),
    Entry::of::<replay::Export>(),
    Entry::of::<replay::RunReplay>(),
    Entry::of::<evaluate::AntiRepeat>(),
    Entry::of::<compare::LongMemEval>(),
    Entry::of::<compare::Compare>(),
    Entry::of::<release::ReleaseCheck>(),
];

/// Writes `results.json` into the folder that `--output` names, if it names one.
fn save_results(app: &App, output: Option<&str>, results: &impl Serialize) -> Result<()> {
    output.map_or(Ok(()), |folder| write_json(&app.config.cwd.join(folder).join("results.json"), results))
}

fn write_json(file: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value).map_err(std::io::Error::from).at("write", file)?;
    atomic::write(file, &(text + "\n"))
}

/// One row for each system.
fn score_table<'a>(view: View, scores: impl IntoIterator<Item = &'a Score>) -> View {
    let rows = scores.into_iter().map(|score| {
        let Score { system, recall, silence, precision, stale_suppression, decoy_contamination, .. } = score;
        let tokens = format!("{:.0}", score.mean_tokens);
        row![system, recall, silence, precision, stale_suppression, decoy_contamination, tokens]
    });
    view.table(&["System", "Recall", "Silence", "Precision", "Stale kept out", "Decoys told", "Tokens"], rows)
}
