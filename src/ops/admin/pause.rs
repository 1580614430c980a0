//! `pause` and `resume`: turn the hooks off and on for one repository.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::Result;
use crate::ops::view::{Show, View};
use crate::ops::{App, Group, Operation, Spec};
use crate::text::Redacted;

#[derive(Deserialize, JsonSchema)]
pub struct Pause {
    /// A name or a folder; by default this repository
    scope: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Resume(Pause);

#[derive(Serialize, JsonSchema)]
pub struct Paused {
    scope: Redacted,
    paused: bool,
}

impl Operation for Pause {
    const SPEC: Spec = Spec::new(Group::Setup, "pause", "Stop recording and speaking in this repository").writes();
    type Output = Paused;

    fn run(self, app: &App) -> Result<Paused> {
        app.must_be_user_under_enforce("pause Engram", "pause")?;
        self.set(app, true)
    }
}

impl Operation for Resume {
    const SPEC: Spec = Spec::new(Group::Setup, "resume", "Undo `pause`").writes();
    type Output = Paused;

    fn run(self, app: &App) -> Result<Paused> {
        self.0.set(app, false)
    }
}

impl Pause {
    fn set(&self, app: &App, paused: bool) -> Result<Paused> {
        app.write(|store| {
            let scope = store.ensure_scope(&app.aliases(self.scope.as_deref())?)?;
            store.set_paused(scope.id, paused, app.now())?;
            Ok(Paused { scope: scope.name, paused })
        })
    }
}

impl Show for Paused {
    fn show(&self, _: Timestamp) -> View {
        let state = if self.paused { "paused: hooks record nothing and say nothing" } else { "running" };
        View::default().text(format!("Engram in {} is {state}.", self.scope))
    }
}
