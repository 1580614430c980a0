//! The user's rules and corrections, from the prompt to the call that breaks one.

mod headless;
mod hearing;
mod keeping;
mod many;
mod problems;
mod promoting;
mod refusals;
mod rivals;
mod sharing;
mod shortlist;
mod wording;
mod written;

use serde_json::Value;

use crate::support::World;

fn contents(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item["content"].as_str().unwrap().to_owned()).collect()
}

fn active(world: &World) -> Vec<String> {
    contents(&world.json(&["rules"])["rules"])
}

fn waiting(world: &World) -> Vec<String> {
    contents(&world.json(&["memories", "--state", "raw", "--limit", "100"])["memories"])
}

fn enforcing() -> World {
    let world = World::new();
    world.json(&["config", "set", "policy", "enforce"]);
    world
}

/// Returns the rule's id.
fn remember(world: &World, text: &str) -> String {
    world.json(&["remember", text])["id"].as_str().unwrap().to_owned()
}

fn is_denied(world: &World, command: &str) -> bool {
    let session = world.session("guarded");
    session.start();
    session.about_to_run(command).starts_with("DENIED")
}
