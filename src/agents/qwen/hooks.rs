//! Qwen Code's hook events.

use super::tools;
use crate::agents::Decoded;
use crate::agents::claude_style::Payload;
use crate::agents::history::files::prose;
use crate::agents::payload::{self, text};
use crate::error::Result;
use crate::model::{AgentEvent, Visibility};

pub fn decode(named: &str, input: &str) -> Result<Decoded> {
    let mut payload: Payload = payload::parse(input)?;
    let event = payload.event(named)?;
    if let Some(folder) = text(&payload.tool_input, "directory") {
        payload.cwd = Some(payload.cwd.unwrap_or_default().join(folder));
    }
    let facts = match event.as_str() {
        "PreToolUse" => {
            payload.tool_fact(tools::intent(payload.tool()?, &payload.tool_input)?.map(AgentEvent::Intends))
        }
        "PostToolUse" | "PostToolUseFailure" => {
            let shown = payload.error.clone().unwrap_or_else(|| prose(&payload.tool_response["llmContent"]));
            let result = tools::completed(payload.tool()?, &payload.tool_input, &shown, payload.error.is_some())?;
            result.map(|what| payload::with_late_advice(payload.tool_use_id.as_deref(), what)).unwrap_or_default()
        }
        // It fires before every request to the model, with no text after a tool.
        "UserPromptSubmit" if payload.prompt.as_deref() == Some("") => Vec::new(),
        "UserPromptSubmit" => {
            let is_typed = payload.submitted_prompt.is_some();
            payload.prompt = payload.submitted_prompt.take().or(payload.prompt);
            vec![payload.prompt_fact(is_typed)?]
        }
        event => payload.lifecycle_facts(event)?,
    };
    let mut decoded = payload.decoded(event, facts);
    if decoded.event == "PreToolUse" {
        decoded.observation.visibility = Visibility::OnlyDenials;
    }
    Ok(decoded)
}
