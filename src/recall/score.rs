//! What a lesson is worth to a session that has not met its problem yet: the chance that it will, times the trust in
//! its remedy, times what meeting it has cost. Pure.

use crate::config::Timestamp;
use crate::model::{LessonKind, Memory, Standing};

pub struct Weights {
    /// What is left of a sighting's weight after each later session.
    pub fade: f64,
    /// Sessions without the problem that are assumed before any is seen.
    pub prior_sessions: f64,
    /// What a session from before the problem's first sighting counts. The project may have changed since.
    pub session_before: f64,
    /// The first sighting of a problem says less about the future than each later one.
    pub first_sighting: f64,
    /// The same for each session in a hundred in which the model that worded it expected the mistake, up to that.
    pub first_sighting_per_odds: f64,
    /// What is left of that for a problem in the code, such as a red test, which is mostly mended for good.
    pub in_code: f64,
    /// The weight of a session that avoided the problem. It shows that the situation still comes up.
    pub avoided_sighting: f64,
    /// The trust in a remedy that the error implies but no run has proven.
    pub unproven: f64,
    /// What each of these counts for a memory, where a proof counts one.
    pub helpful: f64,
    pub used: f64,
    /// What each of these counts against it.
    pub harmful: f64,
    pub miss: f64,
    pub refutation: f64,
    pub ignored: f64,
    pub half_life_days: f64,
    /// For what is pinned, and for rules.
    pub long_half_life_days: f64,
    /// How many seconds cost as much as one more run.
    pub seconds_per_step: f64,
    /// Worth grows with this power of the cost, so that a frequent slip still beats a rare disaster.
    pub cost_power: f64,
    /// The least worth for which a lesson is told at a session's start.
    pub floor_at_start: f64,
    /// The same at a cue that makes it likelier: its program, its task, or an edit in its language.
    pub floor_at_cue: f64,
    /// The same at a prompt that asks for its task, such as "commit this".
    pub floor_for_a_task: f64,
    /// The same at the very command that failed.
    pub floor_at_its_command: f64,
    /// The same for a lint, which shares its line with others.
    pub floor_for_a_lint: f64,
}

pub const WEIGHTS: Weights = Weights {
    fade: 0.98,
    prior_sessions: 8.0,
    session_before: 0.3,
    first_sighting: 0.8,
    first_sighting_per_odds: 0.045,
    in_code: 0.4,
    avoided_sighting: 0.5,
    unproven: 0.7,
    helpful: 1.0,
    used: 0.3,
    harmful: 3.0,
    miss: 1.0,
    refutation: 1.0,
    ignored: 0.3,
    half_life_days: 90.0,
    long_half_life_days: 720.0,
    seconds_per_step: 60.0,
    cost_power: 0.15,
    floor_at_start: 0.016,
    floor_at_cue: 0.014,
    floor_for_a_task: 0.02,
    floor_at_its_command: 0.008,
    floor_for_a_lint: 0.004,
};

/// How many of the scope's latest sessions the chance looks back over.
pub const SESSIONS: usize = 128;

/// Scores a lesson for telling ahead. `starts` holds the start times of the latest working sessions, latest first.
pub fn worth(card: &Memory, starts: &[Timestamp], now: Timestamp) -> f64 {
    chance(card, starts) * trust(card, now) * cost(&card.standing) + f64::from(card.pinned)
}

/// The share of recent sessions that met the problem, with older ones counting less.
fn chance(card: &Memory, starts: &[Timestamp]) -> f64 {
    let standing = &card.standing;
    let left_after = |sessions: usize| WEIGHTS.fade.powi(sessions as i32);
    let left_of = |at: &Timestamp| left_after(starts.partition_point(|start| start > at));
    let is_in_code = card.lesson().is_some_and(|lesson| lesson.lead().error.is_in_the_code());
    let by_odds = |odds: u8| (f64::from(odds) * WEIGHTS.first_sighting_per_odds).min(WEIGHTS.first_sighting);
    let odds = card.lesson().and_then(|lesson| lesson.wording.as_ref()?.odds);
    let first = odds.map_or(WEIGHTS.first_sighting, by_odds) * if is_in_code { WEIGHTS.in_code } else { 1.0 };
    let has_first_sighting = standing.sessions as usize <= standing.seen.len();
    let weight = |nth: usize| if nth == 0 && has_first_sighting { first } else { 1.0 };
    let met: f64 = standing.seen.iter().enumerate().map(|(nth, at)| weight(nth) * left_of(at)).sum();
    let avoided = WEIGHTS.avoided_sighting * standing.avoided_at.iter().map(left_of).sum::<f64>();
    let total = |sessions: usize| (1.0 - left_after(sessions)) / (1.0 - WEIGHTS.fade);
    let first_seen = standing.seen.first().filter(|_| has_first_sighting);
    let since_first = total(first_seen.map_or(starts.len(), |at| starts.partition_point(|start| start >= at)));
    (met + avoided)
        / (since_first + WEIGHTS.session_before * (total(starts.len()) - since_first) + WEIGHTS.prior_sessions)
}

fn trust(card: &Memory, now: Timestamp) -> f64 {
    let needs_no_proof = |kind| matches!(kind, LessonKind::Lint | LessonKind::Limit);
    let is_proven = card.standing.proofs > 0 || card.lesson().is_some_and(|it| needs_no_proof(it.lead().kind()));
    merit(&card.standing) * freshness(card, now) * if is_proven { 1.0 } else { WEIGHTS.unproven }
}

/// The cost factor: 1 for a failure that one quick retry fixes, and slowly more with the runs and time lost.
fn cost(standing: &Standing) -> f64 {
    let lost = f64::from(standing.steps_lost) + f64::from(standing.seconds_lost) / WEIGHTS.seconds_per_step;
    libm::pow((lost / f64::from(standing.proofs.max(1))).max(1.0), WEIGHTS.cost_power)
}

/// What the votes and the feedback on a memory come to; 1 when nothing is known either way.
pub fn merit(standing: &Standing) -> f64 {
    let weigh = |votes: &[(f64, u32)]| votes.iter().map(|(weight, count)| weight * f64::from(*count)).sum::<f64>();
    let good = weigh(&[(WEIGHTS.helpful, standing.helpful), (WEIGHTS.used, standing.used)]);
    let bad = weigh(&[
        (WEIGHTS.harmful, standing.harmful),
        (WEIGHTS.miss, standing.misses),
        (WEIGHTS.refutation, standing.refutations),
        (WEIGHTS.ignored, standing.ignored),
    ]);
    let proofs = f64::from(standing.proofs.max(1));
    (1.0 + 0.25 * libm::log1p(good)) * (proofs + good) / (proofs + good + bad)
}

/// The age factor: 1 for a memory that was confirmed just now, halving with each half-life.
pub fn freshness(memory: &Memory, now: Timestamp) -> f64 {
    let half_life = if memory.fades_slowly() { WEIGHTS.long_half_life_days } else { WEIGHTS.half_life_days };
    let latest = memory.standing.seen.last().map_or(memory.confirmed_at, |seen| memory.confirmed_at.max(*seen));
    libm::exp2(-now.days_since(latest) / half_life)
}
