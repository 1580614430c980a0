//! What only a Codex transcript tells a hook: how the session was started, and how its commands ended.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::script::{self, Printed};
use crate::agents::history::files::first_rows;
use crate::agents::payload::{self, text};
use crate::config::Timestamp;
use crate::model::{AgentEvent, Fact};

/// The row is nearly always the last one, but each can hold 64 KB of output.
const TAIL_SIZES: [u64; 3] = [16 << 10, 512 << 10, 8 << 20];
/// Enough for a script with the most output that Codex passes on, and the next script.
const SCRIPT_TAIL_BYTES: u64 = 96 << 10;
const ROW_MARK: &str = "\"CommandExecution\"";
/// Codex waits at least this long before it lets a command go on in the background.
const SHORTEST_WAIT_MS: i64 = 250;
pub const USUAL_WAIT_MS: i64 = 10_000;

#[derive(Deserialize)]
struct Row {
    payload: Completed,
}

#[derive(Deserialize)]
pub struct Completed {
    item: Command,
    #[serde(default)]
    started_at_ms: i64,
    #[serde(default)]
    completed_at_ms: i64,
}

#[derive(Deserialize)]
struct Command {
    id: String,
    #[serde(default)]
    command: Vec<String>,
    aggregated_output: Option<String>,
    exit_code: Option<i32>,
}

impl Completed {
    fn span(&self) -> (Timestamp, Timestamp) {
        (Timestamp::from_foreign(self.started_at_ms), Timestamp::from_foreign(self.completed_at_ms))
    }

    /// Adds what the hook lacks: the exit code, and the output before the last chunk of a long run.
    pub fn completing(self, command: String, shown: &str) -> AgentEvent {
        let (began, at) = self.span();
        let began = (at.0 - began.0 >= USUAL_WAIT_MS).then_some(began);
        let output =
            self.item.aggregated_output.filter(|whole| whole.len() > shown.len()).unwrap_or_else(|| shown.to_owned());
        AgentEvent::Ran { command, output, exit: self.item.exit_code, began, description: None }
    }
}

/// Whether a program gives the session its prompts, through `codex exec` or Codex's own MCP server.
pub fn is_headless(transcript: &Path) -> bool {
    first_rows(transcript).next().is_some_and(|row| {
        let meta = &row["payload"];
        matches!(text(meta, "source"), Some("exec" | "mcp")) || meta["originator"] == "codex_exec"
    })
}

fn completed(line: &str) -> Option<Completed> {
    line.contains(ROW_MARK).then(|| serde_json::from_str::<Row>(line).ok()).flatten().map(|row| row.payload)
}

pub fn command(transcript: &str, id: &str) -> Option<Completed> {
    TAIL_SIZES.into_iter().find_map(|size| {
        payload::tail(transcript, size)?
            .lines()
            .rev()
            .filter(|line| line.contains(id))
            .filter_map(completed)
            .find(|row| row.item.id == id)
    })
}

/// Recent commands that may have run in the background. Those that a hook has reported are known by their keys.
pub fn slow_commands(transcript: &str) -> Vec<Fact> {
    let fact = |mut row: Completed| {
        let (began, at) = row.span();
        let what = AgentEvent::Ran {
            command: row.item.command.pop()?,
            output: row.item.aggregated_output.unwrap_or_default(),
            exit: row.item.exit_code,
            began: Some(began),
            description: None,
        };
        (at.0 - began.0 >= SHORTEST_WAIT_MS).then_some(Fact {
            remark: None,
            key: Some(row.item.id),
            at: Some(at),
            what,
        })
    };
    payload::tail(transcript, TAIL_SIZES[1])
        .unwrap_or_default()
        .lines()
        .filter_map(completed)
        .filter_map(fact)
        .collect()
}

/// The key of a command that a running script has run. In a rollout without items its exit code is written only
/// with the script's output, which is after the command's hook.
pub fn key_in_script(transcript: &str, command: &str) -> Option<String> {
    let tail = payload::tail(transcript, TAIL_SIZES[1])?;
    let (id, calls) = last_script(tail.lines())?;
    let mut same = calls.iter().enumerate().filter(|(_, call)| call.arguments["cmd"] == command);
    let (index, _) = same.next()?;
    same.next().is_none().then(|| script::key(&id, index))
}

/// The exit codes that the last finished script printed, for the commands that `key_in_script` named.
pub fn script_results(transcript: &str) -> Vec<Fact> {
    let results = || {
        let tail = payload::tail(transcript, SCRIPT_TAIL_BYTES).filter(|tail| !tail.contains("\"item_completed\""))?;
        let row: Value =
            serde_json::from_str(tail.lines().rfind(|line| line.contains("\"custom_tool_call_output\""))?).ok()?;
        let call = text(&row["payload"], "call_id")?;
        let (id, calls) = last_script(tail.lines().filter(|line| line.contains(call)))?;
        let results = script::results(calls.len(), &Printed::read(&row["payload"]["output"]).texts);
        let finished = |(index, result): (usize, &Value)| {
            let (output, exit) = (text(result, "output")?.to_owned(), payload::exit_code(&result["exit_code"])?);
            Some(payload::finished(&script::key(&id, index), output, Some(exit)))
        };
        Some(results.iter().enumerate().filter_map(finished).collect())
    };
    results().unwrap_or_default()
}

fn last_script<'a>(mut rows: impl DoubleEndedIterator<Item = &'a str>) -> Option<(String, Vec<script::Call>)> {
    let row: Value = serde_json::from_str(rows.rfind(|line| line.contains("\"custom_tool_call\""))?).ok()?;
    let call = Some(&row["payload"]).filter(|call| call["name"] == "exec")?;
    Some((text(call, "call_id")?.to_owned(), script::calls(text(call, "input")?)))
}
