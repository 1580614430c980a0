//! Finds the scope behind a repository's aliases, and keeps them current as remotes and folders change.

use rusqlite::Row;

use super::columns::Json;
use super::memories::{MEMORIES, memory};
use super::{Store, Writer};
use crate::error::{Error, Result};
use crate::model::{Aliases, Memory, Scope, ScopeId};
use crate::text::{Redacted, path};

fn scope(row: &Row) -> rusqlite::Result<Scope> {
    Ok(Scope { id: row.get(0)?, name: row.get(1)?, paused: row.get(2)? })
}

/// The aliases as the store spells them. A checkout is stored only where the user has chosen its scope.
pub(super) fn spellings(aliases: &Aliases) -> [Option<String>; 5] {
    let Aliases { checkout, name, folder, path, history } = aliases;
    let all = [("checkout", checkout), ("name", name), ("folder", folder), ("path", path), ("history", history)];
    all.map(|(kind, alias)| alias.as_ref().map(|alias| format!("{kind}:{alias}")))
}

enum Resolution {
    Nothing,
    /// The user chose it, whatever the remote says.
    Chosen(Scope),
    Known(Scope),
    /// The folder has another remote now, and nobody else is in the scope that it had.
    Renamed {
        own: Scope,
        named: Option<Scope>,
    },
    /// The folder has another remote now, but other clones still use its old scope.
    Left {
        own: Scope,
        named: Option<Scope>,
    },
}

impl Store {
    /// The scope that these aliases lead to, or an empty stand-in.
    pub fn find_scope(&self, aliases: &Aliases) -> Result<Scope> {
        let unseen = |paused| Scope { id: ScopeId::UNSEEN, name: aliases.display_name(), paused };
        Ok(match self.find(aliases, self.by_alias(aliases)?)? {
            Resolution::Nothing => unseen(false),
            Resolution::Chosen(scope) | Resolution::Known(scope) => scope,
            Resolution::Renamed { own, named } => named.unwrap_or(own),
            Resolution::Left { own, named } => named.unwrap_or_else(|| unseen(own.paused)),
        })
    }

    pub fn scope(&self, id: ScopeId) -> Result<Scope> {
        let found = self.row("SELECT id, name, paused FROM scopes WHERE id = ?", [id], scope)?;
        found.ok_or_else(|| Error::not_found("the scope is no longer in the store", "Run `engram integrity verify`."))
    }

    pub fn scopes(&self) -> Result<Vec<Scope>> {
        self.rows("SELECT id, name, paused FROM scopes ORDER BY name", [], scope)
    }

    /// The folders in which a scope's repository has been seen.
    pub fn paths_of(&self, scope: ScopeId) -> Result<Vec<String>> {
        let sql = "SELECT substr(alias, 6) FROM scope_aliases WHERE scope = ? AND alias LIKE 'path:%'";
        self.rows(sql, [scope], |row| row.get(0))
    }

    pub(super) fn by_alias(&self, aliases: &Aliases) -> Result<[Option<Scope>; 5]> {
        let sql = "SELECT id, name, paused FROM scope_aliases JOIN scopes ON id = scope WHERE alias = ?";
        let [checkout, name, folder, path, history] =
            spellings(aliases).map(|alias| alias.map_or(Ok(None), |alias| self.row(sql, [alias], scope)));
        Ok([checkout?, name?, folder?, path?, history?])
    }

    fn find(&self, aliases: &Aliases, known: [Option<Scope>; 5]) -> Result<Resolution> {
        let [chosen, named, own, at_path, same_history] = known;
        if let Some(chosen) = chosen {
            return Ok(Resolution::Chosen(chosen));
        }
        let Some(own) = own else {
            return Ok(match (named.or(same_history), at_path) {
                (Some(known), _) => Resolution::Known(known),
                (None, Some(found)) if !self.is_namesake(aliases, found.id)? => Resolution::Known(found),
                _ => Resolution::Nothing,
            });
        };
        let is_same = match (&named, &aliases.name) {
            (Some(named), _) => named.id == own.id,
            // A fork, or a move to another owner or host, keeps the last part of the name.
            (None, Some(name)) => path::file_name(name) == path::file_name(&own.name),
            (None, None) => self.aliases_of(own.id, "name")? == 0,
        };
        Ok(if is_same {
            Resolution::Known(own)
        } else if self.aliases_of(own.id, "name")? == 0 || self.aliases_of(own.id, "folder")? == 1 {
            Resolution::Renamed { own, named }
        } else {
            Resolution::Left { own, named }
        })
    }

    /// Whether another repository has come to the path of `scope`, which had a different remote or history.
    fn is_namesake(&self, aliases: &Aliases, scope: ScopeId) -> Result<bool> {
        let is_repository = aliases.name.is_some() || aliases.history.is_some();
        Ok((aliases.checkout.is_some() && self.aliases_of(scope, "name")? > 0)
            || (is_repository && self.aliases_of(scope, "history")? > 0))
    }

    fn aliases_of(&self, scope: ScopeId, kind: &str) -> Result<i64> {
        self.number("SELECT count(*) FROM scope_aliases WHERE scope = ? AND alias LIKE ? || ':%'", (scope, kind))
    }
}

