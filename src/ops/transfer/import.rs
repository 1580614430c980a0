//! `import`: past sessions and notes, and the report of what they teach.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PREVIEW, REVIEW, first_day};
use crate::agents::{self, history};
use crate::config::Timestamp;
use crate::error::{AtPath, Error, Result};
use crate::model::Aliases;
use crate::ops::operation::Operation;
use crate::ops::progress::progress_bar;
use crate::ops::view::{FollowUp, Show, View, cell, list, row};
use crate::ops::{App, Group, Spec};
use crate::recall::Recall;
use crate::repo::Repo;
use crate::text::tokens::Profile;
use crate::text::{clip, count};
use crate::transfer::bans::InstructionFiles;
use crate::transfer::notes::{self, Entry, Intake, Syntax};
use crate::transfer::repeats::Repeats;
use crate::transfer::sessions::{self, PastSession, SessionsImported};
use crate::transfer::{Adopted, Destination, TextFile};

const CELL_CHARS: usize = 120;
/// For each table, so that the report fits a screen or two.
const ROWS: usize = 5;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Import {
    /// A transcript, Markdown or JSON lines file, or a folder of them; by default the agents' own folders
    path: Option<String>,
    /// Store it; without this it is a preview
    apply: bool,
    /// Put notes to use at once, instead of in the inbox
    trusted: bool,
    /// Take every repository's sessions, and Codex's own notes
    all: bool,
    /// Where the notes at PATH go: a name, a folder or `global`; by default this repository
    scope: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Imported {
    applied: bool,
    #[serde(flatten)]
    sessions: SessionsImported,
    notes: Adopted,
    /// What the store holds afterwards, for the repositories that were read.
    #[serde(flatten)]
    repeats: Repeats,
    /// What a new session in this repository will be told at its start.
    briefing_tokens: usize,
}

/// Notes for one scope of one store.
struct NoteBatch {
    store: PathBuf,
    scope: Aliases,
    entries: Vec<Entry>,
}

impl Operation for Import {
    const SPEC: Spec = Spec::new(Group::Transfer, "import", "Learn from past agent sessions, or import notes")
        .positional(&["path"])
        .example("--apply")
        .writes();
    type Output = Imported;

    fn run(self, app: &App) -> Result<Imported> {
        let trust = super::trust(app, self.trusted, "import --apply")?;
        // Every note is read before anything is stored, so a broken file changes nothing.
        let (sessions, batches) = match &self.path {
            Some(path) => self.at_path(app, path)?,
            None => self.in_agents_folders(app)?,
        };
        if self.apply && self.path.is_some() && !sessions.is_empty() {
            // A transcript speaks in the user's name, and could reverse a rule.
            app.must_be_user_under_enforce("import a transcript", "import PATH --apply")?;
        }
        let mut destination = Destination::new(self.apply);
        let bar = progress_bar("Reading", "sessions", sessions.len());
        let imported = sessions::import(&sessions, &mut destination, &app.config, &|| bar.inc(1))?;
        drop(bar);

        let bar = progress_bar("Reading", "notes", batches.iter().map(|batch| batch.entries.len()).sum());
        let mut notes = Adopted::default();
        for NoteBatch { store, scope, entries } in batches.into_iter().filter(|batch| !batch.entries.is_empty()) {
            let store = destination.open(&store)?;
            let (scope, source) =
                store.write(|writer| Ok((writer.ensure_scope(&scope)?, app.author(writer, None).source)))?;
            let intake = Intake { store, source, now: app.now(), place: app.repo.place(&app.config.home), trust };
            intake.adopt(scope.id, entries, &mut notes, &|taken| bar.inc(taken as u64))?;
        }

        let named = self.path.as_ref().map(|path| resolve(&app.config.cwd.join(path)));
        let is_wanted = |file: &Path| named.as_ref().is_none_or(|named| resolve(file).starts_with(named));
        let instructions = InstructionFiles::read(&app.repo.root, is_wanted);
        if !instructions.is_empty() && self.scope.is_none() {
            destination.open(&app.store_path())?.write(|writer| {
                let scope = writer.ensure_scope(&app.repo.aliases())?.id;
                instructions.offer_bans(&app.author(writer, None), scope, trust, &mut notes)
            })?;
        }

        let (repeats, briefing_tokens) = take_stock(app, &sessions, &mut destination)?;
        Ok(Imported { applied: self.apply, sessions: imported, notes, repeats, briefing_tokens })
    }
}

/// What the store now holds on the repositories of these sessions, and the tokens of the next briefing here.
fn take_stock(app: &App, sessions: &[PastSession], destination: &mut Destination) -> Result<(Repeats, usize)> {
    let (mut repeats, mut counted) = (Repeats::default(), HashSet::new());
    // A scope's latest session is the likeliest to have run in a work tree that is still there.
    for past in sessions.iter().rev() {
        let path = past.repo.store_path(&app.config);
        let store = destination.open(&path)?;
        let scope = store.find_scope(&past.scope)?;
        if counted.insert((path, scope.id.0)) {
            let repo = app.work_tree(store, None, scope.id).unwrap_or_else(|| past.repo.clone());
            repeats.add(store, &scope, &repo.place(&app.config.home))?;
        }
    }
    let store = destination.open(&app.store_path())?;
    let scope = store.find_scope(&app.repo.aliases())?.id;
    let briefing = Recall::new(store, scope, Some(&app.repo), &app.config.settings, app.now()).briefing()?;
    Ok((repeats, Profile::Generic.estimate(&briefing.text())))
}

impl Imported {
    /// Counts again, after reflection has changed what these sessions teach.
    pub(super) fn recount(&mut self, app: &App, sessions: &[PastSession]) -> Result<()> {
        (self.repeats, self.briefing_tokens) = take_stock(app, sessions, &mut Destination::new(self.applied))?;
        Ok(())
    }
}

impl Import {
    /// `engram import --apply`
    pub(super) fn of_this_repository() -> Self {
        Self { apply: true, ..Self::default() }
    }

    fn at_path(&self, app: &App, given: &str) -> Result<(Vec<PastSession>, Vec<NoteBatch>)> {
        let path = app.config.cwd.join(given);
        let is_folder = path.metadata().at("read", Path::new(given))?.is_dir();
        let (mut transcripts, mut note_files) = (Vec::new(), Vec::new());
        for file in history::files_below(&path) {
            match history::open(&file) {
                none if none.is_empty() => note_files.push(file),
                found => transcripts.extend(found),
            }
        }
        // An agent's folder also holds logs, and transcripts in which nothing was ever said.
        let is_notes = |syntax| syntax == Syntax::Markdown || transcripts.is_empty();
        note_files.retain(|file| !is_folder || Syntax::of(file).is_some_and(is_notes));
        if transcripts.is_empty() && note_files.is_empty() {
            let cause = format!("{given} holds no transcript, Markdown or JSON lines file");
            return Err(Error::not_found(
                cause,
                "Check the path, or leave it out to import this repository's sessions.",
            ));
        }
        let mut sessions = PastSession::gather(transcripts);
        sessions.iter_mut().for_each(|past| past.default_to(&app.repo, &app.config));
        let scope = app.aliases(self.scope.as_deref())?;
        if self.scope.is_some() && !sessions.iter().all(|past| past.belongs_to(&scope)) {
            return Err(Error::invalid(
                format!("{given} holds a session, which belongs to the repository that it ran in"),
                "Leave out --scope, or give the path of the notes alone. `engram scopes join` merges two scopes.",
            ));
        }
        Ok((sessions, vec![NoteBatch { store: app.store_path(), scope, entries: read_notes(app, &note_files)? }]))
    }

    fn in_agents_folders(&self, app: &App) -> Result<(Vec<PastSession>, Vec<NoteBatch>)> {
        if self.scope.is_some() {
            let next_step = "Give a path to notes, or run this inside the repository whose sessions you want.";
            return Err(Error::invalid("a session belongs to the repository that it ran in", next_step));
        }
        let (home, own) = (&app.config.home, app.repo.aliases());
        let mut sessions = PastSession::find(&app.config);
        sessions.retain(|past| self.all || past.belongs_to(&own));
        let batch = |folder: PathBuf, repo: &Repo, scope: Aliases| {
            let mut files = history::files_below(&folder);
            files.retain(|file| Syntax::of(file) == Some(Syntax::Markdown));
            Ok(NoteBatch { store: repo.store_path(&app.config), scope, entries: read_notes(app, &files)? })
        };
        let repos = sessions.iter().map(|past| &past.repo).chain([&app.repo]);
        let repos: BTreeMap<&Path, &Repo> = repos.map(|repo| (repo.main_root(), repo)).collect();
        let of_claude =
            repos.into_iter().map(|(root, repo)| batch(agents::claude_memory_folder(home, root), repo, repo.aliases()));
        let of_codex =
            self.all.then(|| batch(agents::codex_memory_folder(home), &Repo::around(home), Aliases::named("global")));
        let batches = of_claude.chain(of_codex).collect::<Result<_>>()?;
        Ok((sessions, batches))
    }
}

fn resolve(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn read_notes(app: &App, files: &[PathBuf]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for file in files {
        let shown = file.strip_prefix(&app.config.cwd).unwrap_or(file);
        let text = TextFile::read(file, shown.display())?;
        entries.extend(notes::read(&text, Syntax::of(file), &file.file_name().unwrap_or_default().to_string_lossy())?);
    }
    Ok(entries)
}

pub(super) fn lines_for_agents(Repeats { traps, rules, .. }: &Repeats) -> View {
    let mut view = View::default();
    if !traps.is_empty() {
        let rows = traps.iter().take(ROWS).map(|trap| row![trap.runs_lost, trap.sessions, trap.line, trap.id.short()]);
        view = view
            .heading("The costliest mistakes that kept coming back")
            .table(&["Runs lost", "Sessions", "Agents are told", "Id"], rows);
    }
    if !rules.is_empty() {
        let rows = rules.iter().take(ROWS).map(|rule| row![rule.sessions, rule.line, rule.id.short()]);
        view = view
            .heading("What you told your agents, the most repeated first")
            .table(&["Sessions", "Agents are told", "Id"], rows);
    }
    view
}

impl Show for Imported {
    fn follow_up(&self) -> Option<FollowUp> {
        (self.applied && self.sessions.sessions_added > 0).then_some(first_day::after_import)
    }

    fn show(&self, now: Timestamp) -> View {
        let Self { applied, sessions, notes, repeats, briefing_tokens } = self;
        if sessions.sessions_read + sessions.paused_sessions + sessions.unreadable.len() + notes.total() == 0 {
            return View::default().text("No past session or note was found.").hint(
                "`engram import --all` takes every repository's sessions, and `engram import PATH` looks elsewhere.",
            );
        }
        let if_any = |number: usize, text: String| cell((number > 0).then_some(text));
        let agents = list(sessions.agents.iter().map(|(agent, sessions)| format!("{agent} {sessions}")));
        let read = format!("{} ({agents})", sessions.sessions_read);
        let new =
            format!("{} from {}", count(sessions.events_added, "event"), count(sessions.sessions_added, "session"));
        let mut view = lines_for_agents(repeats).fields([
            ("Sessions", if_any(sessions.sessions_read, read)),
            ("New", if_any(sessions.sessions_read, new)),
            (
                "Skipped",
                if_any(sessions.skipped_rows, format!("{}, broken or unknown", count(sessions.skipped_rows, "row"))),
            ),
            ("Paused", if_any(sessions.paused_sessions, count(sessions.paused_sessions, "session"))),
            ("Unreadable", sessions.unreadable.join("\n")),
            ("Notes", if_any(notes.total(), notes.to_string())),
        ]);
        let unsolved = repeats.repeated_mistakes.iter().filter(|mistake| mistake.fix.is_none());
        let rows: Vec<_> = unsolved
            .take(ROWS)
            .map(|it| row![it.sessions, it.last_at.age(now), it.command, clip(&it.error, CELL_CHARS)])
            .collect();
        if !rows.is_empty() {
            view = view.heading("Repeated, with no remedy yet").table(&["Sessions", "Last", "Command", "Error"], rows);
        }
        if sessions.sessions_read > 0 {
            view = view.text(format!(
                "Your agents made {} again, {} in all. A fix is now known for {} of those times. Engram has {}.",
                count(repeats.repeated_mistake_count, "mistake"),
                count(repeats.repeat_count, "time"),
                repeats.repeats_with_fix,
                count(repeats.lesson_count, "lesson")
            ));
            let met = &repeats.encounters;
            let so_far = match repeats.tokens_injected {
                0 => "No agent has been warned yet".to_owned(),
                tokens => format!(
                    "After a warning, {} avoided and {} came anyway, for {}",
                    match met.avoided {
                        1 => "1 was".to_owned(),
                        many => format!("{many} were"),
                    },
                    met.repeated_after_warning,
                    count(tokens, "token")
                ),
            };
            let cost = count(*briefing_tokens, "token");
            view = view.text(format!(
                "{so_far}. The next session here starts with {cost}; `engram overview` follows what comes of them."
            ));
        }
        match (applied, notes.inbox + repeats.inbox_count) {
            (false, _) => view.hint(PREVIEW),
            (true, 0) => view,
            (true, _) => view.hint(REVIEW),
        }
    }
}
