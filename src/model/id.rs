//! Public ids: a prefix and a ULID. They name things and never order them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ulid::Ulid;

#[derive(Debug, Clone, Copy)]
pub enum Prefix {
    Memory,
    Lesson,
    Session,
    Workspace,
    Trace,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Id(String);

impl Id {
    /// The short form is the ULID's random tail, since its head is a time.
    pub const SHORT_CHARS: usize = 6;

    pub fn new(prefix: Prefix) -> Self {
        let prefix = match prefix {
            Prefix::Memory => "mem",
            Prefix::Lesson => "les",
            Prefix::Session => "ses",
            Prefix::Workspace => "wrk",
            Prefix::Trace => "trc",
        };
        Self(format!("{prefix}_{}", Ulid::generate()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> String {
        let prefix = self.0.split_once('_').map_or("", |(prefix, _)| prefix);
        format!("{prefix}_{}", Self::tail(&self.0))
    }

    /// The part by which an id is looked up, whichever form was typed.
    pub fn tail(typed: &str) -> String {
        let typed = typed.trim();
        typed[typed.floor_char_boundary(typed.len().saturating_sub(Self::SHORT_CHARS))..].to_uppercase()
    }

    /// Whether `typed` is this id in its full or short form.
    pub fn answers_to(&self, typed: &str) -> bool {
        let (prefix, ulid) = self.0.split_once('_').unwrap_or_default();
        let (typed_prefix, typed_tail) = typed.trim().split_once('_').unwrap_or((prefix, typed.trim()));
        prefix.eq_ignore_ascii_case(typed_prefix)
            && typed_tail.len() >= Self::SHORT_CHARS
            && ulid.ends_with(&typed_tail.to_uppercase())
    }
}

impl From<String> for Id {
    fn from(id: String) -> Self {
        Self(id)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
