//! How a memory is put to an agent: one line with its evidence, age and short id.

use super::Recall;
use crate::model::{Case, Evidence, Kind, Lesson, Memory};
use crate::shell::{Call, Nature};
use crate::text::{Redacted, clip};

#[derive(Clone, Copy)]
pub struct Style {
    /// How many characters of each quotation to keep, from the fullest wording to the tersest.
    lengths: &'static [usize],
    tells_proof: bool,
    /// The latest sighting is the failure being answered, which is no news.
    has_just_failed: bool,
}

impl Style {
    pub const FULL: Self = Self { lengths: &[120, 70, 44, 28], tells_proof: true, has_just_failed: false };
    pub const AT_FAILURE: Self = Self { lengths: &[70, 44, 28], has_just_failed: true, ..Self::FULL };
    pub const BRIEF: Self = Self { lengths: &[56, 28], ..Self::FULL };
    /// For one of several traps, most of which will not be met. Its evidence class stands for its proof.
    pub const TERSE: Self = Self { lengths: &[28], tells_proof: false, ..Self::FULL };
    /// For a failure that happens again after its whole story was told.
    pub const AGAIN: Self = Self { has_just_failed: true, ..Self::TERSE };
}

impl Recall<'_> {
    /// Wordings to try in turn.
    pub(super) fn wordings<'m>(
        &'m self,
        memory: &'m Memory,
        case: Option<&'m Case>,
        style: Style,
    ) -> impl Iterator<Item = String> {
        let stale = if self.has_lost_its_files(memory) { "stale: its files are gone; " } else { "" };
        let citation = format!("({stale}{}, {})", evidence(memory.evidence), memory.id.short());
        style.lengths.iter().map(move |length| match memory.lesson() {
            Some(lesson) => {
                format!("{} {citation}", self.lesson(memory, lesson, case.unwrap_or(lesson.lead()), *length, style))
            }
            None => {
                let age = memory.confirmed_at.age(self.now);
                format!("{}, {age}: {} {citation}", label(memory.kind), clip(&memory.content, 200.max(6 * length)))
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

    fn lesson(&self, memory: &Memory, lesson: &Lesson, case: &Case, length: usize, style: Style) -> String {
        let subject =
            case.trigger.as_ref().map_or("Work".to_owned(), |call| format!("`{}`", command(call, case, length)));
        let latest = memory.standing.seen.iter().rev().nth(usize::from(style.has_just_failed));
        let age = latest.unwrap_or(&memory.confirmed_at).age(self.now);
        let when = match memory.standing.sessions {
            0 | 1 => age,
            sessions if style.tells_proof => format!("in {sessions} sessions, last {age}"),
            sessions => format!("{sessions}x, {age}"),
        };
        let error = if length >= 44 { case.failure() } else { case.error.line.to_string() };
        let error = shortened(error.trim_end_matches('.'), case.error.nature, 44 + length);
        if !style.tells_proof {
            let fix = lesson.reworded_fix.as_ref().map_or_else(|| case.fix.gist(length), Redacted::to_string);
            // One command often settles several errors.
            let others = lesson
                .cases
                .iter()
                .filter(|other| case.fix.is_only_a_command() && other.error.class != case.error.class);
            let also: Vec<String> = others
                .take(2)
                .filter_map(|other| {
                    other
                        .error
                        .line
                        .split(": ")
                        .next()
                        .filter(|rule| other.error.nature.is_rule() && rule.len() < 40)
                        .map(str::to_owned)
                })
                .collect();
            let also = if also.is_empty() { String::new() } else { format!(", also for {}", also.join(", ")) };
            let subject = if case.error.nature.is_rule() && !case.fix.is_only_a_command() { "Lint" } else { &subject };
            return format!("{subject} failed {when}: \"{error}\". Fix: {fix}{also}");
        }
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
        format!(
            "{subject} failed {when}: \"{error}\".{wrong} Fix: {}.{proof}",
            lesson.fix_of(case, length).trim_end_matches('.')
        )
    }
}

/// Cut after a whole word. Linters put the rule's name last, where it must survive.
fn shortened(error: &str, nature: Nature, length: usize) -> String {
    if error.chars().nth(length).is_none() {
        return error.to_owned();
    }
    let is_rule = |(_, last): &(&str, &str)| nature.is_rule() && last.len() <= 24 && last.starts_with(['(', '[']);
    let (message, rule) = error.rsplit_once(' ').filter(is_rule).unwrap_or((error, ""));
    let cut = clip(message, length - rule.len());
    let whole_words = cut.rsplit_once(' ').filter(|(kept, last)| last.ends_with('…') && 2 * kept.len() > length);
    let cut = whole_words.map_or(cut.clone(), |(kept, _)| format!("{kept}…"));
    format!("{cut} {rule}").trim_end().to_owned()
}

/// A long command is known by how it starts. If its error does not say what was wrong with it, that start must.
fn command(call: &Call, case: &Case, length: usize) -> String {
    const WORD_CHARS: usize = 64;
    let (full, head) = (call.with_dir(), call.typed_head());
    let is_unexplained = case.fix.change.is_some() && case.error.subject.is_none() && !case.error.nature.is_rule();
    match call.words.get(head.len()).filter(|word| is_unexplained && !word.starts_with('-')) {
        _ if full.len() <= length => full,
        Some(first) => format!("{} {} …", head.join(" "), clip(first, WORD_CHARS)),
        None => format!("{} …", head.join(" ")),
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

fn evidence(evidence: Evidence) -> String {
    evidence.to_string().replace('_', "-")
}
