//! `config`: shows and changes settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use std::path::PathBuf;

use serde_json::{Map, Value};

use crate::config::{Config, Settings, Timestamp};
use crate::error::{Error, Result};
use crate::model::named_enum;
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Operation, Spec, consolidation, embeddings, reflect};
use crate::setup::set_settings;

named_enum! {
    pub enum Verb {
        Get,
        Set,
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Configure {
    /// Without one, all settings are shown
    action: Option<Verb>,
    /// A setting, such as budget.start
    key: Option<String>,
    /// Its new value
    value: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Configuration {
    /// The values in effect, by dotted key.
    settings: Map<String, Value>,
    /// The value of the one setting that was named.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
    file: PathBuf,
}

impl Operation for Configure {
    const SPEC: Spec = Spec::new(Group::Setup, "config", "Show or change settings")
        .example("set policy enforce")
        .positional(&["action", "key", "value"])
        .writes();
    type Output = Configuration;

    fn run(self, app: &App) -> Result<Configuration> {
        let mut config = app.config.clone();
        match (self.action, &self.key, &self.value) {
            (Some(Verb::Set), Some(key), Some(value)) => {
                app.must_be_user_under_enforce("change a setting", &format!("config set {key} {value}"))?;
                let change = [(key.as_str(), value.clone())];
                vet(app, &change)?;
                set_settings(&config, &change)?;
            }
            (Some(Verb::Set), ..) | (_, _, Some(_)) => {
                return Err(Error::invalid(
                    "`set` takes a key and a value, and `get` only a key",
                    "Try `engram config set policy assist`.",
                ));
            }
            _ => {}
        }
        config.read_settings()?;
        let mut settings = config.settings.by_key();
        let value = self.key.map(|key| {
            settings.retain(|name, _| *name == key);
            settings.get(&key).cloned().ok_or_else(|| Settings::unknown(&key))
        });
        Ok(Configuration { value: value.transpose()?, settings, file: config.settings_file })
    }
}

/// A change in where text is sent is the user's to make, and takes effect only if the service answers.
fn vet(app: &App, change: &[(&str, String); 1]) -> Result<()> {
    let Some((service @ ("embeddings" | "consolidation" | "reflect"), name)) = change[0].0.split_once('.') else {
        return Ok(());
    };
    app.caller.must_be_user(&format!("change the settings of {service}"), &format!("config set {service}.{name}"))?;
    if matches!(name, "deadline_ms" | "token_cap" | "timeout_s" | "background" | "was_offered" | "daily_tokens") {
        return Ok(());
    }
    let config = Config { settings: app.config.settings.with(change)?, ..app.config.clone() };
    let probed = match service {
        "embeddings" => embeddings::probe(&config.settings).map(drop),
        "consolidation" => consolidation::probe(&config).map(drop),
        _ => reflect::probe(&config).map(drop),
    };
    probed.map_err(|error| {
        let next_step = format!("{} `engram {service} enable` changes several settings at once.", error.next_step);
        Error { next_step, ..error }
    })
}

impl Show for Configuration {
    fn show(&self, _: Timestamp) -> View {
        let plain = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        match &self.value {
            Some(value) => View::default().text(plain(value)),
            None => {
                let rows = self.settings.iter().map(|(key, value)| row![key, plain(value), Settings::describe(key)]);
                View::default()
                    .table(&["Setting", "Value", "Meaning"], rows)
                    .hint(format!("File: {}", self.file.display()))
            }
        }
    }
}
