//! Imports past sessions by the path that hooks take. One thread reads and captures while another stores and learns.

mod catch_up;
mod known;
mod past;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use schemars::JsonSchema;
use serde::Serialize;

pub use self::catch_up::catch_up;
use self::known::Known;
pub use self::past::PastSession;
use super::Destination;
use crate::config::{Config, Timestamp};
use crate::error::{Error, Result};
use crate::learn::{self, Recorded};
use crate::model::{Batch, Observation, SessionStatus};
use crate::store::{Store, Writer};
use crate::text::Fingerprint;

/// A transaction ends with the first session that takes it past this many events, since hooks wait for it.
const EVENTS_PER_WRITE: usize = 500;
/// Only a session longer than this can be left half imported by an interrupt.
const MOST_EVENTS_PER_WRITE: usize = 10_000;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct SessionsImported {
    /// How many sessions were read, by agent.
    pub agents: BTreeMap<&'static str, usize>,
    pub sessions_read: usize,
    /// Those that held something new.
    pub sessions_added: usize,
    pub events_added: usize,
    pub bytes_read: u64,
    /// Rows that were cut off, broken or of an unknown type.
    pub skipped_rows: usize,
    /// Of those, the ones of an unknown type.
    pub unknown_rows: usize,
    /// Sessions left out because their repository is paused.
    pub paused_sessions: usize,
    /// Why some files could not be read.
    pub unreadable: Vec<String>,
}

/// Batches, each with whether hooks had not heard of its session.
type Parcel = Vec<(Batch, bool)>;

/// `progress` is called after each session.
pub fn import(
    sessions: &[PastSession],
    destination: &mut Destination,
    config: &Config,
    progress: &dyn Fn(),
) -> Result<SessionsImported> {
    let mut by_store: BTreeMap<PathBuf, Vec<&PastSession>> = BTreeMap::new();
    for session in sessions {
        by_store.entry(session.repo.store_path(config)).or_default().push(session);
    }
    let mut report = SessionsImported::default();
    for (path, sessions) in by_store {
        let (to_write, store) = (destination.open(&path)?, Store::open_to_read(&path)?);
        let (sender, parcels) = sync_channel(1);
        let (read, stored) = std::thread::scope(|threads| {
            let storing = threads.spawn(move || store_all(to_write, parcels, config.now()));
            let reader = Reader { store, config, sender, parcel: Vec::new(), events: 0, seen: HashSet::new() };
            (reader.read_all(&sessions, &mut report, progress), storing.join())
        });
        let crashed = |_| Error::unavailable("the import crashed", "This is a bug in Engram; please report it.");
        let (sessions_added, events_added) = stored.map_err(crashed)??;
        read?;
        report.sessions_added += sessions_added;
        report.events_added += events_added;
    }
    Ok(report)
}

struct Reader<'a> {
    store: Store,
    config: &'a Config,
    sender: SyncSender<Parcel>,
    parcel: Parcel,
    events: usize,
    /// Every fact so far. A forked session begins with a copy of its parent, which did not happen twice.
    seen: HashSet<Fingerprint>,
}

impl Reader<'_> {
    fn read_all(mut self, sessions: &[&PastSession], report: &mut SessionsImported, progress: &dyn Fn()) -> Result<()> {
        for session in sessions {
            progress();
            if self.store.find_scope(&session.scope)?.paused {
                report.paused_sessions += 1;
                continue;
            }
            let agent = session.main().agent();
            let stored = self.store.agent_session(agent, &session.main().header.session)?;
            let known = match &stored {
                Some(stored) => Some(Known::of(stored, &self.store.session_events(stored.row)?)),
                None => None,
            };
            let is_unhooked = stored.is_none_or(|stored| stored.imported);
            match session.read(&mut |observation| self.take_in(session, observation, known.as_ref(), is_unhooked)) {
                Ok(reading) => {
                    *report.agents.entry(agent).or_default() += 1;
                    report.sessions_read += 1;
                    report.bytes_read += reading.bytes;
                    report.skipped_rows += reading.broken_rows + reading.unknown_rows;
                    report.unknown_rows += reading.unknown_rows;
                }
                Err(error) => report.unreadable.push(error.cause),
            }
            if self.events >= EVENTS_PER_WRITE && !self.send() {
                return Ok(());
            }
        }
        self.send();
        Ok(())
    }

    fn take_in(
        &mut self,
        session: &PastSession,
        mut observation: Observation,
        known: Option<&Known>,
        is_unhooked: bool,
    ) {
        observation.facts.retain(|fact| {
            let at = fact.at.unwrap_or_default().0.to_string();
            self.seen.insert(Fingerprint::of([&observation.agent, fact.key.as_deref().unwrap_or_default(), &at]))
        });
        let fresh = match known {
            Some(known) => known.beyond(observation).collect(),
            None => vec![observation],
        };
        for mut batch in fresh.into_iter().filter_map(|observation| session.capture(observation, self.config)) {
            if let Some(known) = known {
                known.drop_twins(&mut batch);
            }
            if !batch.events.is_empty() {
                self.events += batch.events.len();
                self.parcel.push((batch, is_unhooked));
            }
        }
        if self.events >= MOST_EVENTS_PER_WRITE {
            self.send();
        }
    }

    /// False once the storing thread has stopped, whose error is the one to report.
    fn send(&mut self) -> bool {
        self.events = 0;
        self.sender.send(std::mem::take(&mut self.parcel)).is_ok()
    }
}

/// Returns how many sessions and events were added.
fn store_all(store: &Store, parcels: Receiver<Parcel>, now: Timestamp) -> Result<(usize, usize)> {
    let (mut sessions, mut events) = (HashSet::new(), 0);
    for parcel in parcels {
        store.write(|writer| {
            for (batch, is_unhooked) in &parcel {
                if let Some(recorded) = record_past(writer, batch, *is_unhooked, now)? {
                    sessions.insert(recorded.session.row);
                    events += recorded.events.len();
                }
            }
            Ok(())
        })?;
        store.let_others_write();
    }
    Ok((sessions.len(), events))
}

/// Nothing if the batch held nothing new.
fn record_past(writer: &Writer, batch: &Batch, is_unhooked: bool, now: Timestamp) -> Result<Option<Recorded>> {
    let status = writer.agent_session(&batch.agent, &batch.session)?.map(|stored| stored.status);
    let Some(mut recorded) = learn::record(writer, batch, now)? else { return Ok(None) };
    let session = &mut recorded.session;
    session.imported = is_unhooked;
    session.status = status.unwrap_or(SessionStatus::Ended);
    if let Some(first) = batch.events.first().filter(|first| first.at < session.started_at) {
        session.started_at = first.at;
        writer.save_session_start(session)?;
    }
    writer.save_session(session)?;
    Ok((!recorded.events.is_empty()).then_some(recorded))
}
