//! `search`, `lessons` and `fragility`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Channel, Kind, Memory, State};
use crate::ops::inputs::{self, More, Paging};
use crate::ops::records::{LessonRecord, MemoryRecord};
use crate::ops::view::{Show, View, cell, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::recall::{self, FragileFile};
use crate::store::Filter;
use crate::text::path;

const DEEPEST_RESULT: usize = 1000;

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    /// Words, names or an error line
    query: Option<String>,
    /// Only memories with all of these tags
    #[serde(default)]
    tags: Vec<String>,
    /// Only memories that start with this
    content_prefix: Option<String>,
    /// Only this kind
    kind: Option<Kind>,
    /// Only from this date or time on
    since: Option<String>,
    /// Only up to this date or time
    until: Option<String>,
    /// Also the inbox and what is out of use
    #[serde(default)]
    all: bool,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    /// Best first.
    results: Vec<Found>,
    #[serde(flatten)]
    more: More,
    /// Why it went by words alone, although an embedding provider is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    fallback: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    #[serde(flatten)]
    memory: MemoryRecord,
    score: f64,
    /// Who said it, where and when.
    citation: String,
}

impl Operation for Search {
    const SPEC: Spec = Spec::new(Group::Recall, "search", "Search the memories in use")
        .example("\"connection refused\" --days 30")
        .positional(&["query"])
        .tool("search")
        .core(&["query", "scope", "limit"])
        .reserved(&["all"])
        .routes(&[Route::get("search").opening(&["all"])]);
    type Output = Results;

    fn run(self, app: &App) -> Result<Results> {
        let store = app.reader()?;
        let listing = self.paging.filter(app, &store, 10)?;
        let filter = Filter {
            kinds: self.kind.into_iter().collect(),
            states: if self.all { Vec::new() } else { State::LIVE.to_vec() },
            tags: inputs::tags(&self.tags)?,
            content_prefix: self.content_prefix.map(Into::into),
            since: inputs::time(self.since.as_deref(), "00:00:00")?
                .map_or(listing.since, |since| since.max(listing.since)),
            until: inputs::time(self.until.as_deref(), "23:59:59.999")?.unwrap_or(listing.until),
            ..listing
        };
        let query = self.query.as_deref();
        let meaning = app.meaning(&store, &store.scopes_of(&filter)?, query.unwrap_or_default())?;
        // A ranking cannot start in the middle, so a page costs as much as all those before it.
        let depth = filter.offset.saturating_add(filter.limit).min(filter.limit.max(DEEPEST_RESULT));
        let ranked = recall::search(&store, query, &Filter { offset: 0, limit: depth, ..filter.clone() }, &meaning)?;
        let (found, more) = More::cut(ranked.into_iter().skip(filter.offset).collect(), &filter);
        let found = found.into_iter().map(|(memory, score)| Found {
            citation: memory.citation(),
            score: (score * 1000.0).round() / 1000.0,
            memory: memory.into(),
        });
        Ok(Results { results: found.collect(), more, fallback: meaning.fallback.as_ref().map(ToString::to_string) })
    }
}

