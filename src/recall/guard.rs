//! Before a command or an edit: does it repeat something already disproven?

use super::Recall;
use super::selection::Selection;
use super::wording::Style;
use super::written::{self, Likeness};
use crate::error::Result;
use crate::model::{Attempt, Case, Cue, Edit, Memory, Moment, Packet};
use crate::shell::{Call, Nature, Outcome};
use crate::text::tokens::Profile;

const PER_CUE: usize = 6;
const RECENT_EVENTS: usize = 60;

/// The strongest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Objection {
    /// The command failed before, and a command alone mended it.
    ProvenWrong,
    DidNotHelp,
    /// The edit has what broke a lint rule before.
    BreaksLintRule,
}

struct Raised {
    objection: Objection,
    memory: Memory,
    /// Which of a card's cases it rests on.
    case: Option<usize>,
    /// What is said before the memory itself.
    opening: String,
}

impl Raised {
    fn new((objection, case): (Objection, Option<usize>), memory: Memory) -> Self {
        let opening = match objection {
            Objection::DidNotHelp => "This was tried before. ",
            _ => "",
        };
        Self { objection, memory, case, opening: opening.to_owned() }
    }
}

impl Recall<'_> {
    /// `insists` repeats an objection that can deny the call even if it has been heard.
    pub fn guard(&self, calls: &[Call], edits: &[Edit], insists: bool) -> Result<Option<(Objection, Packet)>> {
        let mut raised: Vec<Raised> = Vec::new();
        for call in calls {
            let cues: Vec<Cue> = Cue::of_call(Cue::Command, call).chain(Cue::traps_of(call)).collect();
            for memory in self.cued_by_any(&cues, 3 * PER_CUE)? {
                raised.extend(self.to_call(&memory, call, calls)?.map(|found| Raised::new(found, memory)));
            }
        }
        for edit in edits.iter().take(8) {
            let about_file = self.cued(Cue::Caution(&edit.path), PER_CUE)?;
            for memory in self.cued(Cue::AnyEdit, 4 * PER_CUE)?.into_iter().chain(about_file) {
                raised.extend(to_edit(&memory, edit).map(|found| Raised::new(found, memory)));
            }
            let by_code = self.cued_by_any(&written::cues(edit), PER_CUE)?;
            raised.extend(by_code.into_iter().filter_map(|memory| self.to_code(memory, edit)));
        }
        // One way out of a wrong command is enough.
        let knows_way_out =
            raised.iter().any(|it| it.objection == Objection::ProvenWrong && self.has_heard(&it.memory));
        raised.retain(|Raised { objection, memory, .. }| match objection {
            Objection::ProvenWrong if insists => true,
            Objection::ProvenWrong => !knows_way_out,
            _ => !self.heard.iter().any(|delivery| delivery.memory == memory.row && delivery.moment == Moment::Action),
        });
        let strongest =
            raised.into_iter().min_by_key(|it| (it.objection, std::cmp::Reverse(it.memory.standing.proofs)));
        let Some(Raised { objection, memory, case, opening }) = strongest else { return Ok(None) };
        let case = memory.lesson().zip(case).map(|(lesson, at)| &lesson.cases[at]);
        let style = if objection == Objection::BreaksLintRule { Style::TERSE } else { Style::BRIEF };
        let mut selection = Selection::new(Moment::Action, self.settings.budget.action, Profile::Generic);
        let wordings = self.wordings(&memory, case, style).map(|text| format!("{opening}{text}"));
        let fits = selection.offer(&memory, 1.0, "the action matches it", wordings.chain([self.gist(&memory, case)]));
        Ok(fits.then(|| (objection, selection.finish())))
    }

    /// A lesson that has been heard is repeated only to a line that surely makes its mistake.
    fn to_code(&self, memory: Memory, edit: &Edit) -> Option<Raised> {
        let mut cases = memory.lesson()?.cases.iter().enumerate();
        let (case, (construct, likeness)) = cases.find_map(|(at, case)| Some((at, written::repeated(case, edit)?)))?;
        let opening = format!("This edit has `{construct}`. ");
        let is_news = likeness == Likeness::Sure || !self.has_heard(&memory);
        is_news.then_some(Raised { objection: Objection::BreaksLintRule, memory, case: Some(case), opening })
    }

    fn to_call(&self, memory: &Memory, call: &Call, line: &[Call]) -> Result<Option<(Objection, Option<usize>)>> {
        for (at, case) in memory.lesson().into_iter().flat_map(|lesson| &lesson.cases).enumerate() {
            let Some(wrong) = &case.trigger else { continue };
            let is_command_trap = case.fix.is_only_a_command() && !case.error.nature.is_rule();
            let is_wrong = match &case.fix.change {
                Some(change) => case.is_bad_habit() && change.is_needed_by(call),
                // Pushing or committing fails for reasons of the moment.
                None => call.repeats(wrong) && call.role.is_check() && case.error.nature != Nature::Test,
            };
            let is_useless = case
                .wrong
                .iter()
                .any(|attempt| matches!(attempt, Attempt::Command(tried) if **tried == call.with_dir()));
            let springs_trap = is_command_trap && is_wrong;
            if !springs_trap && !is_useless {
                continue;
            }
            let recent = self.store.thread_events(&self.context, 0..=i64::MAX, RECENT_EVENTS)?;
            let runs = || recent.iter().filter_map(|event| event.body.as_run()).map(|run| &run.verdict);
            let mut earlier = runs().flat_map(|verdict| &verdict.calls).chain(line);
            let is_prepared = !case.fix.steps.is_empty()
                && earlier.any(|done| {
                    case.fix.is_applied_by(done, None) || (done.covers(wrong) && done.outcome == Outcome::Passed)
                });
            if springs_trap && !is_prepared {
                return Ok(Some((Objection::ProvenWrong, Some(at))));
            }
            // A command that did not help with one error may be right for anything else.
            let last_check = runs().rfind(|verdict| verdict.calls.iter().any(|done| done.head() == wrong.head()));
            if is_useless
                && last_check
                    .is_some_and(|verdict| verdict.signatures.iter().any(|error| error.exact == case.error.exact))
            {
                return Ok(Some((Objection::DidNotHelp, Some(at))));
            }
        }
        Ok(None)
    }
}

fn to_edit(memory: &Memory, edit: &Edit) -> Option<(Objection, Option<usize>)> {
    let disproves = |case: &Case| {
        case.wrong.iter().any(|attempt| matches!(attempt, Attempt::Edit(tried) if tried.is_made_by(edit)))
    };
    memory.lesson()?.cases.iter().position(disproves).map(|at| (Objection::DidNotHelp, Some(at)))
}
