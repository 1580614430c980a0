//! The difference between a command that failed and the one that worked, reduced to what recurs
//! when the same mistake is made with other arguments.

use serde::{Deserialize, Serialize};

use crate::shell::Call;
use crate::text::{Redacted, path};

/// Which part of the command changed. It says what `dropped` and `added` hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// Flags or other arguments, each with its value if it has one.
    Arguments,
    /// The program, or what launches it: `python` became `uv run python`.
    Program,
    /// `NAME=value` was added.
    Variable,
    /// A word had to be quoted.
    Quoting,
    /// It had to run in the added folder, or else at the root.
    Directory,
    /// It takes only one plain argument.
    Arity,
    /// Several parts had to change together, so only the whole command is told.
    Whole,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The command that worked. Empty when the error alone says what is wrong.
    pub right: Redacted,
    /// How the wrong form starts.
    pub start: Vec<Redacted>,
    /// What the wrong form has.
    pub dropped: Vec<Redacted>,
    /// What the wrong form lacks.
    pub added: Vec<Redacted>,
    /// Where the wrong form ran, if the fix was to run it elsewhere.
    pub wrong_dir: Option<Redacted>,
    pub part: Part,
}

impl Change {
    pub fn new(part: Part, wrong: &Call, dropped: &[&str], added: &[&str]) -> Self {
        let texts = |words: &[&str]| words.iter().copied().map(Redacted::new).collect();
        Self {
            start: wrong.typed_head().to_vec(),
            dropped: texts(dropped),
            added: texts(added),
            part,
            right: Redacted::default(),
            wrong_dir: None,
        }
    }

    /// A move from the folder `from` to the one in `to`, or to the root if that is empty.
    pub fn of_directory(wrong: &Call, from: &Redacted, to: &[&str]) -> Self {
        Self { wrong_dir: Some(from.clone()), ..Self::new(Part::Directory, wrong, &[], to) }
    }

    /// Whether it leaves words out and puts none in their place.
    pub fn has_no_replacement(&self) -> bool {
        self.added.is_empty() && !self.dropped.is_empty()
    }

    /// Whether both make the same change, whatever else their commands had.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.part, &self.dropped, &self.added) == (other.part, &other.dropped, &other.added)
            && (self.part != Part::Whole || self.right == other.right)
    }

    /// Whether `call` makes the mistake that `wrong` made. False where the command alone cannot show that.
    pub fn is_needed_by(&self, call: &Call, wrong: &Call) -> bool {
        let has_all = |words: &[Redacted]| words.iter().all(|word| has(call, word));
        match self.part {
            Part::Program => self.dropped.iter().all(|name| starts_with(call, name)),
            Part::Arguments | Part::Variable if call.head() != wrong.head() => false,
            Part::Arguments if !self.dropped.is_empty() => has_all(&self.dropped),
            Part::Arguments | Part::Variable => !has_all(&self.added),
            Part::Whole => call.repeats(wrong),
            Part::Quoting | Part::Directory | Part::Arity => false,
        }
    }

    /// Whether `call` is the right form of `wrong`.
    pub fn is_applied_in(&self, call: &Call, wrong: &Call) -> bool {
        let is_same_job = call.head() == wrong.head();
        match self.part {
            Part::Program if self.added.is_empty() => is_same_job && !self.is_needed_by(call, wrong),
            Part::Program => self.added.iter().all(|name| starts_with(call, name)) && !self.is_needed_by(call, wrong),
            Part::Arguments | Part::Variable => {
                is_same_job && !self.is_needed_by(call, wrong) && self.added.iter().all(|word| has(call, word))
            }
            Part::Whole => self.right.ends_with(&call.to_string()),
            Part::Quoting => is_same_job && !call.quoted.is_empty(),
            Part::Directory => is_same_job && call.after_cd && self.added.first().is_none_or(|dir| call.dir == *dir),
            Part::Arity => false,
        }
    }
}

/// Whether a call, with its wrapper, starts with these words.
fn starts_with(call: &Call, name: &str) -> bool {
    let mut words = call.words.iter();
    call.wrapper.as_deref() == Some(name) || name.split(' ').all(|word| words.next().is_some_and(|own| **own == *word))
}

/// Whether a call has an argument. A variable matches whatever its value, and so does a flag given without one.
fn has(call: &Call, argument: &str) -> bool {
    let name = argument.split('=').next();
    call.env.iter().any(|pair| pair.split('=').next() == name)
        || call.has_word(argument)
        || (argument.starts_with('-') && call.flags().iter().any(|flag| flag == argument))
        || (call.program() == "git"
            && call.words.iter().any(|word| path::below(argument, word).is_some())
            && !call.has_word("-f"))
        || call.words.iter().any(|word| word.split(',').any(|field| field == argument))
        || call.words.array_windows().any(|[flag, value]| format!("{flag} {}", call.spelled(value)) == argument)
}
