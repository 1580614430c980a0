//! `promote`: rules and proven lessons as plain lines in the instruction file.

use std::cmp::Reverse;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::review;
use crate::agents::wiring::{Origin, Site};
use crate::config::{Timestamp, read_optional};
use crate::error::{Error, Result};
use crate::model::{Id, Memory, Scope, ScopeId, State};
use crate::ops::view::{Show, View};
use crate::ops::wiring::can_ask;
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::repo::Repo;
use crate::setup::promoted::{self, Line};
use crate::shell::Place;
use crate::store::Store;
use crate::text::{Fingerprint, Prose, Redacted, path};
use crate::transfer::promoted::{OutdatedLine, is_stale, line_of, outdated, runs_lost};
use crate::transfer::shortlist;

#[derive(Default, Deserialize, JsonSchema)]
pub struct Promote {
    /// What to write; by default this project's rules, and its five best proven lessons
    #[serde(default)]
    ids: Vec<String>,
    /// Write the lines; without this they are only shown
    #[serde(default)]
    apply: bool,
    /// On a terminal: keep, edit, skip or drop each new line by a key, and write the kept ones
    #[serde(default)]
    review: bool,
    /// Add no line; only correct or take out those that are out of date
    #[serde(default)]
    update: bool,
    /// The `plan` of a preview; if the changes would now be others, nothing is written
    plan: Option<String>,
    /// Markdown files to write to; by default the project's instruction files, or a new AGENTS.md
    #[serde(default)]
    files: Vec<String>,
    /// A name or a folder; by default this repository
    scope: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Promoted {
    applied: bool,
    lines: Vec<PromotedLine>,
    changes: Vec<FileDiff>,
    /// Stands for exactly these changes.
    plan: String,
    /// The lines that are, or were until now, out of date.
    outdated: Vec<OutdatedLine>,
    #[serde(skip)]
    update: bool,
    /// Whether the user went through the lines and had none written.
    #[serde(skip)]
    was_declined: bool,
}

#[derive(Serialize, JsonSchema)]
struct PromotedLine {
    id: Id,
    text: Redacted,
}

#[derive(Serialize, JsonSchema)]
struct FileDiff {
    file: PathBuf,
    diff: Redacted,
    backup: Option<PathBuf>,
}

impl Operation for Promote {
    const SPEC: Spec =
        Spec::new(Group::Transfer, "promote", "Write rules and proven lessons into the instruction file")
            .example("--apply")
            .positional(&["ids"])
            .reserved(&["files", "review"])
            .writes()
            .routes(&[Route::post("promote")]);
    type Output = Promoted;

