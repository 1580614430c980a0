//! Lessons that are told before their error happens. Each moment finds its candidates; this ranks and tells them.

use super::Recall;
use super::score::{self, Features, WEIGHTS};
use super::selection::Selection;
use crate::error::Result;
use crate::model::{Case, LessonKind, Memory, ScopeId};
use crate::shell::{Call, Nature};

const LINT_HEADING: &str = "Lint rules that were broken here before: ";

/// Why lessons come up, and how choosy that moment is.
#[derive(Clone, Copy)]
pub struct Occasion {
    pub why: &'static str,
    pub floor: f64,
    /// Lint rules share their lines, and are not counted.
    pub most: usize,
}

impl Recall<'_> {
    /// What has been heard keeps its place, so that asking again does not bring up the next best.
    pub(super) fn tell_ahead(
        &self,
        selection: &mut Selection,
        mut cards: Vec<Memory>,
        occasion: Occasion,
    ) -> Result<()> {
        cards.sort_by_key(|card| card.row);
        cards.dedup_by_key(|card| card.row);
        cards.retain(|card| card.may_be_told_ahead() && self.holds_here(card) && !selection.has_considered(card));
        if cards.is_empty() {
            return Ok(());
        }
        let starts = self.store.working_session_starts(self.scope, score::SESSIONS)?;
        let worth = |card: &Memory| score::worth(&Features::of(card, &starts, self.now), &WEIGHTS);
        let mut ranked: Vec<(&Memory, f64)> = cards.iter().map(|card| (card, worth(card))).collect();
        ranked.sort_by(|a, b| is_rule(a.0).cmp(&is_rule(b.0)).then(b.1.total_cmp(&a.1)));
        let mut told = 0;
        for (card, worth) in ranked {
            let Some(lesson) = card.lesson() else { continue };
            let floor = if is_rule(card) { WEIGHTS.floor_for_a_rule } else { occasion.floor };
            if worth < floor {
                selection.pass_over(card, worth, "unlikely to recur, so it waits for a cue");
            } else if cards.iter().any(|rival| outranks(rival, card, lesson.lead())) {
                selection.pass_over(card, worth, "the same problem has a better remedy");
            } else if told == occasion.most && !is_rule(card) && !card.pinned {
                selection.pass_over(card, worth, "likelier traps came first");
            } else if self.has_heard(card) {
                told += usize::from(!is_rule(card));
                selection.keep_room(self.ahead_wording(card));
            } else if is_rule(card) {
                selection.offer_under(LINT_HEADING, card, worth, occasion.why, self.ahead_wording(card));
            } else {
                told += usize::from(selection.offer(card, worth, occasion.why, self.ahead_wording(card)));
            }
        }
        Ok(())
    }

    fn ahead_wording(&self, card: &Memory) -> Vec<String> {
        match card.lesson().filter(|_| is_rule(card)) {
            Some(lesson) => vec![format!("{} {}", lesson.lead().rule(), self.citation(card))],
            None => self.wordings(card, None, super::render::Style::BRIEF),
        }
    }

    /// Whether nothing that can be seen from here speaks against a lesson.
    pub(super) fn holds_here(&self, card: &Memory) -> bool {
        let Some(lead) = card.lesson().map(|lesson| lesson.lead()) else { return !card.is_discredited() };
        let is_of_the_machine =
            card.scope == ScopeId::GLOBAL && self.scope != ScopeId::GLOBAL && lead.fix.change.is_some();
        let absent = lead.error.subject.as_deref().filter(|_| {
            lead.error.nature == Nature::Path && !lead.is_about_a_lost_shell() && lead.error.line.contains("No such")
        });
        let exists = absent.zip(self.repo).is_some_and(|(path, repo)| repo.has_file(path));
        !exists && !card.is_discredited() && (self.settings.lessons.across_repositories || !is_of_the_machine)
    }
}

fn is_rule(card: &Memory) -> bool {
    let is_lint = |case: &Case| case.error.nature == Nature::Lint && case.kind() == LessonKind::Lint;
    card.lesson().is_some_and(|lesson| is_lint(lesson.lead()) && lesson.reworded_fix.is_none())
}

/// Whether `rival` is the better of two cards for the problem of `case`.
fn outranks(rival: &Memory, card: &Memory, case: &Case) -> bool {
    let problem = case.problem();
    let is_rival = |other: &Case| {
        let is_related =
            other.error.identity() == case.error.identity() || other.problem() == problem || says_the_same(other, case);
        let same_command =
            || other.trigger.as_ref().zip(case.trigger.as_ref()).is_none_or(|(a, b)| a.program() == b.program());
        // A fixer that once mended a rule does not replace what is mostly mended by hand.
        let is_chance =
            || case.kind() == LessonKind::Lint && other.kind() == LessonKind::Fixer && other.times < case.times;
        is_related && !is_chance() && (case.error.nature != Nature::Usage || same_command())
    };
    rival.row != card.row
        && rival.lesson().is_some_and(|lesson| lesson.cases.iter().any(is_rival))
        && preference(rival) > preference(card)
}

/// Two wordings of one refusal, or two wrong spellings that have one right one.
fn says_the_same(one: &Case, other: &Case) -> bool {
    let head = |case: &Case| case.trigger.as_ref().map(Call::head);
    let has_one_answer = match (&one.fix.change, &other.fix.change) {
        (Some(a), Some(b)) => !a.added.is_empty() && a.added == b.added && one.error.shape() == other.error.shape(),
        (None, None) => {
            one.error.nature == other.error.nature && [one, other].map(Case::kind) == [LessonKind::Limit; 2]
        }
        _ => false,
    };
    has_one_answer && head(one) == head(other)
}

/// A person's choice, then a remedy before none, then the one that has worked more often, then the newer.
pub(super) fn preference(card: &Memory) -> impl Ord + use<> {
    let lead = card.lesson().map(|lesson| lesson.lead());
    let has_remedy = lead.is_some_and(|case| !case.fix.is_empty() && case.kind() != LessonKind::Lint);
    let says_what_to_use =
        lead.and_then(|case| case.fix.change.as_ref()).is_some_and(|change| !change.added.is_empty());
    let record = i64::from(card.standing.proofs + card.standing.helpful)
        - i64::from(card.standing.misses + 2 * card.standing.harmful);
    (
        card.is_users_choice(),
        has_remedy,
        card.scope != ScopeId::GLOBAL,
        2 * record + i64::from(says_what_to_use),
        card.row,
    )
}
