//! What a hook does with an observation: record it, learn from it, and answer. Hooks call this directly.

mod answer;
mod asides;
mod background;
mod endings;
mod telling;
mod this_once;

use std::path::{Path, PathBuf};
use std::time::Duration;

use once_cell::unsync::OnceCell;

use self::asides::Asides;
use crate::config::{Config, Policy};
use crate::error::{Error, Result};
use crate::learn::{self, Captured, Recorded};
use crate::model::{Aliases, Batch, Body, Channel, Observation, Packet, Reply, Source, Telling, Visibility};
use crate::project;
use crate::providers::Embedder;
use crate::repo::Repo;
use crate::store::{LockWait, Store, Writer, spool};
use crate::transfer::{arrivals, bans, promoted, resume, sessions};

/// How many spooled batches one hook stores before its own.
const SPOOLED_PER_HOOK: usize = 48;
const SESSIONS_LOOKED_BACK: usize = 2;

pub struct Reaction {
    pub packet: Packet,
    /// What is said to the agent and to the user.
    pub telling: Telling,
    /// What the client is to ask the user before it makes the call.
    pub question: Option<String>,
    /// What went wrong without stopping the answer.
    pub fault: Option<Error>,
}

impl Reaction {
    pub fn reply(&self) -> Reply {
        match self.telling.words.as_deref().unwrap_or_default() {
            "" => Reply::Silent,
            words if self.telling.denied => Reply::Deny(words.to_owned()),
            words => Reply::Context(words.to_owned()),
        }
    }
}

/// An observation that has been redacted and knows its store.
pub struct Incoming {
    repo: Repo,
    /// Opened only after capture if it can be, so that a slow store cannot cost the event.
    store: OnceCell<Result<Store>>,
    store_path: PathBuf,
    captured: Captured,
    visibility: Visibility,
    shows_notices: bool,
    can_ask: bool,
    /// Whether `repo` holds the files that the scope's memories speak of.
    has_work_tree: bool,
}

impl Incoming {
    pub fn new(config: &Config, mut observation: Observation) -> Self {
        let (repo, is_paused) = project::of_event(config, &observation);
        observation.facts.retain(|_| !is_paused);
        Self::in_repo(config, observation, repo)
    }

    fn in_repo(config: &Config, observation: Observation, repo: Repo) -> Self {
        let store_path = repo.store_path(config);
        let store = OnceCell::new();
        let (visibility, agent, session) =
            (observation.visibility, observation.agent.clone(), observation.session.clone());
        let (shows_notices, can_ask) = (observation.shows_notices, observation.can_ask);
        let launched = |key| {
            let store = store.get_or_init(|| Store::open(&store_path, LockWait::Hook)).as_ref().ok()?;
            store.event_by_key(store.agent_session(&agent, &session).ok()??.row, key).ok()?
        };
        let captured = learn::capture(observation, &repo, config, launched);
        Self { repo, store, store_path, captured, visibility, shows_notices, can_ask, has_work_tree: true }
    }

    /// As if it came from a scope's work tree. A scope that is only a name has none.
    pub fn in_scope(config: &Config, observation: Observation, scope: Aliases, work_tree: Option<Repo>) -> Self {
        let repo = Repo::around(work_tree.as_ref().map_or(&config.cwd, |repo| &repo.root));
        let mut incoming = Self::in_repo(config, observation, repo);
        (incoming.captured.batch.scope, incoming.has_work_tree) = (scope, work_tree.is_some());
        incoming
    }

    /// What was captured before, for a replay.
    pub fn replayed(config: &Config, captured: Captured) -> Self {
        Self { captured, ..Self::in_repo(config, Observation::default(), Repo::around(&config.cwd)) }
    }

    pub fn store_path(&self) -> &Path {
        &self.store_path
    }

    pub fn batch(&self) -> &Batch {
        &self.captured.batch
    }

    pub fn react(&self, config: &Config) -> Result<Reaction> {
        let store = self.store.get_or_init(|| Store::open(&self.store_path, LockWait::Hook));
        let store = store.as_ref().map_err(|error| self.spool(error.clone()))?;
        let (looked_back, arrived) = (self.look_back(store, config), self.take_in_shared(store, config));
        let (mut fault, mut recorded, mut asides) = (None, None, Asides::default());
        if !self.batch().events.is_empty() || !self.batch().scheduled.is_empty() {
            match self.record_in_order(store, config) {
                Ok(done) => (recorded, asides) = done,
                Err(error) => fault = Some(self.spool(error)),
            }
        }
        asides.unfinished = looked_back.clone().unwrap_or_default();
        asides.announce(arrived.clone().unwrap_or_default(), self.shows_notices);
        let mut reaction = self.respond(store, config, recorded, asides, fault)?;
        let mut fault = reaction.fault.take().or(looked_back.err()).or(arrived.err());
        if let Some(days) = self.upkeep_days().filter(|_| fault.is_none()) {
            let upkeep = learn::sleep::slice_if_due(store, &config.settings, config.now(), days);
            fault = upkeep.and_then(|()| learn::links::link_newest(store)).err();
        }
        Ok(Reaction { fault: fault.or(reaction.packet.fallback.clone()), ..reaction })
    }

