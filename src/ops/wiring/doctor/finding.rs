//! One result of `doctor`.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::Serialize;

use crate::text::Redacted;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Level {
    Ok,
    Warn,
    Fail,
}

#[derive(Serialize, JsonSchema)]
pub struct Finding {
    pub level: Level,
    pub check: String,
    pub summary: String,
    /// The only field that can hold a path or text from outside. `--share` leaves it out.
    pub detail: Option<Redacted>,
    pub next_step: String,
}

impl Finding {
    pub fn ok(check: &str, summary: impl Display) -> Self {
        Self { level: Level::Ok, ..Self::warn(check, summary, "Nothing needs doing.") }
    }

    pub fn warn(check: &str, summary: impl Display, next_step: impl Display) -> Self {
        let (check, summary, next_step) = (check.to_owned(), summary.to_string(), next_step.to_string());
        Self { level: Level::Warn, check, summary, detail: None, next_step }
    }

    pub fn fail(check: &str, summary: impl Display, next_step: impl Display) -> Self {
        Self { level: Level::Fail, ..Self::warn(check, summary, next_step) }
    }

    pub fn detail(self, detail: impl Display) -> Self {
        Self { detail: Some(Redacted::new(&detail.to_string())), ..self }
    }
}
