//! How likely a trap is to be met in the coming session. Pure arithmetic on when it was met before.

use crate::config::Timestamp;
use crate::model::Memory;
use crate::shell::Nature;

/// How many of the scope's latest sessions the estimate looks back over.
pub const SESSIONS: usize = 96;

pub struct Forecast {
    /// When the latest working sessions started, the latest first.
    pub starts: Vec<Timestamp>,
    pub now: Timestamp,
}

impl Forecast {
    /// A blend of how often the trap recurs and of the burst after each sighting, while work stays in the same area.
    pub fn chance(&self, memory: &Memory) -> f64 {
        const HABIT_FADE: f64 = 0.985;
        const BURST_FADE: f64 = 0.7;
        const ONE_OFF_FADE: f64 = 0.75;
        /// Sessions without the trap that are assumed before any is seen.
        const PRIOR_SESSIONS: f64 = 3.0;
        let Some(lead) = memory.lesson().map(|lesson| lesson.lead()) else { return 0.0 };
        let standing = &memory.standing;
        let is_only_respelled = lead.fix.change.is_some() && lead.fix.steps.is_empty();
        let is_lone = standing.sessions <= 1 && !memory.pinned;
        // The first sighting of a broken test or build says little; that of a wrong command or a lint rule says more.
        let (first_sighting, later_sighting) = match lead.error.nature {
            _ if lead.is_bad_habit() => (1.0, 1.0),
            _ if lead.was_configured_away() && is_lone => return 0.0,
            _ if lead.was_configured_away() => (0.05, 0.3),
            // Formatting that was mended by hand is an example of nothing.
            Nature::Format if !lead.fix.is_only_a_command() => (0.05, 0.3),
            Nature::Lint | Nature::Format => (0.7, 1.0),
            // A command that was wrong only as things stood, such as creating a branch that exists.
            Nature::Other if is_only_respelled && is_lone => return 0.0,
            _ if is_only_respelled => (0.1, 1.0),
            Nature::Usage | Nature::Missing if lead.fix.is_only_a_command() => (0.6, 1.0),
            _ if lead.fix.is_only_a_command() => (0.3, 1.0),
            _ => (0.05, 0.3),
        };
        let fade = |at: &Timestamp, rate: f64| rate.powi(self.starts.partition_point(|start| start > at) as i32);
        // A trap that agents avoid because they are warned would otherwise look as if it had gone.
        let avoided = (standing.avoided > 0).then_some(&memory.confirmed_at);
        let sightings = || standing.seen.iter().chain(avoided);
        let weight = |nth: usize| {
            if nth == 0 && standing.sessions as usize <= standing.seen.len() { first_sighting } else { later_sighting }
        };
        let habit: f64 = sightings().enumerate().map(|(nth, at)| weight(nth) * fade(at, HABIT_FADE)).sum();
        let sessions = (1.0 - HABIT_FADE.powi(self.starts.len() as i32)) / (1.0 - HABIT_FADE) + PRIOR_SESSIONS;
        let burst = 0.03 * later_sighting * sightings().map(|at| fade(at, BURST_FADE)).fold(0.0, f64::max);
        // An example helps most when its very error recurs, not just its rule under ever new names.
        let cases = memory.lesson().map_or(1, |lesson| lesson.cases.iter().map(|case| case.times).sum());
        let likeness = if lead.fix.is_only_a_command() {
            1.0
        } else {
            0.2 + 0.8 * f64::from(lead.times) / f64::from(cases.max(1))
        };
        // A test or a build that broke once is news only while that work goes on.
        let is_one_off = first_sighting < 0.1 && standing.sessions <= 1;
        let news = if is_one_off { sightings().map(|at| fade(at, ONE_OFF_FADE)).fold(0.0, f64::max) } else { 1.0 };
        let chance = likeness
            * news
            * (habit / sessions + burst)
            * freshness(memory, self.now)
            * standing.merit()
            * if lead.fix.is_specific() { 1.0 } else { 0.35 };
        if memory.pinned { chance.max(0.5) } else { chance }
    }
}

/// One for something confirmed just now, halving with time.
pub fn freshness(memory: &Memory, now: Timestamp) -> f64 {
    let half_life_days = if memory.fades_slowly() { 720.0 } else { 90.0 };
    let latest = memory.standing.seen.last().map_or(memory.confirmed_at, |seen| memory.confirmed_at.max(*seen));
    0.5_f64.powf(now.days_since(latest) / half_life_days)
}
