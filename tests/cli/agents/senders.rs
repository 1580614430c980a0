//! Programs that run another agent's hooks, or use its variables, are not taken for it.

use serde_json::json;

use super::Capture;
use crate::support::{self, ENGRAM, HOOK, World};

#[test]
fn an_unknown_sender_leaves_neither_an_event_nor_a_fault() {
    let time = "2026-03-01T09:00:00Z";
    // The first two are written from the documentation of Grok Build and of VS Code.
    let grok = json!({"hookEventName": "user_prompt_submit", "sessionId": "s", "timestamp": time, "prompt": "Hello."});
    let vscode = json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "timestamp": time, "prompt": "Hello.",
        "transcript_path": "/Code/User/workspaceStorage/1/GitHub.copilot-chat/transcripts/s.jsonl"});
    let qwen = Capture::new("qwen", "qwen").payload(&["UserPromptSubmit"]);
    let world = World::new();
    for (agent, payload) in
        [("claude-code", &grok), ("cursor", &grok), ("claude-code", &vscode), ("claude-code", &qwen)]
    {
        let output = support::run(
            world.command(HOOK).args(["UserPromptSubmit", "--agent", agent]),
            payload.to_string().as_bytes(),
        );
        assert_eq!(output.to_string(), "");
    }
    let status = world.json(&["status"]);
    assert_eq!([&status["event_count"], &status["fault_count"]], [0, 0], "{status}");
}

#[test]
fn kilo_is_not_taken_for_opencode_whose_variable_it_also_sets() {
    for (variables, agent) in [(&["OPENCODE"][..], "opencode"), (&["OPENCODE", "KILO"], "kilo")] {
        let world = World::new();
        let mut engram = world.command(ENGRAM);
        engram.args(["work", "start", "Tidy up"]).envs(variables.iter().map(|name| (name, "1")));
        support::run(&mut engram, b"").json();
        support::assert_says(world.json(&["work", "list"]), &[&format!("\"agent\":\"{agent}\"")]);
    }
}