    /// The same within `Store::rehearse`: it leaves the spool alone, and stops at a fault.
    pub fn rehearse(&self, store: &Store, config: &Config) -> Result<Reaction> {
        let unfinished = self.look_back(store, config)?;
        let arrived = self.take_in_shared(store, config)?;
        let (recorded, mut asides) = store.write(|writer| self.record(writer, config))?;
        asides.announce(arrived, self.shows_notices);
        let reaction = self.respond(store, config, recorded, Asides { unfinished, ..asides }, None)?;
        reaction.fault.clone().map_or(Ok(reaction), Err)
    }

    /// After a `fault` nothing more is written, and nothing is denied.
    fn respond(
        &self,
        store: &Store,
        config: &Config,
        recorded: Option<Recorded>,
        asides: Asides,
        mut fault: Option<Error>,
    ) -> Result<Reaction> {
        let enforces = config.settings.policy == Policy::Enforce && fault.is_none();
        // Outside a transaction, each query would take and drop a file lock.
        let mut answer = store.snapshot(|| self.answer(store, config, recorded, enforces))?;
        (answer.packet.request, answer.packet.notice) = (asides.request, asides.unfinished);
        let question = answer.question.take();
        let (notice, now) = (question.as_deref().or(asides.notice.as_deref()), config.now());
        if fault.is_none() && (answer.denial.is_some() || notice.is_some() || !answer.packet.is_empty()) {
            match store.write(|writer| self.enter(writer, &mut answer, notice, now)) {
                Ok(telling) => return Ok(Reaction { packet: answer.packet, telling, question, fault }),
                // A denial that was not recorded could never yield.
                Err(error) => (fault, answer.denial) = (Some(error), None),
            }
        }
        Ok(Reaction { telling: self.telling(&answer, notice, now), packet: answer.packet, question, fault })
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
        let Batch { scope, agent, session, .. } = self.batch();
        if !self.is_start() {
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

    /// At a start, takes in what a pull has brought, and says what that was.
    fn take_in_shared(&self, store: &Store, config: &Config) -> Result<Option<String>> {
        let source = || Source::new(Channel::Hook, self.batch().agent.clone());
        if self.is_start() {
            arrivals::take_in(store, &self.repo, &self.batch().scope, config, &source())
        } else {
            Ok(None)
        }
    }

    /// Whether a main agent starts or resumes in a work tree.
    fn is_start(&self) -> bool {
        let Batch { thread, events, .. } = self.batch();
        thread.is_empty() && self.has_work_tree && events.iter().any(|event| matches!(event.body, Body::Start))
    }

    /// Upkeep rides on the events that nobody waits for. A start takes it on only where those never come.
    fn upkeep_days(&self) -> Option<u32> {
        match self.batch().events.last()?.body {
            Body::Answer { .. } | Body::End => Some(1),
            Body::Start => Some(7),
            _ => None,
        }
    }

    /// Spooled events go first, since order matters to learning.
    fn record_in_order(&self, store: &Store, config: &Config) -> Result<(Option<Recorded>, Asides)> {
        if drain_spool(store, config, SPOOLED_PER_HOOK)? > 0 {
            return spool::add(&self.store_path, self.batch()).map(|()| Default::default());
        }
        store.write(|writer| self.record(writer, config))
    }

    fn record(&self, writer: &Writer, config: &Config) -> Result<(Option<Recorded>, Asides)> {
        let Some(mut recorded) = learn::record(writer, self.batch(), config.now())? else {
            return Ok(Default::default());
        };
        match recorded.events.last().map(|event| &event.body) {
            Some(Body::Answer { .. }) => resume::note_anchors(writer, &mut recorded.session, &self.repo, config.now())?,
            Some(Body::Start) if self.batch().thread.is_empty() && self.has_work_tree => {
                bans::offer_if_changed(writer, &recorded.session, &self.repo.root, config.now())?;
            }
            _ => {}
        }
        let context = recorded.session.context(&self.batch().thread);
        let is_heard = self.visibility == Visibility::Everything;
        let mut asides = Asides::after(writer, &recorded, &context, is_heard, self.shows_notices, &config.settings)?;
        if self.is_start() {
            let outdated = promoted::news(writer, recorded.scope.id, &self.repo, &self.repo.place(&config.home))?;
            asides.announce(outdated, self.shows_notices);
        }
        Ok((Some(recorded), asides))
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
