//! The record of a memory: how often it came up, and whether it helped.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Id;
use crate::config::Timestamp;

/// How a memory has fared. Being recalled changes none of it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Standing {
    /// In how many sessions it was stated, or its failure happened.
    pub sessions: u32,
    /// When, for the latest of them.
    pub seen: Vec<Timestamp>,
    /// Which those were, so that none counts twice.
    #[schemars(skip)]
    pub seen_in: Vec<Id>,
    /// Times its fix was seen to work.
    pub proofs: u32,
    /// The latest sessions in which it worked.
    #[schemars(skip)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub held_in: Vec<Id>,
    /// Sessions in which its fix failed, or the error came in spite of it.
    pub misses: u32,
    /// Sessions in which the command passed without the fix.
    pub refutations: u32,
    /// How many of those have come since its failure was last met.
    #[schemars(skip)]
    pub refutations_in_a_row: u32,
    /// The latest sessions that counted as a miss or a refutation.
    #[schemars(skip)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub doubted_in: Vec<Id>,
    /// The runs that meeting the failure has cost, summed over its proofs.
    pub steps_lost: u32,
    /// The same in seconds.
    pub seconds_lost: u32,
    /// Sessions that were told it, then did the thing that used to fail in the way that it says, and passed.
    pub avoided: u32,
    /// When, for the latest of them.
    #[schemars(skip)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub avoided_at: Vec<Timestamp>,
    pub used: u32,
    pub helpful: u32,
    pub ignored: u32,
    pub harmful: u32,
}

impl Standing {
    const REMEMBERED_SESSIONS: usize = 12;

    pub fn was_seen_in(&self, session: &Id) -> bool {
        self.seen_in.contains(&session.short().into())
    }

    /// Counts a sighting, at most once for each session. Returns whether it was counted.
    pub fn see(&mut self, session: Option<&Id>, at: Timestamp) -> bool {
        if session.is_some_and(|session| self.was_seen_in(session)) {
            return false;
        }
        (self.sessions, self.refutations_in_a_row) = (self.sessions + 1, 0);
        self.seen_in.extend(session.map(|id| id.short().into()));
        self.seen.insert(self.seen.partition_point(|seen| *seen <= at), at);
        self.seen_in.drain(..self.seen_in.len().saturating_sub(Self::REMEMBERED_SESSIONS));
        self.seen.drain(..self.seen.len().saturating_sub(Self::REMEMBERED_SESSIONS));
        true
    }

    /// Notes that the fix worked. Returns whether that is the first time in this session.
    pub fn hold(&mut self, session: Option<&Id>) -> bool {
        self.proofs += 1;
        Self::is_first_time(&mut self.held_in, session)
    }

    pub fn has_held_in(&self, session: &Id) -> bool {
        self.held_in.contains(&session.short().into())
    }

    /// When its failure was met, without the votes on its fix.
    pub fn sightings_only(&self) -> Self {
        Self { sessions: self.sessions, seen: self.seen.clone(), seen_in: self.seen_in.clone(), ..Self::default() }
    }

    /// Notes that a session counted against it. Returns whether that is the first time in this session.
    pub fn doubt(&mut self, session: Option<&Id>) -> bool {
        Self::is_first_time(&mut self.doubted_in, session)
    }

    pub fn avoid(&mut self, at: Timestamp) {
        self.avoided += 1;
        self.avoided_at.push(at);
        self.avoided_at.drain(..self.avoided_at.len().saturating_sub(Self::REMEMBERED_SESSIONS));
    }

    /// Undoes the last `avoid`, for a session that met the failure after all.
    pub fn take_back_avoidance(&mut self) {
        self.avoided = self.avoided.saturating_sub(1);
        self.avoided_at.pop();
    }

    pub fn charge(&mut self, cost: Cost) {
        self.steps_lost = self.steps_lost.saturating_add(cost.steps);
        self.seconds_lost = self.seconds_lost.saturating_add(cost.seconds);
    }

    fn is_first_time(sessions: &mut Vec<Id>, session: Option<&Id>) -> bool {
        let Some(id) = session.map(|id| Id::from(id.short())) else { return true };
        let is_new = !sessions.contains(&id);
        sessions.extend(is_new.then_some(id));
        sessions.drain(..sessions.len().saturating_sub(Self::REMEMBERED_SESSIONS));
        is_new
    }

    /// Takes in the record of a duplicate. A session that both have seen counts once.
    pub fn absorb(&mut self, other: &Self) {
        let has_ids = other.seen_in.len() == other.seen.len();
        for (nth, at) in other.seen.iter().enumerate() {
            if !self.seen.contains(at) {
                self.see(has_ids.then(|| &other.seen_in[nth]), *at);
            }
        }
        self.sessions = self.sessions.max(other.sessions);
        self.charge(Cost { steps: other.steps_lost, seconds: other.seconds_lost });
        for (own, others) in [(&mut self.held_in, &other.held_in), (&mut self.doubted_in, &other.doubted_in)] {
            for session in others {
                Self::is_first_time(own, Some(session));
            }
        }
        self.avoided_at.extend(&other.avoided_at);
        self.avoided_at.sort();
        self.avoided_at.drain(..self.avoided_at.len().saturating_sub(Self::REMEMBERED_SESSIONS));
        self.refutations += other.refutations;
        self.proofs += other.proofs;
        self.misses += other.misses;
        self.avoided += other.avoided;
        self.used += other.used;
        self.helpful += other.helpful;
        self.ignored += other.ignored;
        self.harmful += other.harmful;
    }
}

/// What it took to get past a failure once.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cost {
    pub steps: u32,
    pub seconds: u32,
}

impl Cost {
    /// The time is capped, since a long pause is the user's and not the failure's.
    pub fn new(steps: usize, from: Timestamp, to: Timestamp) -> Self {
        const MAX_SECONDS: i64 = 900;
        let seconds = ((to.0 - from.0) / 1000).clamp(0, MAX_SECONDS);
        Self { steps: u32::try_from(steps).unwrap_or(u32::MAX), seconds: u32::try_from(seconds).unwrap_or_default() }
    }
}
