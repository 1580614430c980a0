//! Chooses the few lines that `promote` offers unasked.
//!
//! A hook tells a lesson only where it is likely to help, and stops when it is wrong. Every session of every teammate
//! reads an instruction file whole, so a line there needs more evidence, and one cause gets one line.

use super::promoted::{is_stale, is_users_word, line_of};
use crate::error::Result;
use crate::learn::machine;
use crate::model::{Case, Kind, Lesson, LessonKind, Memory, Part, ScopeId};
use crate::shell::{Nature, Place, Role};
use crate::store::Store;
use crate::text::terms;

const MOST_LESSONS: usize = 5;
/// Of the rules that were said in one session, and that only a model took to be lasting.
const MOST_UNCONFIRMED_RULES: usize = 2;
const LESSONS_CONSIDERED: usize = 200;
/// The share of their terms that makes two of a model's lines say the same.
const ALIKE: f64 = 0.3;

/// How well the sessions show that a lesson will be needed again, and is right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Support {
    /// It came up in three sessions, and its remedy was seen to work.
    Strong,
    /// Its remedy worked in two sessions, or it came up in five and its error says what to do.
    Fair,
}

/// The user's rules, the oldest first.
pub fn rules(store: &Store, scope: ScopeId, place: &Place) -> Result<Vec<Memory>> {
    let mut rules = standing_rules(store, scope, place)?;
    let mut unconfirmed = 0;
    rules.retain(|rule| {
        let is_confirmed = rule.is_users_own_rule() || rule.pinned || rule.standing.sessions > 1;
        let is_confirmed = is_confirmed || quote_of(rule).is_none();
        unconfirmed += usize::from(!is_confirmed);
        is_confirmed || unconfirmed <= MOST_UNCONFIRMED_RULES
    });
    rules.reverse();
    Ok(rules)
}

/// The user's rules that still hold.
pub fn standing_rules(store: &Store, scope: ScopeId, place: &Place) -> Result<Vec<Memory>> {
    let mut rules = store.live_rules(Some(scope))?;
    rules.retain(|rule| is_users_word(rule, place));
    Ok(rules)
}

fn quote_of(rule: &Memory) -> Option<&str> {
    rule.rule()?.quote.as_deref()
}

/// The best supported lessons first, and among those the ones that came up most often and most lately. One that a
/// file has already, as `is_written` tells, stands for all others with its cause.
pub fn lessons(
    store: &Store,
    scope: ScopeId,
    place: &Place,
    is_written: impl Fn(&Memory) -> bool,
) -> Result<Vec<Memory>> {
    let mut all = store.top_memories(scope, Kind::Lesson, LESSONS_CONSIDERED)?;
    all.retain(|card| !is_stale(card, place));
    let mut fit: Vec<&Memory> = all.iter().filter(|card| is_well_founded(card) && suits_a_team(card, place)).collect();
    fit.retain(|card| card.is_users_choice() || !denies_a_command_that_runs(card, &all));
    fit.sort_by_key(|card| support(card));
    let problem = |card: &Memory| card.lesson().map(|lesson| lesson.lead().problem());
    let mut chosen: Vec<&Memory> = Vec::new();
    for card in fit {
        // As in the hooks, a person's choice comes before any other remedy.
        let persons = all.iter().find(|rival| rival.is_users_choice() && problem(rival) == problem(card));
        let written = || all.iter().find(|rival| is_written(rival) && have_one_cause(rival, card));
        let card = if is_written(card) { card } else { persons.or_else(written).unwrap_or(card) };
        if chosen.len() < MOST_LESSONS && !chosen.iter().any(|known| have_one_cause(known, card)) {
            chosen.push(card);
        }
    }
    Ok(chosen.into_iter().cloned().collect())
}

/// Whether enough sessions speak for a lesson to call it a trap of this project.
pub fn is_well_founded(card: &Memory) -> bool {
    support(card).is_some() && card.may_be_told_ahead() && card.advice().is_some()
}

