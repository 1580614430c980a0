//! OpenClaw's sessions: the same rows in a database or, earlier, in a file each. The client itself was never run.
//! Only `transcript_events` is read; the database also holds credentials.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::history::calls::{Calls, intent};
use crate::agents::history::files::{first_rows, has_extension, items, prose, time};
use crate::agents::history::{Format, Header, Tape, database};
use crate::agents::payload::{exit_code, text};
use crate::error::Result;
use crate::text::listed;

pub const FORMAT: Format = Format { places, list, read };

const BOOKKEEPING: &str =
    "session model_change thinking_level_change compaction branch_summary custom custom_message label session_info";
const MAX_ROW_BYTES: u64 = 16 << 20;

fn places(home: &Path) -> Vec<PathBuf> {
    let agents = fs::read_dir(home.join(".openclaw/agents")).into_iter().flatten().flatten();
    agents.flat_map(|agent| ["agent/openclaw-agent.sqlite", "sessions"].map(|place| agent.path().join(place))).collect()
}

fn list(file: &Path) -> Vec<Header> {
    let header = |row: &Value| {
        Some(Header {
            session: text(row, "id").filter(|_| row["type"] == "session")?.to_owned(),
            cwd: text(row, "cwd").unwrap_or_default().into(),
            started_at: time(&row["timestamp"])?,
            ..Header::default()
        })
    };
    let sql = "SELECT * FROM transcript_events WHERE (session_id, seq) IN
        (SELECT session_id, min(seq) FROM transcript_events GROUP BY session_id)";
    let stored = database::listing(file, sql, |row| {
        let (first, session) = (serde_json::from_str(&event_text(row)).unwrap_or_default(), row.get("session_id")?);
        Ok(header(&first).map(|header| Header { session, ..header }))
    });
    stored.into_iter().flatten().chain(first_rows(file).take(1).filter_map(|row| header(&row))).collect()
}

/// A long row is compressed, in a column that older databases lack.
fn event_text(row: &rusqlite::Row) -> String {
    let unpacked = || {
        let packed: Vec<u8> = row.get("event_zstd").ok()?;
        let mut json = String::new();
        ruzstd::decoding::StreamingDecoder::new(&packed[..])
            .ok()?
            .take(MAX_ROW_BYTES)
            .read_to_string(&mut json)
            .ok()?;
        Some(json)
    };
    unpacked().or_else(|| row.get("event_json").ok()).unwrap_or_else(|| "unreadable".to_owned())
}

fn read(tape: &mut Tape) -> Result<()> {
    let (file, session) = (&tape.transcript.path, &tape.transcript.header.session);
    let mut calls = Calls::default();
    let mut read = |tape: &mut Tape, line: &str| serde_json::from_str(line).map(|row| take_in(tape, &row, &mut calls));
    if has_extension(file, "jsonl") {
        return tape.rows(read);
    }
    database::query(file, "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq", [session], |row| {
        tape.row(&event_text(row), &mut read);
        Ok(())
    })
}

fn take_in(tape: &mut Tape, row: &Value, calls: &mut Calls) {
    let (message, content) = (&row["message"], &row["message"]["content"]);
    tape.set_time(time(&row["timestamp"]));
    match text(message, "role") {
        Some("user") => tape.prompt(text(row, "id"), prose(content)),
        Some("assistant") => {
            tape.says(prose(content));
            for call in items(content).filter(|block| block["type"] == "toolCall") {
                calls.start(tape, text(call, "id"), intent(text(call, "name"), &call["arguments"]));
            }
        }
        Some("toolResult") => {
            let ran = (prose(content), exit_code(&message["details"]["exitCode"]));
            calls.finish(tape, text(message, "toolCallId"), message["isError"] == true, ran);
        }
        Some(_) => {}
        None => tape.reading.unknown_rows += usize::from(!listed(BOOKKEEPING, text(row, "type").unwrap_or_default())),
    }
}
