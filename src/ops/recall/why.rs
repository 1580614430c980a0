//! `why`: what came of each failure, and why Engram says nothing about it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Cue, Id, Lesson, Memory, NoLesson};
use crate::ops::inputs::{More, Paging};
use crate::ops::view::{Show, View, cell, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::recall;
use crate::repo::{Repo, named};
use crate::store::{Filter, Recurrence, Store};
use crate::text::{Fingerprint, Redacted, path};

const CARDS_PER_ERROR: usize = 4;

#[derive(Deserialize, JsonSchema)]
pub struct Why {
    /// Part of an error or of its command; by default the latest failures
    text: Option<String>,
    /// Only errors that point at this file
    file: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Explained {
    failures: Vec<ExplainedFailure>,
    #[serde(flatten)]
    more: More,
}

#[derive(Serialize, JsonSchema)]
pub struct ExplainedFailure {
    error: Redacted,
    command: Redacted,
    sessions: u32,
    last_at: Timestamp,
    /// The session that last met it.
    session_id: Id,
    lesson_id: Option<Id>,
    /// Why its last sighting taught nothing, if it has no lesson.
    no_lesson: Option<NoLesson>,
    explanation: String,
}

impl Operation for Why {
    const SPEC: Spec = Spec::new(Group::Recall, "why", "Say what came of a failure, or why it taught nothing")
        .positional(&["text"])
        .example("\"unknown flag\"")
        .routes(&[Route::get("failures")]);
    type Output = Explained;

    fn run(self, app: &App) -> Result<Explained> {
        let store = app.reader()?;
        let filter = self.paging.filter(app, &store, 20)?;
        let mut failures = Vec::new();
        let work_tree = filter.scopes.first().and_then(|scope| app.work_tree(&store, None, *scope));
        let only = self.file.as_deref().map(|file| self.sightings_in(app, &store, &filter, file)).transpose()?;
        let found = store.failures_with(&filter, self.text.as_deref().unwrap_or_default(), only.as_deref())?;
        let (found, more) = More::cut(found, &filter);
        for (Recurrence { identity, shape, line, command, sessions, last_at }, why, session_id) in found {
            let mut cards = Vec::new();
            for scope in &filter.scopes {
                cards.extend(store.cued_in_any_state(*scope, &[identity, shape].map(Cue::Error), CARDS_PER_ERROR)?);
            }
            // A lesson about `cd` has the shape of every missing path, so one about this very error comes first.
            let has_it = |lesson: &Lesson| lesson.cases.iter().any(|case| case.error.identity() == identity);
            let lessons = cards.iter().filter_map(|card| Some((card, card.lesson()?)));
            let card = lessons.max_by_key(|(card, lesson)| (card.is_live(), has_it(lesson))).map(|(card, _)| card);
            let no_lesson = card.is_none().then(|| why.unwrap_or(NoLesson::NotOvercome));
            let explanation = match no_lesson {
                Some(why) => format!("No lesson: {}.", why.explanation()),
                None => card.map(|card| standing(card, work_tree.as_ref())).unwrap_or_default(),
            };
            let lesson_id = card.map(|card| card.id.clone());
            failures.push(ExplainedFailure {
                error: line,
                command,
                sessions,
                last_at,
                session_id,
                lesson_id,
                no_lesson,
                explanation,
            });
        }
        Ok(Explained { failures, more })
    }
}

impl Why {
    /// The failures that `fragility` counts for the file. If it lists none by that path, a longer or shorter one will do.
    fn sightings_in(&self, app: &App, store: &Store, filter: &Filter, file: &str) -> Result<Vec<(Fingerprint, i64)>> {
        let mut files = recall::fragile_files(store, filter, self.paging.work_tree(app, store)?.as_ref(), app.now())?;
        let is_listed = files.iter().any(|it| *it.file == *file);
        files.retain(|it| if is_listed { *it.file == *file } else { path::same_file(&it.file, file) });
        Ok(files.into_iter().flat_map(|it| it.sightings).collect())
    }
}

fn standing(card: &Memory, work_tree: Option<&Repo>) -> String {
    let missing = card.lesson().zip(work_tree).and_then(|(lesson, repo)| named::missing(lesson, &repo.root));
    match &card.reason {
        _ if card.forgotten => "Its lesson was forgotten.".to_owned(),
        Some(reason) if !card.is_live() => format!("Its lesson is not in use: {reason}."),
        _ if !card.is_live() => format!("Its lesson is {}.", card.state),
        _ if let Some(name) = missing => format!("Its lesson is not told, since the work tree no longer has {name}."),
        _ if card.may_be_told_ahead() => "Its lesson is told ahead when likely to help.".to_owned(),
        _ => "Its lesson waits for the error to happen again.".to_owned(),
    }
}

impl Show for Explained {
    fn show(&self, now: Timestamp) -> View {
        let rows = self.failures.iter().map(|failure| {
            let id = cell(failure.lesson_id.as_ref().map(Id::short));
            row![failure.last_at.age(now), failure.command, failure.error, failure.explanation, id]
        });
        View::default()
            .table(&["Last", "Command", "Error", "What came of it", "Lesson"], rows)
            .or_empty("No such failure was seen here.")
    }
}
