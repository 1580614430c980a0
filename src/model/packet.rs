//! What recall chose to say, and why each candidate was kept or dropped.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Id, named_enum};
use crate::error::Error;
use crate::text::{Fingerprint, Redacted, fence};

const SHARED_LINE_BYTES: usize = 480;

named_enum! {
    /// When Engram spoke.
    pub enum Moment {
        Start,
        Prompt,
        Touch,
        Action,
        Failure,
        Think,
        /// After a command that did not fail.
        Command,
        TurnEnd,
    }
}

#[derive(Debug, Clone, Default)]
pub struct Packet {
    pub items: Vec<Told>,
    pub candidates: Vec<Candidate>,
    /// Says how many rules did not fit.
    pub left_out: Option<String>,
    /// Keys of the cues that must not be handled again in this session, even if they gave nothing to say.
    pub once: Vec<Fingerprint>,
    /// A last line that is no memory.
    pub notice: Option<String>,
    /// What the agent is asked to do. It stands outside the fence, which holds only reference.
    pub request: Option<String>,
    /// Why it was chosen by words alone, although an embedding provider is set.
    pub fallback: Option<Error>,
}

impl Packet {
    /// Empty when there is nothing to say, which is the normal case.
    pub fn text(&self) -> String {
        let (mut lines, mut heading) = (Vec::<String>::new(), None);
        for item in &self.items {
            let fits = |line: &&mut String| line.len() + item.text.len() < SHARED_LINE_BYTES;
            match (item.heading, lines.last_mut().filter(fits)) {
                (Some(_), Some(line)) if item.heading == heading => line.extend(["; ", &item.text]),
                (own, _) => lines.push(format!("{}{}", own.unwrap_or_default(), item.text)),
            }
            heading = item.heading;
        }
        lines.extend(self.left_out.iter().chain(&self.notice).cloned());
        let fenced = fence::wrap(&lines);
        match &self.request {
            Some(request) => format!("{fenced}\n{}", fence::ask(request)).trim_start().to_owned(),
            None => fenced,
        }
    }

    /// Whether it neither says nor marks anything.
    pub fn is_empty(&self) -> bool {
        let has_line = self.left_out.is_some() || self.notice.is_some() || self.request.is_some();
        self.items.is_empty() && self.once.is_empty() && !has_line
    }

    pub fn append(&mut self, mut other: Self) {
        other.items.retain(|item| self.items.iter().all(|own| own.memory != item.memory));
        self.left_out = self.left_out.take().or(other.left_out);
        self.notice = self.notice.take().or(other.notice);
        self.request = self.request.take().or(other.request);
        self.once.append(&mut other.once);
        self.fallback = self.fallback.take().or(other.fallback);
        self.items.append(&mut other.items);
        self.candidates.append(&mut other.candidates);
    }
}

#[derive(Debug, Clone)]
pub struct Told {
    pub memory: i64,
    pub id: Id,
    pub moment: Moment,
    /// Items with the same heading share a line, which it opens.
    pub heading: Option<&'static str>,
    pub text: String,
    pub tokens: usize,
}

/// One line of a trace. It holds no memory's text, only its id.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Candidate {
    pub id: Id,
    pub score: f64,
    pub kept: bool,
    pub reason: Redacted,
    /// Which of a card's cases was told, where that was not its first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<usize>,
    /// The steps through the graph by which it was reached.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<Redacted>,
}

/// The record of one memory told in one context.
#[derive(Debug, Clone)]
pub struct Delivery {
    pub memory: i64,
    pub moment: Moment,
    pub followed: bool,
    pub failed_anyway: bool,
    /// It was followed, and the session has not met its failure.
    pub avoided: bool,
}

/// A hook's answer, before an agent's envelope is put around it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reply {
    Silent,
    Context(String),
    /// Stops this one call or turn end, giving the reason. Only under `enforce`.
    Deny(String),
}
