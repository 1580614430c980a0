//! The notices by which Claude Code tells its model that a background command or a monitor has ended.

use super::prompt::element;
use crate::agents::payload::{self, MAX_OUTPUT_FILE_BYTES};
use crate::model::Fact;

const NOTICE: &str = "<task-notification>";

pub fn is_notice(prompt: &str) -> bool {
    prompt.trim_start().starts_with(NOTICE)
}

/// Notices about subagents, and a monitor's lines of output, have no exit code and are left out.
pub fn results(prompt: &str) -> Vec<Fact> {
    let finished = |notice: &str| {
        let (launch, exit) = (element(notice, "tool-use-id")?, exit_code(element(notice, "summary")?)?);
        let saved = element(notice, "output-file").and_then(|path| payload::tail(path, MAX_OUTPUT_FILE_BYTES));
        let output = as_printed(&saved.unwrap_or_default());
        Some(payload::finished(launch, output, Some(exit)))
    };
    prompt.split(NOTICE).filter_map(finished).collect()
}

/// The summary quotes the task, and then says `failed with exit code 1`, `script failed (exit 1)` or the like.
fn exit_code(summary: &str) -> Option<i32> {
    let ending = summary.rsplit('"').next()?.trim();
    if ending == "stream ended" {
        return Some(0);
    }
    ending.rsplit_once("exit ")?.1.trim_start_matches("code ").split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The saved output has a mark before each write to stderr, even in mid-line, and a last line of the client's.
fn as_printed(saved: &str) -> String {
    saved.rsplit_once("\n[exited with code ").map_or(saved, |(output, _)| output).replace("[stderr] ", "")
}
