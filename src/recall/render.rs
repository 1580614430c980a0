//! How a memory is put to an agent: one line that ends with its standing and its short id.

use super::Recall;
use crate::model::{Case, Evidence, Kind, Memory, ScopeId};
use crate::text::{clip, count};

/// How many characters of a memory that is no lesson to keep, from the fullest wording to the tersest.
#[derive(Clone, Copy)]
pub struct Style(&'static [usize]);

impl Style {
    pub const FULL: Self = Self(&[720, 420, 264, 200]);
    pub const BRIEF: Self = Self(&[336, 200]);
}

impl Recall<'_> {
    /// Wordings to try in turn. A lesson has none if nothing useful can be said of it.
    pub(super) fn wordings(&self, memory: &Memory, case: Option<&Case>, style: Style) -> Vec<String> {
        let texts = match memory.lesson() {
            Some(lesson) => lesson.advice(case.unwrap_or(lesson.lead())),
            None => {
                let (label, age) = (label(memory.kind), memory.confirmed_at.age(self.now));
                style.0.iter().map(|length| format!("{label}, {age}: {}", clip(&memory.content, *length))).collect()
            }
        };
        let citation = self.citation(memory);
        texts.into_iter().map(|text| format!("{text} {citation}")).collect()
    }

    pub(super) fn citation(&self, memory: &Memory) -> String {
        let mut facts = Vec::new();
        if self.has_lost_its_files(memory) {
            facts.push("stale: its files are gone".to_owned());
        }
        let is_learned = memory.lesson().is_some_and(|lesson| lesson.lead().fix.told.is_none());
        if is_learned && memory.scope == ScopeId::GLOBAL {
            facts.push("this machine".to_owned());
        }
        facts.push(match memory.lesson() {
            Some(lesson) if lesson.reworded_fix.is_some() => "reworded".to_owned(),
            Some(_) if is_learned && memory.standing.sessions > 1 => {
                count(memory.standing.sessions as usize, "session")
            }
            Some(_) if is_learned && memory.evidence == Evidence::SystemConfigured => "shared".to_owned(),
            _ => memory.evidence.to_string().replace('_', "-"),
        });
        format!("({}, {})", facts.join(", "), memory.id.short())
    }
}

fn label(kind: Kind) -> &'static str {
    match kind {
        Kind::Preference => "Rule",
        Kind::Decision => "Decision",
        Kind::Warning => "Warning",
        Kind::Error => "Error",
        Kind::Correction => "Correction",
        Kind::RejectedApproach => "Rejected",
        Kind::OpenLoop => "Unfinished",
        Kind::Fact => "Fact",
        Kind::Lesson | Kind::Note => "Note",
    }
}
