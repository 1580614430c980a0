//! What a session hears at its start: the user's rules, then the traps most likely to recur.

use super::Recall;
use super::forecast::{self, Forecast};
use super::selection::Selection;
use super::wording::Lengths;
use crate::error::Result;
use crate::model::{Cue, Kind, Memory, Moment, Packet};
use crate::text::Fingerprint;
use crate::text::tokens::Profile;

const MAX_RULES: usize = 12;
const TRAPS_CONSIDERED: usize = 16;
/// Less likely traps wait for a cue.
const WORTH_A_BRIEFING: f64 = 0.035;

impl Recall<'_> {
    pub fn briefing(&self) -> Result<Packet> {
        let mut selection = Selection::new(Moment::Start, self.settings.budget.start, Profile::Generic);
        let rules = self.standing_rules(MAX_RULES)?.into_iter().map(|rule| (rule, 1.0, "a standing rule"));
        let pinned = self
            .cued(Cue::Pinned, MAX_RULES)?
            .into_iter()
            .filter(|memory| !matches!(memory.kind, Kind::Lesson | Kind::Preference));
        let traps =
            self.by_chance(self.in_scopes(|scope| self.store.hottest(scope, Kind::Lesson, TRAPS_CONSIDERED))?)?;
        let traps = traps.into_iter().map(|(trap, chance)| (trap, chance, "likely to recur"));
        for (memory, chance, why) in rules.chain(pinned.map(|memory| (memory, 1.0, "pinned"))).chain(traps) {
            if chance < WORTH_A_BRIEFING {
                selection.pass_over(&memory, chance, "unlikely to recur, so it waits for a cue");
            } else if self.has_heard(&memory) {
                // It keeps its room, so that a resumed session is not given the next best instead.
                selection.reserve(self.wordings(&memory, None, Lengths::BRIEF));
            } else {
                selection.offer(&memory, chance, why, self.wordings(&memory, None, Lengths::BRIEF));
            }
        }
        Ok(selection.finish())
    }

    pub(super) fn standing_rules(&self, limit: usize) -> Result<Vec<Memory>> {
        self.in_scopes(|scope| self.store.hottest(scope, Kind::Preference, limit))
    }

    /// Lessons with their chance of recurring, the likeliest first, and one for each error.
    pub(super) fn by_chance(&self, lessons: Vec<Memory>) -> Result<Vec<(Memory, f64)>> {
        if lessons.is_empty() {
            return Ok(Vec::new());
        }
        let forecast =
            Forecast { starts: self.store.working_session_starts(self.scope, forecast::SESSIONS)?, now: self.now };
        let chance =
            |lesson: &Memory| forecast.chance(lesson) * if self.has_lost_its_files(lesson) { 0.5 } else { 1.0 };
        let mut ranked: Vec<(Memory, f64)> = lessons
            .into_iter()
            .map(|lesson| (chance(&lesson), lesson))
            .map(|(chance, lesson)| (lesson, chance))
            .collect();
        ranked.sort_by(|(a, a_chance), (b, b_chance)| {
            b_chance.total_cmp(a_chance).then(b.standing.proofs.cmp(&a.standing.proofs))
        });
        let mut errors: Vec<Fingerprint> = Vec::new();
        let mut kept: Vec<(Memory, f64)> = Vec::new();
        for (memory, chance) in ranked {
            let Some(error) = memory.lesson().map(|lesson| lesson.lead().error.identity()) else { continue };
            match errors.iter().position(|known| *known == error) {
                Some(at) if memory.standing.proofs > kept[at].0.standing.proofs => kept[at].0 = memory,
                Some(_) => {}
                None => {
                    errors.push(error);
                    kept.push((memory, chance));
                }
            }
        }
        Ok(kept)
    }
}
