//! One row of the audit trail: who changed a memory, through which channel, and from what to what.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, Channel, Evidence, Id, Reason, State};
use crate::config::Timestamp;
use crate::text::Redacted;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct AuditEntry {
    pub at: Timestamp,
    pub memory_id: Id,
    pub action: Action,
    pub actor: Redacted,
    /// Null in rows from schema 1.
    pub channel: Option<Channel>,
    pub from_state: Option<State>,
    pub to_state: State,
    pub reason: Option<Redacted>,
    /// The other memories that the same act changed.
    pub affected_ids: Vec<Id>,
    #[serde(flatten)]
    pub detail: AuditDetail,
}

/// What only some rows have. A purge erases it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AuditDetail {
    /// The agent that the user typed it to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<Redacted>,
    /// A name that the caller gave itself, and that nothing vouches for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signed_as: Option<Redacted>,
    /// The text that an edit replaced: a lesson's fix, or any other memory's content.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text_before: Option<Redacted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text_after: Option<Redacted>,
    /// How it stood in the inbox, which is what undoing a ruling brings back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waited: Option<Waiting>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Waiting {
    #[schemars(with = "Option<String>")]
    pub reason: Option<Reason>,
    pub evidence: Evidence,
    pub confirmed_at: Timestamp,
}

impl AuditEntry {
    /// Who acted, and how, in words.
    pub fn by(&self) -> String {
        let channel = self.channel.map(|channel| match (channel, &self.detail.via) {
            (_, Some(agent)) => format!(", in a prompt to {agent}"),
            (Channel::Hook, _) => ", seen by a hook".to_owned(),
            (Channel::Cli, _) => ", in a terminal".to_owned(),
            (Channel::AgentShell, _) => ", from its shell".to_owned(),
            (Channel::Mcp, _) => ", over MCP".to_owned(),
            (Channel::Http, _) => ", in the inspector or the API".to_owned(),
            (Channel::Upkeep, _) => ", in upkeep".to_owned(),
        });
        let signature = self.detail.signed_as.as_ref().map(|name| format!(", signing as \"{name}\""));
        format!("{}{}{}", self.actor, channel.unwrap_or_default(), signature.unwrap_or_default())
    }
}
