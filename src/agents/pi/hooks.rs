//! The events that Engram's Pi extension passes on.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::tools;
use crate::agents::Decoded;
use crate::agents::history::calls::intent;
use crate::agents::payload::{self, required, text, unkeyed};
use crate::error::Result;
use crate::model::{Fact, Happening, Hearing, Intent};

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
        "session_start" => unkeyed([Happening::Started]),
        "session_compact" => unkeyed([Happening::Compacted, Happening::Started]),
        "input" => {
            let by_user = event["source"] != "extension";
            unkeyed([Happening::Prompted { text: required(&event, "text")?.to_owned(), by_user }])
        }
        "tool_call" => unkeyed(intent.map(Happening::Intends)),
        "tool_result" => {
            let done = intent.filter(|intent| event["isError"] != true || matches!(intent, Intent::Run(_)));
            let what = done.map(|intent| payload::done(intent, || tools::ran(&event)));
            Vec::from_iter(what.map(|what| Fact::new(text(&event, "toolCallId"), what)))
        }
        "agent_settled" => {
            unkeyed([Happening::Answered { text: text(&event, "answer").unwrap_or_default().to_owned() }])
        }
        "session_shutdown" if event["reason"] != "reload" => unkeyed([Happening::Ended]),
        _ => Vec::new(),
    };
    let hearing =
        if matches!(name, "agent_settled" | "session_shutdown") { Hearing::Nothing } else { Hearing::Everything };
    let mut decoded = Decoded::new(name, &session_id, cwd, facts, hearing);
    decoded.observation.transcript = transcript;
    decoded.can_deny = name == "tool_call";
    Ok(decoded)
}
