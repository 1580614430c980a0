//! The packet for a goal that an agent or a person asks about on purpose.

use super::Recall;
use super::related::Related;
use super::selection::Selection;
use super::wording::Style;
use crate::error::Result;
use crate::model::{Kind, Memory, Moment, Packet, Tag, named_enum};
use crate::text::tokens::Profile;
use crate::text::{Redacted, terms};

const MAX_RULES: usize = 64;
const CONSIDERED: usize = 16;
/// Lower than a prompt's, since the caller asked and would rather see a near miss than nothing.
const FLOOR: f64 = 0.28;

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
        let rules = self.standing_rules(MAX_RULES)?.into_iter().map(|memory| Related {
            memory,
            relevance: 1.0,
            score: 1.0,
            why: "a standing rule",
            case: 0,
        });
        let mut related = self.related(goal.text, goal.tags, CONSIDERED)?;
        related.sort_by_key(|related| related.memory.kind != Kind::Lesson);

        let baseline = Passages::of(goal.baseline);
        let mut selection = Selection::new(Moment::Think, goal.budget, goal.profile);
        let mut kept: Vec<Memory> = Vec::new();
        for related in rules.chain(related) {
            let Related { ref memory, relevance, score, .. } = related;
            if selection.has_considered(memory) {
                continue;
            }
            let is_part_of = |other: &Memory| {
                other.lesson().is_some() && other.content.contains(memory.content.trim_end_matches('.'))
            };
            if relevance < FLOOR {
                selection.pass_over(memory, score, "it is below the relevance floor");
            } else if !goal.breadth.allows(memory.kind) {
                selection.pass_over(memory, score, "the intent leaves out its kind");
            } else if goal.baseline.contains(&memory.id.short()) || baseline.hold(memory) {
                selection.pass_over(memory, score, "the baseline text already holds it");
            } else if kept.iter().any(is_part_of) {
                selection.pass_over(memory, score, "a lesson in the packet already says it");
            } else if self.tell(&mut selection, &related, Style::FULL) {
                kept.push(related.memory);
            }
        }
        Ok((selection.finish(), kept))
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
            && (has(&memory.content)
                || memory.lesson().is_some_and(|lesson| has(&lesson.fix_of(lesson.lead(), usize::MAX / 8))))
    }
}
