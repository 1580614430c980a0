//! Gemini's hook events and replies.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::tools;
use crate::agents::Decoded;
use crate::agents::payload::{self, text, unkeyed};
use crate::error::Result;
use crate::model::{AgentEvent, Fact, Reply, Visibility};

#[derive(Deserialize)]
struct Payload {
    session_id: String,
    hook_event_name: Option<String>,
    transcript_path: Option<String>,
    #[serde(default)]
    cwd: PathBuf,
    timestamp: Option<String>,
    prompt: Option<String>,
    prompt_response: Option<String>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_response: Value,
}

pub fn decode(named: &str, input: &str) -> Result<Decoded> {
    let payload: Payload = payload::parse(input)?;
    let (event, arguments) = (payload.hook_event_name.as_deref().unwrap_or(named), &payload.tool_input);
    let tool = || payload.tool_name.as_deref().ok_or_else(|| payload::malformed("`tool_name` is missing"));
    // Calls have no id, and parallel ones can share their time.
    let key = payload.timestamp.as_ref().map(|time| format!("{time} {arguments}"));
    let (facts, visibility) = match event {
        "SessionStart" => (unkeyed([AgentEvent::Started]), Visibility::Everything),
        "BeforeAgent" => {
            let prompt = payload.prompt.as_deref().ok_or_else(|| payload::malformed("`prompt` is missing"))?;
            let prompted = AgentEvent::Prompted { text: tools::typed(prompt).to_owned(), by_user: true };
            (vec![Fact::new(key.as_deref(), prompted)], Visibility::Everything)
        }
        "BeforeTool" => (unkeyed(tools::intent(tool()?, arguments)?.map(AgentEvent::Intends)), Visibility::OnlyDenials),
        "AfterTool" if payload.tool_response["error"].is_null() => {
            let shown = text(&payload.tool_response, "llmContent").unwrap_or_default();
            let result = tools::completed(tool()?, arguments, shown)?;
            (
                result.map(|what| payload::with_late_advice(key.as_deref(), what)).unwrap_or_default(),
                Visibility::Everything,
            )
        }
        "AfterAgent" => {
            (unkeyed([AgentEvent::Answered { text: payload.prompt_response.unwrap_or_default() }]), Visibility::Nothing)
        }
        "SessionEnd" => (unkeyed([AgentEvent::Ended]), Visibility::Nothing),
        _ => (Vec::new(), Visibility::Nothing),
    };
    let cwd = payload.cwd.join(text(arguments, "dir_path").unwrap_or_default());
    let mut decoded = Decoded::new(event, &payload.session_id, Some(cwd), facts, visibility);
    decoded.observation.transcript = payload.transcript_path;
    decoded.can_deny = event == "BeforeTool";
    Ok(decoded)
}

/// Plain text would be shown to the user and never reach the model.
pub fn encode(event: &str, reply: &Reply) -> String {
    match reply {
        Reply::Silent => String::new(),
        Reply::Deny(reason) => json!({"decision": "deny", "reason": reason}).to_string(),
        Reply::Context(text) => {
            json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}).to_string()
        }
    }
}
