//! Memories that bear on a prompt or a goal: by pasted errors, by the files and symbols that it names, and by words.

use super::Recall;
use super::forecast::freshness;
use super::selection::Selection;
use super::wording::Style;
use crate::error::Result;
use crate::model::{Case, Cue, Kind, Lesson, Memory, Moment, Packet, Tag, TagKind};
use crate::shell::signatures_in;
use crate::store::Reach;
use crate::text::tokens::Profile;
use crate::text::{Redacted, listed, path, terms};

const ITEMS_PER_PROMPT: usize = 3;
/// In words.
const LONG_PROMPT: usize = 40;
const MANY_LESSONS: usize = 300;
const PER_CUE: usize = 3;
const MAX_NAMES: usize = 100;
/// Relevance runs from zero to one. Below this, silence is better.
const FLOOR: f64 = 0.4;
/// Stems that any request in any repository may hold.
const EVERYDAY: &str = "add build call chang check code commit creat error fail failur file fix function get go help implement issu \
    line look make need new next ok one pass proof remov return run see set take test think time tri updat use valu want way work \
    write yes like sure someth thing first alreadi still also instead right good review";

pub struct Related {
    pub memory: Memory,
    pub relevance: f64,
    /// Relevance, weighed by kind, merit and age.
    pub score: f64,
    pub why: &'static str,
    /// Which of a card's cases fits best.
    pub case: usize,
}

impl Recall<'_> {
    pub fn on_prompt(&self, prompt: &Redacted) -> Result<Packet> {
        let mut selection = Selection::new(Moment::Prompt, self.settings.budget.prompt, Profile::Generic);
        let related = self.related(prompt, &[], 8)?;
        let lessons =
            if related.is_empty() { 0 } else { self.store.count_live(self.scope, Kind::Lesson, MANY_LESSONS)? };
        // What has been heard keeps its place, so that asking again does not bring up the next best.
        for (nth, found @ Related { memory, relevance, score, .. }) in related.iter().enumerate() {
            if *relevance < FLOOR {
                selection.pass_over(memory, *score, "it is below the relevance floor");
            } else if *relevance < floor_for(memory, lessons) {
                selection.pass_over(memory, *score, "among so many lessons, this much in common may be chance");
            } else if self.has_heard(memory) {
                selection.pass_over(memory, *score, "it was already said in this context");
            } else if nth >= ITEMS_PER_PROMPT || *score < 0.6 * related[0].score {
                selection.pass_over(memory, *score, "others are more relevant");
            } else {
                self.tell(&mut selection, found, Style::BRIEF);
            }
        }
        if let Some((trap, chance)) = self.trap_of_task(prompt)?.filter(|_| selection.len() == 0) {
            selection.offer(&trap, chance, "the prompt asks for its command", self.wordings(&trap, None, Style::TERSE));
        }
        Ok(selection.finish())
    }

    /// Offers a memory in the words of the case that fits. Returns whether there was room.
    pub(super) fn tell(&self, selection: &mut Selection, related: &Related, style: Style) -> bool {
        let Related { memory, score, why, case, .. } = related;
        let told = memory.lesson().and_then(|lesson| lesson.cases.get(*case));
        let is_kept = selection.offer(memory, *score, why, self.wordings(memory, told, style));
        if let Some(candidate) = selection.candidate(memory) {
            candidate.case = Some(*case).filter(|case| *case > 0);
        }
        is_kept
    }

    /// The likeliest trap of a task that a short prompt asks for, once for each task.
    fn trap_of_task(&self, prompt: &str) -> Result<Option<(Memory, f64)>> {
        const TASKS: &str = "lint commit push pr build test typecheck format deploy release install migrate";
        const WORTH_FOR_A_TASK: f64 = 0.018;
        let words: Vec<String> = terms::identifiers(prompt).take(LONG_PROMPT + 1).map(str::to_lowercase).collect();
        let tasks = words
            .iter()
            .map(|word| word.trim_end_matches('s'))
            .filter(|word| words.len() <= LONG_PROMPT && listed(TASKS, word));
        let traps: Result<Vec<Vec<Memory>>> = tasks.take(3).map(|task| self.cued(Cue::Task(task), 6)).collect();
        let likeliest = self.likely(traps?.concat(), WORTH_FOR_A_TASK, 4)?.into_iter();
        let mut unheard = likeliest.filter(|(trap, _)| {
            !self.heard.iter().any(|delivery| delivery.memory == trap.row && delivery.moment != Moment::Prompt)
        });
        Ok(unheard.next().filter(|(trap, _)| !self.has_heard(trap)))
    }

    /// Those above the floor come first, each group best first.
    pub(super) fn related(&self, text: &Redacted, tags: &[Tag], by_words: usize) -> Result<Vec<Related>> {
        let mut found: Vec<(Memory, f64, &'static str)> = Vec::new();
        for error in signatures_in(text).iter().filter(|error| !error.is_vague()) {
            found.extend(
                self.cued(Cue::Error(error.identity()), PER_CUE)?
                    .into_iter()
                    .map(|memory| (memory, 1.0, "its error is quoted")),
            );
        }
        for tag in tags {
            found.extend(
                self.cued(Cue::Tag(tag), by_words)?
                    .into_iter()
                    .map(|memory| (memory, 0.8, "it has a given file or symbol")),
            );
        }
        let query = terms::distinct(text);
        let ranking = self.store.rank(&self.scope.with_global(), Reach::Live, &query, by_words)?;
        let weights: Vec<f64> =
            query.iter().zip(&ranking.commonness).map(|(term, commonness)| weight(term, *commonness)).collect();
        let names = names_in(text);
        for hit in &ranking.hits {
            let Some(memory) = self.store.memory_at(hit.row)? else { continue };
            let by_words = by_shared_words(&query, &weights, &memory);
            let is_named = memory
                .tags
                .iter()
                .any(|tag| tag.kind != TagKind::Error && names.iter().any(|name| path::same_file(&tag.value, name)));
            // In a long text, one name among many says less.
            let by_name = if is_named {
                0.2 + 0.6 / (names.len() as f64).sqrt() * (12.0 / query.len().max(12) as f64)
            } else {
                0.0
            };
            found.push(if by_name > by_words {
                (memory, by_name, "its file or symbol is named")
            } else {
                (memory, by_words, "it shares telling words")
            });
        }
        found.sort_by(|a, b| a.0.row.cmp(&b.0.row).then(b.1.total_cmp(&a.1)));
        found.dedup_by_key(|(memory, ..)| memory.row);

        let asked: Vec<String> = tags.iter().flat_map(|tag| terms::terms(&tag.value)).chain(query).collect();
        let weigh = |(memory, relevance, why): (Memory, f64, &'static str)| {
            let rank = if memory.kind == Kind::Lesson { 1.0 } else { 0.75 } * if memory.pinned { 1.3 } else { 1.0 };
            let is_discredited = memory.standing.harmful >= 2 + memory.standing.helpful;
            let relevance = if is_discredited { 0.0 } else { relevance };
            Related {
                score: relevance * rank * memory.standing.merit() * (0.7 + 0.3 * freshness(&memory, self.now)),
                relevance,
                case: memory.lesson().map_or(0, |lesson| fitting_case(lesson, &asked)),
                memory,
                why,
            }
        };
        let mut related: Vec<Related> = found.into_iter().map(weigh).collect();
        related.sort_by(|a, b| (b.relevance >= FLOOR).cmp(&(a.relevance >= FLOOR)).then(b.score.total_cmp(&a.score)));
        Ok(related)
    }
}

