//! GitHub Copilot CLI, built from its documentation and never run. Its payloads are in camelCase through
//! its own hooks and in snake_case through Claude Code's.

mod history;

use serde_json::{Value, json};

use super::payload::{self, required, text, unkeyed};
use super::wiring::{Format, Os, Part, Site, TIMEOUT, Wiring, paths};
use super::{Agent, Decoded};
use crate::error::Result;
use crate::model::{Fact, Happening, Hearing, Intent, Reply};
use crate::shell::{FileChange, patch};

pub const AGENT: Agent = Agent {
    name: "copilot",
    aliases: &["copilot-cli"],
    shell_variables: &["COPILOT_CLI"],
    decode,
    encode,
    wiring,
    history: Some(history::FORMAT),
    ..Agent::BASE
};

const EVENTS: [&str; 7] = [
    "sessionStart",
    "userPromptSubmitted",
    "preToolUse",
    "postToolUse",
    "postToolUseFailure",
    "preCompact",
    "sessionEnd",
];

fn wiring(site: &Site) -> Wiring {
    let dir = site.dir("COPILOT_HOME", ".copilot");
    let handler = |event| {
        let line = |os| Site { os, ..site.clone() }.hook_line(event, AGENT.name);
        json!({"type": "command", "bash": line(Os::Linux), "powershell": line(Os::Windows), "timeoutSec": TIMEOUT})
    };
    let hooks = site.file(dir.join("hooks/engram.json"), ".github/hooks/engram.json");
    let mut server = site.server_with_folders();
    server["tools"] = json!(["*"]);
    Wiring {
        parts: vec![
            Part::hooks(hooks, EVENTS.map(|event| (event, handler(event))), Some(1)),
            Part::server(
                site.file(dir.join("mcp-config.json"), ".github/mcp.json"),
                Format::Json,
                "mcpServers",
                server,
            ),
        ],
        traces: vec![dir],
        instructions: paths(&[".github/copilot-instructions.md", "AGENTS.md"]),
        new_instructions: Some(".github/copilot-instructions.md"),
        sample: json!({"sessionId": "doctor", "prompt": "Check the hooks.", "toolName": "bash", "toolArgs": {"command": "true"}}),
        ..Wiring::default()
    }
}

fn decode(named: &str, input: &str) -> Result<Decoded> {
    let payload: Value = payload::parse(input)?;
    let either = |camel: &str, snake: &str| payload.get(camel).unwrap_or(&payload[snake]);
    let event = payload::lower_camel(text(&payload, "hook_event_name").unwrap_or(named));
    let arguments = payload::unpacked(either("toolArgs", "tool_input"));
    let intent = intent(either("toolName", "tool_name").as_str().unwrap_or_default(), &arguments);
    // Calls have no id.
    let key = payload.get("timestamp").map(|time| format!("{time} {arguments}"));
    let (facts, hearing) = match event.as_str() {
        "sessionStart" => (unkeyed([Happening::Started]), Hearing::Everything),
        "userPromptSubmitted" | "userPromptSubmit" => {
            let prompted = Happening::Prompted { text: required(&payload, "prompt")?.to_owned(), by_user: true };
            (vec![Fact::new(key.as_deref(), prompted)], Hearing::Nothing)
        }
        "preToolUse" => (unkeyed(intent.map(Happening::Intends)), Hearing::OnlyDenials),
        "postToolUse" => {
            let result = either("toolResult", "tool_result");
            let shown = text(result, "textResultForLlm").or(text(result, "text_result_for_llm")).unwrap_or_default();
            let what = intent.map(|intent| payload::done(intent, || ran(shown)));
            (what.map(|what| payload::with_late_advice(key.as_deref(), what)).unwrap_or_default(), Hearing::Everything)
        }
        // Context here would take exit code 2, and Engram's hook always exits 0.
        "postToolUseFailure" => {
            let command = intent.filter(|intent| matches!(intent, Intent::Run(_)));
            let what =
                command.map(|command| payload::done(command, || ran(text(&payload, "error").unwrap_or_default())));
            (what.map(|what| Fact::new(key.as_deref(), what)).into_iter().collect(), Hearing::Nothing)
        }
        "preCompact" => (unkeyed([Happening::Compacted]), Hearing::Nothing),
        "sessionEnd" => (unkeyed([Happening::Ended]), Hearing::Nothing),
        _ => (Vec::new(), Hearing::Nothing),
    };
    let session = text(&payload, "sessionId").map_or_else(|| required(&payload, "session_id"), Ok)?;
    let cwd = text(&payload, "cwd").map(Into::into);
    Ok(Decoded { can_deny: event == "preToolUse", ..Decoded::new(&event, session, cwd, facts, hearing) })
}

/// The fields of its tools are not documented, so a call without the likely ones is passed over.
pub fn intent(tool: &str, input: &Value) -> Option<Intent> {
    let file = || text(input, "path").or(text(input, "file_path"));
    Some(match tool.to_ascii_lowercase().as_str() {
        "bash" | "powershell" => Intent::Run(text(input, "command")?.to_owned()),
        "view" | "read" => Intent::Read(file()?.to_owned()),
        "edit" => Intent::Edit(vec![payload::replacement(file()?, input, "old_str", "new_str")]),
        "create" | "write" => {
            Intent::Edit(vec![FileChange::write(file()?, text(input, "file_text").unwrap_or_default())])
        }
        "apply_patch" => Intent::Edit(patch::changes(input.as_str().or(text(input, "input"))?)),
        _ => return None,
    })
}

/// The last line is `<exited with exit code 1>` or `<shellId: 0 completed with exit code 1>`.
pub fn ran(shown: &str) -> (String, Option<i32>) {
    let split = || {
        let (output, last) = shown.trim_end().strip_suffix('>')?.rsplit_once('<')?;
        Some((output.to_owned(), Some(last.rsplit_once("with exit code ")?.1.parse().ok()?)))
    };
    split().unwrap_or_else(|| (shown.to_owned(), None))
}

fn encode(_event: &str, reply: &Reply) -> String {
    match reply {
        Reply::Silent => String::new(),
        Reply::Context(text) => json!({"additionalContext": text}).to_string(),
        Reply::Deny(why) => json!({"permissionDecision": "deny", "permissionDecisionReason": why}).to_string(),
    }
}
