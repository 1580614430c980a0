//! What a memory system has to beat: no memory, the whole history, and textbook BM25.

use std::collections::{BTreeSet, HashMap};

use rust_stemmers::{Algorithm, Stemmer};

use super::{Item, Recalled, System};
use crate::error::Result;
use crate::text::terms::is_stop_word;

impl<'a> FromIterator<&'a Item> for Recalled {
    fn from_iter<I: IntoIterator<Item = &'a Item>>(items: I) -> Self {
        let (ids, texts): (Vec<String>, Vec<&str>) =
            items.into_iter().map(|item| (item.id.clone(), item.text.as_str())).unzip();
        Self { ids, text: texts.join("\n") }
    }
}

pub struct NoMemory;

impl System for NoMemory {
    fn name(&self) -> String {
        "none".into()
    }

    fn reset(&mut self) -> Result<()> {
        Ok(())
    }

    fn remember(&mut self, _: &Item) -> Result<()> {
        Ok(())
    }

    fn recall(&mut self, _: &str) -> Result<Recalled> {
        Ok(Recalled::default())
    }
}

/// Tells everything, the newest first.
#[derive(Default)]
pub struct FullHistory(Vec<Item>);

impl System for FullHistory {
    fn name(&self) -> String {
        "full-history".into()
    }

    fn reset(&mut self) -> Result<()> {
        self.0.clear();
        Ok(())
    }

    fn remember(&mut self, item: &Item) -> Result<()> {
        self.0.push(item.clone());
        Ok(())
    }

    fn recall(&mut self, _: &str) -> Result<Recalled> {
        Ok(self.0.iter().rev().collect())
    }
}

/// Tells the best items that share a word with the prompt. It has only the stop list in common with Engram's index.
pub struct Bm25 {
    limit: usize,
    items: Vec<(Item, f64)>,
    /// For each stem, how often each item has it.
    postings: HashMap<String, HashMap<usize, f64>>,
}

impl Bm25 {
    const K1: f64 = 1.2;
    const B: f64 = 0.75;

    pub fn new(limit: usize) -> Self {
        Self { limit, items: Vec::new(), postings: HashMap::new() }
    }
}

impl System for Bm25 {
    fn name(&self) -> String {
        "bm25".into()
    }

    fn reset(&mut self) -> Result<()> {
        *self = Self::new(self.limit);
        Ok(())
    }

    fn remember(&mut self, item: &Item) -> Result<()> {
        let mut length = 0.0;
        for stem in stems(&item.text) {
            *self.postings.entry(stem).or_default().entry(self.items.len()).or_default() += 1.0;
            length += 1.0;
        }
        self.items.push((item.clone(), length));
        Ok(())
    }

    fn recall(&mut self, prompt: &str) -> Result<Recalled> {
        let count = self.items.len() as f64;
        let mean_length = self.items.iter().map(|(_, length)| length).sum::<f64>() / count;
        let mut scores: HashMap<usize, f64> = HashMap::new();
        for holders in stems(prompt).collect::<BTreeSet<_>>().iter().filter_map(|stem| self.postings.get(stem)) {
            let rarity = libm::log1p((count - holders.len() as f64 + 0.5) / (holders.len() as f64 + 0.5));
            for (&item, &frequency) in holders {
                let damping = Self::K1 * (1.0 - Self::B + Self::B * self.items[item].1 / mean_length);
                *scores.entry(item).or_default() += rarity * frequency * (Self::K1 + 1.0) / (frequency + damping);
            }
        }
        let mut ranked: Vec<(usize, f64)> = scores.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        Ok(ranked.into_iter().take(self.limit).map(|(item, _)| &self.items[item].0).collect())
    }
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    let stemmer = Stemmer::create(Algorithm::English);
    let words = text.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase);
    words.filter(|word| word.len() > 1 && !is_stop_word(word)).map(move |word| stemmer.stem(&word).into_owned())
}
