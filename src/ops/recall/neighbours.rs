//! `neighbours`: one memory's place in the graph.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Id, Tag};
use crate::ops::records::MemoryRecord;
use crate::ops::view::{Show, View, list, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::recall::{self, Recall};

#[derive(Deserialize, JsonSchema)]
pub struct Neighbours {
    /// A memory's id
    id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Neighbourhood {
    id: Id,
    /// Its factor on relevance, from frequency, recency, consistency of outcome and importance.
    strength: f64,
    /// The files, symbols, tests, commands and errors that it is about.
    entities: Vec<Tag>,
    /// The heaviest edge first. Hubs give none.
    neighbours: Vec<Neighbour>,
}

#[derive(Serialize, JsonSchema)]
pub struct Neighbour {
    #[serde(flatten)]
    memory: MemoryRecord,
    /// The entity that they share, or the kind of their link.
    via: String,
    /// From zero to one. Recall does not cross an edge without weight.
    weight: f64,
}

impl Operation for Neighbours {
    const SPEC: Spec =
        Spec::new(Group::Recall, "neighbours", "Show the memories that are one hop from a memory, and why")
            .example("les_7K2M9Q")
            .positional(&["id"])
            .routes(&[Route::get("memories/{id}/neighbours")]);
    type Output = Neighbourhood;

    fn run(self, app: &App) -> Result<Neighbourhood> {
        let rounded = |figure: f64| (figure * 100.0).round() / 100.0;
        let store = app.reader()?;
        let memory = store.memory(&self.id)?;
        let mut found = Recall::new(&store, memory.scope, None, &app.config.settings, app.now()).neighbours(&memory)?;
        found.retain(|it| it.memory.is_live() || !app.caller.channel.is_agent());
        let shown =
            |it: recall::Neighbour| Neighbour { memory: it.memory.into(), via: it.via, weight: rounded(it.weight) };
        Ok(Neighbourhood {
            strength: rounded(recall::strength(&memory, app.now())),
            entities: memory.tags.into_iter().filter(|tag| tag.entity().is_some()).collect(),
            id: memory.id,
            neighbours: found.into_iter().map(shown).collect(),
        })
    }
}

impl Show for Neighbourhood {
    fn show(&self, _: Timestamp) -> View {
        let rows = self.neighbours.iter().map(|it| row![it.memory.id.short(), it.via, it.weight, it.memory.summary()]);
        let about =
            [("Memory", self.id.short()), ("Strength", self.strength.to_string()), ("About", list(&self.entities))];
        let view = View::default().fields(about).table(&["Neighbour", "Through", "Weight", "Content"], rows);
        if self.neighbours.is_empty() { view.text("It has no neighbours.") } else { view }
    }
}
