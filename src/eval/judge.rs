//! The one evaluator. It judges an answer by the ids in it, never by its words.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Instant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Question, System, Trial};
use crate::error::Result;
use crate::text::tokens::Profile;

/// So many out of so many.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct Rate {
    pub count: usize,
    pub of: usize,
    /// From zero to one; null when there was nothing to count.
    pub share: Option<f64>,
}

impl Rate {
    pub fn add(&mut self, holds: bool) {
        self.count += usize::from(holds);
        self.of += 1;
        self.share = Some(rounded(self.count as f64 / self.of as f64));
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.share.map_or(Ok(()), |share| write!(f, "{:.1}% ({}/{})", 100.0 * share, self.count, self.of))
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Score {
    pub system: String,
    /// How many of an answer's first items count for `recall`.
    pub k: usize,
    /// Related prompts with a right item among the first `k`.
    pub recall: Rate,
    /// Related prompts with a right item anywhere in the answer.
    pub recall_anywhere: Rate,
    /// The mean, over related prompts, of one over the first right item's rank.
    pub mrr: f64,
    /// Items told that bear on their prompt.
    pub precision: Rate,
    /// Unrelated prompts that got nothing.
    pub silence: Rate,
    /// Prompts about a replaced item that were not told it.
    pub stale_suppression: Rate,
    /// Prompts with a decoy that were told it.
    pub decoy_contamination: Rate,
    pub mean_tokens: f64,
    /// The share of tokens saved, against giving the whole history with every prompt.
    pub token_reduction: f64,
    pub median_latency_ms: f64,
    /// For each group, the prompts that were answered rightly: with recall, or with silence.
    pub groups: BTreeMap<String, Rate>,
    pub mistakes: Vec<Mistake>,
}

/// A prompt that missed its item, or was told a stale one or a decoy, or was answered when silence was right.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Mistake {
    pub prompt: String,
    pub group: String,
    pub expected: Vec<String>,
    /// The first `k`.
    pub told: Vec<String>,
}

pub fn evaluate(system: &mut dyn System, trials: &[Trial], k: usize) -> Result<Score> {
    let mut score = Score { system: system.name(), k, ..Score::default() };
    let (mut tokens, mut history_tokens, mut reciprocal_ranks, mut latencies) = (0, 0, 0.0, Vec::new());
    for Trial { items, questions } in trials {
        system.reset()?;
        items.iter().try_for_each(|item| system.remember(item))?;
        let history: Vec<&str> = items.iter().map(|item| item.text.as_str()).collect();
        history_tokens += questions.len() * Profile::Generic.estimate(&history.join("\n"));
        for question in questions {
            let started = Instant::now();
            let answer = system.recall(&question.text)?;
            latencies.push(started.elapsed());
            tokens += Profile::Generic.estimate(&answer.text);
            reciprocal_ranks += score.judge(question, &answer.ids).map_or(0.0, |rank| 1.0 / (rank + 1) as f64);
        }
    }
    latencies.sort_unstable();
    Ok(Score {
        mrr: rounded(reciprocal_ranks / score.recall.of.max(1) as f64),
        mean_tokens: rounded(tokens as f64 / latencies.len().max(1) as f64),
        token_reduction: rounded(1.0 - tokens as f64 / history_tokens.max(1) as f64),
        median_latency_ms: rounded(latencies.get(latencies.len() / 2).map_or(0.0, |took| 1000.0 * took.as_secs_f64())),
        ..score
    })
}

impl Score {
    /// Returns the place of the first right item.
    fn judge(&mut self, question: &Question, told: &[String]) -> Option<usize> {
        let Question { text, group, expected, tolerated, decoys, stale } = question;
        let rank = told.iter().position(|id| expected.contains(id));
        let is_right = if expected.is_empty() { told.is_empty() } else { rank.is_some_and(|rank| rank < self.k) };
        if expected.is_empty() {
            self.silence.add(is_right);
        } else {
            self.recall.add(is_right);
            self.recall_anywhere.add(rank.is_some());
        }
        self.groups.entry(group.clone()).or_default().add(is_right);
        for id in told.iter() {
            self.precision.add(expected.contains(id) || tolerated.contains(id));
        }
        let tells = |ids: &[String]| told.iter().any(|id| ids.contains(id));
        if !stale.is_empty() {
            self.stale_suppression.add(!tells(stale));
        }
        if !decoys.is_empty() {
            self.decoy_contamination.add(tells(decoys));
        }
        if !is_right || tells(stale) || tells(decoys) {
            let told = told.iter().take(self.k).cloned().collect();
            self.mistakes.push(Mistake {
                prompt: text.clone(),
                group: group.clone(),
                expected: expected.clone(),
                told,
            });
        }
        rank
    }
}

pub(super) fn rounded(figure: f64) -> f64 {
    (figure * 1000.0).round() / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::{Item, Recalled};

    /// Answers with the words of the prompt as ids, and with a text that names the right item whatever they are.
    struct Echo;

    impl System for Echo {
        fn name(&self) -> String {
            "echo".into()
        }

        fn reset(&mut self) -> Result<()> {
            Ok(())
        }

        fn remember(&mut self, _: &Item) -> Result<()> {
            Ok(())
        }

        fn recall(&mut self, prompt: &str) -> Result<Recalled> {
            Ok(Recalled { ids: prompt.split_whitespace().map(Into::into).collect(), text: "right".into() })
        }
    }

    #[test]
    fn each_figure_follows_from_the_ids() {
        let unrelated = |text: &str| Question { text: text.into(), ..Question::default() };
        let related = |text: &str| Question {
            expected: vec!["right".into()],
            decoys: vec!["decoy".into()],
            stale: vec!["old".into()],
            ..unrelated(text)
        };
        let mut questions = Vec::from(["right", "old right", "decoy other right", "decoy"].map(related));
        questions.extend(["", "other"].map(unrelated));
        let score = evaluate(&mut Echo, &[Trial { items: Vec::new(), questions }], 2).unwrap();
        let rates = [
            score.recall, score.recall_anywhere, score.precision, score.silence, score.stale_suppression,
            score.decoy_contamination,
        ];
        assert_eq!(rates.map(|rate| (rate.count, rate.of)), [(2, 4), (3, 4), (3, 8), (1, 2), (3, 4), (2, 4)]);
        assert_eq!((score.mrr, score.mistakes.len()), (0.458, 4));
    }
}
