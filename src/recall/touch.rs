//! Recall at the first use of a file, a language or a program, which tells its traps before the agent meets them.

use super::Recall;
use super::ahead::Occasion;
use super::render::Style;
use super::selection::Selection;
use crate::error::Result;
use crate::model::{Cue, Edit, Moment, Packet, weights};
use crate::shell::Call;
use crate::text::tokens::Profile;
use crate::text::{Fingerprint, Redacted, path};

const MAX_TOUCHED: usize = 4;
const MAX_CAUTIONS: usize = 2;
const CONSIDERED: usize = 24;
const FIRST_USE: Occasion = Occasion {
    why: "a trap of this language or program",
    floor: weights::FLOOR_AT_CUE,
    may_come_again: false,
    most: 3,
};

const ITS_COMMAND: Occasion =
    Occasion { why: "it is about this command", floor: weights::FLOOR_AT_ITS_COMMAND, may_come_again: true, most: 1 };

impl Recall<'_> {
    pub fn touch(&self, calls: &[Call], edits: &[Edit], read: &[Redacted]) -> Result<Packet> {
        let mut selection = Selection::new(Moment::Touch, self.settings.budget.touch, Profile::Generic);
        let edited = || edits.iter().map(|edit| &edit.path);
        for file in edited().chain(read).take(MAX_TOUCHED) {
            let about_file = self.cued(Cue::Caution(file), CONSIDERED)?;
            let cautions = about_file.iter().filter(|memory| memory.is_caution() && !self.has_heard(memory));
            for caution in cautions.take(MAX_CAUTIONS) {
                if !selection.has_considered(caution) {
                    selection.offer(caution, 1.0, "it is about this file", self.wordings(caution, None, Style::BRIEF));
                }
            }
        }
        // A language's traps wait for an edit, since reading a file cannot cause a lint error.
        let languages = edited().filter(|file| !path::is_outside(file)).filter_map(|file| path::language(file));
        let mut cues: Vec<Cue> = languages.take(1).map(Cue::Language).collect();
        let heads: Vec<String> = calls.iter().take(MAX_TOUCHED).map(Call::head).collect();
        for (call, head) in calls.iter().zip(&heads) {
            cues.extend([Cue::Program(call.program()), Cue::WrongUse(head)]);
            if call.after_cd && !call.dir.is_empty() && !path::is_outside(&call.dir) {
                cues.push(Cue::LeavingRoot);
            }
        }
        let mut once = Vec::new();
        for cue in cues {
            let key = self.first_time_key(cue);
            if once.contains(&key) || self.store.is_done(self.context.session, key)? {
                continue;
            }
            let occasion = if matches!(cue, Cue::WrongUse(_)) { ITS_COMMAND } else { FIRST_USE };
            let cards = self.cued(cue, CONSIDERED)?;
            if !cards.is_empty() {
                once.push(key);
                self.tell_ahead(&mut selection, cards, occasion)?;
            }
        }
        Ok(Packet { once, ..selection.finish() })
    }

    /// The key that marks a cue as handled in this context.
    fn first_time_key(&self, cue: Cue) -> Fingerprint {
        let context = &self.context;
        Fingerprint::of([cue.key().to_string(), context.thread.to_string(), context.compactions.to_string()])
    }
}
