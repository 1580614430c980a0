//! What an agent reports, in terms that all agents share. It is raw, so it cannot be stored;
//! capture turns it into events.

use std::path::PathBuf;

use crate::config::Timestamp;
use crate::shell::FileChange;

#[derive(Debug, Clone, Default)]
pub struct Observation {
    pub agent: String,
    pub session: String,
    /// The subagent's id; empty for the main agent.
    pub thread: String,
    pub cwd: Option<PathBuf>,
    pub transcript: Option<String>,
    pub facts: Vec<Fact>,
    pub visibility: Visibility,
    /// Whether the client can show its user a line that the model does not see.
    pub shows_notices: bool,
    /// Whether a hook can have the client ask its user before a call.
    pub can_ask: bool,
}

/// What the agent would pass on to its model from a reply to this report.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Everything,
    OnlyDenials,
    Nothing,
}

#[derive(Debug, Clone)]
pub struct Fact {
    /// The agent's id for it, which is the same live and in the transcript.
    pub key: Option<String>,
    /// When it happened, if that was not just now.
    pub at: Option<Timestamp>,
    pub what: AgentEvent,
    /// The agent's words before a run or an edit. Only transcripts have them, and they are never stored.
    pub remark: Option<String>,
}

impl Fact {
    pub fn new(key: Option<&str>, what: AgentEvent) -> Self {
        Self { key: key.map(str::to_owned), at: None, what, remark: None }
    }
}

#[derive(Debug, Clone)]
pub enum AgentEvent {
    /// A session or subagent starts or resumes.
    Started,
    /// The context is about to be compacted, or just was.
    Compacted,
    Prompted {
        text: String,
        /// False for what a program or a parent agent wrote.
        by_user: bool,
    },
    /// The agent has arranged to be sent this prompt later, when it will look like the user's.
    Scheduled {
        prompt: String,
    },
    /// The user stopped the agent, or refused a call.
    Interrupted {
        /// The command, if a command was refused.
        refused: Option<String>,
    },
    /// A tool is about to run.
    Intends(Intent),
    Ran {
        command: String,
        output: String,
        exit: Option<i32>,
        /// When it began, for a result that is reported late.
        began: Option<Timestamp>,
        /// The agent's label for it.
        description: Option<String>,
    },
    /// A hook or the client would not run a command.
    Blocked {
        command: String,
        reason: String,
    },
    /// A command went on in the background. Its result follows as `Finished`.
    Launched {
        command: String,
    },
    Finished {
        /// The key of the `Launched` fact.
        launch: String,
        output: String,
        exit: Option<i32>,
    },
    Edited(Vec<FileChange>),
    Read {
        path: String,
    },
    /// The agent ended its turn with this text.
    Answered {
        text: String,
    },
    Ended,
}

#[derive(Debug, Clone)]
pub enum Intent {
    Run(String),
    Edit(Vec<FileChange>),
    Read(String),
}
