//! Memories. Saving one keeps its indexes in step.

use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::columns::{Json, integer};
use super::index::shelf;
use super::{Store, Writer};
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::model::{Cue, Detail, Evidence, Id, Kind, Memory, ScopeId, Session, Source, Standing, State, Tag};
use crate::text::{Fingerprint, Redacted};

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
    reason: Option<Redacted>,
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

/// What a listing is narrowed to. An empty list or a `None` allows everything.
#[derive(Debug, Clone)]
pub struct Filter {
    pub scopes: Vec<ScopeId>,
    pub kinds: Vec<Kind>,
    pub states: Vec<State>,
    /// All must be present.
    pub tags: Vec<Tag>,
    pub content_prefix: Option<Redacted>,
    pub project: Option<Redacted>,
    pub session: Option<Id>,
    pub since: Timestamp,
    pub until: Timestamp,
    /// Only forgotten memories, instead of only the others.
    pub forgotten: bool,
    pub limit: usize,
    /// How many to skip first.
    pub offset: usize,
}

impl Default for Filter {
    fn default() -> Self {
        Self {
            scopes: Vec::new(),
            kinds: Vec::new(),
            states: Vec::new(),
            tags: Vec::new(),
            content_prefix: None,
            project: None,
            session: None,
            since: Timestamp(i64::MIN),
            until: Timestamp(i64::MAX),
            forgotten: false,
            limit: usize::MAX,
            offset: 0,
        }
    }
}

impl Filter {
    pub fn in_scope(scope: ScopeId) -> Self {
        Self { scopes: vec![scope], ..Self::default() }
    }

    pub fn has_only_live_states(&self) -> bool {
        !self.states.is_empty() && self.states.iter().all(|state| state.is_live())
    }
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

    /// Nothing if it has been forgotten or purged.
    pub fn remembered(&self, id: &Id) -> Result<Option<Memory>> {
        let sql = format!("{MEMORIES} WHERE substr(uid, -6) = ? AND uid = ? AND NOT forgotten");
        self.row(&sql, (Id::tail(id.as_str()), id), memory)
    }

    /// The most lately confirmed first.
    pub fn memories(&self, filter: &Filter) -> Result<Vec<Memory>> {
        self.filtered(filter, self.few_candidates(filter)?.as_deref())
    }

    /// The rows of the filter's kinds, if it wants only memories in use and those are few.
    pub fn few_candidates(&self, filter: &Filter) -> Result<Option<Vec<i64>>> {
        /// Up to this many, sorting a kind's memories is quicker than finding them among all.
        const FEW: usize = 4000;
        if filter.forgotten || !filter.has_only_live_states() || filter.scopes.is_empty() || filter.kinds.is_empty() {
            return Ok(None);
        }
        let sql = "SELECT id FROM memories INDEXED BY memories_by_heat WHERE scope IN (SELECT value FROM json_each(?))
            AND live = 1 AND kind IN (SELECT value FROM json_each(?)) LIMIT ?";
        let rows = self.rows(sql, (Json(&filter.scopes), Json(&filter.kinds), integer(FEW + 1)), |row| row.get(0))?;
        Ok(Some(rows).filter(|rows| rows.len() <= FEW))
    }

    /// All the memories at `rows` that the filter allows, whatever its limit.
    pub fn memories_among(&self, filter: &Filter, rows: &[i64]) -> Result<Vec<Memory>> {
        self.filtered(&Filter { limit: usize::MAX, offset: 0, ..filter.clone() }, Some(rows))
    }

