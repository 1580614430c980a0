//! What earlier releases wrote, as `scripts/keep_release.py` kept it, still opens whole.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{World, assert_says};

/// Each release's folder, with a fresh clone of the repository that it was used in.
fn releases() -> Vec<(PathBuf, World)> {
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/releases")).unwrap();
    let clone = || {
        let world = World::new();
        world.git(&world.project, "remote add origin https://example.com/acme/shop");
        // To a month after the fixtures' clock.
        world.wait_days(-365);
        world
    };
    let releases: Vec<_> = folders.map(|folder| (folder.unwrap().path(), clone())).collect();
    assert!(!releases.is_empty());
    releases
}

/// A later release may add keys. A fix is put into words when it is shown, and the first release repeated its proof there.
fn holds(now: &Value, then: &Value) -> bool {
    let with_proof =
        || json!(format!("{}: `{}`", now["fix"].as_str().unwrap_or(""), now["proof_tests"][0].as_str().unwrap_or("")));
    match (now, then) {
        (_, Value::Object(then)) if then.get("fix") == Some(&with_proof()) => {
            then.iter().all(|(key, then)| key == "fix" || holds(&now[key], then))
        }
        (_, Value::Object(then)) => then.iter().all(|(key, then)| holds(&now[key], then)),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

fn schema(world: &World) -> String {
    world.sql().query_row("SELECT group_concat(sql ORDER BY name) FROM sqlite_schema", [], |row| row.get(0)).unwrap()
}

#[test]
fn a_store_and_its_config_give_the_same_answers() {
    let fresh = World::new();
    fresh.json(&["init"]);
    for (kept, world) in releases() {
        fs::create_dir_all(world.store().parent().unwrap()).unwrap();
        fs::copy(kept.join("store.sqlite3"), world.store()).unwrap();
        fs::copy(kept.join("config.toml"), world.config_file()).unwrap();
        let answers: Value = serde_json::from_slice(&fs::read(kept.join("answers.json")).unwrap()).unwrap();
        for (command, then) in answers.as_object().unwrap() {
            let now = world.json(&command.split(' ').collect::<Vec<_>>());
            assert!(holds(&now, then), "`{command}` on {} now gives {now}", kept.display());
        }
        assert_eq!(schema(&world), schema(&fresh));
        assert_eq!(world.json(&["integrity", "verify"])["ok"], true);
        assert_eq!(world.json(&["config", "get", "budget.start"])["value"], 400);
        assert_says(world.session("new").start(), &["use pnpm", "数据库", "leave out `-Q`"]);
    }
}

#[test]
fn a_pack_and_lesson_files_bring_their_lessons() {
    for (kept, world) in releases() {
        world.json(&["lessons", "import", kept.join("pack.json").to_str().unwrap(), "--trusted"]);
        assert_eq!(world.lessons().len(), 3);
        assert_says(world.session("new").fails("make -Q lint", "make: unknown option '-Q'"), &["leave out `-Q`"]);
    }
    for (kept, world) in releases() {
        for file in fs::read_dir(kept.join("lessons")).unwrap().map(Result::unwrap) {
            let name = format!(".engram/lessons/{}", file.file_name().display());
            world.file(&name, &fs::read_to_string(file.path()).unwrap());
        }
        world.json(&["sync"]);
        assert_says(world.json(&["inbox"]), &["rounding = 1", "make lint", "batches of 500"]);
    }
}

#[test]
fn a_stores_cards_answer_their_errors_before_and_after_it_is_relearned() {
    for (kept, world) in releases() {
        fs::create_dir_all(world.store().parent().unwrap()).unwrap();
        fs::copy(kept.join("store.sqlite3"), world.store()).unwrap();
        let ids = || world.lessons().iter().map(|lesson| lesson["id"].to_string()).collect::<BTreeSet<_>>();
        let before = ids();
        for round in ["before", "after"] {
            let session = world.session(round);
            assert_says(session.fails("make -Q lint", "make: unknown option '-Q'"), &["leave out `-Q`"]);
            assert_says(session.fails("pytest -q", "E   NameError: name 'rounding' is not defined"), &["rounding = 1"]);
            world.json(&["relearn"]);
            assert_eq!(ids(), before);
        }
    }
}

#[test]
fn a_rule_file_and_a_promoted_section_are_still_understood() {
    let with_rules: Vec<_> = releases().into_iter().filter(|(kept, _)| kept.join("rules").exists()).collect();
    assert!(!with_rules.is_empty());
    for (kept, world) in with_rules {
        for file in fs::read_dir(kept.join("rules")).unwrap().map(Result::unwrap) {
            let name = format!(".engram/rules/{}", file.file_name().display());
            world.file(&name, &fs::read_to_string(file.path()).unwrap());
        }
        world.json(&["sync"]);
        assert_says(world.json(&["inbox"]), &["use pnpm, not npm"]);
    }
    for (kept, world) in releases().into_iter().filter(|(kept, _)| kept.join("promoted.md").exists()) {
        fs::create_dir_all(world.store().parent().unwrap()).unwrap();
        fs::copy(kept.join("store.sqlite3"), world.store()).unwrap();
        let promoted = fs::read_to_string(kept.join("promoted.md")).unwrap();
        let now = || fs::read_to_string(world.project.join("AGENTS.md")).unwrap();
        world.file("AGENTS.md", &promoted);
        world.json(&["promote", "--update", "--apply"]);
        assert_eq!(now(), promoted);

        world.json(&["forget", world.json(&["rules"])["rules"][0]["id"].as_str().unwrap()]);
        world.json(&["promote", "--update", "--apply"]);
        assert!(now().contains("The user's own text.") && !now().contains("pnpm"), "{}", now());
    }
}