fn support(card: &Memory) -> Option<Support> {
    let (lesson, standing) = (card.lesson()?, &card.standing);
    // A session that was warned and got by is evidence too, or a lesson would lose its place by working.
    let (met, held) = (standing.sessions + standing.avoided, lesson.held + standing.avoided);
    let is_a_lint = lesson.kind() == LessonKind::Lint;
    let only_looked = lesson.lead().trigger.as_ref().is_some_and(|call| call.role == Role::Probe);
    if met < 2 || !(card.has_sound_remedy() || is_a_lint) {
        None
    } else if card.is_users_choice() {
        Some(Support::Strong)
    } else if lesson.is_called_rare() {
        // Two or three sessions of one task do not outweigh the model's view that other tasks will not meet it.
        (held >= 4).then_some(Support::Fair)
    } else if met >= 3 && (held > 0 || is_a_lint) {
        Some(Support::Strong)
    } else {
        ((held >= 2 && !only_looked) || met >= 5).then_some(Support::Fair)
    }
}

/// Teammates do not have this machine's problems, nor its paths, which are cut to `…/name` on the way out. That a shell
/// stays where `cd` left it is a fact about the agent, and not about the project.
fn suits_a_team(card: &Memory, place: &Place) -> bool {
    let is_about_cd = |case: &Case| {
        case.is_about_the_working_folder() || (case.error.nature == Nature::Path && case.error.tool.as_str() == "shell")
    };
    card.lesson()
        .is_some_and(|lesson| !machine::is_about_the_machine(lesson.lead()) && !lesson.cases.iter().any(is_about_cd))
        && line_of(card, place).is_some_and(|line| !line.contains("…/"))
}

/// Whether a lesson says that there is no such command, though another shows it at work. `pnpm check` is not found
/// in one package, and finds lints at the top; so "use something else" is wrong, and only "go to the top" is right.
fn denies_a_command_that_runs(card: &Memory, all: &[Memory]) -> bool {
    let Some(lead) = card.lesson().map(Lesson::lead).filter(|lead| !lead.fix.has_part(Part::Directory)) else {
        return false;
    };
    let Some((call, name)) = lead.trigger.as_ref().zip(lead.error.subject.as_ref()) else { return false };
    let shows_it_at_work = |case: &Case| {
        (case.error.is_in_the_code() || case.error.nature.is_lint())
            && case.trigger.as_ref().is_some_and(|other| other.typed_head() == call.typed_head())
    };
    lead.error.nature == Nature::Usage
        && call.typed_head().last() == Some(name)
        && all.iter().filter_map(Memory::lesson).flat_map(|lesson| &lesson.cases).any(shows_it_at_work)
}

/// Whether a reader would take two lessons for one. It is looser than the test for merging two cards, since the line
/// that is left out is still told by the hooks.
pub fn have_one_cause(one: &Memory, other: &Memory) -> bool {
    let Some((a, b)) = one.lesson().zip(other.lesson()) else { return false };
    let answers = |lesson: &Lesson, case: &Case| lesson.cases.iter().any(|own| own.problem() == case.problem());
    let words = |lesson: &Lesson| lesson.wording.as_ref().map(|wording| terms::distinct(&wording.text));
    // Lines about two lints differ in little but the name.
    let are_lints = [a, b].iter().all(|lesson| lesson.lead().error.nature == Nature::Lint);
    // Two formatters that mend the same finding are one piece of advice, whichever finding each leads with.
    let are_fixers = [a, b].iter().all(|lesson| lesson.lead().kind() == LessonKind::Fixer);
    // Wrong formatting has one cure, whatever each line says of it.
    let is_shared = |case: &Case| (are_fixers || case.error.nature == Nature::Format) && answers(a, case);
    answers(a, b.lead())
        || answers(b, a.lead())
        || b.cases.iter().any(is_shared)
        || (a.has_remedy() && b.has_remedy() && a.lead().remedy() == b.lead().remedy())
        || (!are_lints && words(a).zip(words(b)).is_some_and(|(a, b)| terms::overlap(&a, &b) >= ALIKE))
}
