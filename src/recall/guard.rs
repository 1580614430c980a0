//! Before a command or an edit: does it repeat something already disproven?

use super::Recall;
use super::ahead::preference;
use super::render::Style;
use super::selection::Selection;
use crate::error::Result;
use crate::model::{Attempt, Case, Cue, Edit, Memory, Moment, Packet};
use crate::shell::{Call, Nature};
use crate::text::tokens::Profile;

const PER_CUE: usize = 8;
const MAX_EDITS: usize = 8;
const RECENT_EVENTS: usize = 60;

/// The strongest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Objection {
    /// The command is wrong as it is spelled.
    ProvenWrong,
    DidNotHelp,
}

struct Raised {
    objection: Objection,
    card: Memory,
    /// Which of the card's cases it rests on.
    case: usize,
}

impl Recall<'_> {
    /// Finds the strongest objection to these calls and edits. With `insists`, an objection that can deny the call is
    /// raised even if the agent has heard it before.
    pub fn guard(&self, calls: &[Call], edits: &[Edit], insists: bool) -> Result<Option<(Objection, Packet)>> {
        let mut raised: Vec<Raised> = Vec::new();
        for call in calls {
            let (head, flags, line) = (call.head(), call.flags(), call.with_dir());
            let mut cues = Cue::mistakes_of(call, &head, &flags);
            cues.push(Cue::Tried(&line));
            for card in self.cued_by_any(&cues, PER_CUE)? {
                if let Some(case) = find_case(&card, |case| card.may_deny(case) && is_misspelled(case, call, calls)) {
                    raised.push(Raised { objection: Objection::ProvenWrong, card, case });
                } else if let Some(case) =
                    self.tried_in_vain(&card, |attempt| matches!(attempt, Attempt::Command(tried) if **tried == *line))?
                {
                    raised.push(Raised { objection: Objection::DidNotHelp, card, case });
                }
            }
        }
        for edit in edits.iter().take(MAX_EDITS) {
            let is_made = |attempt: &Attempt| matches!(attempt, Attempt::Edit(tried) if tried.is_made_by(edit));
            for card in self.cued(Cue::Caution(&edit.path), PER_CUE)? {
                if let Some(case) = self.tried_in_vain(&card, is_made)? {
                    raised.push(Raised { objection: Objection::DidNotHelp, card, case });
                }
            }
        }
        // If the agent was already told one fix for this wrong command, do not tell it another.
        let knows_way_out = raised.iter().any(|it| it.objection == Objection::ProvenWrong && self.has_heard(&it.card));
        let was_raised =
            |card: &Memory| self.heard.iter().any(|it| it.memory == card.row && it.moment == Moment::Action);
        raised.retain(|Raised { objection, card, .. }| {
            self.holds_here(card)
                && if *objection == Objection::ProvenWrong { insists || !knows_way_out } else { !was_raised(card) }
        });
        let strongest = raised.into_iter().min_by_key(|it| (it.objection, std::cmp::Reverse(preference(&it.card))));
        let Some(Raised { objection, card, case }) = strongest else { return Ok(None) };
        let opening = if objection == Objection::DidNotHelp { "This was tried before. " } else { "" };
        let case = card.lesson().map(|lesson| &lesson.cases[case]);
        let wordings = self.wordings(&card, case, Style::BRIEF).into_iter().map(|text| format!("{opening}{text}"));
        let mut selection = Selection::new(Moment::Action, self.settings.budget.action, Profile::Generic);
        Ok(selection.offer(&card, 1.0, "the action matches it", wordings).then(|| (objection, selection.finish())))
    }

    /// The index of the card's case in which this attempt did not help, but only while that case's error is still
    /// occurring. The same command or edit may be right for anything else.
    fn tried_in_vain(&self, card: &Memory, is_this: impl Fn(&Attempt) -> bool) -> Result<Option<usize>> {
        let Some(at) = find_case(card, |case| case.wrong.iter().any(&is_this)) else { return Ok(None) };
        let Some((case, wrong)) = card.lesson().map(|it| &it.cases[at]).and_then(|it| Some((it, it.trigger.as_ref()?)))
        else {
            return Ok(None);
        };
        let recent = self.store.thread_events(&self.context, 0..=i64::MAX, RECENT_EVENTS)?;
        let mut verdicts = recent.iter().filter_map(|event| event.body.as_run()).map(|run| &run.verdict);
        let last_check = verdicts.rfind(|verdict| verdict.calls.iter().any(|done| done.head() == wrong.head()));
        let still_fails = last_check.is_some_and(|it| it.signatures.iter().any(|error| case.answers(error, None)));
        Ok(still_fails.then_some(at))
    }
}

fn find_case(card: &Memory, fits: impl Fn(&Case) -> bool) -> Option<usize> {
    card.lesson()?.cases.iter().position(fits)
}

/// Whether a call surely repeats the case's mistake: it has the word that must be dropped, or is the very call that
/// failed. `line` holds all calls of the command line, since an `export` there may have prepared it.
fn is_misspelled(case: &Case, call: &Call, line: &[Call]) -> bool {
    let Some((change, wrong)) = case.fix.change.as_ref().zip(case.trigger.as_ref()) else { return false };
    let may_be_prepared = line.iter().any(|other| matches!(other.program(), "export" | "source" | "."));
    let is_sure = case.error.is_about_invocation() && !change.dropped.is_empty() || call.head() == wrong.head();
    !case.proof.is_empty()
        && case.error.nature != Nature::Path
        && case.is_repeated_by(call)
        && is_sure
        && (!change.dropped.is_empty() || call.repeats(wrong))
        && !may_be_prepared
}
