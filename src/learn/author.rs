//! Every change to a memory passes through here, so that each has its audit row.

use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{
    Action, AuditDetail, AuditEntry, Channel, Evidence, Id, Kind, LinkKind, Memory, Reason, ScopeId, Source, State,
    Waiting,
};
use crate::store::Writer;
use crate::text::Redacted;

/// Who is changing memories, and when.
pub struct Author<'a> {
    pub store: &'a Writer<'a>,
    pub source: Source,
    pub now: Timestamp,
}

impl Author<'_> {
    /// Records the name that a caller gave for the audit trail. On the CLI and over HTTP it replaces the actor. An
    /// agent's name, or an HTTP caller's claim to be the user, is only noted beside the real actor.
    pub fn signing_as(mut self, name: Option<Redacted>) -> Self {
        let Some(name) = name.filter(|name| *name != self.source.actor) else { return self };
        let is_users = name.eq_ignore_ascii_case(Source::USER);
        match self.source.channel {
            Channel::Cli => self.source.actor = name,
            Channel::Http if !is_users => self.source.actor = name,
            _ => self.source.signed_as = Some(name),
        }
        self
    }

    /// The same author with the user as its actor, for text that the user typed to the agent that runs this hook.
    pub(super) fn as_user(&self) -> Self {
        let source = Source { actor: Source::USER.into(), via: Some(self.source.actor.clone()), ..self.source.clone() };
        Self { source, ..*self }
    }

    /// A memory that is not saved yet.
    pub(super) fn draft(&self, scope: ScopeId, kind: Kind, content: Redacted, evidence: Evidence) -> Memory {
        Memory::new(scope, kind, content, evidence, self.source.clone(), self.now)
    }

    pub(super) fn create(&self, memory: &mut Memory) -> Result<()> {
        self.store.save_memory(memory)?;
        self.audit(memory, Action::Create, None, memory.reason.as_ref().map(Into::into), Vec::new())
    }

    /// Applies the action and saves it with whatever else the caller has changed.
    pub(super) fn change(&self, memory: &mut Memory, action: Action, note: Option<&str>) -> Result<()> {
        self.change_for(memory, action, note.map(Reason::from))
    }

    /// Like [`Self::change`], but with a typed [`Reason`] that later code can match on.
    pub(super) fn change_for(&self, memory: &mut Memory, action: Action, reason: Option<Reason>) -> Result<()> {
        let is_ruling =
            memory.state == State::Raw && matches!(action, Action::Approve | Action::Reject | Action::Archive);
        let saved = if is_ruling || action == Action::Edit { self.store.memory_at(memory.row)? } else { None };
        let before = self.transition(memory, action, reason.clone())?;
        let mut entry = self.entry(memory, action, Some(before), reason.as_ref().map(Into::into));
        if let Some(saved) = saved {
            if saved.wording() != memory.wording() {
                (entry.detail.text_before, entry.detail.text_after) = (Some(saved.wording()), Some(memory.wording()));
            }
            let Memory { reason, evidence, confirmed_at, .. } = saved;
            entry.detail.waited = is_ruling.then_some(Waiting { reason, evidence, confirmed_at });
        }
        self.store.add_audit(memory.scope, &entry)
    }

    /// Puts `older` memories out of use in favour of `newer`, under one audit row.
    pub(super) fn displace(&self, newer: &Memory, older: &mut [Memory], action: Action) -> Result<()> {
        if older.is_empty() {
            return Ok(());
        }
        let (verb, link) = match action {
            Action::Contradict => ("contradicted by", LinkKind::Contradicts),
            Action::Merge => (Reason::MERGED_INTO, LinkKind::Supersedes),
            _ => ("superseded by", LinkKind::Supersedes),
        };
        self.store.exclusively("supersession", self.now, || {
            for memory in &mut *older {
                self.transition(memory, action, Some(format!("{verb} {}", newer.id.short()).into()))?;
                self.store.add_link(newer, memory, link)?;
            }
            self.audit(newer, action, Some(newer.state), None, older.iter().map(|memory| memory.id.clone()).collect())
        })
    }

    fn transition(&self, memory: &mut Memory, action: Action, reason: Option<Reason>) -> Result<State> {
        let before = memory.state;
        memory.apply(action)?;
        if memory.state != before {
            memory.reason = reason.filter(|_| !memory.state.is_live());
        }
        if matches!(action, Action::Approve | Action::Reinforce | Action::Revive | Action::Restore) {
            memory.confirmed_at = memory.confirmed_at.max(self.now);
        }
        self.store.save_memory(memory)?;
        Ok(before)
    }

    pub(super) fn audit(
        &self,
        memory: &Memory,
        action: Action,
        from_state: Option<State>,
        reason: Option<Redacted>,
        affected_ids: Vec<Id>,
    ) -> Result<()> {
        let entry = AuditEntry { affected_ids, ..self.entry(memory, action, from_state, reason) };
        self.store.add_audit(memory.scope, &entry)
    }

    fn entry(
        &self,
        memory: &Memory,
        action: Action,
        from_state: Option<State>,
        reason: Option<Redacted>,
    ) -> AuditEntry {
        let Source { channel, actor, via, signed_as, .. } = self.source.clone();
        AuditEntry {
            at: self.now,
            memory_id: memory.id.clone(),
            action,
            actor,
            channel: Some(channel),
            from_state,
            to_state: memory.state,
            reason,
            affected_ids: Vec::new(),
            detail: AuditDetail { via, signed_as, ..AuditDetail::default() },
        }
    }
}
