//! `doctor` and Codex agree on which hooks are approved.

use std::fs;

use serde_json::{Value, json};

use crate::stage::Stage;

fn finding(stage: &Stage, check: &str) -> Value {
    let report = stage.engram(&["doctor"]);
    report["findings"].as_array().unwrap().iter().find(|finding| finding["check"] == check).unwrap()["level"].clone()
}

#[test]
#[ignore = "needs the real clients"]
fn codex_runs_the_hooks_exactly_when_doctor_says_they_are_approved() {
    let stage = Stage::wired(&["codex"]);
    let levels = || {
        stage.run("codex", &json!({"prompt": "Say hello."}), &[]);
        [finding(&stage, "codex trust"), finding(&stage, "codex events")]
    };
    assert_eq!(levels(), ["warn", "warn"]);

    // Record the approval as Codex's review does, with the keys and hashes that Codex itself gives.
    let dialogue = json!([
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [stage.world.project]}},
    ]);
    let output = stage.run("codex", &json!({"requests": dialogue}), &["app-server"]).output;
    let answer: Value = output.lines().filter_map(|line| serde_json::from_str(line).ok()).next_back().unwrap();
    let file = stage.world.home.join(".codex/config.toml");
    let mut config = fs::read_to_string(&file).unwrap();
    for hook in answer["result"]["data"][0]["hooks"].as_array().unwrap() {
        config += &format!("[hooks.state.{}]\ntrusted_hash = {}\n", hook["key"], hook["currentHash"]);
    }
    fs::write(&file, config).unwrap();
    assert_eq!(levels(), ["ok", "ok"]);

    let hooks = stage.world.home.join(".codex/hooks.json");
    fs::write(&hooks, fs::read_to_string(&hooks).unwrap().replace("\"timeout\": 10", "\"timeout\": 11")).unwrap();
    assert_eq!(finding(&stage, "codex trust"), "warn");
}
