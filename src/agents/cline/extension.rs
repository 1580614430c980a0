//! Cline's editor extension, built from its source and never run. It takes one script for each event.

use serde_json::json;

use super::hook_files;
use crate::agents::wiring::{Content, OWN_FILE_MARK, Os, Part, Site, Wiring};
use crate::agents::{Agent, payload};

pub const AGENT: Agent = Agent {
    name: "cline-extension",
    decode: |_, input| hook_files::decode(&payload::parse(input)?),
    encode: hook_files::encode,
    wiring,
    ..Agent::BASE
};

const EVENTS: [&str; 5] = ["PostToolUse", "PreToolUse", "TaskStart", "UserPromptSubmit", "TaskComplete"];

fn wiring(site: &Site) -> Wiring {
    let documents = site.home.join("Documents/Cline");
    let dir = site.file(documents.join("Hooks"), ".clinerules/hooks");
    let script = |event: &str| {
        let (ending, first_line) = if site.os == Os::Windows { (".ps1", "") } else { ("", "#!/bin/sh\n") };
        let text = format!(
            "{first_line}# {OWN_FILE_MARK}, which overwrites changes.\n{}\n",
            site.hook_line(event, AGENT.name)
        );
        Part { file: dir.join(format!("{event}{ending}")), content: Content::Script(text) }
    };
    Wiring {
        parts: EVENTS.into_iter().map(script).chain(super::server(site)).collect(),
        traces: vec![documents, site.application_dir().join("Code/User/globalStorage/saoudrizwan.claude-dev")],
        sample: json!({"hookName": "TaskStart", "taskId": "doctor"}),
        ..super::instructions()
    }
}
