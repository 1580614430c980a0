//! What runners and CI print around a failure. It is the same whatever failed, so it must never be taken for the error.

use crate::text::{mentions, opens_with};
use crate::toolchains::EPILOGUE;

/// Whether a line only says that something before it failed.
pub fn is_epilogue(line: &str) -> bool {
    const OPENINGS: &[&str] = &["exit status ", "Exit status ", "Tasks: ", "Cached: ", "Time:  ", "Failed:  "];
    mentions(line, &EPILOGUE) || opens_with(line.trim_start(), OPENINGS)
}

/// Of a GitHub Actions log, what the last step printed: neither the echo of its script nor the job's clean-up.
pub fn last_step(log: &str) -> &str {
    const ENDS: [&str; 3] = ["Process completed with exit code", "Post job cleanup.", "Cleaning up orphan processes"];
    let steps = &log[..ENDS.iter().filter_map(|end| log.find(end)).min().unwrap_or(log.len())];
    let echo = steps.rsplit_once("##[group]Run ").and_then(|(_, step)| step.split_once("##[endgroup]"));
    echo.map_or(steps, |(_, printed)| printed)
}
