//! Memories that bear on a prompt or a goal: by pasted errors, by the names in it and what those lead to,
//! by words and by meaning.

use std::time::Duration;

use super::ahead::Occasion;
use super::graph::{Activated, strength};
use super::keywords::Asked;
use super::render::Style;
use super::selection::Selection;
use super::{Meaning, Recall};
use crate::error::Result;
use crate::model::{Cue, Kind, Lesson, LessonKind, Memory, Moment, Packet, Tag, weights};
use crate::providers;
use crate::shell::{Nature, signatures_in};
use crate::store::Reach;
use crate::text::tokens::Profile;
use crate::text::{Redacted, path, terms};

const ITEMS_PER_PROMPT: usize = 3;
const CONSIDERED: usize = 8;
/// In words.
const LONG_PROMPT: usize = 40;
const MANY_LESSONS: usize = 300;
const PER_CUE: usize = 3;
/// A text with more names than this is a plan or a log, and no one of them is an entry point.
const MAX_ENTRY_NAMES: usize = 6;
const GIVEN: &str = "it has a given file or symbol";
const ASKED_FOR: Occasion = Occasion {
    why: "the prompt asks for its command",
    floor: weights::FLOOR_FOR_A_TASK,
    may_come_again: true,
    most: 1,
};

pub struct Related {
    pub memory: Memory,
    pub relevance: f64,
    /// Relevance times strength.
    pub score: f64,
    pub why: &'static str,
    /// Which of a card's cases fits best.
    pub case: usize,
    /// How the graph led to it, if it did.
    pub path: Vec<Redacted>,
    pub is_replaced: bool,
    /// Whether it is a worded lesson or a step that has only ordinary words in common with the text.
    is_by_chance: bool,
}

impl Related {
    pub fn new(memory: Memory, relevance: f64, why: &'static str) -> Self {
        Self {
            memory,
            relevance,
            score: relevance,
            why,
            case: 0,
            path: Vec::new(),
            is_replaced: false,
            is_by_chance: false,
        }
    }

    /// The reason to show in the trace when this memory is dropped for low relevance. A lesson that a later one
    /// replaced has its relevance set to zero, so it gets a reason of its own.
    pub fn why_not(&self) -> &'static str {
        if self.is_replaced {
            "a later lesson found that its fix did not help"
        } else {
            "it is below the relevance floor"
        }
    }

    /// Whether `other` is a lesson that contains this memory's whole text.
    pub fn is_part_of(&self, other: &Memory) -> bool {
        self.memory.lesson().is_none()
            && other.lesson().is_some()
            && other.content.contains(self.memory.content.trim_end_matches('.'))
    }
}

