//! Importing notes.

use std::fs;

use serde_json::json;

use super::{BAD_FLAG, savings};
use crate::support::{self, ENGRAM, World};

const NOTES: &str = "# Deploys\n\n- Staging needs the VPN.\n  Ask in the ops channel.\n- Releases go out on Tuesday.\n\n\
    ## Café\n\nSeed the database first:\n\n```sh\n# as the app user\nmake seed\n```\n\n<private>\nMy salary.\n\nMy address.\n</private>\n\
    <!-- engram:begin -->\nCall the tools of Engram.\n<!-- engram:end -->\n";

fn contents(world: &World, listing: &str) -> Vec<String> {
    let mut contents: Vec<String> =
        world.listed(listing).iter().map(|note| note["content"].as_str().unwrap().into()).collect();
    contents.sort();
    contents
}

#[test]
fn markdown_waits_in_the_inbox_however_it_was_saved() {
    let world = World::new();
    world.file("notes/team.md", NOTES);
    insta::assert_snapshot!("import_notes", world.shown(&["import", "notes", "--apply"]));
    let expected = [
        "Café: Seed the database first: # as the app user make seed",
        "Deploys: Releases go out on Tuesday.",
        "Deploys: Staging needs the VPN. Ask in the ops channel.",
    ];
    assert_eq!(contents(&world, "inbox"), expected);
    assert_eq!(world.session("s").prompt("Does staging need the VPN for deploys?"), "");
    for saved in savings(NOTES) {
        fs::write(world.project.join("COPY.MD"), saved).unwrap();
        assert_eq!(
            world.json(&["import", "COPY.MD", "--apply"])["notes"],
            json!({"active": 0, "inbox": 0, "duplicates": 3})
        );
    }
    assert_eq!(world.json(&["import", "notes", "--apply", "--trusted"])["notes"]["active"], 3);
    assert!(world.listed("inbox").is_empty());
    world.assert_sound();
}

#[test]
fn the_agents_own_memory_files_are_found() {
    let world = World::new();
    let slug = world.project.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let memory = world.home.join(".claude/projects").join(slug).join("memory");
    support::write(&memory.join("MEMORY.md"), "- [Ports](ports.md) — which port\n");
    let fact = "---\nname: ports\ndescription: which port\nmetadata:\n  type: project\n---\nThe API is on 8080.\n\n**Why:** 80 is taken.\n";
    support::write(&memory.join("ports.md"), fact);
    support::write(&world.home.join(".codex/memories/MEMORY.md"), "- The user reviews small diffs.\n");
    world.json(&["import", "--apply"]);
    assert_eq!(contents(&world, "inbox"), ["The API is on 8080. **Why:** 80 is taken."]);
    world.json(&["import", "--all", "--apply"]);
    assert_eq!(world.number("SELECT count(*) FROM memories WHERE scope = 1 AND content LIKE '%small diffs%'"), 1);
}

#[test]
fn what_memories_writes_comes_back_with_its_kinds_and_cues() {
    let (source, target) = (World::new(), World::new());
    source.learn_flag_lesson();
    source.json(&["observe", "From now on, never use npm in this repo."]);
    source.json(&["retain", "Staging needs the VPN", "--tags", "file:deploy.sh"]);
    let lines = source.engram(&["memories", "--format", "jsonl"]).stdout;
    target.file("all.jsonl", &lines);
    assert_eq!(target.json(&["import", "all.jsonl", "--apply", "--trusted"])["notes"]["active"], 3);
    assert_eq!(contents(&target, "memories"), contents(&source, "memories"));
    assert!(target.session("a").about_to_run("npm install").contains("never use npm"));
    assert!(target.session("b").fails("cargo build --fast", BAD_FLAG).contains("--release"));
    for saved in savings(&lines) {
        fs::write(source.project.join("own.jsonl"), saved).unwrap();
        assert_eq!(source.json(&["import", "own.jsonl", "--apply"])["notes"]["duplicates"], 3);
    }
}

#[test]
fn a_broken_file_is_refused_by_name_and_line_and_nothing_is_applied() {
    let world = World::new();
    world.file("notes/a.md", "- A note that is fine.\n");
    let mut refusals = String::new();
    for (name, content) in [
        ("notes/b.jsonl", &b"{\"content\": \"fine\"}\n\n{\"text\": \"no content\"}\n"[..]),
        ("notes/b.md", b"- One\n<<<<<<< HEAD\n- Two\n=======\n- Three\n>>>>>>> topic\n"),
        ("notes/c.md", b"- One\n- Caf\xe9\n"),
    ] {
        fs::write(world.project.join(name), content).unwrap();
        refusals += &world.shown(&["import", "notes", "--apply"]);
        fs::remove_file(world.project.join(name)).unwrap();
    }
    refusals += &world.shown(&["import", "missing.md"]);
    let by_agent = support::run(
        world.command(ENGRAM).env("CLAUDECODE", "1").args(["import", "notes", "--apply", "--trusted"]),
        b"",
    );
    insta::assert_snapshot!("import_refusals", format!("{refusals}{by_agent}"));
    assert!(!world.store().exists());
}
