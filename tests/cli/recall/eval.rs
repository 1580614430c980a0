//! `eval`, `replay` and `bench anti-repeat`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{World, assert_says};

fn dataset(scenario: Value) -> String {
    let project = json!({"name": "tiny", "scenarios": [scenario], "unrelated": ["make the logo blue"]});
    json!({"name": "mine", "projects": [project]}).to_string()
}

fn scenario() -> Value {
    json!({
        "id": "flag", "goal": "Lint", "command": "npm run lint --fast", "error": "error: unknown option '--fast'",
        "fix": {"instead": "npm run lint"},
        "prompts": {"direct": "error: unknown option '--fast'", "no_keyword": "speedy style checks are refused"},
    })
}

#[test]
fn the_default_build_holds_its_figures_on_the_dev_part() {
    let results = World::new().mcp().call("benchmark", json!({"part": "dev"}));
    let share = |figure: &Value| figure["share"].as_f64().unwrap();
    for (group, floor) in [("direct", 0.9), ("reworded", 0.8), ("unrelated", 0.95), ("near_miss", 0.9)] {
        assert!(share(&results["groups"][group]) >= floor, "{results:#}");
    }
    assert!(
        share(&results["stale_suppression"]) >= 0.75 && share(&results["decoy_contamination"]) <= 0.05,
        "{results:#}"
    );
}

#[test]
fn eval_run_on_a_scope_asks_for_its_own_memories() {
    let world = World::new();
    world.learn_by_command("first");
    world.json(&["retain", "The staging database is rebuilt from a snapshot every night", "--scope", "mobile"]);
    for (scope, group) in [(".", "lesson"), ("mobile", "note")] {
        let results = world.json(&["eval", "run", "--scope", scope]);
        assert_eq!([&results["recall"]["count"], &results["recall"]["of"], &results["groups"][group]["of"]], [1; 3]);
    }
    assert_eq!(world.json(&["status"])["tokens_injected"], 0);
}

#[test]
fn the_ablation_shows_what_the_graph_adds() {
    let world = World::new();
    let linked = json!({
        "id": "cents", "goal": "Add tax", "command": "pytest", "error": "Totals are a cent off", "file": "shop/total.py",
        "fix": "Round each line", "prompts": {"linked": "extend BasketView"},
    });
    let note = json!({"id": "view", "text": "BasketView renders them", "files": ["shop/total.py"]});
    world.file(
        "linked.json",
        &json!({"name": "linked", "projects": [{"scenarios": [linked], "notes": [note]}]}).to_string(),
    );
    let results = world.json(&["bench", "anti-repeat", "--dataset", "linked.json", "--ablate"]);
    let recalled: Vec<&Value> =
        results["ablation"].as_array().unwrap().iter().map(|it| &it["recall"]["count"]).collect();
    assert_eq!(recalled, [0, 1]);
}

#[test]
fn eval_run_measures_a_dataset_apart_from_the_store_and_keeps_its_results() {
    let world = World::new();
    assert_eq!(world.json(&["eval", "summary"]), json!({"evaluation": null}));
    world.file("mine.json", &dataset(scenario()));
    let results = world.json(&["eval", "run", "--dataset", "mine.json", "--output", "out/today"]);
    assert_eq!([&results["recall"]["share"], &results["silence"]["share"]], [0.5, 1.0]);
    assert_eq!(results["mistakes"][0]["prompt"], "speedy style checks are refused");

    let saved = fs::read_to_string(world.project.join("out/today/results.json")).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&saved).unwrap(), results);
    assert_eq!(world.mcp().call("eval_summary", json!({}))["evaluation"], results);
    assert_eq!(world.json(&["status"])["event_count"], 0);
}

#[test]
fn a_bad_dataset_is_refused_with_its_cause() {
    let world = World::new();
    let with = |key: &str, value: Value| {
        let mut scenario = scenario();
        scenario[key] = value;
        dataset(scenario)
    };
    for (text, cause) in [
        ("{\n[".to_owned(), "bad.json line 2"),
        (json!({"name": "empty", "projects": []}).to_string(), "has no prompts"),
        (with("decoys", json!(["nobody"])), "has no `nobody`"),
        (with("fix", json!({"edit": ["a", "b"]})), "an edit without a file"),
    ] {
        world.file("bad.json", &text);
        assert_says(world.engram(&["bench", "anti-repeat", "--dataset", "bad.json"]), &[cause, "[exit 1]"]);
    }
}

#[test]
fn an_agent_names_no_file_to_a_benchmark() {
    let world = World::new();
    for argument in ["output", "dataset"] {
        assert_says(world.mcp().try_call("benchmark", json!({argument: "out"})), &["an agent cannot", argument]);
    }
    assert!(!world.project.join("out").exists());
}

#[test]
fn a_replay_learns_the_same_lessons_and_counts_what_they_foretold() {
    let world = World::new();
    assert_says(world.engram(&["replay", "run"]), &["no events", "[exit 1]"]);
    world.learn_by_edit("first");
    world.learn_by_command("other");
    world.wait_days(1);
    world.session("second").start();
    world.session("second").fails("npm run lint --fast", "error: unknown option '--fast'");
    world.json(&["replay", "export", "--output", "replay.json"]);
    let events = world.events();

    let elsewhere = World::new();
    let results = elsewhere.json(&["replay", "run", world.project.join("replay.json").to_str().unwrap()]);
    assert_eq!([&results["session_count"], &results["lesson_count"]], [3, 2]);
    assert_eq!(results["known_failures"], json!({"count": 1, "of": 4, "share": 0.25}));
    assert_eq!(results["forewarned"]["count"], 1);
    assert_eq!(world.json(&["replay", "run"]), results);
    assert!(world.events() == events && !elsewhere.store().exists());

    world.json(&["config", "set", "budget.start", "0"]);
    let unbriefed = world.json(&["replay", "run"]);
    assert_eq!([&unbriefed["forewarned"]["count"], &unbriefed["reminded"]["count"]], [0, 1]);

    world.file("notes.txt", "mine");
    assert_says(world.engram(&["replay", "export", "--output", "notes.txt"]), &["is not a replay", "[exit 1]"]);
    assert_says(world.engram(&["replay", "run", "notes.txt"]), &["notes.txt line 1", "[exit 1]"]);
}
