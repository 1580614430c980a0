//! The end of a running session's event log, which has what Copilot gives to no hook.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::tools;
use crate::agents::history::files::{agent_home, items, time};
use crate::agents::payload::{self, text};
use crate::config;
use crate::model::{AgentEvent, Fact};

const TAIL_BYTES: u64 = 128 << 10;
/// Copilot writes its log about 100 ms after an event. These allow three times that.
const TRIES: usize = 30;
const BETWEEN_TRIES: Duration = Duration::from_millis(10);

/// Holds a folder for each session.
pub fn folder(home: &Path) -> PathBuf {
    agent_home(home, "COPILOT_HOME", ".copilot").join("session-state")
}

pub struct Log(String);

impl Log {
    /// Few events name the file.
    pub fn open(session: &str, named: Option<&str>) -> Self {
        let usual = || Some(folder(&config::home()?).join(session).join("events.jsonl").to_str()?.to_owned());
        Self(
            named
                .map(str::to_owned)
                .or_else(usual)
                .and_then(|file| payload::tail(&file, TAIL_BYTES))
                .unwrap_or_default(),
        )
    }

    /// When a background command ends, the client reads its shell for the model, outside any turn and any hook.
    pub fn unreported_results(&self, subagent: Option<&str>) -> Vec<Fact> {
        let is_own_read = |line: &&str| line.contains(r#""tool.execution_complete""#) && !line.contains(r#""turnId""#);
        let result = |line: &str| {
            let row = serde_json::from_str(line).ok().filter(|row| text(row, "agentId") == subagent)?;
            Some(Fact {
                at: time(&row["timestamp"]),
                ..tools::read_from_shell(text(&row["data"]["result"], "content")?)?
            })
        };
        self.0.lines().filter(is_own_read).filter_map(result).collect()
    }

    /// The answer of the turn that is ending, if it has been written yet. Usually it has not.
    pub fn answer(&self) -> Option<Fact> {
        let is_message = |line: &&str| line.contains(r#""assistant.message""#) || line.contains(r#""user.message""#);
        answer_in(self.0.lines().rfind(is_message)?)
    }

    /// The same, once it has been written. A one-shot run ends before that, and no later hook could look again.
    pub fn await_answer(open: impl Fn() -> Self) -> Option<Fact> {
        (0..TRIES).find_map(|_| {
            open().answer().or_else(|| {
                std::thread::sleep(BETWEEN_TRIES);
                None
            })
        })
    }

    /// The last answer, also when a new prompt has been written after it.
    pub fn earlier_answer(&self) -> Option<Fact> {
        answer_in(self.0.lines().rfind(|line| line.contains(r#""assistant.message""#))?)
    }
}

/// The key is the row's, so an answer that two hooks read is stored once.
fn answer_in(line: &str) -> Option<Fact> {
    let row: Value = serde_json::from_str(line).ok()?;
    let calls_tool = items(&row["data"]["toolRequests"]).next().is_some();
    let is_answer = row["type"] == "assistant.message" && row["agentId"].is_null() && !calls_tool;
    let words = text(&row["data"], "content").filter(|words| is_answer && !words.is_empty())?;
    let key = Some(format!("answer {} {}", row["id"], row["timestamp"]));
    Some(Fact { remark: None, key, at: time(&row["timestamp"]), what: AgentEvent::Answered { text: words.to_owned() } })
}
