//! A past session: its transcripts, whose repository it worked in, and the events that hooks would have made of it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::agents::history::{self, ReadStats, Transcript};
use crate::config::{Config, Timestamp};
use crate::error::Result;
use crate::learn;
use crate::model::{AgentEvent, Aliases, Batch, Fact, Observation};
use crate::project;
use crate::repo::{self, Repo};
use crate::store::{Pauses, Store};

pub struct PastSession {
    /// Never empty. The main agent's comes first.
    pub threads: Vec<Transcript>,
    pub scope: Aliases,
    /// Where it began, or what still exists around that place.
    pub repo: Repo,
    /// The top of its work tree, if that is gone.
    vanished_root: Option<PathBuf>,
    /// The pauses of each project that it has touched, by its top. Nothing for one whose store cannot be read.
    pauses: RefCell<BTreeMap<PathBuf, Option<Pauses>>>,
}

impl PastSession {
    /// All that the agents' own folders hold.
    pub fn find(config: &Config) -> Vec<Self> {
        let mut sessions = Self::gather(history::find(&config.home));
        sessions.iter_mut().for_each(|past| past.join_project(config));
        sessions
    }

    /// The oldest first, since a lesson is the sum of its sessions in their order.
    pub fn gather(transcripts: Vec<Transcript>) -> Vec<Self> {
        let mut sessions: BTreeMap<(&str, String), Vec<Transcript>> = BTreeMap::new();
        for transcript in transcripts {
            sessions.entry((transcript.agent(), transcript.header.session.clone())).or_default().push(transcript);
        }
        let mut sessions: Vec<Self> = sessions.into_values().map(Self::new).collect();
        sessions.sort_by_key(|session| session.main().header.started_at);
        sessions
    }

    fn new(mut threads: Vec<Transcript>) -> Self {
        threads.sort_by_key(|thread| (!thread.header.thread.is_empty(), thread.header.started_at));
        let header = &threads[0].header;
        let is_gone = !header.cwd.is_absolute() || !header.cwd.exists();
        let repo =
            if header.cwd.is_absolute() { Repo::around(&header.cwd) } else { Repo::vanished(&header.cwd, &header.cwd) };
        let remote = header.remote.as_deref().filter(|_| is_gone).and_then(repo::aliases_of_remote);
        // A deleted worktree often lay inside the main one, and so still belongs to its scope.
        let was_own_tree = !repo.is_repository() || header.cwd.to_string_lossy().contains("worktree");
        let vanished_root = (is_gone && was_own_tree).then(|| header.cwd.clone());
        Self {
            scope: remote.unwrap_or_else(|| repo.aliases()),
            repo,
            vanished_root,
            threads,
            pauses: RefCell::default(),
        }
    }

    /// Outside version control, a session in a project's subfolder is that project's.
    pub fn join_project(&mut self, config: &Config) {
        if self.vanished_root.is_none() && !self.repo.is_repository() {
            self.repo = project::around(config, &self.main().header.cwd);
            self.scope = self.repo.aliases();
        }
    }

    pub fn main(&self) -> &Transcript {
        &self.threads[0]
    }

    pub fn updated_at(&self) -> Timestamp {
        self.threads.iter().map(Transcript::updated_at).max().unwrap_or_default()
    }

    pub fn belongs_to(&self, scope: &Aliases) -> bool {
        let same = |own: &Option<_>, other: &Option<_>| own.is_some() && own == other;
        same(&self.scope.name, &scope.name) || same(&self.scope.path, &scope.path)
    }

    /// Takes a session that ran nowhere on this machine to be about `repo`.
    pub fn default_to(&mut self, repo: &Repo, config: &Config) {
        self.join_project(config);
        if self.vanished_root.is_some() && !self.repo.is_repository() {
            (self.scope, self.repo) = (repo.aliases(), repo.clone());
            if self.main().header.cwd.as_os_str().is_empty() {
                self.vanished_root = Some(repo.root.clone());
            }
        }
    }

    /// Reads each thread, and returns what was not a fact.
    pub fn read(&self, sink: &mut dyn FnMut(Observation)) -> Result<ReadStats> {
        let mut total = ReadStats::default();
        for thread in &self.threads {
            let ReadStats { bytes, broken_rows, unknown_rows, branch } = thread.read(sink)?;
            total = ReadStats {
                bytes: total.bytes + bytes,
                broken_rows: total.broken_rows + broken_rows,
                unknown_rows: total.unknown_rows + unknown_rows,
                branch: total.branch.or(branch),
            };
        }
        Ok(total)
    }

    /// Makes the events that hooks would have made: none for what was done during a pause, or in a repository
    /// with another store.
    pub fn capture(&self, mut observation: Observation, config: &Config) -> Option<Batch> {
        let cwd = observation.cwd.as_deref().unwrap_or(Path::new(""));
        let visited = match &self.vanished_root {
            Some(root) => Repo::vanished(root, cwd),
            None => Repo::around(cwd),
        };
        self.drop_paused(&mut observation.facts, &self.repo, || self.scope.clone(), config);
        self.drop_paused(&mut observation.facts, &visited, || visited.aliases(), config);
        let is_gone = self.vanished_root.is_some() || !visited.root.exists();
        let repo = if is_gone { visited } else { project::of_work(config, &self.repo, visited) };
        let stays = is_gone || repo.root == self.repo.root;
        if observation.facts.is_empty() || (!stays && repo.store_path(config) != self.repo.store_path(config)) {
            return None;
        }
        let batch = learn::capture(observation, &repo, config, |_| None).batch;
        let scope = if stays { self.scope.clone() } else { batch.scope };
        Some(Batch { scope, git: self.main().header.git.clone(), ..batch })
    }

    fn drop_paused(&self, facts: &mut Vec<Fact>, repo: &Repo, aliases: impl FnOnce() -> Aliases, config: &Config) {
        let read = || match repo.store_path(config) {
            path if path.exists() => Store::open_to_read(&path).and_then(|store| store.pauses_around(&aliases())).ok(),
            _ => Some(Pauses::default()),
        };
        let mut known = self.pauses.borrow_mut();
        let Some(pauses) = known.entry(repo.root.clone()).or_insert_with(read) else { return facts.clear() };
        facts.retain(|fact| {
            let began = if let AgentEvent::Ran { began, .. } = fact.what { began } else { None };
            ![fact.at, began].into_iter().flatten().any(|at| pauses.cover(at))
        });
    }
}
