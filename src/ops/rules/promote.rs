//! `promote`: rules and proven lessons as plain lines in the instruction file.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agents::wiring::{Origin, Site};
use crate::config::{Timestamp, read_optional};
use crate::error::{Error, Result};
use crate::learn::machine;
use crate::model::{Evidence, Id, Kind, Memory, Scope, ScopeId, Standing, State};
use crate::ops::view::{Show, View};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::repo::Repo;
use crate::setup::promoted::{self, Line};
use crate::store::Store;
use crate::text::{Prose, Redacted, path};
use crate::transfer::outbound;

/// Every session reads the file whole, so it gets only the lessons that come up most.
const MOST_LESSONS: usize = 15;
const LESSONS_CONSIDERED: usize = 200;

#[derive(Deserialize, JsonSchema)]
pub struct Promote {
    /// What to write; by default this project's rules, and the lessons that recurred and held
    #[serde(default)]
    ids: Vec<String>,
    /// Write the lines; without this they are only shown
    #[serde(default)]
    apply: bool,
    /// Markdown files to write to; by default the project's instruction files, or a new AGENTS.md
    #[serde(default)]
    files: Vec<String>,
    /// A name or a folder; by default this repository
    scope: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Promoted {
    applied: bool,
    lines: Vec<PromotedLine>,
    changes: Vec<FileDiff>,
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
            .reserved(&["files"])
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
        let line_of = |memory: &Memory| {
            outbound::screened(&memory.advice().map_or_else(|| memory.content.clone(), Redacted::from), &place)
        };
        let chosen = self.chosen(&store, scope)?;
        let mut planned = Vec::new();
        for file in self.targets(app, &repo)? {
            let text = read_optional(&file)?.unwrap_or_default();
            let (written, prose) = (promoted::ids_in(&text), Prose::new(&text));
            let is_missing = |memory: &&Memory| !prose.states(&Prose::new(&memory.content));
            // An id that this store does not know is a teammate's.
            let mut memories: Vec<Memory> = written.iter().filter_map(|id| store.memory(id).ok()).collect();
            memories.extend(chosen.iter().filter(is_missing).cloned());
            let line = |memory: &Memory| Line {
                id: memory.id.short(),
                text: line_of(memory).filter(|_| memory.is_live()).map(|text| text.to_string()),
            };
            planned.push(promoted::plan(&file, &memories.iter().map(line).collect::<Vec<_>>())?);
        }
        let mut changes = Vec::new();
        for change in planned.into_iter().filter(|change| change.is_needed()) {
            let backup = if self.apply { change.write_with_backup(&app.config.data_dir)? } else { None };
            changes.push(FileDiff { diff: change.diff(), file: change.file, backup });
        }
        let shown = |memory: &Memory| Some(PromotedLine { id: memory.id.clone(), text: line_of(memory)? });
        Ok(Promoted { applied: self.apply, lines: chosen.iter().filter_map(shown).collect(), changes })
    }
}

impl Promote {
    fn chosen(&self, store: &Store, scope: ScopeId) -> Result<Vec<Memory>> {
        if !self.ids.is_empty() {
            return self.ids.iter().map(|id| named(store, scope, id)).collect();
        }
        let mut chosen = store.live_rules(Some(scope))?;
        chosen.retain(|memory| {
            let is_users = memory.evidence == Evidence::UserStated || memory.is_users_own_rule();
            is_users && memory.rule().is_none_or(|rule| rule.written_in.is_none())
        });
        chosen.reverse();
        let lessons = store.top_memories(scope, Kind::Lesson, LESSONS_CONSIDERED)?;
        chosen.extend(lessons.into_iter().filter(is_proven).take(MOST_LESSONS));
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

/// What is wrong with one machine is no advice for a teammate's.
fn is_proven(card: &Memory) -> bool {
    let Standing { sessions, proofs, misses, .. } = card.standing;
    let has_held = sessions > 1 && proofs > 2 * misses && !card.is_discredited();
    let is_local = card.lesson().is_some_and(|lesson| machine::is_about_the_machine(lesson.lead()));
    has_held && !is_local && card.may_be_told_ahead() && card.advice().is_some()
}

fn named(store: &Store, scope: ScopeId, id: &str) -> Result<Memory> {
    let memory = store.memory(id)?;
    let id = memory.id.short();
    if !scope.with_global().contains(&memory.scope) {
        return Err(Error::conflict(format!("{id} belongs to another project"), "Run this inside that project."));
    }
    if !memory.is_live() {
        let command = if memory.state == State::Raw && !memory.forgotten { "inbox approve" } else { "restore" };
        return Err(Error::conflict(format!("{id} is not in use"), format!("Run `engram {command} {id}` first.")));
    }
    Ok(memory)
}

impl Show for Promoted {
    fn show(&self, _: Timestamp) -> View {
        let diffs = self.changes.iter().fold(View::default(), |view, it| view.diff(&it.file, &it.diff));
        match (self.changes.is_empty(), self.applied) {
            (true, _) if self.lines.is_empty() => {
                diffs.text("There is no rule, and no lesson has recurred yet. `engram promote ID` takes any memory.")
            }
            (true, _) => diffs.text("The instruction file says all of it already."),
            (false, false) => diffs.hint("Nothing was changed. Run it again with --apply to write these lines."),
            (false, true) => diffs.hint("Commit the file to share these lines."),
        }
    }
}
