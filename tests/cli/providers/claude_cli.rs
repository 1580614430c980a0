//! Consolidation through a stand-in for the `claude` program. `tests/clients` gives the real one the same call.

use std::fs;

use serde_json::json;

use crate::support::claude::StandIn;
use crate::support::{HOOK, World, assert_says};

#[test]
fn claude_is_asked_as_a_bare_model_that_cannot_reenter_the_hooks() {
    let world = World::new();
    world.learn_by_edit("one");
    world.wait_days(1);
    let findings = json!({"decisions": [{"text": "Sums use plain addition.", "events": [4]}]}).to_string();
    let result = json!({"type": "result", "is_error": false, "result": findings, "usage": {"input_tokens": 5, "output_tokens": 2}});
    let prompt = json!({"hook_event_name": "UserPromptSubmit", "session_id": "inner", "prompt": "A managed hook ran"});
    let claude =
        StandIn::new(&world, &format!("echo '{prompt}' | {HOOK} UserPromptSubmit --agent claude; echo '{result}'"));
    claude.engram(&["consolidation", "enable", "claude", "--extraction-model", "opus"]).json();

    assert_eq!(claude.engram(&["sleep"]).json()["consolidation"]["tokens"], 14);
    assert_eq!(world.inbox_items()[0]["content"], "Sums use plain addition.");
    assert!(!world.events().contains("A managed hook ran"));
    assert_says(claude.arguments().join("|"), &["--print", "--tools||", "disableAllHooks", "--model|opus"]);
    assert_says(fs::read_to_string(claude.folder.join("input")).unwrap(), &["Part 1:"]);
}

#[test]
fn a_claude_that_fails_is_not_enabled() {
    let world = World::new();
    world.json(&["config", "set", "consolidation.timeout_s", "5"]);
    for (script, says) in [
        (r#"echo '{"is_error": true, "result": "Not logged in"}'; exit 1"#, "Not logged in"),
        ("echo 'error: unknown option' >&2; exit 1", "unknown option"),
        ("exec sleep 60", "did not answer within 5 s"),
    ] {
        assert_says(StandIn::new(&world, script).engram(&["consolidation", "enable", "claude"]), &[says, "[exit 1]"]);
    }
    assert_eq!(world.json(&["config", "get", "consolidation.provider"])["value"], "off");
}
