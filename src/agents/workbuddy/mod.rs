//! WorkBuddy, built from its documentation. It gets the MCP server and the instruction block, but no hooks.

mod history;

use super::Agent;
use super::wiring::{Format, Part, Site, Wiring, paths};

pub const AGENT: Agent = Agent { name: "workbuddy", wiring, history: Some(history::FORMAT), ..Agent::BASE };

fn wiring(site: &Site) -> Wiring {
    let dir = site.home.join(".workbuddy");
    Wiring {
        parts: vec![Part::server(dir.join("mcp.json"), Format::Json, "mcpServers", site.server_with_folders())],
        traces: vec![dir],
        instructions: paths(&["AGENTS.md"]),
        new_instructions: Some("AGENTS.md"),
        ..Wiring::default()
    }
}
