//! `work show`: a session's events, with what was told in between.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::files::{TrackedFile, tracked};
use super::sessions::SessionRecord;
use super::{EVENTS_READ, brief};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Body, Event, Id, Moment, Telling, named_enum};
use crate::ops::view::{Show, View, cell, list, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::recall;
use crate::shell::{Nature, Outcome, Verdict};
use crate::store::{LedgerEntry, Store};
use crate::text::{Redacted, count};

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
    /// Whether some of its events have been deleted for their age.
    has_expired_events: bool,
    files: Vec<TrackedFile>,
    /// All that Engram said, in order and as it was said.
    tellings: Vec<PlacedTelling>,
    /// The memories in those, with what came of each.
    told: Vec<ToldMemory>,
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
    /// What was kept of a command's output, unless it passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<Redacted>,
    /// The subagent that it happened in.
    subagent: Option<Redacted>,
    /// What its kind and outcome do not say.
    mark: Option<Mark>,
}

named_enum! {
    pub enum Mark {
        TimedOut,
        /// The command was stopped before it ended.
        Interrupted,
        /// A hook or the client would not run the command.
        Denied,
        /// A program or another agent wrote the prompt.
        NotByUser,
    }
}

#[derive(Serialize, JsonSchema)]
pub struct PlacedTelling {
    #[serde(flatten)]
    telling: Telling,
    subagent: Option<Redacted>,
    /// How many of `events` came before it.
    position: usize,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Telling")]
pub struct ToldMemory {
    at: Timestamp,
    moment: Moment,
    memory_id: Id,
    /// As it was said. Where those words were not kept, as it reads today.
    content: Redacted,
    /// Without the frame.
    tokens: usize,
    reason: Option<Redacted>,
    /// Its place in `tellings`.
    telling: usize,
    /// Its fix was carried out, before or after the failure.
    followed: bool,
    /// It was followed, and the session never met its failure.
    avoided: bool,
    /// It warned of a failure that then came.
    failed_anyway: bool,
}

fn subagent(thread: &Redacted) -> Option<Redacted> {
    (!thread.is_empty()).then(|| thread.clone())
}

impl EventRecord {
    fn of(thread: &Redacted, event: &Event) -> Self {
        let (kind, content) = match &event.body {
            Body::Report(report) => (report.kind.into(), Some(&report.text)),
            Body::Touch { path, how } => (how.into(), Some(path)),
            body @ (Body::Prompt { text, .. } | Body::Answer { text }) => (body.kind(), Some(text)),
            body @ Body::Interrupt { refused } => (body.kind(), refused.as_ref()),
            body => (body.kind(), body.as_run().map(|run| &run.command).or(body.changed_file())),
        };
        let errors = event.body.as_run().map_or(&[][..], |run| &run.verdict.signatures);
        let mark = match (&event.body, errors.first().map(|error| error.nature)) {
            (Body::Prompt { by_user: false, .. }, _) => Some(Mark::NotByUser),
            (Body::Run(run), _) if run.exit == Some(Verdict::INTERRUPTED) => Some(Mark::Interrupted),
            (_, Some(Nature::Hang)) => Some(Mark::TimedOut),
            (_, Some(Nature::Refusal)) => Some(Mark::Denied),
            _ => None,
        };
        Self {
            at: event.at,
            kind,
            content: content.cloned().unwrap_or_default(),
            outcome: event.body.outcome(),
            errors: errors.iter().map(|error| error.line.clone()).collect(),
            output: event
                .body
                .as_run()
                .filter(|run| run.verdict.outcome != Outcome::Passed)
                .map(|run| run.verdict.excerpt.clone())
                .filter(|output| !output.is_empty()),
            subagent: subagent(thread),
            mark,
        }
    }
}

impl Operation for ShowSession {
    const SPEC: Spec = Spec::new(Group::Work, "work show", "Show a session, its events and what it was told")
        .example("ses_7K2M9Q")
        .positional(&["session_id"])
        .routes(&[Route::get("sessions/{session_id}")]);
    type Output = Timeline;

