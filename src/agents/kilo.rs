//! Kilo's CLI, a fork of OpenCode 1 that takes the same plugin and keeps the same database.

use super::history::Format;
use super::{Agent, opencode};

pub const AGENT: Agent = Agent {
    name: "kilo",
    aliases: &["kilocode"],
    tested: &["7.7.9"],
    shell_variables: &["KILO", "OPENCODE"],
    wiring: |site| opencode::wiring(site, AGENT.name),
    history: Some(Format { places: |home| opencode::history::places(home, AGENT.name), ..opencode::history::FORMAT }),
    ..opencode::AGENT
};
