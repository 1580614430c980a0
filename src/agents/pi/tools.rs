//! The result of a command, as Pi's extension and its session files both report it.

use serde_json::Value;

use crate::agents::history::files::prose;
use crate::agents::payload::{self, INTERRUPTED, MAX_OUTPUT_FILE_BYTES, text};
use crate::text::opens_with;

/// The output and the exit code. A failure ends with a paragraph that says how the command ended.
pub fn ran(result: &Value) -> (String, Option<i32>) {
    // Further blocks are from extensions.
    let shown = prose(&result["content"][0]);
    let (before, ending) = shown.rsplit_once("\n\n").unwrap_or(("", &shown));
    let (output, exit) = match ending.strip_prefix("Command exited with code ") {
        _ if result["isError"] != true => (shown.as_str(), Some(0)),
        Some(code) => (before, code.trim().parse().ok()),
        None if opens_with(ending, &["Command timed out", "Command aborted"]) => (before, Some(INTERRUPTED)),
        // It was stopped before it ran.
        None => ("", None),
    };
    let saved = text(&result["details"], "fullOutputPath").and_then(|path| payload::tail(path, MAX_OUTPUT_FILE_BYTES));
    (saved.unwrap_or_else(|| if output == "(no output)" { "" } else { output }.to_owned()), exit)
}
