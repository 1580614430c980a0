//! What Engram knows about a rule besides its words: what triggers it, and whose words they are.

use serde::{Deserialize, Serialize};

use super::trigger::{ToolCall, Trigger};
use super::{Cue, Tag};
use crate::text::{Fingerprint, Redacted};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rule {
    /// Which version of the trigger reader made `triggers` and `asks_for`.
    pub reading: u32,
    pub triggers: Vec<Trigger>,
    /// The commands that it asks for. Running one of them is no breach.
    pub asks_for: Vec<Redacted>,
    /// The commands and files that were given with it, in place of those in its words.
    pub given: Vec<Tag>,
    /// What the user typed, when the words are an agent's.
    pub quote: Option<Redacted>,
    /// The user has read these very words and accepted them.
    pub is_approved: bool,
    /// The instruction file that it was found in.
    pub written_in: Option<Redacted>,
    /// The user marked it as the project's, so that it may be shared.
    pub is_shared: bool,
    /// Its file in the repository's folder of rules.
    pub file: Option<RuleFile>,
    #[serde(flatten)]
    pub first_release: FirstReleaseCues,
}

/// What `sync` last saw.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RuleFile {
    pub name: Redacted,
    /// What the file held. Nothing for a tombstone.
    pub text: Option<Fingerprint>,
    /// The rule's own words at that time.
    pub words: Fingerprint,
}

/// What the first release indexed a rule under. It is needed to clear the index when the rule is read again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FirstReleaseCues {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<Redacted>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Redacted>,
}

impl Rule {
    /// The trigger that the call sets off, preferring one that forbids it.
    pub fn set_off_by(&self, call: &ToolCall) -> Option<&Trigger> {
        let fired = self.triggers.iter().filter(|trigger| trigger.act.is_done_by(call, &self.asks_for));
        fired.max_by_key(|trigger| trigger.forbids)
    }

    pub fn bans(&self) -> impl Iterator<Item = &Trigger> {
        self.triggers.iter().filter(|trigger| trigger.forbids)
    }

    /// Whether an agent worded it and the user has not approved the wording.
    pub fn awaits_approval(&self) -> bool {
        self.quote.is_some() && !self.is_approved
    }

    /// Takes in the same rule, said once more.
    pub fn take_in(&mut self, again: &Self, was_in_use: bool) {
        if again.quote.is_none() {
            (self.quote, self.written_in) = (None, None);
        } else if !was_in_use {
            self.quote.clone_from(&again.quote);
        } else {
            // An agent's wording changes nothing about a rule that is in use.
            return;
        }
        if !again.given.is_empty() || self.given.is_empty() {
            let Self { reading, triggers, asks_for, given, .. } = again.clone();
            (self.reading, self.triggers, self.asks_for, self.given) = (reading, triggers, asks_for, given);
            self.first_release = FirstReleaseCues::default();
        }
    }

    /// Whether following one of the two rules would break the other.
    pub fn reverses(&self, other: &Self) -> bool {
        let bans_what_is_asked = |rule: &Self, other: &Self| {
            let mut asked = other.asks_for.iter().filter(|command| !rule.asks_for.contains(command));
            asked.any(|command| rule.bans().any(|ban| ban.act.is_any_use_of(command)))
        };
        bans_what_is_asked(self, other) || bans_what_is_asked(other, self)
    }

    pub fn cues(&self) -> Vec<Fingerprint> {
        let mut keys: Vec<Fingerprint> = self.triggers.iter().map(|trigger| trigger.act.cue().key()).collect();
        let FirstReleaseCues { commands, files } = &self.first_release;
        keys.extend(commands.iter().map(|command| Cue::starting(Cue::Command, command.split(' ').take(1)).key()));
        keys.extend((!files.is_empty()).then(|| Cue::AnyEdit.key()));
        keys
    }
}
