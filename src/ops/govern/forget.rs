//! `forget` and `restore`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::Result;
use crate::learn::govern;
use crate::model::{Action, Id, Memory, State};
use crate::ops::view::{Show, View, list};
use crate::ops::{App, Group, Operation, Route, Spec};

#[derive(Deserialize, JsonSchema)]
pub struct Forget {
    /// A memory's id, full or short
    id: String,
    /// Erase its text from the store for good
    #[serde(default)]
    purge: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Restore {
    /// A forgotten, archived, superseded or contradicted memory
    id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Fate {
    id: Id,
    state: State,
    forgotten: bool,
    purged: bool,
    /// Other memories that hold some of the purged text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    also_in: Vec<Id>,
}

impl From<Memory> for Fate {
    fn from(memory: Memory) -> Self {
        Self { id: memory.id, state: memory.state, forgotten: memory.forgotten, purged: false, also_in: Vec::new() }
    }
}

fn act(app: &App, id: &str, action: Action) -> Result<Fate> {
    app.write(|store| {
        let mut memory = store.memory(id)?;
        govern::act(&app.author(store, None), &mut memory, action, None).map(|()| memory.into())
    })
}

impl Operation for Forget {
    const SPEC: Spec = Spec::new(Group::Govern, "forget", "Silence a memory everywhere until it is restored")
        .example("mem_9X2KD4 --purge")
        .positional(&["id"])
        .tool("forget")
        .reserved(&["purge"])
        .writes()
        .routes(&[Route::post("memories/{id}/forget")]);
    type Output = Fate;

    fn run(self, app: &App) -> Result<Fate> {
        if !self.purge {
            return act(app, &self.id, Action::Forget);
        }
        app.caller.must_be_user("purge a memory", &format!("forget {} --purge", self.id))?;
        let store = app.store()?;
        let fate = store.write(|store| {
            let memory = store.memory(&self.id)?;
            let also_in = govern::purge(&app.author(store, None), &memory)?.into_iter().map(|other| other.id).collect();
            Ok(Fate { forgotten: true, purged: true, also_in, ..memory.into() })
        })?;
        store.scrub().map(|()| fate)
    }
}

impl Operation for Restore {
    const SPEC: Spec = Spec::new(Group::Govern, "restore", "Bring a memory back")
        .example("mem_9X2KD4")
        .positional(&["id"])
        .tool("restore")
        .writes()
        .routes(&[Route::post("memories/{id}/restore")]);
    type Output = Fate;

    fn run(self, app: &App) -> Result<Fate> {
        act(app, &self.id, Action::Restore)
    }
}

impl Show for Fate {
    fn show(&self, _: Timestamp) -> View {
        let (id, view) = (self.id.short(), View::default());
        match (self.purged, self.forgotten) {
            (true, _) if self.also_in.is_empty() => view.text(format!("{id} is erased.")),
            (true, _) => view
                .text(format!("{id} is erased."))
                .hint(format!("Some of its text is also in {}.", list(self.also_in.iter().map(Id::short)))),
            (false, true) => view.text(format!("{id} is forgotten. `engram restore {id}` brings it back.")),
            (false, false) => view.text(format!("{id} is {} again.", self.state)),
        }
    }
}
