//! What a session hears at its start: the user's rules, then the traps most likely to recur.

use super::Recall;
use super::ahead::Occasion;
use super::selection::Selection;
use crate::error::Result;
use crate::model::{Cue, Moment, Packet, weights};
use crate::text::tokens::Profile;

const START: Occasion =
    Occasion { why: "likely to recur", floor: weights::FLOOR_AT_START, may_come_again: true, most: 10 };
/// How many lessons are weighed.
const CONSIDERED: usize = 14;

impl Recall<'_> {
    /// Builds what a session is told at its start: pinned memories and rules, then lessons. Lessons may take half of
    /// the token budget and rules have the rest, so that neither can crowd the other out.
    pub fn briefing(&self) -> Result<Packet> {
        let budget = self.settings.budget.start;
        let mut lessons = Selection::new(Moment::Start, budget / 2, Profile::Generic);
        let mut cards = self.cued(Cue::Ahead, CONSIDERED)?;
        cards.retain(|card| !card.pinned);
        self.tell_ahead(&mut lessons, cards, START)?;
        let mut rules = Selection::new(Moment::Start, budget - lessons.tokens_used(), Profile::Generic);
        self.brief_rules(&mut rules)?;
        let mut packet = rules.finish();
        packet.append(lessons.finish());
        Ok(packet)
    }
}
