//! Pi. It has no command hooks, so an extension passes its events on.

pub mod history;
mod hooks;
mod tools;

use serde_json::json;

use super::Agent;
use super::wiring::{Format, Part, Site, Wiring, paths};

pub const AGENT: Agent = Agent {
    name: "pi",
    tested: &["1.10.0"],
    session_variable: Some("PI_SESSION_ID"),
    shell_variables: &["PI_CODING_AGENT"],
    decode: hooks::decode,
    wiring,
    history: Some(history::FORMAT),
    ..Agent::BASE
};

const EXTENSION: &str = include_str!("../../../integrations/pi/engram.js");

fn wiring(site: &Site) -> Wiring {
    let dir = site.dir("PI_CODING_AGENT_DIR", ".pi/agent");
    let extension = site.file(dir.join("extensions/engram.js"), ".pi/extensions/engram.js");
    let mut server = site.server_with_folders();
    // Otherwise the model can reach the tools only from a script.
    server["exposure"] = json!("direct");
    Wiring {
        parts: vec![
            Part::plugin(extension, EXTENSION, site, AGENT.name),
            Part::server(site.file(dir.join("mcp.json"), ".pi/mcp.json"), Format::Json, "mcpServers", server),
        ],
        traces: vec![dir],
        program: Some("pi"),
        instructions: paths(&["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"]),
        new_instructions: Some("AGENTS.md"),
        sample: json!({"sessionId": "doctor", "event": {"type": "input", "text": "Check the hooks."}}),
        ..Wiring::default()
    }
}
