//! The actions at which a standing rule is brought back.

use serde::{Deserialize, Serialize};

use crate::shell::Call;
use crate::text::{Redacted, path};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trigger {
    /// Commands by their first word and any further words: `git push --force`.
    pub commands: Vec<Redacted>,
    /// Files, folders or patterns whose editing triggers it.
    pub files: Vec<Redacted>,
    /// What the rule asks for. A command that matches it is never a breach.
    pub instead: Option<Redacted>,
    /// Whether the action breaks the rule, or is merely the time to recall it.
    pub forbids: bool,
}

impl Trigger {
    pub fn fires_on_call(&self, call: &Call) -> bool {
        let exempt = |avoided: &str| {
            self.instead
                .as_deref()
                .is_some_and(|instead| describes(instead, call) && !is_more_specific(avoided, instead))
        };
        self.commands.iter().any(|command| describes(command, call) && !exempt(command))
    }

    pub fn fires_on_edit(&self, file: &str) -> bool {
        self.files.iter().any(|pattern| path::matches(pattern, file))
    }

    /// Whether following one of the two rules would break the other.
    pub fn reverses(&self, earlier: &Self) -> bool {
        let bans_what_is_asked = |rule: &Self, other: &Self| {
            rule.forbids && other.instead.as_ref().is_some_and(|asked| rule.commands.contains(asked))
        };
        bans_what_is_asked(self, earlier) || bans_what_is_asked(earlier, self)
    }
}

fn is_more_specific(command: &str, other: &str) -> bool {
    other.split_whitespace().all(|word| command.split_whitespace().any(|own| own == word))
}

fn describes(command: &str, call: &Call) -> bool {
    let mut words = command.split_whitespace();
    let Some(first) = words.next() else { return false };
    let tokens = call.tokens();
    let has = |word: &str| {
        let forced = word == "--force" && tokens.contains(&"-f");
        forced
            || tokens
                .iter()
                .any(|token| *token == word || token.strip_prefix(word).is_some_and(|rest| rest.starts_with('=')))
    };
    let typed = path::file_name(call.first_word());
    // `python` and `python3` are one program to the parser, but a rule may tell them apart.
    let launched = first == call.program() && !typed.starts_with(first);
    (first == typed || first == call.first_word() || launched || (first.starts_with('-') && has(first)))
        && words.all(has)
}
