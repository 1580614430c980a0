//! Gemini CLI's chats: a log in which a message is written again each time it grows, or one older JSON document.
//!
//! A rewind takes messages out of the chat, but their commands did run, so it is ignored.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::tools;
use crate::agents::history::files::{agent_home, document, first_rows, has_extension, items, prose, time};
use crate::agents::history::{FactWriter, Format, Header};
use crate::agents::payload::text;
use crate::error::Result;

pub const FORMAT: Format = Format { places, list, read };

fn places(home: &Path) -> Vec<PathBuf> {
    let projects = fs::read_dir(agent_home(home, "GEMINI_CLI_HOME", "").join(".gemini/tmp"));
    projects.into_iter().flatten().flatten().map(|project| project.path().join("chats")).collect()
}

fn list(file: &Path) -> Vec<Header> {
    let header = || {
        let is_document = has_extension(file, &["json"]) && file.file_name()?.to_str()?.starts_with("session-");
        let first = if is_document { document(file) } else { first_rows(file).next() }?;
        first.get("projectHash")?;
        let root =
            file.ancestors().skip(1).take(3).find_map(|folder| fs::read_to_string(folder.join(".project_root")).ok());
        let (id, is_subagent) = (text(&first, "sessionId")?, first["kind"] == "subagent");
        // A subagent's chat lies in a folder named after its parent.
        let parent = file.parent()?.file_name()?.to_str().filter(|folder| is_subagent && *folder != "chats");
        Some(Header {
            session: parent.unwrap_or(id).to_owned(),
            thread: if is_subagent { id } else { "" }.to_owned(),
            cwd: root.unwrap_or_default().trim().into(),
            started_at: time(&first["startTime"])?,
            ..Header::default()
        })
    };
    header().into_iter().collect()
}

fn read(out: &mut FactWriter) -> Result<()> {
    let mut done = HashSet::new();
    if has_extension(&out.transcript.path, &["json"]) {
        items(&out.document()["messages"]).for_each(|message| take_in(out, message, &mut done));
        return Ok(());
    }
    out.values(|out, row| match row.get("type") {
        Some(_) => take_in(out, row, &mut done),
        None => {
            let is_known = ["sessionId", "$set", "$patch", "$rewindTo"].iter().any(|key| row.get(key).is_some());
            out.stats.unknown_rows += usize::from(!is_known);
        }
    })
}

/// `done` holds the ids of the prompts and calls that have been taken.
fn take_in(out: &mut FactWriter, message: &Value, done: &mut HashSet<String>) {
    let (id, words) = (text(message, "id").unwrap_or_default(), prose(&message["content"]));
    out.set_time(time(&message["timestamp"]));
    match text(message, "type") {
        Some("user") if !words.starts_with("<session_context>") && done.insert(id.to_owned()) => {
            let typed = tools::typed(&words);
            out.prompt(Some(id), typed.split("<hook_context>").next().unwrap_or(typed).trim_end().to_owned());
        }
        Some("gemini") => out.says(words),
        _ => {}
    }
    for call in items(&message["toolCalls"]) {
        out.calls_tool();
        let id = text(call, "id").unwrap_or(id);
        if call["status"] == "success" && done.insert(id.to_owned()) {
            let shown = text(&call["result"][0]["functionResponse"]["response"], "output").unwrap_or_default();
            let shown = shown.split("<hook_context>").next().unwrap_or(shown);
            out.set_time(time(&call["timestamp"]));
            out.set_cwd(&out.transcript.header.cwd.join(text(&call["args"], "dir_path").unwrap_or_default()));
            out.add_decoded(id, tools::completed(text(call, "name").unwrap_or_default(), &call["args"], shown));
        }
    }
}
