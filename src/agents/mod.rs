//! What differs between agents: how each one's payloads become observations, and how it takes a reply.
//! Nothing here knows the store.

mod claude;
mod claude_style;
mod codex;
pub mod history;
mod payload;
pub mod wiring;

use self::wiring::{Site, Wiring};
use crate::config::var;
use crate::error::{Error, Result};
use crate::model::{Observation, Reply};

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
}

pub const AGENTS: &[Agent] = &[claude::AGENT, codex::AGENT];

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
