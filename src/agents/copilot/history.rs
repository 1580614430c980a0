//! Copilot CLI's event logs. Subagents write to their parent's.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use super::{log, tools};
use crate::agents::history::files::{first_rows, prose, time};
use crate::agents::history::{FactWriter, Format, Header};
use crate::agents::payload::{text, unpacked};
use crate::error::Result;
use crate::model::{GitState, Intent};
use crate::text::opens_with;

const BOOKKEEPING: &[&str] =
    &["session.", "assistant.", "tool.", "hook.", "subagent.", "system.", "skill.", "permission.", "model.", "abort"];

pub const FORMAT: Format = Format { places: |home| vec![log::folder(home)], list, read };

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

fn read(out: &mut FactWriter) -> Result<()> {
    let mut calls = HashMap::new();
    out.values(|out, row| {
        let (data, id) = (&row["data"], text(&row["data"], "toolCallId").unwrap_or_default());
        let kind = text(row, "type").unwrap_or_default();
        out.set_time(time(&row["timestamp"]));
        if opens_with(kind, &["user.", "assistant.message", "tool."]) {
            out.set_thread(text(row, "agentId").or(text(data, "parentToolCallId")).unwrap_or_default());
        }
        match kind {
            "user.message" if text(data, "source").is_some_and(|source| source != "user") => {
                out.prompt_from_program(text(row, "id"), prose(&data["content"]));
            }
            "user.message" => out.prompt(text(row, "id"), prose(&data["content"])),
            "assistant.message" => out.says(prose(&data["content"])),
            "tool.execution_start" => {
                out.calls_tool();
                calls.insert(id.to_owned(), (prose(&data["toolName"]), unpacked(&data["arguments"])));
            }
            "tool.execution_complete" => {
                let Some((tool, input)) = calls.remove(id) else { return };
                let shown = text(&data["result"], "content").or(text(&data["error"], "message")).unwrap_or_default();
                let is_command = matches!(tools::intent(&tool, &input), Some(Intent::Run(_)));
                if data["success"] != false || (is_command && data["error"]["code"] != "denied") {
                    out.add_facts(tools::completed(Some(id), &tool, &input, shown));
                }
            }
            other => out.stats.unknown_rows += usize::from(!opens_with(other, BOOKKEEPING)),
        }
    })
}
