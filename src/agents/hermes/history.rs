//! Hermes Agent's database, read by its published schema. The client itself was never run.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::history::calls::{Calls, intent};
use crate::agents::history::files::{agent_home, items, prose, time};
use crate::agents::history::{FactWriter, Format, Header, database};
use crate::agents::payload::{exit_code, text, unpacked};
use crate::error::Result;
use crate::text::Fingerprint;

pub const FORMAT: Format = Format { places, list, read };

fn places(home: &Path) -> Vec<PathBuf> {
    let own = agent_home(home, "HERMES_HOME", if cfg!(windows) { "AppData/Local/hermes" } else { ".hermes" });
    let profiles = fs::read_dir(own.join("profiles")).into_iter().flatten().flatten().map(|profile| profile.path());
    profiles.chain([own]).map(|folder| folder.join("state.db")).collect()
}

fn list(file: &Path) -> Vec<Header> {
    let sql = "SELECT sessions.id, coalesce(cwd, ''), started_at, max(timestamp)
        FROM sessions JOIN messages ON session_id = sessions.id GROUP BY sessions.id";
    database::listing(file, sql, |row| {
        Ok(Header {
            session: row.get(0)?,
            cwd: row.get::<_, String>(1)?.into(),
            started_at: time(&row.get::<_, f64>(2)?.into()).unwrap_or_default(),
            updated_at: time(&row.get::<_, f64>(3)?.into()),
            ..Header::default()
        })
    })
}

fn read(out: &mut FactWriter) -> Result<()> {
    let (file, session) = (&out.transcript.path, &out.transcript.header.session);
    let (mut calls, mut seen) = (Calls::default(), HashSet::new());
    database::query(file, "SELECT * FROM messages WHERE session_id = ? ORDER BY rowid", [session], |row| {
        let columns = ["role", "content", "tool_calls", "tool_call_id"]
            .map(|name| row.get::<_, String>(name).unwrap_or_default());
        out.stats.bytes += columns.iter().map(|column| column.len() as u64).sum::<u64>();
        // Compaction copies the messages that it keeps.
        if !seen.insert(Fingerprint::of(&columns)) {
            return Ok(());
        }
        let [role, content, tool_calls, call] = columns;
        out.set_time(row.get::<_, f64>("timestamp").ok().and_then(|seconds| time(&seconds.into())));
        match role.as_str() {
            "user" if !content.starts_with("[CONTEXT") => out.prompt(None, content),
            "assistant" => {
                out.says(content);
                for call in items(&unpacked(&tool_calls.into())) {
                    let function = &call["function"];
                    calls.start(out, text(call, "id"), intent(text(function, "name"), &function["arguments"]));
                }
            }
            "tool" => {
                let result: Value = unpacked(&content.into());
                let exit = exit_code(&result["exit_code"]).filter(|code| *code >= 0);
                calls.finish(out, Some(&call), result["error"].is_string(), (prose(&result["output"]), exit));
            }
            _ => {}
        }
        Ok(())
    })
}
