//! Finds and reads each agent's past sessions. Other programs' files are only ever opened to read.

pub(super) mod calls;
pub(super) mod database;
pub(super) mod files;
mod writer;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

pub use self::files::files_below;
pub(super) use self::writer::FactWriter;
pub use self::writer::ReadStats;
use super::{AGENTS, Agent};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{GitState, Observation};

/// One agent's way of keeping its sessions.
pub(super) struct Format {
    /// The files or folders that hold them, given the home folder.
    pub places: fn(home: &Path) -> Vec<PathBuf>,
    /// The threads in a file; none if it is not of this format.
    pub list: fn(file: &Path) -> Vec<Header>,
    pub read: fn(&mut FactWriter) -> Result<()>,
}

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
    agent: &'static str,
    format: &'static Format,
    pub path: PathBuf,
    pub header: Header,
}

impl Transcript {
    pub fn agent(&self) -> &'static str {
        self.agent
    }

    pub fn updated_at(&self) -> Timestamp {
        self.header.updated_at.or_else(|| Timestamp::of_file(&self.path)).unwrap_or(self.header.started_at)
    }

    /// Streams what happened, in order. Every fact has its time and a key.
    pub fn read(&self, sink: &mut dyn FnMut(Observation)) -> Result<ReadStats> {
        self.read_last(u64::MAX, sink)
    }

    /// The same for the end of a file of rows.
    pub fn read_last(&self, max_bytes: u64, sink: &mut dyn FnMut(Observation)) -> Result<ReadStats> {
        let mut out = FactWriter::new(self, max_bytes, sink);
        (self.format.read)(&mut out)?;
        Ok(out.finish())
    }
}

/// Every transcript in the agents' own folders that says where it ran.
pub fn find(home: &Path) -> Vec<Transcript> {
    let of = |(agent, format): (&'static str, &'static Format)| {
        let files = (format.places)(home).into_iter().flat_map(|place| files_below(&place));
        files.flat_map(move |file| format.transcripts_in(agent, &file))
    };
    formats().flat_map(of).filter(|found| found.header.cwd.is_absolute()).collect()
}

/// One agent's transcripts in the files that were written last.
pub fn latest(agent: &'static Agent, home: &Path, file_count: usize) -> Vec<Transcript> {
    let Some(format) = &agent.history else { return Vec::new() };
    let mut files: Vec<PathBuf> = (format.places)(home).iter().flat_map(|place| files_below(place)).collect();
    files.sort_by_cached_key(|file| Reverse(Timestamp::of_file(file)));
    let found = files.iter().map(|file| format.transcripts_in(agent.name, file));
    found.filter(|transcripts| !transcripts.is_empty()).take(file_count).flatten().collect()
}

/// The transcripts in a file, whichever agent wrote it. A fork keeps its parent's format, so an agent
/// that the file or its folder is named after is tried first.
pub fn open(file: &Path) -> Vec<Transcript> {
    let names = [file.file_stem(), file.parent().and_then(Path::file_name)];
    let mut formats: Vec<_> = formats().collect();
    formats.sort_by_key(|(agent, _)| !names.contains(&Some(agent.as_ref())));
    let mut found = formats.into_iter().map(|(agent, format)| format.transcripts_in(agent, file));
    found.find(|transcripts| !transcripts.is_empty()).unwrap_or_default()
}

fn formats() -> impl Iterator<Item = (&'static str, &'static Format)> {
    AGENTS.iter().filter_map(|agent| Some((agent.name, agent.history.as_ref()?)))
}

impl Format {
    fn transcripts_in(&'static self, agent: &'static str, file: &Path) -> Vec<Transcript> {
        (self.list)(file)
            .into_iter()
            .map(|header| Transcript { agent, format: self, path: file.to_owned(), header })
            .collect()
    }
}
