//! `demo`: two scripted sessions, sent through the real hook path into a throwaway store.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agents;
use crate::config::{Clock, Config, Timestamp};
use crate::error::{AtPath, Result};
use crate::model::Reply;
use crate::ops::react::Incoming;
use crate::ops::view::{Show, View};
use crate::ops::{App, Group, Operation, Spec};
use crate::repo;

const FILE: &str = "src/price.rs";
const ORIGINAL: &str = "(total * 100.0) as i64";
const WRONG: &str = "(total * 100.0).ceil() as i64";
const RIGHT: &str = "(total * 100.0).round() as i64";

#[derive(Deserialize, JsonSchema)]
pub struct Demo {}

#[derive(Serialize, JsonSchema)]
pub struct Played {
    /// What the agent did in the first session.
    first_session: Vec<String>,
    /// What the second session is told at its start.
    packet: String,
}

impl Operation for Demo {
    const SPEC: Spec = Spec::new(Group::Wiring, "demo", "Watch a mistake become a lesson, in a throwaway store");
    type Output = Played;

    fn run(self, app: &App) -> Result<Played> {
        let scratch = tempfile::tempdir().at("create a folder in", &std::env::temp_dir())?;
        let project = scratch.path().join("shop");
        let source = project.join(FILE);
        repo::mark_as_root(&project)?;
        std::fs::create_dir(project.join("src")).and_then(|()| std::fs::write(&source, RIGHT)).at("create", &source)?;
        let mut config = Config::scratch(scratch.path(), &project);

        config.clock = Clock::Fixed(app.now().minus_days(1));
        let mut first_session = Vec::new();
        for (story, payload) in script(&source) {
            send(&config, "claude-code", payload)?;
            first_session.push(story);
        }
        config.clock = Clock::Fixed(app.now());
        let packet = send(&config, "codex", json!({"hook_event_name": "SessionStart"}))?;
        Ok(Played { first_session, packet })
    }
}

fn script(source: &Path) -> [(String, Value); 5] {
    let test = json!({"command": "cargo test"});
    let fails = |story: &str, got: u32, wanted: u32| {
        let error = format!(
            "Exit code 101\ntest rounds_to_cents ... FAILED\nthread 'rounds_to_cents' panicked at {FILE}:9:5:\ngot {got}, want {wanted}"
        );
        (
            format!("$ cargo test    {story}"),
            json!({"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": test, "error": error}),
        )
    };
    let edits = |old: &str, new: &str| {
        let input = json!({"file_path": source, "old_string": old, "new_string": new});
        (
            format!("  edit          {new}"),
            json!({"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": input}),
        )
    };
    let passes = json!({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": test, "tool_response": {"stdout": "test result: ok. 1 passed; 0 failed"}});
    [
        fails("fails: rounds_to_cents", 1998, 1999),
        edits(ORIGINAL, WRONG),
        fails("fails again", 111, 110),
        edits(WRONG, RIGHT),
        ("$ cargo test    passes".to_owned(), passes),
    ]
}

fn send(config: &Config, agent: &str, mut payload: Value) -> Result<String> {
    payload["session_id"] = agent.into();
    let decoded = agents::named(agent)?.decode("", &payload.to_string())?;
    let reaction = Incoming::new(config, decoded.observation).react(config)?;
    match (reaction.fault, reaction.reply) {
        (Some(fault), _) => Err(fault),
        (None, Reply::Context(text) | Reply::Deny(text)) => Ok(text),
        (None, Reply::Silent) => Ok(String::new()),
    }
}

impl Show for Played {
    fn show(&self, _: Timestamp) -> View {
        View::default()
            .heading("Yesterday, in Claude Code")
            .text(self.first_session.join("\n"))
            .heading("Today, Codex starts and is told")
            .text(&self.packet)
    }
}
