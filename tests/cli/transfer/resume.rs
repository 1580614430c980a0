//! `continue`: the verdict for each way in which a repository can move on.

use std::fs;

use serde_json::json;

use super::transcript::{Transcript, tick, write_now};
use super::{TEST_FAILS, TEST_PASSES};
use crate::support::{self, ENGRAM, World};

/// Git on the world's clock, which its reflog and its hashes then follow.
fn git(world: &World, arguments: &str) {
    let now = tick(world).to_rfc3339();
    let mut git = world.command("git");
    git.env("GIT_COMMITTER_DATE", &now).env("GIT_AUTHOR_DATE", &now);
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments.split(' '));
    let output = support::run(&mut git, b"");
    assert_eq!(output.code, 0, "{output}");
}

fn after_a_session(is_hooked: bool) -> World {
    let world = World::new();
    write_now(&world, &world.project.join("calc.py"), "return a - b\n");
    git(&world, "add .");
    git(&world, "commit -qm start");
    let mut session = Transcript::new(&world, "s");
    session.is_hooked = is_hooked;
    session.fixes_calculator();
    world
}

#[track_caller]
fn assert_verdict(world: &World, verdict: &str, reason: &str) {
    let handoff = world.json(&["continue"]);
    assert!(handoff["verdict"] == verdict && handoff["reason"].as_str().unwrap().contains(reason), "{handoff:#}");
}

#[test]
fn a_transcript_alone_is_enough_and_nothing_is_stored() {
    let world = after_a_session(false);
    insta::assert_snapshot!("continue_green", world.shown(&["continue"]));
    insta::assert_snapshot!("continue_list", world.shown(&["continue", "--list"]));
    assert_eq!(world.json(&["continue"])["narrative"]["verified"], false);
    assert!(!world.store().exists());
}

#[test]
fn verdicts_are_the_same_with_and_without_hooks() {
    type Change = fn(&World);
    let cases: [(Change, &str, &str); 8] = [
        (|_| {}, "GREEN", "still on branch main"),
        (|world| git(world, "commit -qam next"), "YELLOW", "1 commit ahead"),
        (|world| world.file("other.py", "x"), "YELLOW", "other.py"),
        (|world| git(world, "checkout -qb topic"), "RED", "was on branch main, and this is topic"),
        (|world| git(world, "commit -q --amend -m other"), "RED", "rewritten"),
        (|world| world.file("calc.py", "return a + b\nprint(1)\n"), "RED", "calc.py"),
        (|world| git(world, "stash -q"), "RED", "calc.py"),
        (|world| fs::remove_file(world.project.join("calc.py")).unwrap(), "RED", "is gone"),
    ];
    for (change, verdict, reason) in cases {
        for is_hooked in [false, true] {
            let world = after_a_session(is_hooked);
            change(&world);
            assert_verdict(&world, verdict, reason);
        }
    }
}

#[test]
fn the_sessions_own_commit_is_no_change() {
    let world = after_a_session(false);
    let mut session = Transcript::new(&world, "later");
    session.asked("Tidy up").edits("calc.py", "return a + b", "return b + a");
    git(&world, "commit -qam tidy");
    session.passes("git commit -am tidy", "1 file changed").says("Committed.");
    assert_verdict(&world, "GREEN", "nothing is uncommitted");
}

#[test]
fn outside_git_the_hashes_decide() {
    let world = World::new();
    fs::remove_dir_all(world.project.join(".git")).unwrap();
    let mut session = Transcript::new(&world, "s");
    session.is_hooked = true;
    session.fixes_calculator();
    world.file("calc.py", "return a + b\n");
    assert_verdict(&world, "GREEN", "calc.py is as the session left it");
    world.file("calc.py", "return a + b + 1\n");
    assert_verdict(&world, "RED", "has changed since");
}

#[test]
fn what_cannot_be_checked_is_yellow() {
    let world = World::new();
    Transcript::new(&world, "s").fixes_calculator();
    git(&world, "add .");
    git(&world, "commit -qm copied");
    assert_verdict(&world, "YELLOW", "nothing records the session's HEAD");
}

