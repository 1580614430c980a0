//! Hermes Agent, built from its documentation. It gets the MCP server and the instruction block, but no hooks.

mod history;

use std::path::PathBuf;

use super::Agent;
use super::wiring::{Format, Os, Part, Site, Wiring, paths};

pub const AGENT: Agent = Agent { name: "hermes", wiring, history: Some(history::FORMAT), ..Agent::BASE };

fn wiring(site: &Site) -> Wiring {
    let usual = match site.os {
        Os::Windows => site.dir("LOCALAPPDATA", "AppData/Local").join("hermes"),
        Os::Linux | Os::Mac => site.home.join(".hermes"),
    };
    let dir = (site.var)("HERMES_HOME").map_or(usual, PathBuf::from);
    Wiring {
        parts: vec![Part::server(dir.join("config.yaml"), Format::Yaml, "mcp_servers", site.server_with_folders())],
        traces: vec![dir],
        instructions: paths(&[".hermes.md", "AGENTS.override.md", "AGENTS.md", "CLAUDE.md", ".cursorrules"]),
        new_instructions: Some("AGENTS.md"),
        ..Wiring::default()
    }
}
