//! The events that Engram's OpenCode plugin passes on: a hook's name with its two arguments.
//! The plugin gives the events of version 2 the names and the shape that they have in version 1.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::tools;
use crate::agents::Decoded;
use crate::agents::payload::{self, required, text, unkeyed};
use crate::error::Result;
use crate::model::{Fact, Happening, Hearing};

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
        "tool.execute.before" => unkeyed(tools::intent(required(about, "tool")?, arguments)?.map(Happening::Intends)),
        "tool.execute.after" => {
            Vec::from_iter(tools::completed(text(about, "callID"), required(about, "tool")?, arguments, &output)?)
        }
        "shell.finished" => Vec::from_iter(tools::finished(&output)),
        "session.compacted" => unkeyed([Happening::Compacted, Happening::Started]),
        "session.idle" => unkeyed([Happening::Answered { text: answer.unwrap_or_default() }]),
        _ => Vec::new(),
    };
    let own = if facts.is_empty() { "" } else { required(about, "sessionID")? };
    let cwd = directory.unwrap_or_default().join(text(arguments, "workdir").unwrap_or_default());
    let hearing = if event == "session.idle" { Hearing::Nothing } else { Hearing::Everything };
    let mut decoded = Decoded::new(event, root.as_deref().unwrap_or(own), Some(cwd), facts, hearing);
    decoded.observation.thread = root.map(|_| own.to_owned()).unwrap_or_default();
    decoded.can_deny = event == "tool.execute.before";
    Ok(decoded)
}

/// A message is the only way to the model, so the start briefing goes with it.
fn prompt(output: &Value, by_user: bool) -> Vec<Fact> {
    let typed = output["parts"].as_array().into_iter().flatten().filter(|part| part["synthetic"] != true);
    let words = typed.filter_map(|part| text(part, "text")).collect::<Vec<_>>().join("\n");
    let id = text(&output["message"], "id");
    let prompt = (!words.is_empty()).then(|| Happening::Prompted { text: tools::unquoted(&words), by_user });
    [Happening::Started].into_iter().chain(prompt).map(|what| Fact::new(id, what)).collect()
}
