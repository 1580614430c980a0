//! Plays a Claude Code session against the real hook. Each step returns what the model would be told.

use std::cell::Cell;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::World;

pub struct Session<'a> {
    world: &'a World,
    id: String,
    pub cwd: PathBuf,
    pub subagent: Option<&'static str>,
    /// Otherwise a fault fails the test, since a hook that broke is as silent as one with nothing to say.
    pub may_fault: bool,
    calls: Cell<u32>,
}

impl World {
    pub fn session(&self, id: &str) -> Session<'_> {
        Session {
            world: self,
            id: id.to_owned(),
            cwd: self.project.clone(),
            subagent: None,
            may_fault: false,
            calls: Cell::new(0),
        }
    }
}

impl Session<'_> {
    pub fn faulty(self) -> Self {
        Self { may_fault: true, ..self }
    }

    /// A denial starts with `DENIED`.
    #[track_caller]
    pub fn send(&self, event: &str, mut payload: Value) -> String {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = self.id.as_str().into();
        payload["cwd"] = self.cwd.to_str().into();
        if let Some(subagent) = self.subagent {
            payload["agent_id"] = subagent.into();
        }
        let before = self.world.faults();
        let output = self.world.hook("claude-code", &payload);
        assert_eq!(output.code, 0, "{output}");
        let after = self.world.faults();
        assert!(self.may_fault || after == before, "the hook left a fault: {after}");
        let Ok(reply) = serde_json::from_str::<Value>(&output.stdout) else { return output.stdout.trim().to_owned() };
        match reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().or(reply["reason"].as_str()) {
            Some(reason) => format!("DENIED {reason}"),
            None => reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned(),
        }
    }

    pub fn start(&self) -> String {
        self.send("SessionStart", json!({"source": "startup"}))
    }

    pub fn prompt(&self, prompt: &str) -> String {
        self.send("UserPromptSubmit", json!({"prompt": prompt}))
    }

    pub fn stops(&self) {
        self.send("Stop", json!({"stop_hook_active": false}));
    }

    pub fn about_to_run(&self, command: &str) -> String {
        self.tool("PreToolUse", "Bash", json!({"command": command}), json!({}))
    }

    /// The client reports exit status 0.
    pub fn passes(&self, command: &str, output: &str) -> String {
        self.tool(
            "PostToolUse",
            "Bash",
            json!({"command": command}),
            json!({"tool_response": {"stdout": output, "stderr": ""}}),
        )
    }

    pub fn fails(&self, command: &str, output: &str) -> String {
        self.tool(
            "PostToolUseFailure",
            "Bash",
            json!({"command": command}),
            json!({"error": format!("Exit code 1\n{output}")}),
        )
    }

    pub fn about_to_edit(&self, file: &str, old: &str, new: &str) -> String {
        self.tool(
            "PreToolUse",
            "Edit",
            json!({"file_path": self.cwd.join(file), "old_string": old, "new_string": new}),
            json!({}),
        )
    }

    /// Also makes the edit, creating the file if need be.
    pub fn edits(&self, file: &str, old: &str, new: &str) {
        let path = self.cwd.join(file);
        super::write(&path, &std::fs::read_to_string(&path).map_or(new.to_owned(), |text| text.replacen(old, new, 1)));
        self.tool(
            "PostToolUse",
            "Edit",
            json!({"file_path": path, "old_string": old, "new_string": new}),
            json!({"tool_response": {}}),
        );
    }

    pub fn tool(&self, event: &str, tool: &str, input: Value, mut rest: Value) -> String {
        self.calls.set(self.calls.get() + 1);
        rest["tool_name"] = tool.into();
        rest["tool_input"] = input;
        rest["tool_use_id"] = format!("call-{}-{}", self.subagent.unwrap_or("main"), self.calls.get()).into();
        self.send(event, rest)
    }
}

pub const RED: &str = "test adds ... FAILED\nthread 'adds' panicked at src/lib.rs:7:5:\nassertion failed: add(2, 2) == 4\n\
    test result: FAILED. 0 passed; 1 failed";
pub const GREEN: &str = "test result: ok. 1 passed; 0 failed";

impl World {
    /// A test fails, an edit does not help, another does, and the test passes.
    pub fn learn_by_edit(&self, id: &str) {
        self.session(id).learns_by_edit();
    }

    /// `npm run lint --fast` has no such flag.
    pub fn learn_by_command(&self, id: &str) {
        self.session(id).learns_by_command();
    }
}

impl Session<'_> {
    pub fn learns_by_command(&self) {
        self.fails("npm run lint --fast", "error: unknown option '--fast'");
        self.passes("npm run lint", "");
    }

    pub fn learns_by_edit(&self) {
        super::write(&self.cwd.join("src/lib.rs"), "a - b");
        self.fails("cargo test", RED);
        self.edits("src/lib.rs", "a - b", "a * b + 1");
        self.fails("cargo test", RED);
        self.edits("src/lib.rs", "a * b + 1", "a + b");
        self.passes("cargo test", GREEN);
    }
}
