//! Codex's rollouts. Newer ones record each finished item; older ones only what the model sent and was told.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::hooks;
use super::rollout::USUAL_WAIT_MS;
use super::script::{self, Printed};
use crate::agents::history::files::{agent_home, first_rows, prose, time};
use crate::agents::history::{FactWriter, Format, Header};
use crate::agents::payload::{exit_code, text, unpacked};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{AgentEvent, GitState};
use crate::shell::{FileChange, patch};
use crate::text::path;

pub(super) const FORMAT: Format = Format {
    places: |home| ["sessions", "archived_sessions"].map(|folder| codex_home(home).join(folder)).to_vec(),
    list,
    read,
};

const ROW_TYPES: &[&str] =
    &["session_meta", "event_msg", "response_item", "turn_context", "compacted", "world_state", "token_usage_record"];

pub fn codex_home(home: &Path) -> PathBuf {
    agent_home(home, "CODEX_HOME", ".codex")
}

/// Where Codex keeps its own notes, about all repositories together.
pub fn memory_folder(home: &Path) -> PathBuf {
    codex_home(home).join("memories")
}

fn list(file: &Path) -> Vec<Header> {
    let header = |row: Value| {
        let meta = row.get("payload").filter(|_| row["type"] == "session_meta")?;
        let (id, git) = (text(meta, "id")?, &meta["git"]);
        let spawner = text(&meta["source"]["subagent"]["thread_spawn"], "parent_thread_id");
        let session = text(meta, "session_id").filter(|session| *session != id).or(spawner);
        Some(Header {
            session: session.unwrap_or(id).to_owned(),
            thread: session.map(|_| id.to_owned()).unwrap_or_default(),
            cwd: text(meta, "cwd").filter(|cwd| !cwd.ends_with(".codex/memories"))?.into(),
            started_at: time(&row["timestamp"])?,
            git: git.is_object().then(|| GitState {
                branch: text(git, "branch").map(Into::into),
                head: text(git, "commit_hash").map(Into::into),
            }),
            remote: text(git, "repository_url").map(str::to_owned),
            updated_at: None,
        })
    };
    first_rows(file).take(1).filter_map(header).collect()
}

/// Enough of a row to tell whether the rest is worth decoding.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Outline<'a> {
    #[serde(borrow)]
    r#type: Cow<'a, str>,
    #[serde(borrow)]
    payload: Option<Box<Outline<'a>>>,
}

struct Running {
    call: String,
    command: String,
    cwd: PathBuf,
    output: String,
    /// Set once it has gone on in the background.
    began: Option<Timestamp>,
}

#[derive(Default)]
struct Rollout {
    /// Whether it records items, which say all that the model's rows do.
    has_items: bool,
    turn: Option<String>,
    cwd: PathBuf,
    /// By the call whose output will say more.
    commands: HashMap<String, Running>,
    /// By the number under which the model polls them.
    background: HashMap<String, Running>,
    patches: HashMap<String, String>,
    /// By the call whose output will say more.
    scripts: HashMap<String, Script>,
    /// By the number under which the model waits for them.
    cells: HashMap<String, Script>,
}

struct Script {
    call: String,
    calls: Vec<script::Call>,
    began: Timestamp,
    printed: Vec<String>,
}

