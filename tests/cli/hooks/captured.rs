//! Payloads captured from the real Claude Code and Codex.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::session::{GREEN, RED};
use crate::support::{START, World, assert_says, write};

fn fixture(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)).unwrap()
}

fn replay(world: &World, agent: &str, name: &str) {
    let here = |text: String| text.replace("/home/dev", world.root.to_str().unwrap());
    for line in here(fixture(&format!("payloads/{agent}/{name}.jsonl"))).lines() {
        let payload: Value = serde_json::from_str(line).unwrap();
        if let Some(transcript) =
            payload["transcript_path"].as_str().filter(|_| (agent, name) == ("codex", "fail-fix-pass"))
        {
            write(Path::new(transcript), &here(fixture("transcripts/codex.jsonl")));
        }
        assert_eq!(world.hook(agent, &payload).code, 0);
    }
    assert_eq!(world.json(&["status"])["faults"], json!([]), "{agent} {name}");
}

#[test]
fn every_capture_gives_its_events() {
    for agent in ["claude-code", "codex"] {
        let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/payloads").join(agent);
        let mut names: Vec<String> = fs::read_dir(dir)
            .unwrap()
            .map(|file| file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned())
            .collect();
        names.sort();
        let mut told = String::new();
        for name in names {
            let world = World::new();
            replay(&world, agent, &name);
            told += &format!("# {name}\n{}", world.events());
        }
        insta::assert_snapshot!(agent, told);
    }
}

#[test]
fn both_agents_captures_give_the_same_lesson() {
    for (agent, name) in
        [("claude-code", "fail-fix-pass"), ("codex", "fail-fix-pass"), ("codex", "fail-fix-pass-direct-tools")]
    {
        let world = World::new();
        replay(&world, agent, name);
        let lesson = world.lesson();
        assert_eq!(lesson["fix"], "in src/lib.rs change `a - b` to `a + b`", "{agent} {name}");
        assert_eq!(lesson["proof_tests"], json!(["cargo test"]));
        assert_eq!(lesson["agent_explanation"], "Fixed add(); the test passes.");
    }
}

#[test]
fn codex_exit_codes_come_from_its_transcript() {
    let world = World::new();
    let transcript = world.root.join("rollout.jsonl");
    let mut rows = String::new();
    let mut finish = |id: &str, command: &str, exit: i32| {
        let item = json!({"type": "CommandExecution", "id": id, "command": ["/bin/bash", "-lc", command], "aggregated_output": "early\nlate\n", "exit_code": exit});
        rows += &format!(
            "{}\n",
            json!({"payload": {"item": item, "started_at_ms": START * 1000, "completed_at_ms": START * 1000 + 2000}})
        );
        write(&transcript, &rows);
    };
    let send = |event: &str, id: &str, command: &str| {
        let tool = json!({"hook_event_name": event, "session_id": "s", "transcript_path": transcript, "tool_name": "Bash",
            "tool_use_id": id, "tool_input": {"command": command}, "tool_response": "late\n"});
        world.hook("codex", &tool);
    };
    finish("a", "./silent.sh", 7);
    send("PostToolUse", "a", "./silent.sh");
    send("PostToolUse", "not-in-the-transcript", "./other.sh");
    finish("c", "./never-polled.sh", 0);
    send("Stop", "", "");
    assert_says(world.events(), &["failed ./silent.sh", "unknown ./other.sh", "passed ./never-polled.sh"]);
    assert_eq!(world.events().matches("silent").count(), 1);
}

#[test]
fn absurd_times_in_a_codex_transcript_lose_nothing() {
    let world = World::new();
    let transcript = world.root.join("rollout.jsonl");
    let item = json!({"type": "CommandExecution", "id": "a", "command": ["./silent.sh"], "exit_code": 7});
    let row = json!({"payload": {"item": item, "started_at_ms": i64::MIN, "completed_at_ms": i64::MAX}});
    write(&transcript, &format!("{row}\n"));
    let ran = json!({"hook_event_name": "PostToolUse", "session_id": "s", "transcript_path": transcript, "tool_name": "Bash",
        "tool_use_id": "a", "tool_input": {"command": "./silent.sh"}, "tool_response": ""});
    world.hook("codex", &ran);
    assert_says(world.events(), &["failed ./silent.sh"]);
}

#[test]
fn a_background_run_proves_only_what_came_before_it() {
    for (edits_first, lessons) in [(true, 1), (false, 0)] {
        let world = World::new();
        let session = world.session("s");
        session.fails("cargo test", RED);
        let launch = || {
            session.tool(
                "PostToolUse",
                "Bash",
                json!({"command": "cargo test"}),
                json!({"tool_response": {"backgroundTaskId": "b"}}),
            )
        };
        let edit = || session.edits("src/lib.rs", "a - b", "a + b");
        let call = if edits_first {
            edit();
            launch();
            3
        } else {
            launch();
            edit();
            2
        };
        assert!(world.lessons().is_empty());
        world.file("out", GREEN);
        session.prompt(&format!(
            "<task-notification><tool-use-id>call-main-{call}</tool-use-id><output-file>{}</output-file><summary>completed (exit code 0)</summary>",
            world.project.join("out").display()
        ));
        assert_says(world.events(), &["passed cargo test"]);
        assert_eq!(world.lessons().len(), lessons);
    }
}

#[test]
fn a_failure_past_the_end_of_the_inline_output_is_read_from_its_file() {
    let world = World::new();
    world.file("whole.txt", &format!("{}{RED}", "noise\n".repeat(9000)));
    let response =
        json!({"tool_response": {"stdout": "noise\n", "persistedOutputPath": world.project.join("whole.txt")}});
    world.session("s").tool("PostToolUse", "Bash", json!({"command": "cargo test | cat"}), response);
    assert_says(world.events(), &["failed cargo test"]);
}
