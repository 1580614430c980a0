//! What a user can set in `config.toml`, and the defaults.

use std::path::Path;
use std::str::FromStr;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Association, Consolidation, Embeddings, Reflection};
use crate::error::{Error, Result};

/// What the hooks may do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Policy {
    Off,
    Advisory,
    #[default]
    Assist,
    Enforce,
}

impl Policy {
    pub fn runs_hooks(self) -> bool {
        matches!(self, Self::Assist | Self::Enforce)
    }
}

impl FromStr for Policy {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        serde_json::from_value(name.into())
            .map_err(|_| Error::invalid(format!("`{name}` is not a policy"), "Use off, advisory, assist or enforce."))
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// What the hooks may do: off, advisory, assist or enforce.
    pub policy: Policy,
    pub budget: Budgets,
    pub rules: RuleSettings,
    pub lessons: Lessons,
    pub recall: Association,
    pub hook: HookLimits,
    pub keep: Retention,
    pub reflect: Reflection,
    pub embeddings: Embeddings,
    pub consolidation: Consolidation,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Budgets {
    /// Tokens at session or subagent start, and after compaction. Lessons take half at most.
    pub start: usize,
    /// Tokens in answer to a prompt.
    pub prompt: usize,
    /// Tokens on the first touch of a file or language.
    pub touch: usize,
    /// Tokens before a command or edit.
    pub action: usize,
    /// Tokens after a failure.
    pub failure: usize,
    /// Tokens for `think` and `work prepare`.
    pub think: usize,
}

impl Default for Budgets {
    fn default() -> Self {
        Self { start: 800, prompt: 300, touch: 420, action: 130, failure: 150, think: 800 }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Lessons {
    /// Whether a lesson about this machine that two repositories have learned is told in all.
    pub across_repositories: bool,
}

impl Default for Lessons {
    fn default() -> Self {
        Self { across_repositories: true }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RuleSettings {
    /// Ask the agent to call engram_remember when a prompt may hold a rule, or a lesson needs words.
    pub ask: bool,
    /// Show you one line when a rule or a lesson is kept.
    pub notices: bool,
}

impl Default for RuleSettings {
    fn default() -> Self {
        Self { ask: true, notices: true }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HookLimits {
    /// Milliseconds after which a hook gives up and exits.
    pub deadline_ms: u64,
}

impl Default for HookLimits {
    fn default() -> Self {
        Self { deadline_ms: 900 }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Retention {
    /// Days to keep events that no memory rests on.
    pub event_days: u32,
    /// Days to keep traces and workspaces.
    pub trace_days: u32,
    /// Days after which an unreviewed inbox item is archived.
    pub inbox_days: u32,
    /// Days after which a lesson or open loop that nothing confirmed is archived.
    pub stale_days: u32,
}

impl Default for Retention {
    fn default() -> Self {
        Self { event_days: 30, trace_days: 14, inbox_days: 60, stale_days: 270 }
    }
}

impl Settings {
    /// Every value, by its dotted key.
    pub fn by_key(&self) -> Map<String, Value> {
        let Ok(Value::Object(top)) = serde_json::to_value(self) else { return Map::new() };
        dotted(top)
    }

    pub fn describe(key: &str) -> String {
        let generator = SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
        let schema = generator.into_root_schema_for::<Self>().to_value();
        let property = key.split('.').fold(&schema, |schema, name| &schema["properties"][name]);
        property["description"].as_str().unwrap_or_default().to_owned()
    }

    pub fn unknown(key: &str) -> Error {
        Error::invalid(format!("there is no setting `{key}`"), "Run `engram config` to see them all.")
    }

    /// These settings with some text values changed.
    pub fn with(&self, changes: &[(&str, String)]) -> Result<Self> {
        changes.iter().try_fold(self.clone(), |all, (key, value)| all.with_value(key, value.as_str().into()))
    }

    pub(super) fn with_value(&self, key: &str, value: Value) -> Result<Self> {
        let mut all = serde_json::to_value(self).unwrap_or_default();
        *all.pointer_mut(&format!("/{}", key.replace('.', "/"))).ok_or_else(|| Self::unknown(key))? = value;
        serde_json::from_value(all).map_err(|error| Error::invalid(error.to_string(), "Give another value."))
    }

    /// The file's text with one value changed, and its comments and order kept.
    pub fn edited(text: &str, file: &Path, key: &str, value: &str) -> Result<String> {
        let new: toml_edit::Value = match Self::default().by_key().get(key).ok_or_else(|| Self::unknown(key))? {
            Value::Bool(_) => {
                let refusal = |_| Error::invalid(format!("{key} is true or false, not `{value}`"), "Give one of them.");
                value.parse::<bool>().map_err(refusal)?.into()
            }
            Value::Number(default) if default.is_f64() => {
                let share = value.parse::<f64>().ok().filter(|share| (0.0..=1.0).contains(share));
                let refusal =
                    || Error::invalid(format!("{key} takes a number from 0 to 1, not `{value}`"), "Give one.");
                share.ok_or_else(refusal)?.into()
            }
            Value::Number(_) => {
                let number = value
                    .parse::<u32>()
                    .map_err(|_| Error::invalid(format!("{key} takes a whole number, not `{value}`"), "Give one."))?;
                i64::from(number).into()
            }
            _ if key == "policy" => value.parse::<Policy>()?.to_string().into(),
            _ => Self::default().with(&[(key, value.to_owned())]).map(|_| value)?.into(),
        };
        let mut document: toml_edit::DocumentMut =
            text.parse().map_err(|error: toml_edit::TomlError| malformed(text, file, error.span(), error.message()))?;
        let mut item = document.as_item_mut();
        for name in key.split('.') {
            if !item.is_table_like() {
                *item = toml_edit::table();
            }
            item = &mut item[name];
        }
        let comment = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
        *item = toml_edit::value(new);
        if let Some(value) = item.as_value_mut() {
            *value.decor_mut() = comment.clone();
        }
        Ok(document.to_string())
    }
}

/// `{"budget": {"start": 1}}` as `{"budget.start": 1}`.
pub(super) fn dotted(top: Map<String, Value>) -> Map<String, Value> {
    let flatten = |(name, value): (String, Value)| match value {
        Value::Object(table) => table.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect(),
        value => vec![(name, value)],
    };
    top.into_iter().flat_map(flatten).collect()
}

pub(super) fn malformed(text: &str, file: &Path, span: Option<std::ops::Range<usize>>, message: &str) -> Error {
    let line = span.map_or(1, |span| text[..text.floor_char_boundary(span.start)].matches('\n').count() + 1);
    Error::invalid(format!("{} line {line}: {message}", file.display()), "Correct or delete that line.")
}
