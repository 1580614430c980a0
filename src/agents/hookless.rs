//! Agents that get the MCP server and the instruction block, but no hooks. All are built from their documentation.

use std::path::PathBuf;

use serde_json::json;

use super::wiring::{Format, Os, Part, Site, Wiring, paths};
use super::{Agent, generic};

/// Anyone who gives one of them hooks of their own can send generic events under its name.
macro_rules! hookless {
    ($name:literal, $wiring:ident) => {
        Agent {
            name: $name,
            decode: |event, input| generic::decode($name, event, input),
            wiring: $wiring,
            ..generic::AGENT
        }
    };
}

pub const VSCODE: Agent = hookless!("vscode", vscode);
pub const CLAUDE_DESKTOP: Agent = hookless!("claude-desktop", claude_desktop);
pub const OPENCLAW: Agent = hookless!("openclaw", openclaw);
pub const HERMES: Agent = hookless!("hermes", hermes);
pub const WORKBUDDY: Agent = hookless!("workbuddy", workbuddy);

fn vscode(site: &Site) -> Wiring {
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

fn claude_desktop(site: &Site) -> Wiring {
    const NOTE: &str = "It has no instruction file and no project folder. Ask it to call engram_prepare, with your \
        repository's path as the scope.";
    let packaged = (site.os == Os::Windows).then(|| packaged_claude(site)).flatten();
    let dir = packaged.unwrap_or_else(|| site.application_dir().join("Claude"));
    let file = dir.join("claude_desktop_config.json");
    Wiring {
        parts: vec![Part::server(file, Format::Json, "mcpServers", site.server_with_folders())],
        traces: vec![dir],
        note: Some(NOTE),
        ..Wiring::default()
    }
}

/// An MSIX installation reads a private copy of the roaming folder.
fn packaged_claude(site: &Site) -> Option<PathBuf> {
    let mut packages = site.dir("LOCALAPPDATA", "AppData/Local").join("Packages").read_dir().ok()?.flatten();
    let package = packages.find(|package| package.file_name().to_string_lossy().starts_with("Claude_"))?;
    Some(package.path().join("LocalCache/Roaming/Claude"))
}

fn openclaw(site: &Site) -> Wiring {
    let dir = site.home.join(".openclaw");
    Wiring {
        parts: vec![Part::server(dir.join("openclaw.json"), Format::Json5, "mcp.servers", site.server_with_folders())],
        instructions: vec![dir.join("workspace/AGENTS.md")],
        traces: vec![dir],
        program: Some("openclaw"),
        ..Wiring::default()
    }
}

fn hermes(site: &Site) -> Wiring {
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

fn workbuddy(site: &Site) -> Wiring {
    let dir = site.home.join(".workbuddy");
    Wiring {
        parts: vec![Part::server(dir.join("mcp.json"), Format::Json, "mcpServers", site.server_with_folders())],
        traces: vec![dir],
        instructions: paths(&["AGENTS.md"]),
        new_instructions: Some("AGENTS.md"),
        ..Wiring::default()
    }
}
