//! Rules that are stated outright: listing, editing, the budget, and who may lift one.

use serde_json::json;

use super::{active, enforcing, is_denied, remember, waiting};
use crate::support::{ENGRAM, World, assert_says, run};

#[test]
fn a_rule_is_kept_as_typed_and_listed_with_its_triggers() {
    let world = World::new();
    let texts =
        ["We decided on tabs. Why? Nobody knows.", "Antworte auf Deutsch", "Never push to main; use `gh pr create`"];
    for text in texts {
        remember(&world, text);
    }
    assert_says(world.session("s").start(), &texts);
    let rules = world.json(&["rules"])["rules"].clone();
    assert_eq!((&rules[0]["triggers"], &rules[0]["denies"]), (&json!(["`git push` to main"]), &json!(true)));
    assert_eq!((&rules[1]["triggers"], &rules[1]["kind"]), (&json!([]), &json!("preference")));
}

#[test]
fn a_correction_is_briefed_like_a_rule() {
    let world = World::new();
    world.json(&["observe", "Actually the API listens on port 9090"]);
    world.json(&["observe", "no, we don't mock the db here"]);
    assert_says(world.session("s").start(), &["port 9090", "mock the db"]);
}

#[test]
fn a_ban_on_a_branch_follows_the_branch_that_is_checked_out() {
    let world = enforcing();
    remember(&world, "Never commit or push to main");
    world.git(&world.project, "checkout -q -B main");
    assert!(is_denied(&world, "git push") && is_denied(&world, "git add a && git commit -m fix"));
    world.git(&world.project, "checkout -q -b topic");
    assert!(!is_denied(&world, "git push") && is_denied(&world, "git push origin HEAD:main"));
}

#[test]
fn each_kind_of_trigger_is_found_through_the_hook() {
    let world = enforcing();
    for (rule, command) in [
        ("Use uv, not pip", "python3 -m pip install rich"),
        ("Never use --no-verify", "git commit -n -m fix"),
        ("Never run docker compose down", "docker-compose down"),
        ("Always run pytest with -x", "uv run pytest"),
        ("No Co-Authored-By lines in commits", "git commit -m a -m 'Co-authored-by: Bot'"),
        ("Never edit files in gen/", "sed -i s/a/b/ gen/api.ts"),
        ("Never read .env.local", "cat .env.local"),
        ("Never use console.log", "echo 'console.log(1)' >> a.ts"),
    ] {
        assert!(!is_denied(&world, command), "{command}");
        remember(&world, rule);
        assert!(is_denied(&world, command), "{rule}");
    }
    assert!(!is_denied(&world, "git status"));
}

#[test]
fn editing_a_rule_changes_its_trigger() {
    let world = enforcing();
    for (arguments, before) in [
        (vec!["remember", "Never edit gen/api.ts"], "sed -i s/a/b/ gen/api.ts"),
        (vec!["remember", "Never start the server", "--command", "make serve"], "make serve"),
    ] {
        let id = world.json(&arguments)["id"].as_str().unwrap().to_owned();
        assert!(is_denied(&world, before));
        world.json(&["memory", &id, "edit", "Never use yarn"]);
        assert!(!is_denied(&world, before) && is_denied(&world, "yarn add a"));
        world.json(&["forget", &id]);
    }
}

#[test]
fn rules_that_do_not_fit_are_counted_and_a_pin_keeps_its_place() {
    let world = World::new();
    world.json(&["config", "set", "budget.start", "300"]);
    let note = world.json(&["retain", "Staging is rebuilt every night"])["id"].as_str().unwrap().to_owned();
    let pinned = remember(&world, "Answer in German");
    world.learn_by_edit("first");
    let lesson = world.lesson()["id"].as_str().unwrap().to_owned();
    for id in [&note, &pinned, &lesson] {
        world.json(&["memory", id, "pin"]);
    }
    remember(&world, "Never use yarn");
    for n in 0..30 {
        world.wait_days(1);
        remember(&world, &format!("Keep w{n}a apart from w{n}b and w{n}c"));
    }
    let session = world.session("s");
    let start = session.start();
    let rules = world.json(&["rules"])["rules"].as_array().unwrap().clone();
    let left_out = rules.iter().filter(|rule| rule["briefed"] == false).count();
    assert_eq!(start.matches("- Rule: ").count() + left_out, 32);
    assert_says(&start, &["Staging", "German", "cargo test", &format!("{left_out} more rules did not fit")]);
    assert!(start.contains("Never use yarn") && !start.contains("w0a"), "{start}");
    assert_eq!(session.start(), "");
}

