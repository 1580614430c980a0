//! Qwen Code's chats: a row for each message, with a file of its own for each subagent.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::tools;
use crate::agents::history::files::{agent_home, first_rows, items, prose, time};
use crate::agents::history::{FactWriter, Format, Header};
use crate::agents::payload::text;
use crate::config::var;
use crate::error::Result;

pub const FORMAT: Format = Format { places, list, read };

fn places(home: &Path) -> Vec<PathBuf> {
    let own = var("QWEN_RUNTIME_DIR").map_or_else(|| agent_home(home, "QWEN_HOME", ".qwen"), PathBuf::from);
    vec![own.join("projects")]
}

fn list(file: &Path) -> Vec<Header> {
    let header = |row: Value| {
        row["message"].get("parts")?;
        Some(Header {
            session: text(&row, "sessionId")?.to_owned(),
            thread: text(&row, "agentId").unwrap_or_default().to_owned(),
            cwd: text(&row, "cwd")?.into(),
            started_at: time(&row["timestamp"])?,
            ..Header::default()
        })
    };
    first_rows(file).find_map(header).into_iter().collect()
}

fn read(out: &mut FactWriter) -> Result<()> {
    let mut inputs = HashMap::new();
    out.values(|out, row| {
        let (parts, id) = (&row["message"]["parts"], text(row, "uuid").unwrap_or_default());
        out.set_time(time(&row["timestamp"]));
        out.stats.branch = text(row, "gitBranch").map(str::to_owned).or(out.stats.branch.take());
        match text(row, "type").unwrap_or_default() {
            "user" => prompt(out, row),
            "assistant" => {
                let spoken = items(parts).filter(|part| part["thought"] != true);
                out.says(spoken.filter_map(|part| text(part, "text")).collect());
                for call in items(parts).filter_map(|part| part.get("functionCall")) {
                    out.calls_tool();
                    inputs.insert(call["id"].to_string(), call["args"].clone());
                }
            }
            "tool_result" => {
                for result in items(parts).filter_map(|part| part.get("functionResponse")) {
                    let Some(input) = inputs.remove(&result["id"].to_string()) else { continue };
                    let (tool, error) = (text(result, "name").unwrap_or_default(), text(&result["response"], "error"));
                    let shown = error.or(text(&result["response"], "output")).unwrap_or_default();
                    let cwd = text(row, "cwd").map_or_else(|| out.transcript.header.cwd.clone(), PathBuf::from);
                    out.set_cwd(&cwd.join(text(&input, "directory").unwrap_or_default()));
                    out.add_decoded(
                        &format!("{id} {}", result["id"]),
                        tools::completed(tool, &input, shown, error.is_some()),
                    );
                }
            }
            other => out.stats.unknown_rows += usize::from(other != "system"),
        }
    })
}

/// Attached files and what hooks said are further parts. Timers and notices have a `subtype` of their own.
fn prompt(out: &mut FactWriter, row: &Value) {
    let words =
        text(&row["systemPayload"], "displayText").map_or_else(|| prose(&row["message"]["parts"][0]), str::to_owned);
    let is_typed = matches!(text(row, "subtype"), None | Some("mid_turn_user_message"))
        && matches!(text(row, "provenance"), None | Some("real_user"));
    if is_typed {
        out.prompt(text(row, "uuid"), words);
    } else {
        out.prompt_from_program(text(row, "uuid"), words);
    }
}
