//! What a lesson is worth to a session that has not met its problem yet: the chance that it will, times the trust in
//! its remedy, times what meeting it has cost. Pure.

use crate::config::Timestamp;
use crate::model::{Change, Lesson, LessonKind, Memory, Standing, weights};
use crate::shell::Nature;

/// How many of the scope's latest sessions the chance looks back over.
pub const SESSIONS: usize = 128;

/// Scores a lesson for telling ahead. `starts` holds the start times of the latest working sessions, latest first.
pub fn worth(card: &Memory, starts: &[Timestamp], now: Timestamp) -> f64 {
    chance(card, starts) * trust(card, now) * cost(&card.standing) + f64::from(card.pinned)
}

/// The share of recent sessions that met the problem, with older ones counting less.
fn chance(card: &Memory, starts: &[Timestamp]) -> f64 {
    let standing = &card.standing;
    let left_after = |sessions: usize| weights::FADE.powi(sessions as i32);
    let left_of = |at: &Timestamp| left_after(starts.partition_point(|start| start > at));
    let first = card.lesson().map_or(weights::FIRST_SIGHTING, first_sighting);
    // A test fails for many reasons, so its failing again does not show that a model underrated this one.
    let is_rated_test = |lesson: &Lesson| lesson.odds().is_some() && lesson.lead().error.nature == Nature::Test;
    let later = if card.lesson().is_some_and(is_rated_test) { first } else { 1.0 };
    let has_first_sighting = standing.sessions as usize <= standing.seen.len();
    let weight = |nth: usize| if nth == 0 && has_first_sighting { first } else { later };
    let met: f64 = standing.seen.iter().enumerate().map(|(nth, at)| weight(nth) * left_of(at)).sum();
    let avoided = weights::AVOIDED_SIGHTING * standing.avoided_at.iter().map(left_of).sum::<f64>();
    let total = |sessions: usize| (1.0 - left_after(sessions)) / (1.0 - weights::FADE);
    let first_seen = standing.seen.first().filter(|_| has_first_sighting);
    let since_first = total(first_seen.map_or(starts.len(), |at| starts.partition_point(|start| start >= at)));
    (met + avoided)
        / (since_first + weights::SESSION_BEFORE * (total(starts.len()) - since_first) + weights::PRIOR_SESSIONS)
}

/// The weight of the first session that met a lesson's problem, where a later one mostly weighs 1.
fn first_sighting(lesson: &Lesson) -> f64 {
    let (error, change) = (&lesson.lead().error, lesson.lead().fix.change.as_ref());
    let only_drops = change.is_some_and(Change::has_no_replacement);
    let weight = match lesson.odds() {
        Some(odds) => (f64::from(odds) * weights::FIRST_SIGHTING_PER_ODDS).min(weights::FIRST_SIGHTING),
        None if only_drops && error.is_about_invocation() => weights::FIRST_SIGHTING * weights::WITHOUT_A_REPLACEMENT,
        _ => weights::FIRST_SIGHTING,
    };
    weight * if error.is_in_the_code() { weights::IN_CODE } else { 1.0 }
}

fn trust(card: &Memory, now: Timestamp) -> f64 {
    let needs_no_proof = |kind| matches!(kind, LessonKind::Lint | LessonKind::Limit);
    let is_proven = card.standing.proofs > 0 || card.lesson().is_some_and(|it| needs_no_proof(it.lead().kind()));
    merit(&card.standing) * freshness(card, now) * if is_proven { 1.0 } else { weights::UNPROVEN }
}

/// The cost factor: 1 for a failure that one quick retry fixes, and slowly more with the runs and time lost.
fn cost(standing: &Standing) -> f64 {
    let lost = f64::from(standing.steps_lost) + f64::from(standing.seconds_lost) / weights::SECONDS_PER_STEP;
    libm::pow((lost / f64::from(standing.proofs.max(1))).max(1.0), weights::COST_POWER)
}

/// What the votes and the feedback on a memory come to; 1 when nothing is known either way.
pub fn merit(standing: &Standing) -> f64 {
    let weigh = |votes: &[(f64, u32)]| votes.iter().map(|(weight, count)| weight * f64::from(*count)).sum::<f64>();
    let good = weigh(&[(weights::HELPFUL, standing.helpful), (weights::USED, standing.used)]);
    let bad = weigh(&[
        (weights::HARMFUL, standing.harmful),
        (weights::MISS, standing.misses),
        (weights::REFUTATION, standing.refutations),
        (weights::IGNORED, standing.ignored),
    ]);
    let proofs = f64::from(standing.proofs.max(1));
    (1.0 + weights::PRAISE * libm::log1p(good)) * (proofs + good) / (proofs + good + bad)
}

/// The age factor: 1 for a memory that was confirmed just now, halving with each half-life.
pub fn freshness(memory: &Memory, now: Timestamp) -> f64 {
    let half_life = if memory.fades_slowly() { weights::LONG_HALF_LIFE_DAYS } else { weights::HALF_LIFE_DAYS };
    let latest = memory.standing.seen.last().map_or(memory.confirmed_at, |seen| memory.confirmed_at.max(*seen));
    libm::exp2(-now.days_since(latest) / half_life)
}