/// Lessons quote code, so the more there are, the likelier that one shares words with any prompt about that code.
fn floor_for(memory: &Memory, lessons: usize) -> f64 {
    let Some(lead) = memory.lesson().map(|lesson| lesson.lead()).filter(|lead| lead.fix.told.is_none()) else {
        return FLOOR;
    };
    let says_little = !lead.fix.is_specific() && lessons > 10;
    FLOOR + 0.15 * (lessons.max(1) as f64).log10() + if says_little { 0.25 } else { 0.0 }
}

/// The case that shares most with what was asked; the lead among equals.
fn fitting_case(lesson: &Lesson, asked: &[String]) -> usize {
    let shared = |case: &Case| {
        let files: Vec<&str> = case.files().map(|file| file.as_str()).collect();
        let own = terms::distinct(&format!("{} {} {}", case.failure(), files.join(" "), lesson.fix_of(case, 80)));
        own.iter().filter(|term| asked.contains(term)).map(|term| weight(term, 0.0)).sum::<f64>()
    };
    if lesson.cases.len() == 1 {
        return 0;
    }
    let shares = lesson.cases.iter().map(shared).enumerate().rev();
    shares.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(nth, _)| nth)
}

fn weight(term: &str, commonness: f32) -> f64 {
    let is_everyday = listed(EVERYDAY, term) || term.starts_with(|c: char| c.is_ascii_digit());
    if is_everyday { 0.15 } else { (1.0 - 8.0 * f64::from(commonness)).max(0.5) }
}

/// How much of the question a memory covers, or, for a long question, how much of the memory the question does.
fn by_shared_words(query: &[String], weights: &[f64], memory: &Memory) -> f64 {
    // A lesson's tags gather the folders and errors of all its cases, which say little about any one.
    let mut own = memory
        .lesson()
        .filter(|lesson| lesson.cases.len() > 1)
        .map_or_else(|| memory.terms(), |_| terms::terms(&memory.content));
    own.sort_unstable();
    own.dedup();
    let shared: f64 =
        query.iter().zip(weights).filter(|(term, _)| own.binary_search(term).is_ok()).map(|(_, weight)| weight).sum();
    let of_query = shared / weights.iter().sum::<f64>().max(1.0);
    let of_memory =
        shared / own.iter().map(|term| weight(term, 0.0)).sum::<f64>().max(2.0) * (20.0 / query.len().max(20) as f64);
    // One shared word is a coincidence unless it is most of the question.
    let evidence = (shared / 2.0).min(1.0);
    (of_query.max(of_memory) * evidence).sqrt() * evidence.max(of_query).sqrt() * 0.85
}

/// Words spelled like paths or identifiers.
fn names_in(text: &str) -> Vec<String> {
    let words = text
        .split(|c: char| c.is_whitespace() || "`'\"(),;@".contains(c))
        .map(|word| word.trim_end_matches(['.', ':', '?', '!']));
    let is_name = |word: &&str| path::extension(word).is_some() || terms::identifier_parts(word).len() > 1;
    let mut names: Vec<String> = words.filter(is_name).map(path::normalise).collect();
    names.sort_unstable();
    names.dedup();
    names.truncate(MAX_NAMES);
    names
}
