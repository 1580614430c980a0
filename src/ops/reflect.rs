//! `reflect`, `reflect enable` and `reflect disable`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::progress::progress_bar;
use super::view::{Show, View, cell, row};
use super::{App, Entry, Group, Operation, Spec};
use crate::config::{Config, ModelProvider, Timestamp};
use crate::error::{Error, ErrorKind, Result};
use crate::learn::reflect::{self, Learned, Reader, Reflected, StartedBy, schedule};
use crate::setup::set_settings;
use crate::text::count;

pub const OPERATIONS: &[Entry] = &[Entry::of::<Reflect>(), Entry::of::<Enable>(), Entry::of::<Disable>()];

/// The mean of the benchmark's sessions, rounded up.
pub const TOKENS_A_SESSION: usize = 2000;
const SHOWN: usize = 20;

#[derive(Default, Deserialize, JsonSchema)]
pub struct Reflect {
    /// A name, a folder or `global`; by default every scope that is not paused
    scope: Option<String>,
    /// Print what would be sent, and send nothing
    #[serde(default)]
    dry_run: bool,
    /// Keep to the daily cap, and wait after a failure, as when a hook starts it
    #[serde(default)]
    background: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Reflection {
    provider: ModelProvider,
    #[serde(flatten)]
    done: Reflected,
    /// With `dry_run`, each prompt that would be sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    would_send: Option<Vec<String>>,
}

impl Reflect {
    pub fn of_folder(folder: &std::path::Path) -> Self {
        Self { scope: Some(folder.display().to_string()), ..Self::default() }
    }
}

impl Operation for Reflect {
    const SPEC: Spec =
        Spec::new(Group::Upkeep, "reflect", "Have your model word the lessons and rules of the sessions that wait")
            .example("--dry-run")
            .writes();
    type Output = Reflection;

    fn run(self, app: &App) -> Result<Reflection> {
        let (store, provider) =
            (if self.dry_run { app.reader()? } else { app.store()? }, app.config.settings.reflect.provider);
        let only =
            self.scope.as_deref().map(|name| app.scope(&store, Some(name), None)).transpose()?.map(|scope| scope.id);
        if self.dry_run {
            let mut prompts = Vec::new();
            reflect::preview(&store, &app.config, only, |prompt| prompts.push(prompt))?;
            return Ok(Reflection { provider, would_send: Some(prompts), ..Reflection::default() });
        }
        let waiting = store.unread_sessions(only)?.len();
        // An agent may start what a hook would, and no more.
        let started_by =
            if self.background || app.caller.channel.is_agent() { StartedBy::Hook } else { StartedBy::User };
        let reader = match Reader::new(&app.config) {
            _ if waiting == 0 => return Ok(Reflection { provider, ..Reflection::default() }),
            Ok(Some(reader)) => reader,
            Ok(None) => {
                let cause = format!(
                    "{} for a model, and reflection is off",
                    count(waiting, "session") + if waiting == 1 { " waits" } else { " wait" }
                );
                return Err(Error::conflict(
                    cause,
                    "Run `engram reflect enable claude`, or `codex`. `engram reflect --dry-run` shows what would be sent.",
                ));
            }
            Err(error) => {
                return store.write(|writer| schedule::note_outcome(writer, Some(&error), app.now())).and(Err(error));
            }
        };
        let bar = progress_bar("Reflecting", "sessions", waiting);
        bar.println(format!(
            "Reading {} with {}: at most about {} tokens. Ctrl-C stops it, and loses nothing.",
            count(waiting, "session"),
            reader.name(),
            waiting * TOKENS_A_SESSION
        ));
        let advance = |left: usize| bar.set_position(waiting.saturating_sub(left) as u64);
        match reflect::reflect(&store, &app.config, &reader, only, started_by, advance) {
            // The process that holds the lock reads on until nothing waits.
            Err(error) if error.kind == ErrorKind::Busy && self.background => {
                Ok(Reflection { provider, ..Reflection::default() })
            }
            done => {
                app.link_newest();
                Ok(Reflection { provider, done: done?, would_send: None })
            }
        }
    }
}

impl Reflection {
    /// Without the lines, for a caller that goes on to show the best of them.
    pub fn totals(&self) -> View {
        let kept = format!("{} and {}", count(self.done.lessons.len(), "lesson"), count(self.done.rules.len(), "rule"));
        self.with_totals(View::default(), ("Worded", kept))
    }

