//! Writes a Claude Code transcript, and can send each step to the real hook as well.

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::{self, World};

pub struct Transcript<'a> {
    world: &'a World,
    pub id: String,
    pub cwd: PathBuf,
    pub is_hooked: bool,
    rows: Vec<Value>,
}

/// The world's time, moved on by a second.
pub fn tick(world: &World) -> chrono::DateTime<chrono::FixedOffset> {
    let command = world.command("true");
    let now = command.get_envs().find(|(name, _)| *name == "ENGRAM_NOW").unwrap().1.unwrap();
    chrono::DateTime::parse_from_rfc3339(now.to_str().unwrap()).unwrap()
}

/// Writes a file as of the world's time, which is not the machine's.
pub fn write_now(world: &World, path: &std::path::Path, content: &str) {
    support::write(path, content);
    let at = SystemTime::UNIX_EPOCH + Duration::from_secs(tick(world).timestamp().try_into().unwrap());
    File::options().write(true).open(path).unwrap().set_modified(at).unwrap();
}

impl<'a> Transcript<'a> {
    pub fn new(world: &'a World, id: &str) -> Self {
        Self { world, id: id.to_owned(), cwd: world.project.clone(), is_hooked: false, rows: Vec::new() }
    }

    pub fn path(&self) -> PathBuf {
        self.world.home.join(format!(".claude/projects/project/{}.jsonl", self.id))
    }

    pub fn text(&self) -> String {
        self.rows.iter().map(|row| format!("{row}\n")).collect()
    }

    fn row(&mut self, kind: &str, content: Value) -> &mut Self {
        let branch = std::fs::read_to_string(self.cwd.join(".git/HEAD")).unwrap_or_default();
        self.rows.push(json!({
            "type": kind, "sessionId": self.id, "cwd": self.cwd, "timestamp": tick(self.world).to_rfc3339(),
            "gitBranch": branch.trim().trim_start_matches("ref: refs/heads/"), "message": {"role": kind, "content": content},
        }));
        write_now(self.world, &self.path(), &self.text());
        self
    }

    fn hook(&mut self, event: &str, mut payload: Value) -> &mut Self {
        if self.is_hooked {
            payload["transcript_path"] = json!(self.path());
            self.world.session(&self.id).send(event, payload);
        }
        self
    }

    pub fn asked(&mut self, prompt: &str) -> &mut Self {
        self.hook("UserPromptSubmit", json!({"prompt": prompt})).row("user", prompt.into())
    }

    pub fn says(&mut self, answer: &str) -> &mut Self {
        self.row("assistant", json!([{"type": "text", "text": answer}]))
            .hook("Stop", json!({"last_assistant_message": answer}))
    }

    pub fn passes(&mut self, command: &str, output: &str) -> &mut Self {
        self.tool("Bash", json!({"command": command}), output, false)
    }

    pub fn fails(&mut self, command: &str, output: &str) -> &mut Self {
        self.tool("Bash", json!({"command": command}), &format!("Exit code 1\n{output}"), true)
    }

    pub fn edits(&mut self, file: &str, old: &str, new: &str) -> &mut Self {
        write_now(self.world, &self.cwd.join(file), &format!("{new}\n"));
        self.tool(
            "Edit",
            json!({"file_path": self.cwd.join(file), "old_string": old, "new_string": new}),
            "Updated.",
            false,
        )
    }

    fn tool(&mut self, name: &str, input: Value, result: &str, is_error: bool) -> &mut Self {
        let id = format!("{}-{}", self.id, self.rows.len());
        let event = if is_error { "PostToolUseFailure" } else { "PostToolUse" };
        let payload = json!({"tool_name": name, "tool_input": input, "tool_use_id": id, "tool_response": result, "error": result});
        self.row("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}]))
            .hook(event, payload)
            .row("user", json!([{"type": "tool_result", "tool_use_id": id, "content": result, "is_error": is_error}]))
    }

    /// A failure, a wrong attempt, the fix and its proof.
    pub fn fixes_calculator(&mut self) -> &mut Self {
        self.asked("Fix the failing test in calc.py")
            .fails("pytest", super::TEST_FAILS)
            .edits("calc.py", "return a - b", "return a * b")
            .fails("pytest", super::TEST_FAILS)
            .edits("calc.py", "return a * b", "return a + b")
            .passes("pytest", super::TEST_PASSES)
            .says("The function subtracted. All tests pass. Next, add a test for negative numbers.")
    }
}