impl Recall<'_> {
    pub fn on_prompt(&self, prompt: &Redacted) -> Result<Packet> {
        let embeddings = &self.settings.embeddings;
        let embedded = providers::embed_cue(embeddings, prompt, Duration::from_millis(embeddings.deadline_ms));
        let meaning = Meaning::of(self.store, &self.scope.with_global(), embedded)?;
        let related = self.related(prompt, &[], &meaning, CONSIDERED)?;
        let has_lesson =
            related.iter().any(|found| found.relevance >= weights::RELEVANCE_FLOOR && found.memory.lesson().is_some());
        let lessons = if has_lesson { self.store.count_live(self.scope, Kind::Lesson, MANY_LESSONS)? } else { 0 };
        let clears = |found: &&Related| found.relevance >= floor_for(&found.memory, lessons);
        let is_long = prompt.split_whitespace().nth(LONG_PROMPT).is_some();
        let is_repeat = |found: &Related| related.iter().any(|other| found.is_part_of(&other.memory));
        // A memory that was already told still uses up its place, so that asking again does not bring up the next best.
        let best: Vec<&Related> = related
            .iter()
            .filter(clears)
            .filter(|found| !is_repeat(found) && is_about_it(found, is_long))
            .take(ITEMS_PER_PROMPT)
            .collect();

        let mut selection = Selection::new(Moment::Prompt, self.settings.budget.prompt, Profile::Generic);
        for found @ Related { memory, relevance, score, .. } in &related {
            let objection = if *relevance < weights::RELEVANCE_FLOOR {
                Some(found.why_not())
            } else if !clears(&found) {
                Some("among so many lessons, this much in common may be chance")
            } else if !is_about_it(found, is_long) {
                Some("a lesson from a command waits for its error, or a short prompt about that")
            } else if is_repeat(found) {
                Some("a lesson says it, and with its context")
            } else if memory.is_standing_rule() && prompt.contains(memory.content.as_str()) {
                Some("the prompt itself says it")
            } else if self.has_heard(memory) {
                Some("it was already said in this context")
            } else if best.iter().all(|own| own.memory.row != memory.row)
                || *score < weights::SHARE_OF_THE_BEST * best[0].score
            {
                Some("others are more relevant")
            } else {
                None
            };
            self.settle(&mut selection, found, objection, Style::BRIEF);
        }
        if selection.len() == 0 {
            self.tell_ahead(&mut selection, self.traps_of_task(prompt)?, ASKED_FOR)?;
        }
        Ok(Packet { fallback: meaning.fallback, ..selection.finish() })
    }

    /// Unless there is an objection, offers a memory in the words of the case that fits. Returns whether it was kept.
    pub(super) fn settle(
        &self,
        selection: &mut Selection,
        related: &Related,
        objection: Option<&'static str>,
        style: Style,
    ) -> bool {
        let Related { memory, score, why, case, path, .. } = related;
        let told = memory.lesson().and_then(|lesson| lesson.cases.get(*case));
        if let Some(objection) = objection {
            selection.pass_over(memory, *score, objection);
        }
        let is_kept = objection.is_none() && selection.offer(memory, *score, why, self.wordings(memory, told, style));
        if let Some(candidate) = selection.candidate(memory) {
            (candidate.case, candidate.path) = (Some(*case).filter(|case| *case > 0), path.clone());
        }
        is_kept
    }

    /// The traps of the tasks that a short prompt asks for.
    fn traps_of_task(&self, prompt: &str) -> Result<Vec<Memory>> {
        const TASKS: &[&str] = &[
            "lint", "commit", "push", "pr", "build", "test", "typecheck", "format", "deploy", "release", "install",
            "migrate",
        ];
        let words: Vec<String> = terms::identifiers(prompt).take(LONG_PROMPT + 1).map(str::to_lowercase).collect();
        let tasks = words
            .iter()
            .map(|word| word.trim_end_matches('s'))
            .filter(|word| words.len() <= LONG_PROMPT && TASKS.contains(word));
        self.cued_by_any(&tasks.take(3).map(Cue::Task).collect::<Vec<_>>(), CONSIDERED)
    }

    /// Finds the memories related to a text, best first, with those above the floor before the rest. `limit` bounds
    /// each way of finding them.
    pub(super) fn related(
        &self,
        text: &Redacted,
        tags: &[Tag],
        meaning: &Meaning,
        limit: usize,
    ) -> Result<Vec<Related>> {
        let terms = terms::distinct(text);
        let ranking = self.store.rank(&self.scope.with_global(), Reach::Live, &terms, limit)?;
        let asked = Asked::new(text, terms, &ranking.commonness, tags);
        let entry_names = if asked.names.len() <= MAX_ENTRY_NAMES { &asked.names[..] } else { &[] };

        let mut rows: Vec<i64> =
            ranking.hits.iter().map(|hit| hit.row).chain(meaning.closest().take(limit / 2)).collect();
        for name in entry_names.iter().chain(tags) {
            rows.extend(self.rows_on(name)?.into_iter().take(PER_CUE));
        }
        rows.sort_unstable();
        rows.dedup();
        let (mut found, mut entries) = (self.quoted_or_given(text, tags, limit)?, Vec::new());
        for row in rows {
            let Some(memory) = self.store.memory_at(row)? else { continue };
            let given = tags.iter().find(|given| memory.tags.iter().any(|tag| tag.is_same_entity(given)));
            let named = asked.name_in(&memory);
            if let Some(name) = given.or(named.filter(|_| !entry_names.is_empty())).filter(|_| !memory.is_discredited())
            {
                let path = vec![name.to_string().into(), memory.id.short().into()];
                entries.push(Activated { memory: memory.clone(), activation: 1.0, path });
            }
            let by_words = asked.by_words(&memory);
            let (mut fused, as_rewording) = (meaning.fused(row, by_words), meaning.of_rewording(row));
            if as_rewording > fused && asked.may_reword(&memory) {
                fused = as_rewording;
            }
            found.push(match (given, named) {
                (Some(_), _) => Related::new(memory, fused.max(weights::BY_GIVEN_TAG), GIVEN),
                (_, Some(_)) if asked.by_name() > fused => {
                    Related::new(memory, asked.by_name(), "its file or symbol is named")
                }
                _ if fused > by_words => Related::new(memory, fused, "it is close in meaning"),
                _ => Related::new(memory, fused, "it shares telling words"),
            });
        }
        let at_entry = if tags.is_empty() { asked.by_name() } else { weights::BY_GIVEN_TAG };
        found.extend(self.spread(entries)?.into_iter().map(|Activated { memory, activation, path }| Related {
            path,
            ..Related::new(memory, activation * at_entry, "the graph leads to it from a name")
        }));
        self.ranked(found, &asked)
    }

    fn quoted_or_given(&self, text: &Redacted, tags: &[Tag], limit: usize) -> Result<Vec<Related>> {
        let mut found = Vec::new();
        for error in signatures_in(text).iter().filter(|error| !error.is_vague()) {
            let cued = self.cued_by_any(&Cue::of_error(error), PER_CUE)?;
            found.extend(cued.into_iter().map(|memory| Related::new(memory, 1.0, "its error is quoted")));
        }
        for tag in tags {
            let cued = self.cued(Cue::Tag(tag), limit)?;
            found.extend(cued.into_iter().map(|memory| Related::new(memory, weights::BY_GIVEN_TAG, GIVEN)));
        }
        Ok(found)
    }

    /// Each memory once. A lesson that has been replaced hands its relevance on to its replacement.
    fn ranked(&self, mut found: Vec<Related>, asked: &Asked) -> Result<Vec<Related>> {
        const MAX_REPLACED: usize = 8;
        let (mut nth, mut replaced) = (0, Vec::new());
        while let Some(Related { memory, relevance, .. }) = found.get(nth).filter(|_| replaced.len() < MAX_REPLACED) {
            if let Some(newer) =
                if *relevance > weights::RELEVANCE_FLOOR / 2.0 { self.replacement(memory)? } else { None }
            {
                let path = vec![memory.id.short().into(), "replaced by".into(), newer.id.short().into()];
                replaced.push(memory.row);
                found.push(Related { path, ..Related::new(newer, *relevance, "it replaces a lesson that fits") });
            }
            nth += 1;
        }
        found.sort_by(|a, b| a.memory.row.cmp(&b.memory.row).then(b.relevance.total_cmp(&a.relevance)));
        found.dedup_by_key(|related| related.memory.row);
        for related in &mut found {
            if replaced.contains(&related.memory.row) {
                (related.relevance, related.is_replaced) = (0.0, true);
            } else if !self.holds_here(&related.memory) {
                related.relevance = 0.0;
            }
            let is_general = |lesson: &&Lesson| matches!(lesson.kind(), LessonKind::Worded | LessonKind::Step);
            let lesson = related.memory.lesson().filter(|_| related.relevance < weights::CLOSE).filter(is_general);
            related.is_by_chance = lesson.is_some_and(|lesson| !asked.bears_on(&lesson.fix_of(lesson.lead())));
            related.score = related.relevance * strength(&related.memory, self.now);
            related.case = related.memory.lesson().map_or(0, |lesson| asked.fitting_case(lesson));
        }
        found.sort_by(|a, b| {
            (b.relevance >= weights::RELEVANCE_FLOOR)
                .cmp(&(a.relevance >= weights::RELEVANCE_FLOOR))
                .then(b.score.total_cmp(&a.score))
        });
        Ok(found)
    }
}

