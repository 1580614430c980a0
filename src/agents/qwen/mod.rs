//! Qwen Code. Its hooks follow Claude Code's contract, and its tools descend from Gemini's.

mod history;
mod hooks;
mod tools;

use serde_json::json;

use super::wiring::{Format, HookSwitch, Os, Part, Site, TIMEOUT, Wiring, paths};
use super::{Agent, claude_style};

pub const AGENT: Agent = Agent {
    name: "qwen",
    aliases: &["qwen-code"],
    tested: &["0.24.4"],
    session_variable: Some("QWEN_CODE_SESSION_ID"),
    shell_variables: &["QWEN_CODE"],
    decode: hooks::decode,
    encode: claude_style::encode,
    shows_notices: true,
    wiring,
    history: Some(history::FORMAT),
    ..Agent::BASE
};

const TOOLS: &str = "^(run_shell_command|monitor|read_file|edit|write_file)$";
/// A subagent hears nothing from `SubagentStart`, and compaction is told by the `SessionStart` that follows it.
const EVENTS: [(&str, Option<&str>); 8] = [
    ("SessionStart", None),
    ("UserPromptSubmit", None),
    ("PreToolUse", Some(TOOLS)),
    ("PostToolUse", Some(TOOLS)),
    ("PostToolUseFailure", Some("^run_shell_command$")),
    ("Stop", None),
    ("SubagentStop", None),
    ("SessionEnd", None),
];

fn wiring(site: &Site) -> Wiring {
    let dir = site.dir("QWEN_HOME", ".qwen");
    let file = site.file(dir.join("settings.json"), ".qwen/settings.json");
    let events = EVENTS.map(|(event, matcher)| {
        let command = site.quiet_hook_line(event, AGENT.name);
        let mut handler = json!({"name": "engram", "type": "command", "command": command, "timeout": TIMEOUT});
        if site.os == Os::Windows {
            handler["shell"] = json!("powershell");
        }
        (event, claude_style::group(matcher, handler))
    });
    Wiring {
        parts: vec![
            Part::hooks(file.clone(), events, None),
            Part::server(file, Format::Json, "mcpServers", site.server()),
        ],
        hook_switches: vec![HookSwitch {
            files: vec![site.project.join(".qwen/settings.json"), dir.join("settings.json")],
            format: Format::Json,
            key: "disableAllHooks",
            off: true.into(),
        }],
        traces: vec![dir],
        program: Some("qwen"),
        instructions: paths(&["AGENTS.md", "QWEN.md"]),
        new_instructions: Some("AGENTS.md"),
        sample: claude_style::sample(),
        ..Wiring::default()
    }
}
