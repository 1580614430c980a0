//! Copilot CLI's event logs, read by their published shape. The client itself was never run.

use std::path::Path;

use serde_json::Value;

use super::{intent, ran};
use crate::agents::history::calls::Calls;
use crate::agents::history::files::{agent_home, first_rows, prose, time};
use crate::agents::history::{Format, Header, Tape};
use crate::agents::payload::{text, unpacked};
use crate::error::Result;
use crate::model::GitState;
use crate::text::opens_with;

pub const FORMAT: Format =
    Format { places: |home| vec![agent_home(home, "COPILOT_HOME", ".copilot").join("session-state")], list, read };

fn list(file: &Path) -> Vec<Header> {
    let header = |row: Value| {
        let start = row.get("data").filter(|_| row["type"] == "session.start")?;
        let context = &start["context"];
        let git =
            |branch: &str| GitState { branch: Some(branch.into()), head: text(context, "headCommit").map(Into::into) };
        Some(Header {
            session: text(start, "sessionId")?.to_owned(),
            cwd: text(context, "cwd").unwrap_or_default().into(),
            started_at: time(&row["timestamp"])?,
            git: text(context, "branch").map(git),
            ..Header::default()
        })
    };
    first_rows(file).take(1).filter_map(header).collect()
}

fn read(tape: &mut Tape) -> Result<()> {
    let mut calls = Calls::default();
    tape.values(|tape, row| {
        let (data, id) = (&row["data"], text(&row["data"], "toolCallId"));
        tape.set_time(time(&row["timestamp"]));
        tape.set_thread(text(data, "parentToolCallId").unwrap_or_default());
        match text(row, "type").unwrap_or_default() {
            "user.message" => tape.prompt(text(row, "id"), prose(&data["content"])),
            "assistant.message" => tape.says(prose(&data["content"])),
            "tool.execution_start" => {
                calls.start(
                    tape,
                    id,
                    intent(text(data, "toolName").unwrap_or_default(), &unpacked(&data["arguments"])),
                );
            }
            "tool.execution_complete" => {
                let shown = text(&data["result"], "content").or(text(&data["error"], "message"));
                calls.finish(tape, id, data["success"] == false, ran(shown.unwrap_or_default()));
            }
            other => {
                let is_known =
                    opens_with(other, "session.|assistant.|tool.|hook.|subagent.|system.|skill.|permission.|abort");
                tape.reading.unknown_rows += usize::from(!is_known);
            }
        }
    })
}
