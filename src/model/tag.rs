//! What a memory is about, and the keys under which recall finds it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::named_enum;
use crate::shell::Call;
use crate::text::{Fingerprint, Redacted, path};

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

/// A key in the cue index.
#[derive(Debug, Clone, Copy)]
pub enum Cue<'a> {
    Tag(&'a Tag),
    /// What near-identical tags share.
    Entity(Fingerprint),
    /// An error's identity.
    Error(Fingerprint),
    /// A command's first word and, where that narrows it, its second.
    Command(&'a str, &'a str),
    /// A file about which something must be said before it is touched.
    Caution(&'a str),
    /// For rules about editing certain files.
    AnyEdit,
    Pinned,
    /// A subcommand or task that a prompt may ask for, such as `lint` or `push`.
    Task(&'a str),
    Language(&'a str),
}

impl<'a> Cue<'a> {
    /// The cue for commands that start with these words.
    pub fn starting<S: AsRef<str> + ?Sized + 'a>(words: impl IntoIterator<Item = &'a S>) -> Self {
        let mut words = words.into_iter().map(AsRef::as_ref);
        Self::Command(words.next().unwrap_or_default(), words.next().unwrap_or_default())
    }

    /// The cues that a call answers to.
    pub fn of_call(call: &'a Call) -> impl Iterator<Item = Self> {
        let narrow = (call.words.len() > 1).then(|| Self::starting(&call.words));
        [Self::Command(call.first_word(), "")].into_iter().chain(narrow)
    }

    pub fn key(self) -> Fingerprint {
        match self {
            Self::Tag(tag) => Fingerprint::of([tag.kind.into(), tag.value.to_lowercase().as_str()]),
            Self::Entity(key) | Self::Error(key) => key,
            Self::Command(first, second) => Fingerprint::of(["starts", path::file_name(first), second]),
            Self::Caution(file) => Fingerprint::of(["caution", file]),
            Self::AnyEdit => Fingerprint::of(["edit"]),
            Self::Task(word) => Fingerprint::of(["task", word]),
            Self::Pinned => Fingerprint::of(["pinned"]),
            Self::Language(language) => Fingerprint::of(["language", language]),
        }
    }
}
