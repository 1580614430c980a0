//! The events that Engram's OpenCode plugin passes on: a hook's name with its two arguments.
//! The plugin gives the events of version 2 the names and the shape that they have in version 1.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::tools;
use crate::agents::Decoded;
use crate::agents::payload::{self, required, text, unkeyed};
use crate::error::Result;
use crate::model::{AgentEvent, Fact, Visibility};

#[derive(Deserialize)]
struct Payload {
    hook: String,
    #[serde(default)]
    input: Value,
    #[serde(default)]
    output: Value,
    directory: Option<PathBuf>,
    /// The top session, if this one is a subagent's.
    root: Option<String>,
    /// The last text of the turn.
    answer: Option<String>,
}

pub fn decode(_named: &str, input: &str) -> Result<Decoded> {
    let Payload { hook, input, output, directory, root, answer } = payload::parse(input)?;
    let (event, about) = match text(&input["event"], "type") {
        Some(event) => (event, &input["event"]["properties"]),
        None => (hook.as_str(), &input),
    };
    let arguments = input.get("args").unwrap_or(&output["args"]);
    let facts = match event {
        "chat.message" => prompt(&output, root.is_none()),
        "tool.execute.before" => unkeyed(tools::intent(required(about, "tool")?, arguments)?.map(AgentEvent::Intends)),
        "tool.execute.after" => {
            Vec::from_iter(tools::completed(text(about, "callID"), required(about, "tool")?, arguments, &output)?)
        }
        "shell.finished" => Vec::from_iter(tools::finished(&output)),
        "session.compacted" => unkeyed([AgentEvent::Compacted, AgentEvent::Started]),
        "session.idle" => unkeyed([AgentEvent::Answered { text: answer.unwrap_or_default() }]),
        _ => Vec::new(),
    };
    let own = if facts.is_empty() { "" } else { required(about, "sessionID")? };
    let cwd = directory.unwrap_or_default().join(text(arguments, "workdir").unwrap_or_default());
    let visibility = if event == "session.idle" { Visibility::Nothing } else { Visibility::Everything };
    let mut decoded = Decoded::new(event, root.as_deref().unwrap_or(own), Some(cwd), facts, visibility);
    decoded.observation.thread = root.map(|_| own.to_owned()).unwrap_or_default();
    decoded.can_deny = event == "tool.execute.before";
    Ok(decoded)
}

/// A message is the only way to the model, so the start briefing goes with it.
fn prompt(output: &Value, by_user: bool) -> Vec<Fact> {
    let typed = output["parts"].as_array().into_iter().flatten().filter(|part| part["synthetic"] != true);
    let words = typed.filter_map(|part| text(part, "text")).collect::<Vec<_>>().join("\n");
    let id = text(&output["message"], "id");
    let prompt = (!words.is_empty()).then(|| AgentEvent::Prompted { text: tools::unquoted(&words), by_user });
    [AgentEvent::Started].into_iter().chain(prompt).map(|what| Fact::new(id, what)).collect()
}
