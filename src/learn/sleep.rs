//! Upkeep, in slices small enough for a hook. A round of slices is due once a day; `sleep` runs a whole one.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Author, admit};
use crate::config::{Settings, Timestamp};
use crate::error::Result;
use crate::model::{Action, Channel, Detail, Kind, Memory, Reason, ScopeId, SessionStatus, Source, State};
use crate::store::{Filter, Store, Writer};
use crate::text::Fingerprint;

const LOCK: &str = "sleep";
const LAST_ROUND: &str = "upkeep_at";
const AGED_TO: &str = "upkeep_aged_to";
const EVENT_CURSOR: &str = "upkeep_event";
const MEMORY_CURSOR: &str = "upkeep_memory";
const ROWS_PER_SLICE: i64 = 2000;
const CHANGES_PER_SLICE: usize = 32;
/// A command that has not passed for this long says little about the project as it is now.
const PASS_DAYS: u32 = 90;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Swept {
    pub merged: usize,
    pub sessions_closed: usize,
    pub archived: usize,
    pub events_expired: usize,
    pub traces_expired: usize,
    pub bytes_freed: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    /// A round that hooks run. It stops expiring events at the first batch that has only recent ones.
    Unattended,
    /// `sleep`, on one scope or on all.
    Asked(Option<ScopeId>),
}

/// Runs one slice if the last round ended at least this many days ago and nobody else is at it.
pub fn slice_if_due(store: &Store, settings: &Settings, now: Timestamp, days: u32) -> Result<()> {
    let last = Timestamp(store.mark(LAST_ROUND)?);
    if last > now.minus_days(days) && last <= now {
        return Ok(());
    }
    let sweep = || {
        store.write(|writer| slice(&author(writer, now), settings, Round::Unattended, &mut Swept::default()).map(drop))
    };
    match store.exclusively(LOCK, now, sweep) {
        Err(error) if error.kind == crate::error::ErrorKind::Busy => Ok(()),
        done => done,
    }
}

/// A whole round, in short transactions so that hooks can write meanwhile.
pub fn sleep(store: &Store, settings: &Settings, only: Option<ScopeId>, now: Timestamp) -> Result<Swept> {
    store.exclusively(LOCK, now, || {
        let (mut swept, size) = (Swept::default(), store.size_bytes()?);
        store.write(|writer| {
            [EVENT_CURSOR, MEMORY_CURSOR].into_iter().try_for_each(|cursor| writer.set_mark(cursor, 0))
        })?;
        while !store.write(|writer| slice(&author(writer, now), settings, Round::Asked(only), &mut swept))? {
            store.let_others_write();
        }
        for rows in duplicates(store, only)? {
            swept.merged += store.write(|writer| merge(&author(writer, now), &rows))?;
        }
        store.write(|writer| writer.delete_orphans())?;
        super::links::link_backlog(store)?;
        audit_as_found(store, now)?;
        while store.write(|writer| writer.release_space())? {
            store.let_others_write();
        }
        store.empty_log()?;
        Ok(Swept { bytes_freed: (size - store.size_bytes()?).max(0), ..swept })
    })
}

/// Gives an audit row to each memory whose state has none.
pub fn audit_as_found(store: &Store, now: Timestamp) -> Result<()> {
    const REASON: &str = "it was found in this state without an audit row";
    store.unaudited_memories()?.iter().try_for_each(|memory| {
        store.write(|writer| author(writer, now).audit(memory, Action::Outcome, None, Some(REASON.into()), Vec::new()))
    })
}

fn author<'a>(store: &'a Writer<'a>, now: Timestamp) -> Author<'a> {
    Author { store, source: Source::new(Channel::Upkeep, "engram".into()), now }
}

