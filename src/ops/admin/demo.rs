//! `demo`: scripted sessions, sent through the real hook path into a throwaway store.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agents;
use crate::config::{Clock, Config, Timestamp};
use crate::error::{AtPath, Result};
use crate::ops::react::Incoming;
use crate::ops::view::{Show, View};
use crate::ops::{App, Group, Operation, Spec};
use crate::repo;

/// Each session's commands, with the error of those that fail.
const SESSIONS: [&[(&str, Option<&str>)]; 2] = [
    &[
        ("gh pr diff 71 --stat", Some("unknown flag: --stat")),
        ("gh pr diff 71 --name-only", None),
        ("bun test", Some("error: Cannot find module '@shop/core'")),
        ("bun run build", None),
        ("bun test", None),
    ],
    &[("bun test", Some("error: Cannot find module '@shop/core'")), ("bun run build && bun test", None)],
];
/// What the user says at the end of the last of them.
const RULE: &str = "Never push to main";

#[derive(Deserialize, JsonSchema)]
pub struct Demo {}

#[derive(Serialize, JsonSchema)]
pub struct Played {
    /// What the agents did in the earlier sessions.
    first_session: Vec<String>,
    /// What the next session is told at its start.
    packet: String,
}

impl Operation for Demo {
    const SPEC: Spec =
        Spec::new(Group::Setup, "demo", "Watch a repeated mistake become a warning, in a throwaway store");
    type Output = Played;

    fn run(self, app: &App) -> Result<Played> {
        let scratch = tempfile::tempdir().at("create a folder in", &std::env::temp_dir())?;
        let project = scratch.path().join("shop");
        repo::mark_as_root(&project)?;
        let mut config = Config::scratch(scratch.path(), &project);

        let mut first_session = Vec::new();
        for (days_ago, steps) in [2, 1].into_iter().zip(SESSIONS) {
            config.clock = Clock::Fixed(app.now().minus_days(days_ago));
            for (nth, (command, error)) in steps.iter().enumerate() {
                send(&config, "claude-code", days_ago, report(command, *error))?;
                let day = if nth > 0 {
                    ""
                } else if days_ago == 1 {
                    "Yesterday"
                } else {
                    "2 days ago"
                };
                first_session.push(format!("{day:<11}$ {command:<27}{}", error.unwrap_or("ok")));
            }
        }
        send(&config, "claude-code", 1, json!({"hook_event_name": "UserPromptSubmit", "prompt": RULE}))?;
        first_session.push(format!("{:<11}> {RULE}", "You say"));
        config.clock = Clock::Fixed(app.now());
        let packet = send(&config, "codex", 0, json!({"hook_event_name": "SessionStart"}))?;
        Ok(Played { first_session, packet })
    }
}

fn report(command: &str, error: Option<&str>) -> Value {
    let mut payload = match error {
        Some(error) => json!({"hook_event_name": "PostToolUseFailure", "error": format!("Exit code 1\n{error}")}),
        None => json!({"hook_event_name": "PostToolUse", "tool_response": {"stdout": ""}}),
    };
    (payload["tool_name"], payload["tool_input"]) = ("Bash".into(), json!({"command": command}));
    payload
}

fn send(config: &Config, agent: &str, session: u32, mut payload: Value) -> Result<String> {
    payload["session_id"] = session.to_string().into();
    let decoded = agents::named(agent)?.decode("", &payload.to_string())?;
    let reaction = Incoming::new(config, decoded.observation).react(config)?;
    reaction.fault.map_or_else(|| Ok(reaction.telling.words.unwrap_or_default().to_string()), Err)
}

impl Show for Played {
    fn show(&self, _: Timestamp) -> View {
        View::default()
            .heading("In Claude Code")
            .text(self.first_session.join("\n"))
            .heading("Today, Codex starts and is told")
            .text(&self.packet)
    }
}
