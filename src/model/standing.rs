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
    /// Times its fix was tried and the failure stayed.
    pub misses: u32,
    /// Times it was delivered and followed before the failure could happen.
    pub avoided: u32,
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

    /// Returns whether the session was new to it.
    pub fn see(&mut self, session: Option<&Id>, at: Timestamp) -> bool {
        if session.is_some_and(|session| self.was_seen_in(session)) {
            return false;
        }
        self.sessions += 1;
        self.seen_in.extend(session.map(|id| id.short().into()));
        self.seen.insert(self.seen.partition_point(|seen| *seen <= at), at);
        self.seen_in.drain(..self.seen_in.len().saturating_sub(Self::REMEMBERED_SESSIONS));
        self.seen.drain(..self.seen.len().saturating_sub(Self::REMEMBERED_SESSIONS));
        true
    }

    /// Takes in the record of a duplicate.
    pub fn absorb(&mut self, other: &Self) {
        for at in &other.seen {
            if !self.seen.contains(at) {
                self.see(None, *at);
            }
        }
        self.proofs += other.proofs;
        self.misses += other.misses;
        self.avoided += other.avoided;
        self.used += other.used;
        self.helpful += other.helpful;
        self.ignored += other.ignored;
        self.harmful += other.harmful;
    }

    /// A factor on relevance, 1 when nothing is known either way.
    pub fn merit(&self) -> f64 {
        let good = f64::from(self.helpful) + 0.3 * f64::from(self.used + self.avoided);
        let bad = 3.0 * f64::from(self.harmful) + 2.0 * f64::from(self.misses) + 0.3 * f64::from(self.ignored);
        let proofs = f64::from(self.proofs.max(1));
        (1.0 + 0.25 * libm::log1p(good)) * (proofs + good) / (proofs + good + bad)
    }
}
