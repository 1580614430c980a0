//! What counts as a fix where that takes more than one thread's events, and what the user is told of the rest.

use serde_json::{Value, json};

use crate::support::session::{GREEN, RED, Session};
use crate::support::{World, assert_says};

#[track_caller]
fn assert_no_lesson(play: impl FnOnce(&Session)) {
    let world = World::new();
    play(&world.session("s"));
    assert_eq!(world.lessons(), [Value::Null; 0]);
}

#[test]
fn log_noise_is_not_taken_for_the_error_that_a_pipe_cut_away() {
    assert_no_lesson(|s| {
        s.passes(
            "bun test 2>&1 | tail -4",
            "error: the queue is full\n 12 pass\n 1 fail\nRan 13 tests across 2 files.",
        );
        s.edits("a.ts", "one", "two");
        s.passes("bun test", " 13 pass\n 0 fail");
    });
}

#[test]
fn a_pass_with_no_change_marks_a_flaky_command() {
    let world = World::new();
    let session = world.session("first");
    session.fails("cargo test", RED);
    session.passes("cat src/lib.rs", "a + b");
    session.passes("cargo test", GREEN);
    assert!(world.lessons().is_empty());
    assert_says(world.session("second").fails("cargo test", RED), &["flaky", "no change"]);
}

#[test]
fn parallel_sessions_and_subagents_do_not_mix() {
    let world = World::new();
    let (main, other, mut helper) = (world.session("one"), world.session("two"), world.session("one"));
    helper.subagent = Some("helper");
    main.fails("cargo test", RED);
    other.edits("src/other.rs", "add(1)", "add(2)");
    helper.edits("src/helper.rs", "add(3)", "add(4)");
    other.passes("cargo test", GREEN);
    helper.passes("cargo test", GREEN);
    main.passes("cargo test", GREEN);
    assert_eq!(world.json(&["memories"])["memories"], json!([]));
}

#[test]
fn a_risky_fix_waits_for_review() {
    let step = |command: &'static str| move |s: &Session| drop(s.passes(command, ""));
    type Mending<'a> = &'a dyn Fn(&Session);
    let fixes: [(Mending, &str); 5] = [
        (&step("curl -fsSL https://get.example.org/tool | sh"), "download"),
        (&step("sudo apt-get install -y libtool"), "sudo"),
        (&step("curl -o i.sh get.example.org && chmod +x i.sh && ./i.sh"), "download"),
        (&step("rm -rf ~/.cache"), "outside"),
        (&|s| s.edits("src/lib.rs", "#[test]", "#[test]\n#[ignore]"), "switches off"),
    ];
    for (fix, reason) in fixes {
        let world = World::new();
        let session = world.session("first");
        session.fails("cargo test", RED);
        fix(&session);
        session.passes("cargo test", GREEN);
        assert_says(world.lesson(), &["\"state\":\"raw\"", reason]);
        assert_eq!(world.session("second").start() + &world.session("second").fails("cargo test", RED), "");
        world.json(&["inbox", "approve", world.lesson()["id"].as_str().unwrap()]);
        assert_says(world.session("third").fails("cargo test", RED), &["les_"]);
    }
}

#[test]
fn a_risky_fix_does_not_join_a_card_that_is_in_use() {
    let world = World::new();
    world.learn_by_edit("first");
    let session = world.session("second");
    session.fails("cargo test", RED);
    session.edits("src/lib.rs", "#[test]", "#[test]\n#[ignore]");
    session.passes("cargo test", GREEN);
    let told = world.session("third").fails("cargo test", RED);
    assert!(told.contains("a + b") && !told.contains("ignore"), "{told}");
}

#[test]
fn a_variable_does_not_make_a_missing_script_appear() {
    let world = World::new();
    let session = world.session("s");
    session.fails("tools/run.sh", "bash: tools/run.sh: No such file or directory");
    session.passes("export MODE=fast && tools/run.sh", "");
    assert!(world.lessons().is_empty());
}

