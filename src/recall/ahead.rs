//! Lessons that are told before their error happens. Each moment finds its candidates; this ranks and tells them.

use super::Recall;
use super::score;
use super::selection::Selection;
use crate::error::Result;
use crate::model::{Case, Lesson, LessonKind, Memory, Part, ScopeId, State, weights};
use crate::repo::{Repo, named};
use crate::shell::{Call, Nature};

const LINT_HEADING: &str = "Lints that failed here before: ";

/// Why lessons come up, and how choosy that moment is.
#[derive(Clone, Copy)]
pub struct Occasion {
    pub why: &'static str,
    pub floor: f64,
    /// The most lessons to tell. Lint lessons share a line, and are not counted.
    pub most: usize,
    /// Whether the moment can come again in one context, as a prompt can. A lesson that was already told then uses up
    /// its place, so that the second time does not bring up the next best.
    pub may_come_again: bool,
}

impl Recall<'_> {
    /// Ranks the cards and offers the best.
    pub(super) fn tell_ahead(
        &self,
        selection: &mut Selection,
        mut cards: Vec<Memory>,
        occasion: Occasion,
    ) -> Result<()> {
        cards.sort_by_key(|card| card.row);
        cards.dedup_by_key(|card| card.row);
        cards.retain(|card| card.may_be_told_ahead() && !selection.has_considered(card));
        if cards.is_empty() {
            return Ok(());
        }
        let starts = self.store.working_session_starts(self.scope, score::SESSIONS)?;
        let worth = |card: &Memory| score::worth(card, &starts, self.now);
        let mut ranked: Vec<(&Memory, f64)> = cards.iter().map(|card| (card, worth(card))).collect();
        ranked.sort_by(|a, b| is_lint(a.0).cmp(&is_lint(b.0)).then(b.1.total_cmp(&a.1)));
        let mut told = 0;
        for (card, worth) in ranked {
            let Some(lesson) = card.lesson() else { continue };
            let floor = if is_lint(card) { weights::FLOOR_FOR_A_LINT } else { occasion.floor };
            if worth < floor {
                selection.pass_over(card, worth, "unlikely to recur, so it waits for a cue");
            } else if told == occasion.most && !is_lint(card) && !card.pinned {
                selection.pass_over(card, worth, "likelier traps came first");
            } else if !self.holds_here(card) {
                selection.pass_over(card, worth, "it does not hold here");
            } else if cards.iter().any(|rival| outranks(rival, card, lesson.lead()) && self.holds_here(rival)) {
                selection.pass_over(card, worth, "the same problem has a better remedy");
            } else if self.has_heard(card) {
                told += usize::from(!is_lint(card) && occasion.may_come_again);
                selection.keep_room(self.ahead_wording(card));
            } else if is_lint(card) {
                selection.offer_under(LINT_HEADING, card, worth, occasion.why, self.ahead_wording(card));
            } else {
                told += usize::from(selection.offer(card, worth, occasion.why, self.ahead_wording(card)));
            }
        }
        Ok(())
    }

    fn ahead_wording(&self, card: &Memory) -> Vec<String> {
        match card.lesson().filter(|_| is_lint(card)) {
            Some(lesson) => {
                let words = lesson.own_words().map_or_else(|| lesson.lead().lint(), ToString::to_string);
                vec![format!("{words} {}", self.citation(card))]
            }
            None => self.wordings(card, None, super::render::Style::BRIEF),
        }
    }

    /// Whether a lesson still applies here: what it names exists, a path that it calls missing is still missing, and it
    /// is not a global copy of a lesson that this repository has itself.
    pub(super) fn holds_here(&self, card: &Memory) -> bool {
        let Some(lesson) = card.lesson() else { return !card.is_discredited() };
        let lead = lesson.lead();
        if card.scope == ScopeId::GLOBAL && self.scope != ScopeId::GLOBAL && lead.fix.change.is_some() {
            let is_own_too =
                self.store.with_key(self.scope, card.key).is_ok_and(|own| own.iter().any(|it| it.state != State::Raw));
            return self.settings.lessons.across_repositories && !card.is_discredited() && !is_own_too;
        }
        let absent = lead.error.subject.as_deref().filter(|_| {
            lead.error.nature == Nature::Path
                && lead.fix.has_part(Part::Arguments)
                && lead.error.line.contains("No such")
        });
        let has_changed = |repo: &Repo| {
            absent.is_some_and(|path| repo.has_file(path)) || named::missing(lesson, &repo.root).is_some()
        };
        !card.is_discredited() && !self.repo.is_some_and(has_changed)
    }
}

/// Whether it is about one lint and has no command to run. Such lessons are short, and share a line.
fn is_lint(card: &Memory) -> bool {
    let is_bare = |case: &Case| case.error.nature == Nature::Lint && case.kind() == LessonKind::Lint;
    card.lesson().is_some_and(|lesson| is_bare(lesson.lead()) && lesson.reworded_fix.is_none())
}

/// Whether `rival` is the better of two cards for the problem of `case`.
fn outranks(rival: &Memory, card: &Memory, case: &Case) -> bool {
    let problem = case.problem();
    let is_rival = |other: &Case| {
        let is_related =
            other.error.identity() == case.error.identity() || other.problem() == problem || says_the_same(other, case);
        let calls = other.trigger.as_ref().zip(case.trigger.as_ref());
        let same_command = || calls.is_none_or(|(a, b)| a.head() == b.head() && !a.may_be_another_subcommand(b));
        // A fixer that worked once for a lint code does not outrank a lesson that was needed more often.
        let is_chance = || is_lint(card) && other.kind() == LessonKind::Fixer && other.times < case.times;
        is_related && !is_chance() && (case.error.nature != Nature::Usage || same_command())
    };
    rival.row != card.row
        && rival.lesson().is_some_and(|lesson| lesson.cases.iter().any(is_rival))
        && preference(rival) > preference(card)
}

fn is_worded(card: &Memory) -> bool {
    card.lesson().is_some_and(|lesson| lesson.wording.is_some())
}

/// Whether two cases give the same advice: two wordings of one refusal, or two mistakes with one correction.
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

/// The sort key for cards that answer the same problem. In order, it prefers a person's choice, a trusted remedy, a
/// model's wording, any remedy, the repository's own card, the better record and the newer card.
pub(super) fn preference(card: &Memory) -> impl Ord + use<> {
    let lead = card.lesson().map(|lesson| lesson.lead());
    let has_remedy = card.lesson().is_some_and(Lesson::has_remedy);
    let says_what_to_use =
        lead.and_then(|case| case.fix.change.as_ref()).is_some_and(|change| !change.added.is_empty());
    let record = i64::from(card.standing.proofs + card.standing.helpful)
        - i64::from(card.standing.misses + card.standing.refutations + 2 * card.standing.harmful);
    (
        card.is_users_choice(),
        has_remedy && record >= 0 && (is_worded(card) || card.lesson().is_some_and(Lesson::has_held)),
        is_worded(card),
        has_remedy,
        card.scope != ScopeId::GLOBAL,
        2 * record + i64::from(says_what_to_use),
        card.row,
    )
}
