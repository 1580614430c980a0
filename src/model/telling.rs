//! One entry of the ledger: what a hook or `think` said, exactly as it was said.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Id, Moment, Packet};
use crate::config::Timestamp;
use crate::text::Redacted;
use crate::text::tokens::Profile;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Telling {
    pub at: Timestamp,
    pub moment: Moment,
    /// All that the agent was given, with its frame. It is empty if only the user was told something, and null if it
    /// was purged or was said by a release that kept no words.
    pub words: Option<Redacted>,
    /// An estimate for all of `words`.
    pub tokens: usize,
    /// Whether it stopped a call.
    #[serde(default)]
    pub denied: bool,
    /// The command or the file that it came before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Redacted>,
    /// What the user was shown, and the agent was not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notice: Option<Redacted>,
    /// The memories in it.
    pub items: Vec<ToldItem>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ToldItem {
    pub memory_id: Id,
    pub moment: Moment,
    pub words: Option<Redacted>,
    /// Without the frame.
    pub tokens: usize,
    /// Why it was chosen.
    pub reason: Option<Redacted>,
}

impl Telling {
    /// `words` are the packet's, with whatever the reply puts around them.
    pub fn new(at: Timestamp, moment: Moment, packet: &Packet, words: &str) -> Self {
        let reason = |id: &Id| packet.candidates.iter().find(|candidate| candidate.kept && candidate.id == *id);
        let items = packet.items.iter().map(|item| ToldItem {
            memory_id: item.id.clone(),
            moment: item.moment,
            words: Some(Redacted::own_reply(&item.text)),
            tokens: item.tokens,
            reason: reason(&item.id).map(|candidate| candidate.reason.clone()),
        });
        Self {
            at,
            moment,
            words: Some(Redacted::own_reply(words)),
            tokens: Profile::Generic.estimate(words),
            denied: false,
            call: None,
            notice: None,
            items: items.collect(),
        }
    }

    pub fn with_notice(self, notice: Option<&str>) -> Self {
        Self { notice: notice.map(Redacted::own_reply), ..self }
    }

    /// Erases all text, for a purge. The time and the token count stay.
    pub fn erase_words(&mut self) {
        (self.words, self.call, self.notice) = (None, None, None);
        for item in &mut self.items {
            (item.words, item.reason) = (None, None);
        }
    }
}
