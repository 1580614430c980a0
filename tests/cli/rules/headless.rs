//! A prompt that a program gave to an agent makes no rule, live or on import.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{active, waiting};
use crate::support::{HOOK, World, run, write};

const PROMPT: &str = "Review the build. Never use pnpm in this repo.";
const RULE: &str = "Never use pnpm in this repo.";

fn prompt(world: &World, agent: &str, transcript: Option<&PathBuf>, env: &[(&str, &str)]) {
    let payload = json!({
        "hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": world.project, "prompt": PROMPT,
        "transcript_path": transcript,
    });
    let mut hook = world.command(HOOK);
    run(hook.envs(env.iter().copied()).args(["UserPromptSubmit", "--agent", agent]), payload.to_string().as_bytes());
}

fn transcript(world: &World, rows: &[Value]) -> PathBuf {
    let file = world.project.with_file_name("rollout-s.jsonl");
    write(&file, &rows.iter().map(|row| format!("{row}\n")).collect::<String>());
    file
}

#[track_caller]
fn assert_heard(world: &World, is_typed: bool, case: &str) {
    let (rule, none) = (vec![RULE.to_owned()], Vec::new());
    assert_eq!((active(world), waiting(world)), if is_typed { (rule, none) } else { (none, rule) }, "{case}");
    assert_eq!(world.number(&format!("SELECT count(*) FROM sessions WHERE body ->> 'goal' = '{PROMPT}'")), 1);
}

#[test]
fn claude_code_is_known_by_its_entry_point() {
    for (entrypoint, attended, is_typed) in [
        ("cli", "1", true),
        ("claude-vscode", "0", true),
        ("claude-desktop", "0", true),
        ("sdk-cli", "0", false),
        ("sdk-py", "0", false),
    ] {
        let (live, past) = (World::new(), World::new());
        let env = [("CLAUDE_CODE_ENTRYPOINT", entrypoint), ("CLAUDE_CODE_SESSION_ATTENDED", attended)];
        prompt(&live, "claude-code", None, &env);
        let row = json!({
            "type": "user", "sessionId": "s", "cwd": past.project, "timestamp": "2026-01-05T10:00:00Z",
            "entrypoint": entrypoint, "message": {"content": PROMPT},
        });
        past.json(&["import", transcript(&past, &[row]).to_str().unwrap(), "--apply"]);
        assert_heard(&live, is_typed, entrypoint);
        assert_heard(&past, is_typed, entrypoint);
    }
}

#[test]
fn codex_is_known_by_its_transcripts_first_row() {
    for (source, is_typed) in [("cli", true), ("vscode", true), ("exec", false)] {
        for is_live in [true, false] {
            let (world, at) = (World::new(), "2026-01-05T10:00:00Z");
            let rows = [
                json!({"type": "session_meta", "timestamp": at, "payload": {"id": "s", "cwd": world.project, "source": source}}),
                json!({"type": "event_msg", "timestamp": at, "payload": {"type": "user_message", "message": PROMPT}}),
            ];
            let file = transcript(&world, &rows);
            if is_live {
                prompt(&world, "codex", Some(&file), &[]);
            } else {
                world.json(&["import", file.to_str().unwrap(), "--apply"]);
            }
            assert_heard(&world, is_typed, source);
        }
    }
    let world = World::new();
    prompt(&world, "codex", None, &[("CLAUDECODE", "1")]);
    assert_heard(&world, false, "ephemeral");
}

#[test]
fn it_is_no_ground_for_an_agents_wording_and_does_not_keep_the_user_from_saying_it() {
    let world = World::new();
    prompt(&world, "claude-code", None, &[("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")]);
    assert_eq!(world.mcp().call("remember", json!({"text": "Do not run pnpm.", "quote": RULE}))["state"], "raw");
    world.session("typed").prompt(RULE);
    assert_eq!(world.json(&["rules"])["rules"][0]["evidence"], "user_stated");
}
