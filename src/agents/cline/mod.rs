//! Cline's CLI. Only a plugin sees the prompt and can stop one call, so it gets one instead of hook files.

pub mod extension;
mod history;
mod hook_files;
mod plugin;
mod tools;

use std::path::PathBuf;

use serde_json::{Value, json};

use super::wiring::{Format, Part, Site, Wiring, paths};
use super::{Agent, Decoded, generic, payload};
use crate::error::Result;
use crate::model::Reply;

pub const AGENT: Agent = Agent {
    name: "cline",
    shell_variables: &["CLINE_CONNECTOR_CLI_LAUNCH"],
    tested: &["3.0.76"],
    decode,
    encode,
    wiring,
    history: Some(history::FORMAT),
    sent: Some(|fields| fields.has("agent_id") && fields.has("timestamp")),
    borrows: &[extension::AGENT.name],
    ..Agent::BASE
};

const PLUGIN: &str = include_str!("../../../integrations/cline/engram.js");

/// Without the plugin, the CLI can still arrive through the extension's hook files.
fn decode(_named: &str, input: &str) -> Result<Decoded> {
    let payload: Value = payload::parse(input)?;
    if payload.get("hookName").is_some() { hook_files::decode(&payload) } else { plugin::decode(&payload) }
}

fn encode(event: &str, reply: &Reply) -> String {
    if event == hook_files::EVENT { hook_files::encode(event, reply) } else { generic::encode(event, reply) }
}

fn wiring(site: &Site) -> Wiring {
    let dir = site.dir("CLINE_DIR", ".cline");
    let plugin = site.file(dir.join("plugins/engram.js"), ".cline/plugins/engram.js");
    Wiring {
        parts: [Part::plugin(plugin, PLUGIN, site, AGENT.name)].into_iter().chain(server(site)).collect(),
        traces: vec![dir],
        program: Some("cline"),
        sample: json!({
            "hook": "beforeRun",
            "sessionId": "doctor",
            "snapshot": {"messages": [{"role": "user", "content": [{"text": "Check the hooks."}]}]},
        }),
        ..instructions()
    }
}

/// The CLI and the extension share this file. Cline has none for a project.
fn server(site: &Site) -> Option<Part> {
    let data = (site.var)("CLINE_DATA_DIR").map_or_else(|| site.dir("CLINE_DIR", ".cline").join("data"), PathBuf::from);
    let moved = (site.var)("CLINE_MCP_SETTINGS_PATH").map(PathBuf::from);
    let file = moved.unwrap_or_else(|| data.join("settings/cline_mcp_settings.json"));
    site.is_user_wide().then(|| Part::server(file, Format::Json, "mcpServers", site.server_with_folders()))
}

fn instructions() -> Wiring {
    Wiring { instructions: paths(&["AGENTS.md"]), new_instructions: Some("AGENTS.md"), ..Wiring::default() }
}
