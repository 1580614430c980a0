//! `work start`, `record`, `track` and `finish`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agents;
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::learn::work::{self, Ending};
use crate::model::{
    Body, GitState, Id, Moment, Packet, Report, ReportKind, ScopeId, Session, SessionStatus, Telling, Told, Touch,
};
use crate::ops::inputs::{self, Subjects};
use crate::ops::records::{LessonRecord, MemoryRecord, memory_table};
use crate::ops::view::{Show, View, cell};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::store::{Filter, LedgerEntry, Trace, Writer};
use crate::text::tokens::Profile;
use crate::text::{Redacted, count};

const GOAL_CHARS: usize = 600;
const REPORT_CHARS: usize = 4000;
/// How long before `start` a `prepare` still counts as belonging to it.
const PREPARED_MINUTES: u32 = 15;

#[derive(Deserialize, JsonSchema)]
pub struct Start {
    /// What the work is for
    goal: String,
    /// A name, a folder or `global`; by default this repository
    scope: Option<String>,
    /// Who does the work
    agent: Option<String>,
    /// A label that spans repositories
    project: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Started {
    session_id: Id,
    scope: Redacted,
    agent: Redacted,
    project: Option<Redacted>,
    git: Option<GitState>,
}

impl Operation for Start {
    const SPEC: Spec = Spec::new(Group::Work, "work start", "Start a work session")
        .example("\"Fix the rounding of totals\"")
        .positional(&["goal"])
        .tool("start")
        .core(&["goal", "scope", "agent"])
        .writes()
        .routes(&[Route::post("work/start")]);
    type Output = Started;

