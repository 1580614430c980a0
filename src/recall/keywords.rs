//! Scores how relevant one memory is to the words and names in a prompt. Pure.

use crate::model::{Case, Lesson, Memory, Tag, TagKind, code_spans, weights};
use crate::text::{path, terms, vocabulary};

const MAX_NAMES: usize = 100;

pub struct Asked {
    /// Sorted.
    terms: Vec<String>,
    weights: Vec<f64>,
    /// The paths, identifiers and quoted terms in it.
    pub names: Vec<Tag>,
    /// The terms of the files and symbols that were given with it.
    given: Vec<String>,
    tells_of_trouble: bool,
    is_request: bool,
}

impl Asked {
    /// `commonness` is the share of memories that hold each of the text's distinct `terms`.
    pub fn new(text: &str, terms: Vec<String>, commonness: &[f32], given: &[Tag]) -> Self {
        let weights = terms.iter().zip(commonness).map(|(term, commonness)| weight(term, *commonness)).collect();
        let given = given.iter().flat_map(|tag| terms::terms(&tag.value)).collect();
        let (tells_of_trouble, is_request) = (vocabulary::tells_of_trouble(text), vocabulary::is_request(text));
        Self { terms, weights, names: names_in(text), given, tells_of_trouble, is_request }
    }

    /// How much of the prompt a memory covers, or, for a long prompt, how much of the memory the prompt does.
    pub fn by_words(&self, memory: &Memory) -> f64 {
        // A card's tags gather the folders and errors of all its cases, which say little about any one of them, or
        // about a line that was worded to be general.
        let mut own = match memory.lesson().filter(|lesson| lesson.cases.len() > 1 || lesson.wording.is_some()) {
            Some(lesson) => case_terms(lesson, &lesson.cases[self.fitting_case(lesson)]),
            None => memory.terms(),
        };
        own.sort_unstable();
        own.dedup();
        let shared = self.shared_with(&own);
        let of_prompt = shared / self.weights.iter().sum::<f64>().max(1.0);
        let length = own.iter().filter(|term| !vocabulary::is_everyday(term)).count() as f64;
        let of_memory = shared / length.max(2.0) * (20.0 / self.terms.len().max(20) as f64);
        // One shared word is a coincidence unless it is most of the prompt.
        let evidence = (shared
            / if self.tells_of_trouble { weights::ENOUGH_WORDS_FOR_TROUBLE } else { weights::ENOUGH_WORDS })
        .min(1.0);
        (of_prompt.max(of_memory) * evidence * evidence.max(of_prompt)).sqrt() * weights::BY_WORDS
    }

    /// Whether the prompt tells of trouble, or spells out a name that a lesson's line quotes, as "rework the `Menu`" does
    /// for "`Menu` takes no `align`". Other words in common are mostly chance.
    pub fn bears_on(&self, line: &str) -> bool {
        let is_quoted = |name: &Tag| code_spans(line).any(|span| span.contains(path::file_name(&name.value)));
        self.tells_of_trouble || self.names.iter().any(|name| !name.value.ends_with('/') && is_quoted(name))
    }

    /// Whether the prompt could describe a lesson's failure in other words, sharing no distinctive term with it.
    pub fn may_reword(&self, memory: &Memory) -> bool {
        const DESCRIPTION: std::ops::RangeInclusive<usize> = 4..=30;
        let is_shared = |term: &String| !vocabulary::is_everyday(term) && self.terms.binary_search(term).is_ok();
        let is_a_description = !self.is_request && DESCRIPTION.contains(&self.terms.len());
        is_a_description && memory.lesson().is_some() && !memory.terms().iter().any(is_shared)
    }

    /// The relevance of a memory that has one of the names. In a long text, one name among many says less.
    pub fn by_name(&self) -> f64 {
        weights::BY_ANY_NAME
            + weights::BY_THE_ONLY_NAME / (self.names.len().max(1) as f64).sqrt()
                * (12.0 / self.terms.len().max(12) as f64)
    }

