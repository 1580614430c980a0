//! OpenCode. It has no command hooks, so a plugin passes its events on.

mod history;
mod hooks;
mod tools;

use serde_json::json;

use super::wiring::{Format, Part, Site, Wiring, paths};
use super::{Agent, generic};

pub const AGENT: Agent = Agent {
    name: "opencode",
    shell_variables: &["OPENCODE"],
    decode: hooks::decode,
    encode: generic::encode,
    wiring,
    history: Some(history::FORMAT),
    ..Agent::BASE
};

const PLUGIN: &str = include_str!("../../../integrations/opencode/engram.js");

fn wiring(site: &Site) -> Wiring {
    let dir = site.dir("XDG_CONFIG_HOME", ".config").join("opencode");
    let plugin = site.file(dir.join("plugins/engram.js"), ".opencode/plugins/engram.js");
    let plain = site.file(dir.join("opencode.json"), "opencode.json");
    // It reads both names; use the one that the user has.
    let commented = Some(plain.with_extension("jsonc")).filter(|commented| commented.exists() && !plain.exists());
    let server = json!({"type": "local", "command": site.server_words()});
    Wiring {
        parts: vec![
            Part::plugin(plugin, PLUGIN, site, AGENT.name),
            Part::server(commented.unwrap_or(plain), Format::Json, "mcp", server),
        ],
        traces: vec![dir, site.dir("XDG_DATA_HOME", ".local/share").join("opencode")],
        program: Some("opencode"),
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
