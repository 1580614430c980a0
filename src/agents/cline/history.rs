//! Cline's sessions: a folder for each, with one JSON document about it and one of its messages.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::tools;
use crate::agents::history::files::{agent_home, document, items, prose, time};
use crate::agents::history::{FactWriter, Format, Header};
use crate::agents::payload::{text, unpacked};
use crate::config::var;
use crate::error::Result;

pub const FORMAT: Format = Format { places, list, read };

fn places(home: &Path) -> Vec<PathBuf> {
    let data =
        var("CLINE_DATA_DIR").map_or_else(|| agent_home(home, "CLINE_DIR", ".cline").join("data"), PathBuf::from);
    vec![data.join("sessions")]
}

fn list(file: &Path) -> Vec<Header> {
    let header = || {
        let about = document(Path::new(&format!("{}.json", file.to_str()?.strip_suffix(".messages.json")?)))?;
        Some(Header {
            session: text(&about, "session_id")?.to_owned(),
            cwd: text(&about, "cwd")?.into(),
            started_at: time(&about["started_at"])?,
            ..Header::default()
        })
    };
    header().into_iter().collect()
}

fn read(out: &mut FactWriter) -> Result<()> {
    let document = out.document();
    let mut calls = HashMap::new();
    for message in items(&document["messages"]).filter(|message| message["metadata"]["displayRole"] != "system") {
        out.set_time(time(&message["ts"]));
        for block in items(&message["content"]) {
            match text(block, "type") {
                Some("text") if message["role"] == "assistant" => out.says(prose(block)),
                Some("text") => {
                    out.prompt(text(message, "id"), tools::typed(&prose(block)).unwrap_or_default().to_owned())
                }
                Some("tool_use") => {
                    out.calls_tool();
                    calls.insert(text(block, "id"), block);
                }
                Some("tool_result") => {
                    let Some(call) = calls.remove(&text(block, "tool_use_id")) else { continue };
                    let (id, tool) = (text(call, "id"), text(call, "name").unwrap_or_default());
                    let facts = tools::completed(id, tool, &call["input"], &unpacked(&block["content"]));
                    out.stats.broken_rows += usize::from(facts.is_err());
                    out.add_facts(facts.into_iter().flatten());
                }
                _ => {}
            }
        }
    }
    Ok(())
}
