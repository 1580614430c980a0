//! LongMemEval as a retrieval task: a system is judged by the sessions that it finds, and no model writes an answer.

mod file;

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;

pub use self::file::{Instance, each_instance};
use super::judge::{Rate, rounded};
use super::{Item, System};
use crate::error::Result;
use crate::model::named_enum;

const CUTOFFS: [usize; 4] = [1, 3, 5, 10];
/// The cutoff for the figures that have only one.
pub const K: usize = 5;

named_enum! {
    /// What one memory holds.
    #[derive(Default)]
    pub enum Granularity {
        #[default]
        Session,
        Turn,
    }
}

impl Granularity {
    /// How many items to ask for, so that they span the deepest cutoff's sessions.
    pub fn limit(self) -> usize {
        if self == Self::Session { 10 } else { 50 }
    }
}

/// A question's history as items. Their ids are numbers, since the published ones say which hold the answer.
pub struct History {
    items: Vec<Item>,
    sessions: HashMap<String, String>,
}

impl History {
    pub fn of(instance: &Instance, granularity: Granularity, with_assistant: bool) -> Self {
        let (mut items, mut sessions) = (Vec::new(), HashMap::new());
        for session in &instance.sessions {
            let turns = session.turns.iter().filter(|turn| with_assistant || turn.role == "user");
            let turns: Vec<&str> = turns.map(|turn| turn.content.trim()).filter(|text| !text.is_empty()).collect();
            for turns in turns.chunks(if granularity == Granularity::Turn { 1 } else { usize::MAX }) {
                let id = items.len().to_string();
                sessions.insert(id.clone(), session.id.clone());
                items.push(Item { id, at: session.at, text: turns.join("\n"), files: Vec::new(), story: None });
            }
        }
        Self { items, sessions }
    }

    /// The sessions of these items, each where it first comes. An unknown item keeps its place and is never right.
    fn sessions_of(&self, items: &[String]) -> Vec<Option<&String>> {
        items.iter().map(|item| self.sessions.get(item)).fold(Vec::new(), |mut sessions, session| {
            if session.is_none() || !sessions.contains(&session) {
                sessions.push(session);
            }
            sessions
        })
    }
}

/// Abstention questions count only for `abstention` and latency, as in the benchmark's own retrieval scoring.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Retrieval {
    pub system: String,
    /// By k, the questions with an evidence session among the first k.
    pub recall_any: BTreeMap<usize, Rate>,
    /// By k, those with every evidence session among the first k.
    pub recall_all: BTreeMap<usize, Rate>,
    /// The mean of one over the first evidence session's rank.
    pub mrr: f64,
    /// Sessions among the first five that are evidence.
    pub precision: Rate,
    /// Unanswerable questions that got nothing.
    pub abstention: Rate,
    /// Knowledge-update questions whose latest evidence is among the first five, and ahead of the earlier.
    pub knowledge_updates: Rate,
    /// `recall_any` at five, for each type of question.
    pub by_type: BTreeMap<String, Rate>,
    pub median_latency_ms: f64,
    pub p95_latency_ms: f64,
    #[serde(skip)]
    reciprocal_ranks: Vec<f64>,
    #[serde(skip)]
    latencies: Vec<Duration>,
}

impl Retrieval {
    pub fn of(system: &dyn System) -> Self {
        Self { system: system.name(), ..Self::default() }
    }

    /// Gives the system the history, asks it the question, and counts the answer.
    pub fn put(&mut self, system: &mut dyn System, instance: &Instance, history: &History) -> Result<()> {
        system.reset()?;
        history.items.iter().try_for_each(|item| system.remember(item))?;
        let started = Instant::now();
        let answer = system.recall(&instance.question)?;
        self.time(started.elapsed());
        if instance.is_abstention() {
            self.abstention.add(answer.ids.is_empty());
        } else {
            self.judge(instance, &history.sessions_of(&answer.ids));
        }
        Ok(())
    }

    fn judge(&mut self, instance: &Instance, told: &[Option<&String>]) {
        let ranks: Vec<Option<usize>> =
            instance.evidence.iter().map(|id| told.iter().position(|told| *told == Some(id))).collect();
        let best = ranks.iter().flatten().min().copied();
        let within = |rank: Option<usize>, k| rank.is_some_and(|rank| rank < k);
        for k in CUTOFFS {
            self.recall_any.entry(k).or_default().add(within(best, k));
            self.recall_all.entry(k).or_default().add(ranks.iter().all(|rank| within(*rank, k)));
        }
        self.by_type.entry(instance.kind.clone()).or_default().add(within(best, K));
        (0..told.len().min(K)).for_each(|rank| self.precision.add(ranks.contains(&Some(rank))));
        if instance.kind == "knowledge-update" {
            self.knowledge_updates.add(within(best, K) && ranks.last() == Some(&best));
        }
        self.reciprocal_ranks.push(best.map_or(0.0, |rank| 1.0 / (rank + 1) as f64));
        self.mrr = rounded(self.reciprocal_ranks.iter().sum::<f64>() / self.reciprocal_ranks.len() as f64);
    }

    fn time(&mut self, took: Duration) {
        self.latencies.insert(self.latencies.partition_point(|other| *other < took), took);
        let percentile =
            |percent: usize| rounded(1000.0 * self.latencies[self.latencies.len() * percent / 100].as_secs_f64());
        (self.median_latency_ms, self.p95_latency_ms) = (percentile(50), percentile(95));
    }
}
