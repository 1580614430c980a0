//! What differs between agents: how each one's payloads become observations, and how it takes a reply.
//! Nothing here knows the store.

mod claude;
mod claude_style;
mod codex;
pub mod history;
mod payload;

use crate::error::{Error, Result};
use crate::model::{Observation, Reply};

pub struct Agent {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// Variables that it sets for the commands it runs. The first, if set, holds its session id.
    pub shell_variables: &'static [&'static str],
    /// Takes the event named on the command line and the hook's input.
    pub decode: fn(event: &str, input: &str) -> Result<Decoded>,
    /// Takes the event that `decode` returned, and gives all of the hook's output.
    pub encode: fn(event: &str, reply: &Reply) -> String,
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
    let agent =
        AGENTS.iter().find(|agent| agent.shell_variables.iter().any(|name| crate::config::var(name).is_some()))?;
    Some((agent, agent.shell_variables.first().and_then(|name| crate::config::var(name))))
}
