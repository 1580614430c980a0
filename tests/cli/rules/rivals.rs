//! What one rule does to another: nothing, unless it plainly reverses it or the user says so.

use serde_json::{Value, json};

use super::{active, enforcing, is_denied, remember, waiting};
use crate::support::{World, assert_says};

fn question(world: &World) -> String {
    world.json(&["inbox"])["items"][0]["id"].as_str().unwrap().to_owned()
}

/// What Claude Code shows its user after a prompt.
fn notice(world: &World, id: &str, prompt: &str) -> String {
    let payload =
        json!({"hook_event_name": "UserPromptSubmit", "session_id": id, "cwd": world.project, "prompt": prompt});
    let reply: Value = serde_json::from_str(&world.hook("claude-code", &payload).stdout).unwrap_or_default();
    reply["systemMessage"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn no_rule_ends_a_different_one_in_either_order_or_in_upkeep() {
    let world = World::new();
    let pairs = include_str!("../../fixtures/rules/different.txt").lines().map(|line| line.split_once(" | ").unwrap());
    let pairs: Vec<[&str; 2]> = pairs.flat_map(|(one, other)| [[one, other], [other, one]]).collect();
    for (nth, pair) in pairs.iter().enumerate() {
        for text in pair {
            world.json(&["remember", text, "--scope", &format!("pair{nth}")]);
        }
    }
    world.json(&["sleep"]);
    let is_in_use = |text: &str, nth: usize| {
        let sql =
            "SELECT count(*) FROM memories JOIN scopes ON scopes.id = scope WHERE live AND content = ? AND name = ?";
        world.sql().query_row(sql, (text, format!("pair{nth}")), |row| row.get(0)) == Ok(1)
    };
    let lost: Vec<_> =
        pairs.iter().enumerate().filter(|(nth, pair)| !pair.iter().all(|it| is_in_use(it, *nth))).collect();
    assert!(lost.is_empty(), "{lost:#?}");
}

#[test]
fn the_same_rule_in_another_frame_is_kept_once() {
    let world = World::new();
    let id = remember(&world, "Never use `npm`.");
    for text in
        ["NEVER use npm", "From now on, please don't use npm in this repo", "Stop using npm, because it is slow"]
    {
        assert_eq!(remember(&world, text), id, "{text}");
    }
}

#[test]
fn a_plain_reversal_ends_a_rule_says_so_and_is_undone_by_one_command() {
    for (earlier, later) in [
        ("From now on use pnpm, not npm", "From now on use npm instead of pnpm"),
        ("Always use pnpm, not npm", "Always use npm"),
        ("Always squash commits on merge", "Never squash commits on merge"),
        ("In the frontend, never use yarn", "In the frontend, always use yarn"),
    ] {
        let world = World::new();
        world.session("first").prompt(earlier);
        let shown = notice(&world, "second", later);
        assert_eq!((active(&world), waiting(&world)), (vec![later.to_owned()], vec![]));
        assert_says(&shown, &[earlier, later]);
        assert_eq!(world.json(&["rules"])["ended"][0]["content"], earlier);
        let undo = shown.split('`').find(|part| part.starts_with("engram restore")).unwrap();
        world.json(&undo.split(' ').skip(1).collect::<Vec<_>>());
        assert_eq!(active(&world), [earlier]);
        assert_eq!(world.json(&["remember", later])["ended"][0]["content"], earlier);
    }
}

#[test]
fn no_other_kind_of_memory_ends_a_rule() {
    let world = World::new();
    remember(&world, "The staging API must never be called from tests");
    world.json(&["observe", "Actually the staging API is called from tests"]);
    world.json(&["observe", "The staging API is now called from the tests"]);
    assert!(active(&world).iter().any(|rule| rule.contains("never")));
}

#[test]
fn rules_that_may_conflict_both_hold_and_the_inbox_asks() {
    let (older, newer) = ("Never add comments", "Always add comments to public functions");
    let world = World::new();
    remember(&world, older);
    assert_says(&world.json(&["remember", newer])["questions"], &[older, newer]);
    let start = world.session("s").start();
    assert!(start.find(newer).unwrap() < start.find(older).unwrap(), "{start}");

    let id = question(&world);
    for (ruling, in_use) in [("reject", 2), ("approve", 1)] {
        world.json(&["inbox", ruling, &id]);
        assert_eq!((active(&world).len(), waiting(&world).len()), (in_use, 0));
        assert!(!world.session(ruling).start().contains("End the rule"));
        world.json(&["inbox", "undo", &id]);
        assert_eq!((active(&world).len(), waiting(&world).len()), (2, 1));
    }
    let newer = remember(&world, newer);
    assert_eq!(waiting(&world).len(), 1);
    world.json(&["forget", &newer]);
    assert_eq!((active(&world), waiting(&world)), (vec![older.to_owned()], vec![]));
    assert_eq!(world.json(&["integrity", "verify"])["ok"], true);
}

#[test]
fn purging_a_rule_takes_the_questions_that_quote_it() {
    let world = World::new();
    let id = remember(&world, "Answer in Klingon");
    remember(&world, "Answer in German");
    assert_eq!(waiting(&world).len(), 1);
    world.json(&["forget", &id, "--purge"]);
    assert_eq!(world.number("SELECT count(*) FROM memories WHERE content LIKE '%Klingon%'"), 0);
}

#[test]
fn two_choices_of_a_tool_never_stop_both_tools() {
    let world = enforcing();
    remember(&world, "Always use pnpm");
    remember(&world, "Always use npm");
    assert_eq!((active(&world).len(), waiting(&world).len()), (2, 1));
    assert!(!is_denied(&world, "npm install") && is_denied(&world, "pnpm install"));
}

#[test]
fn lifting_a_rule_ends_it_and_makes_no_new_one() {
    for (rule, words) in [
        ("Never push to main", "From now on you can push to main."),
        ("Never push to main", "From now on, pushing to main is ok."),
        ("Never use npm", "Forget the rule: never use npm"),
        ("Never use npm", "drop the \"never use npm\" rule"),
        ("Always run the linter", "You no longer need to always run the linter"),
        ("Always run the linter", "no need to run the linter any more"),
    ] {
        let world = World::new();
        let id = remember(&world, rule);
        assert_says(notice(&world, "s", words), &[rule, "engram restore"]);
        assert_eq!((active(&world), waiting(&world)), (vec![], vec![]), "{words}");
        world.json(&["restore", &id]);
        assert_eq!(world.json(&["remember", words])["state"], "archived");
        assert!(active(&world).is_empty());
    }
}

#[test]
fn leave_for_once_lifts_nothing_and_an_unclear_lifting_is_asked_about() {
    for (words, questions) in [
        ("you can push to main this time", 0),
        ("ok, you can push to main now", 0),
        ("from now on you may write tests in German", 0),
        ("CodeRabbit:\nFrom now on you can push to main.", 0),
        ("you can push to main again", 1),
        ("From now on you can push to main on Fridays", 1),
        ("forget the rule about main", 1),
    ] {
        let world = World::new();
        remember(&world, "Never push to main");
        world.session("s").prompt(words);
        assert_eq!(
            (active(&world), waiting(&world).len()),
            (vec!["Never push to main".to_owned()], questions),
            "{words}"
        );
        if questions > 0 {
            world.json(&["inbox", "approve", &question(&world)]);
            assert!(active(&world).is_empty());
        }
    }
}