#[test]
fn a_false_claim_is_shown_beside_the_last_run_and_an_irreversible_step_is_red() {
    let world = after_a_session(false);
    let mut session = Transcript::new(&world, "later");
    session.asked("Finish the release. Never force push.").fails("pytest", TEST_FAILS).says("All tests pass.");
    assert_verdict(&world, "GREEN", "still on branch");
    session.asked("What now?").says("The tests pass now.\nNext steps:\n- Run `git push --force` to main.");
    insta::assert_snapshot!("continue_red", world.shown(&["continue"]));
}

#[test]
fn a_keyword_picks_the_session_and_the_callers_own_is_left_out() {
    let world = World::new();
    insta::assert_snapshot!("continue_without_sessions", world.shown(&["continue"]));
    Transcript::new(&world, "first").fixes_calculator();
    Transcript::new(&world, "second").asked("Write the migration").passes("pytest", TEST_PASSES);
    Transcript::new(&world, "third").asked("Continue").passes("engram continue", "GREEN");
    let session = |arguments: &[&str]| world.json(arguments)["session"]["agent_session_id"].clone();
    assert_eq!([session(&["continue"]), session(&["continue", "CALC.py"])], ["second", "first"]);
    let own = support::run(world.command(ENGRAM).env("CLAUDE_CODE_SESSION_ID", "second").arg("continue"), b"");
    assert_eq!(own.json()["session"]["agent_session_id"], "first");
    assert!(world.engram(&["continue", "kubernetes"]).stderr.contains("no session of this repository mentions"));
}

#[test]
fn a_work_session_by_hand_hands_over_its_open_loop() {
    let world = World::new();
    let started = world.json(&["work", "start", "Move to Postgres"]);
    world.json(&["work", "record", started["session_id"].as_str().unwrap(), "open_loop", "Port the reports query"]);
    let narrative = &world.json(&["continue"])["narrative"];
    assert_eq!(
        [&narrative["goal"], &narrative["next_step"]],
        [&json!("Move to Postgres"), &json!("Port the reports query")]
    );
}

#[test]
fn only_the_session_right_after_unfinished_work_hears_of_it() {
    let world = World::new();
    world.session("stuck").fails("pytest", TEST_FAILS);
    insta::assert_snapshot!("unfinished_work", world.session("next").start());
    assert_eq!([world.session("next").start(), world.session("after").start()], ["", ""]);
    for (name, way_out) in [("fixed", "ruff check --fix"), ("committed", "git commit -m done")] {
        let session = world.session(name);
        session.fails("pytest", TEST_FAILS);
        session.passes(way_out, "");
        assert_eq!(world.session(&format!("after {name}")).start(), "");
    }
    world.session("old").fails("pytest", TEST_FAILS);
    world.wait_days(3);
    assert_eq!(world.session("late").start(), "");
}

#[test]
fn a_reftable_repository_is_read_through_git() {
    let world = World::new();
    fs::remove_dir_all(world.project.join(".git")).unwrap();
    git(&world, "init -q -b main --ref-format=reftable");
    write_now(&world, &world.project.join("calc.py"), "return a - b\n");
    git(&world, "add .");
    git(&world, "commit -qm start");
    let mut session = Transcript::new(&world, "s");
    session.is_hooked = true;
    session.fixes_calculator();
    assert_verdict(&world, "GREEN", "still on branch main");
    git(&world, "checkout -qb topic");
    assert_verdict(&world, "RED", "this is topic");
    let without_git = support::run(world.command(ENGRAM).env("PATH", "").arg("continue"), b"").json();
    assert_eq!(without_git["verdict"], "YELLOW");
}

