//! Copilot's hook events. Their fields are in camelCase through its own hooks and in snake_case through Claude Code's.

use serde_json::{Value, json};

use super::log::Log;
use super::tools;
use crate::agents::Decoded;
use crate::agents::payload::{self, required, text, unkeyed};
use crate::agents::sender::Fields;
use crate::error::Result;
use crate::model::{AgentEvent, Fact, Intent, Reply, Visibility};

/// VS Code, Qwen Code and Grok also add a time to Claude Code's fields, but each has some that Copilot lacks.
pub fn sent(fields: &Fields) -> bool {
    let is_foreign =
        ["hookEventName", "permission_mode", "tool_response", "cursor_version"].iter().any(|it| fields.has(it));
    !is_foreign
        && fields.has("timestamp")
        && fields.text("transcript_path").is_none_or(|path| path.ends_with("events.jsonl"))
}

pub fn decode(named: &str, input: &str) -> Result<Decoded> {
    let payload: Value = payload::parse(input)?;
    let either = |camel: &str, snake: &str| payload.get(camel).unwrap_or(&payload[snake]);
    let event = payload::lower_camel(text(&payload, "hook_event_name").unwrap_or(named));
    let (tool, arguments) = (
        either("toolName", "tool_name").as_str().unwrap_or_default(),
        payload::unpacked(either("toolArgs", "tool_input")),
    );
    let (subagent, transcript) =
        (either("agentId", "agent_id").as_str(), either("transcriptPath", "transcript_path").as_str());
    // Most of a subagent's events give its own id as the session's.
    let own = text(&payload, "sessionId").map_or_else(|| required(&payload, "session_id"), Ok)?;
    let session = either("parentAgentId", "parent_agent_id").as_str().filter(|_| subagent == Some(own)).unwrap_or(own);
    let log = || Log::open(session, transcript);
    // Calls have no id.
    let key = payload.get("timestamp").map(|time| format!("{time} {arguments}"));
    let answered = |text: Option<String>| unkeyed([AgentEvent::Answered { text: text.unwrap_or_default() }]);
    // The answer is seldom in the log by `agentStop`, so the next event looks again.
    let late_answer = || subagent.is_none().then(|| log().earlier_answer()).flatten().into_iter();
    let (facts, visibility) = match event.as_str() {
        "sessionStart" | "subagentStart" => (unkeyed([AgentEvent::Started]), Visibility::Everything),
        // The client wakes its model with a notice when background work ends.
        _ if text(&payload, "prompt").is_some_and(|it| it.starts_with("<system_notification>")) => {
            (Vec::new(), Visibility::Nothing)
        }
        "userPromptSubmitted" | "userPromptSubmit" => {
            let text = required(&payload, "prompt")?.to_owned();
            let prompted = Fact::new(key.as_deref(), AgentEvent::Prompted { text, by_user: subagent.is_none() });
            (late_answer().chain([prompted]).collect(), Visibility::Everything)
        }
        "preToolUse" => {
            let intended = unkeyed(tools::intent(tool, &arguments).map(AgentEvent::Intends));
            ([log().unreported_results(subagent), intended].concat(), Visibility::Everything)
        }
        "postToolUse" => {
            let result = either("toolResult", "tool_result");
            let shown = text(result, "textResultForLlm").or(text(result, "text_result_for_llm")).unwrap_or_default();
            (Vec::from_iter(tools::completed(key.as_deref(), tool, &arguments, shown)), Visibility::Everything)
        }
        "postToolUseFailure" if matches!(tools::intent(tool, &arguments), Some(Intent::Run(_))) => {
            let error = text(&payload, "error").unwrap_or_default();
            (Vec::from_iter(tools::completed(key.as_deref(), tool, &arguments, error)), Visibility::Everything)
        }
        "agentStop" | "stop" if subagent.is_none() => {
            let log = log();
            let answer = log.answer().map_or_else(|| answered(None), |answer| vec![answer]);
            ([log.unreported_results(None), answer].concat(), Visibility::Nothing)
        }
        "subagentStop" => {
            (answered(either("response", "last_assistant_message").as_str().map(str::to_owned)), Visibility::Nothing)
        }
        "preCompact" => (unkeyed([AgentEvent::Compacted]), Visibility::Nothing),
        "sessionEnd" if subagent.is_none() && payload["reason"] == "complete" => {
            (Log::await_answer(log).into_iter().chain(unkeyed([AgentEvent::Ended])).collect(), Visibility::Nothing)
        }
        "sessionEnd" if subagent.is_none() => {
            (late_answer().chain(unkeyed([AgentEvent::Ended])).collect(), Visibility::Nothing)
        }
        _ => (Vec::new(), Visibility::Nothing),
    };
    let mut decoded = Decoded::new(&event, session, text(&payload, "cwd").map(Into::into), facts, visibility);
    decoded.observation.thread = subagent.unwrap_or_default().to_owned();
    decoded.observation.transcript = transcript.map(str::to_owned);
    decoded.can_deny = event == "preToolUse";
    Ok(decoded)
}

pub fn encode(_event: &str, reply: &Reply) -> String {
    match reply {
        Reply::Silent => String::new(),
        Reply::Context(text) => json!({"additionalContext": text}).to_string(),
        Reply::Deny(why) => json!({"permissionDecision": "deny", "permissionDecisionReason": why}).to_string(),
    }
}
