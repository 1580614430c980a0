//! What a user can set in `config.toml`, and the defaults.

use std::path::Path;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

/// Unknown keys are ignored, so that a file written by a later release still works.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// What the hooks may do: off, advisory, assist or enforce.
    pub policy: Policy,
    pub budget: Budgets,
    pub hook: HookLimits,
    pub keep: Retention,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Budgets {
    /// Tokens at session or subagent start, and after compaction.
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
        Self { start: 300, prompt: 300, touch: 80, action: 80, failure: 150, think: 800 }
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
    pub fn parse(text: &str, file: &Path) -> Result<Self> {
        toml_edit::de::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let line =
                error.span().map_or(1, |span| text[..text.floor_char_boundary(span.start)].matches('\n').count() + 1);
            Error::invalid(
                format!("{} line {line}: {}", file.display(), error.message()),
                "Correct or delete that line.",
            )
        })
    }
}
