//! `forget` and `restore`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agents::history::files_below;
use crate::config::Timestamp;
use crate::error::Result;
use crate::learn::govern;
use crate::learn::purge::{Purged, purge};
use crate::model::{Action, Id, Memory, State};
use crate::ops::view::{Show, View, list};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::repo::{Repo, instructions};
use crate::setup::promoted::{self, Line};
use crate::text::path;
use crate::transfer::promoted::{OutdatedLine, notice};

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
    /// Instruction files from which its promoted line was taken out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    removed_from_files: Vec<PathBuf>,
    /// Transcripts, shared files, backups and copies of the store that may still hold the text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_in_files: Vec<PathBuf>,
    /// The promoted lines that still say it; `promote --update` takes them out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    outdated: Vec<OutdatedLine>,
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
            removed_from_files: Vec::new(),
            left_in_files: Vec::new(),
            outdated: Vec::new(),
        }
    }
}

fn act(app: &App, id: &str, action: Action) -> Result<Fate> {
    app.write(|store| {
        let mut memory = store.memory(id)?;
        govern::act(&app.author(store, None), &mut memory, action, None)?;
        Ok(Fate { outdated: app.outdated_lines(store, &memory)?, ..memory.into() })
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
        let seen = store.paths_of(memory.scope)?.into_iter().map(PathBuf::from).filter(|root| root.is_dir());
        let repos = seen.map(|root| Repo::around(&root)).chain([app.repo.clone()]);
        let in_projects: BTreeSet<PathBuf> = repos.flat_map(|repo| written_to(&repo)).collect();
        let removed_from_files = in_projects.iter().filter(|file| unpromote(file, &memory.id)).cloned().collect();
        Ok(Fate {
            forgotten: true,
            purged: true,
            removed_from_files,
            left_in_files: files_left(app, &purged, &memory.id, in_projects),
            also_in: purged.erasure.memories.into_iter().map(|other| other.id).collect(),
            kept_commands: purged.kept_commands,
            ..memory.into()
        })
    }
}

/// The files of a work tree that `sync` or `promote` may have written to.
fn written_to(repo: &Repo) -> Vec<PathBuf> {
    let mut prose = repo.tracked_files().unwrap_or_default();
    prose.retain(|file| path::is_prose(file) || file.ends_with(".mdc"));
    let named = prose.iter().map(String::as_str).chain(instructions::FILES).map(|file| repo.root.join(file));
    let shared =
        files_below(&repo.root.join(".engram")).into_iter().filter(|file| file.extension() == Some("md".as_ref()));
    named.chain(shared).filter_map(|file| file.canonicalize().ok()).collect()
}

/// Takes a memory's line out of a file's promoted section, with no backup. A file that cannot be changed is named later.
fn unpromote(file: &Path, id: &Id) -> bool {
    let id = id.short();
    instructions::read(file).is_some_and(|text| promoted::lines_in(&text).any(|line| line.id == id))
        && promoted::plan(file, &[Line { id, text: None }])
            .is_ok_and(|change| change.is_needed() && change.write().is_ok())
}

/// The files that still hold the text. They are the user's, the team's or an agent's, so Engram only names them.
fn files_left(app: &App, purged: &Purged, id: &Id, in_projects: BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let store = app.store_path();
    let beside = store.with_file_name("").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let beside = beside.filter(|file| *file != store && file.to_string_lossy().starts_with(&*store.to_string_lossy()));
    let own = beside.chain([app.config.data_dir.join("backups")]).flat_map(|place| files_below(&place));
    let holds_text = |file: &PathBuf| {
        let bytes = std::fs::read(file).unwrap_or_default();
        let promoted = format!("<!-- {} -->", id.short());
        purged.texts.iter().chain([&promoted]).any(|text| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
    };
    let copies = own.chain(in_projects).filter(holds_text);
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
                    ("Its line was taken out of", list(self.removed_from_files.iter().map(|file| file.display()))),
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
            (false, true) => {
                let view = view.text(format!("{id} is forgotten. `engram restore {id}` brings it back."));
                notice(&self.outdated).iter().fold(view, View::hint)
            }
            (false, false) => view.text(format!("{id} is {} again.", self.state)),
        }
    }
}
