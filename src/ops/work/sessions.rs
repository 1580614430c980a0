//! `work list`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::brief;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{GitState, Id, Session, SessionStatus};
use crate::ops::inputs::{More, Paging};
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::store::{SessionFilter, Store};
use crate::text::Redacted;

#[derive(Serialize, JsonSchema)]
pub struct SessionRecord {
    pub(super) session_id: Id,
    pub(super) scope: Redacted,
    pub(super) agent: Redacted,
    pub(super) status: SessionStatus,
    pub(super) project: Option<Redacted>,
    pub(super) goal: Option<Redacted>,
    pub(super) outcome: Option<Redacted>,
    pub(super) remaining_risk: Option<Redacted>,
    pub(super) git: Option<GitState>,
    pub(super) started_at: Timestamp,
    pub(super) last_at: Timestamp,
    /// Commands that failed. Once events have expired, only those that brought a new error.
    failure_count: usize,
}

impl SessionRecord {
    pub(super) fn of(store: &Store, session: Session) -> Result<Self> {
        let failure_count = store.failure_count(&session)?;
        let Session {
            id, scope, agent, status, project, goal, outcome, remaining_risk, git, started_at, last_at, ..
        } = session;
        Ok(Self {
            session_id: id,
            scope: store.scope(scope)?.name,
            agent,
            status,
            project,
            goal,
            outcome,
            remaining_risk,
            git,
            started_at,
            last_at,
            failure_count,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct List {
    /// Only sessions whose first prompt, agent or branch holds each of these words
    text: Option<String>,
    /// Only sessions with a failure
    #[serde(default)]
    failed: bool,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Sessions {
    sessions: Vec<SessionRecord>,
    #[serde(flatten)]
    more: More,
}

impl Operation for List {
    const SPEC: Spec = Spec::new(Group::Work, "work list", "List sessions, the latest first")
        .example("--project checkout --days 7")
        .routes(&[Route::get("sessions")]);
    type Output = Sessions;

    fn run(self, app: &App) -> Result<Sessions> {
        let store = app.reader()?;
        let filter = self.paging.filter(app, &store, 50)?;
        let only = SessionFilter { text: self.text.as_deref().unwrap_or_default().trim(), has_failed: self.failed };
        let (sessions, more) = More::cut(store.sessions_with(&filter, only)?, &filter);
        Ok(Sessions {
            sessions: sessions.into_iter().map(|session| SessionRecord::of(&store, session)).collect::<Result<_>>()?,
            more,
        })
    }
}

impl Show for Sessions {
    fn show(&self, now: Timestamp) -> View {
        let rows = self.sessions.iter().map(|it| {
            row![
                it.session_id.short(),
                it.agent,
                it.status,
                it.last_at.age(now),
                it.failure_count,
                brief(it.goal.as_deref().unwrap_or_default())
            ]
        });
        View::default()
            .table(&["Id", "Agent", "Status", "Last", "Failures", "Goal"], rows)
            .or_empty("No sessions yet. Hooks record them, or start one with `engram work start GOAL`.")
    }
}
