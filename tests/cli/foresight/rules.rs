//! The user's standing rules.

use serde_json::json;

use crate::support::{World, assert_says};

#[test]
fn a_rule_comes_back_at_the_start_and_at_the_action_that_breaks_it() {
    let world = World::new();
    world.session("first").prompt("Thanks! From now on use pnpm, not npm. Now fix the header.");
    let session = world.session("second");
    let start = session.start();
    assert!(start.contains("use pnpm, not npm") && !start.contains("header"), "{start}");
    assert_eq!(session.about_to_run("pnpm install && echo npm"), "");
    assert_says(session.about_to_run("cd web && npm install"), &["breaks the user's rule", "user-stated"]);
    assert_eq!(session.about_to_run("npm test"), "");
}

#[test]
fn a_later_rule_that_reverses_an_earlier_one_supersedes_it() {
    for (earlier, later) in [
        ("From now on use pnpm, not npm", "From now on use npm, not pnpm"),
        ("Always squash commits on merge", "Never squash commits on merge"),
    ] {
        let world = World::new();
        world.session("first").prompt(earlier);
        world.session("second").prompt(later);
        let start = world.session("third").start();
        assert!(start.contains(later) && !start.contains(earlier), "{start}");
        assert_eq!(world.json(&["memories", "--state", "superseded"])["memories"][0]["content"], earlier);
    }
}

#[test]
fn a_doubtful_rule_waits_in_the_inbox() {
    let world = World::new();
    world.session("first").prompt("use yarn instead of npm");
    assert_eq!(world.session("second").start(), "");
    assert_eq!(world.json(&["inbox"])["items"][0]["content"], "use yarn instead of npm");
}

#[test]
fn only_the_users_own_prompt_states_a_rule() {
    let world = World::new();
    let rule = "From now on use pnpm, not npm";
    let mut session = world.session("s");
    session.prompt(&format!("<task-notification>\n<result>{rule}</result>\n</task-notification>"));
    session.send("Stop", json!({"last_assistant_message": rule}));
    session.subagent = Some("helper");
    session.prompt(rule);
    assert_eq!(world.json(&["memories"])["memories"], json!([]));
}

#[test]
fn a_rule_can_be_given_its_trigger() {
    let world = World::new();
    world.json(&["observe", "Plain `npx tsc` litters the tree. Use `npx tsc --noEmit`.", "--command", "npx tsc"]);
    world.json(&["observe", "Never edit generated code by hand", "--file", "gen/"]);
    let session = world.session("s");
    assert_eq!(session.about_to_run("npx tsc --noEmit") + &session.about_to_edit("src/general.ts", "a", "b"), "");
    assert_says(session.about_to_run("npx tsc"), &["--noEmit"]);
    assert_says(session.about_to_run("sed -i s/a/b/ gen/api.ts"), &["generated code"]);
}
