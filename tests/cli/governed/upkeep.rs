//! `sleep`, upkeep in hooks, and the integrity checks.

use serde_json::json;

use super::text_of;
use crate::support::session::RED;
use crate::support::{World, assert_says};

fn failing_checks(world: &World) -> Vec<String> {
    let output = world.engram(&["integrity", "verify"]);
    let report: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(output.code == 0, report["ok"] == true);
    report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|check| check["ok"] == false)
        .map(|check| text_of(&check["name"]))
        .collect()
}

#[test]
fn each_check_catches_the_damage_planted_for_it_and_its_remedy_works() {
    for (damage, check, remedy) in [
        ("DELETE FROM postings WHERE term = 'port'", "index_drift", &["fts", "rebuild"][..]),
        ("DELETE FROM indexed", "index_drift", &["fts", "rebuild"]),
        ("INSERT INTO cues VALUES (5, 42, 99)", "index_drift", &["fts", "rebuild"]),
        ("UPDATE shards SET terms = 1", "index_drift", &["fts", "rebuild"]),
        ("INSERT INTO links VALUES (1, 99, 'supersedes')", "orphan_links", &["sleep"]),
        ("UPDATE memories SET confirmed_at = 0 WHERE state = 'raw'", "stale_inbox", &["sleep"]),
        ("INSERT INTO vectors VALUES (1, 'ollama', 'any', 1, 7, x'00')", "embedding_drift", &["fts", "rebuild"]),
        ("DELETE FROM audit WHERE id = 1", "missing_audit", &["sleep"]),
        ("UPDATE memories SET state = 'reinforced' WHERE id = 1", "missing_audit", &["sleep"]),
    ] {
        let world = World::new();
        world.observe("The API listens on port 8080");
        world.json(&["observe", "Maybe the cache is broken", "--kind", "assistant"]);
        assert_eq!(failing_checks(&world), [""; 0]);
        world.sql().execute_batch(damage).unwrap();
        assert_eq!(failing_checks(&world), [check], "{damage}");
        world.json(remedy);
        assert_eq!(failing_checks(&world), [""; 0], "{damage}");
    }
}

#[test]
fn sleep_tidies_and_the_lesson_outlives_its_sessions() {
    let world = World::new();
    world.learn_by_edit("first");
    for nth in 0..60 {
        world.session("chatty").prompt(&format!("{nth} {}", "words ".repeat(300)));
    }
    world.packet(&["cargo adds"]);
    let twin = world.observe("The worker has a queue");
    world.json(&["memory", &twin, "edit", "the API listens on port 8080."]);
    world.json(&["memory", &world.observe("The cache has a timeout"), "edit", "The API listens on port 8080"]);
    world.wait_days(40);
    let swept = world.json(&["sleep"]);
    assert_says(&swept, &["\"merged\":1", "\"sessions_closed\":2", "\"events_expired\":59", "\"traces_expired\":1"]);
    assert!(swept["bytes_freed"].as_u64().unwrap() > 50_000, "{swept}");
    assert_eq!(world.events().matches("cargo test").count(), 3);
    assert_says(world.session("later").fails("cargo test", RED), &["a + b"]);

    world.wait_days(300);
    assert_eq!(world.json(&["sleep"])["archived"], 1);
    assert_eq!((world.lessons(), failing_checks(&world)), (vec![], vec![]));
}

#[test]
fn upkeep_happens_by_itself_a_slice_at_a_time() {
    let world = World::new();
    world.session("old").prompt("hello");
    let copies = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4500)
        INSERT INTO events SELECT NULL, session, thread, i, scope, at, kind, outcome, body FROM events, n WHERE seq = 1";
    world.sql().execute_batch(copies).unwrap();
    world.wait_days(40);
    let after_a_turn = || {
        world.session("new").send("Stop", json!({}));
        world.events().matches("hello").count()
    };
    assert_eq!([after_a_turn(), after_a_turn(), after_a_turn()], [2501, 501, 0]);
}

#[test]
fn a_lock_is_held_by_the_living_only() {
    let world = World::new();
    world.json(&["init"]);
    world.sql().execute_batch("INSERT INTO runtime_locks VALUES ('sleep', 4242, 0)").unwrap();
    let holder = std::fs::File::create(world.store().with_extension("sqlite3.sleep.lock")).unwrap();
    holder.lock().unwrap();
    assert_says(world.engram(&["sleep"]), &["already running in process 4242", "[exit 1]"]);
    holder.unlock().unwrap();
    world.json(&["sleep"]);
}

#[test]
fn sleep_on_one_scope_leaves_the_others_alone() {
    let world = World::new();
    for scope in ["mobile", "web"] {
        world.json(&["observe", "Maybe the cache is broken", "--kind", "assistant", "--scope", scope]);
    }
    world.wait_days(400);
    assert_eq!(world.json(&["sleep", "--scope", "mobile"])["archived"], 1);
    let waiting =
        ["mobile", "web"].map(|scope| world.json(&["inbox", "--scope", scope])["items"].as_array().unwrap().len());
    assert_eq!(waiting, [0, 1]);
}
