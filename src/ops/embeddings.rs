//! `embeddings enable`, `disable` and `rebuild`, and the embedding that other operations ask for.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::progress::progress_bar;
use super::view::{Show, View, cell};
use super::{App, Entry, Group, Operation, Route, Spec};
use crate::config::{EmbeddingProvider, Embeddings, Settings, Timestamp};
use crate::error::{AtPath, Error, Result};
use crate::learn::embed;
use crate::model::{Embedding, ScopeId};
use crate::providers::{self, Embedder};
use crate::recall::Meaning;
use crate::setup::set_settings;
use crate::store::{self, Store};
use crate::text::count;

pub const OPERATIONS: &[Entry] = &[Entry::of::<Enable>(), Entry::of::<Disable>(), Entry::of::<Rebuild>()];

/// How long a command or tool call waits for a provider, unless hooks may wait longer.
const COMMAND_DEADLINE: Duration = Duration::from_secs(3);

impl App {
    /// A cue's embedding, or why it was not there in time. Nothing, at no cost, when no provider is set.
    /// A hook has no `App`, and calls `providers::embed_cue` with `embeddings.deadline_ms`.
    pub fn embed_cue(&self, cue: &str) -> Result<Option<Embedding>> {
        providers::embed_cue(&self.config.settings.embeddings, cue, self.embedding_deadline())
    }

    /// How close the memories of these scopes are to a cue.
    pub fn meaning(&self, store: &Store, scopes: &[ScopeId], cue: &str) -> Result<Meaning> {
        Meaning::of(store, scopes, self.embed_cue(cue))
    }

    /// Embeds what a write has just added. The write stands whatever happens, and `status` counts what still waits.
    pub(super) fn embed_newest(&self) {
        if let Some(embedder) = Embedder::new(&self.config.settings.embeddings) {
            let _ = self.store().and_then(|store| embed::top_up(&store, &embedder, self.embedding_deadline()));
        }
    }

    fn embedding_deadline(&self) -> Duration {
        COMMAND_DEADLINE.max(Duration::from_millis(self.config.settings.embeddings.deadline_ms))
    }
}

/// Which vectors are in use, and how far they have come.
#[derive(Default, Serialize, JsonSchema)]
pub struct Coverage {
    provider: EmbeddingProvider,
    model: String,
    /// Given when the provider was just asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    dimensions: Option<usize>,
    /// Live memories that only their words can find, until they are embedded.
    waiting: usize,
}

impl Coverage {
    pub fn of(store: &Store, settings: &Embeddings, dimensions: Option<usize>) -> Result<Self> {
        let Some(embedder) = Embedder::new(settings) else {
            return Ok(Self::default());
        };
        let waiting = store.unembedded_count(embedder.space(), dimensions)?;
        Ok(Self { provider: settings.provider, model: embedder.space().model.clone(), dimensions, waiting })
    }

    /// Empty when no provider is set.
    pub fn summary(&self) -> String {
        let dimensions = cell(self.dimensions.map(|dimensions| format!(", {dimensions} dimensions")));
        let waiting = cell((self.waiting > 0).then(|| format!(", {} waiting", count(self.waiting, "memory"))));
        let summary = format!("{} {}{dimensions}{waiting}", self.provider, self.model);
        cell((self.provider != EmbeddingProvider::Hashed).then_some(summary))
    }
}