    fn run(self, app: &App) -> Result<Promoted> {
        let store = app.reader()?;
        let Scope { id: scope, name, .. } = app.scope(&store, self.scope.as_deref(), None)?;
        let repo = app.work_tree(&store, self.scope.as_deref(), scope).ok_or_else(|| {
            Error::not_found(
                format!("{name} has no folder on this machine"),
                "Run `engram promote` inside its repository.",
            )
        })?;
        let place = repo.place(&app.config.home);
        let targets = self.targets(app, &repo)?;
        let mut chosen = self.chosen(&store, scope, &targets, &place)?;
        if self.review {
            self.must_be_reviewable(app)?;
            let unwritten = unwritten(&chosen, &targets, &place)?;
            if unwritten.is_empty() {
                return Ok(Promoted { lines: shown(&chosen, &place), ..Promoted::default() });
            }
            chosen = review::pass(app, &unwritten, &targets, &place)?;
            if chosen.is_empty() {
                return Ok(Promoted { was_declined: true, ..Promoted::default() });
            }
        }
        let (applied, update) = (self.apply || self.review, self.update);
        let outdated = outdated(&store, &repo, &place)?;
        let mut planned = Vec::new();
        for file in targets {
            let text = read_optional(&file)?.unwrap_or_default();
            let prose = Prose::new(&text);
            let is_missing = |memory: &&Memory| !prose.states(&Prose::new(&memory.content));
            // An id that this store does not know is a teammate's.
            let mut memories: Vec<Memory> =
                promoted::lines_in(&text).filter_map(|line| store.memory(line.id).ok()).collect();
            memories.retain(|memory| !self.update || outdated.iter().any(|line| line.id == memory.id));
            memories.extend(chosen.iter().filter(is_missing).cloned());
            let line = |memory: &Memory| Line {
                id: memory.id.short(),
                text: line_of(memory, &place).filter(|_| !is_stale(memory, &place)).map(|text| text.to_string()),
            };
            planned.push(promoted::plan(&file, &memories.iter().map(line).collect::<Vec<_>>())?);
        }
        planned.retain(|change| change.is_needed());
        let plan =
            Fingerprint::of(planned.iter().flat_map(|it| [it.file.display().to_string(), it.diff().to_string()]));
        if self.plan.is_some_and(|shown| shown != plan.to_string()) {
            let cause = "the memories or the file have changed since the preview, so nothing was written";
            return Err(Error::conflict(cause, "Look at the changes again."));
        }
        let mut changes = Vec::new();
        for change in planned {
            let backup = if applied { change.write_with_backup(&app.config.data_dir)? } else { None };
            changes.push(FileDiff { diff: change.diff(), file: change.file, backup });
        }
        let lines = shown(&chosen, &place);
        Ok(Promoted { applied, lines, changes, plan: plan.to_string(), outdated, update, was_declined: false })
    }
}

fn shown(memories: &[Memory], place: &Place) -> Vec<PromotedLine> {
    let line = |memory: &Memory| Some(PromotedLine { id: memory.id.clone(), text: line_of(memory, place)? });
    memories.iter().filter_map(line).collect()
}

/// Those that would be a new line in one of the files.
fn unwritten(memories: &[Memory], files: &[PathBuf], place: &Place) -> Result<Vec<Id>> {
    let mut is_new = vec![false; memories.len()];
    for file in files {
        let text = read_optional(file)?.unwrap_or_default();
        let prose = Prose::new(&text);
        for (memory, is_new) in memories.iter().zip(&mut is_new) {
            let Some(line) = line_of(memory, place) else { continue };
            let is_stated = [&line, &memory.content].into_iter().any(|words| prose.states(&Prose::new(words)));
            *is_new |= !is_stated && promoted::lines_in(&text).all(|written| written.id != memory.id.short());
        }
    }
    Ok(memories.iter().zip(is_new).filter(|(_, is_new)| *is_new).map(|(memory, _)| memory.id.clone()).collect())
}

impl App {
    /// The lines that still tell a memory's old words, in its own repository or, for a global one, in this.
    pub fn outdated_lines(&self, store: &Store, memory: &Memory) -> Result<Vec<OutdatedLine>> {
        let is_global = memory.scope == ScopeId::GLOBAL;
        let repo = if is_global { Some(self.repo.clone()) } else { self.work_tree(store, None, memory.scope) };
        let Some(repo) = repo else { return Ok(Vec::new()) };
        let lines = outdated(store, &repo, &repo.place(&self.config.home))?;
        Ok(lines.into_iter().filter(|line| line.id == memory.id).collect())
    }
}

impl Promote {
    /// `engram promote --review`
    pub fn by_review() -> Self {
        Self { review: true, ..Self::default() }
    }

    /// How many lines a review in this repository would go through. None where there is no file to write to.
    pub fn count_unwritten(&self, app: &App) -> Result<usize> {
        let Ok(targets) = self.targets(app, &app.repo) else { return Ok(0) };
        let (store, place) = (app.reader()?, app.repo.place(&app.config.home));
        let chosen = self.chosen(&store, app.scope(&store, None, None)?.id, &targets, &place)?;
        Ok(unwritten(&chosen, &targets, &place)?.len())
    }

