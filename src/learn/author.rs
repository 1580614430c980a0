//! Every change to a memory passes through here, so that each has its audit row.

use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Action, AuditEntry, Evidence, Id, Kind, LinkKind, Memory, ScopeId, Source, State};
use crate::store::Writer;
use crate::text::Redacted;

/// Who is changing memories, and when.
pub struct Author<'a> {
    pub store: &'a Writer<'a>,
    pub source: Source,
    pub now: Timestamp,
}

impl Author<'_> {
    /// A name that the caller gives is only a label; the channel still sets what its word is worth.
    pub fn signing_as(mut self, name: Option<Redacted>) -> Self {
        self.source.actor = name.unwrap_or(self.source.actor);
        self
    }

    /// A memory that is not saved yet.
    pub(super) fn draft(&self, scope: ScopeId, kind: Kind, content: Redacted, evidence: Evidence) -> Memory {
        Memory::new(scope, kind, content, evidence, self.source.clone(), self.now)
    }

    pub(super) fn create(&self, memory: &mut Memory) -> Result<()> {
        self.store.save_memory(memory)?;
        self.audit(memory, Action::Create, None, memory.reason.clone(), Vec::new())
    }

    /// Applies the action and saves it with whatever else the caller has changed.
    pub(super) fn change(&self, memory: &mut Memory, action: Action, reason: Option<&str>) -> Result<()> {
        let before = self.transition(memory, action, reason)?;
        self.audit(memory, action, Some(before), reason.map(Into::into), Vec::new())
    }

    /// Puts `older` memories out of use in favour of `newer`, under one audit row.
    pub(super) fn displace(&self, newer: &Memory, older: &mut [Memory], action: Action) -> Result<()> {
        if older.is_empty() {
            return Ok(());
        }
        let (verb, link) = match action {
            Action::Contradict => ("contradicted by", LinkKind::Contradicts),
            Action::Merge => ("merged into", LinkKind::Supersedes),
            _ => ("superseded by", LinkKind::Supersedes),
        };
        self.store.exclusively("supersession", self.now, || {
            for memory in &mut *older {
                self.transition(memory, action, Some(&format!("{verb} {}", newer.id.short())))?;
                self.store.add_link(newer, memory, link)?;
            }
            self.audit(newer, action, Some(newer.state), None, older.iter().map(|memory| memory.id.clone()).collect())
        })
    }

    fn transition(&self, memory: &mut Memory, action: Action, reason: Option<&str>) -> Result<State> {
        let before = memory.state;
        memory.apply(action)?;
        if memory.state != before {
            memory.reason = reason.filter(|_| !memory.state.is_live()).map(Into::into);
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
        let (memory_id, actor) = (memory.id.clone(), self.source.actor.clone());
        let entry = AuditEntry {
            at: self.now,
            memory_id,
            action,
            actor,
            from_state,
            to_state: memory.state,
            reason,
            affected_ids,
        };
        self.store.add_audit(memory.scope, &entry)
    }
}
