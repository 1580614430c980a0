//! `replay export` and `replay run`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sandbox::Sandbox;
use super::{save_results, write_json};
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::eval::replay::{Replay, Replayed};
use crate::model::Body;
use crate::ops::view::{Show, View};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::store::Filter;
use crate::text::count;
use crate::transfer::outbound::screened;

/// Which stored events to take.
#[derive(Deserialize, JsonSchema)]
struct Period {
    /// A name, a folder or `global`; by default this repository
    scope: Option<String>,
    /// Only the last so many days
    days: Option<u32>,
}

impl Period {
    fn replay(&self, app: &App) -> Result<Replay> {
        let store = app.reader()?;
        let since = self.days.map_or(Filter::default().since, |days| app.now().minus_days(days));
        Replay::of(&store, app.scope(&store, self.scope.as_deref(), None)?.id, since)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Export {
    #[serde(flatten)]
    period: Period,
    /// A file to write; without it, the replay is the JSON result
    output: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ExportedReplay")]
pub struct Exported {
    event_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(flatten)]
    replay: Option<Replay>,
}

impl Operation for Export {
    const SPEC: Spec = Spec::new(Group::Measure, "replay export", "Export a scope's recorded events, to replay them")
        .example("--days 14 --output replay.json")
        .reserved(&["output"])
        .routes(&[Route::get("replay/export")]);
    type Output = Exported;

    fn run(self, app: &App) -> Result<Exported> {
        let mut replay = self.period.replay(app)?;
        let place = app.repo.place(&app.config.home);
        for event in &mut replay.events {
            event.body = screened(&event.body, &place).unwrap_or(Body::Erased);
        }
        if let Some(name) = &self.output {
            let file = app.config.cwd.join(name);
            if file.symlink_metadata().is_ok() && Replay::read(&file).is_err() {
                return Err(Error::conflict(format!("{name} exists and is not a replay"), "Choose another name."));
            }
            write_json(&file, &replay)?;
        }
        Ok(Exported {
            event_count: replay.events.len(),
            replay: self.output.is_none().then_some(replay),
            file: self.output,
        })
    }
}

impl Show for Exported {
    fn show(&self, _: Timestamp) -> View {
        let events = count(self.event_count, "event");
        match &self.file {
            Some(file) => View::default()
                .text(format!("Wrote {events} to {file}."))
                .hint("It holds your prompts, commands and edits. Read it before you share it."),
            None => View::default().text(format!("Found {events}.")).hint("`--output FILE` or `--json` gives them."),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct RunReplay {
    /// A file from `replay export`; by default the scope's own events
    file: Option<String>,
    #[serde(flatten)]
    period: Period,
    /// A folder to write results.json to
    output: Option<String>,
}

impl Operation for RunReplay {
    const SPEC: Spec =
        Spec::new(Group::Measure, "replay run", "Play recorded events into a throwaway store, and count what it tells")
            .example("replay.json")
            .positional(&["file"])
            .reserved(&["file", "output"])
            .routes(&[Route::post("replay/run")]);
    type Output = Replayed;

    fn run(self, app: &App) -> Result<Replayed> {
        let replay = match &self.file {
            Some(file) => Replay::read(&app.config.cwd.join(file))?,
            None => self.period.replay(app)?,
        };
        if replay.events.is_empty() {
            let next_step = "Work with an agent first, or read its past sessions with `engram import --apply`.";
            return Err(Error::not_found("there are no events to replay", next_step));
        }
        let replayed = replay.run(&mut Sandbox::new(&app.config)?)?;
        save_results(app, self.output.as_deref(), &replayed)?;
        Ok(replayed)
    }
}

impl Show for Replayed {
    fn show(&self, _: Timestamp) -> View {
        View::default().fields([
            ("Replayed", format!("{} in {}", count(self.event_count, "event"), count(self.session_count, "session"))),
            ("Lessons", self.lesson_count.to_string()),
            ("Failures with a lesson", self.known_failures.to_string()),
            ("Told before the command", self.forewarned.to_string()),
            ("Told by the failure", self.reminded.to_string()),
            ("Prompts answered", self.prompts_answered.to_string()),
            ("Tokens a session", self.tokens_per_session.to_string()),
        ])
    }
}
