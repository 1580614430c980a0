//! Erasing text wherever the store holds it. Tables are found from the schema, so that none is overlooked.

use serde_json::Value;

use super::columns::Json;
use super::memories::{MEMORIES, memory};
use super::sessions::session;
use super::{Store, Writer};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Body, Memory, Session};
use crate::text::json_strings;

/// Tables whose matching rows are blanked, reported or derived from memories. Those of any other table are deleted.
const NEVER_DELETED_FROM: &[&str] = &[
    "memories", "events", "sessions", "audit", "tellings", "scopes", "scope_aliases", "lesson_files", "postings",
    "indexed", "vectors", "marks",
];

#[derive(Default)]
pub struct Erasure {
    /// Other memories that hold some of the text.
    pub memories: Vec<Memory>,
    /// Sessions that had events blanked.
    pub sessions: Vec<Session>,
}

/// As it stands inside a JSON string.
fn escaped(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

impl Store {
    /// Every column of every table, with its declared type.
    pub(super) fn columns(&self) -> Result<Vec<(String, String, String)>> {
        let sql =
            "SELECT own.name, field.name, field.type FROM sqlite_schema AS own, pragma_table_info(own.name) AS field
            WHERE own.type = 'table'";
        self.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))
    }

    pub fn has_event_with(&self, text: &str) -> Result<bool> {
        Ok(self.number("SELECT EXISTS (SELECT 1 FROM events WHERE instr(body, ?))", [escaped(text)])? == 1)
    }
}

impl Writer<'_> {
    /// Deletes a memory, and blanks or deletes whatever holds one of the texts.
    pub fn erase(&self, purged: &Memory, texts: &[String], now: Timestamp) -> Result<Erasure> {
        let spellings: Vec<String> = texts.iter().flat_map(|text| [text.clone(), escaped(text)]).collect();
        let (spellings, purged_row) = (Json(&spellings), purged.row);
        let holds =
            |column: &str| format!("EXISTS (SELECT 1 FROM json_each(?1) AS it WHERE instr({column}, it.value))");

        // Blanked events keep their keys, so that importing their transcript again adds nothing.
        let blank = format!(
            "UPDATE events SET kind = 'erased', outcome = NULL, body = ?3
            WHERE seq IN (SELECT event FROM sources WHERE memory = ?2) OR {} RETURNING session",
            holds("body")
        );
        let blanked: Vec<i64> = self.rows(&blank, (&spellings, purged_row, Json(Body::Erased)), |row| row.get(0))?;
        self.run("DELETE FROM memories WHERE id = ?", [purged_row])?;
        self.reindex(Some(purged), None)?;
        self.delete_orphans()?;
        self.run("INSERT OR REPLACE INTO tombstones VALUES (?, ?, ?)", (purged.scope, purged.key, now))?;
        for column in ["reason", "detail"] {
            let blank = format!("UPDATE audit SET {column} = NULL WHERE memory = ?2 OR {}", holds(column));
            self.run(&blank, (&spellings, &purged.id))?;
        }
        self.erase_tellings(&[spellings.0.as_slice(), &[purged.id.to_string(), purged.id.short()]].concat())?;
        self.run("DELETE FROM traces WHERE instr(body, ?)", [&purged.id])?;
        for (table, column, kind) in self.columns()? {
            if kind == "TEXT" && !NEVER_DELETED_FROM.contains(&table.as_str()) {
                let condition = holds(&format!("\"{table}\".\"{column}\""));
                self.run(&format!("DELETE FROM \"{table}\" WHERE {condition}"), [&spellings])?;
            }
        }
        let sessions = format!("SELECT id, body FROM sessions WHERE {}", holds("body"));
        for (row, Json(mut body)) in
            self.rows(&sessions, [&spellings], |row| Ok((row.get::<_, i64>(0)?, row.get(1)?)))?
        {
            for text in json_strings(&mut body) {
                if texts.iter().any(|erased| text.contains(erased)) {
                    "[redacted]".clone_into(text);
                }
            }
            self.run("UPDATE sessions SET body = ? WHERE id = ?", (Json(body), row))?;
        }
        let others = format!("{MEMORIES} WHERE {} OR {} ORDER BY id", holds("content"), holds("body"));
        let sessions = "UPDATE sessions SET body = json_set(body, '$.purged', json('true'))
            WHERE id IN (SELECT value FROM json_each(?)) RETURNING id, body";
        Ok(Erasure {
            memories: self.rows(&others, [&spellings], memory)?,
            sessions: self.rows(sessions, [Json(blanked)], session)?,
        })
    }
}
