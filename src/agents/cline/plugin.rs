//! The events that Engram's Cline plugin passes on.

use serde_json::Value;

use super::tools;
use crate::agents::Decoded;
use crate::agents::payload::{self, required, text, unkeyed};
use crate::error::Result;
use crate::model::{AgentEvent, Fact, Visibility};

pub fn decode(payload: &Value) -> Result<Decoded> {
    let (event, snapshot, call) = (required(payload, "hook")?, &payload["snapshot"], &payload["toolCall"]);
    let subagent = text(snapshot, "parentAgentId").and(text(snapshot, "agentId"));
    let (tool, result) = (text(call, "toolName").unwrap_or_default(), &payload["result"]);
    let facts = match event {
        "beforeRun" => prompt(snapshot, subagent.is_none()),
        "beforeTool" => tools::intended(tool, &payload["input"])?,
        "afterTool" => tools::completed(text(call, "toolCallId"), tool, &payload["input"], &result["output"])?,
        "afterRun" => unkeyed([AgentEvent::Answered { text: text(result, "outputText").unwrap_or_default().into() }]),
        _ => Vec::new(),
    };
    let session = text(payload, "sessionId").or(text(snapshot, "conversationId")).or(facts.is_empty().then_some(""));
    let session = session.ok_or_else(|| payload::malformed("`sessionId` is missing"))?;
    let visibility = if event == "afterRun" { Visibility::Nothing } else { Visibility::Everything };
    let mut decoded = Decoded::new(event, session, text(payload, "cwd").map(Into::into), facts, visibility);
    decoded.observation.thread = subagent.unwrap_or_default().to_owned();
    decoded.can_deny = event == "beforeTool";
    Ok(decoded)
}

/// There is no start event, so the briefing goes with the prompt.
fn prompt(snapshot: &Value, is_main_agent: bool) -> Vec<Fact> {
    let message = snapshot["messages"].as_array().and_then(|all| all.last()).unwrap_or(&Value::Null);
    let blocks = message["content"].as_array().into_iter().flatten().filter(|_| message["role"] == "user");
    let all = blocks.filter_map(|block| text(block, "text")).collect::<Vec<_>>().join("\n");
    let typed = tools::typed(&all);
    let prompt =
        AgentEvent::Prompted { text: typed.unwrap_or(&all).to_owned(), by_user: is_main_agent && typed.is_some() };
    let happenings = [AgentEvent::Started].into_iter().chain((!all.is_empty()).then_some(prompt));
    happenings.map(|what| Fact::new(text(message, "id"), what)).collect()
}
