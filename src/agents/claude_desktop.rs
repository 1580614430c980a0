//! Claude Desktop, built from its documentation. It gets only the MCP server.

use std::path::PathBuf;

use super::Agent;
use super::wiring::{Format, Os, Part, Site, Wiring};

pub const AGENT: Agent = Agent { name: "claude-desktop", wiring, ..Agent::BASE };

fn wiring(site: &Site) -> Wiring {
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