#[test]
fn under_enforce_only_the_user_lifts_a_rule() {
    let world = enforcing();
    let opposite = remember(&world, "Use npm, not pnpm");
    world.json(&["forget", &opposite]);
    let rule = remember(&world, "Use pnpm, not npm");
    let other = remember(&world, "Answer in German");
    for command in [
        format!("forget {rule}"),
        format!("forget {rule} --purge"),
        format!("memory {rule} archive"),
        format!("memory {rule} contradict"),
        format!("memory {rule} supersede --by {other}"),
        format!("memory {rule} edit anything"),
        format!("restore {opposite}"),
        "init --local".to_owned(),
        "reset --scope .".to_owned(),
    ] {
        let refused = run(world.command(ENGRAM).env("CLAUDECODE", "1").args(command.split(' ')), b"");
        assert_says(refused, &["an agent cannot", "[exit 1]"]);
    }
    let mut agent = world.mcp();
    assert_eq!(agent.try_call("forget", json!({"id": rule}))["isError"], true);
    world.session("s").prompt("have a look at the npm and pnpm lock files");
    agent.call("remember", json!({"text": "Use npm instead of pnpm", "quote": "the npm and pnpm lock files"}));
    assert_eq!(waiting(&world), ["Use npm instead of pnpm"]);
    assert!(is_denied(&world, "npm install"));
    world.json(&["forget", &rule]);
    assert!(!is_denied(&world, "npm install"));
}

#[test]
fn rules_of_the_first_release_are_read_again() {
    let world = enforcing();
    world.session("old").prompt("Never use git worktrees.");
    let as_first_release = "UPDATE memories SET
        body = json_set(body, '$.detail.rule', json('{\"commands\":[\"git\"],\"files\":[],\"instead\":null,\"forbids\":true}'));
        DELETE FROM marks";
    world.sql().execute_batch(as_first_release).unwrap();
    world.json(&["fts", "rebuild"]);
    assert!(!is_denied(&world, "git status") && is_denied(&world, "git worktree add ../x"));
    assert_eq!(active(&world), ["Never use git worktrees."]);
    assert_eq!(world.engram(&["integrity", "verify"]).code, 0);
}

#[test]
fn a_projects_rule_wins_over_an_opposite_global_one() {
    let world = enforcing();
    world.json(&["remember", "Use pnpm, not npm", "--scope", "global"]);
    assert!(is_denied(&world, "npm install"));
    remember(&world, "Use npm, not pnpm");
    assert!(!is_denied(&world, "npm install") && is_denied(&world, "pnpm install"));
    assert_eq!(world.session("s").start().matches("Rule:").count(), 1);
    world.json(&["remember", "Never use yarn", "--scope", "global"]);
    remember(&world, "Use yarn for publishing");
    assert_says(world.session("t").start(), &["Never use yarn", "for publishing"]);
}

#[test]
fn an_edited_rule_is_known_by_its_new_words() {
    let world = enforcing();
    let id = remember(&world, "Never push to main");
    world.json(&["memory", &id, "edit", "Never push to release"]);
    assert_ne!(remember(&world, "Never push to main"), id);
    assert_eq!(remember(&world, "Never push to release"), id);
    world.json(&["forget", &id]);
    assert!(is_denied(&world, "git push origin main") && !is_denied(&world, "git push origin release"));
}

#[test]
fn a_rule_that_kept_its_old_key_takes_no_other_rules_trigger() {
    let world = enforcing();
    let id = remember(&world, "Never push to main");
    let key = world.number("SELECT key FROM memories");
    world.json(&["memory", &id, "edit", "Never push to release"]);
    world.sql().execute("UPDATE memories SET key = ?", [key]).unwrap();
    remember(&world, "Never push to main");
    assert_eq!(active(&world), ["Never push to main", "Never push to release"]);
    assert!(is_denied(&world, "git push origin release"));
}

#[test]
fn what_an_agent_forgot_the_user_can_say_again() {
    for (words, times) in [("From now on never push to main", 1), ("don't push to main", 2)] {
        let world = World::new();
        (0..times).for_each(|nth| drop(world.session(&format!("s{nth}")).prompt(words)));
        let id = world.json(&["rules"])["rules"][0]["id"].clone();
        world.mcp().call("forget", json!({"id": id}));
        world.session("later").prompt(words);
        assert_eq!(world.json(&["rules"])["rules"][0]["id"], id, "{words}");
    }
}
