//! What a hook does with an observation: record it, learn from it, and answer. Hooks call this directly.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::asides::Asides;
use crate::config::{Config, Policy};
use crate::error::{Error, Result};
use crate::learn::{self, Captured, Intended, Question, Recorded};
use crate::model::{Batch, Body, Context, Hearing, Id, Moment, Observation, Packet, Prefix, Reply, ToolCall};
use crate::providers::Embedder;
use crate::recall::{Objection, RaisedRule, Recall};
use crate::repo::Repo;
use crate::store::{Patience, Store, Trace, Writer, spool};
use crate::text::{Fingerprint, path};
use crate::transfer::{bans, resume, sessions};

/// How many spooled batches one hook stores before its own.
const SPOOLED_PER_HOOK: usize = 48;
const SESSIONS_LOOKED_BACK: usize = 2;

const RULE_WAY_FORWARD: &str =
    "Engram stopped this call. Do it the way the rule asks, or ask the user to lift the rule.";
const LESSON_WAY_FORWARD: &str =
    "Engram stopped this call. Use the fix, or send the same call again to run it as it is.";
const NOW_PREPARED: &str = "Engram stopped this once because the session had not been briefed. It is now; carry on.";

pub struct Reaction {
    pub reply: Reply,
    pub packet: Packet,
    /// A line for the user, which the model does not see.
    pub notice: Option<String>,
    /// What went wrong without stopping the answer.
    pub fault: Option<Error>,
}

/// An observation that has been redacted and knows its store.
pub struct Incoming {
    repo: Repo,
    /// Opened only after capture if it can be, so that a slow store cannot cost the event.
    store: OnceCell<Result<Store>>,
    store_path: PathBuf,
    captured: Captured,
    hearing: Hearing,
}

#[derive(Default)]
struct Answer {
    packet: Packet,
    /// The way forward, if the call is to be stopped.
    denial: Option<&'static str>,
}

impl Incoming {
    pub fn new(config: &Config, observation: Observation) -> Self {
        let repo = Repo::around(&config.cwd.join(observation.cwd.as_deref().unwrap_or(Path::new(""))));
        let store_path = repo.store_path(config);
        let store = OnceCell::new();
        let (hearing, agent, session) = (observation.hearing, observation.agent.clone(), observation.session.clone());
        let launched = |key| {
            let store = store.get_or_init(|| Store::open(&store_path, Patience::Hook)).as_ref().ok()?;
            store.event_by_key(store.agent_session(&agent, &session).ok()??.row, key).ok()?
        };
        let captured = learn::capture(observation, &repo, config, launched);
        Self { repo, store, store_path, captured, hearing }
    }

    /// What was captured before, for a replay.
    pub fn replayed(config: &Config, captured: Captured) -> Self {
        Self { captured, ..Self::new(config, Observation::default()) }
    }

    pub fn store_path(&self) -> &Path {
        &self.store_path
    }

    pub fn batch(&self) -> &Batch {
        &self.captured.batch
    }

    pub fn react(&self, config: &Config) -> Result<Reaction> {
        let store = self.store.get_or_init(|| Store::open(&self.store_path, Patience::Hook));
        let store = store.as_ref().map_err(|error| self.spool(error.clone()))?;
        let (mut fault, mut recorded, mut asides) = (None, None, Asides::default());
        let looked_back = self.look_back(store, config);
        if !self.batch().events.is_empty() || !self.batch().scheduled.is_empty() {
            match self.record(store, config) {
                Ok(done) => (recorded, asides) = done,
                Err(error) => fault = Some(self.spool(error)),
            }
        }
        let enforces = config.settings.policy == Policy::Enforce && fault.is_none();
        // Outside a transaction, each query would take and drop a file lock.
        let mut answer = store.snapshot(|| self.answer(store, config, recorded, enforces))?;
        if fault.is_none()
            && (answer.denial.is_some() || !answer.packet.once.is_empty() || !answer.packet.items.is_empty())
        {
            fault = store.write(|writer| self.remember(writer, config, &mut answer)).err();
        }
        answer.packet.request = asides.request;
        match looked_back {
            Ok(unfinished) => answer.packet.notice = unfinished,
            Err(error) => fault = fault.or(Some(error)),
        }
        if let Some(days) = self.upkeep_days().filter(|_| fault.is_none()) {
            let upkeep = learn::sleep::slice_if_due(store, &config.settings, config.now(), days);
            fault = upkeep.and_then(|()| learn::links::link_newest(store)).err();
        }
        // A denial that was not recorded could never yield.
        let reply = match (answer.denial.filter(|_| fault.is_none()), answer.packet.text()) {
            (Some(way_forward), text) => Reply::Deny(format!("{text}\n{way_forward}").trim_start().to_owned()),
            (None, text) if text.is_empty() => Reply::Silent,
            (None, text) => Reply::Context(text),
        };
        Ok(Reaction {
            reply,
            notice: asides.notice,
            fault: fault.or(answer.packet.fallback.clone()),
            packet: answer.packet,
        })
    }