#[test]
fn a_purged_secret_is_in_no_later_event_and_the_files_that_keep_it_are_named() {
    const COMMAND: &str = "ZORK=Zq7wX9kLm2Pa make test";
    let world = World::new();
    let mut session = Transcript::new(&world, "s");
    session.is_hooked = true;
    session.asked("Try Zq7wX9kLm2Pa").fails("make test", "error: ZORK is not set").passes(COMMAND, "done");
    session.passes(COMMAND, "done").passes("cargo build", "").says("It takes Zq7wX9kLm2Pa.");
    let lesson_file = world.json(&["sync"])["changes"][0]["file"].as_str().unwrap().to_owned();
    world.file(&lesson_file, "Zq7wX9kLm2Pa");
    assert!(world.engram(&["continue"]).stdout.contains("Zq7wX9kLm2Pa"));

    let fate = world.json(&["forget", world.lesson()["id"].as_str().unwrap(), "--purge"]);
    assert_eq!(fate["left_in_files"], json!([world.project.join(lesson_file), session.path()]));
    assert!(!world.stored_bytes().contains("zq7wx9klm2pa") && world.events().contains("cargo build"));
    world.wait_days(40);
    world.json(&["sleep"]);
    assert!(!world.engram(&["continue"]).to_string().contains("Zq7wX9kLm2Pa"));
}

#[test]
fn import_refuses_a_scope_that_a_session_cannot_have() {
    let world = after_a_session(false);
    let path = Transcript::new(&world, "s").path();
    let import = |scope| world.engram(&["import", path.to_str().unwrap(), "--scope", scope]);
    support::assert_says(import("global"), &["belongs to the repository that it ran in", "[exit 1]"]);
    assert_eq!(import(".").json()["sessions_read"], 1);
}

#[test]
fn the_open_task_is_what_was_asked_since_the_last_commit() {
    const TASK: &str = "Next: weight bands. Keep the quote() signature, the mobile app depends on it.";
    let world = World::new();
    let requests = || world.json(&["continue"])["narrative"]["open_requests"].clone();
    let mut session = Transcript::new(&world, "s");
    session.asked("Add the east zone to the table.").passes("git commit -am east", "1 file changed").says("Done.");
    assert_eq!(requests(), json!([]));
    session.asked("thanks!").says("You are welcome.");
    assert_eq!(requests(), json!([]));
    session.asked(TASK).fails("pytest", TEST_FAILS).passes("git commit -am wip", "1 file changed").says("One fails.");
    session.asked("hm, is the test wrong or the code?").says("The code.");
    assert_eq!(requests(), json!([TASK, "hm, is the test wrong or the code?"]));
    let shown = world.shown(&["continue"]);
    assert!(shown.find(TASK).unwrap() < shown.find("CHECKED NOW").unwrap(), "{shown}");

    session.asked("Then mend the code and write the docs").passes("pytest", TEST_PASSES);
    session.passes("git commit -am bands", "1 file changed").says("Mended.").asked("go on");
    assert_eq!(requests(), json!(["Then mend the code and write the docs", "go on"]));
}

#[test]
fn a_commit_by_hand_between_two_turns_closes_the_task() {
    const ASKED: [&str; 3] =
        ["Plan how to add weight bands.", "Add the east zone to the table.", "Now round each price to whole cents."];
    let world = World::new();
    let mut session = Transcript::new(&world, "s");
    session.asked(ASKED[0]).says("Here is a plan.");
    git(&world, "commit -q --allow-empty -m unrelated");
    session.asked(ASKED[1]).edits("zones.py", "west", "west, east").says("Added.");
    assert_eq!(world.json(&["continue"])["narrative"]["open_requests"], json!(ASKED[..2]));
    git(&world, "commit -q --allow-empty -m east");
    session.asked(ASKED[2]).edits("price.py", "total", "round(total)");
    assert_eq!(world.json(&["continue"])["narrative"]["open_requests"], json!(ASKED[2..]));
}

#[test]
fn a_long_task_keeps_its_first_request_and_the_end_of_each() {
    let world = World::new();
    let mut session = Transcript::new(&world, "s");
    for nth in 0..6 {
        session.asked(&format!("Request {nth}. {} Keep constraint {nth}.", "A pasted line. ".repeat(200)));
    }
    session.passes("pytest", TEST_PASSES);
    let narrative = &world.json(&["continue"])["narrative"];
    support::assert_says(&narrative["open_requests"], &["Request 0", "constraint 0", "constraint 5"]);
    assert_eq!(
        narrative["open_requests"].as_array().unwrap().len() as u64 + narrative["requests_left_out"].as_u64().unwrap(),
        6
    );
}

