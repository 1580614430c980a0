//! The audit trail: one row for every change to a memory.

use rusqlite::Row;

use super::columns::{Json, integer};
use super::{Filter, Store, Writer};
use crate::error::Result;
use crate::model::{AuditDetail, AuditEntry, Id, ScopeId};

fn entry(row: &Row) -> rusqlite::Result<AuditEntry> {
    Ok(AuditEntry {
        at: row.get(0)?,
        memory_id: row.get(1)?,
        action: row.get(2)?,
        actor: row.get(3)?,
        from_state: row.get(4)?,
        to_state: row.get(5)?,
        reason: row.get(6)?,
        affected_ids: row.get::<_, Option<Json<_>>>(7)?.map(|ids| ids.0).unwrap_or_default(),
        channel: row.get(8)?,
        detail: row.get::<_, Option<Json<_>>>(9)?.map(|detail| detail.0).unwrap_or_default(),
    })
}

impl Store {
    /// The latest first. Given a memory, the rows that name it, whatever their scope.
    pub fn audit(&self, filter: &Filter, memory: Option<&Id>) -> Result<Vec<AuditEntry>> {
        let whose = match (memory, &filter.scopes[..]) {
            (Some(_), _) => "memory = ?1 OR affected IS NOT NULL AND instr(affected, ?1)",
            (None, []) => "true",
            (None, _) => "scope IN (SELECT value FROM json_each(?2))",
        };
        let sql = format!(
            "SELECT at, memory, action, actor, from_state, to_state, reason, affected, channel, detail FROM audit
            WHERE ({whose}) AND at >= ?3 AND (?4 IS NULL AND ?5 IS NULL OR memory IN (
                SELECT uid FROM memories WHERE (?4 IS NULL OR project = ?4) AND (?5 IS NULL OR session = ?5)))
            ORDER BY id DESC LIMIT ?6 OFFSET ?7"
        );
        let Filter { scopes, since, project, session, limit, offset, .. } = filter;
        self.rows(&sql, (memory, Json(scopes), since, project, session, integer(*limit), integer(*offset)), entry)
    }

    /// Whether somebody approved or restored a memory.
    pub fn was_put_to_use(&self, memory: &Id) -> Result<bool> {
        let sql = "SELECT 1 FROM audit WHERE memory = ? AND action IN ('approve', 'restore') LIMIT 1";
        Ok(self.number(sql, [memory])? == 1)
    }
}

impl Writer<'_> {
    pub fn add_audit(&self, scope: ScopeId, entry: &AuditEntry) -> Result<()> {
        let AuditEntry { at, memory_id, action, actor, from_state, to_state, reason, affected_ids, channel, detail } =
            entry;
        let detail = (*detail != AuditDetail::default()).then_some(Json(detail));
        let affected = (!affected_ids.is_empty()).then_some(Json(affected_ids));
        let values = (at, scope, memory_id, action, actor, from_state, to_state, reason, affected, channel, detail);
        self.run("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values).map(drop)
    }
}
