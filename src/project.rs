//! Which project a folder or a session belongs to.
//!
//! A session stays with the project that it started in, so a `cd` into a submodule keeps its rules, its policy and its
//! pause. Each session's start is noted in a small file and not in the store: a project may have a store of its own,
//! and a paused one stores no session.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::config::{Config, Timestamp};
use crate::error::Result;
use crate::model::{AgentEvent, Observation};
use crate::repo::Repo;
use crate::store::{self, LockWait, Store};
use crate::text::Fingerprint;

const START_KEPT_DAYS: u32 = 30;

/// The project around a folder: its repository, or else the nearest folder upwards in which the user has stated a
/// rule or paused Engram. A folder that has memories of its own keeps them.
pub fn around(config: &Config, dir: &Path) -> Repo {
    let here = Repo::around(dir);
    if here.is_repository() {
        return here;
    }
    let above = here.root.ancestors().take_while(|folder| !config.is_above_projects(folder));
    let Some(store) = existing_store(&config.shared_store()) else {
        return above
            .map(Repo::folder)
            .find(|it| it.has_own_store(config))
            .map_or(here.clone(), |it| it.seen_from(&here));
    };
    let has_memories = || Ok(store.tally(Some(store.find_scope(&here.aliases())?.id))?.memory_count > 0);
    let is_project = |it: &Repo| it.has_own_store(config) || is_governed(&store, it).unwrap_or(false);
    match above.map(Repo::folder).find(is_project) {
        Some(project) if project.root != here.root && !holds_repositories(&project.root) => {
            let has_memories: Result<bool> = has_memories();
            if has_memories.unwrap_or(true) { here } else { project.seen_from(&here) }
        }
        _ => here,
    }
}

/// The project that gets what a session does in `visited`, when it started in `start`.
///
/// Only a separate repository keeps the work: another worktree, one outside the project, or one below a plain folder
/// such as `~/code` in which the user has stated no rule.
pub fn of_work(config: &Config, start: &Repo, visited: Repo) -> Repo {
    if visited.root == start.root || config.is_above_projects(&start.root) {
        return visited;
    }
    let has_rules =
        || existing_store(&start.store_path(config)).is_some_and(|store| is_governed(&store, start).unwrap_or(false));
    let is_nested = visited.root.starts_with(&start.root) && visited.main_root() != start.main_root();
    if !visited.is_repository() || (is_nested && (start.is_repository() || has_rules())) {
        return start.seen_from(&visited);
    }
    visited
}

/// The project of a hook's event, and whether another project that the session touches is paused.
pub fn of_event(config: &Config, observation: &Observation) -> (Repo, bool) {
    let cwd = config.cwd.join(observation.cwd.as_deref().unwrap_or(Path::new("")));
    let (visited, file) = (Repo::around(&cwd), start_file(config, &observation.agent, &observation.session));
    // A session that is resumed in another project starts anew there.
    let starts = observation.thread.is_empty()
        && matches!(observation.facts.first().map(|fact| &fact.what), Some(AgentEvent::Started));
    let noted = noted_root(&file).filter(|root| !starts || visited.root.starts_with(root));
    let Some(root) = noted.filter(|root| !config.is_above_projects(root)) else {
        let project = if visited.is_repository() { visited } else { around(config, &cwd) };
        note_root(&file, &project.root);
        return (project, false);
    };
    if root == visited.root {
        return (visited, false);
    }
    let start = Repo::around(&root);
    let is_paused = [&start, &visited].iter().any(|it| store::is_paused(&it.store_path(config), &it.aliases()));
    (of_work(config, &start, visited), is_paused)
}

/// The project of a command that an agent runs in its session, or that a person runs outside any.
pub fn of_command(config: &Config, agent: &str, session: Option<&str>) -> Repo {
    let here = around(config, &config.cwd);
    match session.and_then(|session| noted_root(&start_file(config, agent, session))) {
        Some(root) if here.root.starts_with(&root) => of_work(config, &Repo::around(&root), here),
        _ => here,
    }
}

/// The repository that a hook saw the session start in, if it is still there.
pub fn start_of(config: &Config, agent: &str, session: &str) -> Option<Repo> {
    let root = noted_root(&start_file(config, agent, session))?;
    Some(Repo::around(&root)).filter(|repo| repo.root == root && repo.is_repository())
}

fn existing_store(path: &Path) -> Option<Store> {
    path.exists().then(|| Store::open(path, LockWait::Hook).or_else(|_| Store::open_to_read(path)).ok()).flatten()
}

/// Whether the user has stated a rule in it, or has ever paused it.
fn is_governed(store: &Store, folder: &Repo) -> Result<bool> {
    let aliases = folder.aliases();
    let scope = store.find_scope(&aliases)?.id;
    let has_rule = store.live_rules(Some(scope))?.iter().any(|rule| rule.scope == scope);
    Ok(has_rule || !store.pauses_around(&aliases)?.is_empty())
}

/// True of a folder such as `~/code`, whose subfolders are separate projects.
fn holds_repositories(folder: &Path) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| entry.path().join(".git/HEAD").exists())
}

fn start_file(config: &Config, agent: &str, session: &str) -> PathBuf {
    store::sibling(&config.shared_store(), ".starts").join(Fingerprint::of([agent, session]).to_string())
}

fn noted_root(file: &Path) -> Option<PathBuf> {
    Some(PathBuf::from(fs::read_to_string(file).ok()?)).filter(|root| root.is_absolute())
}

/// Where this cannot be written, each event goes to the project around its own folder.
fn note_root(file: &Path, root: &Path) {
    let _ = store::open_private(file).and_then(|mut file| {
        // On ext4, truncating even an empty file makes closing it start a write to the disk.
        if file.metadata()?.len() > 0 {
            file.set_len(0)?;
        }
        file.write_all(root.to_string_lossy().as_bytes())
    });
    // The names are hashes, so one new session in sixteen deletes the old files.
    if file.to_string_lossy().ends_with('0') {
        let oldest = Timestamp::of_file(file).unwrap_or_default().minus_days(START_KEPT_DAYS);
        let all = file.parent().into_iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        all.filter(|it| Timestamp::of_file(it).is_some_and(|at| at < oldest)).for_each(|it| drop(fs::remove_file(it)));
    }
}
