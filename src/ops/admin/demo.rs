//! `demo`: a scripted session, sent through the real hooks and reflection into a throwaway store.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agents;
use crate::config::{Clock, Config, Timestamp};
use crate::error::{AtPath, Result};
use crate::learn::reflect::{Reader, StartedBy, reflect};
use crate::ops::react::Incoming;
use crate::ops::view::{Show, View};
use crate::ops::{App, Group, Operation, Spec};
use crate::repo;
use crate::store::{LockWait, Store};

const MISSING_COLUMN: &str = "error: column \"tier\" does not exist";
/// The first session's commands, with the error of those that fail.
const STEPS: [(&str, Option<&str>); 7] = [
    ("bun test", Some(MISSING_COLUMN)),
    ("bun run migrate", None),
    ("bun test", Some(MISSING_COLUMN)),
    ("bun run migrate --env test", None),
    ("bun test", None),
    ("gh pr diff 71 --stat", Some("unknown flag: --stat")),
    ("gh pr diff 71 --name-only", None),
];
/// What the user says at the end of that session.
const RULE: &str = "Never push to main";
/// What a model might answer. It goes through the same check as a real answer.
const ANSWER: &str = r#"{"rules": [], "lessons": [{"failed": [1, 3], "proof": 5, "odds": 20, "risky": false,
    "text": "Tests use their own database: after a schema change run `bun run migrate --env test`."}]}"#;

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

        let store_path = scratch.path().join("demo.sqlite3");
        config.store_override = Some(store_path.clone());

        config.clock = Clock::Fixed(app.now().minus_days(1));
        let mut first_session = Vec::new();
        for (command, error) in STEPS {
            send(&config, "claude-code", 1, report(command, error))?;
            first_session.push(format!("$ {command:<28}{}", error.unwrap_or("ok")));
        }
        send(&config, "claude-code", 1, json!({"hook_event_name": "UserPromptSubmit", "prompt": RULE}))?;
        first_session.push(format!("> {RULE}"));
        send(&config, "claude-code", 1, json!({"hook_event_name": "SessionEnd"}))?;
        let store = Store::open(&store_path, LockWait::Command)?;
        reflect(&store, &config, &Reader::canned(ANSWER), None, StartedBy::User, drop)?;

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
            .heading("Yesterday, in Claude Code")
            .text(self.first_session.join("\n"))
            .heading("Then a model reads the failures")
            .text("Here its answer is canned. Engram checks it against the steps above, as it does a real one.")
            .heading("Today, Codex starts and is told")
            .text(&self.packet)
    }
}
