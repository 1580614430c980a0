//! Queries about rules, and about what has just been put to use.

use super::Store;
use super::columns::integer;
use super::memories::{MEMORIES, memory};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Id, Memory, ScopeId};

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

    /// The live rules and corrections of one scope or of all, and the warnings that have a trigger. The newest is first.
    pub fn live_rules(&self, scope: Option<ScopeId>) -> Result<Vec<Memory>> {
        let sql = format!(
            "{MEMORIES} WHERE (?1 IS NULL OR scope = ?1) AND live = 1 AND {MAY_HAVE_TRIGGERS} ORDER BY id DESC"
        );
        let mut rules = self.rows(&sql, [scope], memory)?;
        rules.retain(|it| it.is_standing_rule() || it.rule().is_some_and(|rule| !rule.triggers.is_empty()));
        Ok(rules)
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
