//! WorkBuddy's transcripts, read by the shape that other projects describe. The client itself was never run.

use std::path::Path;

use serde_json::Value;

use crate::agents::history::calls::{Calls, intent};
use crate::agents::history::files::{first_rows, prose, time};
use crate::agents::history::{FactWriter, Format, Header};
use crate::agents::payload::text;
use crate::config::Timestamp;
use crate::error::Result;

pub const FORMAT: Format = Format { places: |home| vec![home.join(".workbuddy/projects")], list, read };

const BOOKKEEPING: &[&str] =
    &["message", "reasoning", "file-history-snapshot", "ai-title", "session-meta", "topic", "summary"];

fn list(file: &Path) -> Vec<Header> {
    let header = |row: Value| {
        row.get("role").filter(|_| row["type"] == "message")?;
        Some(Header {
            session: text(&row, "sessionId")?.to_owned(),
            thread: file.file_stem()?.to_str()?.strip_prefix("agent-").unwrap_or_default().to_owned(),
            cwd: text(&row, "cwd")?.into(),
            started_at: time(&row["timestamp"]).or_else(|| Timestamp::of_file(file))?,
            ..Header::default()
        })
    };
    first_rows(file).find_map(header).into_iter().collect()
}

fn read(out: &mut FactWriter) -> Result<()> {
    let mut calls = Calls::default();
    out.values(|out, row| {
        out.set_time(time(&row["timestamp"]));
        match (text(row, "type").unwrap_or_default(), text(row, "role")) {
            ("message", Some("user")) => {
                let words = prose(&row["content"]);
                let typed = words.rsplit("</system-reminder>").next().unwrap_or(&words).trim();
                out.prompt(
                    text(row, "id"),
                    typed.trim_start_matches("<user_query>").trim_end_matches("</user_query>").to_owned(),
                );
            }
            ("message", Some("assistant")) => out.says(prose(&row["content"])),
            ("function_call", _) => calls.start(out, text(row, "callId"), intent(text(row, "name"), &row["arguments"])),
            ("function_call_result", _) => {
                let failed = text(row, "status").is_some_and(|status| status != "completed");
                calls.finish(out, text(row, "callId"), failed, ran(&prose(&row["output"])));
            }
            (other, _) => out.stats.unknown_rows += usize::from(!BOOKKEEPING.contains(&other)),
        }
    })
}

/// Without an `Exit Code` line the outcome is judged by the output alone.
fn ran(shown: &str) -> (String, Option<i32>) {
    let (output, status) = shown.rsplit_once("\nExit Code: ").unwrap_or((shown, ""));
    let output = output.split_once("Stdout: ").map_or(output, |(_, output)| output).replace("\nStderr: ", "\n");
    (output, status.lines().next().and_then(|code| code.trim().parse().ok()))
}
