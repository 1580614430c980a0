//! `scopes`: where there is memory and how much, and which checkouts share it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::model::{Aliases, Scope, ScopeId};
use crate::ops::govern::unapproved_rules;
use crate::ops::view::{Show, View, list, row};
use crate::ops::{App, Group, Operation, Route, Spec, inputs};
use crate::store::{Store, Tally};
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
    const SPEC: Spec = Spec::new(Group::Govern, "scopes", "List the repositories and names that have memory")
        .routes(&[Route::get("scopes")]);
    type Output = ScopeList;

    fn run(self, app: &App) -> Result<ScopeList> {
        let store = app.reader()?;
        let current = app.scope(&store, None, None)?.id;
        let scopes = store.scopes()?.into_iter().map(|scope| {
            let mut tally = store.tally(Some(scope.id))?;
            tally.inbox_count += i64::try_from(unapproved_rules(&store, scope.id)?.len()).unwrap_or_default();
            Ok(ScopeRecord { tally, is_current: scope.id == current, paused: scope.paused, name: scope.name })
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

#[derive(Deserialize, JsonSchema)]
pub struct Split {
    /// A name for the new scope; by default this folder's path
    name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Join {
    /// A name from `engram scopes`, or a folder
    other: String,
}

impl Operation for Split {
    const SPEC: Spec =
        Spec::new(Group::Govern, "scopes split", "Give this clone a scope of its own, with what was learned in it")
            .positional(&["name"])
            .example("billing")
            .writes();
    type Output = ScopeRecord;

    fn run(self, app: &App) -> Result<ScopeRecord> {
        app.caller.must_be_user("split a scope", "scopes split")?;
        let name = inputs::name("name", self.name.as_deref())?;
        let name = name.unwrap_or_else(|| Redacted::new(&app.repo.main_root().to_string_lossy()));
        app.write(|store| {
            if store.find_scope(&Aliases::named(&name))?.id != ScopeId::UNSEEN {
                return Err(Error::conflict(format!("there is already a scope `{name}`"), "Give another name."));
            }
            ScopeRecord::current(store, store.split_scope(&app.repo.aliases(), name)?)
        })
    }
}

impl Operation for Join {
    const SPEC: Spec = Spec::new(Group::Govern, "scopes join", "Merge this repository's scope into another")
        .positional(&["other"])
        .example("../api")
        .writes();
    type Output = ScopeRecord;

    fn run(self, app: &App) -> Result<ScopeRecord> {
        app.caller.must_be_user("join two scopes", "scopes join SCOPE")?;
        app.write(|store| {
            let other = app.scope(store, Some(&self.other), None)?;
            if [ScopeId::UNSEEN, ScopeId::GLOBAL].contains(&other.id) {
                let cause = format!("`{}` is not the scope of a repository that Engram knows", self.other);
                return Err(Error::not_found(cause, "Run `engram scopes` to see them."));
            }
            ScopeRecord::current(store, store.join_scope(&app.repo.aliases(), other)?)
        })
    }
}

impl ScopeRecord {
    fn current(store: &Store, Scope { id, name, paused }: Scope) -> Result<Self> {
        Ok(Self { name, is_current: true, paused, tally: store.tally(Some(id))? })
    }
}

impl Show for ScopeRecord {
    fn show(&self, _: Timestamp) -> View {
        View::default().heading(format!("This clone is now in {}", self.name)).fields([
            ("Sessions", self.tally.session_count.to_string()),
            ("Memories", self.tally.memory_count.to_string()),
        ])
    }
}
