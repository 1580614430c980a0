//! Cursor, built from its documentation and the hook runtime in its SDK, and never run.

use serde_json::{Value, json};

use super::payload::{self, INTERRUPTED, required, text, unkeyed};
use super::wiring::{Format, Part, Site, TIMEOUT, WORKSPACE_VARIABLE, Wiring, paths};
use super::{Agent, Decoded};
use crate::error::Result;
use crate::model::{AgentEvent, Fact, Intent, Reply, Visibility};
use crate::shell::FileChange;
use crate::text::path;

pub const AGENT: Agent = Agent {
    name: "cursor",
    shell_variables: &["CURSOR_AGENT"],
    decode,
    encode,
    wiring,
    sent: Some(|fields| fields.has("cursor_version") || fields.has("conversation_id")),
    borrows: &["claude-code"],
    ..Agent::BASE
};

const EVENTS: [&str; 9] = [
    "sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure", "afterFileEdit",
    "afterAgentResponse", "preCompact", "sessionEnd",
];

fn wiring(site: &Site) -> Wiring {
    let dir = site.home.join(".cursor");
    let events =
        EVENTS.map(|event| (event, json!({"command": site.piped_hook_line(event, AGENT.name), "timeout": TIMEOUT})));
    let servers = site.file(dir.join("mcp.json"), ".cursor/mcp.json");
    let mut server = site.server_with_folders();
    server["env"][WORKSPACE_VARIABLE] = json!("${workspaceFolder}");
    Wiring {
        parts: vec![
            Part::hooks(site.file(dir.join("hooks.json"), ".cursor/hooks.json"), events, Some(1)),
            Part::server(servers, Format::Json, "mcpServers", server),
        ],
        traces: vec![dir],
        program: Some("cursor-agent"),
        instructions: paths(&["AGENTS.md"]),
        new_instructions: Some("AGENTS.md"),
        sample: json!({
            "conversation_id": "doctor", "prompt": "Check the hooks.", "file_path": "doctor.txt",
            "tool_name": "Shell", "tool_input": {"command": "true"},
        }),
        ..Wiring::default()
    }
}

fn decode(named: &str, input: &str) -> Result<Decoded> {
    let payload: Value = payload::parse(input)?;
    let event = payload::lower_camel(text(&payload, "hook_event_name").unwrap_or(named));
    let (arguments, key) = (payload::unpacked(&payload["tool_input"]), text(&payload, "tool_use_id"));
    let intent = || intent(required(&payload, "tool_name")?, &arguments);
    let (facts, visibility) = match event.as_str() {
        "sessionStart" => (unkeyed([AgentEvent::Started]), Visibility::Everything),
        "beforeSubmitPrompt" | "userPromptSubmit" => {
            let prompted = AgentEvent::Prompted { text: required(&payload, "prompt")?.to_owned(), by_user: true };
            (unkeyed([prompted]), Visibility::Everything)
        }
        "preToolUse" => (unkeyed(intent()?.map(AgentEvent::Intends)), Visibility::Everything),
        "postToolUse" => {
            // `afterFileEdit` records an edit, with its old and new text. Claude Code's hooks never get that event.
            let done = intent()?.filter(|intent| !matches!(intent, Intent::Edit(_)) || named != event);
            let fact = done.map(|intent| Fact::new(key, payload::done(intent, || ran(&payload))));
            (fact.into_iter().collect(), Visibility::Everything)
        }
        "postToolUseFailure" => {
            let command = intent()?.filter(|intent| matches!(intent, Intent::Run(_)));
            let fact = command.map(|command| Fact::new(key, payload::done(command, || failed(&payload))));
            (fact.into_iter().collect(), Visibility::Everything)
        }
        "afterFileEdit" => {
            let (file, edits) = (required(&payload, "file_path")?, payload["edits"].as_array().into_iter().flatten());
            let changes = edits.map(|edit| payload::replacement(file, edit, "old_string", "new_string")).collect();
            (unkeyed([AgentEvent::Edited(changes)]), Visibility::Nothing)
        }
        "afterAgentResponse" => (
            unkeyed(text(&payload, "text").map(|text| AgentEvent::Answered { text: text.into() })),
            Visibility::Nothing,
        ),
        "preCompact" => (unkeyed([AgentEvent::Compacted]), Visibility::Nothing),
        "sessionEnd" => (unkeyed([AgentEvent::Ended]), Visibility::Nothing),
        _ => (Vec::new(), Visibility::Nothing),
    };
    // User-wide hooks start in Cursor's own folder, not in the project.
    let root = path::of_url(payload["workspace_roots"][0].as_str().unwrap_or_default());
    let cwd = root.join(text(&arguments, "working_directory").or(text(&payload, "cwd")).unwrap_or_default());
    let session = text(&payload, "conversation_id").map_or_else(|| required(&payload, "session_id"), Ok)?;
    Ok(Decoded { can_deny: event == "preToolUse", ..Decoded::new(&event, session, Some(cwd), facts, visibility) })
}

/// The fields of its file tools are not documented, so a call without the likely ones is passed over.
fn intent(tool: &str, input: &Value) -> Result<Option<Intent>> {
    let file = text(input, "file_path").or(text(input, "path"));
    Ok(match tool {
        "Shell" => Some(Intent::Run(required(input, "command")?.to_owned())),
        "Read" => file.map(|file| Intent::Read(file.to_owned())),
        "Write" => file.map(|file| match text(input, "content") {
            Some(content) => Intent::Edit(vec![FileChange::write(file, content)]),
            None => Intent::Edit(vec![payload::replacement(file, input, "old_string", "new_string")]),
        }),
        _ => None,
    })
}

fn ran(payload: &Value) -> (String, Option<i32>) {
    let result = payload::unpacked(&payload["tool_output"]);
    let streams = [result.as_str(), text(&result, "output"), text(&result, "stdout"), text(&result, "stderr")];
    (streams.into_iter().flatten().collect::<Vec<_>>().join("\n"), payload::exit_code(&result["exitCode"]))
}

fn failed(payload: &Value) -> (String, Option<i32>) {
    if payload["is_interrupt"] == true || text(payload, "failure_type").is_some_and(|kind| kind != "error") {
        return (String::new(), Some(INTERRUPTED));
    }
    (text(payload, "error_message").unwrap_or_default().to_owned(), Some(1))
}

fn encode(_event: &str, reply: &Reply) -> String {
    match reply {
        // It counts a hook that prints nothing as failed.
        Reply::Silent => "{}".to_owned(),
        Reply::Context(text) => json!({"additional_context": text}).to_string(),
        Reply::Deny(why) => json!({"permission": "deny", "user_message": why, "agent_message": why}).to_string(),
    }
}
