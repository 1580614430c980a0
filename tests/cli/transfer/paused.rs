//! What is done during a pause never reaches the store, whoever reads the transcript later.

use serde_json::json;

use super::transcript::{Transcript, tick};
use crate::support::{World, assert_says, write};

fn works_on_payroll(transcript: &mut Transcript) {
    transcript
        .asked("Now look at the quokka payroll")
        .fails("make payroll", "error: the quokka table is missing")
        .passes("make seed", "")
        .passes("make payroll", "done")
        .says("The quokka payroll runs.");
}

fn hooked<'a>(world: &'a World, id: &str) -> Transcript<'a> {
    let mut transcript = Transcript::new(world, id);
    transcript.is_hooked = true;
    transcript.asked("Fix the totals").passes("make build", "");
    transcript
}

#[track_caller]
fn assert_no_road_brings_it_back(world: &World) {
    world.wait_days(1);
    world.session("next").start();
    for command in [&["relearn"][..], &["import", "--apply"], &["relearn"], &["continue", "--list"]] {
        assert!(!world.json(command).to_string().contains("quokka"), "{command:?}");
        assert!(!world.stored_bytes().contains("quokka"), "{command:?}");
    }
    assert!(!world.engram(&["continue", "totals"]).stdout.contains("quokka"));
}

#[test]
fn a_paused_stretch_stays_out_and_the_work_around_it_is_kept() {
    let world = World::new();
    let mut transcript = hooked(&world, "s");
    world.json(&["pause"]);
    works_on_payroll(&mut transcript);
    works_on_payroll(&mut Transcript::new(&world, "wholly paused"));
    world.json(&["resume"]);
    transcript.is_hooked = false;
    transcript.passes("make docs", "");
    assert_no_road_brings_it_back(&world);
    assert_says(world.events(), &["make build", "make docs"]);
}

#[test]
fn a_pause_outlasts_a_split_a_join_and_a_reset() {
    for change in [&["scopes", "split", "mine"][..], &["scopes", "join", "../other"], &["reset", "--scope", "."]] {
        let world = World::new();
        world.git(&world.root, "init -q other");
        world.json(&["retain", "A note", "--scope", "../other"]);
        let mut transcript = hooked(&world, "s");
        world.json(&["pause"]);
        works_on_payroll(&mut transcript);
        world.json(&["resume"]);
        world.json(change);
        assert_no_road_brings_it_back(&world);
    }
}

#[test]
fn a_pause_whose_start_was_not_noted_begins_after_the_last_event() {
    let world = World::new();
    let mut transcript = hooked(&world, "s");
    world.sql().execute("UPDATE scopes SET paused = 1 WHERE id > 1", []).unwrap();
    works_on_payroll(&mut transcript);
    world.json(&["resume"]);
    assert_no_road_brings_it_back(&world);
}

#[test]
fn a_pause_holds_in_the_repository_that_a_session_starts_in_and_in_one_that_it_visits() {
    for (visited, paused) in [("project/lib", "project"), ("other", "project"), ("project/lib", "project/lib")] {
        let world = World::new();
        world.git(&world.root, &format!("init -q {visited}"));
        let mut transcript = hooked(&world, "s");
        let scope = world.root.join(paused);
        world.json(&["pause", "--scope", scope.to_str().unwrap()]);
        transcript.cwd = world.root.join(visited);
        let mut live = world.session("s");
        live.cwd.clone_from(&transcript.cwd);
        live.prompt("Now look at the quokka payroll");
        transcript.is_hooked = false;
        works_on_payroll(&mut transcript);
        world.json(&["resume", "--scope", scope.to_str().unwrap()]);
        assert_no_road_brings_it_back(&world);
    }
}

#[test]
fn a_refusal_typed_during_a_pause_is_not_picked_up_at_the_next_stop() {
    let world = World::new();
    let refusal = |id: &str, words: &str| {
        let content =
            format!("The user doesn't want to proceed with this tool use. To proceed, the user said:\n{words}");
        let result = json!({"type": "tool_result", "tool_use_id": id, "is_error": true, "content": content});
        json!({"timestamp": tick(&world).to_rfc3339(), "message": {"content": [result]}})
    };
    world.json(&["pause"]);
    let paused = refusal("a", "leave the quokka payroll alone");
    world.json(&["resume"]);
    let file = world.root.join("transcript.jsonl");
    write(&file, &format!("{paused}\n{}\n", refusal("b", "try the other branch")));
    world.session("s").send("Stop", json!({"transcript_path": file}));
    assert_says(world.events(), &["try the other branch"]);
    assert!(!world.stored_bytes().contains("quokka"));
}

#[test]
fn an_agents_report_is_refused_during_a_pause() {
    let world = World::new();
    let mut mcp = world.mcp();
    let session = mcp.call("start", json!({"goal": "Fix the totals"}))["session_id"].clone();
    world.json(&["pause"]);
    for (tool, arguments) in [
        ("record", json!({"session_id": session, "kind": "note", "content": "quokka"})),
        ("finish", json!({"session_id": session, "outcome": "quokka", "success": true})),
        ("start", json!({"goal": "quokka"})),
        ("observe", json!({"text": "We decided to use the quokka database."})),
    ] {
        assert_says(mcp.try_call(tool, arguments), &["paused", "engram resume"]);
    }
    mcp.call("prepare", json!({"goal": "quokka"}));
    assert!(!world.stored_bytes().contains("quokka"));
}
