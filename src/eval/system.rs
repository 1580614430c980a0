//! A memory system under test, and what it is given: a history, then questions about it.

use super::Incident;
use crate::config::Timestamp;
use crate::error::Result;

pub trait System {
    fn name(&self) -> String;

    /// Forgets everything. It is called before each trial.
    fn reset(&mut self) -> Result<()>;

    /// Items come oldest first.
    fn remember(&mut self, item: &Item) -> Result<()>;

    /// What it would put in front of an agent that was given this prompt.
    fn recall(&mut self, prompt: &str) -> Result<Recalled>;
}

#[derive(Debug, Clone)]
pub struct Item {
    pub id: String,
    pub at: Timestamp,
    /// All of it as prose, for a system that stores text.
    pub text: String,
    pub files: Vec<String>,
    /// The same as steps, for a system that watches an agent work. A plain note has none.
    pub story: Option<Incident>,
}

/// Both are empty when the system stays silent.
#[derive(Debug, Default)]
pub struct Recalled {
    /// Of the items that it tells, best first.
    pub ids: Vec<String>,
    /// What the agent would read. Only its size counts.
    pub text: String,
}

/// A prompt, and the items by whose ids its answer is judged.
#[derive(Debug, Clone, Default)]
pub struct Question {
    pub text: String,
    /// Results are also given for each group.
    pub group: String,
    /// Any of these is a right answer. With none, silence is.
    pub expected: Vec<String>,
    /// These bear on it too, but are not enough.
    pub tolerated: Vec<String>,
    /// These share words with it and are about something else.
    pub decoys: Vec<String>,
    /// These were right once.
    pub stale: Vec<String>,
}

/// One history and the questions asked after it.
#[derive(Debug, Clone)]
pub struct Trial {
    pub items: Vec<Item>,
    pub questions: Vec<Question>,
}