    fn filtered(&self, filter: &Filter, rows: Option<&[i64]>) -> Result<Vec<Memory>> {
        let within =
            |column: &str, list: &str| format!("({list} = '[]' OR {column} IN (SELECT value FROM json_each({list})))");
        // Only ids are sorted: whole rows would spill into a temporary file.
        let sql = format!(
            "{MEMORIES} WHERE id IN (SELECT id FROM memories {} AND {} AND {} AND {} AND forgotten = ?5 AND confirmed_at >= ?6 AND created_at <= ?7
               AND (?8 IS NULL OR project = ?8) AND (?9 IS NULL OR session = ?9)
               AND (?10 IS NULL OR substr(content, 1, length(?10)) = ?10 COLLATE NOCASE)
               AND NOT EXISTS (SELECT 1 FROM json_each(?11) WHERE NOT EXISTS (
                   SELECT 1 FROM cues WHERE shelf = 2 * scope + live AND cue = value AND memory = memories.id))
             ORDER BY confirmed_at DESC, id DESC LIMIT ?12 OFFSET ?13)",
            match (rows, filter.tags.is_empty()) {
                (Some(_), _) => "NOT INDEXED WHERE id IN (SELECT value FROM json_each(?1))",
                // Every row's text must be read, which is quickest in the table's own order, and before any other test.
                (None, true) if filter.content_prefix.is_some() =>
                    "NOT INDEXED WHERE ?1 IS NULL AND content >= ?10 COLLATE NOCASE AND content < (?10 || char(1114111)) COLLATE NOCASE",
                (None, true) => "WHERE ?1 IS NULL",
                // Looking every row's tags up is slow, so the first tag names the rows worth a look.
                (None, false) =>
                    "WHERE ?1 IS NULL AND +id IN (SELECT memory FROM cues WHERE shelf IN (SELECT shelf FROM shelves) AND cue = ?11 ->> 0)",
            },
            within("scope", "?2"),
            within("kind", "?3"),
            within("state", "?4"),
        );
        let Filter { scopes, kinds, states, tags, content_prefix, project, session, since, until, forgotten, .. } =
            filter;
        let cues: Vec<Fingerprint> = tags.iter().map(|tag| Cue::Tag(tag).key()).collect();
        let values = (
            rows.map(Json),
            Json(scopes),
            Json(kinds),
            Json(states),
            forgotten,
            since,
            until,
            project,
            session,
            content_prefix,
            Json(cues),
            integer(filter.limit),
            integer(filter.offset),
        );
        let mut found = self.rows(&sql, values, memory)?;
        found.sort_by_cached_key(|memory| std::cmp::Reverse((memory.confirmed_at, memory.row)));
        Ok(found)
    }

    /// Live memories of one kind, those that came up most often and most lately first.
    pub fn hottest(&self, scope: ScopeId, kind: Kind, limit: usize) -> Result<Vec<Memory>> {
        let sql = format!("{MEMORIES} WHERE scope = ? AND live = 1 AND kind = ? ORDER BY heat DESC LIMIT ?");
        self.rows(&sql, (scope, kind, integer(limit)), memory)
    }

    /// Counts no further than `limit`.
    pub fn count_live(&self, scope: ScopeId, kind: Kind, limit: usize) -> Result<usize> {
        self.count(
            "SELECT count(*) FROM (SELECT 1 FROM memories WHERE scope = ? AND live = 1 AND kind = ? LIMIT ?)",
            (scope, kind, integer(limit)),
        )
    }

    /// The hottest live memories under a cue.
    pub fn cued(&self, scope: ScopeId, cue: Cue, limit: usize) -> Result<Vec<Memory>> {
        self.cued_on(shelf(scope, true), cue, limit)
    }

    /// Whether the memory at `row` is live and under this cue.
    pub fn has_cue(&self, scope: ScopeId, cue: Cue, row: i64) -> Result<bool> {
        Ok(self.count(
            "SELECT 1 FROM cues WHERE shelf = ? AND cue = ? AND memory = ?",
            (shelf(scope, true), cue.key(), row),
        )? == 1)
    }

    /// Also those in the inbox, out of use or forgotten, which come after the live ones.
    pub fn cued_in_any_state(&self, scope: ScopeId, cue: Cue, limit: usize) -> Result<Vec<Memory>> {
        Ok([self.cued(scope, cue, limit)?, self.cued_on(shelf(scope, false), cue, limit)?].concat())
    }

    fn cued_on(&self, shelf: i64, cue: Cue, limit: usize) -> Result<Vec<Memory>> {
        // Most cues find nothing, so that answer is kept cheap. A very common one is read by its newest.
        let sql = "SELECT memory FROM cues WHERE shelf = ? AND cue = ? ORDER BY memory DESC LIMIT 128";
        let mut rows: Vec<i64> = self.rows(sql, (shelf, cue.key()), |row| row.get(0))?;
        if rows.len() > 1 {
            let sql =
                "SELECT memories.id FROM json_each(?) JOIN memories ON memories.id = value ORDER BY heat DESC LIMIT ?";
            rows = self.rows(sql, (Json(&rows), integer(limit)), |row| row.get(0))?;
        }
        rows.into_iter().filter_map(|row| self.memory_at(row).transpose()).collect()
    }

    /// Memories that say the same, in any state, the newest first.
    pub fn with_key(&self, scope: ScopeId, key: Fingerprint) -> Result<Vec<Memory>> {
        self.rows(&format!("{MEMORIES} WHERE scope = ? AND key = ? ORDER BY id DESC"), (scope, key), memory)
    }

    /// Those that rest on the session's events since it was last finished, the oldest first.
    /// What a model made of those events is not the session's own, and its outcome does not vouch for it.
    pub fn memories_from(&self, session: &Session) -> Result<Vec<Memory>> {
        let sql = format!(
            "{MEMORIES} WHERE NOT forgotten AND body ->> '$.source.channel' != 'upkeep' AND id IN (
                SELECT memory FROM events JOIN sources ON event = seq WHERE events.session = ? AND seq > ?) ORDER BY id"
        );
        self.rows(&sql, (session.row, session.settled_seq), memory)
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
        let values = (
            (memory.row != 0).then_some(memory.row),
            &memory.id,
            memory.scope,
            memory.kind,
            memory.state,
            memory.forgotten,
            memory.is_live(),
            memory.heat(),
            memory.key,
            &memory.source.session_id,
            &memory.source.project,
            memory.created_at,
            memory.confirmed_at,
            &memory.content,
            Json(Body { evidence, pinned, detail, tags, source, reason, standing }),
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
