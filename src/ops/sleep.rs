//! `sleep`: upkeep, and the work that waits for a model. A service that fails holds up none of the rest.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::embeddings::embed_waiting;
use super::progress::progress_bar;
use super::view::{Show, View, cell};
use super::{App, Group, Operation, Route, Spec};
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::learn::consolidate::{Consolidated, Models, consolidate};
use crate::learn::sleep::{self, Swept};
use crate::model::ScopeId;
use crate::store::Store;
use crate::text::count;

#[derive(Deserialize, JsonSchema)]
pub struct Sleep {
    /// A name, a folder or `global`; by default every scope
    scope: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Slept {
    #[serde(flatten)]
    swept: Swept,
    /// Memories that got a provider's vector.
    embedded: usize,
    /// Given when a model was set to work.
    consolidation: Option<Consolidated>,
    /// What a service failed to do. The next run takes it up again.
    problems: Vec<String>,
}

impl Operation for Sleep {
    const SPEC: Spec =
        Spec::new(Group::Upkeep, "sleep", "Merge duplicates, archive the stale, expire old events and free space")
            .example("--scope .")
            .tool("sleep")
            .writes()
            .routes(&[Route::post("sleep")]);
    type Output = Slept;

    fn run(self, app: &App) -> Result<Slept> {
        let store = app.store()?;
        let only =
            self.scope.as_deref().map(|name| app.scope(&store, Some(name), None)).transpose()?.map(|scope| scope.id);
        let sweep = || sleep::sleep(&store, &app.config.settings, only, app.now());
        // An agent must neither wait minutes for a tool nor spend the user's tokens.
        if app.caller.channel.is_agent() {
            return Ok(Slept { swept: sweep()?, embedded: 0, consolidation: None, problems: Vec::new() });
        }
        // The model reads old events before they expire.
        let (consolidation, mut problems) = consult(app, &store, only).unwrap_or_else(|error| (None, vec![error]));
        let swept = sweep()?;
        let embedded = embed_waiting(app, &store, None).map_err(|error| problems.push(error)).unwrap_or_default();
        Ok(Slept { swept, embedded, consolidation, problems: problems.iter().map(ToString::to_string).collect() })
    }
}

fn consult(app: &App, store: &Store, only: Option<ScopeId>) -> Result<(Option<Consolidated>, Vec<Error>)> {
    let settings = &app.config.settings.consolidation;
    let Some(model) = Models::new(&app.config)? else { return Ok((None, Vec::new())) };
    let bar = progress_bar("Consolidating", "sessions", 0);
    let (done, problems) = consolidate(store, &model, settings.token_cap, only, app.now(), |through, sessions| {
        bar.set_length(sessions as u64);
        bar.set_position(through as u64);
    })?;
    Ok((Some(done), problems))
}

impl Show for Slept {
    fn show(&self, _: Timestamp) -> View {
        let Self { swept, embedded, consolidation, problems } = self;
        let done = consolidation.as_ref();
        let read = done.map(|done| format!("{} for {}", count(done.events_read, "event"), count(done.tokens, "token")));
        let left = done.filter(|done| done.sessions_left > 0).map(|done| {
            format!("{}{}", count(done.sessions_left, "session"), if done.capped { ", at the token cap" } else { "" })
        });
        let view = View::default().fields([
            ("Merged", count(swept.merged, "duplicate")),
            ("Closed", count(swept.sessions_closed, "abandoned session")),
            ("Archived", count(swept.archived, "stale memory")),
            ("Expired", format!("{}, {}", count(swept.events_expired, "event"), count(swept.traces_expired, "trace"))),
            ("Freed", format!("{} KB", swept.bytes_freed / 1024)),
            ("Embedded", cell((*embedded > 0).then(|| count(*embedded, "memory")))),
            ("Model read", cell(read)),
            ("Proposed", cell(done.map(|done| count(done.proposed.len(), "memory")))),
            ("Left", cell(left)),
        ]);
        let view = problems.iter().fold(view, |view, problem| view.text(format!("Not done: {problem}")));
        match done.filter(|done| !done.proposed.is_empty()) {
            Some(_) => view.hint("They wait in `engram inbox`, each in the repository of its session."),
            None => view,
        }
    }

    fn is_success(&self) -> bool {
        self.problems.is_empty()
    }
}
