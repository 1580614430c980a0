//! Marks the place of an event that a hook had to drop, so that nothing is learned as if it had not happened.

use crate::agents::Agent;
use crate::config::Config;
use crate::model::{AgentEvent, Batch, Body, NewEvent, Observation};
use crate::ops::react::Incoming;
use crate::store::spool;

/// Agents put their ids before or after the large fields.
const END_BYTES: usize = 4096;

/// Whose event it is.
pub struct Owner(Observation);

impl Owner {
    /// Nothing if losing these facts would change nothing.
    pub fn of(observation: &Observation) -> Option<Self> {
        let Observation { agent, session, thread, cwd, facts, .. } = observation;
        let (agent, session, thread, cwd) = (agent.clone(), session.clone(), thread.clone(), cwd.clone());
        let matters = facts.iter().any(|fact| !matches!(fact.what, AgentEvent::Intends(_)));
        matters.then(|| Self(Observation { agent, session, thread, cwd, ..Observation::default() }))
    }

    /// From the two ends of an input that may never be parsed.
    pub fn guessed(agent: &Agent, event: &str, input: &str) -> Option<Self> {
        let event = event.to_ascii_lowercase();
        if event.starts_with("pre") || event.contains("before") {
            return None;
        }
        let head = &input[..input.floor_char_boundary(END_BYTES)];
        let tail = &input[input.ceil_char_boundary(input.len().saturating_sub(END_BYTES))..];
        let field =
            |names: &[&str]| names.iter().find_map(|name| string_at(head, name).or_else(|| string_at(tail, name)));
        Some(Self(Observation {
            agent: agent.name.to_owned(),
            session: field(&["session_id", "sessionId", "sessionID", "conversation_id", "taskId", "session"])?,
            thread: field(&["agent_id"]).unwrap_or_default(),
            cwd: field(&["cwd"]).map(Into::into),
            ..Observation::default()
        }))
    }

    /// Best effort, since the hook is already failing.
    pub fn spool_gap(self, config: &Config) {
        let incoming = Incoming::new(config, self.0);
        let events = vec![NewEvent::unkeyed(config.now(), Body::Gap)];
        let _ = spool::add(incoming.store_path(), &Batch { events, ..incoming.batch().clone() });
    }
}

fn string_at(json: &str, name: &str) -> Option<String> {
    let value = json.split_once(&format!("\"{name}\""))?.1.trim_start().strip_prefix(':')?;
    serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
}