#[test]
fn a_test_that_then_passed_behind_a_wrapper_is_not_failing() {
    for (failed, passed, still_fails) in [
        ("pytest test_calc.py", "uv run pytest", false),
        ("pytest test_calc.py", "docker compose exec -T app pytest test_calc.py", false),
        ("pytest test_calc.py", "nix develop -c pytest -q", false),
        ("pytest test_calc.py", "./scripts/with-db.sh python -m pytest", false),
        ("pytest test_calc.py", "bash -c 'pytest test_calc.py'", false),
        ("pytest test_calc.py", "make test", false),
        ("pytest test_calc.py", "./run_tests.sh", false),
        ("npx jest", "pnpm test", false),
        ("pnpm test", "dotenv -e .env.test -- pnpm test", false),
        ("pytest test_calc.py", "docker compose exec app pytest test_other.py", true),
        ("pytest test_calc.py", "pip install pytest", true),
        ("pytest test_calc.py", "git commit -m 'skip pytest'", true),
        ("pytest test_calc.py", "tox -e py312", false),
        ("npm test", "npx vitest run", false),
        ("pytest test_calc.py", "pytest --collect-only", true),
        ("pytest test_calc.py", "make -n test", true),
        ("pytest test_calc.py", "make lint", true),
        ("pytest test_calc.py", "cargo test", true),
        ("pytest test_calc.py", "npm test", true),
    ] {
        let world = World::new();
        let output = if passed.ends_with("lint") { "All checks passed!" } else { TEST_PASSES };
        Transcript::new(&world, "s").asked("Fix it").fails(failed, TEST_FAILS).passes(passed, output);
        let blockers = &world.json(&["continue"])["narrative"]["blockers"];
        assert_eq!(*blockers != json!([]), still_fails, "{failed}, then {passed}");
    }
}

#[test]
fn a_new_session_is_not_told_of_a_failure_with_the_work_stashed_or_one_that_has_passed_since() {
    let world = World::new();
    let session = world.session("stashed");
    session.passes("pytest", TEST_PASSES);
    session.passes("git stash", "Saved working directory");
    session.fails("pytest", TEST_FAILS);
    session.passes("git stash pop", "Dropped refs/stash@{0}");
    session.stops();
    assert_eq!(world.json(&["continue"])["narrative"]["blockers"], json!([]));
    let failing = world.session("failing");
    assert!(!failing.start().contains("failing"));

    failing.fails("pytest", TEST_FAILS);
    failing.stops();
    let other = world.session("other");
    support::assert_says(other.start(), &["`pytest` failing"]);
    world.wait_seconds(5);
    other.passes("pytest", TEST_PASSES);
    world.wait_seconds(5);
    failing.prompt("Is that all for today?");
    failing.stops();
    assert!(!world.session("next").start().contains("failing"));
}

#[test]
fn work_done_during_a_pause_is_not_handed_over() {
    let world = World::new();
    let mut session = Transcript::new(&world, "s");
    session.asked("Fix the totals").passes("pytest", TEST_PASSES).says("Fixed.");
    world.json(&["pause"]);
    session.asked("Now the QUOKKA payroll").fails("make payroll", "error: no QUOKKA table").says("QUOKKA is broken.");
    Transcript::new(&world, "other").asked("Audit QUOKKA").passes("pytest", TEST_PASSES);
    world.json(&["resume"]);
    for arguments in [&["continue"][..], &["continue", "--list"]] {
        let handed = world.json(arguments).to_string();
        assert!(handed.contains("Fix the totals") && !handed.contains("QUOKKA"), "{handed}");
    }
    assert_eq!(world.engram(&["continue", "QUOKKA"]).code, 1);
}
