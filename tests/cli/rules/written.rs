//! Rules and the project's instruction files.

use serde_json::json;

use super::{enforcing, is_denied, remember, waiting};
use crate::support::{World, assert_says};

const FILE: &str = "# Rules\n\n- Never run `git stash drop`.\n- Never use `npm`; use `pnpm`.\n- Be brief.\n\n\
    ## Don't\n\n- Use yarn\n";

fn start_of(world: &World, agent: &str, id: &str) -> String {
    world.hook(agent, &json!({"hook_event_name": "SessionStart", "session_id": id, "cwd": world.project})).stdout
}

#[test]
fn written_bans_are_offered_once_and_raised_after_approval() {
    let world = enforcing();
    world.file("CLAUDE.md", FILE);
    assert!(!is_denied(&world, "git stash drop"));
    let stop = json!({"hook_event_name": "Stop", "session_id": "guarded", "cwd": world.project});
    assert_says(world.hook("claude-code", &stop).stdout, &["2 bans in CLAUDE.md", "engram inbox"]);
    assert_eq!(waiting(&world), ["Never use `npm`; use `pnpm`.", "Never run `git stash drop`."]);
    let items = world.json(&["inbox"])["items"].clone();
    world.json(&["inbox", "reject", items[0]["id"].as_str().unwrap()]);
    world.json(&["inbox", "approve", items[1]["id"].as_str().unwrap()]);
    world.file("CLAUDE.md", &format!("{FILE}\nMore.\n"));
    assert!(is_denied(&world, "git stash drop") && !is_denied(&world, "npm test"));
    assert!(waiting(&world).is_empty());
}

#[test]
fn trusting_the_file_approves_its_bans() {
    let world = enforcing();
    world.file("AGENTS.md", FILE);
    world.json(&["import"]);
    assert!(waiting(&world).is_empty());
    world.json(&["import", "--apply"]);
    assert_eq!(waiting(&world).len(), 2);
    world.json(&["import", "AGENTS.md", "--apply", "--trusted"]);
    assert!(is_denied(&world, "npm test"));
    assert_eq!(world.session("s").prompt("Is it safe to git stash drop?"), "");
}

#[test]
fn what_the_agents_own_file_says_is_not_told_again() {
    let world = World::new();
    world.file("CLAUDE.md", FILE);
    for rule in ["be brief", "From now on use pnpm, not npm", "Be brief in reviews"] {
        remember(&world, rule);
    }
    let start = start_of(&world, "claude-code", "a");
    assert!(start.contains("in reviews") && start.matches("Rule:").count() == 1, "{start}");
    assert_says(start_of(&world, "codex", "b"), &["be brief", "use pnpm", "in reviews"]);
}

#[test]
fn a_ban_that_leaves_the_file_is_lifted_unless_it_is_enforced() {
    let world = World::new();
    world.file("CLAUDE.md", FILE);
    world.json(&["import", "CLAUDE.md", "--apply", "--trusted"]);
    world.file("CLAUDE.md", "# Rules\n");
    assert_eq!(world.session("s").start() + &world.session("s").about_to_run("git stash drop"), "");
    assert_eq!(world.json(&["rules"])["rules"][0]["withdrawn"], true);
    world.json(&["config", "set", "policy", "enforce"]);
    assert!(is_denied(&world, "git stash drop"));
}
