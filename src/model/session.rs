//! One agent's session, and the contexts in it that hear packets.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, Event, Id, Prefix, ScopeId, named_enum};
use crate::config::Timestamp;
use crate::text::{Fingerprint, Redacted};

named_enum! {
    pub enum SessionStatus {
        Open,
        /// The agent closed it. It opens again if it is resumed.
        Ended,
        /// Nothing was heard from it for a day.
        Abandoned,
        Succeeded,
        Failed,
    }
}

impl SessionStatus {
    /// Whether `work finish` has been called.
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Session {
    #[serde(skip)]
    pub row: i64,
    pub id: Id,
    pub scope: ScopeId,
    /// The clone that it ran in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkout: Option<Fingerprint>,
    pub agent: Redacted,
    /// The agent's own id for it. Sessions started by hand have none.
    pub external_id: Option<Redacted>,
    pub status: SessionStatus,
    pub project: Option<Redacted>,
    pub goal: Option<Redacted>,
    pub outcome: Option<Redacted>,
    pub remaining_risk: Option<Redacted>,
    pub transcript: Option<Redacted>,
    pub git: Option<GitState>,
    pub started_at: Timestamp,
    pub last_at: Timestamp,
    pub compactions: u32,
    /// Whether it ran or edited anything. Only such sessions count when Engram asks how often a trap recurs.
    pub worked: bool,
    /// Whether some of its text was purged. Its transcript still holds that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub purged: bool,
    /// Whether it was given its briefing.
    pub prepared: bool,
    /// The last event that an earlier `work finish` accounted for.
    pub settled_seq: i64,
    /// The last event that consolidation has read.
    #[serde(default)]
    pub consolidated_seq: i64,
    #[serde(default)]
    pub reflection: ReflectionProgress,
    /// Known only from its transcript, so it is no sign that hooks work.
    #[serde(default)]
    pub imported: bool,
    /// How the work tree stood when the agent last ended a turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left: Option<Anchors>,
}

impl Session {
    pub fn new(scope: ScopeId, agent: Redacted, now: Timestamp) -> Self {
        Self {
            row: 0,
            id: Id::new(Prefix::Session),
            scope,
            checkout: None,
            agent,
            external_id: None,
            status: SessionStatus::Open,
            project: None,
            goal: None,
            outcome: None,
            remaining_risk: None,
            transcript: None,
            git: None,
            started_at: now,
            last_at: now,
            compactions: 0,
            worked: false,
            purged: false,
            prepared: false,
            settled_seq: 0,
            consolidated_seq: 0,
            reflection: ReflectionProgress::default(),
            imported: false,
            left: None,
        }
    }

    /// Whether it began before the time at which events expire, and no longer has its start.
    pub fn has_lost_events(&self, first_event: Option<&Event>, expiry: Timestamp) -> bool {
        self.started_at < expiry && !first_event.is_some_and(|event| matches!(event.body, Body::Start))
    }

    pub fn context(&self, thread: &Redacted) -> Context {
        Context { session: self.row, thread: thread.clone(), compactions: self.compactions }
    }
}

/// How far `reflect` has read a session.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReflectionProgress {
    /// The last event that is worth reading.
    pub noticed: i64,
    /// The last event that has been read.
    pub read: i64,
    /// How many answers about it in a row could not be used.
    pub bad_answers: u32,
}

impl ReflectionProgress {
    pub fn is_waiting(self) -> bool {
        self.noticed > self.read
    }
}

/// What one model has in front of it. A subagent and a compaction each start a new one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Context {
    pub session: i64,
    /// The subagent's id; empty for the main agent.
    pub thread: Redacted,
    pub compactions: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GitState {
    pub branch: Option<Redacted>,
    pub head: Option<Redacted>,
}

/// What can be checked again when the work is taken up.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Anchors {
    pub at: Timestamp,
    /// The last event that they cover.
    pub seq: i64,
    pub git: Option<GitState>,
    /// Each file that the session edited, with the hash of its content if it existed.
    pub files: Vec<(Redacted, Option<Fingerprint>)>,
}

impl std::fmt::Display for GitState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let head = self.head.as_deref().map_or("no commit", |head| head.get(..8).unwrap_or(head));
        write!(f, "{} at {head}", self.branch.as_deref().unwrap_or("no branch"))
    }
}