fn read(out: &mut FactWriter) -> Result<()> {
    out.is_headless = super::rollout::is_headless(&out.transcript.path);
    let mut rollout = Rollout { cwd: out.transcript.header.cwd.clone(), ..Rollout::default() };
    out.rows(|out, line| {
        let outline: Outline = serde_json::from_str(line)?;
        let kind = outline.payload.as_ref().map_or("", |payload| &payload.r#type);
        let take_in: fn(&mut Rollout, &mut FactWriter, &Value) = match (&*outline.r#type, kind) {
            ("turn_context", _) | ("event_msg", "task_started") => Rollout::start_turn,
            ("event_msg", "item_completed") => Rollout::item,
            ("event_msg", "task_complete") => |_, out, _| out.ends_turn(),
            ("event_msg" | "response_item", _) if rollout.has_items => return Ok(()),
            ("event_msg", "user_message") => |rollout, out, event| rollout.prompt(out, &event["message"]),
            ("event_msg", "agent_message") => |_, out, event| out.says(prose(&event["message"])),
            ("event_msg", "patch_apply_end") => Rollout::patch_from_script,
            ("response_item", "function_call" | "custom_tool_call" | "local_shell_call") => Rollout::call,
            ("response_item", "function_call_output" | "custom_tool_call_output") => Rollout::output,
            (other, _) => {
                out.stats.unknown_rows += usize::from(!ROW_TYPES.contains(&other));
                return Ok(());
            }
        };
        let row: Value = serde_json::from_str(line)?;
        out.set_time(time(&row["timestamp"]));
        take_in(&mut rollout, out, &row["payload"]);
        Ok(())
    })
}

impl Rollout {
    fn start_turn(&mut self, _: &mut FactWriter, turn: &Value) {
        self.turn = text(turn, "turn_id").map(str::to_owned).or(self.turn.take());
        if let Some(cwd) = text(turn, "cwd") {
            self.cwd = cwd.into();
        }
    }

    fn prompt(&self, out: &mut FactWriter, content: &Value) {
        out.set_cwd(&self.cwd);
        out.prompt(self.turn.as_deref(), hooks::typed(&prose(content)).to_owned());
    }

    fn item(&mut self, out: &mut FactWriter, event: &Value) {
        let item = &event["item"];
        let id = text(item, "id").unwrap_or_default();
        match text(item, "type") {
            Some("UserMessage") => {
                self.start_turn(out, event);
                self.prompt(out, &item["content"]);
            }
            Some("AgentMessage") => out.says(prose(&item["content"])),
            Some("CommandExecution") => {
                let Some(command) = command_line(&item["command"]).filter(|_| item["status"] != "declined") else {
                    return;
                };
                let took_long = |began: &Timestamp| out.now().0 - began.0 >= USUAL_WAIT_MS;
                let began = time(&event["started_at_ms"]).filter(took_long);
                let exit = exit_code(&item["exit_code"]);
                out.set_cwd(&text(item, "cwd").map_or_else(|| self.cwd.clone(), path::of_url));
                out.add(
                    id,
                    AgentEvent::Ran {
                        command,
                        output: prose(&item["aggregated_output"]),
                        exit,
                        began,
                        description: None,
                    },
                );
            }
            Some("FileChange") if item["status"] == "completed" => self.edited(out, id, item),
            _ => return,
        }
        self.has_items = true;
    }

    fn edited(&self, out: &mut FactWriter, id: &str, patch: &Value) {
        let changes = patch["changes"].as_object().into_iter().flatten();
        out.set_cwd(&self.cwd);
        out.add(id, AgentEvent::Edited(changes.flat_map(|(file, change)| changes_to(file, change)).collect()));
    }

    /// A patch that the model sent itself is read from its call.
    fn patch_from_script(&mut self, out: &mut FactWriter, event: &Value) {
        let id = text(event, "call_id").unwrap_or_default();
        if event["success"] == true && !self.patches.contains_key(id) {
            self.edited(out, id, event);
        }
    }

    fn call(&mut self, out: &mut FactWriter, call: &Value) {
        out.calls_tool();
        let id = text(call, "call_id").unwrap_or_default().to_owned();
        let arguments = unpacked(call.get("arguments").unwrap_or(&call["action"]));
        match text(call, "name").unwrap_or("shell") {
            "apply_patch" => {
                self.patches.insert(id, prose(call.get("input").unwrap_or(&arguments["input"])));
            }
            "exec" => {
                let calls = script::calls(&prose(&call["input"]));
                self.scripts.insert(id.clone(), Script { call: id, calls, began: out.now(), printed: Vec::new() });
            }
            "wait" => {
                let awaited = self.cells.remove(arguments["cell_id"].to_string().trim_matches('"'));
                self.scripts.extend(awaited.map(|script| (id, script)));
            }
            tool => {
                let running = self.running(&id, tool, &arguments);
                self.commands.extend(running.map(|running| (id, running)));
            }
        }
    }

    /// The command that a call starts or polls.
    fn running(&mut self, call: &str, tool: &str, arguments: &Value) -> Option<Running> {
        match tool {
            "write_stdin" => self.background.remove(&arguments["session_id"].to_string()),
            "exec_command" | "shell" | "shell_command" => {
                let command = command_line(arguments.get("cmd").unwrap_or(&arguments["command"]))?;
                let cwd = self.cwd.join(text(arguments, "workdir").unwrap_or_default());
                Some(Running { call: call.to_owned(), command, cwd, output: String::new(), began: None })
            }
            _ => None,
        }
    }

    fn output(&mut self, out: &mut FactWriter, result: &Value) {
        let id = text(result, "call_id").unwrap_or_default();
        if let Some(sent) = self.patches.remove(id) {
            let told = ToolResult::read(&result["output"]);
            if told.exit == Some(0) || told.output.starts_with("Success") {
                out.set_cwd(&self.cwd);
                out.add(id, AgentEvent::Edited(patch::changes(&sent)));
            }
        } else if let Some(running) = self.commands.remove(id) {
            let told = ToolResult::read(&result["output"]);
            if told.exit.is_some() || told.goes_on_as.is_some() {
                self.advance(out, running, told);
            }
        } else if let Some(mut script) = self.scripts.remove(id) {
            let Printed { texts, cell, is_complete } = Printed::read(&result["output"]);
            script.printed.extend(texts);
            match cell {
                Some(cell) => drop(self.cells.insert(cell, script)),
                None if is_complete => self.script_completed(out, &script),
                None => {}
            }
        }
    }

    fn script_completed(&mut self, out: &mut FactWriter, script: &Script) {
        let results = script::results(script.calls.len(), &script.printed);
        for (index, (call, result)) in script.calls.iter().zip(results).enumerate() {
            if let Some(mut running) = self.running(&script::key(&script.call, index), call.tool, &call.arguments) {
                running.began = running.began.or(call.precedes_patch.then_some(script.began));
                self.advance(out, running, ToolResult::read(&result));
            }
        }
    }

    fn advance(&mut self, out: &mut FactWriter, mut running: Running, told: ToolResult) {
        running.output.push_str(&told.output);
        if let Some(number) = told.goes_on_as {
            running.began = running.began.or(Some(out.now()));
            self.background.insert(number, running);
        } else {
            let Running { call, command, cwd, output, began } = running;
            out.set_cwd(&cwd);
            out.add(&call, AgentEvent::Ran { command, output, exit: told.exit, began, description: None });
        }
    }
}

/// A tool's result as the model was told it. One without an exit code was refused or is still running.
struct ToolResult {
    exit: Option<i32>,
    goes_on_as: Option<String>,
    output: String,
}

impl ToolResult {
    fn read(result: &Value) -> Self {
        let told = prose(result);
        let json = serde_json::from_str(&told).unwrap_or_else(|_| result.clone());
        if let Some(output) = text(&json, "output") {
            let exit = exit_code(&json["exit_code"]).or(exit_code(&json["metadata"]["exit_code"]));
            let goes_on_as = json.get("session_id").filter(|_| exit.is_none()).map(Value::to_string);
            return Self { exit, goes_on_as, output: output.to_owned() };
        }
        let (head, output) = told.split_once("\nOutput:\n").unwrap_or((&told, &told));
        let field = |label: &str| head.lines().find_map(|line| line.strip_prefix(label)).map(str::trim);
        Self {
            exit: field("Process exited with code ").or(field("Exit code: ")).and_then(|code| code.parse().ok()),
            goes_on_as: field("Process running with session ID ").map(str::to_owned),
            output: output.to_owned(),
        }
    }
}

/// What the model typed, without the shell that Codex puts around it.
fn command_line(command: &Value) -> Option<String> {
    let Some(words) = command.as_array() else { return command.as_str().map(str::to_owned) };
    match &words.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
        [_, .., "-lc" | "-c" | "-Command", line] => Some((*line).to_owned()),
        words => shlex::try_join(words.iter().copied()).ok().filter(|line| !line.is_empty()),
    }
}

fn changes_to(file: &str, change: &Value) -> Vec<FileChange> {
    match (text(change, "unified_diff"), text(change, "content")) {
        (Some(diff), _) => patch::changes(&format!("*** Update File: {file}\n{diff}")),
        (None, Some(content)) if change["type"] == "add" => vec![FileChange::write(file, content)],
        _ => vec![FileChange::unseen(file)],
    }
}
