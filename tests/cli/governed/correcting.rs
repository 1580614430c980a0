//! Rulings and their undoing, edits, and what the audit trail says of them.

use serde_json::{Value, json};

use crate::support::{World, assert_says};

fn id(memory: &Value) -> String {
    memory["id"].as_str().unwrap().to_owned()
}

fn claim(world: &World, text: &str) -> String {
    id(&world.json(&["observe", text, "--kind", "assistant"])["memories"][0])
}

fn state(world: &World, id: &str) -> Value {
    world.json(&["memory", id])["state"].clone()
}

#[test]
fn the_newer_claim_wins_in_whatever_order_they_are_approved() {
    for approvals in [&[&[1, 0][..]][..], &[&[0, 1]], &[&[1], &[0]], &[&[]]] {
        let world = World::new();
        let ids = [
            "We decided that the staging API gateway listens on port 8080.",
            "We decided that the staging API gateway listens on port 9090.",
        ]
        .map(|text| claim(&world, text));
        for approval in approvals {
            let named: Vec<&str> = approval.iter().map(|at: &usize| ids[*at].as_str()).collect();
            world.json(&[&["inbox", "approve"][..], if named.is_empty() { &["--all"] } else { &named[..] }].concat());
        }
        assert_eq!(ids.map(|id| state(&world, &id)), ["superseded", "active"], "{approvals:?}");
    }
}

#[test]
fn each_ruling_can_be_undone_with_what_it_displaced() {
    let world = World::new();
    let older = claim(&world, "We decided that the staging API gateway listens on port 8080.");
    world.json(&["inbox", "approve", &older]);
    let newer = claim(&world, "We decided that the staging API gateway listens on port 9090.");
    let waiting = world.json(&["inbox"]);
    for ruling in ["approve", "reject", "archive"] {
        assert_says(world.engram(&["inbox", ruling, &newer, "--format", "table"]).stdout, &["engram inbox undo mem_"]);
        assert_eq!(state(&world, &older) == "superseded", ruling == "approve");
        world.json(&["inbox", "undo", &newer]);
        assert_eq!((world.json(&["inbox"]), state(&world, &older)), (waiting.clone(), json!("active")));
    }
    assert_says(world.engram(&["inbox", "undo", &newer]).stderr, &["no ruling to undo"]);
    assert_says(world.engram(&["inbox", "approve"]).stderr, &["an id or --all"]);
}

#[test]
fn the_trail_names_who_acted_and_how_and_keeps_both_texts() {
    let world = World::new();
    world.session("first").prompt("From now on, always use pnpm instead of yarn.");
    let rule = id(&world.json(&["rules"])["rules"][0]);
    world.server().call(&format!("PATCH /v1/memories/{rule}"), &json!({"action": "edit", "text": "Always use bun"}));
    let mut mcp = world.mcp();
    mcp.call("feedback", json!({"memory_id": rule, "signal": "harmful", "actor": "user"}));

    let trail = world.json(&["audit"])["audit"].clone();
    let who = |at: usize| json!([trail[at]["actor"], trail[at]["channel"], trail[at]["via"], trail[at]["signed_as"]]);
    assert_eq!(who(2), json!(["user", "hook", "claude-code", null]));
    assert_eq!(who(1), json!(["http", "http", null, null]));
    assert_ne!(trail[0]["actor"], "user");
    assert_eq!((&trail[0]["channel"], &trail[0]["signed_as"]), (&json!("mcp"), &json!("user")));
    assert_says(&trail[1]["text_before"], &["always use pnpm"]);
    assert_eq!(trail[1]["text_after"], "Always use bun");

    world.json(&["forget", &rule, "--purge"]);
    assert!(!world.json(&["audit"]).to_string().contains("pnpm"));
}

