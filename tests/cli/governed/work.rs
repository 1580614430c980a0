//! Work sessions reported by hand or over MCP.

use serde_json::json;

use super::text_of;
use crate::support::session::RED;
use crate::support::{World, assert_says};

fn reported(world: &World, ending: &[&str]) {
    let session = text_of(&world.json(&["work", "start", "Fix the sum", "--project", "launch"])["session_id"]);
    let record =
        |kind: &str, text: &str, more: &[&str]| world.json(&[&["work", "record", &session, kind, text], more].concat());
    record("test_failed", RED, &["--command", "cargo test"]);
    record("approach_rejected", "Multiplying instead", &[]);
    record("decision", "Keep integers for money", &[]);
    record("note", "The parser looks odd", &[]);
    record("test_passed", "All green", &["--test", "cargo test"]);
    assert_eq!(world.json(&["status"])["memory_count"], 0);
    world.json(&[&["work", "finish", &session], ending].concat());
}

#[test]
fn a_session_that_succeeds_makes_a_card_that_hooks_recall() {
    let world = World::new();
    reported(&world, &["Add instead of subtracting"]);
    assert_says(
        world.lesson(),
        &["outcome_confirmed", "Multiplying instead", "\"proof_tests\":[\"cargo test\"]", "\"project\":\"launch\""],
    );
    assert_eq!(world.found(&["integers"]), ["Keep integers for money"]);
    assert_eq!(
        world.json(&["inbox"])["items"].as_array().unwrap().iter().map(|item| &item["content"]).collect::<Vec<_>>(),
        ["The parser looks odd"]
    );
    assert_says(world.session("next").fails("cargo test", RED), &["Add instead of subtracting", "outcome-confirmed"]);
}

#[test]
fn a_session_that_fails_or_ends_in_a_risky_fix_puts_no_card_to_use() {
    let world = World::new();
    reported(&world, &["Gave up", "--failed"]);
    assert_eq!((world.json(&["status"])["memory_count"].clone(), world.lessons()), (json!(0), vec![]));

    let world = World::new();
    reported(&world, &["Commit with --no-verify"]);
    assert_eq!(world.lesson()["state"], "raw");
}

#[test]
fn what_was_recalled_shares_in_the_outcome() {
    let world = World::new();
    let id = world.observe("The importer reads the orders table in batches");
    world.json(&["work", "prepare", "importer batches"]);
    let session = text_of(&world.json(&["work", "start", "Speed up the importer"])["session_id"]);
    assert_eq!(world.json(&["work", "finish", &session, "Done"])["credited_ids"], json!([id]));
    assert_eq!(world.json(&["memory", &id])["standing"]["used"], 1);
}

#[test]
fn hooks_and_mcp_give_one_session_and_one_card() {
    let world = World::new();
    let hooks = world.session("shared");
    hooks.start();
    let mut mcp = world.mcp();
    let session = mcp.call("start", json!({"goal": "Fix the sum", "agent": "claude"}))["session_id"].clone();
    mcp.call("record", json!({"session_id": session, "kind": "test_failed", "content": "adds is red"}));
    hooks.learns_by_edit();
    mcp.call("finish", json!({"session_id": session, "outcome": "It subtracted"}));
    assert_eq!(world.json(&["status"])["session_count"], 1);
    assert_says(world.lesson(), &["test_proven", "a + b", "It subtracted"]);
}
