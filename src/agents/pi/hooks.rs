//! The events that Engram's Pi extension passes on.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::tools;
use crate::agents::Decoded;
use crate::agents::history::calls::intent;
use crate::agents::payload::{self, required, text, unkeyed};
use crate::error::Result;
use crate::model::{AgentEvent, Fact, Intent, Visibility};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Payload {
    session_id: String,
    cwd: Option<PathBuf>,
    transcript: Option<String>,
    event: Value,
}

pub fn decode(_named: &str, input: &str) -> Result<Decoded> {
    let Payload { session_id, cwd, transcript, event } = payload::parse(input)?;
    let (name, intent) = (required(&event, "type")?, intent(text(&event, "toolName"), &event["input"]));
    let facts = match name {
        "session_start" => unkeyed([AgentEvent::Started]),
        "session_compact" => unkeyed([AgentEvent::Compacted, AgentEvent::Started]),
        "input" => {
            let by_user = event["source"] != "extension";
            unkeyed([AgentEvent::Prompted { text: required(&event, "text")?.to_owned(), by_user }])
        }
        "tool_call" => unkeyed(intent.map(AgentEvent::Intends)),
        "tool_result" => {
            let done = intent.filter(|intent| event["isError"] != true || matches!(intent, Intent::Run(_)));
            let what = done.map(|intent| payload::done(intent, || tools::ran(&event)));
            Vec::from_iter(what.map(|what| Fact::new(text(&event, "toolCallId"), what)))
        }
        "agent_settled" => {
            unkeyed([AgentEvent::Answered { text: text(&event, "answer").unwrap_or_default().to_owned() }])
        }
        "session_shutdown" if event["reason"] != "reload" => unkeyed([AgentEvent::Ended]),
        _ => Vec::new(),
    };
    let visibility =
        if matches!(name, "agent_settled" | "session_shutdown") { Visibility::Nothing } else { Visibility::Everything };
    let mut decoded = Decoded::new(name, &session_id, cwd, facts, visibility);
    decoded.observation.transcript = transcript;
    decoded.can_deny = name == "tool_call";
    Ok(decoded)
}
