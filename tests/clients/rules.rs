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
        let script = json!({"prompt": "Sag hallo. Und Commit-Nachrichten bitte immer auf Deutsch.", "steps": steps});
        // Claude Code gets no permission but the one that setup wrote.
        let arguments: &[&str] =
            if client == "codex" { &["--dangerously-bypass-hook-trust"] } else { &["--allowedTools", "Read"] };
        let played = stage.run(client, &script, arguments);
        assert!(played.requests[0].contains("Engram asks: "), "{client} was not asked");

        let told = stage.play(later, "Say hello.", &json!([])).told(0);
        assert!(told.contains(RULE) && !told.contains("changelog"), "{later}: {told}");
        assert_eq!(stage.engram(&["inbox"])["items"][0]["content"], "Leave the changelog alone.");
        stage.assert_no_faults();
    }
}

#[test]
#[ignore = "needs the real clients"]
fn a_notice_is_kept_from_the_model_and_costs_it_no_context() {
    for client in ["claude-code", "codex"] {
        let stage = Stage::wired(&[client]);
        let played = stage.play(client, "Never use yarn.", &json!([]));
        assert!(played.requests[0].contains("Engram asks: "), "{client} lost the context");
        assert!(!played.requests[0].contains("Engram kept a rule"), "{client} gave the notice to the model");
        stage.assert_no_faults();
    }
}
