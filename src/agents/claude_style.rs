//! The hook contract that Claude Code defined and Codex follows: the events that both send alike, and the reply.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Decoded, payload};
use crate::error::Result;
use crate::model::{AgentEvent, Fact, Observation, Reply, Visibility};

const EVENTS: [&str; 10] = [
    "SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure",
    "PreCompact", "Stop", "SubagentStop", "SessionEnd",
];

#[derive(Deserialize)]
pub struct Payload {
    pub session_id: String,
    pub hook_event_name: Option<String>,
    pub transcript_path: Option<String>,
    pub cwd: Option<PathBuf>,
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
    pub source: Option<String>,
    pub permission_mode: Option<String>,
    pub prompt: Option<String>,
    /// Qwen Code gives this only for what the user typed.
    pub submitted_prompt: Option<String>,
    pub prompt_id: Option<String>,
    pub turn_id: Option<String>,
    pub tool_name: Option<String>,
    pub tool_use_id: Option<String>,
    #[serde(default)]
    pub tool_input: Value,
    #[serde(default)]
    pub tool_response: Value,
    pub error: Option<String>,
    pub is_interrupt: Option<bool>,
    pub stop_hook_active: Option<bool>,
    pub last_assistant_message: Option<String>,
    #[serde(default)]
    pub session_crons: Value,
}

impl Payload {
    /// The payload's own word for its event, else the command line's in any spelling, such as `session-start`.
    pub fn event(&self, named: &str) -> Result<String> {
        let known = EVENTS.into_iter().find(|event| event.eq_ignore_ascii_case(&named.replace(['-', '_'], "")));
        let event = self.hook_event_name.as_deref().or(known);
        event.map(str::to_owned).ok_or_else(|| payload::malformed(&format!("`{named}` is not a hook event")))
    }

    pub fn tool(&self) -> Result<&str> {
        self.tool_name.as_deref().ok_or_else(|| payload::malformed("`tool_name` is missing"))
    }

    pub fn tool_fact(&self, what: Option<AgentEvent>) -> Vec<Fact> {
        what.map(|what| Fact::new(self.tool_use_id.as_deref(), what)).into_iter().collect()
    }

    /// A subagent's prompt is never the user's.
    pub fn prompt_fact(&self, by_user: bool) -> Result<Fact> {
        let text = self.prompt.clone().ok_or_else(|| payload::malformed("`prompt` is missing"))?;
        let key = self.prompt_id.as_ref().or(self.turn_id.as_ref()).map(|turn| payload::prompt_key(turn, &text));
        Ok(Fact::new(key.as_deref(), AgentEvent::Prompted { text, by_user: by_user && self.agent_id.is_none() }))
    }

    /// The facts of every event that is not about a tool.
    pub fn lifecycle_facts(&self, event: &str) -> Result<Vec<Fact>> {
        let unkeyed = |what| Fact::new(None, what);
        Ok(match event {
            "SessionStart" if self.source.as_deref() == Some("compact") => {
                vec![unkeyed(AgentEvent::Compacted), unkeyed(AgentEvent::Started)]
            }
            "SessionStart" | "SubagentStart" => vec![unkeyed(AgentEvent::Started)],
            "UserPromptSubmit" => {
                vec![self.prompt_fact(true)?]
            }
            // Compaction reports its summary as the stop of a subagent without a type.
            "SubagentStop" if self.agent_type.as_deref() == Some("") => Vec::new(),
            "Stop" | "SubagentStop" => {
                vec![unkeyed(AgentEvent::Answered { text: self.last_assistant_message.clone().unwrap_or_default() })]
            }
            "PreCompact" => vec![unkeyed(AgentEvent::Compacted)],
            "SessionEnd" => vec![unkeyed(AgentEvent::Ended)],
            _ => Vec::new(),
        })
    }

    pub fn decoded(self, event: String, facts: Vec<Fact>) -> Decoded {
        let visibility = match event.as_str() {
            "Stop" if self.stop_hook_active != Some(true) => Visibility::OnlyDenials,
            "Stop" | "SubagentStop" | "PreCompact" | "SessionEnd" => Visibility::Nothing,
            _ => Visibility::Everything,
        };
        let (session, thread) = (self.session_id, self.agent_id.unwrap_or_default());
        let observation = Observation {
            shows_notices: false,
            // In the other modes the user is not there to be asked, or has told the client never to ask.
            can_ask: matches!(self.permission_mode.as_deref(), None | Some("default" | "acceptEdits" | "plan")),
            agent: String::new(),
            session,
            thread,
            cwd: self.cwd,
            transcript: self.transcript_path,
            facts,
            visibility,
        };
        Decoded { event, observation, can_deny: true }
    }
}

/// Codex rejects any key that it does not know, and an `allow` would skip the user's own permission check.
pub fn encode(event: &str, reply: &Reply) -> String {
    let envelope = match (event, reply) {
        (_, Reply::Silent) => return String::new(),
        ("SessionStart" | "UserPromptSubmit", Reply::Context(text) | Reply::Deny(text)) => return text.clone(),
        ("PreToolUse", Reply::Deny(reason)) => {
            json!({"hookSpecificOutput": {"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason}})
        }
        ("Stop", Reply::Deny(reason)) => json!({"decision": "block", "reason": reason}),
        // A block after a tool would cost the agent its result, and the tool has run anyway.
        (_, Reply::Context(text) | Reply::Deny(text)) => {
            json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
        }
    };
    envelope.to_string()
}

/// Has the client ask its user before the call.
pub fn ask(question: &str) -> String {
    let output =
        json!({"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": question});
    json!({"hookSpecificOutput": output}).to_string()
}

/// Adds a line for the user to a hook's output. Plain text has no room for one, so it goes into an envelope.
pub fn with_notice(event: &str, output: &str, notice: &str) -> String {
    let mut envelope = match serde_json::from_str(output) {
        Ok(Value::Object(envelope)) => envelope.into(),
        _ if output.is_empty() => json!({}),
        _ => json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": output}}),
    };
    envelope["systemMessage"] = notice.into();
    envelope.to_string()
}

/// An item of an event's list in a hooks file.
pub fn group(matcher: Option<&str>, handler: Value) -> Value {
    match matcher {
        Some(matcher) => json!({"matcher": matcher, "hooks": [handler]}),
        None => json!({"hooks": [handler]}),
    }
}

pub fn sample() -> Value {
    json!({
        "session_id": "doctor", "prompt": "Check the hooks.",
        "tool_name": "Bash", "tool_input": {"command": "true"}, "tool_response": "", "error": "Exit code 1",
    })
}