    fn must_be_reviewable(&self, app: &App) -> Result<()> {
        if self.update || self.plan.is_some() {
            return Err(Error::invalid("--review goes with neither --update nor --plan", "Give one of them."));
        }
        let next_step = "Run it in one, or choose with `engram promote ID... --apply`.";
        can_ask(app).then_some(()).ok_or_else(|| Error::invalid("--review needs a person at a terminal", next_step))
    }

    fn chosen(&self, store: &Store, scope: ScopeId, files: &[PathBuf], place: &Place) -> Result<Vec<Memory>> {
        if self.update {
            let error = || Error::invalid("--update adds no line, so it takes no id", "Give one or the other.");
            return self.ids.is_empty().then(Vec::new).ok_or_else(error);
        }
        if !self.ids.is_empty() {
            return self.ids.iter().map(|id| named(store, scope, id, place)).collect();
        }
        let texts = files.iter().filter_map(|file| read_optional(file).transpose()).collect::<Result<Vec<_>>>()?;
        let written: Vec<&str> = texts.iter().flat_map(|text| promoted::lines_in(text)).map(|line| line.id).collect();
        let mut chosen = shortlist::rules(store, scope, place)?;
        let mut lessons = shortlist::lessons(store, scope, place, |card| written.contains(&&*card.id.short()))?;
        if !self.review {
            return Ok([chosen, lessons].concat());
        }
        // A person may stop halfway, so what matters most comes first.
        chosen.sort_by_key(|rule| Reverse(rule.standing.sessions));
        lessons.sort_by_key(|card| Reverse(runs_lost(card)));
        chosen.extend(lessons);
        chosen.sort_by_key(|memory| memory.standing.sessions < 2);
        Ok(chosen)
    }

    fn targets(&self, app: &App, repo: &Repo) -> Result<Vec<PathBuf>> {
        if self.files.is_empty() {
            return promoted::files_of(&Site::new(Origin::Project, &app.config.home, &repo.root));
        }
        let target = |file: &String| match path::is_prose(file) || file.ends_with(".mdc") {
            true => Ok(app.config.cwd.join(file)),
            false => Err(Error::invalid(format!("{file} is not a Markdown file"), "Name one such as AGENTS.md.")),
        };
        self.files.iter().map(target).collect()
    }
}

fn named(store: &Store, scope: ScopeId, id: &str, place: &Place) -> Result<Memory> {
    let memory = store.memory(id)?;
    let id = memory.id.short();
    if !scope.with_global().contains(&memory.scope) {
        return Err(Error::conflict(format!("{id} belongs to another project"), "Run this inside that project."));
    }
    if !memory.is_live() {
        let command = if memory.state == State::Raw && !memory.forgotten { "inbox approve" } else { "restore" };
        return Err(Error::conflict(format!("{id} is not in use"), format!("Run `engram {command} {id}` first.")));
    }
    if is_stale(&memory, place) {
        return Err(Error::conflict(format!("{id} has been found not to hold"), format!("See `engram memory {id}`.")));
    }
    Ok(memory)
}

impl Show for Promoted {
    fn show(&self, _: Timestamp) -> View {
        let diffs = self.changes.iter().fold(View::default(), |view, it| view.diff(&it.file, &it.diff));
        match (self.changes.is_empty(), self.applied) {
            _ if self.was_declined => diffs.text("No line was written. `engram promote --review` asks again."),
            (true, _) if self.update => diffs.text("No promoted line is out of date."),
            (true, _) if self.lines.is_empty() => diffs.text(
                "There is no rule, and no lesson has recurred and held yet. `engram promote ID` takes any memory.",
            ),
            (true, _) => diffs.text("The instruction file says all of it already."),
            (false, false) => diffs.hint("Nothing was changed. Run it again with --apply to write these lines."),
            (false, true) => diffs.hint("Commit the file to share these lines."),
        }
    }
}