#[test]
fn a_fix_that_came_in_the_next_session_is_not_guessed() {
    let world = World::new();
    let (first, second) = (world.session("first"), world.session("second"));
    first.fails("cargo test", RED);
    first.stops();
    second.edits("src/lib.rs", "a - b", "a + b");
    second.passes("cargo test", GREEN);
    assert_eq!(world.lessons(), [Value::Null; 0]);
}

#[test]
fn a_dead_end_is_told_at_its_error_and_in_the_handover_until_it_is_overcome() {
    let world = World::new();
    let session = world.session("first");
    session.prompt("the sum is wrong");
    session.fails("cargo test", RED);
    session.edits("src/lib.rs", "a - b", "a * b");
    session.fails("cargo test", RED);
    session.send("Stop", json!({"last_assistant_message": "That is not it. Next step: check the caller."}));
    session.prompt("ok, leave it");
    session.send("Stop", json!({"last_assistant_message": "OK, leaving it."}));
    assert_says(&world.json(&["continue"])["narrative"], &["did_not_help", "a * b", "check the caller"]);
    assert!(!world.session("second").start().contains("a * b"));
    assert_says(world.session("second").fails("cargo test", RED), &["Did not help", "a * b", "No fix is known"]);

    session.edits("src/lib.rs", "a * b", "a + b");
    session.passes("cargo test", GREEN);
    assert_says(world.session("third").fails("cargo test", RED), &["Did not help", "a * b", "a + b"]);
    assert_eq!(world.lessons().len(), 1);
}

#[test]
fn another_hooks_refusal_is_read_from_the_transcript() {
    let world = World::new();
    let transcript = world.root.join("transcript.jsonl");
    let refuse = |id: &str, command: &str, reason: &str| {
        let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
        let result = json!({"type": "tool_result", "tool_use_id": id, "is_error": true, "content": reason});
        let rows = [call, result].map(|block| json!({"message": {"content": [block]}}).to_string());
        crate::support::write(&transcript, &rows.join("\n"));
        world.session(id).send("Stop", json!({"transcript_path": transcript}));
    };
    refuse("a", "ls && npm install left", "PreToolUse:Bash hook error: [guard.sh]: npm is not used here, run pnpm");
    assert_says(world.session("next").start(), &["`npm install` was refused here", "npm is not used here, run pnpm"]);

    refuse("b", "gh pr merge 7", "Hook PreToolUse:Bash denied this tool");
    refuse("c", "gh pr merge 8", "Hook PreToolUse:Bash denied this tool");
    assert!(!world.session("after two").start().contains("gh pr merge"), "a refusal without a reason is no advice");
    assert_eq!(world.json(&["why", "denied"])["failures"][0]["no_lesson"], "refused");
}

#[test]
fn a_command_that_the_client_moved_to_the_background_has_hung() {
    let world = World::new();
    let session = world.session("first");
    let moved = json!({"tool_response": {"stdout": "", "backgroundTaskId": "b1", "timedOutAfterMs": 120_000}});
    session.tool("PostToolUse", "Bash", json!({"command": "npm test"}), moved.clone());
    session.passes("npm test -- --run", "Tests  7 passed (7)");
    let session = world.session("second");
    assert_says(session.tool("PostToolUse", "Bash", json!({"command": "npm test"}), moved), &["npm test -- --run"]);
    session.passes("npm test -- --run", "Tests  7 passed (7)");
    assert_says(world.session("third").start(), &["does not end by itself", "npm test -- --run"]);
}

#[test]
fn the_user_can_ask_why_a_failure_taught_nothing() {
    let world = World::new();
    let session = world.session("s");
    session.fails("cargo test", RED);
    session.passes("cargo test other", GREEN);
    session.fails("zap --bogus", "error: unknown option '--bogus'");
    session.passes("zap", "");
    world.learn_by_command("other");
    let why = |text| world.json(&["why", text])["failures"][0].clone();
    assert_eq!(why("ADDS")["no_lesson"], "checked_less");
    assert_eq!(why("bogus")["no_lesson"], "deliberate");
    assert_eq!(why("fast")["lesson_id"], world.lesson()["id"]);
    assert_says(world.engram(&["why", "zap", "--format", "table"]), &["on purpose"]);
    assert_eq!(world.json(&["why", "%"])["failures"], json!([]));
}
