//! Finds and reads each agent's past sessions. Other programs' files are only ever opened to read.

mod claude;
mod claude_row;
mod cline;
mod codex;
mod copilot;
mod database;
mod files;
mod gemini;
mod hermes;
mod openclaw;
mod opencode;
mod tape;
mod tools;
mod workbuddy;

use std::path::{Path, PathBuf};

pub use self::claude::memory_folder as claude_memory_folder;
pub use self::codex::memory_folder as codex_memory_folder;
pub use self::files::files_below;
pub use self::tape::Reading;
use self::tape::Tape;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{GitState, Observation};

/// One agent's way of keeping its sessions.
struct Format {
    agent: &'static str,
    /// The files or folders that hold them, given the home folder.
    places: fn(home: &Path) -> Vec<PathBuf>,
    /// The threads in a file; none if it is not of this format.
    list: fn(file: &Path) -> Vec<Header>,
    read: fn(&mut Tape) -> Result<()>,
}

const FORMATS: &[Format] = &[
    claude::FORMAT,
    codex::FORMAT,
    opencode::FORMAT,
    cline::FORMAT,
    gemini::FORMAT,
    copilot::FORMAT,
    openclaw::FORMAT,
    hermes::FORMAT,
    workbuddy::FORMAT,
];

/// What a transcript says about itself before its first event.
#[derive(Debug, Clone, Default)]
pub struct Header {
    pub session: String,
    /// The subagent's id; empty for the main agent.
    pub thread: String,
    /// Empty if it does not say.
    pub cwd: PathBuf,
    pub started_at: Timestamp,
    /// When it last changed, for a thread that shares its file with others.
    pub updated_at: Option<Timestamp>,
    pub git: Option<GitState>,
    pub remote: Option<String>,
}

/// One thread of one past session.
#[derive(Clone)]
pub struct Transcript {
    format: &'static Format,
    pub path: PathBuf,
    pub header: Header,
}

impl Transcript {
    pub fn agent(&self) -> &'static str {
        self.format.agent
    }

    pub fn updated_at(&self) -> Timestamp {
        self.header.updated_at.or_else(|| Timestamp::of_file(&self.path)).unwrap_or(self.header.started_at)
    }

    /// Streams what happened, in order. Every fact has its time and a key.
    pub fn read(&self, sink: &mut dyn FnMut(Observation)) -> Result<Reading> {
        self.read_last(u64::MAX, sink)
    }

    /// The same for the end of a file of rows.
    pub fn read_last(&self, max_bytes: u64, sink: &mut dyn FnMut(Observation)) -> Result<Reading> {
        let mut tape = Tape::new(self, max_bytes, sink);
        (self.format.read)(&mut tape)?;
        Ok(tape.finish())
    }
}

/// Every transcript in the agents' own folders that says where it ran.
pub fn find(home: &Path) -> Vec<Transcript> {
    let of = |format: &'static Format| {
        let files = (format.places)(home).into_iter().flat_map(|place| files_below(&place));
        files.flat_map(move |file| format.transcripts_in(&file))
    };
    FORMATS.iter().flat_map(of).filter(|found| found.header.cwd.is_absolute()).collect()
}

/// The transcripts in a file, whichever agent wrote it.
pub fn open(file: &Path) -> Vec<Transcript> {
    FORMATS.iter().map(|format| format.transcripts_in(file)).find(|found| !found.is_empty()).unwrap_or_default()
}

impl Format {
    fn transcripts_in(&'static self, file: &Path) -> Vec<Transcript> {
        (self.list)(file).into_iter().map(|header| Transcript { format: self, path: file.to_owned(), header }).collect()
    }
}
