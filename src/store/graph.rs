//! Links between memories, and the size of the graph.

use super::columns::integer;
use super::{Store, Writer};
use crate::error::Result;
use crate::model::{LinkKind, Memory, ScopeId, Tag};

/// A link as one of its ends sees it.
pub struct Link {
    pub other: i64,
    pub kind: LinkKind,
    /// Whether the other end is its source.
    pub is_incoming: bool,
}

impl Store {
    /// The links of the memory at `row`, to the newest memories first. Kinds from a later release are left out.
    pub fn links(&self, row: i64, limit: usize) -> Result<Vec<Link>> {
        let sql = "SELECT target, kind, 0 FROM links WHERE source = ?1
            UNION ALL SELECT source, kind, 1 FROM links WHERE target = ?1 ORDER BY 1 DESC LIMIT ?2";
        let links = self.rows(sql, (row, integer(limit)), |row| {
            let (other, is_incoming) = (row.get(0)?, row.get(2)?);
            Ok(row.get_ref(1)?.as_str()?.parse().ok().map(|kind| Link { other, kind, is_incoming }))
        })?;
        Ok(links.into_iter().flatten().collect())
    }

    /// Each tag of a scope's live memories, and how many have it.
    pub fn tag_counts(&self, scope: ScopeId) -> Result<Vec<(Tag, usize)>> {
        let sql = "SELECT tag.value, count(*) FROM memories, json_each(body, '$.tags') AS tag
            WHERE scope = ? AND live = 1 GROUP BY 1";
        self.rows(sql, [scope], |row| Ok((Tag::parse(row.get_ref(0)?.as_str()?), row.get::<_, u32>(1)? as usize)))
    }

    /// How many links start at a scope's live memories.
    pub fn link_count(&self, scope: ScopeId) -> Result<usize> {
        self.count("SELECT count(*) FROM links JOIN memories ON id = source WHERE scope = ? AND live = 1", [scope])
    }
}

impl Writer<'_> {
    pub fn add_link(&self, source: &Memory, target: &Memory, kind: LinkKind) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO links SELECT ?1, ?2, ?3 WHERE (SELECT count(*) FROM memories WHERE id IN (?1, ?2)) = 2";
        self.run(sql, (source.row, target.row, <&str>::from(kind))).map(drop)
    }
}
