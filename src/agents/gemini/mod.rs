//! Gemini CLI.

mod history;
mod hooks;
mod tools;

use serde_json::json;

use super::wiring::{Format, HookSwitch, Part, Site, TIMEOUT, Wiring, paths};
use super::{Agent, claude_style};

pub const AGENT: Agent = Agent {
    name: "gemini",
    aliases: &["gemini-cli"],
    shell_variables: &["GEMINI_CLI"],
    tested: &["0.72.0"],
    decode: hooks::decode,
    encode: hooks::encode,
    shows_notices: true,
    wiring,
    history: Some(history::FORMAT),
    ..Agent::BASE
};

const TOOLS: &str = "^(run_shell_command|read_file|replace|write_file)$";
/// `PreCompress` is of no use: it fires before every request, whether or not anything is compacted.
const EVENTS: [(&str, Option<&str>); 6] = [
    ("SessionStart", None),
    ("BeforeAgent", None),
    ("BeforeTool", Some(TOOLS)),
    ("AfterTool", Some(TOOLS)),
    ("AfterAgent", None),
    ("SessionEnd", None),
];

fn wiring(site: &Site) -> Wiring {
    let dir = site.dir("GEMINI_CLI_HOME", "").join(".gemini");
    let file = site.file(dir.join("settings.json"), ".gemini/settings.json");
    let events = EVENTS.map(|(event, matcher)| {
        // It shows stderr to the user when stdout is empty, as it is once Engram has been removed.
        let command = site.quiet_hook_line(event, AGENT.name);
        let handler = json!({"name": "engram", "type": "command", "command": command, "timeout": TIMEOUT * 1000});
        (event, claude_style::group(matcher, handler))
    });
    let settings = [site.project.join(".gemini/settings.json"), dir.join("settings.json")];
    let switch = |key, off| HookSwitch { files: settings.to_vec(), format: Format::Json, key, off };
    Wiring {
        parts: vec![
            Part::hooks(file.clone(), events, None),
            Part::server(file, Format::Json, "mcpServers", site.server()),
        ],
        hook_switches: vec![
            switch("hooksConfig.enabled", false.into()),
            switch("hooksConfig.disabled", "engram".into()),
        ],
        traces: vec![dir],
        program: Some("gemini"),
        instructions: paths(&["GEMINI.md"]),
        new_instructions: Some("GEMINI.md"),
        note: Some("It runs hooks and servers only in folders that you have trusted."),
        sample: json!({
            "session_id": "doctor", "prompt": "Check the hooks.", "tool_name": "run_shell_command",
            "tool_input": {"command": "true"}, "tool_response": {"llmContent": "Output: (empty)"},
        }),
        ..Wiring::default()
    }
}
