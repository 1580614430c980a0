//! Memories that bear on a prompt or a goal: by pasted errors, by the files and symbols that it names, and by words.

use super::Recall;
use super::forecast::freshness;
use super::selection::Selection;
use super::wording::Lengths;
use crate::error::Result;
use crate::model::{Cue, Kind, Memory, Moment, Packet, Tag, TagKind};
use crate::shell::signatures_in;
use crate::store::Reach;
use crate::text::tokens::Profile;
use crate::text::{Redacted, listed, path, terms};

const ITEMS_PER_PROMPT: usize = 3;
const PER_CUE: usize = 3;
const MAX_NAMES: usize = 100;
/// Relevance runs from zero to one. Below this, silence is better.
pub const FLOOR: f64 = 0.4;
/// Stems that any request in any repository may hold.
const EVERYDAY: &str = "add build call chang check code commit creat error fail failur file fix function get go help implement issu \
    line look make need new next ok one pass proof remov return run see set take test think time tri updat use valu want way work \
    write yes like sure someth thing first";

pub struct Related {
    pub memory: Memory,
    pub relevance: f64,
    /// Relevance, weighed by kind, merit and age.
    pub score: f64,
    pub why: &'static str,
}

impl Recall<'_> {
    pub fn on_prompt(&self, prompt: &Redacted) -> Result<Packet> {
        let mut selection = Selection::new(Moment::Prompt, self.settings.budget.prompt, Profile::Generic);
        let related = self.related(prompt, &[], 8)?;
        // What has been heard keeps its place, so that asking again does not bring up the next best.
        for (nth, Related { memory, relevance, score, why }) in related.iter().enumerate() {
            if *relevance < FLOOR {
                selection.pass_over(memory, *score, "it is below the relevance floor");
            } else if self.has_heard(memory) {
                selection.pass_over(memory, *score, "it was already said in this context");
            } else if nth >= ITEMS_PER_PROMPT || *score < 0.6 * related[0].score {
                selection.pass_over(memory, *score, "others are more relevant");
            } else {
                selection.offer(memory, *score, why, self.wordings(memory, None, Lengths::BRIEF));
            }
        }
        Ok(selection.finish())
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
                0.3 + 0.5 / (names.len() as f64).sqrt() * (30.0 / query.len().max(30) as f64)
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

        let weigh = |(memory, relevance, why): (Memory, f64, &'static str)| {
            let rank = if memory.kind == Kind::Lesson { 1.0 } else { 0.75 } * if memory.pinned { 1.3 } else { 1.0 };
            let is_discredited = memory.standing.harmful >= 2 + memory.standing.helpful;
            let relevance = if is_discredited { 0.0 } else { relevance };
            Related {
                score: relevance * rank * memory.standing.merit() * (0.7 + 0.3 * freshness(&memory, self.now)),
                relevance,
                memory,
                why,
            }
        };
        let mut related: Vec<Related> = found.into_iter().map(weigh).collect();
        related.sort_by(|a, b| (b.relevance >= FLOOR).cmp(&(a.relevance >= FLOOR)).then(b.score.total_cmp(&a.score)));
        Ok(related)
    }
}

fn weight(term: &str, commonness: f32) -> f64 {
    let is_everyday = listed(EVERYDAY, term) || term.starts_with(|c: char| c.is_ascii_digit());
    if is_everyday { 0.15 } else { (1.0 - 2.0 * f64::from(commonness)).max(0.5) }
}

/// How much of the question a memory covers, or, for a long question, how much of the memory the question does.
fn by_shared_words(query: &[String], weights: &[f64], memory: &Memory) -> f64 {
    let mut own = memory.terms();
    own.sort_unstable();
    own.dedup();
    let shared: f64 =
        query.iter().zip(weights).filter(|(term, _)| own.binary_search(term).is_ok()).map(|(_, weight)| weight).sum();
    let of_query = shared / weights.iter().sum::<f64>().max(1.0);
    let of_memory = shared / own.iter().map(|term| weight(term, 0.0)).sum::<f64>().max(2.0)
        * (60.0 / query.len().max(60) as f64).sqrt();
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
