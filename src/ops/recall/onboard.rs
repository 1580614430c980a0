//! `onboard`: what a newcomer to a repository should know first.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lookup::fragility_table;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Body, Cue, Id, Kind, Memory, ReportKind, State, TagKind};
use crate::ops::inputs::Listing;
use crate::ops::records::{LessonRecord, MemoryRecord};
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::recall::{self, FragileFile, TrapRecord};
use crate::shell::Outcome;
use crate::store::{Filter, Recurrence, Store};
use crate::text::Redacted;

const RUNS_READ: usize = 500;

#[derive(Deserialize, JsonSchema)]
pub struct Onboard(Listing);

#[derive(Serialize, JsonSchema)]
pub struct Briefing {
    rules: Vec<MemoryRecord>,
    lessons: Vec<LessonRecord>,
    recurring_failures: Vec<RecurringFailure>,
    fragile_files: Vec<FragileFile>,
    useful_commands: Vec<UsefulCommand>,
    open_loops: Vec<MemoryRecord>,
    rejected_approaches: Vec<MemoryRecord>,
}

#[derive(Serialize, JsonSchema)]
pub struct RecurringFailure {
    pub failure: Redacted,
    command: Redacted,
    pub sessions: usize,
    last_at: Timestamp,
    /// The lesson in use for it, if there is one.
    lesson_id: Option<Id>,
}

impl From<&TrapRecord> for RecurringFailure {
    fn from(trap: &TrapRecord) -> Self {
        Self {
            failure: trap.error.clone(),
            command: trap.command.clone(),
            sessions: trap.encounters.failures as usize,
            last_at: trap.last_at,
            lesson_id: trap.card.as_ref().map(|card| card.id.clone()),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct UsefulCommand {
    command: String,
    passes: usize,
}

impl Operation for Onboard {
    const SPEC: Spec = Spec::new(Group::Recall, "onboard", "Sum up what a newcomer to this repository should know")
        .example("--limit 3")
        .tool("onboard")
        .routes(&[Route::get("onboard")]);
    type Output = Briefing;

    fn run(self, app: &App) -> Result<Briefing> {
        let store = app.reader()?;
        let filter = self.0.filter(app, &store, 5)?;
        let top = |kind: Kind| -> Result<Vec<Memory>> {
            let memories = store.memories(&Filter {
                kinds: vec![kind],
                states: State::LIVE.to_vec(),
                limit: filter.limit.max(200),
                ..filter.clone()
            })?;
            Ok(Memory::by_priority(memories).into_iter().take(filter.limit).collect())
        };
        let records = |kind: Kind| top(kind).map(|memories| memories.into_iter().map(Into::into).collect());
        let scope = self.0.scope.as_deref();
        let tree = app.work_tree(&store, scope, app.scope(&store, scope, None)?.id);
        Ok(Briefing {
            rules: records(Kind::Preference)?,
            lessons: top(Kind::Lesson)?.into_iter().filter_map(LessonRecord::of).collect(),
            recurring_failures: recurring_failures(&store, &filter)?,
            fragile_files: recall::fragile_files(&store, &filter, tree.as_ref(), app.now())?
                .into_iter()
                .take(filter.limit)
                .collect(),
            useful_commands: useful_commands(&store, &filter)?,
            open_loops: records(Kind::OpenLoop)?,
            rejected_approaches: records(Kind::RejectedApproach)?,
        })
    }
}

/// Those met in most sessions first, leaving out any whose lesson was forgotten.
fn recurring_failures(store: &Store, filter: &Filter) -> Result<Vec<RecurringFailure>> {
    let mut recurring = Vec::new();
    for Recurrence { identity, line, command, sessions, last_at, .. } in store.recurrences(filter)? {
        if recurring.len() >= filter.limit {
            break;
        }
        let cards: Result<Vec<_>> =
            filter.scopes.iter().map(|scope| store.cued_in_any_state(*scope, &[Cue::Error(identity)], 4)).collect();
        let cards = cards?.concat();
        if !cards.iter().any(|card| card.forgotten) {
            let lesson = cards.into_iter().find(|card| card.is_live() && card.kind == Kind::Lesson);
            recurring.push(RecurringFailure {
                failure: line,
                command,
                sessions: sessions as usize,
                last_at,
                lesson_id: lesson.map(|card| card.id),
            });
        }
    }
    Ok(recurring)
}

fn useful_commands(store: &Store, filter: &Filter) -> Result<Vec<UsefulCommand>> {
    let mut passes: HashMap<String, usize> = HashMap::new();
    for (event, _) in store.latest_events(filter, &["run", "report"], RUNS_READ)? {
        let commands: Vec<String> = match &event.body {
            Body::Run(run) => run
                .verdict
                .calls
                .iter()
                .filter(|call| call.role.is_check() && call.outcome == Outcome::Passed)
                .map(|call| call.with_dir())
                .collect(),
            Body::Report(report) if report.kind == ReportKind::TestPassed => report
                .tags
                .iter()
                .filter(|tag| matches!(tag.kind, TagKind::Command | TagKind::Test))
                .map(|tag| tag.value.to_string())
                .collect(),
            _ => Vec::new(),
        };
        for command in commands {
            *passes.entry(command).or_default() += 1;
        }
    }
    let mut commands: Vec<UsefulCommand> =
        passes.into_iter().map(|(command, passes)| UsefulCommand { command, passes }).collect();
    commands.sort_by(|a, b| b.passes.cmp(&a.passes).then(a.command.cmp(&b.command)));
    commands.truncate(filter.limit);
    Ok(commands)
}

impl Show for Briefing {
    fn show(&self, now: Timestamp) -> View {
        let said = |view: View, header, memories: &[MemoryRecord]| {
            view.table(header, memories.iter().map(|memory| row![memory.summary(), memory.id.short()]))
        };
        let view = said(View::default(), &["Rule", "Id"], &self.rules)
            .table(
                &["Lesson", "Fix", "Id"],
                self.lessons.iter().map(|lesson| row![lesson.story.failure, lesson.story.fix, lesson.id.short()]),
            )
            .table(
                &["Recurring failure", "Sessions", "Last"],
                self.recurring_failures.iter().map(|it| row![it.failure, it.sessions, it.last_at.age(now)]),
            );
        let view = fragility_table(view, &self.fragile_files)
            .table(&["Useful command", "Passes"], self.useful_commands.iter().map(|it| row![it.command, it.passes]));
        let view = said(
            said(view, &["Open loop", "Id"], &self.open_loops),
            &["Rejected approach", "Id"],
            &self.rejected_approaches,
        );
        view.or_empty("Nothing is known about this repository yet. `engram import` learns from its past sessions.")
    }
}
