//! `scopes`: where there is memory, and how much.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::Result;
use crate::ops::view::{Show, View, list, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::store::Tally;
use crate::text::Redacted;

#[derive(Deserialize, JsonSchema)]
pub struct Scopes {}

#[derive(Serialize, JsonSchema)]
pub struct ScopeList {
    scopes: Vec<ScopeRecord>,
}

#[derive(Serialize, JsonSchema)]
pub struct ScopeRecord {
    name: Redacted,
    is_current: bool,
    paused: bool,
    #[serde(flatten)]
    tally: Tally,
}

impl Operation for Scopes {
    const SPEC: Spec = Spec::new(Group::Work, "scopes", "List the repositories and names that have memory")
        .routes(&[Route::get("scopes")]);
    type Output = ScopeList;

    fn run(self, app: &App) -> Result<ScopeList> {
        let store = app.reader()?;
        let current = app.scope(&store, None, None)?.id;
        let scopes = store.scopes()?.into_iter().map(|scope| {
            Ok(ScopeRecord {
                tally: store.tally(Some(scope.id))?,
                is_current: scope.id == current,
                paused: scope.paused,
                name: scope.name,
            })
        });
        Ok(ScopeList { scopes: scopes.collect::<Result<_>>()? })
    }
}

impl Show for ScopeList {
    fn show(&self, _: Timestamp) -> View {
        let rows = self.scopes.iter().map(|ScopeRecord { name, is_current, paused, tally }| {
            let marks =
                [(*is_current, "here"), (*paused, "paused")].into_iter().filter(|(is, _)| *is).map(|(_, mark)| mark);
            row![name, tally.session_count, tally.lesson_count, tally.memory_count, tally.inbox_count, list(marks)]
        });
        View::default().table(&["Scope", "Sessions", "Lessons", "Memories", "Inbox", ""], rows)
    }
}
