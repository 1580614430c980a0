//! Queries about rules, and about what has just been put to use.

use super::columns::integer;
use super::memories::{MEMORIES, memory};
use super::{Filter, Store};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Action, AuditEntry, Id, Memory, ScopeId};

const MAY_HAVE_TRIGGERS: &str = "kind IN ('preference', 'correction', 'warning')";

impl Store {
    /// Rules, in any state, whose triggers come from a reader before this version.
    pub fn rules_read_before(&self, reading: u32, limit: usize) -> Result<Vec<Memory>> {
        let sql = format!(
            "{MEMORIES} WHERE {MAY_HAVE_TRIGGERS} AND body -> '$.detail.rule' IS NOT NULL
                AND coalesce(body ->> '$.detail.rule.reading', 0) < ? LIMIT ?"
        );
        self.rows(&sql, (reading, integer(limit)), memory)
    }

    /// The live rules and corrections of one scope or of all, and the warnings that have a trigger. The newest is
    /// first.
    pub fn live_rules(&self, scope: Option<ScopeId>) -> Result<Vec<Memory>> {
        let sql = format!(
            "{MEMORIES} INDEXED BY memories_by_priority WHERE scope IN (SELECT id FROM scopes WHERE ?1 IS NULL OR id = ?1)
                AND live = 1 AND {MAY_HAVE_TRIGGERS} ORDER BY id DESC"
        );
        let mut rules = self.rows(&sql, [scope], memory)?;
        rules.retain(Memory::is_binding);
        Ok(rules)
    }

    /// The questions, in any state, that name this rule.
    pub fn disputes_about(&self, rule: &Memory) -> Result<Vec<Memory>> {
        let sql = format!(
            "{MEMORIES} WHERE scope = ?1 AND live = 0 AND kind = 'note'
                AND ?2 IN (body ->> '$.detail.dispute.rule', body ->> '$.detail.dispute.newer')"
        );
        self.rows(&sql, (rule.scope, &rule.id), memory)
    }

    /// The change that put a memory out of use, if it is.
    pub fn last_ending(&self, memory: &Memory) -> Result<Option<AuditEntry>> {
        if memory.is_live() {
            return Ok(None);
        }
        let ends_it = |entry: &AuditEntry| match entry.action {
            Action::Forget | Action::Reject | Action::Archive => entry.memory_id == memory.id,
            Action::Supersede | Action::Contradict => {
                entry.affected_ids.contains(&memory.id)
                    || (entry.memory_id == memory.id && entry.affected_ids.is_empty())
            }
            _ => false,
        };
        Ok(self.audit(&Filter::default(), Some(&memory.id))?.into_iter().find(ends_it))
    }

    /// The rules that a newer rule or a prompt has ended since then, among the last `changes`, and that are still out
    /// of use. The latest is first.
    pub fn ended_rules(&self, scope: ScopeId, since: Timestamp, changes: usize) -> Result<Vec<Memory>> {
        let sql = "SELECT coalesce(ended.value, memory) FROM audit LEFT JOIN json_each(affected) AS ended
            WHERE audit.id > (SELECT max(id) FROM audit) - ? AND at >= ? AND scope IN (?, ?)
            AND (action = 'supersede' OR action = 'archive' AND channel = 'hook') ORDER BY audit.id DESC";
        let ids: Vec<Id> = self.rows(sql, (integer(changes), since, scope, ScopeId::GLOBAL), |row| row.get(0))?;
        let mut ended: Vec<Memory> = Vec::new();
        for id in ids {
            let is_new = ended.iter().all(|rule| rule.id != id);
            ended.extend(self.remembered(&id)?.filter(|it| is_new && it.is_binding() && !it.is_live()));
        }
        Ok(ended)
    }

    /// Whether a person has typed a prompt in the session.
    pub fn has_typed_prompt(&self, session: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM events WHERE session = ? AND kind = 'prompt' AND body ->> '$.prompt.by_user' LIMIT 1";
        Ok(self.number(sql, [session])? == 1)
    }

    /// The rules, in any state, that have a file in the repository.
    pub fn rules_with_files(&self, scope: ScopeId) -> Result<Vec<Memory>> {
        let sql =
            format!("{MEMORIES} WHERE scope = ? AND {MAY_HAVE_TRIGGERS} AND body ->> '$.detail.rule.file' IS NOT NULL");
        self.rows(&sql, [scope], memory)
    }

    /// Among the last few changes, the memories that were created or put to use since then, not at the user's hand.
    pub fn newly_kept(&self, scope: ScopeId, since: Timestamp) -> Result<Vec<Id>> {
        let sql = "SELECT memory FROM audit WHERE id > (SELECT max(id) FROM audit) - 64 AND at >= ? AND scope IN (?, ?)
            AND action IN ('create', 'approve', 'revive') AND channel NOT IN ('cli', 'http') ORDER BY id";
        self.rows(sql, (since, scope, ScopeId::GLOBAL), |row| row.get(0))
    }
}
