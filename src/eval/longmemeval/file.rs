//! Reads LongMemEval's published JSON one question at a time, since its files run to gigabytes.

use std::fmt;
use std::fs::File;
use std::io::{BufReader, Read};
use std::ops::ControlFlow;
use std::path::Path;

use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};

use crate::config::Timestamp;
use crate::error::{AtPath, Error, Result};

const FORMAT: &str =
    "Give longmemeval_s, longmemeval_m or longmemeval_oracle as published: one JSON list of questions.";

/// One question with a history of its own.
pub struct Instance {
    pub id: String,
    pub kind: String,
    pub question: String,
    /// Oldest first.
    pub sessions: Vec<ChatSession>,
    /// The ids of the sessions that hold the answer, oldest first.
    pub evidence: Vec<String>,
}

pub struct ChatSession {
    pub id: String,
    pub at: Timestamp,
    pub turns: Vec<Turn>,
}

#[derive(Deserialize)]
pub struct Turn {
    pub role: String,
    pub content: String,
}

/// `answer` and `has_answer` are left unread, so that they cannot reach a system.
#[derive(Deserialize)]
struct Published {
    question_id: String,
    question_type: String,
    question: String,
    haystack_session_ids: Vec<String>,
    haystack_dates: Vec<String>,
    haystack_sessions: Vec<Vec<Turn>>,
    answer_session_ids: Vec<String>,
}

impl Instance {
    /// Its history does not hold the answer.
    pub fn is_abstention(&self) -> bool {
        self.id.ends_with("_abs")
    }

    fn checked(published: Published) -> Result<Self> {
        let Published {
            question_id: id,
            haystack_session_ids: ids,
            haystack_dates: dates,
            haystack_sessions: turns,
            ..
        } = published;
        let refuse = |what: &str| Error::invalid(format!("question `{id}` {what}"), FORMAT);
        if ids.len() != turns.len() || dates.len() != turns.len() {
            return Err(refuse("has not as many session ids and dates as sessions"));
        }
        let session = |((id, date), turns): ((String, String), Vec<Turn>)| {
            Ok(ChatSession { id, at: time(&date).ok_or_else(|| refuse(&format!("has the date `{date}`")))?, turns })
        };
        let mut sessions = ids.into_iter().zip(dates).zip(turns).map(session).collect::<Result<Vec<_>>>()?;
        sessions.sort_by_key(|session| session.at);
        let mut evidence = published.answer_session_ids;
        evidence.sort_by_key(|id| sessions.iter().position(|session| session.id == *id));
        if evidence.is_empty() && !id.ends_with("_abs") {
            return Err(refuse("names no session that holds its answer"));
        }
        Ok(Self { id, kind: published.question_type, question: published.question, sessions, evidence })
    }
}

/// Like `2023/05/20 (Sat) 02:33`.
fn time(date: &str) -> Option<Timestamp> {
    let (day, clock) =
        date.split_once(' ').map_or((date, "00:00"), |(day, rest)| (day, rest.rsplit(' ').next().unwrap_or(rest)));
    Timestamp::parse(&format!("{}T{clock}:00Z", day.replace('/', "-")))
}

/// Visits each question until `visit` breaks off. `watch` may wrap the file, to show progress.
pub fn each_instance<R: Read>(
    path: &Path,
    watch: impl FnOnce(File) -> R,
    visit: impl FnMut(Instance) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let reader = BufReader::new(watch(File::open(path).at("read", path)?));
    let mut each = Each { visit, stopped: None };
    let mut json = serde_json::Deserializer::from_reader(reader);
    let parsed = json.deserialize_seq(&mut each).and_then(|()| json.end());
    // Stopping early leaves the list open, which the parser takes for a fault.
    each.stopped
        .unwrap_or_else(|| parsed.map_err(|error| Error::invalid(format!("{}: {error}", path.display()), FORMAT)))
}

struct Each<F> {
    visit: F,
    stopped: Option<Result<()>>,
}

impl<'de, F: FnMut(Instance) -> Result<ControlFlow<()>>> Visitor<'de> for &mut Each<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of questions")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> std::result::Result<(), A::Error> {
        while let Some(published) = list.next_element()? {
            let outcome = Instance::checked(published).and_then(&mut self.visit);
            if !matches!(outcome, Ok(ControlFlow::Continue(()))) {
                self.stopped = Some(outcome.map(drop));
                break;
            }
        }
        Ok(())
    }
}
