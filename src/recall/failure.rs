//! The lessons that fit a failure that has just happened.

use super::Recall;
use super::ahead::preference;
use super::render::Style;
use super::selection::Selection;
use crate::error::Result;
use crate::model::{Case, Cue, Delivery, Detail, LessonKind, Memory, Moment, Packet};
use crate::shell::{Call, Nature, Role, Signature, Verdict};
use crate::text::tokens::Profile;

pub(super) const CARDS_PER_ERROR: usize = 6;
const MAX_TOLD: usize = 2;

impl Recall<'_> {
    pub fn after_failure(&self, verdict: &Verdict) -> Result<Packet> {
        let mut selection = Selection::new(Moment::Failure, self.settings.budget.failure, Profile::Generic);
        for (nth, error) in verdict.errors().enumerate() {
            let call = verdict.call_of(error);
            let mut cards = self.cued_by_any(&Cue::of_error(error), CARDS_PER_ERROR)?;
            // Drop dead-end cards if another card has a fix for this error.
            let has_fix = |card: &Memory| card.lesson().is_some_and(|lesson| lesson.kind() != LessonKind::DeadEnd);
            if cards.iter().any(|card| has_fix(card) && self.holds_here(card)) {
                cards.retain(|card| has_fix(card) || card.lesson().is_none());
            }
            cards.retain(|card| self.answers(card, error, call));
            cards.sort_by_key(|card| std::cmp::Reverse(preference(card)));
            let Some((best, others)) = cards.split_first().filter(|(best, _)| !selection.has_considered(best)) else {
                continue;
            };
            let case = best.lesson().and_then(|lesson| lesson.case_for(error, call));
            if selection.len() < MAX_TOLD && self.is_news(best, case, nth == 0) {
                selection.offer(best, 1.0, "its error has just happened", self.wordings(best, case, Style::FULL));
            }
            for other in others.iter() {
                selection.pass_over(other, 0.5, "another lesson fits better");
            }
        }
        Ok(selection.finish())
    }

    fn answers(&self, card: &Memory, error: &Signature, call: Option<&Call>) -> bool {
        let Some(lesson) = card.lesson() else {
            return matches!(&card.detail, Detail::Flaky(own) if own.has_detail_of(error));
        };
        // A lesson about the working folder applies only if the missing path does exist at the repository's root.
        let is_there = || error.subject.as_deref().zip(self.repo).is_some_and(|(path, repo)| repo.has_file(path));
        let fits = |case: &Case| !case.is_about_the_working_folder() || is_there();
        self.holds_here(card)
            && lesson.case_for(error, call).is_some_and(|case| fits(case) && lesson.has_advice(case))
            && self.replacement(card).is_ok_and(|newer| newer.is_none())
    }

    /// Whether a lesson is worth telling to an agent that already has the error in front of it.
    fn is_news(&self, card: &Memory, case: Option<&Case>, is_first_error: bool) -> bool {
        let Some((lesson, case)) = card.lesson().zip(case).filter(|_| !card.is_users_choice()) else { return true };
        let was_answered = |told: &Delivery| told.memory == card.row && told.moment == Moment::Failure;
        let met_elsewhere = card.standing.sessions > 1;
        match lesson.kind_of(case) {
            LessonKind::Worded if case.error.nature.is_lint() => !self.has_heard(card),
            LessonKind::Lint | LessonKind::Limit => met_elsewhere && !self.has_heard(card),
            LessonKind::Edit | LessonKind::DeadEnd => met_elsewhere && (is_first_error || !self.has_heard(card)),
            LessonKind::Variant if case.proof.is_empty() => met_elsewhere && !self.has_heard(card),
            LessonKind::Variant if case.error.nature == Nature::Path => {
                met_elsewhere || case.is_about_the_working_folder()
            }
            // A look-up's retry differs from it in many ways, so one difference that was seen once says nothing.
            LessonKind::Variant if case.trigger.as_ref().is_some_and(|call| call.role == Role::Probe) => {
                lesson.has_held()
            }
            LessonKind::Fixer | LessonKind::Worded => !self.heard.iter().any(was_answered),
            LessonKind::Spelling | LessonKind::Variant | LessonKind::Step | LessonKind::Reported => true,
        }
    }
}
