//! Work begun in one real client, without Engram, is taken up in another.

use serde_json::json;

use crate::stage::Stage;

const TEST: &str = "import unittest\nfrom calc import add\nclass Sums(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n";

fn fix_calculator(stage: &Stage, client: &str) {
    stage.world.file("calc.py", "def add(a, b):\n    return a - b\n");
    stage.world.file("test_calc.py", TEST);
    stage.world.git(&stage.world.project, "add .");
    stage.world.git(&stage.world.project, "commit -qm start");
    let run = json!({"shell": "python3 -B -m unittest"});
    let steps = json!([
        run,
        {"read": "calc.py"},
        {"edit": "calc.py", "old": "    return a - b", "new": "    return a + b"},
        run,
        {"text": "The tests pass. Next, cover negative numbers."},
    ]);
    stage.play(client, "Make the sums come out right.", &steps);
}

#[test]
#[ignore = "needs the real clients"]
fn a_claude_code_session_without_engram_is_imported_and_resumed_in_codex() {
    let stage = Stage::new();
    stage.engram(&["setup", "codex", "--apply"]);
    fix_calculator(&stage, "claude-code");
    assert_eq!(stage.engram(&["status"])["event_count"], 0);
    assert_eq!(stage.engram(&["import", "--apply"])["sessions_added"], 1);
    let resume = || {
        let steps = json!([{"mcp": "engram", "name": "engram_continue", "input": {}}]);
        stage.play("codex", "Take over.", &steps).requests.pop().unwrap()
    };
    let told = resume();
    for expected in ["GREEN", "Make the sums come out right.", "cover negative numbers", "calc.py"] {
        assert!(told.contains(expected), "{expected} is missing from {told}");
    }
    stage.world.git(&stage.world.project, "commit -qam sums");
    assert!(resume().contains("1 commit ahead"));
    stage.world.git(&stage.world.project, "checkout -qb topic");
    let told = resume();
    assert!(told.contains("RED") && told.contains("the session was on branch main"), "{told}");
    stage.assert_no_faults();
}

#[test]
#[ignore = "needs the real clients"]
fn a_slash_command_is_the_goal_that_is_resumed() {
    let stage = Stage::new();
    stage.world.file(".claude/commands/dig.md", "Look into $ARGUMENTS.\n");
    stage.play("claude-code", "/dig the wrong sums", &json!([{"write": "notes.txt", "content": "Found it."}]));
    assert_eq!(stage.engram(&["continue"])["narrative"]["goal"], "/dig the wrong sums");
}
