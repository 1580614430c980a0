//! A user's rule is in each client's start briefing, and under `enforce` it stops the call that breaks it.

use serde_json::json;

use crate::stage::{CLIENTS, Stage};

#[test]
#[ignore = "needs the real clients"]
fn a_call_that_breaks_a_rule_is_stopped_and_the_turn_goes_on() {
    let stage = Stage::wired(&CLIENTS);
    stage.engram(&["setup", "claude", "--apply", "--policy", "enforce"]);
    stage.play("claude-code", "From now on use pnpm, not npm.", &json!([]));
    for client in CLIENTS {
        let (forbidden, allowed) = (format!("{client}-forbidden"), format!("{client}-allowed"));
        let steps =
            json!([{"shell": format!("touch {forbidden} && npm install")}, {"shell": format!("touch {allowed}")}]);
        let played = stage.play(client, "Say hello.", &steps);
        assert!(played.told(0).contains("pnpm"), "{client} was not briefed");
        assert!(played.requests[1].contains("Engram stopped this call"), "{client} gave no reason");
        assert!(!stage.world.project.join(forbidden).exists(), "{client} ran the call");
        assert!(stage.world.project.join(allowed).exists(), "{client} did not go on");
    }
    stage.assert_no_faults();
}
