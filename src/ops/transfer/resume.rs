//! `continue`: takes up the last session's work, from whichever agent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::ops::operation::Operation;
use crate::ops::view::{Show, View, cell, row};
use crate::ops::{App, Group, Spec};
use crate::text::{Redacted, clip, count};
use crate::transfer::resume::{self, Account, Handoff, Narrative, SeenRun, SessionSummary};

const DEFAULT_LISTED: usize = 10;
/// Each may mean reading a whole transcript.
const MAX_READ: usize = 200;
const GOAL_CHARS: usize = 100;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Continue {
    /// Picks the session by a word, agent or id
    keyword: Option<String>,
    /// List the sessions that can be continued
    list: bool,
    /// List at most this many
    limit: Option<usize>,
    /// The repository's folder; by default this one
    scope: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(extend("type" = "object"))]
pub enum Continued {
    Handoff(Box<Handoff>),
    List { sessions: Vec<SessionSummary> },
}

impl Operation for Continue {
    const SPEC: Spec =
        Spec::new(Group::Recall, "continue", "Resume the last session of any agent, checked against git")
            .positional(&["keyword"])
            .example("migration")
            .tool("continue")
            .core(&["keyword", "scope"]);
    type Output = Continued;

    fn run(self, app: &App) -> Result<Continued> {
        if self.scope.is_none() {
            app.must_know_repository()?;
        }
        let no_folder =
            || Error::invalid("the scope is not a folder, so nothing could be checked", "Give the repository's path.");
        let (store, repo) = (app.reader()?, app.repo_of(self.scope.as_deref()).ok_or_else(no_folder)?);
        let keyword = self.keyword.as_deref().map(str::trim).filter(|keyword| !keyword.is_empty());
        let wanted = if self.list { self.limit.unwrap_or(DEFAULT_LISTED).max(1) } else { 1 };
        let mut candidates = resume::candidates(&store, store.find_scope(&repo.aliases())?.id, &repo, &app.config)?;
        let own = app.caller.session.as_deref();
        candidates.retain(|candidate| own.is_none() || candidate.agent_session_id() != own);
        let (mut accounts, mut only_talk): (Vec<Account>, Option<Account>) = (Vec::new(), None);
        for candidate in candidates.into_iter().take(MAX_READ) {
            if accounts.get(wanted - 1).is_some_and(|last| last.summary.last_at >= candidate.touched_at()) {
                break;
            }
            let account = candidate.account(&store, &app.config)?;
            if keyword.is_some_and(|keyword| !account.mentions(keyword)) {
                continue;
            }
            if account.has_work() {
                accounts.push(account);
                accounts.sort_by_key(|account| std::cmp::Reverse(account.summary.last_at));
                accounts.truncate(wanted);
            } else if only_talk.is_none() && account.summary.goal.is_some() {
                only_talk = Some(account);
            }
        }
        accounts.extend(only_talk.filter(|_| accounts.is_empty()));
        if self.list {
            return Ok(Continued::List { sessions: accounts.into_iter().map(|account| account.summary).collect() });
        }
        let account = accounts.pop().ok_or_else(|| match keyword {
            Some(keyword) => Error::not_found(
                format!("no session of this repository mentions `{keyword}`"),
                "Run `engram continue --list` to see the sessions.",
            ),
            None => Error::not_found("this repository has no earlier session", "Run this where an agent has worked."),
        })?;
        Ok(Continued::Handoff(Box::new(account.hand_over(&repo))))
    }
}

impl Show for Continued {
    fn show(&self, now: Timestamp) -> View {
        match self {
            Self::Handoff(handoff) => handoff.show(now),
            Self::List { sessions } => {
                let rows = sessions.iter().map(|session| {
                    let own_id = session.agent_session_id.as_ref().map(|id| format!("{:.13}", id.as_str()));
                    let id = session.id.as_ref().map(|id| id.short()).or(own_id);
                    row![
                        cell(id),
                        session.agent,
                        session.last_at.age(now),
                        clip(&cell(session.goal.as_ref()), GOAL_CHARS)
                    ]
                });
                View::default()
                    .table(&["Session", "Agent", "Last", "Goal"], rows)
                    .or_empty("No earlier session was found.")
            }
        }
    }
}

impl Show for Handoff {
    fn show(&self, now: Timestamp) -> View {
        let Narrative {
            open_requests,
            goal,
            last_request,
            state,
            evidence,
            claims,
            blockers,
            dead_ends,
            next_step,
            ..
        } = &self.narrative;
        let mut task: Vec<String> = open_requests.iter().map(|request| format!("\"{request}\"")).collect();
        if self.narrative.requests_left_out > 0 {
            task.insert(1, format!("({} left out)", count(self.narrative.requests_left_out, "request")));
        }
        let is_in_task = |text: &Redacted| open_requests.iter().any(|it| it.starts_with(text.trim_end_matches('…')));
        let [goal, last_request] = &[goal, last_request].map(|text| text.clone().filter(|text| !is_in_task(text)));
        let quoted = |text: &Option<Redacted>| cell(text.as_ref().map(|text| format!("\"{text}\"")));
        let seen = |run: &SeenRun| {
            let edits =
                cell((run.edits_since > 0).then(|| format!(", before {}", count(run.edits_since, "more edit"))));
            format!("`{}` {} {}{edits}", run.command, run.outcome, run.at.age(now))
        };
        let claims = claims.iter().map(|claim| {
            let backing = if claim.supported { "backed" } else { "NOT backed" };
            row![
                format!("\"{}\"", claim.text),
                format!("{backing}: {}", claim.last_run.as_ref().map_or("no such run".to_owned(), seen))
            ]
        });
        View::default()
            .heading(format!("{}: {}", self.verdict, self.reason))
            .heading(format!("From {}, {} (quoted, unverified)", self.session.agent, self.session.last_at.age(now)))
            .fields([
                ("Open task", task.join("\n")),
                (if task.is_empty() { "Goal" } else { "Began with" }, quoted(goal)),
                ("Last request", quoted(last_request)),
                ("State", quoted(state)),
                ("Blockers", blockers.join("\n")),
                (
                    "Did not help",
                    dead_ends.iter().flat_map(|end| end.did_not_help.clone()).collect::<Vec<_>>().join("\n"),
                ),
                ("Next step", quoted(next_step)),
                ("Runs seen", evidence.iter().map(seen).collect::<Vec<_>>().join("\n")),
            ])
            .table(&["Claim", "Last run that Engram saw"], claims)
            .table(&["Checked now", "Finding"], self.anchors.iter().map(|anchor| row![anchor.verdict, anchor.finding]))
    }
}
