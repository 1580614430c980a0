//! The packet for a goal that an agent or a person asks about on purpose.

use super::related::Related;
use super::render::Style;
use super::selection::Selection;
use super::{Meaning, Recall};
use crate::error::Result;
use crate::model::{Kind, Memory, Moment, Packet, Tag, named_enum, weights};
use crate::text::tokens::Profile;
use crate::text::{Redacted, terms};

const MAX_RULES: usize = 64;
const CONSIDERED: usize = 16;

named_enum! {
    #[derive(Default)]
    pub enum Breadth {
        Skip,
        WorkingOnly,
        WorkingAndErrors,
        #[default]
        Full,
    }
}

impl Breadth {
    fn allows(self, kind: Kind) -> bool {
        self >= match kind {
            Kind::Preference | Kind::Decision | Kind::Correction | Kind::OpenLoop => Self::WorkingOnly,
            Kind::Lesson | Kind::Warning | Kind::Error | Kind::RejectedApproach => Self::WorkingAndErrors,
            Kind::Fact | Kind::Note => Self::Full,
        }
    }
}

pub struct Goal<'a> {
    pub text: &'a Redacted,
    pub tags: &'a [Tag],
    pub meaning: &'a Meaning,
    pub breadth: Breadth,
    pub budget: usize,
    pub profile: Profile,
    /// What the agent has in its context already.
    pub baseline: &'a str,
}

impl Recall<'_> {
    /// The packet, and its memories in the same order.
    pub fn think(&self, goal: &Goal) -> Result<(Packet, Vec<Memory>)> {
        if goal.breadth == Breadth::Skip {
            return Ok(Default::default());
        }
        let found = self.related(goal.text, goal.tags, goal.meaning, CONSIDERED)?;
        let (rules, mut related): (Vec<Related>, Vec<Related>) = found.into_iter().partition(|found| {
            found.memory.is_standing_rule() && found.relevance >= weights::RELEVANCE_FLOOR_WHEN_ASKED
        });
        let (first_rules, last_rules) = self.rules_for(goal, rules)?;
        related.retain(|found| first_rules.iter().chain(&last_rules).all(|rule| rule.memory.row != found.memory.row));
        related.sort_by_key(|related| related.memory.kind != Kind::Lesson);

        let baseline = Passages::of(goal.baseline);
        let mut selection = Selection::new(Moment::Think, goal.budget, goal.profile);
        let mut kept: Vec<Memory> = Vec::new();
        for related in first_rules.into_iter().chain(related).chain(last_rules) {
            let memory = &related.memory;
            if selection.has_considered(memory) {
                continue;
            }
            let objection = if related.relevance < weights::RELEVANCE_FLOOR_WHEN_ASKED {
                Some(related.why_not())
            } else if !goal.breadth.allows(memory.kind) {
                Some("the intent leaves out its kind")
            } else if goal.baseline.contains(&memory.id.short()) || baseline.hold(memory) {
                Some("the baseline text already holds it")
            } else if kept.iter().any(|other| related.is_part_of(other)) {
                Some("a lesson in the packet already says it")
            } else {
                None
            };
            if self.settle(&mut selection, &related, objection, Style::FULL) {
                kept.push(related.memory);
            }
        }
        Ok((Packet { fallback: goal.meaning.fallback.clone(), ..selection.finish() }, kept))
    }

    /// The rules that the goal is about, then the others. Those that would take more than half of the budget are
    /// returned apart, to be offered after everything else.
    fn rules_for(&self, goal: &Goal, mut rules: Vec<Related>) -> Result<(Vec<Related>, Vec<Related>)> {
        /// What a line costs beside the rule's words.
        const FRAME_TOKENS: usize = 20;
        for memory in self.standing_rules(MAX_RULES)? {
            if rules.iter().all(|known| known.memory.row != memory.row) {
                rules.push(Related::new(memory, 1.0, "a standing rule"));
            }
        }
        let mut tokens = 0;
        let fitting = rules.iter().take_while(|rule| {
            tokens += goal.profile.estimate(&rule.memory.content) + FRAME_TOKENS;
            2 * tokens <= goal.budget
        });
        let rest = rules.split_off(fitting.count().max(1).min(rules.len()));
        Ok((rules, rest))
    }
}

/// A text as its run of terms, so that wrapping, case and punctuation do not matter.
struct Passages(String);

impl Passages {
    fn of(text: &str) -> Self {
        Self(format!(" {} ", terms::terms(text).join(" ")))
    }

    fn hold(&self, memory: &Memory) -> bool {
        let has =
            |text: &str| Some(Self::of(text)).is_some_and(|own| !own.0.trim().is_empty() && self.0.contains(&own.0));
        !self.0.trim().is_empty()
            && (has(&memory.content) || memory.lesson().is_some_and(|lesson| has(&lesson.fix_of(lesson.lead()))))
    }
}
