//! A problem that recurs with no clear remedy, which the agent is asked to word.

use serde_json::json;

use super::waiting;
use crate::support::{World, assert_says};

const ERROR: &str = "Error: the schema cache for shop is corrupt";
const REMEDY: &str = "Empty the cache table first, since a stale row blocks the seed";

/// The remedy is a script that Engram cannot see into. Returns what the agent is told on the way.
fn overcome(world: &World, id: &str) -> String {
    let session = world.session(id);
    session.start();
    session.fails("make seed", ERROR)
        + &session.passes("python3 -c 'import shop; shop.mend()'", "")
        + &session.passes("make seed", "seeded")
}

fn asked_id(world: &World) -> String {
    assert!(!overcome(world, "first").contains("engram_remember"));
    let told = overcome(world, "second");
    assert_says(&told, &["engram_remember", "make seed"]);
    told.split([' ', '.', ',']).find(|word| word.starts_with("prb_")).unwrap().to_owned()
}

#[test]
fn the_agent_is_asked_twice_at_most_and_nothing_is_told_if_it_does_not_answer() {
    let world = World::new();
    asked_id(&world);
    assert_says(overcome(&world, "third"), &["engram_remember"]);
    assert_eq!(overcome(&world, "yet again"), "");
    assert!(world.session("fourth").start().is_empty() && world.lessons().is_empty() && waiting(&world).is_empty());
}

#[test]
fn its_wording_reaches_later_sessions_and_cannot_be_replaced() {
    let world = World::new();
    let id = asked_id(&world);
    let mut agent = world.mcp();
    assert_eq!(agent.call("remember", json!({"text": REMEDY, "problem_id": id}))["state"], "active");
    assert_eq!(agent.call("remember", json!({"text": "Do something else", "problem_id": id}))["state"], "raw");
    world.json(&["relearn"]);
    assert_says(world.session("third").start(), &[REMEDY, "les_"]);
    assert_says(world.session("fourth").fails("make seed", ERROR), &[REMEDY]);
}

#[test]
fn a_risky_wording_or_a_made_up_id_waits() {
    let world = World::new();
    let id = asked_id(&world);
    for (text, id) in [(REMEDY, "prb_000001T3"), ("Seed with sudo, since the cache is root's", &id)] {
        assert_eq!(world.mcp().call("remember", json!({"text": text, "problem_id": id}))["state"], "raw");
    }
    assert_eq!(waiting(&world).len(), 2);
    assert_eq!(world.session("third").start(), "");
}

#[test]
fn a_wording_that_fails_the_check_is_refused_with_its_reason_and_may_be_tried_again() {
    let world = World::new();
    let (id, mut agent) = (asked_id(&world), world.mcp());
    let refused =
        agent.try_call("remember", json!({"text": "Run `make flush-cache` before the seed", "problem_id": id}));
    assert_says(refused, &["neither run nor printed"]);
    assert_eq!(agent.call("remember", json!({"text": REMEDY, "problem_id": id}))["state"], "active");
}

#[test]
fn the_user_is_shown_a_lesson_that_is_kept() {
    let world = World::new();
    world.session("s").fails("npm run lint --fast", "error: unknown option '--fast'");
    let pass = json!({
        "hook_event_name": "PostToolUse", "session_id": "s", "cwd": world.project, "tool_name": "Bash",
        "tool_input": {"command": "npm run lint"}, "tool_response": {"stdout": ""},
    });
    let reply = world.hook("claude-code", &pass).json();
    assert_says(&reply["systemMessage"], &["kept a lesson", "--fast", "engram forget les_"]);
    assert!(reply.get("hookSpecificOutput").is_none());
}

#[test]
fn a_reported_way_to_run_a_command_is_told_ahead_without_what_the_user_turned_down() {
    let world = World::new();
    let mut agent = world.mcp();
    let session_id = agent.call("start", json!({"goal": "Clean up the cart"}))["session_id"].clone();
    for (kind, content) in [
        ("command_failed", "`make test` starts a watcher and hangs"),
        ("approach_rejected", "Piping yes into it, which still hung"),
        ("approach_rejected", "Adding lodash: the user does not want it"),
    ] {
        agent.call(
            "record",
            json!({"session_id": session_id, "kind": kind, "content": content, "commands": ["make test"]}),
        );
    }
    let finish = json!({"session_id": session_id, "outcome": "Use `make test-ci`, which exits", "success": true});
    assert_eq!(agent.call("finish", finish)["lesson"]["wrong_approach"], "Piping yes into it, which still hung");
    let later = world.session("later");
    assert_says(later.start() + &later.about_to_run("make test"), &["make test-ci"]);
}
