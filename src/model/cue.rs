//! The keys under which a memory is found. They are stored, so a change needs a migration that rebuilds the index.

use super::Tag;
use crate::shell::Call;
use crate::text::{Fingerprint, path};

/// Those that name a command hold its first word and, where that narrows it, its second.
#[derive(Debug, Clone, Copy)]
pub enum Cue<'a> {
    Tag(&'a Tag),
    /// What near-identical tags share.
    Entity(Fingerprint),
    /// An error's identity.
    Error(Fingerprint),
    /// A command that a rule speaks of, or that did not help.
    Command(&'a str, &'a str),
    /// A command that fails without a step before it or a word that it lacks.
    Trap(&'a str, &'a str),
    /// A flag or other word that makes a command fail.
    WrongWord(&'a str),
    /// A command that tends to be spelled wrongly.
    Habit(&'a str, &'a str),
    /// A command that carries out a fix.
    Remedy(&'a str, &'a str),
    /// A call or literal that breaks a lint rule, and its language.
    Construct(&'a str, &'a str),
    /// A file about which something must be said before it is touched.
    Caution(&'a str),
    /// For rules about files.
    AnyEdit,
    Pinned,
    /// A subcommand or task that a prompt may ask for, such as `lint` or `push`.
    Task(&'a str),
    Language(&'a str),
}

/// One of the variants that name a command.
type OfCommand<'a> = fn(&'a str, &'a str) -> Cue<'a>;

impl<'a> Cue<'a> {
    /// The cue for commands that start with these words.
    pub fn starting<S: AsRef<str> + ?Sized + 'a>(kind: OfCommand<'a>, words: impl IntoIterator<Item = &'a S>) -> Self {
        let mut words = words.into_iter().map(AsRef::as_ref);
        kind(words.next().unwrap_or_default(), words.next().unwrap_or_default())
    }

    /// The cues of one kind that a call answers to.
    pub fn of_call(kind: OfCommand<'a>, call: &'a Call) -> impl Iterator<Item = Self> {
        let narrow = (call.words.len() > 1).then(|| Self::starting(kind, &call.words));
        [kind(call.first_word(), "")].into_iter().chain(narrow)
    }

    /// The cues of every trap that a call could spring.
    pub fn traps_of(call: &'a Call) -> impl Iterator<Item = Self> {
        Self::of_call(Self::Trap, call).chain(call.tokens().into_iter().map(Self::WrongWord))
    }

    pub fn key(self) -> Fingerprint {
        let command = |kind, first, second| Fingerprint::of([kind, path::file_name(first), second]);
        match self {
            Self::Tag(tag) => Fingerprint::of([tag.kind.into(), tag.value.to_lowercase().as_str()]),
            Self::Entity(key) | Self::Error(key) => key,
            Self::Command(first, second) => command("starts", first, second),
            Self::Trap(first, second) => command("trap", first, second),
            Self::Habit(first, second) => command("habit", first, second),
            Self::Remedy(first, second) => command("remedy", first, second),
            Self::WrongWord(word) => Fingerprint::of(["word", word.split('=').next().unwrap_or(word)]),
            Self::Construct(construct, language) => Fingerprint::of(["construct", construct, language]),
            Self::Caution(file) => Fingerprint::of(["caution", file]),
            Self::AnyEdit => Fingerprint::of(["edit"]),
            Self::Task(word) => Fingerprint::of(["task", word]),
            Self::Pinned => Fingerprint::of(["pinned"]),
            Self::Language(language) => Fingerprint::of(["language", language]),
        }
    }
}
