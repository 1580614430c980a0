//! At a session's start, takes in the last events of one that stopped before its hooks could report them.

use std::path::Path;

use super::{Known, PastSession, record_past};
use crate::agents::history;
use crate::config::{Config, Timestamp};
use crate::error::Result;
use crate::model::{Observation, Session, SessionStatus};
use crate::store::Store;

const TAIL_BYTES: u64 = 1 << 20;
const MAX_FACTS: usize = 48;
/// Clients write a turn's last rows just after its last hook.
const LAG_MS: i64 = 1500;
/// A transcript that has only just grown belongs to a session that is still running.
const AT_REST_MS: i64 = 3000;

/// Catches up on at most one of `recent`. When none is behind, it costs a `stat` for each that never ended.
pub fn catch_up(store: &Store, recent: &[Session], config: &Config) -> Result<()> {
    let now = config.now();
    let Some((session, file, written_at)) = recent.iter().find_map(|session| behind(session, now)) else {
        return Ok(());
    };
    let id = session.external_id.as_deref().unwrap_or_default();
    let mut transcripts = history::open(file);
    transcripts.retain(|found| found.header.session == id);
    let mut batches = Vec::new();
    if let Some(mut past) = PastSession::gather(transcripts).pop() {
        past.join_project(config);
        let mut missed: Vec<Observation> = Vec::new();
        let mut joins_up = file.metadata().is_ok_and(|file| file.len() <= TAIL_BYTES);
        past.main().read_last(TAIL_BYTES, &mut |mut observation| {
            joins_up |= observation.facts.iter().any(|fact| fact.at <= Some(session.last_at));
            observation.facts.retain(|fact| fact.at > Some(session.last_at));
            missed.extend((!observation.facts.is_empty()).then_some(observation));
        })?;
        // A longer gap is for `engram import`, which would skip it if its end were stored now.
        if !joins_up || missed.iter().map(|observation| observation.facts.len()).sum::<usize>() > MAX_FACTS {
            return Ok(());
        }
        let known = Known::of(session, &store.thread_events(&session.context(&"".into()), 0..=i64::MAX, MAX_FACTS)?);
        batches.extend(missed.into_iter().filter_map(|observation| past.capture(observation, config)));
        batches.iter_mut().for_each(|batch| known.drop_twins(batch));
    }
    store.write(|writer| {
        batches.iter().try_for_each(|batch| record_past(writer, batch, false, now).map(drop))?;
        // So that the next session does not look again.
        let Some(mut session) = writer.agent_session(&session.agent, id)? else { return Ok(()) };
        session.last_at = session.last_at.max(written_at);
        writer.save_session(&mut session)
    })
}

fn behind(session: &Session, now: Timestamp) -> Option<(&Session, &Path, Timestamp)> {
    let never_ended = matches!(session.status, SessionStatus::Open | SessionStatus::Abandoned);
    let file = Path::new(session.transcript.as_deref().filter(|file| never_ended && file.ends_with(".jsonl"))?);
    let written_at = Timestamp::of_file(file)?;
    (written_at.0 > session.last_at.0 + LAG_MS && written_at.0 < now.0 - AT_REST_MS)
        .then_some((session, file, written_at))
}
