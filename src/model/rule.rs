//! What Engram knows about a rule besides its words: what triggers it, and whose words they are.

use serde::{Deserialize, Serialize};

use super::stance::Stances;
use super::trigger::{ToolCall, Trigger};
use super::{Detail, Evidence, Id, Memory, ScopeId, Tag, weights};
use crate::text::{Fingerprint, Redacted};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rule {
    /// Which version of the trigger reader made `triggers` and `asks_for`.
    pub reading: u32,
    pub triggers: Vec<Trigger>,
    /// The commands that it asks for. Running one of them is no breach.
    pub asks_for: Vec<Redacted>,
    /// How much breaking it could cost, from 0 to 3. A briefing tells the highest first.
    pub harm: u8,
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
    /// Wordings that the user had in use until the file changed. One is in use again when the file returns to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approvals: Vec<Approval>,
    /// Later rules that may conflict with it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rivals: Vec<Id>,
}

/// What `sync` last saw.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RuleFile {
    pub name: Redacted,
    /// The hash of the file's text. `None` for a tombstone.
    pub text: Option<Fingerprint>,
    /// The rule's own words at that time.
    pub words: Fingerprint,
}

/// How a shared rule stood while its file held one text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub text: Fingerprint,
    pub evidence: Evidence,
    pub is_approved: bool,
    pub pinned: bool,
}

/// A question in the inbox: should this rule end? It stays in use unless the user says so.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Dispute {
    pub rule: Id,
    /// The rule that may conflict with it. There is none when the user's words may have lifted it.
    pub newer: Option<Id>,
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

    /// Updates a rule from a repeat of it. The user's own words replace an agent's wording.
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
            let Self { reading, triggers, asks_for, given, harm, .. } = again.clone();
            self.harm = harm;
            (self.reading, self.triggers, self.asks_for, self.given) = (reading, triggers, asks_for, given);
        }
    }

    /// Whether one of the two rules bans a command that the other asks for.
    pub fn clashes_with(&self, other: &Self) -> bool {
        self.bans().any(|ban| other.asks_to_break(ban)) || other.bans().any(|ban| self.asks_to_break(ban))
    }

    fn asks_to_break(&self, ban: &Trigger) -> bool {
        self.asks_for.iter().any(|command| ban.act.is_any_use_of(command))
    }

    pub fn cues(&self) -> Vec<Fingerprint> {
        self.triggers.iter().map(|trigger| trigger.act.cue().key()).collect()
    }
}

impl Memory {
    pub fn stances(&self) -> Stances {
        Stances::of(&self.content)
    }

    pub fn dispute(&self) -> Option<&Dispute> {
        if let Detail::Dispute(dispute) = &self.detail { Some(dispute) } else { None }
    }

    /// Whether it is a rule, or a warning that is raised at a call as a rule is.
    pub fn is_binding(&self) -> bool {
        self.is_standing_rule() || self.rule().is_some_and(|rule| !rule.triggers.is_empty())
    }

    /// What a rule's harm adds to its priority: more than any age can, and less than a pin.
    pub(super) fn head_start(&self) -> f64 {
        self.rule()
            .filter(|_| self.is_standing_rule())
            .map_or(0.0, |rule| weights::PRIORITY_OF_HARM * f64::from(rule.harm))
    }

    /// Whether it is a project's rule, and the other is an opposite one for all projects.
    pub fn overrides_global(&self, other: &Self) -> bool {
        let bans_the_choice = || other.rule().is_some_and(|rule| rule.bans().any(|ban| self.overrules(ban)));
        (other.scope == ScopeId::GLOBAL && self.scope != ScopeId::GLOBAL && self.is_users_own_rule())
            && (self.stances().reverses(&other.stances()) || bans_the_choice())
    }

    /// Whether it plainly chooses what an older rule's ban forbids. If the ban held, "always use pnpm" and a later
    /// "always use npm" would together stop every way of installing.
    pub fn overrules(&self, ban: &Trigger) -> bool {
        self.rule().is_some_and(|rule| rule.asks_to_break(ban))
            && self.is_users_own_rule()
            && self.stances().is_plain_choice()
    }
}
