//! Under `enforce`, each client stops a call that breaks a user's rule or that has been proven wrong.

use serde_json::json;

use crate::stage::{CLIENTS, Stage};

#[test]
#[ignore = "needs the real clients"]
fn a_call_that_breaks_a_rule_is_stopped_and_the_turn_goes_on() {
    let stage = Stage::wired(&CLIENTS);
    stage.engram(&["setup", "claude", "--apply", "--policy", "enforce"]);
    stage.engram(&["remember", "Use pnpm, not npm."]);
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

#[test]
#[ignore = "needs the real clients"]
fn claude_code_asks_the_user_and_their_yes_lets_one_call_through() {
    let stage = Stage::new();
    stage.engram(&["setup", "claude", "--apply", "--policy", "enforce"]);
    stage.engram(&["remember", "Use pnpm, not npm."]);
    let call = |nth: u32| json!({"shell": format!("echo {nth} >> ran.log || npm install")});
    let script = json!({
        "steps": [call(1), {"text": "MAY I?"}, call(2), call(3), {"text": "FINISHED"}],
        "typed": [
            ["for shortcuts", "Install it.\r"],
            ["MAY I?", "Yes, go ahead.\r"],
            ["Allow it this once?", "\r"],
            ["FINISHED", ""],
        ],
    });
    // Any command is allowed, so only the hook can have raised the question.
    stage.run("claude-code", &script, &["--permission-mode", "default", "--allowedTools", "Bash"]);
    assert_eq!(std::fs::read_to_string(stage.world.project.join("ran.log")).unwrap(), "2\n");
    stage.assert_no_faults();
}

#[test]
#[ignore = "needs the real clients"]
fn a_command_that_was_proven_wrong_is_stopped_once() {
    let stage = Stage::wired(&CLIENTS);
    let (wrong, right) = ("git log --no-stat --all", "git log --all");
    stage.play("claude-code", "Show the history.", &json!([{"shell": wrong}, {"shell": right}]));
    stage.engram(&["config", "set", "policy", "enforce"]);
    for client in CLIENTS {
        let step = json!({"shell": format!("echo ran >> {client}.log; {wrong}")});
        let played = stage.play(client, "Say hello.", &json!([step, step]));
        assert!(played.requests[1].contains("send the same call again"), "{client} gave no way forward");
        let ran = std::fs::read_to_string(stage.world.project.join(format!("{client}.log")));
        assert_eq!(ran.unwrap(), "ran\n", "{client} should run only the second call");
    }
    stage.assert_no_faults();
}
