//! The MCP tools, as the real clients call them.

use serde_json::{Value, json};

use crate::learning::TRAPS;
use crate::stage::Stage;

const DECISION: &str = "Keep ledger amounts in integer cents, because floats drift when summed";

fn call(tool: &str, input: Value) -> Value {
    json!({"mcp": "engram", "name": format!("engram_{tool}"), "input": input})
}

#[test]
#[ignore = "needs the real clients"]
fn work_recorded_through_hooks_and_tools_is_one_session_and_one_card() {
    for (client, later) in [("claude-code", "codex"), ("codex", "claude-code")] {
        let (stage, trap, goal) = (Stage::wired(&[client, later]), &TRAPS[0], json!({"goal": "Mend the billing rate"}));
        trap.plant(&stage);
        let record = |kind: &str, content: &str, commands: &[String]| {
            call("record", json!({"session_id": "{session}", "kind": kind, "content": content, "commands": commands}))
        };
        let mut steps = vec![call("prepare", goal.clone()), call("start", goal)];
        steps.extend(trap.steps());
        steps.extend([
            record("test_failed", &trap.error(), &[trap.command()]),
            record("decision", DECISION, &[]),
            record("test_passed", "The report runs", &[trap.mended()]),
            call("finish", json!({"session_id": "{session}", "outcome": "The flag has another name", "success": true})),
        ]);
        let played = stage.play(client, "Get the suite green.", &steps.into());
        assert!(played.requests[1].contains("context_packet"), "{client} could not prepare");
        let status = stage.engram(&["status"]);
        assert_eq!([&status["session_count"], &status["lesson_count"]], [1, 1], "{client}: {status}");

        let prepare = call("prepare", json!({"goal": "Sum the ledger amounts"}));
        assert!(stage.play(later, "Say hello.", &json!([prepare])).requests[1].contains(DECISION), "{later}");
        stage.assert_no_faults();
    }
}
