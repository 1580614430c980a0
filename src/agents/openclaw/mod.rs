//! OpenClaw, built from its documentation. It gets the MCP server and the instruction block, but no hooks.

mod history;

use super::Agent;
use super::wiring::{Format, Part, Site, Wiring};

pub const AGENT: Agent = Agent { name: "openclaw", wiring, history: Some(history::FORMAT), ..Agent::BASE };

fn wiring(site: &Site) -> Wiring {
    let dir = site.home.join(".openclaw");
    Wiring {
        parts: vec![Part::server(dir.join("openclaw.json"), Format::Json5, "mcp.servers", site.server_with_folders())],
        instructions: vec![dir.join("workspace/AGENTS.md")],
        traces: vec![dir],
        program: Some("openclaw"),
        ..Wiring::default()
    }
}
