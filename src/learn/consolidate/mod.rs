//! Consolidation by a model, which only `sleep` runs. Pass one summarises overlapping windows of a session's events as
//! narratives. Pass two extracts findings from those, which go to the inbox with the events that they cite.
//!
//! A batch of a session is marked as read in the transaction that stores its findings, so a failure loses nothing.

mod findings;
mod log;

use schemars::JsonSchema;
use serde::Serialize;

use self::findings::Proposal;
use self::log::Line;
pub use self::log::describe;
use super::Author;
use crate::config::{Config, ModelProvider, Timestamp};
use crate::error::{Error, ErrorKind, Result};
use crate::learn::language_model::{self, Job};
use crate::model::{Channel, Evidence, Id, ScopeId, Session, Source};
use crate::providers::{LanguageModel, ModelRequest};
use crate::store::{Store, Writer};
use crate::text::Redacted;

const NARRATE: Pass = Pass { instructions: include_str!("narrate.txt"), max_tokens: 1500 };
const EXTRACT: Pass = Pass { instructions: include_str!("extract.txt"), max_tokens: 4000 };
const WINDOWS_PER_BATCH: usize = 4;
/// How long an open session must be idle before it is read, since it may be in the middle of a task.
const QUIET_MINUTES: u32 = 60;
/// The run stops after this many sessions fail, since the model is then the likely cause.
const MAX_PROBLEMS: usize = 3;

struct Pass {
    instructions: &'static str,
    max_tokens: usize,
}

impl Pass {
    /// An upper bound on the tokens that this pass uses for an input of `tokens` tokens.
    fn cost(&self, tokens: usize) -> usize {
        tokens_in(self.instructions) + tokens + self.max_tokens
    }
}

/// Estimates a text's tokens on the high side, since logs and code take more tokens than prose.
fn tokens_in(text: &str) -> usize {
    text.len().div_ceil(3)
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Consolidated {
    /// Events that the model read for the first time.
    pub events_read: usize,
    pub narratives: usize,
    /// What went to the inbox.
    pub proposed: Vec<Id>,
    /// Findings that were malformed, already known, or not backed by an event.
    pub discarded: usize,
    pub tokens: usize,
    /// Sessions that are left for the next run.
    pub sessions_left: usize,
    /// Whether the token cap ended the run.
    pub capped: bool,
}

/// The provider, with a model for each pass.
pub struct Models {
    provider: LanguageModel,
    pub narrative_model: String,
    pub extraction_model: String,
}

impl Models {
    /// Returns `None` if consolidation is off.
    pub fn new(config: &Config) -> Result<Option<Self>> {
        let settings = &config.settings.consolidation;
        let Some(provider) = language_model::for_job(Job::Consolidation, config)? else { return Ok(None) };
        // Consolidation reads far more than reflection, so with OpenAI both of its passes use the small model.
        let large = if settings.provider == ModelProvider::Openai { provider.small } else { provider.capable };
        let chosen = |set: &str, usual: &str| if set.is_empty() { usual } else { set }.to_owned();
        let narrative_model = chosen(&settings.narrative_model, provider.small);
        Ok(Some(Self { narrative_model, extraction_model: chosen(&settings.extraction_model, large), provider }))
    }

    /// Checks that each model answers, with a very short request.
    pub fn probe(&self) -> Result<()> {
        let mut models = vec![&self.narrative_model, &self.extraction_model];
        models.dedup();
        models.into_iter().try_for_each(|model| {
            let (instructions, text) = ("Answer in one word.", &"Ready?".into());
            self.provider.ask(&ModelRequest { model, instructions, text, max_tokens: 256, envelope: None }).map(drop)
        })
    }
}

struct Consolidation<'a> {
    store: &'a Store,
    model: &'a Models,
    token_cap: usize,
    now: Timestamp,
    done: Consolidated,
}

/// Consolidates the waiting sessions, and returns a summary and the errors met. `advance` receives the number of
/// sessions done and the total.
pub fn consolidate(
    store: &Store,
    model: &Models,
    token_cap: usize,
    only: Option<ScopeId>,
    now: Timestamp,
    advance: impl Fn(usize, usize),
) -> Result<(Consolidated, Vec<Error>)> {
    store.exclusively("consolidation", now, || {
        let waiting = || store.unconsolidated_sessions(now.minus_minutes(QUIET_MINUTES), only);
        let (mut run, mut problems) =
            (Consolidation { store, model, token_cap, now, done: Consolidated::default() }, Vec::new());
        let sessions = waiting()?;
        for (through, session) in sessions.iter().enumerate() {
            advance(through, sessions.len());
            problems.extend(run.read(session).err());
            let is_hopeless =
                problems.len() == MAX_PROBLEMS || problems.iter().any(|error| error.kind != ErrorKind::Invalid);
            if is_hopeless || run.done.capped {
                break;
            }
        }
        Ok((Consolidated { sessions_left: waiting()?.len(), ..run.done }, problems))
    })
}

