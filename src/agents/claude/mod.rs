//! Claude Code.

mod background;
pub mod history;
mod hooks;
mod prompt;
pub mod refusal;
mod row;
mod schedule;

use serde_json::json;

use super::sender::Fields;
use super::wiring::{Format, HookSwitch, Os, Part, Site, TIMEOUT, Wiring, paths};
use super::{Agent, claude_style};

pub const AGENT: Agent = Agent {
    name: "claude-code",
    aliases: &["claude"],
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    shell_variables: &["CLAUDECODE"],
    tested: &["2.1.358"],
    decode: hooks::decode,
    encode: claude_style::encode,
    shows_notices: true,
    wiring,
    history: Some(history::FORMAT),
    sent: Some(sent),
    borrows: &[],
};

const TOOLS: &str = "Bash|PowerShell|Monitor|Read|Edit|MultiEdit|Write|NotebookEdit";
const TOOLS_AND_TIMERS: &str =
    "Bash|PowerShell|Monitor|Read|Edit|MultiEdit|Write|NotebookEdit|CronCreate|ScheduleWakeup";
/// Compaction is told by the `SessionStart` that follows it.
const EVENTS: [(&str, Option<&str>); 9] = [
    ("SessionStart", None),
    ("SubagentStart", None),
    ("UserPromptSubmit", None),
    ("PreToolUse", Some(TOOLS)),
    ("PostToolUse", Some(TOOLS_AND_TIMERS)),
    ("PostToolUseFailure", Some("Bash|PowerShell")),
    ("Stop", None),
    ("SubagentStop", None),
    ("SessionEnd", None),
];

/// Those that imitate its payloads add a time or a version of their own, or spell the fields in camelCase.
fn sent(fields: &Fields) -> bool {
    let is_marked = fields.has("timestamp") || fields.has("cursor_version") || fields.has("hookEventName");
    !is_marked || fields.text("transcript_path").is_some_and(|path| path.contains(".claude"))
}

fn wiring(site: &Site) -> Wiring {
    let dir = site.dir("CLAUDE_CONFIG_DIR", ".claude");
    let state = site.dir("CLAUDE_CONFIG_DIR", "").join(".claude.json");
    let handler = |event| match (site.os, site.hook_words(event, AGENT.name)) {
        // Which shell it has on Windows depends on the installation, and with `args` it needs none.
        (Os::Windows, words) => {
            json!({"type": "command", "command": words.first(), "args": words.get(1..), "timeout": TIMEOUT})
        }
        _ => json!({"type": "command", "command": site.hook_line(event, AGENT.name), "timeout": TIMEOUT}),
    };
    let events = EVENTS.map(|(event, matcher)| (event, claude_style::group(matcher, handler(event))));
    Wiring {
        parts: vec![
            // Unlike the project's `settings.json`, this one also applies when started in a subdirectory.
            Part::hooks(site.file(dir.join("settings.json"), ".claude/settings.local.json"), events, None),
            Part::server(site.file(state.clone(), ".mcp.json"), Format::Json, "mcpServers", site.server()),
        ],
        permission: Some(Part::permission(
            site.file(dir.join("settings.json"), ".claude/settings.local.json"),
            "permissions.allow",
            "mcp__engram__engram_remember",
        )),
        plugins: Some((dir.join("settings.json"), Format::Json, "enabledPlugins")),
        hook_switches: vec![HookSwitch {
            files: vec![
                site.project.join(".claude/settings.local.json"),
                site.project.join(".claude/settings.json"),
                dir.join("settings.json"),
            ],
            format: Format::Json,
            key: "disableAllHooks",
            off: true.into(),
        }],
        traces: vec![dir, state],
        program: Some("claude"),
        instructions: paths(&["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"]),
        new_instructions: Some("CLAUDE.md"),
        sample: claude_style::sample(),
        ..Wiring::default()
    }
}