impl Show for Results {
    fn show(&self, _: Timestamp) -> View {
        let rows = self
            .results
            .iter()
            .map(|found| row![found.memory.id.short(), found.memory.kind, found.memory.summary(), found.citation]);
        let view = View::default()
            .table(&["Id", "Kind", "Content", "Source"], rows)
            .or_empty("Nothing found. `--all` also searches the inbox and the archive.");
        self.fallback.iter().fold(view, View::hint)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Lessons {
    /// Only this state; by default all but the archived and superseded, and for an agent only those in use
    state: Option<State>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct LessonList {
    lessons: Vec<LessonRecord>,
    #[serde(flatten)]
    more: More,
}

impl Operation for Lessons {
    const SPEC: Spec = Spec::new(Group::Recall, "lessons", "List Lesson Cards")
        .example("--days 7")
        .tool("lessons")
        .routes(&[Route::get("lessons")]);
    type Output = LessonList;

    fn run(self, app: &App) -> Result<LessonList> {
        let store = app.reader()?;
        let unsettled: &[State] = if app.caller.channel.is_agent() { &[] } else { &[State::Raw, State::Contradicted] };
        let states = self.state.map_or([&State::LIVE, unsettled].concat(), |state| vec![state]);
        let limit = if app.caller.channel == Channel::Cli { usize::MAX } else { 100 };
        let filter = Filter { kinds: vec![Kind::Lesson], states, ..self.paging.filter(app, &store, limit)? };
        let (lessons, more) = More::cut(store.memories(&filter)?, &filter);
        let work_tree = filter.scopes.first().and_then(|scope| app.work_tree(&store, None, *scope));
        let record = |card: Memory| {
            let stale = work_tree.as_ref().is_some_and(|repo| crate::repo::named::is_stale(&card, &repo.root));
            LessonRecord::of(card).map(|record| LessonRecord { stale, ..record })
        };
        Ok(LessonList { lessons: lessons.into_iter().filter_map(record).collect(), more })
    }
}

impl Show for LessonList {
    fn show(&self, _: Timestamp) -> View {
        if self.lessons.is_empty() {
            return View::default().text("No lessons yet. One is made when a command fails, is fixed and then passes; `engram import` learns from past sessions.");
        }
        let mut lessons: Vec<&LessonRecord> = self.lessons.iter().collect();
        lessons.sort_by(|a, b| b.state.is_live().cmp(&a.state.is_live()).then(b.value.total_cmp(&a.value)));
        let row = |lesson: &&LessonRecord| {
            let marks = Some(lesson.marks()).filter(|marks| !marks.is_empty()).map(|marks| format!("[{marks}] "));
            row![lesson.id.short(), lesson.sessions, format!("{}{}", cell(marks), lesson.line())]
        };
        let (waiting, others): (Vec<_>, Vec<_>) = lessons.into_iter().partition(|lesson| lesson.waits_for_its_error);
        let mut view = View::default().table(&["Id", "Sessions", "Lesson"], others.iter().map(row)).one_line_each();
        if !waiting.is_empty() {
            view = view.table(&["Id", "Sessions", "Told only when its error comes again"], waiting.iter().map(row));
            view = view.one_line_each();
        }
        view.hint("`engram memory ID` has a lesson's whole story.")
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Fragility {
    /// Only these files or folders
    #[serde(default)]
    files: Vec<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct FragileFiles {
    /// The most fragile first.
    files: Vec<FragileFile>,
    #[serde(flatten)]
    more: More,
}

impl Operation for Fragility {
    const SPEC: Spec = Spec::new(Group::Recall, "fragility", "Show which files keep causing trouble")
        .example("--file src/")
        .tool("fragility")
        .routes(&[Route::get("fragility")]);
    type Output = FragileFiles;

    fn run(self, app: &App) -> Result<FragileFiles> {
        let store = app.reader()?;
        let (filter, place) = (self.paging.filter(app, &store, 20)?, app.repo.place(&app.config.home));
        let is_wanted = |entry: &FragileFile| {
            self.files.is_empty() || self.files.iter().any(|file| path::matches(&place.resolve(file), &entry.file))
        };
        let tree = self.paging.work_tree(app, &store)?;
        let wanted = recall::fragile_files(&store, &filter, tree.as_ref(), app.now())?.into_iter().filter(is_wanted);
        let (files, more) = More::cut(wanted.skip(filter.offset).collect(), &filter);
        Ok(FragileFiles { files, more })
    }
}

pub fn fragility_table(view: View, files: &[FragileFile]) -> View {
    view.table(
        &["Heat", "File", "Failures", "Memories"],
        files.iter().map(|entry| row![entry.heat, entry.file, entry.failures, entry.memory_ids.len()]),
    )
}

impl Show for FragileFiles {
    fn show(&self, _: Timestamp) -> View {
        fragility_table(View::default(), &self.files)
            .or_empty("No file is known to cause trouble. `engram ingest` reads that from git history too.")
    }
}
