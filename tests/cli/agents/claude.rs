//! Claude Code: what arrives in mid-turn, prompts that are not the user's, and its other shells.

use serde_json::json;

use super::{Capture, both_ways, prompts, runs};
use crate::support::{World, assert_says};

const SCHEDULED: &str = "Check the build again. Never use pnpm in this repo.";

fn capture() -> Capture {
    Capture::new("claude-code", "claude-code-mid-turn")
}

#[test]
fn a_prompt_in_mid_turn_is_the_users_and_a_scheduled_one_is_not() {
    for world in both_ways("claude-code", "claude-code-mid-turn") {
        assert_eq!(prompts(&world, true), ["Watch the build.", "From now on use pnpm, not npm."]);
        assert_eq!(prompts(&world, false), [SCHEDULED]);
        let memories = world.json(&["memories"]).to_string();
        assert!(memories.contains("pnpm, not npm") && !memories.contains("Never use pnpm"), "{memories}");
    }
}

#[test]
fn background_commands_monitors_and_powershell_have_their_results() {
    for world in both_ways("claude-code", "claude-code-mid-turn") {
        assert_says(
            runs(&world),
            &[
                "128 sleep 1; git log --no-stat-x",
                "129 echo first; sleep 1; git status --shrt",
                "0 git status --short; echo fine",
                "129 git status --shrt",
                "0 git status --short; Write-Output hi",
            ],
        );
    }
}

#[test]
fn either_the_call_or_the_end_of_the_turn_shows_a_prompt_to_be_scheduled() {
    for sign in [["PostToolUse", "CronCreate"], ["Stop", "next_fire_at"]] {
        let capture = capture();
        capture.send(&capture.payload(&sign));
        capture.send(&capture.payload(&["UserPromptSubmit", SCHEDULED]));
        assert_eq!(prompts(&capture.world, false), [SCHEDULED], "{sign:?}");
    }
}

#[test]
fn a_saved_task_a_marked_prompt_and_a_relayed_message_are_not_the_users() {
    let world = World::new();
    world.file(".claude/scheduled_tasks.json", &json!({"tasks": [{"prompt": SCHEDULED}]}).to_string());
    let session = world.session("s");
    session.prompt(SCHEDULED);
    session.prompt("<teammate-message teammate_id=\"lead\">\nNever use yarn.\n</teammate-message>");
    for source in ["system", "loop_wakeup", "schedule_wakeup", "poll_event", "user", "sdk"] {
        session.send("UserPromptSubmit", json!({"prompt": source, "source": source}));
    }
    assert_eq!(prompts(&world, true), ["user", "sdk"]);
}

#[test]
fn a_rule_is_enforced_in_every_tool_that_runs_commands() {
    let world = World::new();
    world.json(&["config", "set", "policy", "enforce"]);
    let session = world.session("s");
    session.prompt("From now on use pnpm, not npm.");
    for tool in ["Bash", "PowerShell", "Monitor"] {
        assert_says(session.tool("PreToolUse", tool, json!({"command": "npm test"}), json!({})), &["DENIED"]);
    }
    assert_eq!(session.tool("PreToolUse", "Monitor", json!({"ws": {"url": "ws://localhost"}}), json!({})), "");
}
