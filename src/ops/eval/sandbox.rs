//! A throwaway project and store under the user's settings, with the real hook path in front.

use std::fs;

use tempfile::TempDir;

use crate::config::{Clock, Config, Policy, Timestamp};
use crate::error::{AtPath, Result};
use crate::eval::replay::{Hooks, Played};
use crate::learn::{Captured, embed, links};
use crate::model::{Body, Channel, Packet};
use crate::ops::react::Incoming;
use crate::ops::{App, Caller};
use crate::providers::Embedder;
use crate::repo;
use crate::store::Store;
use crate::text::path;

const PATIENCE_MS: u64 = 60_000;

pub struct Sandbox {
    pub app: App,
    pub store: Store,
    /// Last, so that the store is closed before its folder goes.
    _folder: TempDir,
}

impl Sandbox {
    pub fn new(own: &Config) -> Result<Self> {
        let folder = tempfile::tempdir().at("create a folder in", &std::env::temp_dir())?;
        let project = folder.path().join("project");
        repo::mark_as_root(&project)?;
        let mut config = Config { settings: own.settings.clone(), ..Config::scratch(folder.path(), &project) };
        config.settings.policy = Policy::Assist;
        // A busy machine must not turn a measurement of the provider into one of the fallback.
        config.settings.embeddings.deadline_ms = config.settings.embeddings.deadline_ms.max(PATIENCE_MS);
        let app = App::new(config, Caller { channel: Channel::Mcp, name: "benchmark".into(), session: None });
        Ok(Self { store: app.store()?, app, _folder: folder })
    }

    pub fn set_clock(&mut self, now: Timestamp) {
        self.app.config.clock = Clock::Fixed(now);
    }

    /// Puts an empty file there, since a memory whose files are gone is taken for stale.
    pub fn touch(&self, file: &str) {
        let file = path::normalise(file);
        let place = self.app.config.cwd.join(&file);
        if !path::is_outside(&file) && !file.contains(':') && !file.starts_with(".git/") {
            // A name that this system cannot hold only makes its memories look stale.
            let _ = place.parent().map(fs::create_dir_all).and_then(|_| fs::write(&place, "").ok());
        }
    }

    /// Does what follows a write, and embeds all that waits.
    pub fn settle(&self) -> Result<()> {
        links::link_newest(&self.store)?;
        let embedder = Embedder::new(&self.app.config.settings.embeddings);
        embedder.map_or(Ok(()), |embedder| embed::fill(&self.store, &embedder, None, drop))
    }

    /// A hook carries on after a fault, but a measurement must not.
    pub fn react(&self, incoming: &Incoming) -> Result<Packet> {
        let reaction = incoming.react(&self.app.config)?;
        reaction.fault.map_or(Ok(reaction.packet), Err)
    }
}

impl Hooks for Sandbox {
    fn store(&self) -> &Store {
        &self.store
    }

    fn send(&mut self, event: &Played, captured: Captured) -> Result<Packet> {
        self.set_clock(event.at);
        if let Some(file) = event.body.changed_file() {
            self.touch(file);
        }
        if matches!(event.body, Body::Prompt { .. }) {
            self.settle()?;
        }
        self.react(&Incoming::replayed(&self.app.config, captured))
    }
}
