//! Finds the scope behind a repository's aliases, and keeps them current as remotes and folders change.

use rusqlite::Row;

use super::{Filter, Store, Writer};
use crate::error::{Error, Result};
use crate::model::{Aliases, Scope, ScopeId};

fn scope(row: &Row) -> rusqlite::Result<Scope> {
    Ok(Scope { id: row.get(0)?, name: row.get(1)?, paused: row.get(2)? })
}

fn spellings(aliases: &Aliases) -> [Option<String>; 3] {
    let all = [("name", &aliases.name), ("folder", &aliases.folder), ("path", &aliases.path)];
    all.map(|(kind, alias)| alias.as_ref().map(|alias| format!("{kind}:{alias}")))
}

impl Store {
    /// The scope that these aliases lead to, or an empty stand-in.
    pub fn find_scope(&self, aliases: &Aliases) -> Result<Scope> {
        let found = self.choose(aliases, &self.by_alias(aliases)?)?;
        Ok(found.unwrap_or_else(|| Scope { id: ScopeId::UNSEEN, name: aliases.display_name(), paused: false }))
    }

    pub fn scope(&self, id: ScopeId) -> Result<Scope> {
        let found = self.row("SELECT id, name, paused FROM scopes WHERE id = ?", [id], scope)?;
        found.ok_or_else(|| Error::not_found("the scope is no longer in the store", "Run `engram integrity verify`."))
    }

    pub fn scopes(&self) -> Result<Vec<Scope>> {
        self.rows("SELECT id, name, paused FROM scopes ORDER BY name", [], scope)
    }

    fn by_alias(&self, aliases: &Aliases) -> Result<[Option<Scope>; 3]> {
        let sql = "SELECT id, name, paused FROM scope_aliases JOIN scopes ON id = scope WHERE alias = ?";
        let [name, folder, path] =
            spellings(aliases).map(|alias| alias.map_or(Ok(None), |alias| self.row(sql, [alias], scope)));
        Ok([name?, folder?, path?])
    }

    fn choose(&self, aliases: &Aliases, [name, folder, path]: &[Option<Scope>; 3]) -> Result<Option<Scope>> {
        if let Some(found) = name.as_ref().or(folder.as_ref()) {
            return Ok(Some(found.clone()));
        }
        // A clone of something else in the place of a deleted one is a namesake.
        match path {
            Some(found) if aliases.name.is_none() || !self.is_named(found.id)? => Ok(Some(found.clone())),
            _ => Ok(None),
        }
    }

    fn is_named(&self, scope: ScopeId) -> Result<bool> {
        Ok(self.number("SELECT count(*) FROM scope_aliases WHERE scope = ? AND alias LIKE 'name:%'", [scope])? > 0)
    }
}

impl Writer<'_> {
    pub fn ensure_scope(&self, aliases: &Aliases) -> Result<Scope> {
        let known = self.by_alias(aliases)?;
        let mut chosen = match self.choose(aliases, &known)? {
            Some(found) => found,
            None => {
                self.run("INSERT INTO scopes (name) VALUES (?)", [aliases.display_name()])?;
                Scope { id: ScopeId(self.connection.last_insert_rowid()), name: aliases.display_name(), paused: false }
            }
        };
        if let [Some(named), Some(own), _] = &known
            && named.id != own.id
            && !self.is_named(own.id)?
        {
            self.merge_scope(own.id, named.id)?;
        }
        for (alias, found) in spellings(aliases).into_iter().zip(known) {
            let Some(alias) = alias.filter(|_| found.is_none_or(|found| found.id != chosen.id)) else { continue };
            self.run("INSERT OR REPLACE INTO scope_aliases VALUES (?, ?)", (alias, chosen.id))?;
            if aliases.name.is_some() || !self.is_named(chosen.id)? {
                chosen.name = aliases.display_name();
                self.run("UPDATE scopes SET name = ? WHERE id = ?", (&chosen.name, chosen.id))?;
            }
        }
        Ok(chosen)
    }

    /// A repository that gains a remote which another clone already has brings its history along.
    fn merge_scope(&self, from: ScopeId, into: ScopeId) -> Result<()> {
        for forgotten in [false, true] {
            for mut memory in self.memories(&Filter { forgotten, ..Filter::in_scope(from) })? {
                memory.scope = into;
                self.save_memory(&mut memory)?;
            }
        }
        self.run("UPDATE sessions SET body = json_set(body, '$.scope', ?1) WHERE scope = ?2", (into, from))?;
        for table in
            ["scope_aliases", "sessions", "events", "failures", "tombstones", "lesson_files", "audit", "traces"]
        {
            self.run(&format!("UPDATE OR REPLACE {table} SET scope = ? WHERE scope = ?"), (into, from))?;
        }
        self.run("DELETE FROM scopes WHERE id = ?", [from]).map(drop)
    }

    pub fn set_paused(&self, scope: ScopeId, paused: bool) -> Result<()> {
        self.run("UPDATE scopes SET paused = ? WHERE id = ?", (paused, scope)).map(drop)
    }
}
