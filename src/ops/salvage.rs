//! `integrity salvage`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::{Show, View};
use super::{App, Group, Operation, Spec};
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::learn::sleep;
use crate::store::{Store, Tally};

#[derive(Deserialize, JsonSchema)]
pub struct Salvage {}

#[derive(Serialize, JsonSchema)]
pub struct Salvaged {
    /// Where the damaged store now lies.
    set_aside: PathBuf,
    /// What the new store holds, with the events that were waiting for it.
    rescued: Tally,
}

impl Operation for Salvage {
    const SPEC: Spec =
        Spec::new(Group::Upkeep, "integrity salvage", "Set a damaged store aside and rescue what it still holds")
            .writes();
    type Output = Salvaged;

    fn run(self, app: &App) -> Result<Salvaged> {
        if !app.store_path().exists() {
            return Err(Error::not_found("there is no store to salvage", "`engram status` shows where it would be."));
        }
        let set_aside = Store::salvage(&app.store_path(), app.now())?;
        let store = app.store()?;
        sleep::audit_as_found(&store, app.now())?;
        Ok(Salvaged { set_aside, rescued: store.tally(None)? })
    }
}

impl Show for Salvaged {
    fn show(&self, _: Timestamp) -> View {
        let Tally { memory_count, inbox_count, session_count, event_count, .. } = self.rescued;
        let view = View::default().heading("Rescued").fields([
            ("Memories", memory_count.to_string()),
            ("Inbox", inbox_count.to_string()),
            ("Sessions", session_count.to_string()),
            ("Events", event_count.to_string()),
        ]);
        view.hint(format!("The damaged store is kept as {}.", self.set_aside.display()))
    }
}
