//! Hands a session's work over to another: what it said, beside what can be checked now.

mod anchors;
mod files;
mod hooks;
mod narrative;
mod task;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::anchors::{Anchor, Verdict};
pub use self::hooks::{note_anchors, unfinished_work};
pub use self::narrative::{Narrative, SeenRun};
use super::sessions::PastSession;
use crate::config::{Config, Timestamp};
use crate::error::Result;
use crate::model::{AgentEvent, Anchors, Body, Event, GitState, Id, Report, ScopeId, Session};
use crate::project;
use crate::repo::Repo;
use crate::store::{Filter, Store};
use crate::text::{Redacted, one_line};

/// A session that the store, a transcript or both know of.
pub struct ResumableSession {
    stored: Option<Session>,
    past: Option<PastSession>,
}

/// All that is known of one session.
pub struct Account {
    pub summary: SessionSummary,
    stored: Option<Session>,
    /// In the order in which they happened.
    events: Vec<(Timestamp, Body)>,
    /// As it began.
    git: Option<GitState>,
    /// As it ended, by its transcript.
    last_branch: Option<String>,
    /// Its own work tree, if that is known.
    tree: Option<Repo>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SessionSummary {
    /// Absent for a session that is known only from its transcript.
    pub id: Option<Id>,
    pub agent: Redacted,
    pub agent_session_id: Option<Redacted>,
    pub last_at: Timestamp,
    pub goal: Option<Redacted>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Handoff {
    pub verdict: Verdict,
    pub reason: String,
    pub session: SessionSummary,
    pub narrative: Narrative,
    /// Checked just now.
    pub anchors: Vec<Anchor>,
}

/// The repository's sessions, the latest first.
pub fn candidates(store: &Store, scope: ScopeId, repo: &Repo, config: &Config) -> Result<Vec<ResumableSession>> {
    let stored = store.sessions(&Filter::in_scope(scope))?;
    let mut all: Vec<ResumableSession> =
        stored.into_iter().map(|stored| ResumableSession { stored: Some(stored), past: None }).collect();
    let aliases = repo.aliases();
    for past in PastSession::find(config).into_iter().filter(|past| past.belongs_to(&aliases)) {
        let is_same = |known: &&mut ResumableSession| known.agent_session_id() == Some(&past.main().header.session);
        match all.iter_mut().find(is_same) {
            Some(known) => known.past = Some(past),
            None => all.push(ResumableSession { stored: None, past: Some(past) }),
        }
    }
    all.sort_by_cached_key(|candidate| std::cmp::Reverse(candidate.touched_at()));
    Ok(all)
}

impl ResumableSession {
    pub fn agent_session_id(&self) -> Option<&str> {
        let stored = self.stored.as_ref().and_then(|stored| stored.external_id.as_deref());
        stored.or(self.past.as_ref().map(|past| past.main().header.session.as_str()))
    }

    /// No earlier than its last event. A transcript can be touched without anything happening.
    pub fn touched_at(&self) -> Timestamp {
        let stored = self.stored.as_ref().map(|stored| stored.last_at);
        stored.max(self.past.as_ref().map(PastSession::updated_at)).unwrap_or_default()
    }

    /// Reads it without storing anything. The transcript is the fuller source, since events expire.
    pub fn account(self, store: &Store, config: &Config) -> Result<Account> {
        let (mut events, mut last_branch) = (Vec::new(), None);
        if let Some(past) = self.past.as_ref().filter(|_| self.stored.as_ref().is_none_or(|stored| !stored.purged)) {
            let mut ends_in_a_pause = false;
            let reading = past.read(&mut |mut observation| {
                let is_main = observation.thread.is_empty();
                observation.facts.retain(|fact| {
                    is_main || !matches!(fact.what, AgentEvent::Answered { .. } | AgentEvent::Prompted { .. })
                });
                let (has_facts, batch) = (!observation.facts.is_empty(), past.capture(observation, config));
                if is_main && has_facts {
                    ends_in_a_pause = batch.is_none();
                }
                events.extend(batch.into_iter().flat_map(|batch| batch.events).map(|event| (event.at, event.body)));
            });
            last_branch = reading.ok().and_then(|reading| reading.branch).filter(|_| !ends_in_a_pause);
        }
        let stored_events =
            self.stored.as_ref().map_or(Ok(Vec::new()), |stored| store.session_events_by_thread(stored.row))?;
        let read_until = events.iter().map(|(at, _)| *at).max();
        let is_missing = |(thread, event): &(Redacted, Event)| match event.body {
            Body::Start | Body::Compaction | Body::End => false,
            Body::Prompt { .. } | Body::Answer { .. } if !thread.is_empty() => false,
            Body::Report(_) => true,
            _ => Some(event.at) > read_until,
        };
        events.extend(stored_events.into_iter().filter(is_missing).map(|(_, event)| (event.at, event.body)));
        events.sort_by_key(|(at, _)| *at);
        // Where nobody typed, as under `claude -p`, the program's prompts set the task.
        if narrative::prompts(&events).next().is_none() {
            for (_, body) in &mut events {
                if let Body::Prompt { by_user, .. } = body {
                    *by_user = true;
                }
            }
        }

        let stored = self.stored.as_ref();
        let first_prompt = narrative::prompts(&events).next().cloned();
        let finished_at = stored.filter(|stored| stored.status.is_finished()).map(|stored| stored.last_at);
        let agent = self.past.as_ref().map(|past| past.main().agent().into());
        let summary = SessionSummary {
            id: stored.map(|stored| stored.id.clone()),
            agent: stored.map(|stored| stored.agent.clone()).or(agent).unwrap_or_default(),
            agent_session_id: self.agent_session_id().map(Into::into),
            last_at: events.last().map(|(at, _)| *at).max(finished_at).unwrap_or_else(|| self.touched_at()),
            goal: stored
                .and_then(|stored| stored.goal.clone())
                .or(first_prompt)
                .map(|goal| narrative::quotation(&goal)),
        };
        let git = self.past.as_ref().and_then(|past| past.main().header.git.clone());
        let git = git.or(stored.and_then(|stored| stored.git.clone()));
        let noted = || project::start_of(config, &summary.agent, summary.agent_session_id.as_ref()?);
        let tree = self.past.map(|past| past.repo).or_else(noted);
        Ok(Account { summary, stored: self.stored, events, git, last_branch, tree })
    }
}

impl Account {
    /// Whether it did anything that another could take up. One that only asked to continue did not.
    pub fn has_work(&self) -> bool {
        let by_hand = self.stored.as_ref().is_some_and(|stored| stored.external_id.is_none());
        by_hand
            || self.events.iter().any(|(_, body)| match body {
                Body::Run(run) => run.verdict.calls.iter().any(|call| call.role.does_work()),
                body => matches!(body, Body::Edit(_) | Body::Report(_)),
            })
    }

    /// Whether its id, agent, goal, prompts, answers or edited files hold the keyword.
    pub fn mentions(&self, keyword: &str) -> bool {
        let SessionSummary { id, agent, agent_session_id, goal, .. } = &self.summary;
        let said = self.events.iter().filter_map(|(_, body)| match body {
            Body::Prompt { text, .. } | Body::Answer { text } | Body::Report(Report { text, .. }) => Some(text),
            body => body.as_edit().map(|edit| &edit.path),
        });
        let lower = one_line(keyword).to_lowercase();
        id.as_ref().is_some_and(|id| id.answers_to(keyword))
            || agent.as_str() == lower
            || agent_session_id
                .as_ref()
                .is_some_and(|id| lower.len() >= Id::SHORT_CHARS && id.to_lowercase().starts_with(&lower))
            || goal.iter().chain(said).any(|text| text.to_lowercase().contains(&lower))
    }

    pub fn hand_over(self, repo: &Repo) -> Handoff {
        let moves = self.tree.as_ref().unwrap_or(repo).head_moves();
        let commits: Vec<Timestamp> = moves.iter().filter(|moved| moved.is_commit()).map(|moved| moved.at).collect();
        let narrative = Narrative::of(&self, &commits);
        let mut anchors = anchors::check(&self, repo, &moves);
        anchors.splice(..0, anchors::other_tree(&self, repo, &anchors));
        anchors.extend(narrative.irreversible_request.clone().map(anchors::irreversible));
        let (verdict, reason) = anchors::verdict(&anchors);
        Handoff { verdict, reason, session: self.summary, anchors, narrative }
    }

    /// What a hook noted at the end of a turn, unless the session did more after it.
    fn noted_anchors(&self) -> Option<&Anchors> {
        let last_act = self.events.iter().rfind(|(_, body)| matches!(body, Body::Run(_) | Body::Edit(_)));
        self.stored.as_ref()?.left.as_ref().filter(|left| last_act.is_none_or(|(at, _)| *at <= left.at))
    }
}
