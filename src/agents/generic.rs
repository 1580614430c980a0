//! Engram's own event format, by which any tool can join. `docs/agents/generic.md` is its contract.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::{Decoded, payload};
use crate::error::Result;
use crate::model::{AgentEvent, Fact, Intent, Reply, Visibility};
use crate::shell::FileChange;

#[derive(Deserialize)]
struct Event {
    session_id: String,
    agent: Option<String>,
    subagent_id: Option<String>,
    cwd: Option<PathBuf>,
    id: Option<String>,
    text: Option<String>,
    command: Option<String>,
    #[serde(default)]
    output: String,
    exit_code: Option<i32>,
    path: Option<String>,
    old_text: Option<String>,
    new_text: Option<String>,
}

impl Event {
    fn intent(&self) -> Result<Intent> {
        Ok(match (&self.command, &self.path, &self.old_text, &self.new_text) {
            (Some(command), ..) => Intent::Run(command.clone()),
            (_, Some(path), None, None) => Intent::Read(path.clone()),
            (_, Some(path), None, Some(new)) => Intent::Edit(vec![FileChange::write(path, new)]),
            (_, Some(path), Some(old), new) => {
                Intent::Edit(vec![FileChange::replace(path, old, new.as_deref().unwrap_or_default())])
            }
            (None, None, ..) => return Err(payload::malformed("a tool event needs `command` or `path`")),
        })
    }
}

pub fn decode(name: &str, input: &str) -> Result<Decoded> {
    let event: Event = payload::parse(input)?;
    let text = || event.text.clone().ok_or_else(|| payload::malformed("`text` is missing"));
    let (what, visibility) = match name {
        "start" => (AgentEvent::Started, Visibility::Everything),
        "prompt" => {
            (AgentEvent::Prompted { text: text()?, by_user: event.subagent_id.is_none() }, Visibility::Everything)
        }
        "before-tool" => (AgentEvent::Intends(event.intent()?), Visibility::Everything),
        "after-tool" => {
            (payload::done(event.intent()?, || (event.output.clone(), event.exit_code)), Visibility::Everything)
        }
        "compact" => (AgentEvent::Compacted, Visibility::Nothing),
        "stop" => (AgentEvent::Answered { text: text().unwrap_or_default() }, Visibility::Nothing),
        "end" => (AgentEvent::Ended, Visibility::Nothing),
        _ => {
            let known = "start, prompt, before-tool, after-tool, compact, stop, end";
            return Err(payload::malformed(&format!("`{name}` is not one of the events {known}")));
        }
    };
    let facts = vec![Fact::new(event.id.as_deref(), what)];
    let mut decoded = Decoded::new(name, &event.session_id, event.cwd, facts, visibility);
    decoded.observation.agent = event.agent.unwrap_or_default();
    decoded.observation.thread = event.subagent_id.unwrap_or_default();
    decoded.can_deny = name == "before-tool";
    Ok(decoded)
}

/// Engram's JavaScript plugins read this too.
pub fn encode(_event: &str, reply: &Reply) -> String {
    match reply {
        Reply::Silent => String::new(),
        Reply::Context(text) => json!({"context": text}).to_string(),
        Reply::Deny(reason) => json!({"deny": reason}).to_string(),
    }
}
