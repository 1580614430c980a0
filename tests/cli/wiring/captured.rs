//! Payloads captured from OpenCode, Cline and Gemini, played through the real hook.

use serde_json::Value;

use super::{hook, read, status_without_faults};
use crate::support::World;

fn replay(agent: &str, fixture: &str) -> World {
    let world = World::new();
    world.file("calc.py", "def add(a, b):\n    return a + b\n");
    let text = read(format!("{}/tests/fixtures/payloads/{agent}/{fixture}.jsonl", env!("CARGO_MANIFEST_DIR")));
    for line in text.replace("/home/dev/project", world.project.to_str().unwrap()).lines() {
        let mut payload: Value = serde_json::from_str(line).unwrap();
        if fixture.starts_with("plugin") {
            // The plugin keeps this from `setup`.
            payload["sessionId"] = "task".into();
        }
        hook(&world, &format!("event --agent {agent}"), &payload);
    }
    status_without_faults(&world);
    world
}

#[test]
fn a_failure_that_is_reported_as_a_success_still_makes_a_lesson() {
    let loops = [("opencode", ""), ("cline", ""), ("cline", "plugin-"), ("gemini", "")];
    for (agent, kind) in loops {
        let lessons = replay(agent, &format!("{kind}fail-fix-pass")).json(&["lessons"])["lessons"].clone();
        assert_eq!(lessons.as_array().unwrap().len(), 1, "{agent} {kind}");
        assert!(lessons[0]["fix"].to_string().contains("return a + b"), "{agent} {kind}: {lessons}");
        assert!(lessons[0]["failure"].to_string().contains("-1 != 5"), "{agent} {kind}: {lessons}");
    }
}

#[test]
fn edge_cases_give_the_right_events() {
    let fixtures = [
        ("opencode", "edge-cases"),
        ("opencode", "apply-patch"),
        ("opencode", "compaction"),
        ("cline", "edge-cases"),
        ("cline", "apply-patch"),
        ("gemini", "edge-cases"),
    ];
    let all = fixtures.map(|(agent, fixture)| format!("# {agent} {fixture}\n{}", replay(agent, fixture).events()));
    insta::assert_snapshot!(all.join("\n"));
}
