//! `init`: creates the store, for this user or for one repository.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use std::path::PathBuf;

use crate::config::Timestamp;
use crate::error::{AtPath, Error, Result};
use crate::ops::view::{Show, View};
use crate::ops::{App, Group, Operation, Spec};
use crate::store::{LockWait, Store, create_private_dir};
use crate::text::Redacted;

#[derive(Deserialize, JsonSchema)]
pub struct Init {
    /// Keep this repository's memory in its own .engram folder, which git ignores
    #[serde(default)]
    local: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Initialised {
    store: PathBuf,
    scope: Redacted,
    created: bool,
}

impl Operation for Init {
    const SPEC: Spec = Spec::new(Group::Setup, "init", "Create the store now; otherwise the first event does")
        .example("--local")
        .writes();
    type Output = Initialised;

    fn run(self, app: &App) -> Result<Initialised> {
        let path = if self.local { opt_in(app)? } else { app.store_path() };
        let created = !path.exists();
        let scope = Store::open(&path, LockWait::Command)?.write(|store| store.ensure_scope(&app.repo.aliases()))?;
        Ok(Initialised { store: path, scope: scope.name, created })
    }
}

fn opt_in(app: &App) -> Result<PathBuf> {
    // The new store would have none of the user's rules.
    app.must_be_user_under_enforce("move to a new store", "init --local")?;
    let (store, consent) = (app.repo.local_store(), app.repo.local_store_consent(&app.config));
    if app.config.store_override.is_some() {
        return Err(Error::conflict(
            "ENGRAM_DB names another store, so a local one would not be used",
            "Unset ENGRAM_DB.",
        ));
    }
    if store.exists() && !consent.exists() {
        let cause = format!("{} was not made by you here, and may have come with the repository", store.display());
        return Err(Error::conflict(cause, "Move it away first, or name it in ENGRAM_DB if you trust it."));
    }
    for (file, content) in [(store.with_file_name(".gitignore"), "/.gitignore\n/engram.sqlite3*\n"), (consent, "")] {
        if let Some(dir) = file.parent().filter(|_| !file.exists()) {
            create_private_dir(dir).and_then(|()| std::fs::write(&file, content)).at("create", &file)?;
        }
    }
    Ok(store)
}

impl Show for Initialised {
    fn show(&self, _: Timestamp) -> View {
        let store = format!("{}{}", self.store.display(), if self.created { " (new)" } else { "" });
        View::default()
            .fields([("Store", store), ("Scope", self.scope.to_string())])
            .hint("Run `engram setup all` to wire your agents.")
    }
}
