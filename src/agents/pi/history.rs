//! Pi's session files: a row for each message. OpenClaw is built on Pi and writes the same rows.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::tools;
use crate::agents::history::calls::{Calls, intent};
use crate::agents::history::files::{agent_home, first_rows, items, prose, time};
use crate::agents::history::{FactWriter, Format, Header};
use crate::agents::payload::text;
use crate::config::var;
use crate::error::Result;

pub const FORMAT: Format = Format { places, list, read };

const BOOKKEEPING: &[&str] = &[
    "session", "model_change", "thinking_level_change", "usage", "compaction", "context_edit", "branch_summary",
    "custom", "custom_message", "label", "session_info",
];

fn places(home: &Path) -> Vec<PathBuf> {
    let usual = || agent_home(home, "PI_CODING_AGENT_DIR", ".pi/agent").join("sessions");
    vec![var("PI_CODING_AGENT_SESSION_DIR").map_or_else(usual, PathBuf::from)]
}

/// Unlike OpenClaw, Pi names a file `TIME_ID.jsonl`.
fn list(file: &Path) -> Vec<Header> {
    let is_pis = |header: &Header| file.to_string_lossy().ends_with(&format!("_{}.jsonl", header.session));
    first_rows(file).take(1).filter_map(|row| header(&row)).filter(is_pis).collect()
}

pub fn header(first_row: &Value) -> Option<Header> {
    Some(Header {
        session: text(first_row, "id").filter(|_| first_row["type"] == "session")?.to_owned(),
        cwd: text(first_row, "cwd").unwrap_or_default().into(),
        started_at: time(&first_row["timestamp"])?,
        ..Header::default()
    })
}

fn read(out: &mut FactWriter) -> Result<()> {
    let mut calls = Calls::default();
    out.values(|out, row| take_in(out, row, &mut calls, tools::ran))
}

/// `ran` gives a command's output and exit code from the message with its result.
pub fn take_in(out: &mut FactWriter, row: &Value, calls: &mut Calls, ran: fn(&Value) -> (String, Option<i32>)) {
    let (message, content) = (&row["message"], &row["message"]["content"]);
    out.set_time(time(&row["timestamp"]));
    match text(message, "role") {
        Some("user") => out.prompt(text(row, "id"), typed(&prose(content)).to_owned()),
        Some("assistant") => {
            out.says(prose(content));
            for call in items(content).filter(|block| block["type"] == "toolCall") {
                calls.start(out, text(call, "id"), intent(text(call, "name"), &call["arguments"]));
            }
        }
        Some("toolResult") => calls.finish(out, text(message, "toolCallId"), message["isError"] == true, ran(message)),
        Some(_) => {}
        None => out.stats.unknown_rows += usize::from(!BOOKKEEPING.contains(&text(row, "type").unwrap_or_default())),
    }
}

/// A skill's text and attached files are put before what the user typed.
fn typed(prompt: &str) -> &str {
    let after = |(open, close): (&str, &str)| Some(prompt.strip_prefix(open)?.rsplit_once(close)?.1.trim_start());
    [("<skill ", "</skill>"), ("<file ", "</file>")].into_iter().find_map(after).unwrap_or(prompt)
}
