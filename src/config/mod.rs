//! What Engram takes from its surroundings: folders, settings and the clock. They are read once and passed down.

mod environment;
mod file;
mod recall;
mod services;
mod settings;
mod time;

use std::path::{Path, PathBuf};

pub use environment::{expand_home, find_program, git_config_files, home, own_program, var};
pub use file::settings_text;
pub use recall::Association;
pub use services::{BaseUrl, Consolidation, EmbeddingProvider, Embeddings, ModelProvider, Reflection, VariableName};
pub use settings::{Policy, Settings};
pub use time::{Clock, Timestamp};

use crate::error::{AtPath, Error, Result};

pub const STORE_FILE: &str = "engram.sqlite3";

#[derive(Debug, Clone)]
pub struct Config {
    pub home: PathBuf,
    pub cwd: PathBuf,
    /// Holds the store, unless `store_override` or a local store takes its place.
    pub data_dir: PathBuf,
    pub store_override: Option<PathBuf>,
    pub settings_file: PathBuf,
    pub settings: Settings,
    pub clock: Clock,
}

impl Config {
    /// The folders alone, with default settings. This much is enough to report a fault.
    pub fn locate() -> Result<Self> {
        let no_home = || Error::unavailable("there is no home folder", "Set HOME to your home folder.");
        let home = home().ok_or_else(no_home)?;
        let (data_dir, config_dir) = environment::base_folders().ok_or_else(no_home)?;
        let cwd = environment::working_folder().unwrap_or_else(|| home.clone());
        Ok(Self {
            store_override: var("ENGRAM_DB").map(|path| cwd.join(path)),
            data_dir: data_dir.join("engram"),
            settings_file: config_dir.join("engram").join("config.toml"),
            settings: Settings::default(),
            clock: Clock::System,
            home,
            cwd,
        })
    }

    /// Applies the settings file, then the environment. Whatever is valid takes effect even when
    /// something else is not, so that a hook can go on.
    pub fn read_settings(&mut self) -> Result<()> {
        let file;
        (self.settings, file) = Settings::read(&self.settings_file);
        let policy = var("ENGRAM_POLICY").map(|name| {
            let policy = name.parse();
            self.settings.policy = policy.clone().unwrap_or(Policy::Off);
            policy.map(drop)
        });
        let clock = var("ENGRAM_NOW").map(|time| match Timestamp::parse(&time) {
            Some(now) => {
                self.clock = Clock::Fixed(now);
                Ok(())
            }
            None => {
                Err(Error::invalid(format!("ENGRAM_NOW is not a time: {time}"), "Write it like 2026-01-31T09:00:00Z."))
            }
        });
        file.and(policy.unwrap_or(Ok(()))).and(clock.unwrap_or(Ok(())))
    }

    /// A configuration that knows nothing of the user's own, for demos, benchmarks and checks.
    pub fn scratch(dir: &Path, cwd: &Path) -> Self {
        Self {
            home: dir.to_owned(),
            cwd: cwd.to_owned(),
            data_dir: dir.join("data"),
            store_override: None,
            settings_file: dir.join("config.toml"),
            settings: Settings::default(),
            clock: Clock::System,
        }
    }

    /// Whether the working folder is the home folder or above it.
    pub fn is_outside_projects(&self) -> bool {
        self.is_above_projects(&real(&self.cwd))
    }

    /// The same for any folder whose links are resolved.
    pub fn is_above_projects(&self, folder: &Path) -> bool {
        self.home.starts_with(folder) || real(&self.home).starts_with(folder)
    }

    /// The store of every repository that has none of its own.
    pub fn shared_store(&self) -> PathBuf {
        self.store_override.clone().unwrap_or_else(|| self.data_dir.join(STORE_FILE))
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }
}

fn real(folder: &Path) -> PathBuf {
    folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
}

/// A text file's content, or nothing if there is no such file.
pub fn read_optional(path: &Path) -> Result<Option<String>> {
    use std::io::ErrorKind::{NotADirectory, NotFound};
    match std::fs::read_to_string(path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        read => read.map(Some).at("read", path),
    }
}
