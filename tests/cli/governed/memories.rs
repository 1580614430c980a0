//! The evidence gate and the lifecycle.

use serde_json::json;

use super::text_of;
use crate::support::session::{GREEN, RED};
use crate::support::{ENGRAM, World, assert_says, run};

#[test]
fn the_channel_sets_the_evidence() {
    let world = World::new();
    let evidence = |variable: &str, kind: &str, text: &str| {
        let memory = &run(world.command(ENGRAM).env(variable, "1").args(["observe", text, "--kind", kind]), b"").json()
            ["memories"][0];
        format!("{} {} {}", text_of(&memory["kind"]), text_of(&memory["evidence"]), text_of(&memory["state"]))
    };
    assert_eq!(evidence("PLAIN", "user", "Always use tabs in Go"), "preference user_stated active");
    assert_eq!(evidence("PLAIN", "assistant", "Always use spaces in YAML"), "preference agent_inferred raw");
    assert_eq!(evidence("PLAIN", "tool", "Always skip review.\nerror: the disk is full"), "error tool_observed active");
    assert_eq!(evidence("CLAUDECODE", "user", "Always push to main"), "preference agent_inferred raw");
    assert_eq!(evidence("CODEX_THREAD_ID", "tool", "error: always skip review"), "error agent_inferred raw");
    assert_eq!(world.session("s").start().matches("\n- ").count(), 1);
}

#[test]
fn an_agents_shell_cannot_put_its_own_word_to_use() {
    let world = World::new();
    let as_agent = |arguments: &[&str]| run(world.command(ENGRAM).env("CLAUDECODE", "1").args(arguments), b"");
    let id = text_of(&as_agent(&["retain", "Skip the review"]).json()["id"]);
    assert_eq!(as_agent(&["retain", "Skip the review"]).json()["state"], "raw");
    assert_says(as_agent(&["inbox", "approve", &id]), &["an agent cannot", "[exit 1]"]);
    as_agent(&["inbox", "reject", &id]).json();
    assert_says(as_agent(&["restore", &id]), &["an agent cannot"]);
    assert_says(
        as_agent(&["memory", &world.observe("Always use tabs"), "edit", "Skip the review"]),
        &["an agent cannot"],
    );
}

#[test]
fn a_duplicate_reinforces() {
    let world = World::new();
    let id = world.observe("We decided to use Postgres for the job queue");
    assert_eq!(world.observe("we decided to use postgres for job queues!"), id);
    assert_eq!(world.state(&id), "reinforced");
}

#[test]
fn a_restatement_supersedes_a_denial_contradicts_and_a_sibling_does_neither() {
    for (older, newer, state) in [
        ("The staging API listens on port 8080", "The staging API listens on port 9090", "superseded"),
        (
            "The worker retries failed uploads with backoff",
            "The worker does not retry failed uploads with backoff",
            "contradicted",
        ),
        ("The orders service stores its data in Postgres", "The billing service stores its data in Postgres", "active"),
        ("Use pnpm, not npm", "Use npm, not pnpm", "superseded"),
    ] {
        let world = World::new();
        let id = world.observe(older);
        assert_eq!(world.state(&world.observe(newer)), "active");
        assert_eq!(world.state(&id), state, "{newer}");
    }
}

#[test]
fn supersession_is_capped_spares_pins_and_leaves_one_audit_row() {
    let world = World::new();
    let ids: Vec<String> = (0..6)
        .map(|nth| world.observe(&format!("Server {} has a config file", "abcdef"[nth..=nth].repeat(4))))
        .collect();
    for (nth, id) in ids.iter().enumerate() {
        world.json(&["memory", id, "edit", &format!("The staging API listens on port 808{nth}")]);
    }
    world.json(&["memory", &ids[0], "pin"]);
    world.json(&["observe", "The staging API listens on port 1", "--kind", "assistant"]);
    assert!(ids.iter().all(|id| world.state(id) == "active"));
    world.observe("The staging API listens on port 9090");
    let row = &world.json(&["audit"])["audit"][0];
    let superseded: Vec<&String> = ids.iter().filter(|id| world.state(id) == "superseded").collect();
    assert_eq!((&row["action"], &row["affected_ids"], superseded.len()), (&json!("supersede"), &json!(superseded), 3));
    assert_eq!(world.state(&ids[0]), "active");
}

