//! Listing the memories that a filter allows.

use super::Store;
use super::columns::{Json, integer};
use super::memories::{MEMORIES, memory};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Cue, Id, Kind, Memory, ScopeId, State, Tag};
use crate::text::{Fingerprint, Redacted};

/// The first eight characters are in the index, which spares reading most rows.
const HAS_PREFIX: &str =
    "substr(content, 1, 8) COLLATE NOCASE BETWEEN substr(?10, 1, 8) AND substr(?10, 1, 8) || char(1114111)
    AND substr(content, 1, length(?10)) = ?10 COLLATE NOCASE";
const MAY_HAVE_TAGS: &str =
    "+id IN (SELECT memory FROM cues WHERE shard IN (SELECT shard FROM shards) AND cue = ?11 ->> 0)";
const HAS_TAGS: &str = "NOT EXISTS (SELECT 1 FROM json_each(?11) WHERE NOT EXISTS (
    SELECT 1 FROM cues WHERE shard = 2 * scope + live AND cue = value AND memory = memories.id))";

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
        let sql =
            "SELECT id FROM memories INDEXED BY memories_by_priority WHERE scope IN (SELECT value FROM json_each(?))
            AND live = 1 AND kind IN (SELECT value FROM json_each(?)) LIMIT ?";
        let rows = self.rows(sql, (Json(&filter.scopes), Json(&filter.kinds), integer(FEW + 1)), |row| row.get(0))?;
        Ok(Some(rows).filter(|rows| rows.len() <= FEW))
    }

    /// All the memories at `rows` that the filter allows, whatever its limit.
    pub fn memories_among(&self, filter: &Filter, rows: &[i64]) -> Result<Vec<Memory>> {
        self.filtered(&Filter { limit: usize::MAX, offset: 0, ..filter.clone() }, Some(rows))
    }

    fn filtered(&self, filter: &Filter, rows: Option<&[i64]>) -> Result<Vec<Memory>> {
        let Filter { scopes, kinds, states, tags, content_prefix, project, session, since, until, forgotten, .. } =
            filter;
        // Even a test that is skipped costs something on each of 100,000 rows, so only those that apply are made.
        let tests = [
            (rows.is_some(), "id IN (SELECT value FROM json_each(?1))"),
            (*forgotten, "forgotten"),
            (!kinds.is_empty(), "+kind IN (SELECT value FROM json_each(?3))"),
            (session.is_some(), "session = ?9"),
            (project.is_some(), "project = ?8"),
            (content_prefix.is_some(), HAS_PREFIX),
            // Looking every row's tags up is slow, so the first tag names the rows worth a look.
            (!tags.is_empty() && rows.is_none(), MAY_HAVE_TAGS),
            (!states.is_empty(), "state IN (SELECT value FROM json_each(?4))"),
            (scopes.len() == 1, "+scope = ?2 ->> 0"),
            (scopes.len() > 1, "+scope IN (SELECT value FROM json_each(?2))"),
            (!tags.is_empty(), HAS_TAGS),
        ];
        let tests: String =
            tests.iter().filter(|(applies, _)| *applies).flat_map(|(_, test)| [test, " AND "]).collect();
        let index = if rows.is_some() { "NOT INDEXED" } else { "INDEXED BY memories_by_time" };
        // Only ids are sorted: whole rows would spill into a temporary file.
        let sql = format!(
            "{MEMORIES} WHERE id IN (SELECT id FROM memories {index}
                WHERE {tests} forgotten = ?5 AND confirmed_at >= ?6 AND created_at <= ?7
                ORDER BY confirmed_at DESC, id DESC LIMIT ?12 OFFSET ?13)"
        );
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
}