    /// Gets vectors for what the turn taught. It waits for a turn's end, and comes after the reply.
    pub fn embed_newest(&self, config: &Config) -> Result<()> {
        let settings = &config.settings.embeddings;
        let ends_turn =
            self.batch().events.last().is_some_and(|last| matches!(last.body, Body::Answer { .. } | Body::End));
        match (self.store.get(), Embedder::new(settings)) {
            (Some(Ok(store)), Some(embedder)) if ends_turn => {
                learn::embed::top_up(store, &embedder, Duration::from_millis(settings.deadline_ms))
            }
            _ => Ok(()),
        }
    }

    /// At a start, catches up on an earlier session, and says whether a new one has work to take up.
    fn look_back(&self, store: &Store, config: &Config) -> Result<Option<String>> {
        let Batch { scope, agent, session, thread, events, .. } = self.batch();
        if !thread.is_empty() || !events.iter().any(|event| matches!(event.body, Body::Start)) {
            return Ok(None);
        }
        let scope = store.find_scope(scope)?;
        let recent = if scope.paused { Vec::new() } else { store.latest_sessions(scope.id, SESSIONS_LOOKED_BACK)? };
        sessions::catch_up(store, &recent, config)?;
        match recent.first() {
            Some(last) if store.agent_session(agent, session)?.is_none() => {
                resume::unfinished_work(store, last, &self.repo, config.now())
            }
            _ => Ok(None),
        }
    }

    /// Upkeep rides on the events that nobody waits for. A start takes it on only where those never come.
    fn upkeep_days(&self) -> Option<u32> {
        match self.batch().events.last()?.body {
            Body::Answer { .. } | Body::End => Some(1),
            Body::Start => Some(7),
            _ => None,
        }
    }

    /// Whether this is a tool or stop event. Engram's own commands must always get through.
    fn is_work(&self) -> bool {
        let is_tool_or_stop =
            |body: &Body| matches!(body, Body::Run(_) | Body::Edit(_) | Body::Touch { .. } | Body::Answer { .. });
        let is_foreign = |question: &Question| matches!(question, Question::Action(action) if !action.calls.iter().any(|call| call.program() == "engram"));
        self.batch().events.iter().any(|event| is_tool_or_stop(&event.body))
            || self.captured.questions.iter().any(is_foreign)
    }

    /// Spooled events go first, since order matters to learning.
    fn record(&self, store: &Store, config: &Config) -> Result<(Option<Recorded>, Asides)> {
        if drain_spool(store, config, SPOOLED_PER_HOOK)? > 0 {
            return spool::add(&self.store_path, self.batch()).map(|()| Default::default());
        }
        store.write(|writer| {
            let Some(mut recorded) = learn::record(writer, self.batch(), config.now())? else {
                return Ok(Default::default());
            };
            match recorded.events.last().map(|event| &event.body) {
                Some(Body::Answer { .. }) => {
                    resume::note_anchors(writer, &mut recorded.session, &self.repo, config.now())?
                }
                Some(Body::Start) if self.batch().thread.is_empty() => {
                    bans::offer_if_changed(writer, &recorded.session, &self.repo.root, config.now())?;
                }
                _ => {}
            }
            let context = recorded.session.context(&self.batch().thread);
            let is_heard = self.hearing == Hearing::Everything;
            let asides = Asides::after(writer, &recorded, &context, is_heard, &config.settings)?;
            Ok((Some(recorded), asides))
        })
    }

    /// Keeps the events for later, and returns the error to report.
    fn spool(&self, error: Error) -> Error {
        let store = self.store.get().and_then(|store| store.as_ref().ok());
        let is_paused =
            store.is_some_and(|store| store.find_scope(&self.batch().scope).is_ok_and(|scope| scope.paused));
        if self.batch().events.is_empty() || is_paused {
            return error;
        }
        let fate = if spool::add(&self.store_path, self.batch()).is_ok() {
            "its event was kept for later"
        } else {
            "its event was lost"
        };
        Error { cause: format!("{}; {fate}", error.cause), ..error }
    }

