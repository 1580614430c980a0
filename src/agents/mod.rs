//! What differs between agents: how each is wired, how its payloads become observations, and how it takes
//! a reply. Nothing here knows the store.

mod claude;
mod claude_style;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod generic;
pub mod history;
mod hookless;
mod opencode;
mod payload;
pub mod sender;
pub mod wiring;

use std::path::PathBuf;

use self::wiring::{Site, Wiring};
use crate::config::var;
use crate::error::{Error, Result};
use crate::model::{Fact, Hearing, Observation, Reply};

pub struct Agent {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// The variable that gives its session id to the commands it runs.
    pub session_variable: Option<&'static str>,
    /// Other variables that it sets for them.
    pub shell_variables: &'static [&'static str],
    /// Takes the event named on the command line and the hook's input.
    pub decode: fn(event: &str, input: &str) -> Result<Decoded>,
    /// Takes the event that `decode` returned, and gives all of the hook's output.
    pub encode: fn(event: &str, reply: &Reply) -> String,
    pub wiring: fn(&Site) -> Wiring,
}

pub struct Decoded {
    /// The event in the agent's own spelling.
    pub event: String,
    /// It has no facts when the event is of no interest.
    pub observation: Observation,
    /// False where a call cannot be stopped, or only by ending the whole run.
    pub can_deny: bool,
}

impl Decoded {
    /// A report of the main agent.
    fn new(agent: &str, event: &str, session: &str, cwd: Option<PathBuf>, facts: Vec<Fact>, hearing: Hearing) -> Self {
        let (agent, session) = (agent.to_owned(), session.to_owned());
        let observation = Observation { agent, session, cwd, facts, hearing, ..Observation::default() };
        Self { event: event.to_owned(), observation, can_deny: true }
    }
}

pub const AGENTS: &[Agent] = &[
    claude::AGENT,
    codex::AGENT,
    opencode::AGENT,
    cline::AGENT,
    cline::extension::AGENT,
    gemini::AGENT,
    cursor::AGENT,
    copilot::AGENT,
    hookless::VSCODE,
    hookless::CLAUDE_DESKTOP,
    hookless::OPENCLAW,
    hookless::HERMES,
    hookless::WORKBUDDY,
];

pub fn named(name: &str) -> Result<&'static Agent> {
    AGENTS.iter().find(|agent| agent.name == name || agent.aliases.contains(&name)).ok_or_else(|| {
        let known: Vec<&str> = AGENTS.iter().map(|agent| agent.name).collect();
        Error::invalid(
            format!("`{name}` is not an agent that Engram knows"),
            format!("Use one of: {}.", known.join(", ")),
        )
    })
}

/// The agent whose shell or MCP client started this process, and its session id if it gave one.
/// A safeguard, not a security boundary: an agent can unset variables.
pub fn calling_agent() -> Option<(&'static Agent, Option<String>)> {
    AGENTS.iter().find_map(|agent| {
        let session = agent.session_variable.and_then(var);
        (session.is_some() || agent.shell_variables.iter().any(|name| var(name).is_some())).then_some((agent, session))
    })
}