/// Whether a prompt is really about this lesson. A long prompt, such as a plan or a log, shares words with any lesson
/// that quotes the same code. Lessons that are often one-offs also need a close match.
fn is_about_it(found: &Related, is_long: bool) -> bool {
    let kind = found.memory.lesson().map(|lesson| lesson.kind());
    // A compile error, or a mistake in a test that was being written, is unlikely to recur.
    let was_a_slip = found.memory.lesson().map(|lesson| lesson.lead()).is_some_and(|case| {
        case.error.nature == Nature::Compile || case.fix.edits.iter().all(|patch| path::is_test(&patch.file))
    });
    match kind.filter(|_| found.relevance < 1.0 && !found.memory.is_users_choice()) {
        None | Some(LessonKind::Reported) => true,
        Some(LessonKind::Variant | LessonKind::Limit) => {
            !is_long && (found.relevance >= weights::CLOSE || found.memory.may_be_told_ahead())
        }
        Some(LessonKind::DeadEnd) => !is_long && found.relevance >= weights::CLOSE,
        Some(LessonKind::Edit) if was_a_slip => !is_long && found.relevance >= weights::CLOSE,
        Some(_) => !is_long && !found.is_by_chance,
    }
}

/// The relevance that a memory needs. It rises with the number of lessons, since chance matches then become likelier.
fn floor_for(memory: &Memory, lessons: usize) -> f64 {
    if memory.lesson().is_none_or(|lesson| lesson.lead().fix.told.is_some()) {
        return weights::RELEVANCE_FLOOR;
    }
    weights::RELEVANCE_FLOOR + weights::FLOOR_RISE * libm::log10((lessons as f64 / weights::FEW_LESSONS).max(1.0))
}
