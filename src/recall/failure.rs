//! The one lesson that fits a failure that has just happened.

use super::Recall;
use super::forecast::freshness;
use super::selection::Selection;
use super::wording::Style;
use crate::error::Result;
use crate::model::{Case, Cue, Delivery, Memory, Moment, Packet};
use crate::shell::{Call, Nature, Signature, Verdict};
use crate::text::path;
use crate::text::tokens::Profile;

const CARDS_PER_ERROR: usize = 4;

impl Recall<'_> {
    pub fn after_failure(&self, verdict: &Verdict) -> Result<Packet> {
        let mut fitting: Vec<(f64, &Signature, Memory)> = Vec::new();
        for (nth, error) in verdict.signatures.iter().enumerate() {
            let call = error.call.map(|at| &verdict.calls[at]);
            for memory in self.cued(Cue::Error(error.identity()), CARDS_PER_ERROR)? {
                let fit = match memory.lesson() {
                    Some(lesson) => lesson.case_for(error).map_or(0.0, |case| fit(case, error, call)),
                    None => 0.5,
                };
                if fit == 0.0 {
                    continue;
                }
                // The agent starts with the first error. While that is unknown, only sure news of a later one is worth a word.
                let is_general = memory.lesson().is_some_and(|lesson| lesson.lead().can_recur_anywhere());
                let knows_first = fitting.first().is_some_and(|(_, known, _)| *known == &verdict.signatures[0]);
                let is_news = (knows_first || !self.has_heard(&memory))
                    && fit > 0.7
                    && (is_general || memory.standing.proofs > 1);
                let is_worth_telling = match nth {
                    0 => self.replacement(&memory)?.is_none(),
                    _ => is_news && !self.is_outdone(&memory)?,
                };
                if is_worth_telling {
                    let trust = memory.standing.merit()
                        * (1.0 + 0.2 * f64::from(memory.standing.proofs).ln_1p())
                        * (0.5 + 0.5 * freshness(&memory, self.now));
                    fitting.push((fit * trust / (1.0 + 0.4 * nth as f64), error, memory));
                }
            }
        }
        fitting.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut selection = Selection::new(Moment::Failure, self.settings.budget.failure, Profile::Generic);
        for (score, error, memory) in &fitting {
            if selection.len() == 0 {
                let case = memory.lesson().and_then(|lesson| lesson.case_for(error));
                let is_told = |told: &Delivery| told.memory == memory.row && told.moment == Moment::Failure;
                let style = if self.heard.iter().any(is_told) { Style::AGAIN } else { Style::AT_FAILURE };
                selection.offer(memory, *score, "its error has just happened", self.wordings(memory, case, style));
            } else if !selection.has_considered(memory) {
                selection.pass_over(memory, *score, "another lesson fits better");
            }
        }
        Ok(selection.finish())
    }
}

/// Zero when the same words come from a different situation.
fn fit(case: &Case, error: &Signature, call: Option<&Call>) -> f64 {
    let same_file = error.file.as_ref().zip(case.error.file.as_ref()).map(|(own, theirs)| path::same_file(own, theirs));
    let same_command = call.zip(case.trigger.as_ref()).is_none_or(|(own, theirs)| own.head() == theirs.head());
    let already_applied = case.fix.steps.is_empty()
        && case
            .fix
            .change
            .as_ref()
            .zip(call)
            .zip(case.trigger.as_ref())
            .is_some_and(|((change, call), wrong)| change.is_applied_in(call, wrong));
    if already_applied || (error.is_vague() && !same_file.unwrap_or(same_command)) {
        return 0.0;
    }
    let exactness = match case.error.exact == error.exact {
        true => 1.0,
        false if case.fix.is_only_a_command() => 0.75,
        // Some rules cover mistakes so different that one's fix says nothing about another.
        false if error.resembles(&case.error) && case.fix.is_specific() => 0.4,
        false => 0.0,
    };
    let is_apt = case.fix.is_specific() && (error.nature != Nature::Format || case.fix.is_only_a_command());
    exactness * if same_command { 1.0 } else { 0.9 } * if is_apt { 1.0 } else { 0.75 }
}