impl Show for Coverage {
    fn show(&self, _: Timestamp) -> View {
        match (self.provider, self.waiting) {
            (EmbeddingProvider::Hashed, _) => View::default().text("No embedding provider is in use."),
            (_, 0) => View::default().fields([("Embeddings", self.summary())]),
            _ => View::default()
                .fields([("Embeddings", self.summary())])
                .hint("`engram embeddings rebuild` embeds them."),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Enable {
    /// Who makes the vectors
    provider: EmbeddingProvider,
    /// The model; by default the provider's usual one
    model: Option<String>,
    /// A folder that holds the local model, in place of a download
    folder: Option<PathBuf>,
    /// The service's base address
    url: Option<String>,
    /// The environment variable that holds the service's key
    key_env: Option<String>,
}

impl Operation for Enable {
    const SPEC: Spec =
        Spec::new(Group::Upkeep, "embeddings enable", "Recall by meaning too, once the provider answers")
            .example("ollama --model all-minilm")
            .positional(&["provider"])
            .writes();
    type Output = Coverage;

    fn run(self, app: &App) -> Result<Coverage> {
        app.caller.must_be_user("choose where memories are sent", "embeddings enable")?;
        let is_local = self.provider == EmbeddingProvider::Local;
        let has_misfit = if is_local { self.url.is_some() || self.key_env.is_some() } else { self.folder.is_some() };
        if has_misfit {
            return Err(Error::invalid(
                "--folder goes with `local`, and --url and --key-env with a service",
                "Leave out the one that does not fit.",
            ));
        }
        let folder = self.folder.map(|folder| app.config.cwd.join(&folder).canonicalize().at("open", &folder));
        let folder = folder.transpose()?.map(|folder| folder.display().to_string());
        let mut changes = vec![
            ("embeddings.provider", self.provider.to_string()),
            // Two folders must not pass for one model.
            ("embeddings.model", self.model.or(folder.clone()).unwrap_or_default()),
            ("embeddings.folder", folder.clone().unwrap_or_default()),
            ("embeddings.url", self.url.unwrap_or_default()),
            ("embeddings.key_env", self.key_env.unwrap_or_default()),
        ];
        if let Some(embedder) = Embedder::new(&app.config.settings.with(&changes)?.embeddings) {
            // The model is written down, so that a later release's default cannot orphan the vectors.
            let model = &embedder.space().model;
            changes.push(("embeddings.model", model.clone()));
            if is_local && folder.is_none() {
                let data_dir = &app.config.data_dir;
                store::create_private_dir(data_dir).at("create", data_dir)?;
                let folder = providers::fetch_local_model(model, &data_dir.join("models"))?;
                changes.push(("embeddings.folder", folder.display().to_string()));
            }
        }
        let settings = app.config.settings.with(&changes)?;
        let dimensions = probe(&settings)?;
        set_settings(&app.config, &changes)?;
        Coverage::of(&app.reader()?, &settings.embeddings, dimensions)
    }
}

/// Refuses settings whose provider does not answer.
pub fn probe(settings: &Settings) -> Result<Option<usize>> {
    Embedder::new(&settings.embeddings).map(|embedder| embedder.probe()).transpose()
}

#[derive(Deserialize, JsonSchema)]
pub struct Disable {}

impl Operation for Disable {
    const SPEC: Spec = Spec::new(Group::Upkeep, "embeddings disable", "Stop using the embedding provider").writes();
    type Output = Coverage;

    fn run(self, app: &App) -> Result<Coverage> {
        set_settings(&app.config, &[("embeddings.provider", EmbeddingProvider::Hashed.to_string())])?;
        Coverage::of(&app.reader()?, &Embeddings::default(), None)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Rebuild {
    /// Discard the vectors that providers have made, and start over
    #[serde(default)]
    all: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Rebuilt {
    /// How many memories this run embedded.
    embedded: usize,
    #[serde(flatten)]
    coverage: Coverage,
}

impl Operation for Rebuild {
    const SPEC: Spec =
        Spec::new(Group::Upkeep, "embeddings rebuild", "Embed the memories that wait, going on where a run stopped")
            .writes()
            .routes(&[Route::post("embeddings/rebuild")]);
    type Output = Rebuilt;

    fn run(self, app: &App) -> Result<Rebuilt> {
        let store = app.store()?;
        let dimensions = probe(&app.config.settings)?;
        store.write(|store| if self.all { store.discard_embeddings() } else { store.drop_bad_vectors() })?;
        let embedded = embed_waiting(app, &store, dimensions)?;
        Ok(Rebuilt { embedded, coverage: Coverage::of(&store, &app.config.settings.embeddings, dimensions)? })
    }
}

/// Returns how many memories it embedded.
pub fn embed_waiting(app: &App, store: &Store, dimensions: Option<usize>) -> Result<usize> {
    let Some(embedder) = Embedder::new(&app.config.settings.embeddings) else { return Ok(0) };
    store.exclusively("embedding", app.now(), || {
        let (waiting, mut done) = (store.unembedded_count(embedder.space(), dimensions)?, 0);
        let bar = progress_bar("Embedding", "memories", waiting);
        let filled = embed::fill(store, &embedder, dimensions, |embedded| {
            done += embedded;
            bar.set_position(done as u64);
        });
        filled.map(|()| done).map_err(|error| {
            let resume = format!("{done} of {waiting} are done, and `engram embeddings rebuild` goes on from there.");
            Error { next_step: format!("{} {resume}", error.next_step), ..error }
        })
    })
}

impl Show for Rebuilt {
    fn show(&self, now: Timestamp) -> View {
        match self.coverage.provider {
            EmbeddingProvider::Hashed => View::default()
                .text("No embedding provider is in use.")
                .hint("`engram embeddings enable` adds a model."),
            _ => self.coverage.show(now).text(format!("Embedded {}.", count(self.embedded, "memory"))),
        }
    }
}
