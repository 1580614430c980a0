//! Memories. Saving one keeps its indexes in step.

use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::columns::{Json, integer};
use super::{Store, Writer};
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::model::{Detail, Evidence, Id, Kind, Memory, Reason, ScopeId, Session, Source, Standing, Tag};
use crate::text::Fingerprint;

pub(super) const MEMORIES: &str =
    "SELECT id, uid, scope, kind, state, forgotten, key, created_at, confirmed_at, content, body FROM memories";

/// The fields that no query filters on.
#[derive(Serialize, Deserialize)]
struct Body {
    evidence: Evidence,
    pinned: bool,
    detail: Detail,
    tags: Vec<Tag>,
    source: Source,
    reason: Option<Reason>,
    standing: Standing,
}

pub(super) fn memory(row: &Row) -> rusqlite::Result<Memory> {
    let Json(Body { evidence, pinned, detail, tags, source, reason, standing }) = row.get(10)?;
    Ok(Memory {
        row: row.get(0)?,
        id: row.get(1)?,
        scope: row.get(2)?,
        kind: row.get(3)?,
        state: row.get(4)?,
        forgotten: row.get(5)?,
        key: row.get(6)?,
        created_at: row.get(7)?,
        confirmed_at: row.get(8)?,
        content: row.get(9)?,
        evidence,
        pinned,
        detail,
        tags,
        source,
        reason,
        standing,
    })
}

/// What every column but `priority` and `body` is made from.
fn indexed(memory: &Memory) -> impl PartialEq + '_ {
    let Memory { id, scope, kind, state, forgotten, key, source, created_at, confirmed_at, content, .. } = memory;
    (id, scope, kind, state, forgotten, key, &source.session_id, &source.project, created_at, confirmed_at, content)
}

impl Store {
    pub fn memory_at(&self, row: i64) -> Result<Option<Memory>> {
        self.row(&format!("{MEMORIES} WHERE id = ?"), [row], memory)
    }

    /// By its id in the full or short form.
    pub fn memory(&self, typed: &str) -> Result<Memory> {
        let mut found = self.rows(&format!("{MEMORIES} WHERE substr(uid, -6) = ?"), [Id::tail(typed)], memory)?;
        found.retain(|memory| memory.id.answers_to(typed));
        if let [first, second, ..] = &found[..] {
            return Err(Error::invalid(
                format!("`{typed}` fits both {} and {}", first.id, second.id),
                "Give the full id.",
            ));
        }
        found.pop().ok_or_else(|| {
            Error::not_found(format!("there is no memory `{typed}`"), "Run `engram memories` to see the ids.")
        })
    }

    /// The memory with this id, unless it has been forgotten or purged.
    pub fn remembered(&self, id: &Id) -> Result<Option<Memory>> {
        let sql = format!("{MEMORIES} WHERE substr(uid, -6) = ? AND uid = ? AND NOT forgotten");
        self.row(&sql, (Id::tail(id.as_str()), id), memory)
    }

    /// Live memories of one kind, those that came up most often and most lately first.
    pub fn top_memories(&self, scope: ScopeId, kind: Kind, limit: usize) -> Result<Vec<Memory>> {
        let sql = format!("{MEMORIES} WHERE scope = ? AND live = 1 AND kind = ? ORDER BY priority DESC LIMIT ?");
        self.rows(&sql, (scope, kind, integer(limit)), memory)
    }

    /// Counts no further than `limit`.
    pub fn count_live(&self, scope: ScopeId, kind: Kind, limit: usize) -> Result<usize> {
        self.count(
            "SELECT count(*) FROM (SELECT 1 FROM memories WHERE scope = ? AND live = 1 AND kind = ? LIMIT ?)",
            (scope, kind, integer(limit)),
        )
    }

    /// Memories that say the same, in any state, the newest first.
    pub fn with_key(&self, scope: ScopeId, key: Fingerprint) -> Result<Vec<Memory>> {
        self.rows(&format!("{MEMORIES} WHERE scope = ? AND key = ? ORDER BY id DESC"), (scope, key), memory)
    }

    /// The live memories with this key, whichever scope they are in.
    pub fn live_in_any_scope(&self, key: Fingerprint) -> Result<Vec<Memory>> {
        self.rows(&format!("{MEMORIES} WHERE scope IN (SELECT id FROM scopes) AND key = ? AND +live"), [key], memory)
    }

    /// The memories that rest on the session's events since it was last finished, the oldest first. Those that a model
    /// derived are left out, since the session's success is no evidence for them.
    pub fn memories_from(&self, session: &Session) -> Result<Vec<Memory>> {
        let sql = format!(
            "{MEMORIES} WHERE NOT forgotten AND body ->> '$.source.channel' != 'upkeep' AND id IN (
                SELECT memory FROM events JOIN sources ON event = seq WHERE events.session = ? AND seq > ?) ORDER BY id"
        );
        self.rows(&sql, (session.row, session.settled_seq), memory)
    }

    /// Forgotten ones too.
    pub fn lessons_in_any_state(&self, scope: ScopeId) -> Result<Vec<Memory>> {
        self.rows(&format!("{MEMORIES} WHERE scope = ? AND kind = 'lesson' ORDER BY id"), [scope], memory)
    }

    pub fn last_purge(&self, scope: ScopeId) -> Result<Option<Timestamp>> {
        self.row("SELECT at FROM tombstones WHERE scope = ? ORDER BY at DESC LIMIT 1", [scope], |row| row.get(0))
    }

    /// When a memory with this key was purged.
    pub fn tombstone(&self, scope: ScopeId, key: Fingerprint) -> Result<Option<Timestamp>> {
        self.row("SELECT at FROM tombstones WHERE scope = ? AND key = ?", (scope, key), |row| row.get(0))
    }
}

impl Writer<'_> {
    pub fn save_memory(&self, memory: &mut Memory) -> Result<()> {
        let before = if memory.row == 0 { None } else { self.memory_at(memory.row)? };
        let Memory { evidence, pinned, detail, tags, source, reason, standing, .. } = memory.clone();
        let body = Json(Body { evidence, pinned, detail, tags, source, reason, standing });
        // If no indexed column changed, as when only a counter did, update in place and avoid rewriting three indexes.
        if before.as_ref().is_some_and(|before| indexed(before) == indexed(memory)) {
            self.run("UPDATE memories SET priority = ?, body = ? WHERE id = ?", (memory.priority(), body, memory.row))?;
            return self.reindex(before.as_ref(), Some(memory));
        }
        let values = (
            (memory.row != 0).then_some(memory.row),
            &memory.id,
            memory.scope,
            memory.kind,
            memory.state,
            memory.forgotten,
            memory.is_live(),
            memory.priority(),
            memory.key,
            &memory.source.session_id,
            &memory.source.project,
            memory.created_at,
            memory.confirmed_at,
            &memory.content,
            body,
        );
        self.run("INSERT OR REPLACE INTO memories VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)?;
        memory.row = self.connection.last_insert_rowid();
        self.reindex(before.as_ref(), Some(memory))
    }

    /// Keeps these events for as long as the memory exists.
    pub fn add_sources(&self, memory: &Memory, events: &[i64]) -> Result<()> {
        events.iter().try_for_each(|event| {
            self.run("INSERT OR IGNORE INTO sources VALUES (?, ?)", (event, memory.row)).map(drop)
        })
    }
}
