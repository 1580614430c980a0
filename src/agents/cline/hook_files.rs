//! What Cline sends to hook files. The CLI and the editor extension spell it differently.

use serde_json::{Value, json};

use super::tools;
use crate::agents::Decoded;
use crate::agents::payload::{self, required, text, unkeyed};
use crate::error::Result;
use crate::model::{AgentEvent, Reply, Visibility};

/// All hook files answer alike.
pub const EVENT: &str = "hook-file";
/// What the extension makes of a result that is not a string.
const LOST_RESULT: &str = "[object Object]";

pub fn decode(payload: &Value) -> Result<Decoded> {
    let event = required(payload, "hookName")?;
    let facts = match event {
        "agent_start" | "TaskStart" | "TaskResume" => unkeyed([AgentEvent::Started]),
        "UserPromptSubmit" => {
            let prompt = required(&payload["userPromptSubmit"], "prompt")?;
            unkeyed([AgentEvent::Prompted { text: tools::typed(prompt).unwrap_or(prompt).to_owned(), by_user: true }])
        }
        "tool_call" => tools::intended(required(&payload["tool_call"], "name")?, &payload["tool_call"]["input"])?,
        "tool_result" => {
            let call = &payload["tool_result"];
            tools::completed(text(call, "id"), required(call, "name")?, &call["input"], &call["output"])?
        }
        "PreToolUse" => tools::intended(required(&payload["preToolUse"], "toolName")?, &input(&payload["preToolUse"]))?,
        "PostToolUse" if payload["postToolUse"]["success"] != false => {
            let call = &payload["postToolUse"];
            let is_lost = text(call, "result").is_some_and(|result| result.starts_with(LOST_RESULT));
            let output = if is_lost { Value::Null } else { payload::unpacked(&call["result"]) };
            tools::completed(None, required(call, "toolName")?, &input(call), &output)?
        }
        "agent_end" | "TaskComplete" => {
            unkeyed([AgentEvent::Answered { text: text(&payload["turn"], "outputText").unwrap_or_default().into() }])
        }
        _ => Vec::new(),
    };
    let is_heard = matches!(event, "tool_call" | "tool_result" | "PreToolUse" | "PostToolUse");
    let visibility = if is_heard { Visibility::Everything } else { Visibility::Nothing };
    let session = text(&payload["sessionContext"], "rootSessionId").map_or_else(|| required(payload, "taskId"), Ok)?;
    let cwd = payload["workspaceRoots"][0].as_str().map(Into::into);
    let mut decoded = Decoded { can_deny: false, ..Decoded::new(EVENT, session, cwd, facts, visibility) };
    decoded.observation.thread =
        text(payload, "parent_agent_id").and(text(payload, "agent_id")).unwrap_or_default().into();
    Ok(decoded)
}

/// The extension turns each parameter into a string. Text to be written stays text, even if it is JSON.
fn input(call: &Value) -> Value {
    let restored = |(name, value): (&String, &Value)| {
        (name.clone(), if name == "commands" || name == "files" { payload::unpacked(value) } else { value.clone() })
    };
    call["parameters"].as_object().into_iter().flatten().map(restored).collect()
}

/// `cancel` would end the whole run and tell the model nothing.
pub fn encode(_event: &str, reply: &Reply) -> String {
    match reply {
        Reply::Silent => String::new(),
        Reply::Context(text) | Reply::Deny(text) => json!({"cancel": false, "contextModification": text}).to_string(),
    }
}
