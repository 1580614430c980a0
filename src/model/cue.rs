//! The keys under which a memory is found. They are stored, so a change needs a new schema version, after which the
//! lessons' cues are written again.

use super::Tag;
use crate::shell::{Call, Signature};
use crate::text::{Fingerprint, path};

const MAX_FLAGS: usize = 6;

/// Those that name a command hold its first word and, where that narrows it, its second.
#[derive(Debug, Clone, Copy)]
pub enum Cue<'a> {
    Tag(&'a Tag),
    /// What near-identical tags share.
    Entity(Fingerprint),
    /// An error's identity.
    Error(Fingerprint),
    /// A command that a rule speaks of.
    Command(&'a str, &'a str),
    /// A program that some lesson is about.
    Program(&'a str),
    /// A program, and the flag with which it fails, if it needs one to.
    WrongWord(&'a str, &'a str),
    /// A program with its subcommand, which fails for something that no one word shows.
    WrongUse(&'a str),
    /// A program whose run can show that a fix was followed, or that it failed.
    Remedy(&'a str),
    /// A program with its subcommand, which a lesson says to run first.
    Step(&'a str),
    /// A command line that did not help.
    Tried(&'a str),
    /// A `cd` into a folder of the repository.
    LeavingRoot,
    /// A lesson that may be told at a session's start.
    Ahead,
    /// A file about which something must be said before it is touched.
    Caution(&'a str),
    /// For rules about files.
    AnyEdit,
    Pinned,
    /// A subcommand or task that a prompt may ask for, such as `lint` or `push`.
    Task(&'a str),
    Language(&'a str),
}

impl<'a> Cue<'a> {
    /// The cues of the lessons whose mistake a call could make. `head` and `flags` are the call's.
    pub fn mistakes_of(call: &'a Call, head: &'a str, flags: &'a [String]) -> Vec<Self> {
        let program = call.program();
        let flags = flags.iter().take(MAX_FLAGS);
        let starts = [call.first_word()].into_iter().chain(call.wrapper.as_deref());
        (starts.map(|word| Self::WrongWord(word, "")))
            .chain(flags.map(|flag| Self::WrongWord(program, flag)))
            .chain([Self::WrongUse(head)])
            .collect()
    }

    /// The cues of the lessons that could answer an error.
    pub fn of_error(error: &Signature) -> Vec<Self> {
        let mut keys = vec![error.identity(), error.shape()];
        keys.dedup();
        keys.into_iter().map(Self::Error).collect()
    }

    pub fn key(self) -> Fingerprint {
        let command = |kind, first, second| Fingerprint::of([kind, path::file_name(first), second]);
        match self {
            Self::Tag(tag) => Fingerprint::of([tag.kind.into(), tag.value.to_lowercase().as_str()]),
            Self::Entity(key) | Self::Error(key) => key,
            Self::Command(first, second) => command("starts", first, second),
            Self::Program(name) => Fingerprint::of(["program", path::file_name(name)]),
            Self::Tried(line) => Fingerprint::of(["tried", line]),
            Self::LeavingRoot => Fingerprint::of(["cd"]),
            Self::Ahead => Fingerprint::of(["ahead"]),
            Self::WrongWord(program, flag) => {
                Fingerprint::of(["word", program, flag.split([' ', '=']).next().unwrap_or(flag)])
            }
            Self::WrongUse(head) => Fingerprint::of(["use", head]),
            Self::Remedy(name) => Fingerprint::of(["remedy", name]),
            Self::Step(head) => Fingerprint::of(["step", head]),
            Self::Caution(file) => Fingerprint::of(["caution", file]),
            Self::AnyEdit => Fingerprint::of(["edit"]),
            Self::Task(word) => Fingerprint::of(["task", word]),
            Self::Pinned => Fingerprint::of(["pinned"]),
            Self::Language(language) => Fingerprint::of(["language", language]),
        }
    }
}
