//! A scope's recorded events as a file, and what they would have been told if they happened again.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::judge::Rate;
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::learn::{Captured, Intended, RecallRequest};
use crate::model::{Aliases, Batch, Began, Body, Cue, Kind, Moment, NewEvent, Packet, Run, ScopeId};
use crate::shell::Outcome;
use crate::store::Store;
use crate::text::Redacted;
use crate::transfer::TextFile;

const VERSION: u32 = 1;
const CARDS_PER_ERROR: usize = 8;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Replay {
    /// The version of this format.
    engram_replay: u32,
    /// In the order of their arrival, and as redacted as they were stored.
    pub events: Vec<Played>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Played {
    session: Redacted,
    agent: Redacted,
    /// The subagent's id; empty for the main agent.
    thread: Redacted,
    pub at: Timestamp,
    #[schemars(with = "serde_json::Value")]
    pub body: Body,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Replayed {
    pub event_count: usize,
    pub session_count: usize,
    /// Lessons in use at the end.
    pub lesson_count: usize,
    /// Failures for which a lesson existed before they happened.
    pub known_failures: Rate,
    /// Of those, the ones whose lesson had been told before the command was written.
    pub forewarned: Rate,
    /// Of those, the ones whose lesson had been told by the reply to the failure.
    pub reminded: Rate,
    pub prompts_answered: Rate,
    pub tokens_per_session: usize,
}

/// Hooks that start with an empty store.
pub trait Hooks {
    fn store(&self) -> &Store;

    /// Handles what was captured of an event, at that event's time.
    fn send(&mut self, event: &Played, captured: Captured) -> Result<Packet>;
}

impl Replay {
    pub fn of(store: &Store, scope: ScopeId, since: Timestamp) -> Result<Self> {
        let mut times = HashMap::new();
        let mut events = Vec::new();
        for (mut event, session, agent, thread) in store.scope_events(scope, since)? {
            times.insert(event.seq, event.at);
            // An event's number means nothing in another store.
            if let Body::Run(run) = &mut event.body
                && let Some(Began::With(launch)) = run.began
            {
                run.began = times.get(&launch).copied().map(Began::At);
            }
            events.push(Played { session: session.as_str().into(), agent, thread, at: event.at, body: event.body });
        }
        Ok(Self { engram_replay: VERSION, events })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let file = TextFile::read(path, path.display())?;
        let replay: Self = serde_json::from_str(&file.text).map_err(|error| file.refuse_json(1, &error))?;
        let is_broken = |event: &Played| {
            let verdict = event.body.as_run().map(|run| &run.verdict);
            verdict
                .is_some_and(|it| it.signatures.iter().any(|error| error.call.is_some_and(|at| at >= it.calls.len())))
        };
        if replay.engram_replay != VERSION || replay.events.iter().any(is_broken) {
            let cause = format!("{} is not a whole replay of version {VERSION}", path.display());
            return Err(Error::invalid(cause, "Make it again with `engram replay export`."));
        }
        Ok(replay)
    }

    pub fn run(&self, hooks: &mut impl Hooks) -> Result<Replayed> {
        let scope = Aliases::named("replay");
        let mut report = Replayed { event_count: self.events.len(), ..Replayed::default() };
        let mut contexts: HashMap<(&str, &str), HashSet<i64>> = HashMap::new();
        let mut tokens = 0;
        for event in &self.events {
            let heard = contexts.entry((&event.session, &event.thread)).or_default();
            let failure = event.body.as_run().filter(|run| run.verdict.outcome == Outcome::Failed);
            let lessons = failure.map_or(Ok(Vec::new()), |run| lessons_for(hooks.store(), &scope, run))?;
            let was_warned = lessons.iter().any(|row| heard.contains(row));
            for captured in event.captured(&scope) {
                let packet = hooks.send(event, captured)?;
                if matches!(event.body, Body::Prompt { .. }) {
                    report.prompts_answered.add(packet.items.iter().any(|item| item.moment == Moment::Prompt));
                }
                heard.extend(packet.items.iter().map(|item| item.memory));
                tokens += packet.items.iter().map(|item| item.tokens).sum::<usize>();
            }
            if failure.is_some() {
                report.known_failures.add(!lessons.is_empty());
            }
            if !lessons.is_empty() {
                report.forewarned.add(was_warned);
                report.reminded.add(lessons.iter().any(|row| heard.contains(row)));
            }
            if matches!(event.body, Body::Compaction) {
                heard.clear();
            }
        }
        let session_count = contexts.keys().map(|(session, _)| session).collect::<HashSet<_>>().len();
        let store = hooks.store();
        let lesson_count = store.count_live(store.find_scope(&scope)?.id, Kind::Lesson, usize::MAX)?;
        Ok(Replayed { session_count, lesson_count, tokens_per_session: tokens / session_count.max(1), ..report })
    }
}

/// The rows of the cards that are about any of a run's errors.
fn lessons_for(store: &Store, scope: &Aliases, run: &Run) -> Result<Vec<i64>> {
    let scope = store.find_scope(scope)?.id;
    let mut rows = Vec::new();
    for error in &run.verdict.signatures {
        let cued = store.cued(scope, Cue::Error(error.identity()), CARDS_PER_ERROR)?;
        rows.extend(cued.iter().filter(|memory| memory.kind == Kind::Lesson).map(|memory| memory.row));
    }
    Ok(rows)
}

impl Played {
    /// What the hooks would have captured. That a tool is about to run is never stored, so it is made up from the result.
    fn captured(&self, scope: &Aliases) -> Vec<Captured> {
        let capture = |events, questions| {
            let (agent, session, thread) = (self.agent.clone(), self.session.clone(), self.thread.clone());
            let batch = Batch {
                work_tree: None,
                scope: scope.clone(),
                agent,
                session,
                thread,
                transcript: None,
                git: None,
                events,
                scheduled: Vec::new(),
            };
            Captured { batch, questions }
        };
        let (intended, question) = match &self.body {
            Body::Start => (None, Some(RecallRequest::Start)),
            Body::Prompt { text, .. } => (None, Some(RecallRequest::Prompt(text.clone()))),
            Body::Run(run) => (Some(Intended { calls: run.verdict.calls.clone(), ..Intended::default() }), None),
            Body::Edit(edit) => (Some(Intended { edits: vec![edit.clone()], ..Intended::default() }), None),
            Body::Touch { path, .. } => (Some(Intended { reads: vec![path.clone()], ..Intended::default() }), None),
            _ => (None, None),
        };
        let before = intended.map(|intended| capture(Vec::new(), vec![RecallRequest::Action(intended)]));
        let after = capture(vec![NewEvent::unkeyed(self.at, self.body.clone())], question.into_iter().collect());
        before.into_iter().chain([after]).collect()
    }
}
