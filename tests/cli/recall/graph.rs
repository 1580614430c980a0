//! Recall by association: entry points, spreading, hubs and inferred links.

use serde_json::{Value, json};

use crate::support::{World, assert_says};

impl World {
    fn note(&self, text: &str, tags: &str) -> String {
        self.json(&["retain", text, "--tags", tags])["id"].as_str().unwrap().to_owned()
    }

    fn thought(&self, goal: &str) -> Value {
        self.json(&["think", goal])["workspace"].take()
    }

    fn reports_lesson(&self, failure: &str, wrong: Option<&str>, fix: &str) {
        let started = self.json(&["work", "start", "Mend it"]);
        let session = started["session_id"].as_str().unwrap();
        self.json(&["work", "record", session, "command_failed", failure]);
        wrong.into_iter().for_each(|wrong| drop(self.json(&["work", "record", session, "approach_rejected", wrong])));
        self.json(&["work", "finish", session, fix]);
    }
}

/// Four notes in a row, each sharing with the next one entity that they spell differently.
fn chain() -> (World, [String; 4]) {
    let world = World::new();
    let ids = [
        ("PayoutPlanner batches transfers", "file:src/pay/plan.rs"),
        ("Banks close at five", "file:plan.rs,symbol:cutOffTime"),
        ("Holidays come from a feed", "symbol:cut_off_time,error:feed timed out after 30 s"),
        ("Mirrors lag by an hour", "error:Feed timed out after 45 s"),
    ];
    let ids = ids.map(|(text, tags)| world.note(text, tags));
    (world, ids)
}

#[test]
fn activation_spreads_from_a_name_as_far_as_the_settings_allow() {
    let (world, _) = chain();
    let reached = || {
        let trace = world.json(&["trace", world.thought("rework PayoutPlanner")["id"].as_str().unwrap()]);
        trace["candidates"].as_array().unwrap().len()
    };
    assert_eq!(reached(), 3, "0.6 and 0.36 are above the floor, and 0.216 is not");
    for (key, value, expected) in [
        ("activation_floor", "0.2", 4),
        ("hop_decay", "0.4", 2),
        ("hop_decay", "1", 4),
        ("max_hops", "2", 3),
        ("max_hops", "0", 1),
    ] {
        world.json(&["config", "set", &format!("recall.{key}"), value]);
        assert_eq!(reached(), expected, "{key} = {value}");
    }
    for (key, value) in [("recall.hop_decay", "1.5"), ("recall.hop_decay", "NaN"), ("rules.ask", "2")] {
        assert_says(world.engram(&["config", "set", key, value]), &[key, value, "[exit 1]"]);
    }
}

#[test]
fn a_prompt_is_told_a_neighbour_and_the_trace_shows_the_path() {
    let (world, ids) = chain();
    assert_says(world.session("new").prompt("rework PayoutPlanner"), &["Banks close"]);
    let short = |id: &str| format!("mem_{}", &id[id.len() - 6..]);
    let trace = world.json(&["trace", world.thought("rework PayoutPlanner")["id"].as_str().unwrap()]);
    let path = json!(["symbol:PayoutPlanner", short(&ids[0]), "file:src/pay/plan.rs", short(&ids[1])]);
    assert_eq!(trace["candidates"][1]["path"], path, "{trace}");
}

#[test]
fn what_is_forgotten_is_neither_reached_nor_passed_through() {
    let (world, ids) = chain();
    world.json(&["forget", &ids[1]]);
    assert_eq!(world.thought("rework PayoutPlanner")["memories"].as_array().unwrap().len(), 1);
    assert_eq!(world.json(&["neighbours", &ids[0]])["neighbours"], json!([]));
}

#[test]
fn neighbours_and_status_show_the_graph_and_a_hub_floods_nothing() {
    let (world, ids) = chain();
    let neighbours = &world.json(&["neighbours", &ids[1]])["neighbours"];
    assert_eq!([&neighbours[0]["id"], &neighbours[1]["id"]], [&ids[0], &ids[2]]);
    assert_eq!(
        world.json(&["status"])["graph"],
        json!({"entity_count": 3, "edge_count": 6, "link_count": 0, "hubs": []})
    );

    (0..12).for_each(|nth| drop(world.note(&format!("Topic{nth}"), "file:src/pay/plan.rs")));
    assert_eq!(world.json(&["status"])["graph"]["hubs"].as_array().unwrap().len(), 1);
    assert_eq!(world.thought("rework PayoutPlanner")["memories"].as_array().unwrap().len(), 1);
}

#[test]
fn a_lesson_whose_fix_later_did_not_help_gives_way_to_the_later_one() {
    let world = World::new();
    world.reports_lesson("The thumbnail worker ran out of memory", None, "Double the heap");
    world.reports_lesson(
        "The thumbnail worker dropped portrait photos",
        Some("Doubling the timeout"),
        "Read the EXIF flag",
    );
    let ask = |session: &str| world.session(session).prompt("the thumbnail worker ran out of memory");
    assert_says(ask("before"), &["Double the heap"]);
    assert_says(world.session("failed").fails("./thumbnails", "The thumbnail worker ran out of memory"), &["Double"]);

    world.wait_days(1);
    world.reports_lesson(
        "The thumbnail worker ran out of memory on panoramas",
        Some("A bigger heap"),
        "Decode in strips",
    );
    let packet = ask("after");
    assert!(packet.contains("Decode in strips") && !packet.contains("Double the heap"), "{packet}");
    let reply = world.session("failing").fails("./thumbnails", "The thumbnail worker ran out of memory");
    assert!(!reply.contains("Double the heap"), "{reply}");
}

#[test]
fn sleep_links_what_an_import_left_unlinked() {
    let world = World::new();
    let notes =
        ["The nightly export writes parquet files to staging", "The nightly export writes parquet files to backup"];
    let lines = notes
        .into_iter()
        .chain(["alpha", "beta", "gamma", "delta"])
        .map(|text| format!("{}\n", json!({"content": text})));
    world.file("notes.jsonl", &lines.collect::<String>());
    world.json(&["import", "notes.jsonl", "--apply", "--trusted"]);
    let links = || world.json(&["status"])["graph"]["link_count"].clone();
    assert_eq!(links(), 0);
    world.json(&["sleep"]);
    assert_eq!(links(), 1);
}
