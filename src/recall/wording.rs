//! How a memory is put to an agent: one line with its evidence, age and short id.

use super::Recall;
use crate::model::{Case, Evidence, Kind, Lesson, Memory};
use crate::shell::Call;
use crate::text::clip;

/// How many characters of each quotation a wording keeps, from the fullest to the tersest.
#[derive(Clone, Copy)]
pub struct Lengths(&'static [usize]);

impl Lengths {
    /// When the lesson is needed now, or was asked for.
    pub const FULL: Self = Self(&[120, 70, 44, 28]);
    /// When it may never be needed.
    pub const BRIEF: Self = Self(&[48, 28]);
}

impl Recall<'_> {
    /// Wordings to try in turn.
    pub(super) fn wordings<'m>(
        &'m self,
        memory: &'m Memory,
        case: Option<&'m Case>,
        lengths: Lengths,
    ) -> impl Iterator<Item = String> {
        let stale = if self.has_lost_its_files(memory) { "stale: its files are gone; " } else { "" };
        let citation = format!("({stale}{}, {})", evidence(memory.evidence), memory.id.short());
        lengths.0.iter().map(move |length| match memory.lesson() {
            Some(lesson) => {
                format!("{} {citation}", self.lesson(memory, lesson, case.unwrap_or(lesson.lead()), *length))
            }
            None => {
                let age = memory.confirmed_at.age(self.now);
                format!("{}, {age}: {} {citation}", label(memory.kind), clip(&memory.content, 6 * length))
            }
        })
    }

    /// The least that is still of use: only what to do.
    pub(super) fn gist(&self, memory: &Memory, case: Option<&Case>) -> String {
        let text = match memory.lesson().zip(case) {
            Some((lesson, case)) => format!("This did not work before. Fix: {}", lesson.fix_of(case, 40)),
            None => format!("{}: {}", label(memory.kind), memory.content),
        };
        format!("{} ({}, {})", clip(&text, 180), evidence(memory.evidence), memory.id.short())
    }

    fn lesson(&self, memory: &Memory, lesson: &Lesson, case: &Case, length: usize) -> String {
        let subject = case.trigger.as_ref().map_or("Work".to_owned(), |call| format!("`{}`", command(call, length)));
        let age = memory.standing.seen.last().unwrap_or(&memory.confirmed_at).age(self.now);
        let when = match memory.standing.sessions {
            0 | 1 => age,
            sessions => format!("in {sessions} sessions, last {age}"),
        };
        let error = if length >= 44 { case.failure() } else { case.error.line.to_string() };
        let wrong = case.wrong_approach(length).map(|wrong| format!(" Did not help: {wrong}.")).unwrap_or_default();
        let is_rerun = |proof: &str| {
            case.fix.change.as_ref().is_some_and(|change| change.right.ends_with(proof))
                || case.trigger.as_ref().is_some_and(|call| call.with_dir() == proof)
        };
        let proof = match case.proof.first() {
            Some(proof) if is_rerun(proof) => " Proof: it then passed.".to_owned(),
            Some(proof) => format!(" Proof: `{}` passed.", clip(proof, length)),
            None => String::new(),
        };
        let fix = lesson.fix_of(case, length);
        format!(
            "{subject} failed {when}: \"{}\".{wrong} Fix: {}.{proof}",
            clip(&error, 60 + length),
            fix.trim_end_matches('.')
        )
    }
}

/// A long command is known by how it starts.
fn command(call: &Call, length: usize) -> String {
    let full = call.with_dir();
    if full.len() <= length { full } else { format!("{} …", call.typed_head().join(" ")) }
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

fn evidence(evidence: Evidence) -> String {
    evidence.to_string().replace('_', "-")
}
