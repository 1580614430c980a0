//! GitHub Copilot CLI.

mod history;
mod hooks;
mod log;
mod tools;

use serde_json::json;

use super::Agent;
use super::wiring::{Format, HookSwitch, Os, Part, Site, TIMEOUT, Wiring, paths};

pub const AGENT: Agent = Agent {
    name: "copilot",
    aliases: &["copilot-cli"],
    tested: &["1.0.102"],
    session_variable: None,
    shell_variables: &["COPILOT_CLI"],
    decode: hooks::decode,
    encode: hooks::encode,
    shows_notices: false,
    wiring,
    history: Some(history::FORMAT),
    sent: Some(hooks::sent),
    borrows: &["claude-code"],
};

const EVENTS: [&str; 10] = [
    "sessionStart", "subagentStart", "userPromptSubmitted", "preToolUse", "postToolUse", "postToolUseFailure",
    "preCompact", "agentStop", "subagentStop", "sessionEnd",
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
        hook_switches: vec![HookSwitch {
            files: vec![
                site.project.join(".github/copilot/settings.local.json"),
                site.project.join(".github/copilot/settings.json"),
                dir.join("settings.json"),
                dir.join("config.json"),
            ],
            format: Format::Json,
            key: "disableAllHooks",
            off: true.into(),
        }],
        traces: vec![dir],
        program: Some("copilot"),
        instructions: paths(&[".github/copilot-instructions.md", "AGENTS.md"]),
        new_instructions: Some(".github/copilot-instructions.md"),
        sample: json!({"sessionId": "doctor", "prompt": "Check the hooks.", "toolName": "bash", "toolArgs": {"command": "true"}}),
        ..Wiring::default()
    }
}
