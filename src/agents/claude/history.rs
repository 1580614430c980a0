//! Claude Code's transcripts: a row for each message, in which a call and its result are joined by id.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use serde_json::value::RawValue;

use super::row::{Block, Response, Row};
use super::{background, hooks, prompt, refusal};
use crate::agents::history::files::{agent_home, first_rows, prose, time};
use crate::agents::history::{FactWriter, Format, Header};
use crate::agents::payload::text;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::AgentEvent;
use crate::text::opens_with;

pub(super) const FORMAT: Format = Format { places: |home| vec![projects(home)], list, read };

/// Rows in the user's name that the client wrote.
const MACHINE_TEXT: &[&str] = &[
    "<command-", "<local-command-", "<bash-", "<system-reminder>", "<user-prompt-submit-hook>", "[Request interrupted",
    "Caveat: ",
];
const UUID_CHARS: usize = 36;

fn projects(home: &Path) -> PathBuf {
    agent_home(home, "CLAUDE_CONFIG_DIR", ".claude").join("projects")
}

/// Where Claude Code keeps its own notes about a repository.
pub fn memory_folder(home: &Path, root: &Path) -> PathBuf {
    projects(home).join(root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-")).join("memory")
}

fn list(file: &Path) -> Vec<Header> {
    let header = |row: Value| {
        row["message"].get("content").filter(|_| row["type"] == "user" || row["type"] == "assistant")?;
        let thread = if row["isSidechain"] == true { text(&row, "agentId").unwrap_or("sidechain") } else { "" };
        // A resumed session may begin with rows that carry the id of the one it continues.
        let own_id = file.file_stem()?.to_str().filter(|stem| thread.is_empty() && stem.len() == UUID_CHARS);
        Some(Header {
            session: own_id.or(text(&row, "sessionId"))?.to_owned(),
            thread: thread.to_owned(),
            cwd: text(&row, "cwd")?.into(),
            started_at: time(&row["timestamp"])?,
            ..Header::default()
        })
    };
    first_rows(file).find_map(header).into_iter().collect()
}

#[derive(Default)]
struct Calls {
    /// The id that hooks give the current turn. A prompt that comes in mid-turn has none of its own.
    turn: Option<String>,
    /// Each tool and its input, until its result comes.
    waiting: HashMap<String, (String, Value)>,
}

fn read(out: &mut FactWriter) -> Result<()> {
    let mut calls = Calls::default();
    out.rows(|out, line| {
        let mut row: Row = serde_json::from_str(line)?;
        let Some(blocks) = row.take_blocks()? else {
            out.stats.unknown_rows += usize::from(!row.is_bookkeeping());
            return Ok(());
        };
        if row.r#type == "user" {
            calls.turn = row.prompt_id.take();
        }
        if let Some(entrypoint) = &row.entrypoint {
            out.is_headless = prompt::is_headless(entrypoint);
        }
        out.set_time(row.timestamp.as_deref().and_then(Timestamp::parse));
        if let Some(cwd) = &row.cwd {
            out.set_cwd(Path::new(cwd));
        }
        if out.transcript.header.thread.is_empty() {
            out.set_thread(if row.is_sidechain == Some(true) { "sidechain" } else { "" });
        }
        if let Some(branch) = row.git_branch.take().filter(|branch| !branch.is_empty()) {
            out.stats.branch = (branch != "HEAD").then_some(branch);
        }
        calls.take_in(out, &row, blocks)
    })
}

impl Calls {
    fn take_in(&mut self, out: &mut FactWriter, row: &Row, blocks: Vec<Block>) -> serde_json::Result<()> {
        let mut words = Vec::new();
        for block in blocks {
            match block.r#type.as_str() {
                "tool_use" => {
                    out.says(std::mem::take(&mut words).join("\n"));
                    out.calls_tool();
                    self.waiting.insert(block.id, (block.name, block.input));
                }
                "tool_result" => self.result(out, row, &block)?,
                _ if row.r#type == "user" && refusal::is_interrupt(&block.text) => {
                    out.add(&format!("interrupt {}", out.now()), AgentEvent::Interrupted { refused: None });
                }
                _ if prompt::is_slash_request(&block.text) => words.push(block.text),
                _ if block.text.is_empty() || opens_with(block.text.trim_start(), MACHINE_TEXT) => {}
                _ => words.push(block.text),
            }
        }
        let words = words.join("\n");
        if row.is_compact_summary == Some(true) || row.is_api_error_message == Some(true) {
            return Ok(());
        }
        if row.r#type == "assistant" && row.is_meta != Some(true) {
            out.says(words);
        } else if background::is_notice(&words) {
            out.ends_turn();
            out.add_facts(background::results(&words));
        } else if row.is_from_program() || prompt::is_relayed(&words) {
            out.prompt_from_program(self.turn.as_deref(), prompt::typed(&words));
        } else if row.is_meta != Some(true) {
            out.prompt(self.turn.as_deref(), prompt::typed(&words));
        }
        Ok(())
    }

    fn result(&mut self, out: &mut FactWriter, row: &Row, block: &Block) -> serde_json::Result<()> {
        let Some((tool, input)) = self.waiting.get(&block.tool_use_id) else { return Ok(()) };
        let decoded = |raw: Option<&RawValue>| raw.map_or(Ok(Value::Null), |raw| serde_json::from_str(raw.get()));
        let what = if block.is_error == Some(true) {
            // Anything else is a refusal by the user, a hook or the client, and no command ran.
            let error = prose(&decoded(block.content)?);
            for fact in refusal::facts(&block.tool_use_id, input, &error, row.is_sidechain != Some(true)) {
                out.add(&fact.key.unwrap_or_default(), fact.what);
            }
            let ran = row.tool_denial_kind.is_none() && error.starts_with("Exit code ");
            if ran { hooks::failure(tool, input, Some(&error), false) } else { Ok(None) }
        } else {
            match &row.tool_use_result {
                Some(Response(response)) => hooks::success(tool, input, response),
                None if matches!(tool.as_str(), "Bash" | "PowerShell") => {
                    hooks::success(tool, input, &prose(&decoded(block.content)?).into())
                }
                None => hooks::success(tool, input, &Value::Null),
            }
        };
        self.waiting.remove(&block.tool_use_id);
        out.add_decoded(&block.tool_use_id, what);
        Ok(())
    }
}
