//! Capped, redacted facts. Hooks, transcripts, the CLI and MCP all produce these.

use serde::{Deserialize, Serialize};

use super::{Aliases, Edit, GitState, ScopeId, Tag, named_enum};
use crate::config::Timestamp;
use crate::shell::{Outcome, Verdict};
use crate::text::{Fingerprint, Redacted};

/// Events of one thread of one agent's session, ready for the store or the spool.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Batch {
    pub scope: Aliases,
    pub agent: Redacted,
    pub session: Redacted,
    pub thread: Redacted,
    pub transcript: Option<Redacted>,
    pub git: Option<GitState>,
    /// The top folder of the work tree, in which a new lesson's scripts and tasks are looked up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work_tree: Option<Redacted>,
    pub events: Vec<NewEvent>,
    /// Prompts that the agent has scheduled for itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scheduled: Vec<Redacted>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NewEvent {
    /// The same whether it came live or from a transcript, so that it is stored once.
    pub source_key: Fingerprint,
    pub at: Timestamp,
    pub body: Body,
}

impl NewEvent {
    /// An event that has no identity at its source, and so is never taken for a duplicate.
    pub fn unkeyed(at: Timestamp, body: Body) -> Self {
        Self { source_key: Fingerprint::of([ulid::Ulid::generate().to_string()]), at, body }
    }
}

#[derive(Debug, Clone)]
pub struct Event {
    /// The order of arrival, and the only order that events have.
    pub seq: i64,
    pub scope: ScopeId,
    pub session: i64,
    pub at: Timestamp,
    pub body: Body,
}

#[derive(Debug, Clone, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Body {
    Start,
    Compaction,
    Prompt {
        text: Redacted,
        by_user: bool,
    },
    /// The user stopped the agent, or refused a call.
    Interrupt {
        /// The command, if a command was refused.
        refused: Option<Redacted>,
    },
    Run(Run),
    Edit(Edit),
    Touch {
        path: Redacted,
        how: Touch,
    },
    Answer {
        text: Redacted,
    },
    /// What an agent or a person said happened.
    Report(Report),
    End,
    /// Its text was purged.
    Erased,
    /// A hook had to drop an event here, so anything may have happened.
    Gap,
}

impl Body {
    pub fn kind(&self) -> &'static str {
        self.into()
    }

    pub fn outcome(&self) -> Option<Outcome> {
        match self {
            Self::Run(run) => Some(run.verdict.outcome),
            _ => None,
        }
    }

    /// Whether a model could learn something from it: a prompt that the user typed, or a run with an error.
    pub fn is_worth_reading(&self) -> bool {
        match self {
            Self::Prompt { by_user, .. } => *by_user,
            Self::Run(run) => run.verdict.outcome == Outcome::Failed || run.verdict.errors().next().is_some(),
            _ => false,
        }
    }

    pub fn as_run(&self) -> Option<&Run> {
        if let Self::Run(run) = self { Some(run) } else { None }
    }

    /// The file that it edited, created or deleted.
    pub fn changed_file(&self) -> Option<&Redacted> {
        match self {
            Self::Edit(edit) => Some(&edit.path),
            Self::Touch { path, how } if *how != Touch::Read => Some(path),
            _ => None,
        }
    }

    pub fn as_edit(&self) -> Option<&Edit> {
        if let Self::Edit(edit) = self { Some(edit) } else { None }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Report {
    pub kind: ReportKind,
    pub text: Redacted,
    pub tags: Vec<Tag>,
    /// Where the repository stood, for a checkpoint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub git: Option<GitState>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call_id: Option<CallId>,
    pub command: Redacted,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit: Option<i32>,
    pub verdict: Verdict,
    /// The agent's label for the command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<Redacted>,
    /// When it began, if other events came before its result. It cannot have seen their effects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub began: Option<Began>,
}

impl Run {
    pub fn new(command: Redacted, exit: Option<i32>, verdict: Verdict) -> Self {
        Self { call_id: None, command, exit, verdict, description: None, began: None }
    }

    /// Whether it ended and nothing shows that it failed. That is less than a proven pass.
    pub fn went_through(&self) -> bool {
        let Verdict { outcome, calls, .. } = &self.verdict;
        let has_ended_well = self.exit == Some(0) || calls.iter().any(|call| call.quiet);
        *outcome == Outcome::Passed || (*outcome == Outcome::Unknown && has_ended_well)
    }
}

/// The client's id of a tool call, such as `toolu_01Ab…`. It is not `Redacted`, because redaction would take it for a
/// key.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CallId(String);

impl CallId {
    /// Nothing unless the key is one short word.
    pub fn new(key: &str) -> Option<Self> {
        const MAX_BYTES: usize = 160;
        let is_word = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.:#".contains(&byte));
        (is_word && (1..=MAX_BYTES).contains(&key.len())).then(|| Self(key.to_owned()))
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Began {
    /// With the event of this number, which launched it.
    With(i64),
    At(Timestamp),
}

impl Began {
    /// The same moment as a time, which holds however the events are numbered.
    pub fn by_time<'a>(self, mut events: impl Iterator<Item = &'a Event>) -> Self {
        let Self::With(seq) = self else { return self };
        events.find(|event| event.seq == seq).map_or(self, |launch| Self::At(launch.at))
    }

    pub fn is_before(self, event: &Event) -> bool {
        match self {
            Self::With(seq) => seq < event.seq,
            Self::At(time) => time < event.at,
        }
    }
}

named_enum! {
    pub enum Touch {
        Read,
        Edit,
        Create,
        Delete,
    }
}

named_enum! {
    pub enum ReportKind {
        PlanProposed,
        Decision,
        ApproachRejected,
        CommandFailed,
        TestFailed,
        TestPassed,
        UserCorrection,
        FileReferenced,
        OpenLoop,
        Checkpoint,
        Note,
    }
}
