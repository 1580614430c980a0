//! Why each packet held what it did, and the workspaces that `think` made.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::columns::{Json, integer};
use super::{Store, Writer};
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::model::{Candidate, Id, Moment, ScopeId};
use crate::text::Redacted;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Trace {
    pub id: Id,
    pub at: Timestamp,
    pub moment: Moment,
    pub session_id: Option<Id>,
    pub workspace_id: Option<Id>,
    /// The goal that `think` was given.
    pub goal: Option<Redacted>,
    /// The items of a workspace's packet, in the order of the kept candidates.
    pub items: Vec<Redacted>,
    pub candidates: Vec<Candidate>,
    /// Why recall went by words alone, although an embedding provider is set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fallback: Option<Redacted>,
}

impl Trace {
    /// The memories that the packet held.
    pub fn kept(&self) -> impl Iterator<Item = &Id> {
        self.candidates.iter().filter(|candidate| candidate.kept).map(|candidate| &candidate.id)
    }
}

impl Store {
    pub fn scope_of_trace(&self, trace: &Trace) -> Result<ScopeId> {
        self.number("SELECT scope FROM traces WHERE uid = ?", [&trace.id]).map(ScopeId)
    }

    /// The latest of a scope's traces since a time, newest first.
    pub fn recent_traces(&self, scope: ScopeId, since: Timestamp, limit: usize) -> Result<Vec<Trace>> {
        let sql = "SELECT body FROM traces WHERE scope = ? AND at >= ? ORDER BY id DESC LIMIT ?";
        self.rows(sql, (scope, since, integer(limit)), |row| Ok(row.get::<_, Json<Trace>>(0)?.0))
    }

    /// By its own id or its workspace's.
    pub fn trace(&self, typed: &str) -> Result<Trace> {
        let sql = "SELECT body FROM traces WHERE substr(uid, -6) = ?1 OR substr(workspace, -6) = ?1";
        let similar = self.rows(sql, [Id::tail(typed)], |row| Ok(row.get::<_, Json<Trace>>(0)?.0))?;
        let answers = |trace: &Trace| trace.workspace_id.iter().chain([&trace.id]).any(|id| id.answers_to(typed));
        similar.into_iter().rfind(answers).ok_or_else(|| {
            Error::not_found(
                format!("there is no trace or workspace `{typed}`"),
                "Traces expire; `engram think GOAL` makes a new one.",
            )
        })
    }
}

impl Writer<'_> {
    pub fn add_trace(&self, scope: ScopeId, trace: &Trace) -> Result<()> {
        self.run(
            "INSERT INTO traces VALUES (NULL, ?, ?, ?, ?, ?)",
            (&trace.id, &trace.workspace_id, scope, trace.at, Json(trace)),
        )
        .map(drop)
    }
}
