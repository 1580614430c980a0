//! `forget` and `restore`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::Result;
use crate::learn::govern;
use crate::learn::purge::{Purged, purge};
use crate::model::{Action, Id, Memory, State};
use crate::ops::view::{Show, View, list};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::transfer::lessons::sync::FOLDER;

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
    /// Everyday commands of the memory, which stay in other events.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    kept_commands: Vec<String>,
    /// Transcripts, lesson files and copies of the store that may still hold the text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_in_files: Vec<PathBuf>,
}

impl From<Memory> for Fate {
    fn from(memory: Memory) -> Self {
        let Memory { id, state, forgotten, .. } = memory;
        Self {
            id,
            state,
            forgotten,
            purged: false,
            also_in: Vec::new(),
            kept_commands: Vec::new(),
            left_in_files: Vec::new(),
        }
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
        let (memory, purged) = store.write(|store| {
            let memory = store.memory(&self.id)?;
            purge(&app.author(store, None), &memory).map(|purged| (memory, purged))
        })?;
        store.scrub()?;
        Ok(Fate {
            forgotten: true,
            purged: true,
            left_in_files: files_left(app, &purged),
            also_in: purged.erasure.memories.into_iter().map(|other| other.id).collect(),
            kept_commands: purged.kept_commands,
            ..memory.into()
        })
    }
}

/// These are not Engram's to rewrite.
fn files_left(app: &App, purged: &Purged) -> Vec<PathBuf> {
    let store = app.store_path();
    let files_in = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut beside: Vec<PathBuf> = files_in(store.with_file_name("")).collect();
    beside.retain(|file| *file != store && file.to_string_lossy().starts_with(&*store.to_string_lossy()));
    let spooled: Vec<PathBuf> = beside.iter().cloned().flat_map(files_in).collect();
    let holds_text = |file: &PathBuf| {
        let bytes = std::fs::read(file).unwrap_or_default();
        purged.texts.iter().any(|text| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
    };
    let copies = beside.into_iter().chain(spooled).chain(files_in(app.repo.root.join(FOLDER))).filter(holds_text);
    let transcripts = purged.erasure.sessions.iter().filter_map(|session| session.transcript.as_deref());
    copies.chain(transcripts.map(PathBuf::from).filter(|file| file.exists())).collect()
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
            (true, _) => {
                let left = [
                    ("Some of its text is also in", list(self.also_in.iter().map(Id::short))),
                    (
                        "Other events still hold the commands",
                        list(self.kept_commands.iter().map(|it| format!("`{it}`"))),
                    ),
                    ("Engram does not change these files:", list(self.left_in_files.iter().map(|file| file.display()))),
                ];
                let left = left.into_iter().filter(|(_, items)| !items.is_empty());
                left.fold(view.text(format!("{id} is erased.")), |view, (what, items)| {
                    view.hint(format!("{what} {items}."))
                })
            }
            (false, true) => view.text(format!("{id} is forgotten. `engram restore {id}` brings it back.")),
            (false, false) => view.text(format!("{id} is {} again.", self.state)),
        }
    }
}
