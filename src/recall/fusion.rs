//! Weighs closeness in meaning against shared words. Scores are normalised and added; ranks are never used.

use std::collections::HashMap;

use super::meaning::closeness;
use crate::error::{Error, Result};
use crate::model::{Embedding, ScopeId, weights};
use crate::store::Store;

/// With fewer vectors than this, a typical cosine cannot be estimated, so meaning is ignored.
const FEWEST_VECTORS: usize = 3;

/// How far each memory stands out from the store in its closeness to a cue. Empty when there are no vectors to go by.
#[derive(Default)]
pub struct Meaning {
    /// Each memory's row and lift, highest first. A lift is a cosine rescaled so that all models are comparable: zero
    /// is the cosine that nine in ten memories exceed, and one is a perfect match.
    lifts: Vec<(i64, f64)>,
    /// Why the embedding provider could not be used, if one is set.
    pub fallback: Option<Error>,
}

impl Meaning {
    /// `embedded` is the provider's answer for the cue.
    pub fn of(store: &Store, scopes: &[ScopeId], embedded: Result<Option<Embedding>>) -> Result<Self> {
        let embedding = match embedded {
            Ok(Some(embedding)) => embedding,
            Ok(None) => return Ok(Self::default()),
            Err(error) => {
                let cause = format!("recall went by words alone: {}", error.cause);
                return Ok(Self { fallback: Some(Error { cause, ..error }), ..Self::default() });
            }
        };
        let all = closeness(store, scopes, &embedding)?;
        let Some(far) = all.get(all.len() * 9 / 10).filter(|_| all.len() >= FEWEST_VECTORS).map(|it| it.cosine) else {
            return Ok(Self::default());
        };
        let lifts = all.iter().map(|it| (it.row, (it.cosine - far) / (1.0 - far).max(0.05))).collect();
        Ok(Self { lifts, fallback: None })
    }

    /// The rows of those that stand out, the closest first.
    pub(super) fn closest(&self) -> impl Iterator<Item = i64> {
        self.lifts.iter().take_while(|(_, lift)| *lift >= weights::STANDS_OUT).map(|(row, _)| *row)
    }

    /// Combines a memory's relevance by words with its lift. A memory without a vector keeps `by_words`.
    pub(super) fn fused(&self, row: i64, by_words: f64) -> f64 {
        let lift = self.lifts.iter().find(|(own, _)| *own == row).map(|(_, lift)| *lift);
        lift.map_or(by_words, |lift| {
            let sum =
                (weights::WORDS_WEIGHT * by_words + weights::LIFT_WEIGHT * lift.max(0.0)).min(weights::MOST_BY_MEANING);
            if by_words > weights::SURE_BY_WORDS { sum.max(by_words) } else { sum }
        })
    }

    /// The relevance of the closest memory to a report of trouble that shares no telling word with it.
    pub(super) fn of_rewording(&self, row: i64) -> f64 {
        let best = self.lifts.first().map_or(0.0, |(_, lift)| *lift);
        let own = self.lifts.iter().take_while(|(_, lift)| *lift >= best - weights::TIE).find(|(own, _)| *own == row);
        let by_chance =
            weights::LIFT_BY_CHANCE * libm::log10((self.lifts.len() as f64 / weights::FEW_VECTORS).max(1.0));
        own.map_or(0.0, |(_, lift)| {
            (weights::LIFT_WEIGHT_WITHOUT_WORDS * (lift - by_chance)).min(weights::MOST_BY_MEANING)
        })
    }

    /// Ranks rows by the sum of their z-scores for words and for meaning. `by_words` and the result are best first.
    pub(super) fn fused_ranking(&self, by_words: Vec<(i64, f64)>) -> Vec<(i64, f64)> {
        if self.lifts.is_empty() {
            return by_words;
        }
        let population = self.lifts.len().max(by_words.len()) as f64;
        let deviation = |scores: &[(i64, f64)]| {
            let mean = |power: i32| scores.iter().map(|(_, score)| score.powi(power)).sum::<f64>() / population;
            (mean(2) - mean(1).powi(2)).max(0.0).sqrt().max(mean(1) / 10.0).max(f64::EPSILON)
        };
        // The means are not subtracted. That would change no order, and this way zero still means no match.
        let (of_words, of_lifts) = (deviation(&by_words), deviation(&self.lifts));
        let mut fused: HashMap<i64, f64> = self.closest().map(|row| (row, 0.0)).collect();
        fused.extend(by_words.iter().map(|(row, score)| (*row, score / of_words)));
        for (row, lift) in &self.lifts {
            fused.entry(*row).and_modify(|score| *score += lift.max(0.0) / of_lifts);
        }
        let mut fused: Vec<(i64, f64)> = fused.into_iter().collect();
        fused.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        fused
    }
}
