//! `backup` and `reset`: all of the store, or all of one scope.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::{AtPath, Error, Result};
use crate::model::ScopeId;
use crate::ops::operation::Operation;
use crate::ops::view::{Show, View};
use crate::ops::{App, Group, Spec};
use crate::store::Tally;
use crate::text::Redacted;

#[derive(Deserialize, JsonSchema)]
pub struct Backup {
    /// The file to make; it must not exist yet
    file: String,
}

#[derive(Serialize, JsonSchema)]
pub struct BackedUp {
    file: String,
    bytes: u64,
}

impl Operation for Backup {
    const SPEC: Spec = Spec::new(Group::Transfer, "backup", "Copy the store to a file, even while hooks write to it")
        .positional(&["file"])
        .example("~/engram-backup.sqlite3");
    type Output = BackedUp;

    fn run(self, app: &App) -> Result<BackedUp> {
        let target = app.config.cwd.join(&self.file);
        if !app.store_path().exists() {
            let cause = format!("there is no store at {} yet", app.store_path().display());
            return Err(Error::not_found(cause, "There is nothing to back up until Engram has recorded something."));
        }
        if target.symlink_metadata().is_ok() {
            return Err(Error::conflict(
                format!("{} already exists", self.file),
                "Choose another name, or move it away.",
            ));
        }
        app.reader()?.copy_to(&target)?;
        Ok(BackedUp { bytes: target.metadata().at("read", &target)?.len(), file: self.file })
    }
}

impl Show for BackedUp {
    fn show(&self, _: Timestamp) -> View {
        View::default().text(format!("Copied the store to {} ({} KB).", self.file, self.bytes / 1024))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Reset {
    /// The scope to erase: a name, a folder (`.` for this repository) or `global`
    scope: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Erased {
    scope: Redacted,
    /// What it held.
    erased: Tally,
}

impl Operation for Reset {
    const SPEC: Spec = Spec::new(Group::Transfer, "reset", "Erase one scope's memories, sessions and history for good")
        .example("--scope .")
        .writes();
    type Output = Erased;

    fn run(self, app: &App) -> Result<Erased> {
        app.caller.must_be_user("erase a scope", "reset --scope SCOPE")?;
        let store = app.store()?;
        let scope = app.scope(&store, Some(&self.scope), None)?;
        if scope.id == ScopeId::UNSEEN {
            return Err(Error::not_found(
                format!("there is no scope `{}`", self.scope),
                "Run `engram scopes` to see them.",
            ));
        }
        let erased = store.tally(Some(scope.id))?;
        store.erase_scope(scope.id)?;
        Ok(Erased { scope: scope.name, erased })
    }
}

impl Show for Erased {
    fn show(&self, _: Timestamp) -> View {
        let Tally { memory_count, inbox_count, session_count, event_count, .. } = self.erased;
        View::default().heading(format!("Erased {}", self.scope)).fields([
            ("Memories", memory_count.to_string()),
            ("Inbox", inbox_count.to_string()),
            ("Sessions", session_count.to_string()),
            ("Events", event_count.to_string()),
        ])
    }
}