    fn run(self, app: &App) -> Result<Started> {
        let (goal, project) = (inputs::text("goal", &self.goal)?, inputs::name("project", self.project.as_deref())?);
        let given = inputs::name("agent", self.agent.as_deref())?
            .map(|name| agents::named(&name).map_or(name, |agent| agent.name.into()));
        let agent = given.filter(|_| app.caller.session.is_none()).unwrap_or_else(|| app.caller.name.clone());
        app.write(|store| {
            let scope = app.ensure_scope(store, self.scope.as_deref(), None)?;
            let mut session = match app.hook_session(store, scope.id, &agent)? {
                Some(session) => session,
                // Its hooks, if it has any, will find it by the agent's own id.
                None => Session {
                    external_id: app
                        .caller
                        .session
                        .clone()
                        .filter(|id| store.agent_session(&agent, id).is_ok_and(|known| known.is_none())),
                    ..Session::new(scope.id, agent, app.now())
                },
            };
            (session.goal, session.status, session.outcome, session.last_at) =
                (Some(goal.clip(GOAL_CHARS)), SessionStatus::Open, None, app.now());
            session.project = project.or(session.project);
            session.git =
                app.repo_of(self.scope.as_deref()).and_then(|repo| repo.git_state_in_any_format()).or(session.git);
            store.save_session(&mut session)?;
            adopt_workspace(store, scope.id, &session, app.now())?;
            Ok(Started {
                session_id: session.id,
                scope: scope.name,
                agent: session.agent,
                project: session.project,
                git: session.git,
            })
        })
    }
}

/// `prepare` usually comes before there is a session to credit it to.
fn adopt_workspace(store: &Writer, scope: ScopeId, session: &Session, now: Timestamp) -> Result<()> {
    let previous = store
        .sessions(&Filter { limit: 2, ..Filter::in_scope(scope) })?
        .into_iter()
        .find(|other| other.row != session.row);
    let since = now.minus_minutes(PREPARED_MINUTES).max(previous.map(|other| other.started_at).unwrap_or_default());
    let traces = store.recent_traces(scope, since, 8)?;
    let is_unclaimed = |trace: &&Trace| trace.moment == Moment::Think && trace.session_id.is_none();
    let Some(trace) = traces.iter().find(is_unclaimed).filter(|trace| !trace.items.is_empty()) else { return Ok(()) };
    let mut packet = Packet { candidates: trace.candidates.clone(), ..Packet::default() };
    for (id, text) in trace.kept().zip(&trace.items) {
        let (memory, tokens) = (store.memory(id.as_str())?.row, Profile::Generic.estimate(text));
        let text = text.to_string();
        packet.items.push(Told { memory, id: id.clone(), moment: Moment::Think, heading: None, text, tokens });
    }
    let context = session.context(&Redacted::default());
    let is_entered = |entry: &LedgerEntry| entry.telling.at == trace.at && entry.telling.moment == Moment::Think;
    if store.tellings(session.row)?.iter().any(is_entered) {
        return Ok(());
    }
    store.add_telling(&context, &Telling::new(trace.at, Moment::Think, &packet, &packet.text()), &packet)
}

impl Show for Started {
    fn show(&self, _: Timestamp) -> View {
        let branch = self.git.as_ref().and_then(|git| git.branch.as_ref());
        View::default().fields([
            ("Session", self.session_id.to_string()),
            ("Scope", self.scope.to_string()),
            ("Branch", cell(branch)),
            ("Project", cell(self.project.as_ref())),
        ])
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Record {
    /// The session, from `start`
    session_id: String,
    /// What sort of event it was
    kind: ReportKind,
    /// What happened; quote the error line of a failure
    content: String,
    #[serde(flatten)]
    subjects: Subjects,
}

#[derive(Serialize, JsonSchema)]
pub struct Recorded {
    session_id: Id,
    /// The memory that it became, if it was a claim.
    memory: Option<MemoryRecord>,
}

impl Operation for Record {
    const SPEC: Spec = Spec::new(Group::Work, "work record", "Record a failure, rejected approach, decision or pass")
        .example("ses_7K2M9Q test_failed \"got 1998, want 1999\" --command \"cargo test\"")
        .positional(&["session_id", "kind", "content"])
        .tool("record")
        .core(&["session_id", "kind", "content", "files", "symbols", "commands", "tests"])
        .writes()
        .routes(&[Route::post("work/event")]);
    type Output = Recorded;

    fn run(self, app: &App) -> Result<Recorded> {
        let git = app.repo.git_state_in_any_format().filter(|_| self.kind == ReportKind::Checkpoint);
        let report = Report {
            kind: self.kind,
            text: inputs::text("content", &self.content)?.clip(REPORT_CHARS),
            tags: self.subjects.tags(app)?,
            git,
        };
        app.write(|store| {
            let mut session = store.session(&self.session_id)?;
            let memory = work::report(&app.author(store, Some(&session)), &mut session, report, app.caller.evidence())?;
            Ok(Recorded { session_id: session.id, memory: memory.map(Into::into) })
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Track {
    /// The file
    path: String,
    /// What was done to it
    tool: Touch,
    /// By default the latest open session of this repository
    session_id: Option<String>,
}

impl Operation for Track {
    const SPEC: Spec = Spec::new(Group::Work, "work track", "Note that a session read or changed a file")
        .example("src/price.rs --tool edit")
        .positional(&["path"])
        .writes();
    type Output = Recorded;

    fn run(self, app: &App) -> Result<Recorded> {
        let path = app.repo.place(&app.config.home).resolve(&inputs::text("path", &self.path)?);
        app.write(|store| {
            let latest_open = || {
                let sessions =
                    store.sessions(&Filter { limit: 20, ..Filter::in_scope(app.scope(store, None, None)?.id) })?;
                let none = || {
                    Error::not_found(
                        "this repository has no open session",
                        "Run `engram work start GOAL`, or give --session.",
                    )
                };
                sessions.into_iter().find(|session| session.status == SessionStatus::Open).ok_or_else(none)
            };
            let mut session = app.session(store, self.session_id.as_deref())?.map_or_else(latest_open, Ok)?;
            work::add_event(
                &app.author(store, Some(&session)),
                &mut session,
                Body::Touch { path: Redacted::from(path).clip(GOAL_CHARS), how: self.tool },
            )?;
            Ok(Recorded { session_id: session.id, memory: None })
        })
    }
}

impl Show for Recorded {
    fn show(&self, now: Timestamp) -> View {
        memory_table(View::default().text(format!("Recorded in {}.", self.session_id.short())), &self.memory, now)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Finish {
    /// The session, from `start`
    session_id: String,
    /// What fixed it, or where the work stands
    outcome: String,
    /// The goal was reached
    #[serde(default = "inputs::yes")]
    success: bool,
    /// What could still go wrong
    remaining_risk: Option<String>,
    #[serde(flatten)]
    subjects: Subjects,
}

#[derive(Serialize, JsonSchema)]
pub struct Finished {
    session_id: Id,
    status: SessionStatus,
    /// There is one when a failure was overcome.
    lesson: Option<LessonRecord>,
    /// Reports that are now in use.
    confirmed_ids: Vec<Id>,
    /// Recalled memories that share in the outcome.
    credited_ids: Vec<Id>,
}

impl Operation for Finish {
    const SPEC: Spec = Spec::new(Group::Work, "work finish", "Finish a session, which makes its Lesson Card")
        .example("ses_7K2M9Q \"Round before casting to cents\" --test \"cargo test\"")
        .positional(&["session_id", "outcome"])
        .tool("finish")
        .core(&["session_id", "outcome", "success", "files", "tests", "remaining_risk"])
        .writes()
        .routes(&[Route::post("work/finish")]);
    type Output = Finished;

    fn run(self, app: &App) -> Result<Finished> {
        let risk = self.remaining_risk.as_deref().filter(|risk| !risk.trim().is_empty());
        let ending = Ending {
            outcome: inputs::text("outcome", &self.outcome)?.clip(REPORT_CHARS),
            is_success: self.success,
            remaining_risk: risk
                .map(|risk| inputs::text("remaining risk", risk))
                .transpose()?
                .map(|risk| risk.clip(GOAL_CHARS)),
            tags: self.subjects.tags(app)?,
        };
        app.write(|store| {
            let mut session = store.session(&self.session_id)?;
            let finished = work::finish(&app.author(store, Some(&session)), &mut session, &ending)?;
            let [confirmed_ids, credited_ids] = [finished.confirmed, finished.credited]
                .map(|memories| memories.into_iter().map(|memory| memory.id).collect());
            Ok(Finished {
                session_id: session.id,
                status: session.status,
                lesson: finished.card.and_then(LessonRecord::of),
                confirmed_ids,
                credited_ids,
            })
        })
    }
}

impl Show for Finished {
    fn show(&self, now: Timestamp) -> View {
        let (confirmed, credited) =
            (count(self.confirmed_ids.len(), "report"), count(self.credited_ids.len(), "recalled memory"));
        let view = View::default().text(format!(
            "Session {} {}: {confirmed} confirmed, {credited} credited.",
            self.session_id.short(),
            self.status
        ));
        match &self.lesson {
            Some(lesson) => lesson.add_to(view, now),
            None => view.hint("There is no Lesson Card, since no recorded failure was overcome."),
        }
    }
}
