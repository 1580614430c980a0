//! OpenCode 1 and 2. They have no command hooks, so a plugin passes their events on.

pub mod history;
mod hooks;
mod tools;

use std::path::PathBuf;

use serde_json::json;

use super::Agent;
use super::wiring::{Format, Part, Site, Wiring, paths};

pub const AGENT: Agent = Agent {
    name: "opencode",
    tested: &["1.19.5", "2.2.5"],
    shell_variables: &["OPENCODE"],
    decode: hooks::decode,
    wiring: |site| wiring(site, AGENT.name),
    history: Some(history::FORMAT),
    ..Agent::BASE
};

const PLUGIN: &str = include_str!("../../../integrations/opencode/engram.js");

/// A fork has its own `name` in place of `opencode` in every file, folder and variable.
pub fn wiring(site: &Site, name: &'static str) -> Wiring {
    let moved = (site.var)(&format!("{}_CONFIG_DIR", name.to_uppercase()));
    let dir = moved.map_or_else(|| site.dir("XDG_CONFIG_HOME", ".config").join(name), PathBuf::from);
    let plugin = site.file(dir.join("plugins/engram.js"), &format!(".{name}/plugins/engram.js"));
    let plain = site.file(dir.join(format!("{name}.json")), &format!("{name}.json"));
    // It reads both names; use the one that the user has.
    let commented = Some(plain.with_extension("jsonc")).filter(|commented| commented.exists() && !plain.exists());
    let server = json!({"type": "local", "command": site.server_words()});
    Wiring {
        parts: vec![
            Part::plugin(plugin, PLUGIN, site, name),
            Part::server(commented.unwrap_or(plain), Format::Json, "mcp", server),
        ],
        traces: vec![dir, site.dir("XDG_DATA_HOME", ".local/share").join(name)],
        program: Some(name),
        instructions: paths(&["AGENTS.md", "CLAUDE.md"]),
        new_instructions: Some("AGENTS.md"),
        sample: json!({
            "hook": "chat.message",
            "input": {"sessionID": "doctor"},
            "output": {"parts": [{"type": "text", "text": "Check the hooks."}]},
        }),
        ..Wiring::default()
    }
}
