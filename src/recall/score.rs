//! What a lesson is worth to a session that has not met its problem yet: the chance that it will, times the trust in
//! its remedy, times what meeting it costs. Pure.

use crate::config::Timestamp;
use crate::model::{LessonKind, Memory};

pub struct Weights {
    /// What is left of a sighting's weight after each later session.
    pub fade: f64,
    /// Sessions without the problem that are assumed before any is seen.
    pub prior_sessions: f64,
    /// The first sighting of a problem says less about the future than each later one.
    pub first_sighting: f64,
    /// A session that was warned and did as it was told, which would otherwise make the problem look gone.
    pub avoided_sighting: f64,
    /// The trust in a remedy that the error implies but no run has proven.
    pub unproven: f64,
    pub half_life_days: f64,
    /// For what is pinned, or has been followed in time.
    pub long_half_life_days: f64,
    /// What it costs to meet a problem that takes more than one retry, where a mistyped command costs one.
    pub slow_to_mend: f64,
    /// The least worth for which a lesson is told at a session's start.
    pub floor_at_start: f64,
    /// The same at a cue that makes it likelier: its program, its task, or an edit in its language.
    pub floor_at_cue: f64,
    /// The same for a lint rule, which shares its line with others.
    pub floor_for_a_rule: f64,
}

pub const WEIGHTS: Weights = Weights {
    fade: 0.98,
    prior_sessions: 3.0,
    first_sighting: 0.5,
    avoided_sighting: 0.25,
    unproven: 0.7,
    half_life_days: 90.0,
    long_half_life_days: 720.0,
    slow_to_mend: 1.5,
    floor_at_start: 0.012,
    floor_at_cue: 0.004,
    floor_for_a_rule: 0.003,
};

/// How many of the scope's latest sessions the chance looks back over.
pub const SESSIONS: usize = 128;

#[derive(Debug, Clone)]
pub struct Features {
    /// For each session that met the problem, the oldest first, how many have started since.
    pub sightings: Vec<usize>,
    /// Whether the oldest of those was the first ever.
    pub has_first_sighting: bool,
    /// The same count for the last session that avoided it after a warning.
    pub avoided: Option<usize>,
    /// How many sessions there have been.
    pub sessions: usize,
    pub is_proven: bool,
    /// What its proofs, its misses and the feedback on it come to; 1 when nothing is known either way.
    pub merit: f64,
    pub freshness: f64,
    pub is_slow_to_mend: bool,
    pub is_pinned: bool,
}

impl Features {
    /// `starts` says when the latest working sessions started, the latest first.
    pub fn of(card: &Memory, starts: &[Timestamp], now: Timestamp) -> Self {
        let standing = &card.standing;
        let since = |at: &Timestamp| starts.partition_point(|start| start > at);
        let kind = card.lesson().map(|lesson| lesson.lead().kind());
        Self {
            sightings: standing.seen.iter().map(since).collect(),
            has_first_sighting: standing.sessions as usize <= standing.seen.len(),
            avoided: (standing.avoided > 0).then(|| since(&card.confirmed_at)),
            sessions: starts.len(),
            is_proven: standing.proofs > 0 || matches!(kind, Some(LessonKind::Lint | LessonKind::Limit)),
            merit: standing.merit(),
            freshness: freshness(card, now),
            is_slow_to_mend: matches!(kind, Some(LessonKind::Step | LessonKind::Fixer | LessonKind::Limit)),
            is_pinned: card.pinned,
        }
    }
}

pub fn worth(features: &Features, weights: &Weights) -> f64 {
    let left_after = |sessions: usize| weights.fade.powi(sessions as i32);
    let weight = |nth: usize| if nth == 0 && features.has_first_sighting { weights.first_sighting } else { 1.0 };
    let met: f64 = features.sightings.iter().enumerate().map(|(nth, since)| weight(nth) * left_after(*since)).sum();
    let avoided = features.avoided.map_or(0.0, |since| weights.avoided_sighting * left_after(since));
    let sessions = (1.0 - left_after(features.sessions)) / (1.0 - weights.fade) + weights.prior_sessions;
    let chance = (met + avoided) / sessions;
    let trust = features.merit * features.freshness * if features.is_proven { 1.0 } else { weights.unproven };
    let cost = if features.is_slow_to_mend { weights.slow_to_mend } else { 1.0 };
    chance * trust * cost + f64::from(features.is_pinned)
}

/// One for something confirmed just now, halving with time.
pub fn freshness(memory: &Memory, now: Timestamp) -> f64 {
    let half_life = if memory.fades_slowly() { WEIGHTS.long_half_life_days } else { WEIGHTS.half_life_days };
    let latest = memory.standing.seen.last().map_or(memory.confirmed_at, |seen| memory.confirmed_at.max(*seen));
    libm::exp2(-now.days_since(latest) / half_life)
}
