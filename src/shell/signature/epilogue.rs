//! What runners and CI print around a failure. It is the same whatever failed, so it must never be taken for the error.

use crate::text::{mentions, opens_with};

/// Whether a line only says that something before it failed.
pub fn is_epilogue(line: &str) -> bool {
    const PHRASES: &str = "could not compile|aborting due to|test failed, to rerun|exited with code|task failed|\
        too many errors|build failed, waiting|failed with exit|failed with status (|ld returned 1|targets failed|\
        target failed|Process completed with|were emitted while|For more information|Error Context|` failed on line |\
        for documentation about this command|Failed to run task|exited (|subcommand failed|: Leaving directory";
    const OPENINGS: &str = "exit status |Exit status |rake aborted|Tasks: |(See full trace|Cached: |Time:  |Failed:  |\
        nox > Session";
    mentions(line, PHRASES) || opens_with(line.trim_start(), OPENINGS)
}

/// Of a GitHub Actions log, what the last step printed: neither the echo of its script nor the job's clean-up.
pub fn last_step(log: &str) -> &str {
    const ENDS: [&str; 3] = ["Process completed with exit code", "Post job cleanup.", "Cleaning up orphan processes"];
    let steps = &log[..ENDS.iter().filter_map(|end| log.find(end)).min().unwrap_or(log.len())];
    let echo = steps.rsplit_once("##[group]Run ").and_then(|(_, step)| step.split_once("##[endgroup]"));
    echo.map_or(steps, |(_, printed)| printed)
}