    fn run(self, app: &App) -> Result<Timeline> {
        let store = app.reader()?;
        let session = store.session(&self.session_id)?;
        let events = store.session_events_by_thread(session.row)?;
        let mut ledger = store.tellings(session.row)?;
        if app.caller.channel.is_agent() {
            hide_the_forgotten(&store, &mut ledger)?;
        }
        let told = told_memories(&store, &ledger, recall::warnings_counted(&store, session.scope, session.row)?)?;
        let place = |LedgerEntry { context, after_event, telling }: LedgerEntry| {
            let is_before = |(_, event): &(Redacted, Event)| {
                event.at < telling.at || after_event.map_or(event.at == telling.at, |seq| event.seq <= seq)
            };
            let position = events.iter().rposition(is_before).map_or(0, |last| last + 1);
            PlacedTelling { telling, subagent: subagent(&context.thread), position }
        };
        let traces = store.recent_traces(session.scope, session.started_at, EVENTS_READ)?.into_iter().rev();
        Ok(Timeline {
            trace_ids: traces
                .filter(|trace| trace.session_id.as_ref() == Some(&session.id))
                .map(|trace| trace.id)
                .collect(),
            tellings: ledger.into_iter().map(place).collect(),
            told,
            files: tracked(events.iter().rev().map(|(_, event)| event)),
            has_expired_events: session.has_lost_events(
                events.first().map(|(_, event)| event),
                app.now().minus_days(app.config.settings.keep.event_days),
            ),
            events: events.iter().map(|(thread, event)| EventRecord::of(thread, event)).collect(),
            session: SessionRecord::of(&store, session)?,
        })
    }
}

/// The user may see what was said before they forgot it. An agent would be told it again.
fn hide_the_forgotten(store: &Store, ledger: &mut [LedgerEntry]) -> Result<()> {
    for LedgerEntry { telling, .. } in ledger {
        let memories: Result<Vec<_>> = telling.items.iter().map(|item| store.remembered(&item.memory_id)).collect();
        if memories?.iter().any(Option::is_none) {
            telling.erase_words();
        }
        telling.notice = None;
    }
    Ok(())
}

/// What came of a warning is shown where it was first given. A fix after the failure is shown where it was last given.
fn told_memories(store: &Store, ledger: &[LedgerEntry], mut unshown: BTreeMap<i64, bool>) -> Result<Vec<ToldMemory>> {
    let mut told = Vec::new();
    for (nth, LedgerEntry { context, telling, .. }) in ledger.iter().enumerate() {
        let deliveries = store.deliveries(context)?;
        for item in &telling.items {
            let tells_it = |other: &LedgerEntry| {
                other.context == *context && other.telling.items.iter().any(|it| it.memory_id == item.memory_id)
            };
            let (is_first, is_last) = (!ledger[..nth].iter().any(tells_it), !ledger[nth + 1..].iter().any(tells_it));
            let memory = store.memory(item.memory_id.as_str()).ok();
            let delivery = deliveries.iter().find(|it| Some(it.memory) == memory.as_ref().map(|memory| memory.row));
            let today = memory.filter(|memory| !memory.forgotten).map(|memory| memory.content);
            let mut shows =
                |row: i64, came_anyway: bool| unshown.get(&row) == Some(&came_anyway) && unshown.remove(&row).is_some();
            let warning = delivery.filter(|_| is_first);
            let avoided = warning.is_some_and(|it| it.avoided && shows(it.memory, false));
            let failed_anyway =
                warning.is_some_and(|it| it.failed_anyway && it.moment != Moment::Failure && shows(it.memory, true));
            told.push(ToldMemory {
                at: telling.at,
                moment: item.moment,
                memory_id: item.memory_id.clone(),
                content: item.words.clone().or(today).unwrap_or_default(),
                tokens: item.tokens,
                reason: item.reason.clone(),
                telling: nth,
                followed: delivery.is_some_and(|it| it.followed && if it.avoided { avoided } else { is_last }),
                avoided,
                failed_anyway,
            });
        }
    }
    Ok(told)
}

impl Show for Timeline {
    fn show(&self, now: Timestamp) -> View {
        let session = &self.session;
        let happened = self.events.iter().enumerate().map(|(position, event)| {
            let texts: Vec<&str> = [&event.content].into_iter().chain(&event.errors).map(Redacted::as_str).collect();
            let outcome = event.mark.map_or_else(|| cell(event.outcome), |mark| mark.to_string());
            (2 * position + 1, row![event.at.age(now), event.kind, outcome, brief(&texts.join(": "))])
        });
        let said = self.tellings.iter().map(|PlacedTelling { telling, position, .. }| {
            let words = telling.words.as_deref().unwrap_or("(the words were not kept)");
            let notice = telling.notice.as_ref().map(|notice| format!("\nTo you: {notice}"));
            let kind = if telling.denied { "denial" } else { "told" };
            let text = format!("{words}{}", cell(notice));
            (2 * position, row![telling.at.age(now), kind, count(telling.tokens, "token"), text.trim_start()])
        });
        let mut rows: Vec<_> = happened.chain(said).collect();
        rows.sort_by_key(|(place, _)| *place);
        let fields = [
            ("Scope", session.scope.to_string()),
            ("Project", cell(session.project.as_ref())),
            ("Git", cell(session.git.as_ref())),
            ("Goal", cell(session.goal.as_ref())),
            ("Outcome", cell(session.outcome.as_ref())),
            ("Still risky", cell(session.remaining_risk.as_ref())),
            ("Traces", list(self.trace_ids.iter().map(Id::short))),
            ("Expired", cell(self.has_expired_events.then_some("events older than keep.event_days are gone"))),
        ];
        View::default()
            .heading(format!("{}  {}, {}", session.session_id.short(), session.agent, session.status))
            .fields(fields)
            .table(&["When", "Event", "Outcome", "What"], rows.into_iter().map(|(_, row)| row))
    }
}
