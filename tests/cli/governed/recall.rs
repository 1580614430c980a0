//! `search` and `think`.

use serde_json::json;

use super::text_of;
use crate::support::{World, assert_says};

#[test]
fn search_reads_identifiers_accents_and_cjk_and_no_query_is_an_error() {
    let world = World::new();
    let texts = [
        "数据库迁移失败后重跑pytest通过",
        "Le café est prêt",
        "parseHTTPHeader lives in src/db.rs",
        "Run pre-commit before std::fs calls",
    ];
    for text in texts {
        world.json(&["retain", text]);
    }
    for (query, nth) in [
        ("迁移", 0),
        ("pytest", 0),
        ("CAFE", 1),
        ("pret", 1),
        ("parse_http_header", 2),
        ("headers", 2),
        (r"src\db.rs", 2),
        ("pre-commit", 3),
        ("std::fs", 3),
    ] {
        assert_eq!(world.found(&[query]), [texts[nth]], "{query}");
    }
    for query in ["don't", "a\"b", "*", "NEAR(", "AND OR", "'; DROP TABLE memories; --", "-x", "%"] {
        assert_eq!(world.found(&[query]), [""; 0], "{query}");
    }
}

#[test]
fn search_filters() {
    let world = World::new();
    world.json(&["retain", "100% of deploys run nightly", "--tags", "ops,ci"]);
    world.wait_days(10);
    world.json(&["retain", "Deploys need a ticket", "--tags", "ops", "--project", "launch", "--scope", "elsewhere"]);
    world.json(&["retain", "Deploy keys rotate", "--scope", "global"]);
    let [nightly, ticket, keys] = ["100% of deploys run nightly", "Deploys need a ticket", "Deploy keys rotate"];
    for (filter, expected) in [
        (&["--tags", "ops,ci"][..], nightly),
        (&["--content-prefix", "100%"], nightly),
        (&["--until", "2026-03-01"], nightly),
        (&["--days", "2"], keys),
        (&["--since", "2026-03-11"], keys),
        (&["--project", "launch"], ticket),
    ] {
        assert_eq!(world.found(&[&["deploy"], filter].concat()), [expected], "{filter:?}");
        assert_eq!(world.found(filter), [expected], "{filter:?}");
    }
}

#[test]
fn feedback_moves_the_ranking() {
    let world = World::new();
    let ids = ["Restart the cache daily", "Restart the cache weekly"]
        .map(|text| text_of(&world.json(&["retain", text])["id"]));
    assert_says(&world.found(&["cache"])[0], &["weekly"]);
    world.json(&["feedback", &ids[0], "helpful"]);
    assert_says(&world.found(&["cache"])[0], &["daily"]);
    (0..3).for_each(|_| drop(world.json(&["feedback", &ids[0], "harmful"])));
    assert_says(&world.found(&["cache"])[0], &["weekly"]);
    assert!(!world.packet(&["restart the cache"]).contains("daily"));
}

fn stocked() -> World {
    let world = World::new();
    world.json(&["retain", "The adds test in cargo was written first"]);
    world.learn_by_edit("first");
    world.observe("We decided that cargo adds overflow checks");
    world.observe("I prefer small commits");
    world
}

#[test]
fn think_puts_rules_then_lessons_first_and_heeds_the_intent() {
    let world = stocked();
    let kinds = |intent: &str| {
        let thought = world.json(&["think", "cargo adds", "--intent", intent]);
        thought["workspace"]["memories"]
            .as_array()
            .unwrap()
            .iter()
            .map(|memory| text_of(&memory["kind"]))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(kinds("skip"), "");
    assert_eq!(kinds("working_only"), "preference decision");
    assert_eq!(kinds("working_and_errors"), "preference lesson decision");
    assert!(kinds("full").starts_with("preference lesson") && kinds("full").contains("note"));
    assert_eq!(world.packet(&["make the logo blue"]).matches("\n- ").count(), 1);
}

#[test]
fn think_never_exceeds_its_budget() {
    let world = stocked();
    world.json(&["retain", &"cargo adds 数据库迁移 ".repeat(40)]);
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..30 {
        let (budget, profile) = (random.u64(0..400), ["claude", "codex", "opencode", "generic"][random.usize(..4)]);
        let thought =
            world.json(&["think", "cargo adds", "--budget-tokens", &budget.to_string(), "--provider-profile", profile]);
        assert!(
            thought["workspace"]["context_stats"]["packet_tokens_estimated"].as_u64().unwrap() <= budget,
            "{budget} {thought}"
        );
    }
}

#[test]
fn think_repeats_nothing_of_the_baseline_and_claims_a_saving_only_against_one() {
    let world = stocked();
    let stats = &world.json(&["think", "cargo adds"])["workspace"]["context_stats"];
    assert_eq!(
        (&stats["estimated_context_savings_percent"], &stats["savings_confidence"]),
        (&json!(null), &json!("unavailable"))
    );

    let baseline = format!("# Notes\n- I prefer\n  small commits.\n{}", "More text. ".repeat(200));
    let workspace = &world.json(&["think", "cargo adds", "--baseline-text", &baseline])["workspace"];
    assert!(!text_of(&workspace["context_packet"]).contains("small commits"));
    assert!(workspace["context_stats"]["estimated_context_savings_percent"].as_f64().unwrap() > 50.0);
    assert_says(
        world.json(&["trace", &text_of(&workspace["id"])]),
        &["the baseline text already holds it", "it shares telling words", "a + b"],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn reading_works_where_the_store_is_read_only() {
    use crate::support::{ENGRAM, run};

    let world = stocked();
    let read = |arguments: &[&str]| run(world.read_only(ENGRAM).args(arguments), b"");
    for has_log in [true, false] {
        assert_eq!(world.store().with_extension("sqlite3-wal").exists(), has_log);
        for command in [&["search", "adds"][..], &["lessons"], &["think", "cargo adds"], &["onboard"]] {
            assert_says(read(command).json(), &["a + b"]);
        }
        assert_says(read(&["retain", "x y z"]), &["read-only", "[exit 1]"]);
        // Any other SQLite client removes the log when it closes.
        world.events();
    }
}
