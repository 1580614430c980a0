//! What imports, sharing, backup and reset need of the store.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::columns::{Json, integer};
use super::index::shard;
use super::{Store, Writer};
use crate::error::{AtPath, Error, Result};
use crate::model::{ScopeId, Session};
use crate::text::Redacted;

fn trust_mark(scope: ScopeId) -> String {
    format!("trusted {}", scope.0)
}

impl Store {
    /// Writes one moment of the store to a new, owner-only file. Writers are not held up.
    pub fn copy_to(&self, target: &Path) -> Result<()> {
        let folder = target.parent().unwrap_or(target);
        let draft = tempfile::NamedTempFile::new_in(folder).at("write in", folder)?;
        let not_text = || Error::invalid(format!("{} is not UTF-8", folder.display()), "Choose another folder.");
        self.run("VACUUM INTO ?", [draft.path().to_str().ok_or_else(not_text)?])?;
        // The copy comes out with a rollback journal, under which hooks would block each other's reads.
        rusqlite::Connection::open(draft.path())
            .and_then(|copy| copy.pragma_update(None, "journal_mode", "wal"))
            .map_err(|error| super::open::explain(&error, target))?;
        draft.as_file().sync_all().at("write", target)?;
        draft.persist_noclobber(target).map(drop).map_err(|failed| failed.error).at("write", target)
    }

    /// The scope's latest sessions, by an index rather than by reading them all, as a hook must.
    pub fn latest_sessions(&self, scope: ScopeId, limit: usize) -> Result<Vec<Session>> {
        let sql = "SELECT id, body FROM sessions WHERE scope = ? AND worked = ? ORDER BY started_at DESC LIMIT ?";
        let read = |worked: bool| self.rows(sql, (scope, worked, integer(limit)), super::sessions::session);
        let mut sessions = [read(true)?, read(false)?].concat();
        sessions.sort_by_key(|session| std::cmp::Reverse(session.last_at));
        Ok(sessions)
    }

    /// The files that a session edited after the event `seq`, the latest first.
    pub fn edited_files(&self, session: i64, seq: i64, limit: usize) -> Result<Vec<Redacted>> {
        let sql = "SELECT body ->> '$.edit.path' AS path FROM events INDEXED BY events_by_thread
            WHERE session = ? AND seq > ? AND kind = 'edit' GROUP BY path ORDER BY max(seq) DESC LIMIT ?";
        self.rows(sql, (session, seq, integer(limit)), |row| row.get(0))
    }

    pub fn lesson_files<T: DeserializeOwned>(&self, scope: ScopeId) -> Result<Vec<(Redacted, T)>> {
        let sql = "SELECT name, body FROM lesson_files WHERE scope = ?";
        self.rows(sql, [scope], |row| Ok((row.get(0)?, row.get::<_, Json<T>>(1)?.0)))
    }

    pub fn is_trusted(&self, scope: ScopeId) -> Result<bool> {
        Ok(self.number("SELECT value FROM marks WHERE name = ?", [trust_mark(scope)])? == 1)
    }

    /// Erases all that belongs to a scope, from the file and its log. The scope stays, paused or not.
    pub fn erase_scope(&self, scope: ScopeId) -> Result<()> {
        const MEMORIES: &str = "(SELECT id FROM memories WHERE scope = ?1)";
        const SESSIONS: &str = "(SELECT id FROM sessions WHERE scope = ?1)";
        // A session that moved between repositories has events in both.
        let events = format!("(SELECT seq FROM events WHERE scope = ?1 OR session IN {SESSIONS})");
        let by_scope = [
            format!("sources WHERE memory IN {MEMORIES} OR event IN {events}"),
            format!("links WHERE source IN {MEMORIES} OR target IN {MEMORIES}"),
            format!("vectors WHERE memory IN {MEMORIES}"),
            format!("deliveries WHERE memory IN {MEMORIES} OR session IN {SESSIONS}"),
            format!("tellings WHERE session IN {SESSIONS}"),
            format!("once WHERE session IN {SESSIONS}"),
            format!("episodes WHERE session IN {SESSIONS} OR session IN (SELECT session FROM events WHERE scope = ?1)"),
            format!("failures WHERE scope = ?1 OR session IN {SESSIONS}"),
            format!("events WHERE seq IN {events}"),
        ];
        let whole = ["memories", "sessions", "audit", "traces", "tombstones", "lesson_files", "forms", "problems"];
        self.batch("PRAGMA secure_delete = ON")?;
        self.write(|writer| {
            for rows in by_scope.into_iter().chain(whole.map(|table| format!("{table} WHERE scope = ?1"))) {
                writer.run(&format!("DELETE FROM {rows}"), [scope])?;
            }
            for table in ["cues", "postings", "indexed", "shards"] {
                let shards = [shard(scope, false), shard(scope, true)];
                writer.run(&format!("DELETE FROM {table} WHERE shard IN (?, ?)"), shards)?;
            }
            writer.set_trusted(scope, false)
        })?;
        // Pages that were freed earlier may still hold the scope's text.
        self.batch("VACUUM")?;
        self.empty_log().map(drop)
    }
}

impl Writer<'_> {
    /// For a session whose beginning was imported after hooks had recorded its end.
    pub fn save_session_start(&self, session: &Session) -> Result<()> {
        self.run("UPDATE sessions SET started_at = ? WHERE id = ?", (session.started_at, session.row)).map(drop)
    }

    pub fn save_lesson_file(&self, scope: ScopeId, name: &Redacted, state: &impl Serialize) -> Result<()> {
        self.run("INSERT OR REPLACE INTO lesson_files VALUES (?, ?, ?)", (scope, name, Json(state))).map(drop)
    }

    pub fn set_trusted(&self, scope: ScopeId, trusted: bool) -> Result<()> {
        self.run("INSERT OR REPLACE INTO marks VALUES (?, ?)", (trust_mark(scope), trusted)).map(drop)
    }
}
