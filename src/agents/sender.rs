//! Who really sent an event, and whether another of Engram's hooks is getting it too.

use std::collections::HashMap;
use std::path::Path;

use serde_json::value::RawValue;

use super::wiring::{Origin, Site};
use super::{AGENTS, Agent};
use crate::error::Result;
use crate::text::mentions;

/// The agent that a hook's `--agent` names.
pub fn named(name: &str) -> Result<&'static Agent> {
    if name == Agent::BASE.name { Ok(&Agent::BASE) } else { super::named(name) }
}

/// The top level of a payload, with the values left unread.
pub struct Fields<'a>(HashMap<String, &'a RawValue>);

impl Fields<'_> {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn text(&self, name: &str) -> Option<String> {
        serde_json::from_str(self.0.get(name)?.get()).ok()
    }
}

pub enum Sender {
    /// The agent that the hook was written for.
    Configured,
    /// Another, which runs that agent's hooks too.
    Borrower(&'static Agent),
    /// A program that Engram does not know, whose events are left alone.
    Unknown,
}

pub fn recognise(configured: &Agent, input: &str) -> Sender {
    // Nearly every event is the configured agent's own, and is not parsed twice.
    if !mentions(input, &[r#""cursor_version""#, r#""timestamp""#, r#""hookEventName""#]) {
        return Sender::Configured;
    }
    let Ok(fields) = serde_json::from_str(input).map(Fields) else {
        return Sender::Configured;
    };
    let mut borrowers = AGENTS.iter().filter(|agent| agent.borrows.contains(&configured.name));
    match borrowers.find(|agent| agent.sent.is_some_and(|sent| sent(&fields))) {
        Some(borrower) => Sender::Borrower(borrower),
        None if configured.sent.is_none_or(|sent| sent(&fields)) => Sender::Configured,
        None => Sender::Unknown,
    }
}

/// Agents add up the hooks of all their files and plugins, so all but the first set must stand down.
pub fn has_earlier_hooks(agent: &Agent, origin: Origin, home: &Path, project: &Path) -> bool {
    [Origin::User, Origin::Project].into_iter().filter(|earlier| *earlier < origin).any(|earlier| {
        let parts = (agent.wiring)(&Site::new(earlier, home, project)).parts;
        let text = parts.iter().find(|part| part.is_hook()).and_then(|part| std::fs::read_to_string(&part.file).ok());
        text.is_some_and(|text| text.contains("--agent") && text.contains("engram"))
    })
}
