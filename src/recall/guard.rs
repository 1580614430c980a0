//! Before a command or an edit: does it break a rule, or repeat something already disproven?

use super::Recall;
use super::selection::Selection;
use super::wording::Style;
use crate::error::Result;
use crate::model::{Attempt, Case, Cue, Edit, Evidence, Memory, Moment, Packet};
use crate::shell::{Call, Nature, Outcome};
use crate::text::tokens::Profile;

const PER_CUE: usize = 6;
const RECENT_EVENTS: usize = 60;

/// The strongest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Objection {
    BreaksRule,
    /// The command failed before, and a command alone mended it.
    ProvenWrong,
    DidNotHelp,
    /// A rule speaks of this moment without banning it.
    Reminder,
}

impl Objection {
    fn opening(self) -> &'static str {
        match self {
            Self::BreaksRule => "This breaks the user's rule. ",
            Self::DidNotHelp => "This was tried before. ",
            Self::ProvenWrong | Self::Reminder => "",
        }
    }
}

impl Recall<'_> {
    /// `insists` repeats an objection that can deny the call even if it has been heard.
    pub fn guard(&self, calls: &[Call], edits: &[Edit], insists: bool) -> Result<Option<(Objection, Packet)>> {
        let mut objections: Vec<(Objection, Memory, Option<usize>)> = Vec::new();
        for call in calls {
            let flags = call.words.iter().map(|word| word.as_str()).filter(|word| word.starts_with("--")).take(4);
            let launched = Some(call.program()).filter(|program| *program != call.first_word());
            for cue in Cue::of_call(call).chain(launched.into_iter().chain(flags).map(|word| Cue::Command(word, ""))) {
                for memory in self.cued(cue, PER_CUE)? {
                    objections
                        .extend(self.to_call(&memory, call, calls)?.map(|(objection, case)| (objection, memory, case)));
                }
            }
        }
        for edit in edits.iter().take(8) {
            let about_file = self.cued(Cue::Caution(&edit.path), PER_CUE)?;
            for memory in self.cued(Cue::AnyEdit, 4 * PER_CUE)?.into_iter().chain(about_file) {
                objections.extend(to_edit(&memory, edit).map(|(objection, case)| (objection, memory, case)));
            }
        }
        objections.retain(|(objection, memory, _)| match objection {
            Objection::BreaksRule | Objection::ProvenWrong if insists => true,
            Objection::Reminder | Objection::ProvenWrong => !self.has_heard(memory),
            _ => !self.heard.iter().any(|delivery| delivery.memory == memory.row && delivery.moment == Moment::Action),
        });
        let Some((objection, memory, case)) = objections
            .into_iter()
            .min_by_key(|(objection, memory, _)| (*objection, std::cmp::Reverse(memory.standing.proofs)))
        else {
            return Ok(None);
        };
        let case = memory.lesson().zip(case).map(|(lesson, at)| &lesson.cases[at]);
        let mut selection = Selection::new(Moment::Action, self.settings.budget.action, Profile::Generic);
        let wordings = self.wordings(&memory, case, Style::BRIEF).map(|text| format!("{}{text}", objection.opening()));
        let fits = selection.offer(&memory, 1.0, "the action matches it", wordings.chain([self.gist(&memory, case)]));
        Ok(fits.then(|| (objection, selection.finish())))
    }

    fn to_call(&self, memory: &Memory, call: &Call, line: &[Call]) -> Result<Option<(Objection, Option<usize>)>> {
        if let Some(trigger) = memory.trigger() {
            return Ok(trigger.fires_on_call(call).then(|| (rule_objection(memory, trigger.forbids), None)));
        }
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
    if let Some(trigger) = memory.trigger() {
        return trigger.fires_on_edit(&edit.path).then(|| (rule_objection(memory, trigger.forbids), None));
    }
    let disproves = |case: &Case| {
        case.wrong.iter().any(|attempt| matches!(attempt, Attempt::Edit(tried) if tried.is_made_by(edit)))
    };
    memory.lesson()?.cases.iter().position(disproves).map(|at| (Objection::DidNotHelp, Some(at)))
}

/// Only the user's own word can forbid.
fn rule_objection(rule: &Memory, forbids: bool) -> Objection {
    if forbids && rule.evidence == Evidence::UserStated { Objection::BreaksRule } else { Objection::Reminder }
}