    fn answer(&self, store: &Store, config: &Config, recorded: Option<Recorded>, enforces: bool) -> Result<Answer> {
        let batch = self.batch();
        // An event that arrives twice, through two sets of hooks, is answered once.
        let is_new = recorded.as_ref().is_none_or(|recorded| !recorded.events.is_empty());
        let failure =
            batch.events.iter().filter_map(|event| event.body.as_run()).rfind(|run| !run.verdict.signatures.is_empty());
        let failure = failure.filter(|_| is_new && self.hearing == Hearing::Everything);
        if self.hearing == Hearing::Nothing || (self.captured.questions.is_empty() && failure.is_none() && !enforces) {
            return Ok(Answer::default());
        }
        let (scope, session) = match recorded {
            Some(Recorded { scope, session, .. }) => (scope, Some(session)),
            None => (store.find_scope(&batch.scope)?, store.agent_session(&batch.agent, &batch.session)?),
        };
        if scope.paused {
            return Ok(Answer::default());
        }
        let context = &session.as_ref().map(|session| session.context(&batch.thread)).unwrap_or_default();
        let is_unbriefed = enforces && self.is_work() && !session.is_some_and(|session| session.prepared);
        let recall = Recall::new(store, scope.id, Some(&self.repo), &config.settings, config.now());
        let recall = recall.for_agent(&batch.agent, &config.home).within(context)?;
        if is_unbriefed {
            return Ok(Answer { packet: recall.briefing()?, denial: Some(NOW_PREPARED) });
        }
        let mut answer = Answer::default();
        for question in &self.captured.questions {
            match question {
                Question::Start => answer.packet.append(recall.briefing()?),
                Question::Prompt(_) if self.hearing == Hearing::OnlyDenials => {}
                Question::Prompt(prompt) => answer.packet.append(recall.on_prompt(prompt)?),
                Question::Action(action) => {
                    answer = before_action(store, &recall, &self.repo, context, action, enforces)?
                }
            }
        }
        if let Some(run) = failure {
            answer.packet.append(recall.after_failure(&run.verdict)?);
        }
        Ok(if self.hearing == Hearing::OnlyDenials && answer.denial.is_none() { Answer::default() } else { answer })
    }

    /// Notes what is about to be said, and takes out what a parallel hook has said meanwhile.
    fn remember(&self, writer: &Writer, config: &Config, answer: &mut Answer) -> Result<()> {
        let now = config.now();
        let Batch { scope, agent, session, thread, .. } = self.batch();
        let scope = writer.ensure_scope(scope)?;
        let mut session = learn::agent_session(writer, scope.id, agent, session, now)?;
        if answer.denial == Some(NOW_PREPARED) {
            session.prepared = true;
            writer.save_session(&mut session)?;
        }
        let context = session.context(thread);
        let heard = writer.deliveries(&context)?;
        let may_repeat = |moment| matches!(moment, Moment::Failure | Moment::Action);
        answer
            .packet
            .items
            .retain(|item| may_repeat(item.moment) || heard.iter().all(|delivery| delivery.memory != item.memory));
        answer.packet.items.iter().try_for_each(|item| writer.add_delivery(&context, item, now))?;
        answer.packet.once.iter().try_for_each(|key| writer.mark_done(session.row, *key))?;
        let Some(moment) = answer.packet.items.first().map(|item| item.moment) else { return Ok(()) };
        let candidates = answer.packet.candidates.clone();
        let trace = Trace {
            id: Id::new(Prefix::Trace),
            at: now,
            moment,
            session_id: Some(session.id),
            workspace_id: None,
            goal: None,
            items: Vec::new(),
            candidates,
            fallback: answer.packet.fallback.as_ref().map(|error| error.to_string().into()),
        };
        writer.add_trace(scope.id, &trace)
    }
}

fn before_action(
    store: &Store,
    recall: &Recall,
    repo: &Repo,
    context: &Context,
    action: &Intended,
    enforces: bool,
) -> Result<Answer> {
    let branch_in = |dir: &str| {
        let dir = repo.root.join(path::join(&action.dir, dir));
        dir.is_dir().then(|| Repo::around(&dir).git_state()?.branch).flatten()
    };
    let call =
        ToolCall { commands: &action.commands, edits: &action.edits, reads: &action.reads, branch_in: &branch_in };
    let rule = recall.raise_rule(&call, enforces)?;
    if let Some(RaisedRule { packet, may_deny: true }) = rule {
        return Ok(Answer { packet, denial: enforces.then_some(RULE_WAY_FORWARD) });
    }
    let mut answer = by_lessons(store, recall, context, action, enforces)?;
    if let Some(reminder) = rule {
        answer.packet.append(reminder.packet);
    }
    Ok(answer)
}

fn by_lessons(store: &Store, recall: &Recall, context: &Context, action: &Intended, enforces: bool) -> Result<Answer> {
    let call = Fingerprint::of(action.calls.iter().map(|call| call.with_dir()));
    Ok(match recall.guard(&action.calls, &action.edits, enforces)? {
        Some((Objection::ProvenWrong, _)) if enforces && store.is_done(context.session, call)? => Answer::default(),
        Some((Objection::ProvenWrong, packet)) if enforces => {
            Answer { packet: Packet { once: vec![call], ..packet }, denial: Some(LESSON_WAY_FORWARD) }
        }
        Some((_, packet)) => Answer { packet, ..Answer::default() },
        None => Answer { packet: recall.touch(&action.calls, &action.edits, &action.reads)?, ..Answer::default() },
    })
}

/// Stores up to `limit` spooled batches, and returns how many still wait.
pub fn drain_spool(store: &Store, config: &Config, limit: usize) -> Result<usize> {
    let waiting = spool::waiting(store.path());
    let (taken, left) = waiting.split_at(limit.min(waiting.len()));
    if !taken.is_empty() {
        store.write(|writer| {
            taken
                .iter()
                .filter_map(|path| spool::read(path))
                .try_for_each(|batch| learn::record(writer, &batch, config.now()).map(drop))
        })?;
        spool::remove(taken);
    }
    Ok(left.len())
}
