//! `consolidation enable` and `disable`. `sleep` does the work.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::{Show, View};
use super::{App, Entry, Group, Operation, Spec};
use crate::config::{Config, ModelProvider, Timestamp};
use crate::error::Result;
use crate::learn::consolidate::Models;
use crate::setup::set_settings;

pub const OPERATIONS: &[Entry] = &[Entry::of::<Enable>(), Entry::of::<Disable>()];

#[derive(Deserialize, JsonSchema)]
pub struct Enable {
    /// Whose models to use
    provider: ModelProvider,
    /// The model that tells events as narratives
    narrative_model: Option<String>,
    /// The model that extracts memories from the narratives
    extraction_model: Option<String>,
    /// The service's base address
    url: Option<String>,
    /// The environment variable that holds the service's key
    key_env: Option<String>,
    /// The command provider's line
    command: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Chosen {
    provider: ModelProvider,
    narrative_model: String,
    extraction_model: String,
    token_cap: usize,
}

impl Operation for Enable {
    const SPEC: Spec =
        Spec::new(Group::Upkeep, "consolidation enable", "Let a model read past sessions in `sleep`, once it answers")
            .example("claude --narrative-model haiku")
            .positional(&["provider"])
            .writes();
    type Output = Chosen;

    fn run(self, app: &App) -> Result<Chosen> {
        app.caller.must_be_user("choose where events are sent", "consolidation enable")?;
        let changes = [
            ("consolidation.provider", self.provider.to_string()),
            ("consolidation.narrative_model", self.narrative_model.unwrap_or_default()),
            ("consolidation.extraction_model", self.extraction_model.unwrap_or_default()),
            ("consolidation.url", self.url.unwrap_or_default()),
            ("consolidation.key_env", self.key_env.unwrap_or_default()),
            ("consolidation.command", self.command.unwrap_or_default()),
        ];
        let chosen = probe(&Config { settings: app.config.settings.with(&changes)?, ..app.config.clone() })?;
        set_settings(&app.config, &changes).map(|()| chosen)
    }
}

/// Refuses settings whose models do not answer.
pub fn probe(config: &Config) -> Result<Chosen> {
    let settings = &config.settings.consolidation;
    let Some(model) = Models::new(config)? else { return Ok(Chosen::default()) };
    model.probe()?;
    let Models { narrative_model, extraction_model, .. } = model;
    Ok(Chosen { provider: settings.provider, narrative_model, extraction_model, token_cap: settings.token_cap })
}

#[derive(Deserialize, JsonSchema)]
pub struct Disable {}

impl Operation for Disable {
    const SPEC: Spec = Spec::new(Group::Upkeep, "consolidation disable", "Stop sending sessions to a model").writes();
    type Output = Chosen;

    fn run(self, app: &App) -> Result<Chosen> {
        set_settings(&app.config, &[("consolidation.provider", ModelProvider::Off.to_string())])
            .map(|()| Chosen::default())
    }
}

impl Show for Chosen {
    fn show(&self, _: Timestamp) -> View {
        if self.provider == ModelProvider::Off {
            return View::default().text("No model reads your sessions.");
        }
        let fields = [
            ("Provider", self.provider.to_string()),
            ("Narratives", self.narrative_model.clone()),
            ("Extraction", self.extraction_model.clone()),
            ("Token cap", format!("{} a run", self.token_cap)),
        ];
        View::default()
            .fields(fields)
            .hint("`engram sleep` now sends it redacted events of every scope that is not paused.")
    }
}
