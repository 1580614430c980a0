//! `eval run`, `eval summary` and `bench anti-repeat`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::engram::{AsStored, Engram};
use super::{save_results, score_table, write_json};
use crate::config::{self, Association, Config, EmbeddingProvider, Settings, Timestamp};
use crate::error::{Error, Result};
use crate::eval::{self, Dataset, Part, Score, UNRELATED, own};
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::recall::Recall;
use crate::store::Filter;

/// A prompt's packet holds at most this many items.
pub const TOP: usize = 3;

/// Which prompts to ask, and where the results go.
#[derive(Deserialize, JsonSchema)]
pub struct EvalOptions {
    /// A file in the anti-repeat format; by default the built-in one
    pub dataset: Option<String>,
    /// Which of its projects to use
    #[serde(default)]
    pub part: Part,
    /// A folder to write results.json to
    pub output: Option<String>,
}

impl EvalOptions {
    pub fn dataset(&self, app: &App) -> Result<Dataset> {
        Dataset::load(self.dataset.as_ref().map(|file| app.config.cwd.join(file)).as_deref())
    }

    fn evaluate(&self, app: &App) -> Result<Evaluation> {
        let dataset = self.dataset(app)?;
        let score = eval::evaluate(&mut Engram::new("engram", &app.config)?, &dataset.trials(self.part)?, TOP)?;
        let Dataset { name: dataset, provenance, .. } = dataset;
        Ok(Evaluation { at: app.now(), dataset, provenance, part: self.part, score })
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Evaluation {
    at: Timestamp,
    dataset: String,
    /// Who wrote and labelled the dataset.
    provenance: String,
    part: Part,
    #[serde(flatten)]
    score: Score,
}

fn last_evaluation(app: &App) -> PathBuf {
    app.store_path().with_extension("eval.json")
}

#[derive(Deserialize, JsonSchema)]
pub struct Evaluate {
    /// A name, a folder or `global` whose own memories are asked for, in place of the dataset's
    scope: Option<String>,
    #[serde(flatten)]
    setting: EvalOptions,
}

impl Evaluate {
    fn own_memories(&self, app: &App) -> Result<Evaluation> {
        const MOST_MEMORIES: usize = 300;
        let store = app.reader()?;
        let scope = app.scope(&store, self.scope.as_deref(), None)?;
        let memories = store.memories(&Filter { limit: MOST_MEMORIES, ..Filter::in_scope(scope.id) })?;
        let part = self.setting.part;
        let questions = self.setting.dataset(app)?.trials(part)?.into_iter().flat_map(|trial| trial.questions);
        let trial = own::trial(&memories, questions.filter(|question| question.group == UNRELATED).collect());
        let repo = app.work_tree(&store, self.scope.as_deref(), scope.id);
        let recall = Recall::new(&store, scope.id, repo.as_ref(), &app.config.settings, app.now());
        let score = eval::evaluate(&mut AsStored(recall), &[trial], TOP)?;
        let dataset = format!("The memories of {}", scope.name);
        Ok(Evaluation { at: app.now(), dataset, provenance: own::PROVENANCE.to_owned(), part, score })
    }
}

impl Operation for Evaluate {
    const SPEC: Spec =
        Spec::new(Group::Measure, "eval run", "Measure recall under your settings, and keep the results")
            .example("--output results")
            .reserved(&["dataset", "output"])
            .writes()
            .routes(&[Route::post("evals/run")]);
    type Output = Evaluation;

    fn run(self, app: &App) -> Result<Evaluation> {
        let evaluation = if self.scope.is_some() { self.own_memories(app)? } else { self.setting.evaluate(app)? };
        // The store's folder must come into being as the store makes it: owner-only.
        app.store()?;
        write_json(&last_evaluation(app), &evaluation)?;
        save_results(app, self.setting.output.as_deref(), &evaluation)?;
        Ok(evaluation)
    }
}

impl Show for Evaluation {
    fn show(&self, now: Timestamp) -> View {
        let score = &self.score;
        let view = View::default().fields([
            ("Dataset", format!("{}, {} part. {}", self.dataset, self.part, self.provenance)),
            ("Measured", self.at.age(now)),
            ("Lesson recall", score.recall.to_string()),
            ("Silence", score.silence.to_string()),
            ("Precision", score.precision.to_string()),
            ("Stale suppression", score.stale_suppression.to_string()),
            ("Decoy contamination", score.decoy_contamination.to_string()),
            ("Token reduction", format!("{:.1}% of the whole history", 100.0 * score.token_reduction)),
        ]);
        view.table(&["Prompts", "Answered rightly"], score.groups.iter().map(|(group, rate)| row![group, rate]))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Summary {}

#[derive(Serialize, JsonSchema)]
pub struct LastEvaluation {
    /// Null until `eval run` has been run.
    evaluation: Option<Evaluation>,
}

impl Operation for Summary {
    const SPEC: Spec = Spec::new(Group::Measure, "eval summary", "Show the results of the last `eval run`")
        .tool("eval_summary")
        .routes(&[Route::get("evals/summary")]);
    type Output = LastEvaluation;

    fn run(self, app: &App) -> Result<LastEvaluation> {
        let file = last_evaluation(app);
        let unreadable =
            |error| Error::invalid(format!("cannot read {}: {error}", file.display()), "Run `engram eval run` again.");
        let evaluation = config::read_optional(&file)?.map(|text| serde_json::from_str(&text).map_err(unreadable));
        Ok(LastEvaluation { evaluation: evaluation.transpose()? })
    }
}

impl Show for LastEvaluation {
    fn show(&self, now: Timestamp) -> View {
        let view = self.evaluation.as_ref().map(|evaluation| evaluation.show(now)).unwrap_or_default();
        view.or_empty("Nothing has been measured yet. Run `engram eval run`.")
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct AntiRepeat {
    #[serde(flatten)]
    setting: EvalOptions,
    /// Also measure words alone and with the graph, and both with vectors if a provider is set
    #[serde(default)]
    ablate: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Benchmark {
    #[serde(flatten)]
    evaluation: Evaluation,
    /// The same prompts with parts of recall switched on and off.
    ablation: Vec<Score>,
}

impl Operation for AntiRepeat {
    const SPEC: Spec =
        Spec::new(Group::Measure, "bench anti-repeat", "Measure whether prompts bring back the right lesson")
            .example("--ablate --output results")
            .tool("benchmark")
            .reserved(&["dataset", "output"]);
    type Output = Benchmark;

    fn run(self, app: &App) -> Result<Benchmark> {
        let (trials, mut ablation) = (self.setting.dataset(app)?.trials(self.setting.part)?, Vec::new());
        for (name, config) in if self.ablate { variants(&app.config) } else { Vec::new() } {
            ablation.push(eval::evaluate(&mut Engram::new(&name, &config)?, &trials, TOP)?);
        }
        let benchmark = Benchmark { evaluation: self.setting.evaluate(app)?, ablation };
        save_results(app, self.setting.output.as_deref(), &benchmark)?;
        Ok(benchmark)
    }
}

/// Recall with and without the graph. If an embedding provider is set, each also with its vectors.
fn variants(own: &Config) -> Vec<(String, Config)> {
    let variant = |(has_graph, has_vectors): (bool, bool)| {
        let (mut config, mut name) = (own.clone(), "words".to_owned());
        let Settings { recall, embeddings, .. } = &mut config.settings;
        recall.max_hops = 0;
        if has_graph {
            recall.max_hops =
                Some(own.settings.recall.max_hops).filter(|hops| *hops > 0).unwrap_or(Association::default().max_hops);
            name += " + graph";
        }
        if has_vectors {
            name += &format!(" + {} vectors", embeddings.provider);
        } else {
            embeddings.provider = EmbeddingProvider::Hashed;
        }
        (name, config)
    };
    let has_provider = own.settings.embeddings.provider != EmbeddingProvider::Hashed;
    let parts = [(false, false), (true, false), (false, true), (true, true)];
    parts.into_iter().filter(|(_, has_vectors)| has_provider || !has_vectors).map(variant).collect()
}

impl Show for Benchmark {
    fn show(&self, now: Timestamp) -> View {
        score_table(self.evaluation.show(now), &self.ablation)
    }
}
