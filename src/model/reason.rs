//! Why a memory is out of use. Reasons that code matches on are variants, so that their wording can change.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::text::Redacted;

/// Each alias is the sentence that schema 1 stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Reason {
    #[serde(rename = "engram:stale", alias = "nothing has confirmed it for a long time")]
    Stale,
    #[serde(rename = "engram:refuted", alias = "its wrong form passes without the fix")]
    Refuted,
    #[serde(rename = "engram:overcome")]
    Overcome,
    #[serde(rename = "engram:not_derived")]
    NotDerived,
    #[serde(rename = "engram:awaits_success", alias = "it was reported in a session that has not succeeded")]
    AwaitsSuccess,
    #[serde(rename = "engram:unreviewed", alias = "it was imported and nobody has reviewed it")]
    Unreviewed,
    #[serde(rename = "engram:changed", alias = "its text has changed since it was reviewed")]
    Changed,
    #[serde(rename = "engram:missed")]
    Missed,
    #[serde(rename = "engram:unsure")]
    Unsure,
    #[serde(untagged)]
    Other(Redacted),
}

impl Reason {
    /// Starts the reason of a memory that another one took in. The other's id follows.
    pub const MERGED_INTO: &str = "merged into";
}

impl Deref for Reason {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Stale => "nothing has confirmed it for a long time",
            Self::Refuted => "its wrong form passes without the fix",
            Self::Overcome => "its failure was overcome later",
            Self::NotDerived => "its session, read again, does not bear it out",
            Self::AwaitsSuccess => "it was reported in a session that has not succeeded",
            Self::Unreviewed => "it was imported and nobody has reviewed it",
            Self::Changed => "its text has changed since it was reviewed",
            Self::Missed => "its fix failed, or the error came in spite of it",
            Self::Unsure => "it may have been meant for one task; it becomes a rule if you say it again",
            Self::Other(text) => text,
        }
    }
}

impl From<&str> for Reason {
    fn from(text: &str) -> Self {
        Self::Other(text.into())
    }
}

impl From<String> for Reason {
    fn from(text: String) -> Self {
        Self::Other(text.into())
    }
}

impl From<&Reason> for Redacted {
    fn from(reason: &Reason) -> Self {
        Self::new(reason)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}
