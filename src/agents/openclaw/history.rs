//! OpenClaw's sessions: the same rows in a database or, earlier, in a file each. The client itself was never run.
//! Only `transcript_events` is read; the database also holds credentials.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::history::calls::Calls;
use crate::agents::history::files::{first_rows, has_extension, prose};
use crate::agents::history::{FactWriter, Format, Header, database};
use crate::agents::payload::exit_code;
use crate::agents::pi::history::{header, take_in};
use crate::error::Result;

pub const FORMAT: Format = Format { places, list, read };

const MAX_ROW_BYTES: u64 = 16 << 20;

fn places(home: &Path) -> Vec<PathBuf> {
    let agents = fs::read_dir(home.join(".openclaw/agents")).into_iter().flatten().flatten();
    agents.flat_map(|agent| ["agent/openclaw-agent.sqlite", "sessions"].map(|place| agent.path().join(place))).collect()
}

fn list(file: &Path) -> Vec<Header> {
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

fn read(out: &mut FactWriter) -> Result<()> {
    let (file, session) = (&out.transcript.path, &out.transcript.header.session);
    let mut calls = Calls::default();
    let mut read =
        |out: &mut FactWriter, line: &str| serde_json::from_str(line).map(|row| take_in(out, &row, &mut calls, ran));
    if has_extension(file, &["jsonl"]) {
        return out.rows(read);
    }
    database::query(file, "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq", [session], |row| {
        out.row(&event_text(row), &mut read);
        Ok(())
    })
}

fn ran(result: &Value) -> (String, Option<i32>) {
    (prose(&result["content"]), exit_code(&result["details"]["exitCode"]))
}
