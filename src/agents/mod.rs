//! What differs between agents: how each is wired, how its payloads become observations, and how it takes
//! a reply. Each agent has a module of its own and an entry in `AGENTS`. Nothing here knows the store.

mod claude;
mod claude_desktop;
mod claude_style;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod generic;
mod hermes;
pub mod history;
mod kilo;
mod openclaw;
mod opencode;
pub mod payload;
mod pi;
mod qwen;
pub mod sender;
mod vscode;
pub mod wiring;
mod workbuddy;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

pub use self::claude::history::memory_folder as claude_memory_folder;
pub use self::codex::history::{codex_home, memory_folder as codex_memory_folder};
use self::wiring::{Site, Wiring};
use crate::config::var;
use crate::error::{Error, Result};
use crate::model::{AgentEvent, Fact, Observation, Reply, Visibility};

pub struct Agent {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// The releases that the client tests run.
    pub tested: &'static [&'static str],
    /// The variable that gives its session id to the commands it runs.
    pub session_variable: Option<&'static str>,
    /// Other variables that it sets for them.
    pub shell_variables: &'static [&'static str],
    decode: fn(event: &str, input: &str) -> Result<Decoded>,
    /// Takes the event that `decode` returned, and gives all of the hook's output.
    encode: fn(event: &str, reply: &Reply) -> String,
    /// Whether it shows a hook's `systemMessage` to the user.
    shows_notices: bool,
    pub wiring: fn(&Site) -> Wiring,
    /// How it keeps its past sessions, if Engram can read them.
    history: Option<history::Format>,
    /// Whether a payload is its own, for an agent whose hooks others run or that runs the hooks of others.
    sent: Option<fn(&sender::Fields) -> bool>,
    /// The agents whose hook files it runs besides its own.
    borrows: &'static [&'static str],
}

impl Agent {
    /// What a definition leaves out. An agent without hooks of its own can still be sent generic events.
    const BASE: Self = Self {
        name: "generic",
        aliases: &[],
        tested: &[],
        session_variable: None,
        shell_variables: &[],
        decode: generic::decode,
        encode: generic::encode,
        shows_notices: false,
        wiring: |_| Wiring::default(),
        history: None,
        sent: None,
        borrows: &[],
    };

    /// Takes the event named on the command line and the hook's input.
    pub fn decode(&self, event: &str, input: &str) -> Result<Decoded> {
        let mut decoded = (self.decode)(event, input)?;
        if decoded.observation.agent.is_empty() {
            decoded.observation.agent = self.name.to_owned();
        }
        decoded.observation.shows_notices = self.shows_notices;
        decoded.observation.can_ask &= self.can_ask();
        Ok(decoded)
    }

    /// Only Claude Code is known to hold a call until its user answers. Codex takes the question for a failed hook,
    /// and runs the tool.
    fn can_ask(&self) -> bool {
        self.name == claude::AGENT.name
    }

    /// The output that puts a call to the user, where the observation said that it can.
    pub fn ask(&self, question: &str) -> String {
        claude_style::ask(question)
    }

    /// All of a hook's output. `notice` is for the user.
    pub fn reply(&self, event: &str, reply: &Reply, notice: Option<&str>) -> String {
        let output = (self.encode)(event, reply);
        match notice {
            Some(notice) => claude_style::with_notice(event, &output, notice),
            None => output,
        }
    }

    /// The instruction files that it may read in a project. It reads the first that exists.
    pub fn instruction_files(&self, home: &Path, project: &Path) -> Vec<PathBuf> {
        let wiring = (self.wiring)(&Site::new(wiring::Origin::User, home, project));
        wiring.instructions.iter().map(|file| project.join(file)).collect()
    }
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
    fn new(event: &str, session: &str, cwd: Option<PathBuf>, facts: Vec<Fact>, visibility: Visibility) -> Self {
        let observation = Observation { session: session.to_owned(), cwd, facts, visibility, ..Observation::default() };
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
    copilot::AGENT,
    kilo::AGENT,
    qwen::AGENT,
    pi::AGENT,
    cursor::AGENT,
    vscode::AGENT,
    claude_desktop::AGENT,
    openclaw::AGENT,
    hermes::AGENT,
    workbuddy::AGENT,
];

/// What the user has lately typed when refusing a call, going by a session's transcript.
pub fn typed_at_refusals(transcript: &str) -> Vec<String> {
    let typed = |fact: Fact| if let AgentEvent::Prompted { text, .. } = fact.what { Some(text) } else { None };
    claude::refusal::in_last_turn(transcript).into_iter().filter_map(typed).collect()
}

pub fn names() -> String {
    AGENTS.iter().map(|agent| agent.name).collect::<Vec<_>>().join(", ")
}

pub fn named(name: &str) -> Result<&'static Agent> {
    AGENTS.iter().find(|agent| agent.name == name || agent.aliases.contains(&name)).ok_or_else(|| {
        Error::invalid(format!("`{name}` is not an agent that Engram knows"), format!("Use one of: {}.", names()))
    })
}

/// The agent whose shell or MCP client started this process, and its session id if it gave one.
/// A safeguard, not a security boundary: an agent can unset variables.
pub fn calling_agent() -> Option<(&'static Agent, Option<String>)> {
    let session = |agent: &Agent| agent.session_variable.and_then(var);
    let set = |agent: &Agent| agent.shell_variables.iter().filter(|name| var(name).is_some()).count();
    // A fork sets its parent's variable as well as its own.
    let agent = AGENTS
        .iter()
        .filter(|agent| session(agent).is_some() || set(agent) > 0)
        .min_by_key(|agent| Reverse(set(agent)))?;
    Some((agent, session(agent)))
}