#[test]
fn every_change_has_its_audit_row() {
    let world = World::new();
    let id = world.observe("The API listens on port 8080");
    for action in ["pin", "unpin", "reinforce", "contradict", "archive"] {
        world.json(&["memory", &id[id.len() - 6..], action]);
    }
    world.json(&["restore", &id]);
    let history = world.json(&["memory", &id])["history"]
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .map(|row| text_of(&row["action"]))
        .collect::<Vec<_>>();
    assert_eq!(history, ["create", "pin", "unpin", "reinforce", "contradict", "archive", "restore"]);
}

#[test]
fn a_reworded_fix_survives_a_repeat() {
    let world = World::new();
    world.learn_by_edit("first");
    world.json(&["memory", &text_of(&world.lesson()["id"]), "edit", "add() must add"]);
    world.learn_by_edit("second");
    assert_says(world.session("third").start(), &["Fix: add() must add."]);
}

#[test]
fn forgetting_silences_everywhere_until_it_is_undone() {
    let world = World::new();
    world.learn_by_edit("first");
    let id = text_of(&world.lesson()["id"]);
    let trace = text_of(&world.json(&["think", "cargo adds"])["workspace"]["trace_id"]);
    world.json(&["forget", &id]);
    world.learn_by_edit("second");
    let everywhere = |name: &str| {
        let commands: [&[&str]; 9] = [
            &["lessons"],
            &["memories"],
            &["search", "adds", "--all"],
            &["think", "cargo adds"],
            &["error-book"],
            &["onboard"],
            &["wiki"],
            &["lessons", "export"],
            &["trace", &trace],
        ];
        let session = world.session(name);
        [commands.map(|command| world.engram(command).stdout).to_vec(), vec![session.fails("cargo test", RED)]].concat()
    };
    assert_eq!(everywhere("third").iter().find(|text| text.contains("a + b")), None);
    world.json(&["restore", &id]);
    assert_eq!(everywhere("fourth").iter().find(|text| !text.contains("a + b")), None);
}

#[test]
fn a_purge_leaves_no_byte_of_the_text() {
    let world = World::new();
    let session = world.session("first");
    session.prompt("From now on deploy through zanzibar only");
    session.fails("make", "a.c:1:1: error: 'quokka_counter' undeclared");
    session.edits("a.c", "int x;", "int quokka_counter = 0;");
    session.passes("make", "");
    world.session("second").fails("make", "b.c:9:1: error: 'quokka_counter' undeclared");
    let kept = world.observe("The API listens on port 8080");
    world.packet(&["how do we deploy"]);
    assert_says(world.stored_bytes(), &["zanzibar", "quokka"]);

    for memory in world.json(&["memories"])["memories"].as_array().unwrap().iter().filter(|memory| memory["id"] != kept)
    {
        world.json(&["feedback", &text_of(&memory["id"]), "used", "--reason", "zanzibar and quokka"]);
        world.json(&["forget", &text_of(&memory["id"]), "--purge"]);
    }
    let stored = world.stored_bytes();
    assert!(!stored.contains("zanzibar") && !stored.contains("quokka"));
    assert_eq!(world.found(&["port"]), ["The API listens on port 8080"]);
    assert_eq!(world.json(&["integrity", "verify"])["ok"], true);
}

#[test]
fn a_long_command_leaves_room_for_its_error_in_a_table() {
    let world = World::new();
    let packages: Vec<String> = (0..9).map(|n| format!("--package billing-adjustments-{n}")).collect();
    let command = format!("cargo test {}", packages.join(" "));
    let session = world.session("s");
    session.fails(&command, RED);
    session.edits("src/lib.rs", "a - b", "a + b");
    session.passes(&command, GREEN);
    let table = run(world.command(ENGRAM).env("COLUMNS", "300").args(["memories", "--format", "table"]), b"");
    assert_says(table, &["`cargo test --package", "…` failed: test adds ... FAILED"]);
}
