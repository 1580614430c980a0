//! Codex CLI.

mod approval;
pub mod history;
mod hooks;
mod rollout;
mod script;

use serde_json::json;

use super::wiring::{Approvals, Format, HookSwitch, Part, STORE_VARIABLES, Site, TIMEOUT, Wiring, paths};
use super::{Agent, claude_style};

pub const AGENT: Agent = Agent {
    name: "codex",
    session_variable: Some("CODEX_THREAD_ID"),
    shell_variables: &["CODEX_SANDBOX"],
    tested: &["0.177.3"],
    decode: hooks::decode,
    encode: claude_style::encode,
    shows_notices: true,
    wiring,
    history: Some(history::FORMAT),
    ..Agent::BASE
};

const TOOLS: &str = "Bash|apply_patch";
/// Changing an entry makes Codex ask every user to approve it again.
const EVENTS: [(&str, Option<&str>, u64); 8] = [
    ("SessionStart", None, TIMEOUT),
    ("SubagentStart", None, TIMEOUT),
    ("UserPromptSubmit", None, TIMEOUT),
    ("PreToolUse", Some(TOOLS), TIMEOUT),
    ("PostToolUse", Some(TOOLS), TIMEOUT),
    ("Stop", None, TIMEOUT),
    ("SubagentStop", None, TIMEOUT),
    // The most that Codex allows.
    ("SessionEnd", None, 3),
];
const EMBEDDING_KEYS: [&str; 2] = ["OPENAI_API_KEY", "VOYAGE_API_KEY"];
const APPROVAL: &str = "Codex skips new hooks, without a word, until you approve them. Start `codex` and trust \
    Engram's hooks in the review that it shows; `engram doctor` tells whether that is done.";

fn wiring(site: &Site) -> Wiring {
    let dir = site.dir("CODEX_HOME", ".codex");
    let events = EVENTS.map(|(event, matcher, timeout)| {
        let handler = json!({"type": "command", "command": site.hook_line(event, AGENT.name), "timeout": timeout});
        (event, claude_style::group(matcher, handler))
    });
    let mut server = site.server();
    // Hooks inherit these and servers do not, so a server could have another store, and no embeddings.
    server["env_vars"] = json!([STORE_VARIABLES.as_slice(), &EMBEDDING_KEYS].concat());
    Wiring {
        permission: None,
        parts: vec![
            Part::hooks(site.file(dir.join("hooks.json"), ".codex/hooks.json"), events, None),
            Part::server(site.file(dir.join("config.toml"), ".codex/config.toml"), Format::Toml, "mcp_servers", server),
        ],
        plugins: Some((dir.join("config.toml"), Format::Toml, "plugins")),
        approvals: Some(Approvals { file: dir.join("config.toml"), missing: approval::unapproved }),
        hook_switches: vec![HookSwitch {
            files: vec![site.project.join(".codex/config.toml"), dir.join("config.toml")],
            format: Format::Toml,
            key: "features.hooks",
            off: false.into(),
        }],
        traces: vec![dir],
        program: Some("codex"),
        instructions: paths(&["AGENTS.override.md", "AGENTS.md"]),
        new_instructions: Some("AGENTS.md"),
        note: Some(APPROVAL),
        sample: claude_style::sample(),
    }
}