#[test]
fn a_corrected_lesson_is_not_called_proven() {
    let world = World::new();
    world.learn_by_edit("first");
    let lesson = world.json(&["memory", &id(&world.lesson()), "edit", "Add, and do not multiply"]);
    assert_eq!((&lesson["evidence"], &lesson["lesson"]["proof_tests"]), (&json!("user_stated"), &json!([])));
    for shown in [
        world.json(&["lessons"]),
        world.json(&["search", "adds"]),
        world.json(&["think", "cargo test fails", "--file", "src/lib.rs"]),
    ] {
        assert_says(&shown, &["Add, and do not multiply"]);
        assert!(!shown.to_string().contains("proven") && !shown.to_string().contains("Proof"), "{shown}");
    }
}

#[test]
fn a_change_of_kind_brings_or_removes_triggers() {
    let world = World::new();
    world.json(&["retain", "Never run `git stash drop`"]);
    let memory = id(&world.json(&["memories"])["memories"][0]);
    world.json(&["memory", &memory, "edit", "--kind", "preference"]);
    assert_says(world.session("first").about_to_run("git stash drop"), &["Never run"]);
    world.json(&["memory", &memory, "edit", "--kind", "note"]);
    assert_eq!(world.session("second").about_to_run("git stash drop"), "");
    assert_says(world.engram(&["memory", &memory, "edit", "--kind", "lesson"]).stderr, &["only a failure makes"]);
}

#[test]
fn search_finds_part_of_a_word_after_the_whole_word() {
    let world = World::new();
    for text in ["tsc reports TS2345 for the cart", "The total is undefined on refunds", "Use #undef before the macro"]
    {
        world.json(&["retain", text]);
    }
    let found = |query: &str| -> Vec<String> {
        let results = world.json(&["search", query])["results"].clone();
        results.as_array().unwrap().iter().map(|it| it["content"].as_str().unwrap()[..3].to_owned()).collect()
    };
    assert_eq!([found("TS23"), found("2345"), found("undef")], [vec!["tsc"], vec!["tsc"], vec!["Use", "The"]]);
}

#[test]
fn fragility_blames_the_projects_own_frame_and_leads_to_its_failures() {
    let world = World::new();
    let traceback = |library: &str, error: &str| {
        format!(
            "Traceback (most recent call last):\n  File \"{}/shop/settings.py\", line 4, in <module>\n    load()\n  \
             File \"{library}\", line 679, in __getitem__\n{error}",
            world.project.display()
        )
    };
    let session = world.session("first");
    session.fails("python3 manage.py check", &traceback("<frozen os>", "KeyError: 'DATABASE_URL'"));
    session.fails("python3 manage.py shell", &traceback(".venv/lib/yaml/parser.py", "ValueError: bad indent"));

    let files = world.json(&["fragility"])["files"].clone();
    assert_eq!(json!([files[0]["file"], files[0]["failures"], files[1]]), json!(["shop/settings.py", 2, null]));
    assert_says(world.json(&["why", "--file", "shop/settings.py"]), &["DATABASE_URL", "bad indent"]);
    assert_eq!(world.json(&["why", "--file", "tings.py"])["failures"], json!([]));
}

#[test]
fn fragility_joins_a_path_from_inside_a_package_to_the_one_file_that_it_can_mean() {
    let world = World::new();
    for (file, warning) in [
        ("src/cart.ts", "Warning: totals are rounded twice."),
        ("web/src/cart.ts", "Warning: coupons expire at midnight."),
        ("src/index.ts", "Warning: the order of imports matters."),
        ("web/src/index.ts", "Warning: hydration runs before the polyfills."),
        ("api/src/index.ts", "Warning: this opens a database pool."),
    ] {
        world.json(&["observe", warning, "--file", file]);
    }
    let found = world.json(&["fragility"])["files"].clone();
    let files: Vec<_> = found.as_array().unwrap().iter().map(|entry| entry["file"].as_str().unwrap()).collect();
    assert_eq!((files[0], files.len()), ("web/src/cart.ts", 4));
}
