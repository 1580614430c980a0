//! What a session hears at its start: the user's rules, then the traps most likely to recur.

use super::Recall;
use super::ahead::Occasion;
use super::score::WEIGHTS;
use super::selection::Selection;
use crate::error::Result;
use crate::model::{Cue, Moment, Packet};
use crate::text::tokens::Profile;

const START: Occasion = Occasion { why: "likely to recur", floor: WEIGHTS.floor_at_start, most: 7 };
/// How many lessons are weighed: those that have recurred, and those that were met once.
const RECURRING: usize = 12;
const MET_ONCE: usize = 6;

impl Recall<'_> {
    pub fn briefing(&self) -> Result<Packet> {
        let mut selection = Selection::new(Moment::Start, self.settings.budget.start, Profile::Generic);
        self.brief_rules(&mut selection)?;
        let mut cards = self.cued(Cue::Ahead { has_recurred: true }, RECURRING)?;
        cards.extend(self.cued(Cue::Ahead { has_recurred: false }, MET_ONCE)?);
        self.tell_ahead(&mut selection, cards, START)?;
        Ok(selection.finish())
    }
}