    /// The first of the names that is one of a memory's entities, or an identifier that a note spells out.
    pub fn name_in(&self, memory: &Memory) -> Option<&Tag> {
        let is_spelled_out = |name: &Tag| {
            let is_identifier = name.kind == TagKind::Symbol && terms::identifier_parts(&name.value).len() > 1;
            is_identifier && memory.lesson().is_none() && terms::has_identifier(&memory.content, &name.value)
        };
        self.names.iter().find(|name| is_spelled_out(name) || memory.tags.iter().any(|tag| tag.is_same_entity(name)))
    }

    /// The case that shares most with the prompt; the lead among equals.
    pub fn fitting_case(&self, lesson: &Lesson) -> usize {
        if lesson.cases.len() == 1 {
            return 0;
        }
        let fit = |case: &Case| {
            let own = case_terms(lesson, case);
            self.shared_with(&own) + self.given.iter().filter(|term| own.contains(term)).count() as f64
        };
        let fits = lesson.cases.iter().map(fit).enumerate().rev();
        fits.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(nth, _)| nth)
    }

    fn shared_with(&self, distinct: &[String]) -> f64 {
        distinct.iter().filter_map(|term| self.terms.binary_search(term).ok()).map(|at| self.weights[at]).sum()
    }
}

fn case_terms(lesson: &Lesson, case: &Case) -> Vec<String> {
    let files: Vec<&str> = case.files().map(|file| path::file_name(file)).collect();
    let command = case.trigger.as_ref().map(|call| call.head()).unwrap_or_default();
    terms::distinct(&[command, case.failure(), files.join(" "), lesson.fix_of(case)].join(" "))
}

fn weight(term: &str, commonness: f32) -> f64 {
    if vocabulary::is_everyday(term) {
        return weights::EVERYDAY_WORD;
    }
    (1.0 - 8.0 * f64::from(commonness)).max(0.5) * if vocabulary::is_plain(term) { weights::PLAIN_WORD } else { 1.0 }
}

/// Words spelled like paths or identifiers, and short quotations.
fn names_in(text: &str) -> Vec<Tag> {
    let words = text
        .split(|c: char| c.is_whitespace() || "`'\"(),;@".contains(c))
        .map(|word| word.trim_end_matches(['.', ':', '?', '!']));
    let spelled = words.filter_map(|word| match path::extension(word) {
        Some(_) => Some((TagKind::File, word)),
        None => (terms::identifier_parts(word).len() > 1).then_some((TagKind::Symbol, word)),
    });
    let quoted = ['`', '"'].into_iter().flat_map(|mark| text.split(mark).skip(1).step_by(2));
    let quoted = quoted.filter(|quote| (3..=60).contains(&quote.len()) && path::extension(quote).is_none());
    let quoted = quoted.map(|quote| (if quote.contains(' ') { TagKind::Command } else { TagKind::Symbol }, quote));
    let mut names: Vec<(TagKind, &str)> = spelled.chain(quoted).collect();
    names.sort_unstable();
    names.dedup();
    names.into_iter().take(MAX_NAMES).map(|(kind, name)| Tag::new(kind, name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Timestamp;
    use crate::model::{Channel, Evidence, Kind, ScopeId, Source};
    use crate::shell::Signature;

    #[test]
    fn only_a_description_in_other_words_may_reword_a_lesson() {
        const FAILURE: &str = "deadlock detected in ledger";
        let source = Source::new(Channel::Cli, Source::USER.into());
        let note = Memory::new(ScopeId::GLOBAL, Kind::Note, FAILURE.into(), Evidence::UserStated, source, Timestamp(0));
        let mut card = Memory { kind: Kind::Lesson, ..note.clone() };
        card.set_lesson(Lesson::new(vec![Case::new(&Signature::described(FAILURE), None, Timestamp(0))]));
        for (prompt, memory, may_reword) in [
            ("two transfers freeze each other forever", &card, true),
            ("two transfers freeze each other forever", &note, false),
            ("two transfers freeze the ledger forever", &card, false),
            ("how do two transfers freeze each other forever", &card, false),
            ("make two transfers freeze each other forever", &card, false),
            ("transfers freeze", &card, false),
        ] {
            let terms = terms::distinct(prompt);
            let commonness = vec![0.0; terms.len()];
            assert_eq!(Asked::new(prompt, terms, &commonness, &[]).may_reword(memory), may_reword, "{prompt}");
        }
    }
}
