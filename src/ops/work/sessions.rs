//! `work list` and `work show`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::files::{TrackedFile, tracked};
use super::{EVENTS_READ, brief};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Body, Event, GitState, Id, Session, SessionStatus};
use crate::ops::inputs::{More, Paging};
use crate::ops::view::{Show, View, cell, list, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::shell::Outcome;
use crate::store::{Store, Telling};
use crate::text::Redacted;

#[derive(Serialize, JsonSchema)]
pub struct SessionRecord {
    session_id: Id,
    scope: Redacted,
    agent: Redacted,
    status: SessionStatus,
    project: Option<Redacted>,
    goal: Option<Redacted>,
    outcome: Option<Redacted>,
    remaining_risk: Option<Redacted>,
    git: Option<GitState>,
    started_at: Timestamp,
    last_at: Timestamp,
}

impl SessionRecord {
    fn of(store: &Store, session: Session) -> Result<Self> {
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
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct List(Paging);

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
        let filter = self.0.filter(app, &store, 50)?;
        let (sessions, more) = More::cut(store.sessions(&filter)?, &filter);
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
                brief(it.goal.as_deref().unwrap_or_default())
            ]
        });
        View::default()
            .table(&["Id", "Agent", "Status", "Last", "Goal"], rows)
            .or_empty("No sessions yet. Hooks record them, or start one with `engram work start GOAL`.")
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ShowSession {
    /// The session
    session_id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Timeline {
    #[serde(flatten)]
    session: SessionRecord,
    events: Vec<EventRecord>,
    files: Vec<TrackedFile>,
    /// The memories that were put in front of the agent, in order.
    told: Vec<Telling>,
    /// What was told in it, and why; see `trace`.
    trace_ids: Vec<Id>,
}

#[derive(Serialize, JsonSchema)]
pub struct EventRecord {
    at: Timestamp,
    kind: &'static str,
    content: Redacted,
    outcome: Option<Outcome>,
    /// The error lines of a failed command.
    errors: Vec<Redacted>,
}

impl From<&Event> for EventRecord {
    fn from(event: &Event) -> Self {
        let (kind, content) = match &event.body {
            Body::Report(report) => (report.kind.into(), Some(&report.text)),
            Body::Touch { path, how } => (how.into(), Some(path)),
            body @ (Body::Prompt { text, .. } | Body::Answer { text }) => (body.kind(), Some(text)),
            body => (body.kind(), body.as_run().map(|run| &run.command).or(body.changed_file())),
        };
        let errors = event
            .body
            .as_run()
            .into_iter()
            .flat_map(|run| &run.verdict.signatures)
            .map(|error| error.line.clone())
            .collect();
        Self {
            at: event.at,
            kind,
            content: content.cloned().unwrap_or_default(),
            outcome: event.body.outcome(),
            errors,
        }
    }
}

impl Operation for ShowSession {
    const SPEC: Spec = Spec::new(Group::Work, "work show", "Show a session and its events")
        .example("ses_7K2M9Q")
        .positional(&["session_id"])
        .routes(&[Route::get("sessions/{session_id}")]);
    type Output = Timeline;

    fn run(self, app: &App) -> Result<Timeline> {
        let store = app.reader()?;
        let session = store.session(&self.session_id)?;
        let events = store.session_events(session.row)?;
        let traces = store.recent_traces(session.scope, session.started_at, EVENTS_READ)?.into_iter().rev();
        Ok(Timeline {
            trace_ids: traces
                .filter(|trace| trace.session_id.as_ref() == Some(&session.id))
                .map(|trace| trace.id)
                .collect(),
            told: store.tellings(session.row)?,
            files: tracked(events.iter().rev()),
            events: events.iter().map(Into::into).collect(),
            session: SessionRecord::of(&store, session)?,
        })
    }
}

impl Show for Timeline {
    fn show(&self, now: Timestamp) -> View {
        let session = &self.session;
        let events = self.events.iter().map(|event| {
            row![
                event.at.age(now),
                event.kind,
                cell(event.outcome),
                brief(
                    &[&event.content]
                        .into_iter()
                        .chain(&event.errors)
                        .map(Redacted::as_str)
                        .collect::<Vec<_>>()
                        .join(": ")
                )
            ]
        });
        let fields = [
            ("Scope", session.scope.to_string()),
            ("Project", cell(session.project.as_ref())),
            ("Git", cell(session.git.as_ref())),
            ("Goal", cell(session.goal.as_ref())),
            ("Outcome", cell(session.outcome.as_ref())),
            ("Still risky", cell(session.remaining_risk.as_ref())),
            ("Traces", list(self.trace_ids.iter().map(Id::short))),
        ];
        View::default()
            .heading(format!("{}  {}, {}", session.session_id.short(), session.agent, session.status))
            .fields(fields)
            .table(&["When", "Event", "Outcome", "What"], events)
    }
}
