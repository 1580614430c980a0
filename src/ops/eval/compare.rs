//! `bench compare` and `bench longmemeval`: several systems on the same data, under the same judge.

use std::ops::ControlFlow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::contenders::Contenders;
use super::evaluate::{EvalOptions, TOP};
use super::{save_results, score_table};
use crate::config::Timestamp;
use crate::error::{AtPath, Error, Result};
use crate::eval::longmemeval::{self, Granularity, History, K, Retrieval};
use crate::eval::{self, Dataset, Part, Score};
use crate::ops::progress::progress_bar;
use crate::ops::view::{Show, View, cell, row};
use crate::ops::{App, Group, Operation, Spec};
use crate::providers::Embedder;
use crate::text::count;

#[derive(Deserialize, JsonSchema)]
pub struct Compare {
    #[serde(flatten)]
    contenders: Contenders,
    #[serde(flatten)]
    setting: EvalOptions,
}

#[derive(Serialize, JsonSchema)]
pub struct Comparison {
    dataset: String,
    /// Who wrote and labelled the dataset.
    provenance: String,
    part: Part,
    /// The embedding model that Engram used, if any.
    embedding_model: Option<String>,
    systems: Vec<Score>,
    /// Why a system could not be started.
    not_run: Vec<String>,
}

impl Operation for Compare {
    const SPEC: Spec = Spec::new(Group::Measure, "bench compare", "Measure Engram beside other memory systems")
        .example("--system engram,bm25,mem0 --output results");
    type Output = Comparison;

    fn run(self, app: &App) -> Result<Comparison> {
        let (dataset, part) = (self.setting.dataset(app)?, self.setting.part);
        let trials = dataset.trials(part)?;
        let lineup = self.contenders.start(app, "all", TOP)?;
        let bar = progress_bar("Measuring", "systems", lineup.systems.len());
        let scores =
            bar.wrap_iter(lineup.systems.into_iter()).map(|mut system| eval::evaluate(&mut *system, &trials, TOP));
        let Dataset { name: dataset, provenance, .. } = dataset;
        let (systems, not_run) = (scores.collect::<Result<_>>()?, lineup.not_run);
        let comparison =
            Comparison { dataset, provenance, part, embedding_model: embedding_model(app), systems, not_run };
        save_results(app, self.setting.output.as_deref(), &comparison).map(|()| comparison)
    }
}

fn embedding_model(app: &App) -> Option<String> {
    Embedder::new(&app.config.settings.embeddings).map(|embedder| embedder.space().model.clone())
}

fn with_absentees(view: View, not_run: &[String]) -> View {
    not_run.iter().fold(view, |view, why| view.hint(format!("Not run: {why}")))
}

impl Show for Comparison {
    fn show(&self, _: Timestamp) -> View {
        let view = View::default().fields([
            ("Dataset", format!("{}, {} part. {}", self.dataset, self.part, self.provenance)),
            ("Embeddings", cell(self.embedding_model.as_ref())),
        ]);
        let recall =
            format!("Recall counts the first {TOP} items. --json also has `recall_anywhere` and each mistake.");
        with_absentees(score_table(view, &self.systems).hint(recall), &self.not_run)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct LongMemEval {
    /// A LongMemEval file as published, such as longmemeval_s_cleaned.json
    data: String,
    /// What one memory holds
    #[serde(default)]
    granularity: Granularity,
    /// Also remember the assistant's turns, which the benchmark's own retrieval leaves out
    #[serde(default)]
    with_assistant: bool,
    /// Stop after this many questions
    limit: Option<usize>,
    /// A folder to write results.json to
    output: Option<String>,
    #[serde(flatten)]
    contenders: Contenders,
}

#[derive(Serialize, JsonSchema)]
pub struct Retrievals {
    data: String,
    questions: usize,
    granularity: Granularity,
    with_assistant: bool,
    /// The embedding model that Engram used, if any.
    embedding_model: Option<String>,
    systems: Vec<Retrieval>,
    /// Why a system could not be started.
    not_run: Vec<String>,
}

impl Operation for LongMemEval {
    const SPEC: Spec = Spec::new(Group::Measure, "bench longmemeval", "Measure retrieval on a LongMemEval file")
        .example("--data longmemeval_s_cleaned.json --output results");
    type Output = Retrievals;

    fn run(self, app: &App) -> Result<Retrievals> {
        let Self { data, granularity, with_assistant, limit, output, contenders } = self;
        let path = app.config.cwd.join(&data);
        let bar = progress_bar("Measuring", "bytes", 0);
        bar.set_length(path.metadata().at("read", &path)?.len());
        let mut lineup = contenders.start(app, "engram,engram-search,bm25", granularity.limit())?;
        let mut systems: Vec<Retrieval> = lineup.systems.iter().map(|system| Retrieval::of(&**system)).collect();
        let mut questions = 0;
        let put = |instance| {
            if Some(questions) == limit {
                return Ok(ControlFlow::Break(()));
            }
            questions += 1;
            let history = History::of(&instance, granularity, with_assistant);
            let mut pairs = systems.iter_mut().zip(&mut lineup.systems);
            pairs
                .try_for_each(|(score, system)| score.put(&mut **system, &instance, &history))
                .map(ControlFlow::Continue)
        };
        longmemeval::each_instance(&path, |file| bar.wrap_read(file), put)?;
        if questions == 0 {
            return Err(Error::invalid(format!("no question of {data} was asked"), "Check the file and --limit."));
        }
        let (embedding_model, not_run) = (embedding_model(app), lineup.not_run);
        let retrievals = Retrievals { data, questions, granularity, with_assistant, embedding_model, systems, not_run };
        save_results(app, output.as_deref(), &retrievals).map(|()| retrievals)
    }
}

impl Show for Retrievals {
    fn show(&self, _: Timestamp) -> View {
        let view = View::default().fields([
            (
                "Data",
                format!("{}: {}, one memory a {}", self.data, count(self.questions, "question"), self.granularity),
            ),
            ("Embeddings", cell(self.embedding_model.as_ref())),
        ]);
        let rows = self.systems.iter().map(|score| {
            let Retrieval { system, mrr, precision, abstention, knowledge_updates, median_latency_ms, .. } = score;
            let (any, all) = (cell(score.recall_any.get(&K)), cell(score.recall_all.get(&K)));
            row![system, any, all, mrr, precision, abstention, knowledge_updates, format!("{median_latency_ms:.1}")]
        });
        let header = &["System", "Any in 5", "All in 5", "MRR", "Precision", "Abstention", "Updates", "ms"];
        with_absentees(view.table(header, rows), &self.not_run)
    }
}