impl Consolidation<'_> {
    fn read(&mut self, session: &Session) -> Result<()> {
        let events = self.store.session_events(session.row)?;
        let lines = log::lines(&events);
        let mut read = lines.partition_point(|line| line.seq <= session.consolidated_seq);
        // Skip a session in which nothing was run, edited or reported since it was last read.
        let is_eventful = events.iter().any(|event| event.seq > session.consolidated_seq && log::is_deed(event));
        while is_eventful && read < lines.len() {
            let mut windows = log::windows(read, lines.len(), WINDOWS_PER_BATCH);
            let texts: Vec<Redacted> = windows.iter().map(|window| log::text(&lines[window.clone()])).collect();
            windows.truncate(self.affordable(&texts)?);
            let Some((first, last)) = windows.first().zip(windows.last()) else {
                self.done.capped = true;
                return Ok(());
            };
            let batch = &lines[first.start..last.end];
            let findings = self.both_passes(&texts[..windows.len()], batch, session)?;
            let proposed = self.store.write(|store| self.file(store, session, batch, &findings))?;
            self.done.discarded += findings.len() - proposed.len();
            self.done.proposed.extend(proposed);
            self.done.events_read += last.end - read;
            read = last.end;
        }
        self.store.write(|store| mark_read(store, &session.id, events.last().map_or(0, |event| event.seq)))
    }

    /// How many of these windows can be taken through both passes within the cap.
    fn affordable(&self, windows: &[Redacted]) -> Result<usize> {
        let cost = |count: usize| {
            let narrating: usize = windows[..count].iter().map(|text| NARRATE.cost(tokens_in(text))).sum();
            narrating + EXTRACT.cost(count * NARRATE.max_tokens)
        };
        if cost(1) > self.token_cap {
            return Err(Error::conflict(
                format!("one window of events may take {} tokens, and the cap is {}", cost(1), self.token_cap),
                "Raise consolidation.token_cap with `engram config set`.",
            ));
        }
        let left = self.token_cap.saturating_sub(self.done.tokens);
        Ok((1..=windows.len()).take_while(|count| cost(*count) <= left).count())
    }

    fn both_passes(&mut self, windows: &[Redacted], batch: &[Line], session: &Session) -> Result<Vec<Proposal>> {
        let model = self.model;
        let mut narratives = String::new();
        for (number, window) in (1..).zip(windows) {
            narratives +=
                &format!("Part {number}:\n{}\n\n", self.ask(&model.narrative_model, &NARRATE, window, session)?);
            self.done.narratives += 1;
        }
        let answer = self.ask(&model.extraction_model, &EXTRACT, &narratives.into(), session)?;
        let (findings, discarded) = findings::parse(&answer, batch)
            .ok_or_else(|| unusable(&model.extraction_model, session, "it is not the JSON that was asked for"))?;
        self.done.discarded += discarded;
        Ok(findings)
    }

    fn ask(&mut self, model: &str, pass: &Pass, text: &Redacted, session: &Session) -> Result<Redacted> {
        if self.done.tokens >= self.token_cap {
            return Err(Error::conflict(
                format!("the model spent {} tokens, more than was foreseen and than the cap allows", self.done.tokens),
                "Raise consolidation.token_cap with `engram config set`.",
            ));
        }
        let Pass { instructions, max_tokens } = *pass;
        let answer =
            self.model.provider.ask(&ModelRequest { model, instructions, text, max_tokens, envelope: None })?;
        let estimate = || [instructions, text, &answer.text].into_iter().map(tokens_in).sum();
        self.done.tokens = self.done.tokens.saturating_add(answer.tokens.unwrap_or_else(estimate));
        match answer.cut_short {
            Some(reason) => Err(unusable(model, session, &format!("it stopped early ({reason})"))),
            None if answer.text.trim().is_empty() => Err(unusable(model, session, "it is empty")),
            None => Ok(answer.text),
        }
    }

    /// Puts the new findings in the inbox and returns their ids. Known or purged ones are skipped, not reinforced.
    fn file(&self, store: &Writer, session: &Session, batch: &[Line], findings: &[Proposal]) -> Result<Vec<Id>> {
        for line in batch {
            if store.event_at(line.seq)?.and_then(|event| describe(&event)).is_none() {
                return Err(Error::invalid(
                    format!("an event of {} was erased while the model read it", session.id.short()),
                    "Run `engram sleep` again.",
                ));
            }
        }
        let (actor, project) = (self.model.extraction_model.as_str().into(), session.project.clone());
        let source = Source { session_id: Some(session.id.clone()), project, ..Source::new(Channel::Upkeep, actor) };
        let (author, scope) = (Author { store, source, now: self.now }, store.session(&session.id.to_string())?.scope);
        let mut proposed = Vec::new();
        for finding in findings {
            let mut memory = author.draft(scope, finding.kind, finding.text.clone(), Evidence::AgentInferred);
            if store.with_key(scope, memory.key)?.is_empty() && store.tombstone(scope, memory.key)?.is_none() {
                memory.add_tags(finding.tags.clone());
                memory.hold_for_review(format!("{} inferred this {}", author.source.actor, finding.sort));
                author.create(&mut memory)?;
                store.add_sources(&memory, &finding.events)?;
                proposed.push(memory.id);
            }
        }
        mark_read(store, &session.id, batch.last().map_or(0, |line| line.seq)).map(|()| proposed)
    }
}

/// Records that a session is consolidated up to `seq`. It is reloaded first, since a hook may have changed it.
fn mark_read(store: &Writer, session: &Id, seq: i64) -> Result<()> {
    store.save_session(&mut Session { consolidated_seq: seq, ..store.session(&session.to_string())? })
}

fn unusable(model: &str, session: &Session, why: &str) -> Error {
    Error::invalid(
        format!("the answer of {model} about {} cannot be used: {why}", session.id.short()),
        "The next `engram sleep` asks again. If this recurs, choose another model.",
    )
}
