//! What a memory is about.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::named_enum;
use crate::text::{Redacted, path};

named_enum! {
    pub enum TagKind {
        File,
        Symbol,
        Command,
        Test,
        Error,
        Label,
    }
}

/// Written `kind:value`, or just the value for a label.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String", into = "String")]
#[schemars(inline)]
pub struct Tag {
    pub kind: TagKind,
    pub value: Redacted,
}

impl Tag {
    const MAX_CHARS: usize = 200;

    pub fn new(kind: TagKind, value: &str) -> Self {
        let value = if kind == TagKind::File { path::normalise(value.trim()) } else { value.trim().to_owned() };
        Self { kind, value: Redacted::new(&value).clip(Self::MAX_CHARS) }
    }

    pub fn parse(text: &str) -> Self {
        let typed = text.split_once(':').and_then(|(kind, value)| Some((kind.parse().ok()?, value)));
        let (kind, value) = typed.unwrap_or((TagKind::Label, text));
        Self::new(kind, value)
    }
}

impl From<String> for Tag {
    fn from(text: String) -> Self {
        Self::parse(&text)
    }
}

impl From<Tag> for String {
    fn from(tag: Tag) -> Self {
        tag.to_string()
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.kind == TagKind::Label { self.value.fmt(f) } else { write!(f, "{}:{}", self.kind, self.value) }
    }
}
