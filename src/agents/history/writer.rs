//! What a reader writes a transcript's facts onto. It hands them on in small observations, and counts what was skipped.

use std::collections::HashMap;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Transcript, files};
use crate::agents::payload;
use crate::config::Timestamp;
use crate::error::{AtPath, Result};
use crate::model::{AgentEvent, Fact, Observation};
use crate::shell::Verdict;

const FACTS_PER_OBSERVATION: usize = 32;
/// A longer row is a picture or a dump, and would break the bound on memory.
const MAX_ROW_BYTES: u64 = 24 << 20;

/// What reading a transcript came to, apart from its facts.
#[derive(Debug, Default)]
pub struct ReadStats {
    pub bytes: u64,
    /// Cut off, or not JSON.
    pub broken_rows: usize,
    /// Of a type that this release has never heard of.
    pub unknown_rows: usize,
    /// The last branch that it names.
    pub branch: Option<String>,
}

pub struct FactWriter<'a> {
    pub transcript: &'a Transcript,
    pub stats: ReadStats,
    /// Whether a program gives the prompts, so that none is the user's.
    pub is_headless: bool,
    max_bytes: u64,
    sink: &'a mut dyn FnMut(Observation),
    at: Timestamp,
    cwd: PathBuf,
    thread: String,
    facts: Vec<Fact>,
    /// The agent's latest words. They are its answer unless it goes on to use a tool.
    said: Option<Fact>,
    /// Its words before a tool, until a run or an edit takes them.
    remark: Option<String>,
    /// The background commands that have no result yet, by key.
    launches: HashMap<String, Launch>,
}

struct Launch {
    command: String,
    began: Timestamp,
}

impl<'a> FactWriter<'a> {
    pub fn new(transcript: &'a Transcript, max_bytes: u64, sink: &'a mut dyn FnMut(Observation)) -> Self {
        let header = &transcript.header;
        Self {
            transcript,
            stats: ReadStats::default(),
            is_headless: false,
            max_bytes,
            sink,
            at: header.started_at,
            cwd: header.cwd.clone(),
            thread: header.thread.clone(),
            facts: Vec::new(),
            said: None,
            remark: None,
            launches: HashMap::new(),
        }
    }

    /// Gives `read` each line of the file.
    pub fn rows(&mut self, mut read: impl FnMut(&mut Self, &str) -> serde_json::Result<()>) -> Result<()> {
        let path = &self.transcript.path;
        let mut file = files::last_rows(path, self.max_bytes).at("read", path)?;
        let mut line = Vec::new();
        loop {
            line.clear();
            let length = (&mut file).take(MAX_ROW_BYTES).read_until(b'\n', &mut line).at("read", path)? as u64;
            if length == 0 {
                return Ok(());
            }
            if length == MAX_ROW_BYTES && !line.ends_with(b"\n") {
                self.stats.bytes += length + file.skip_until(b'\n').at("read", path)? as u64;
                self.stats.broken_rows += 1;
                continue;
            }
            self.row(&encoding_rs::UTF_8.decode(&line).0, &mut read);
        }
    }

    /// The same for a format that is small enough to decode whole.
    pub fn values(&mut self, mut read: impl FnMut(&mut Self, &Value)) -> Result<()> {
        self.rows(|out, line| serde_json::from_str(line).map(|row| read(out, &row)))
    }

    /// The file as one JSON object. A broken one counts as a broken row.
    pub fn document(&mut self) -> Value {
        let path = &self.transcript.path;
        self.stats.bytes += path.metadata().map_or(0, |file| file.len());
        let document = files::document(path);
        self.stats.broken_rows += usize::from(document.is_none());
        document.unwrap_or_default()
    }

    /// Gives `read` one row, and counts it if it is broken.
    pub fn row(&mut self, row: &str, read: &mut impl FnMut(&mut Self, &str) -> serde_json::Result<()>) {
        self.stats.bytes += row.len() as u64;
        let row = row.trim();
        if !row.is_empty() && read(self, row).or_else(|_| read(self, &payload::without_half_characters(row))).is_err() {
            self.stats.broken_rows += 1;
        }
    }

    pub fn now(&self) -> Timestamp {
        self.at
    }

