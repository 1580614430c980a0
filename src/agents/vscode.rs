//! VS Code, built from its documentation. It gets the MCP server and the instruction block, but no hooks.

use serde_json::json;

use super::Agent;
use super::wiring::{Format, Part, Site, Wiring, paths};

pub const AGENT: Agent = Agent { name: "vscode", wiring, ..Agent::BASE };

fn wiring(site: &Site) -> Wiring {
    let dir = site.application_dir().join("Code/User");
    let mut server = site.server_with_folders();
    server["type"] = json!("stdio");
    Wiring {
        parts: vec![Part::server(site.file(dir.join("mcp.json"), ".vscode/mcp.json"), Format::Json, "servers", server)],
        traces: vec![dir],
        instructions: paths(&[".github/copilot-instructions.md", "AGENTS.md"]),
        new_instructions: Some(".github/copilot-instructions.md"),
        ..Wiring::default()
    }
}
