//! `work list`, `work show`, `files`, `checkpoints` and `scopes`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Body, Event, GitState, Id, Report, ReportKind, Session, SessionStatus, TagKind, Touch};
use crate::ops::inputs::{Listing, More, Paging};
use crate::ops::view::{Show, View, cell, list, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::shell::Outcome;
use crate::store::{Filter, Store, Tally, Telling};
use crate::text::{Redacted, clip, one_line};

const EVENTS_READ: usize = 20_000;
const CELL_CHARS: usize = 120;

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

#[derive(Deserialize, JsonSchema)]
pub struct Files(Listing);

#[derive(Serialize, JsonSchema)]
pub struct TrackedFiles {
    files: Vec<TrackedFile>,
}

#[derive(Serialize, JsonSchema)]
pub struct TrackedFile {
    path: Redacted,
    reads: usize,
    changes: usize,
    /// What was last done to it.
    last_tool: Touch,
    last_at: Timestamp,
}

/// Takes the latest event first, and keeps that order.
fn tracked<'a>(events: impl Iterator<Item = &'a Event>) -> Vec<TrackedFile> {
    let mut files: Vec<TrackedFile> = Vec::new();
    for event in events {
        let touches: Vec<(&Redacted, Touch)> = match &event.body {
            Body::Touch { path, how } => vec![(path, *how)],
            Body::Edit(edit) => vec![(&edit.path, if edit.whole { Touch::Create } else { Touch::Edit })],
            Body::Report(report) => report
                .tags
                .iter()
                .filter(|tag| tag.kind == TagKind::File)
                .map(|tag| (&tag.value, Touch::Read))
                .collect(),
            _ => Vec::new(),
        };
        for (path, how) in touches {
            let at = files.iter().position(|file| file.path == *path).unwrap_or_else(|| {
                files.push(TrackedFile { path: path.clone(), reads: 0, changes: 0, last_tool: how, last_at: event.at });
                files.len() - 1
            });
            *if how == Touch::Read { &mut files[at].reads } else { &mut files[at].changes } += 1;
        }
    }
    files
}

impl Operation for Files {
    const SPEC: Spec =
        Spec::new(Group::Work, "files", "List the files that sessions read and changed").example("--days 1");
    type Output = TrackedFiles;

    fn run(self, app: &App) -> Result<TrackedFiles> {
        let store = app.reader()?;
        let filter = self.0.filter(app, &store, 50)?;
        let events = store.latest_events(&filter, &["touch", "edit", "report"], EVENTS_READ)?;
        Ok(TrackedFiles {
            files: tracked(events.iter().map(|(event, _)| event)).into_iter().take(filter.limit).collect(),
        })
    }
}

impl Show for TrackedFiles {
    fn show(&self, now: Timestamp) -> View {
        let rows = self.files.iter().map(|file| {
            row![file.path, file.reads, file.changes, format!("{} {}", file.last_tool, file.last_at.age(now))]
        });
        View::default()
            .table(&["File", "Reads", "Changes", "Last"], rows)
            .or_empty("No files yet. Hooks track them, and so does `engram work track`.")
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Checkpoints(Listing);

#[derive(Serialize, JsonSchema)]
pub struct CheckpointList {
    checkpoints: Vec<Checkpoint>,
}

#[derive(Serialize, JsonSchema)]
pub struct Checkpoint {
    session_id: Id,
    at: Timestamp,
    content: Redacted,
    git: Option<GitState>,
}

impl Operation for Checkpoints {
    const SPEC: Spec = Spec::new(Group::Work, "checkpoints", "List recorded checkpoints with their git state")
        .example("--session ses_7K2M9Q");
    type Output = CheckpointList;

    fn run(self, app: &App) -> Result<CheckpointList> {
        let store = app.reader()?;
        let filter: Filter = self.0.filter(app, &store, 50)?;
        let checkpoint = |(event, session_id): (Event, Id)| match event.body {
            Body::Report(Report { kind: ReportKind::Checkpoint, text, git, .. }) => {
                Some(Checkpoint { session_id, at: event.at, content: text, git })
            }
            _ => None,
        };
        Ok(CheckpointList {
            checkpoints: store
                .latest_events(&filter, &["report"], EVENTS_READ)?
                .into_iter()
                .filter_map(checkpoint)
                .take(filter.limit)
                .collect(),
        })
    }
}

impl Show for CheckpointList {
    fn show(&self, now: Timestamp) -> View {
        let rows = self
            .checkpoints
            .iter()
            .map(|it| row![it.session_id.short(), it.at.age(now), cell(it.git.as_ref()), brief(&it.content)]);
        View::default()
            .table(&["Session", "When", "Git", "Checkpoint"], rows)
            .or_empty("No checkpoints. Make one with `engram work record SESSION checkpoint TEXT`.")
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Scopes {}

#[derive(Serialize, JsonSchema)]
pub struct ScopeList {
    scopes: Vec<ScopeRecord>,
}

#[derive(Serialize, JsonSchema)]
pub struct ScopeRecord {
    name: Redacted,
    is_current: bool,
    paused: bool,
    #[serde(flatten)]
    tally: Tally,
}

impl Operation for Scopes {
    const SPEC: Spec = Spec::new(Group::Work, "scopes", "List the repositories and names that have memory")
        .routes(&[Route::get("scopes")]);
    type Output = ScopeList;

    fn run(self, app: &App) -> Result<ScopeList> {
        let store = app.reader()?;
        let current = app.scope(&store, None, None)?.id;
        let scopes = store.scopes()?.into_iter().map(|scope| {
            Ok(ScopeRecord {
                tally: store.tally(Some(scope.id))?,
                is_current: scope.id == current,
                paused: scope.paused,
                name: scope.name,
            })
        });
        Ok(ScopeList { scopes: scopes.collect::<Result<_>>()? })
    }
}

impl Show for ScopeList {
    fn show(&self, _: Timestamp) -> View {
        let rows = self.scopes.iter().map(|ScopeRecord { name, is_current, paused, tally }| {
            let marks =
                [(*is_current, "here"), (*paused, "paused")].into_iter().filter(|(is, _)| *is).map(|(_, mark)| mark);
            row![name, tally.session_count, tally.lesson_count, tally.memory_count, tally.inbox_count, list(marks)]
        });
        View::default().table(&["Scope", "Sessions", "Lessons", "Memories", "Inbox", ""], rows)
    }
}

fn brief(text: &str) -> String {
    clip(&one_line(text), CELL_CHARS)
}