    /// A row without a time happened when the one before it did.
    pub fn set_time(&mut self, at: Option<Timestamp>) {
        self.at = at.unwrap_or(self.at);
    }

    pub fn set_cwd(&mut self, cwd: &Path) {
        if self.cwd.as_os_str() != cwd.as_os_str() {
            self.flush();
            self.cwd = cwd.to_owned();
        }
    }

    pub fn set_thread(&mut self, thread: &str) {
        if self.thread != thread {
            self.ends_turn();
            self.flush();
            thread.clone_into(&mut self.thread);
        }
    }

    /// `turn` is the id that the agent's hooks give for it, if any.
    pub fn prompt(&mut self, turn: Option<&str>, text: String) {
        self.add_prompt(turn, text, self.thread.is_empty());
    }

    /// A prompt that the user did not write, though it came to the main agent.
    pub fn prompt_from_program(&mut self, turn: Option<&str>, text: String) {
        self.add_prompt(turn, text, false);
    }

    fn add_prompt(&mut self, turn: Option<&str>, text: String, by_user: bool) {
        if !text.trim().is_empty() {
            self.ends_turn();
            let key = payload::prompt_key(&turn.map_or_else(|| self.at.to_string(), str::to_owned), &text);
            self.add(&key, AgentEvent::Prompted { text, by_user });
        }
    }

    pub fn says(&mut self, text: String) {
        if !text.trim().is_empty() {
            let key = Some(format!("{} {}", self.thread, self.at));
            self.said = Some(Fact { key, at: Some(self.at), what: AgentEvent::Answered { text }, remark: None });
        }
    }

    pub fn calls_tool(&mut self) {
        if let Some(Fact { what: AgentEvent::Answered { text }, .. }) = self.said.take() {
            self.remark = Some(text);
        }
    }

    pub fn ends_turn(&mut self) {
        self.facts.extend(self.said.take());
    }

    pub fn add(&mut self, key: &str, what: AgentEvent) {
        match what {
            AgentEvent::Finished { launch, output, exit } => {
                let Some(Launch { command, began }) = self.launches.remove(&launch) else { return };
                // A client may use a launch's key again.
                self.push(
                    &format!("{key} {began}"),
                    AgentEvent::Ran { command, output, exit, began: Some(began), description: None },
                );
            }
            AgentEvent::Launched { ref command }
            | AgentEvent::Ran { ref command, exit: Some(Verdict::TIMED_OUT), .. } => {
                let launch = Launch { command: command.clone(), began: self.at };
                self.launches.insert(key.to_owned(), launch);
                self.push(key, what);
            }
            AgentEvent::Prompted { text, .. } if self.is_headless => {
                self.push(key, AgentEvent::Prompted { text, by_user: false });
            }
            _ => self.push(key, what),
        }
    }

    /// Facts that a hook's decoder has given their keys.
    pub fn add_facts(&mut self, facts: impl IntoIterator<Item = Fact>) {
        for fact in facts {
            self.add(&fact.key.unwrap_or_default(), fact.what);
        }
    }

    fn push(&mut self, key: &str, what: AgentEvent) {
        self.calls_tool();
        let remark = self.remark.take_if(|_| !matches!(what, AgentEvent::Read { .. }));
        self.facts.push(Fact { key: Some(key.to_owned()), at: Some(self.at), what, remark });
        if self.facts.len() >= FACTS_PER_OBSERVATION {
            self.flush();
        }
    }

    /// A call that its decoder refuses is a broken row.
    pub fn add_decoded(&mut self, key: &str, what: Result<Option<AgentEvent>>) {
        match what {
            Ok(Some(what)) => self.add(key, what),
            Ok(None) => {}
            Err(_) => self.stats.broken_rows += 1,
        }
    }

    fn flush(&mut self) {
        if !self.facts.is_empty() {
            (self.sink)(Observation {
                agent: self.transcript.agent().to_owned(),
                session: self.transcript.header.session.clone(),
                thread: self.thread.clone(),
                cwd: Some(self.cwd.clone()),
                transcript: self.transcript.path.to_str().map(str::to_owned),
                facts: std::mem::take(&mut self.facts),
                ..Observation::default()
            });
        }
    }

    pub fn finish(mut self) -> ReadStats {
        self.ends_turn();
        self.flush();
        self.stats
    }
}
