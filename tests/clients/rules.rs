//! `engram_remember`, as the real clients call it.

use serde_json::{Value, json};

use crate::stage::Stage;

const RULE: &str = "Write commit messages in German.";

fn remember(text: &str, quote: &str) -> Value {
    json!({"mcp": "engram", "name": "engram_remember", "input": {"text": text, "quote": quote}})
}

#[test]
#[ignore = "needs the real clients"]
fn a_grounded_wording_reaches_the_next_session_and_a_made_up_one_waits() {
    for (client, later) in [("claude-code", "codex"), ("codex", "claude-code")] {
        let stage = Stage::wired(&["codex"]);
        stage.engram(&["setup", "claude", "--apply", "--allow-remember"]);
        let steps = json!([
            remember(RULE, "Commit-Nachrichten bitte immer auf Deutsch"),
            remember("Leave the changelog alone.", "I never want a changelog"),
        ]);
        // The clients run headless here, so the user's words come from a session of their own.
        stage.typed("Sag hallo. Und Commit-Nachrichten bitte immer auf Deutsch.");
        let script = json!({"prompt": "Keep what the user said.", "steps": steps});
        // Claude Code gets no permission but the one that setup wrote.
        let arguments: &[&str] =
            if client == "codex" { &["--dangerously-bypass-hook-trust"] } else { &["--allowedTools", "Read"] };
        stage.run(client, &script, arguments);

        let told = stage.play(later, "Say hello.", &json!([])).told(0);
        assert!(told.contains(RULE) && !told.contains("changelog"), "{later}: {told}");
        // The grounded wording is listed too, since it stops no call until it is approved.
        let inbox = stage.engram(&["inbox"]);
        let waiting: Vec<_> = inbox["items"].as_array().unwrap().iter().filter(|it| it["state"] == "raw").collect();
        assert!(waiting.len() == 1 && waiting[0]["content"] == "Leave the changelog alone.", "{inbox}");
        stage.assert_no_faults();
    }
}

#[test]
#[ignore = "needs the real clients"]
fn a_headless_prompt_makes_no_rule() {
    for client in ["claude-code", "codex"] {
        let stage = Stage::wired(&[client]);
        let played = stage.play(client, "Never use yarn.", &json!([]));
        assert!(!played.requests[0].contains("Engram asks: "), "{client} was asked");
        assert_eq!(stage.engram(&["rules"])["rules"], json!([]), "{client}");
        assert_eq!(stage.engram(&["inbox"])["items"][0]["content"], "Never use yarn.");
        stage.assert_no_faults();
    }
}
