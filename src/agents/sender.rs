//! Who really sent an event, and whether another of Engram's hooks is getting it too.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::wiring::{Origin, Site};
use super::{Agent, claude, cline, copilot, cursor, payload};
use crate::error::Result;
use crate::text::mentions;

/// The agent that a hook's `--agent` names.
pub fn named(name: &str) -> Result<&'static Agent> {
    if name == Agent::BASE.name { Ok(&Agent::BASE) } else { super::named(name) }
}

#[derive(Deserialize)]
struct Marks {
    cursor_version: Option<IgnoredAny>,
    timestamp: Option<IgnoredAny>,
    permission_mode: Option<IgnoredAny>,
    agent_id: Option<IgnoredAny>,
    transcript_path: Option<String>,
}

/// Cursor and Copilot run Claude Code's hooks, and Cline's CLI runs those of its editor extension.
/// Gives the sender if it is not the agent that the hook was written for.
pub fn recognise(configured: &Agent, input: &str) -> Option<&'static Agent> {
    let is_shared = [claude::AGENT.name, cline::extension::AGENT.name].contains(&configured.name);
    // Nearly every event is Claude Code's own, and is not parsed twice.
    if !is_shared || !mentions(input, "\"cursor_version\"|\"timestamp\"") {
        return None;
    }
    let marks: Marks = payload::parse(input).ok()?;
    if configured.name == cline::extension::AGENT.name {
        return marks.agent_id.map(|_| &cline::AGENT);
    }
    if marks.cursor_version.is_some() {
        return Some(&cursor::AGENT);
    }
    let is_claudes =
        marks.permission_mode.is_some() || marks.transcript_path.is_some_and(|path| path.contains("claude"));
    (marks.timestamp.is_some() && !is_claudes).then_some(&copilot::AGENT)
}

/// Agents add up the hooks of all their files and plugins, so all but the first set must stand down.
pub fn has_earlier_hooks(agent: &Agent, origin: Origin, home: &Path, project: &Path) -> bool {
    [Origin::User, Origin::Project].into_iter().filter(|earlier| *earlier < origin).any(|earlier| {
        let parts = (agent.wiring)(&Site::new(earlier, home, project)).parts;
        let text = parts.iter().find(|part| part.is_hook()).and_then(|part| std::fs::read_to_string(&part.file).ok());
        text.is_some_and(|text| text.contains("--agent") && text.contains("engram"))
    })
}
