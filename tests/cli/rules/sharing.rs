//! Rules that are marked as the project's, through `sync` and packs.

use std::fs;

use serde_json::json;

use super::{active, enforcing, is_denied, remember, waiting};
use crate::support::{ENGRAM, World, assert_says, run};

const FOLDER: &str = ".engram/rules";

/// Stands for a push and a pull. Returns the names of the files.
fn carry(from: &World, to: &World) -> Vec<String> {
    from.json(&["sync"]);
    let mut names = Vec::new();
    for file in fs::read_dir(from.project.join(FOLDER)).unwrap().map(Result::unwrap) {
        let name = format!("{FOLDER}/{}", file.file_name().to_str().unwrap());
        to.file(&name, &fs::read_to_string(file.path()).unwrap());
        names.push(name);
    }
    to.json(&["sync"]);
    names
}

fn approve_first(world: &World) {
    world.json(&["inbox", "approve", world.json(&["inbox"])["items"][0]["id"].as_str().unwrap()]);
}

#[test]
fn only_marked_rules_travel_and_each_wording_needs_approval() {
    let (mine, theirs) = (World::new(), enforcing());
    remember(&mine, "Answer in German");
    let id = mine.json(&["remember", "Never start the server", "--command", "make serve", "--share"])["id"].clone();
    let id = id.as_str().unwrap();
    assert_eq!(carry(&mine, &theirs).len(), 1);
    assert_eq!(waiting(&theirs), ["Never start the server"]);
    assert!(!is_denied(&theirs, "make serve"));
    approve_first(&theirs);
    assert!(is_denied(&theirs, "make serve"));
    for world in [&mine, &theirs] {
        assert_eq!(world.json(&["sync"])["changes"], json!([]));
    }

    mine.json(&["memory", id, "edit", "Never use yarn"]);
    assert_eq!(carry(&mine, &theirs).len(), 1);
    assert_eq!((active(&theirs), waiting(&theirs)), (vec![], vec!["Never use yarn".to_owned()]));
    approve_first(&theirs);
    assert!(is_denied(&theirs, "yarn") && !is_denied(&theirs, "make serve"));

    mine.json(&["rules", "unshare", id]);
    carry(&mine, &theirs);
    mine.json(&["sync"]);
    assert_eq!((active(&mine).len(), active(&theirs).len()), (2, 0));
}

#[test]
fn ones_own_rule_is_back_in_use_when_its_file_is() {
    for (old, new) in [("yarn", "pnpm"), ("engram-rule: 1\n", "engram-rule: 1\ndeleted: true\n")] {
        let world = enforcing();
        let id = remember(&world, "Never use yarn");
        world.json(&["rules", "share", &id]);
        world.json(&["memory", &id, "pin"]);
        let file = carry(&world, &world).remove(0);
        let on_main = fs::read_to_string(world.project.join(&file)).unwrap();
        for _ in 0..2 {
            world.file(&file, &on_main.replace(old, new));
            world.json(&["sync"]);
            assert!(active(&world).is_empty());
            world.file(&file, &on_main);
            world.json(&["sync"]);
            let rule = &world.json(&["rules"])["rules"][0];
            assert_eq!((&rule["evidence"], &rule["pinned"]), (&json!("user_stated"), &json!(true)));
            assert!(is_denied(&world, "yarn") && !is_denied(&world, "pnpm i"));
        }
    }
}

#[test]
fn an_agent_cannot_lift_an_enforced_rule_through_its_file() {
    let world = enforcing();
    world.json(&["rules", "share", &remember(&world, "Never use yarn")]);
    let file = carry(&world, &world).remove(0);
    world.file(&file, "---\nengram-rule: 1\ndeleted: true\n---\n");
    assert_says(run(world.command(ENGRAM).env("CLAUDECODE", "1").arg("sync"), b""), &["an agent cannot", "[exit 1]"]);
    assert!(is_denied(&world, "yarn"));
}

#[test]
fn a_broken_rule_file_is_refused_by_name_and_nothing_is_applied() {
    let world = World::new();
    world.file(".engram/rules/a.md", "---\nengram-rule: 1\n---\nNever use yarn\n");
    for text in [
        "Never use npm", "---\nengram-rule: 2\n---\nx", "---\nengram-rule: 1\n---\n",
        "---\nengram-rule: 1\n---\n<<<<<<< HEAD",
    ] {
        world.file(".engram/rules/b.md", text);
        assert_says(world.engram(&["sync"]), &["b.md", "[exit 1]"]);
    }
    assert!(waiting(&world).is_empty());
}

#[test]
fn a_pack_carries_them_and_a_risky_one_waits_even_when_trusted() {
    let (mine, theirs) = (World::new(), World::new());
    remember(&mine, "Answer in German");
    for rule in ["Never use sudo", "Always commit with --no-verify"] {
        mine.json(&["remember", rule, "--share"]);
    }
    theirs.file("pack.json", &mine.json(&["lessons", "export"]).to_string());
    theirs.json(&["lessons", "import", "pack.json"]);
    assert_eq!(waiting(&theirs).len(), 2);
    theirs.json(&["lessons", "import", "pack.json", "--trusted"]);
    assert_eq!(active(&theirs), ["Never use sudo"]);
    assert_eq!(waiting(&theirs), ["Always commit with --no-verify"]);
}