    fn with_totals(&self, view: View, kept: (&'static str, String)) -> View {
        let Reflected { sessions_read, calls, tokens, held, dropped, sessions_left, held_back, problems, .. } =
            &self.done;
        let (sessions, calls) = (count(*sessions_read, "session"), count(*calls, "call"));
        let why_left = if *held_back { ", held back by the daily cap or a recent failure" } else { "" };
        let unfounded = || format!("{} that the sessions do not bear out", count(dropped.len(), "line"));
        let view = view.fields([
            ("Read", format!("{sessions} in {calls}, for {}", count(*tokens, "token"))),
            kept,
            ("To review", cell((!held.is_empty()).then(|| format!("{}; see `engram inbox`", held.len())))),
            ("Dropped", cell((!dropped.is_empty()).then(unfounded))),
            ("Left", cell((*sessions_left > 0).then(|| count(*sessions_left, "session") + why_left))),
        ]);
        problems.iter().fold(view, |view, problem| view.text(format!("Not done: {problem}")))
    }
}

impl Show for Reflection {
    fn show(&self, _: Timestamp) -> View {
        if let Some(prompts) = &self.would_send {
            let numbered = (1..).zip(prompts);
            let view = numbered.fold(View::default(), |view, (n, prompt): (usize, _)| {
                view.heading(format!("Question {n}")).text(prompt)
            });
            return view.or_empty("Nothing waits for a model.");
        }
        let Reflected { sessions_read, calls, lessons, rules, sessions_left, .. } = &self.done;
        if *sessions_read + *calls + *sessions_left == 0 {
            return View::default().text("Nothing waits for a model.");
        }
        let rows =
            |list: &[Learned]| list.iter().take(SHOWN).map(|it| row![it.text, it.id.short()]).collect::<Vec<_>>();
        let view = View::default().table(&["Lesson", "Id"], rows(lessons)).table(&["Rule", "Id"], rows(rules));
        let unlisted = lessons.len().saturating_sub(SHOWN) + rules.len().saturating_sub(SHOWN);
        let also_kept = (unlisted > 0).then(|| format!("{unlisted}; see `engram lessons` and `engram rules`"));
        self.with_totals(view, ("Also kept", cell(also_kept)))
    }

    fn is_success(&self) -> bool {
        self.done.problems.is_empty()
    }
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct Enable {
    /// Whose model to use: claude or codex through your own login, anthropic, openai, or command
    provider: ModelProvider,
    /// The model; by default a capable one
    model: Option<String>,
    /// The service's base address, such as http://localhost:11434/v1 for Ollama
    url: Option<String>,
    /// The environment variable that holds the service's key
    key_env: Option<String>,
    /// The command provider's line, which is run without a shell
    command: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Enabled {
    provider: ModelProvider,
    model: String,
    background: bool,
    daily_tokens: usize,
    sessions_waiting: usize,
}

impl Enable {
    pub fn provider(provider: ModelProvider) -> Self {
        Self { provider, ..Self::default() }
    }
}

impl Operation for Enable {
    const SPEC: Spec = Spec::new(
        Group::Upkeep,
        "reflect enable",
        "Let a model read redacted excerpts after each session, once it answers",
    )
    .example("claude")
    .positional(&["provider"])
    .writes();
    type Output = Enabled;

    fn run(self, app: &App) -> Result<Enabled> {
        app.caller
            .must_be_user("choose where excerpts of sessions are sent", &format!("reflect enable {}", self.provider))?;
        let changes = [
            ("reflect.provider", self.provider.to_string()),
            ("reflect.model", self.model.unwrap_or_default()),
            ("reflect.url", self.url.unwrap_or_default()),
            ("reflect.key_env", self.key_env.unwrap_or_default()),
            ("reflect.command", self.command.map(|line| with_absolute_paths(&line, app)).unwrap_or_default()),
        ];
        let enabled = probe(&Config { settings: app.config.settings.with(&changes)?, ..app.config.clone() })?;
        set_settings(&app.config, &changes)?;
        let store = app.store()?;
        store.write(|writer| schedule::note_outcome(writer, None, app.now()))?;
        Ok(Enabled { sessions_waiting: store.count_unread_sessions()?, ..enabled })
    }
}

/// The command will run in an empty folder, where `./ask.sh` would mean nothing.
fn with_absolute_paths(line: &str, app: &App) -> String {
    let is_relative = |word: &String| word.starts_with("./") || word.starts_with("../");
    let Some(words) = shlex::split(line).filter(|words| words.iter().any(is_relative)) else { return line.to_owned() };
    let absolute =
        |word: String| if is_relative(&word) { app.config.cwd.join(word).to_string_lossy().into_owned() } else { word };
    let words: Vec<String> = words.into_iter().map(absolute).collect();
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| line.to_owned())
}

/// Refuses settings whose model does not answer.
pub fn probe(config: &Config) -> Result<Enabled> {
    let Some(reader) = Reader::new(config)? else { return Ok(Enabled::default()) };
    reader.probe()?;
    let settings = &config.settings.reflect;
    let (provider, background, daily_tokens) = (settings.provider, settings.background, settings.daily_tokens);
    Ok(Enabled { provider, model: reader.model_name, background, daily_tokens, sessions_waiting: 0 })
}

#[derive(Deserialize, JsonSchema)]
pub struct Disable {}

impl Operation for Disable {
    const SPEC: Spec =
        Spec::new(Group::Upkeep, "reflect disable", "Stop sending excerpts to a model, and keep what it worded")
            .writes();
    type Output = Enabled;

    fn run(self, app: &App) -> Result<Enabled> {
        set_settings(&app.config, &[("reflect.provider", ModelProvider::Off.to_string())]).map(|()| Enabled::default())
    }
}

impl Show for Enabled {
    fn show(&self, _: Timestamp) -> View {
        if self.provider == ModelProvider::Off {
            return View::default().text("No model reads your sessions. The lessons that one has worded are kept.");
        }
        let runs = if self.background { "by itself, after a session" } else { "only when you run `engram reflect`" };
        let view = View::default().fields([
            ("Provider", self.provider.to_string()),
            ("Model", self.model.clone()),
            ("Runs", runs.to_owned()),
            ("Daily cap", count(self.daily_tokens, "token")),
            ("Waiting", cell((self.sessions_waiting > 0).then(|| count(self.sessions_waiting, "session")))),
        ]);
        view.hint("It is sent redacted excerpts of failures and your prompts. `engram reflect --dry-run` prints them.")
    }
}