impl Writer<'_> {
    pub fn ensure_scope(&self, aliases: &Aliases) -> Result<Scope> {
        let known = self.by_alias(aliases)?;
        let mut scope = match self.find(aliases, known.clone())? {
            Resolution::Chosen(scope) => return Ok(scope),
            Resolution::Known(scope) => scope,
            Resolution::Nothing => self.add_scope(aliases.display_name(), false)?,
            Resolution::Renamed { own, named } => {
                // The next clone of the old remote, which may be a template, is another project.
                self.run("DELETE FROM scope_aliases WHERE scope = ? AND alias LIKE 'name:%'", [own.id])?;
                match named {
                    Some(named) => self.merge_scope(&own, named)?,
                    None => self.rename_scope(own, aliases.display_name())?,
                }
            }
            Resolution::Left { own, named } => {
                let new = named.map_or_else(|| self.add_scope(aliases.display_name(), own.paused), Ok)?;
                self.move_checkout(aliases, own.id, new.id)?;
                self.scope(new.id)?
            }
        };
        for (alias, found) in spellings(aliases).into_iter().zip(known).skip(1) {
            let Some(alias) = alias.filter(|_| found.is_none_or(|found| found.id != scope.id)) else { continue };
            self.set_alias(&alias, scope.id)?;
            if aliases.name.is_some() || self.aliases_of(scope.id, "name")? == 0 {
                scope = self.rename_scope(scope, aliases.display_name())?;
            }
        }
        if scope.paused {
            self.list_pauses()?;
        }
        Ok(scope)
    }

    /// Gives a checkout a scope of its own, with what was learned in it.
    pub fn split_scope(&self, aliases: &Aliases, name: Redacted) -> Result<Scope> {
        let old = self.ensure_scope(aliases)?;
        let new = self.add_scope(name, old.paused)?;
        self.move_checkout(aliases, old.id, new.id)?;
        self.set_alias(&format!("name:{}", new.name), new.id)?;
        self.choose_scope(aliases, new)
    }

    /// Puts all of a checkout's scope into another.
    pub fn join_scope(&self, aliases: &Aliases, into: Scope) -> Result<Scope> {
        let own = self.ensure_scope(aliases)?;
        let joined = if own.id == into.id { into } else { self.merge_scope(&own, into)? };
        self.choose_scope(aliases, joined)
    }

    fn choose_scope(&self, aliases: &Aliases, scope: Scope) -> Result<Scope> {
        if let [Some(checkout), ..] = spellings(aliases) {
            self.set_alias(&checkout, scope.id)?;
        }
        self.list_pauses().map(|()| scope)
    }

    fn set_alias(&self, alias: &str, scope: ScopeId) -> Result<()> {
        self.run("INSERT OR REPLACE INTO scope_aliases VALUES (?, ?)", (alias, scope)).map(drop)
    }

    fn add_scope(&self, name: Redacted, paused: bool) -> Result<Scope> {
        self.run("INSERT INTO scopes (name, paused) VALUES (?, ?)", (&name, paused))?;
        Ok(Scope { id: ScopeId(self.connection.last_insert_rowid()), name, paused })
    }

    fn rename_scope(&self, scope: Scope, name: Redacted) -> Result<Scope> {
        self.run("UPDATE scopes SET name = ? WHERE id = ?", (&name, scope.id))?;
        Ok(Scope { name, ..scope })
    }

    /// The result is paused if either was.
    fn merge_scope(&self, from: &Scope, into: Scope) -> Result<Scope> {
        self.move_memories(self.rows(&format!("{MEMORIES} WHERE scope = ?"), [from.id], memory)?, into.id)?;
        self.run("UPDATE sessions SET body = json_set(body, '$.scope', ?1) WHERE scope = ?2", (into.id, from.id))?;
        for (table, ..) in self.columns()?.into_iter().filter(|(_, column, _)| column == "scope") {
            self.run(&format!("UPDATE OR REPLACE {table} SET scope = ? WHERE scope = ?"), (into.id, from.id))?;
        }
        self.run("DELETE FROM scopes WHERE id = ?", [from.id])?;
        self.copy_pauses(from.id, into.id)?;
        self.delete_pauses(from.id)?;
        self.set_trusted(from.id, false)?;
        let paused = from.paused || into.paused;
        self.set_paused_row(into.id, paused)?;
        self.list_pauses().map(|()| Scope { paused, ..into })
    }

    /// Moves the sessions that ran in a checkout, and the memories that they made.
    fn move_checkout(&self, aliases: &Aliases, from: ScopeId, into: ScopeId) -> Result<()> {
        let sql = "UPDATE sessions SET scope = ?1, body = json_set(body, '$.scope', ?1)
            WHERE scope = ?2 AND body ->> 'checkout' = ?3 RETURNING id, uid";
        let moved: Vec<(i64, String)> =
            self.rows(sql, (into, from, aliases.checkout_key()), |row| Ok((row.get(0)?, row.get(1)?)))?;
        let (rows, ids): (Vec<i64>, Vec<String>) = moved.into_iter().unzip();
        let of_sessions = "scope = ?1 AND session IN (SELECT value FROM json_each(?2))";
        self.move_memories(self.rows(&format!("{MEMORIES} WHERE {of_sessions}"), (from, Json(ids)), memory)?, into)?;
        let columns = self.columns()?;
        for (table, ..) in columns.iter().filter(|(_, column, kind)| column == "session" && kind == "INTEGER") {
            if columns.iter().any(|(other, column, _)| other == table && column == "scope") {
                let sql = format!("UPDATE OR REPLACE {table} SET scope = ?3 WHERE {of_sessions}");
                self.run(&sql, (from, Json(&rows), into))?;
            }
        }
        let sql = "UPDATE audit SET scope = ?1 WHERE memory IN (SELECT uid FROM memories WHERE scope = ?1)";
        self.run(sql, [into])?;
        self.copy_pauses(from, into)?;
        // What was purged there must not come back here.
        self.run("INSERT OR IGNORE INTO tombstones SELECT ?, key, at FROM tombstones WHERE scope = ?", (into, from))
            .map(drop)
    }

    fn move_memories(&self, memories: Vec<Memory>, into: ScopeId) -> Result<()> {
        memories.into_iter().try_for_each(|memory| self.save_memory(&mut Memory { scope: into, ..memory }))
    }
}