/// Does one slice of upkeep: expires events, archives neglected memories and closes abandoned sessions. Returns whether
/// the round is complete.
fn slice(author: &Author, settings: &Settings, round: Round, swept: &mut Swept) -> Result<bool> {
    let (thorough, only) = match round {
        Round::Unattended => (false, None),
        Round::Asked(only) => (true, only),
    };
    let (store, now, keep) = (author.store, author.now, &settings.keep);
    let (last_event, last_memory) = store.last_rows()?;

    let cursor = store.mark(EVENT_CURSOR)?;
    if cursor < last_event {
        let before = now.minus_days(keep.event_days);
        let batch = store.expire_events(cursor, ROWS_PER_SLICE, before, only, settings.reflect.is_on())?;
        swept.events_expired += batch.expired;
        store.set_mark(EVENT_CURSOR, if batch.had_old || thorough { batch.end } else { last_event })?;
        store.release_space()?;
        if store.mark(EVENT_CURSOR)? < last_event {
            return Ok(false);
        }
    }
    // New events must not keep this round from ending.
    store.set_mark(EVENT_CURSOR, i64::MAX)?;

    let cursor = store.mark(MEMORY_CURSOR)?;
    let aged_to = if thorough { now } else { cautious_time(store, now)? };
    let (inbox, stale) = (aged_to.minus_days(keep.inbox_days), aged_to.minus_days(keep.stale_days));
    let neglected =
        store.neglected_memories(cursor + 1..=cursor + ROWS_PER_SLICE, inbox, stale, only, CHANGES_PER_SLICE)?;
    let end = neglected.get(CHANGES_PER_SLICE - 1).map_or(cursor + ROWS_PER_SLICE, |memory| memory.row);
    for mut memory in neglected {
        let is_stale = !memory.fades_slowly() && memory.standing.seen.last().is_none_or(|seen| *seen < stale);
        if memory.state == State::Raw || is_stale {
            let reason = if memory.state == State::Raw { "nobody reviewed it".into() } else { Reason::Stale };
            author.change_for(&mut memory, Action::Archive, Some(reason))?;
            swept.archived += 1;
        }
    }
    store.set_mark(MEMORY_CURSOR, end)?;
    let abandoned = if end < last_memory {
        Vec::new()
    } else {
        store.open_sessions_before(now.minus_days(1), only, CHANGES_PER_SLICE)?
    };
    let is_complete = end >= last_memory && abandoned.len() < CHANGES_PER_SLICE;
    for mut session in abandoned {
        session.status = SessionStatus::Abandoned;
        store.save_session(&mut session)?;
        swept.sessions_closed += 1;
    }
    if is_complete {
        swept.traces_expired +=
            store.expire_traces(now.minus_days(keep.trace_days), now.minus_days(keep.event_days), only)?;
        store.expire_passes(now.minus_days(PASS_DAYS), only)?;
        store.set_mark(EVENT_CURSOR, 0)?;
        store.set_mark(MEMORY_CURSOR, 0)?;
        if only.is_none() {
            store.set_mark(LAST_ROUND, now.0)?;
            store.set_mark(AGED_TO, aged_to.0)?;
        }
    }
    Ok(is_complete)
}

/// The time to age memories to in an unattended round: at most a month past the last, in case the clock jumped ahead.
fn cautious_time(store: &Store, now: Timestamp) -> Result<Timestamp> {
    const MONTH_DAYS: u32 = 30;
    let last = Some(store.mark(AGED_TO)?).filter(|last| *last != 0).map(Timestamp);
    Ok(last.or(store.first_session_start()?).map_or(now, |last| now.min(last.plus_days(MONTH_DAYS))))
}

/// Rows of live memories that say the same. Edits, imports and merged scopes bring these about.
fn duplicates(store: &Store, only: Option<ScopeId>) -> Result<Vec<Vec<i64>>> {
    let mut groups: HashMap<_, Vec<i64>> = HashMap::new();
    store.each_memory(|memory| {
        let meaning: Option<Fingerprint> =
            if memory.kind == Kind::Lesson { Some(memory.key) } else { admit::meaning(&memory) };
        if let Some(meaning) = meaning.filter(|_| memory.is_live() && only.is_none_or(|only| only == memory.scope)) {
            groups.entry((memory.scope, meaning)).or_default().push(memory.row);
        }
        Ok(())
    })?;
    Ok(groups.into_values().filter(|rows| rows.len() > 1).collect())
}

fn merge(author: &Author, rows: &[i64]) -> Result<usize> {
    let mut twins = author.store.memories_among(&Filter::default(), rows)?;
    twins.retain(Memory::is_live);
    twins.sort_by_key(|memory| (memory.pinned, memory.evidence, std::cmp::Reverse(memory.row)));
    let Some(mut kept) = twins.pop().filter(|_| !twins.is_empty()) else { return Ok(0) };
    for twin in &twins {
        kept.add_tags(twin.tags.clone());
        kept.standing.absorb(&twin.standing);
        kept.confirmed_at = kept.confirmed_at.max(twin.confirmed_at);
        if let (Detail::Lesson(mut lesson), Some(other)) = (kept.detail.clone(), twin.lesson()) {
            other.cases.iter().cloned().for_each(|case| lesson.absorb(case));
            kept.set_lesson(lesson);
        }
    }
    author.store.save_memory(&mut kept)?;
    author.displace(&kept, &mut twins, Action::Merge)?;
    Ok(twins.len())
}
