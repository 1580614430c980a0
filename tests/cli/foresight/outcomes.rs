//! How lessons fare after they are made.

use super::break_lint_rule;
use crate::support::session::{GREEN, RED};
use crate::support::{World, assert_says};

const MISSING: &str = "db/a.go:3:2: undefined: mockClock";

fn learn_step(world: &World, id: &str) {
    let session = world.session(id);
    session.fails("go vet ./...", MISSING);
    session.passes("go generate ./...", "");
    session.passes("go vet ./...", "");
}

fn states(world: &World) -> Vec<String> {
    world.json(&["memories"])["memories"]
        .as_array()
        .unwrap()
        .iter()
        .map(|memory| memory["state"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_failure_that_merely_recurs_demotes_nothing() {
    let world = World::new();
    learn_step(&world, "first");
    learn_step(&world, "second");
    for nth in 0..4 {
        let session = world.session(&format!("deaf{nth}"));
        session.start();
        session.fails("go vet ./...", MISSING);
        session.fails("go vet ./...", MISSING);
    }
    assert_says(world.session("last").start(), &["6 sessions", "go generate"]);
    assert_says(world.json(&["status"]), &["\"failed_anyway_count\":4", "\"followed_count\":1"]);
}

#[test]
fn a_look_up_without_the_wrong_flag_is_no_sign_of_heeding() {
    let world = World::new();
    let first = world.session("first");
    first.fails("grep -P 'a+' a.txt", "grep: invalid option -- P");
    first.passes("grep -E 'a+' a.txt", "aa");
    let second = world.session("second");
    assert_says(second.start(), &["`-P`"]);
    second.passes("grep b b.txt", "b");
    assert_says(world.json(&["status"]), &["\"followed_count\":0"]);
}

#[test]
fn a_fix_that_was_tried_and_failed_is_demoted() {
    let world = World::new();
    learn_step(&world, "first");
    let session = world.session("second");
    session.fails("go vet ./...", MISSING);
    session.passes("go generate ./...", "");
    assert_eq!(session.fails("go vet ./...", MISSING), "");
    assert_eq!(states(&world), ["contradicted"]);
}

#[test]
fn a_trap_retires_when_its_wrong_form_passes_and_returns_with_its_failure() {
    let world = World::new();
    world.learn_by_command("first");
    world.session("heeding").passes("npm run lint", "");
    assert_eq!(states(&world), ["active"]);
    world.session("upgraded").passes("npm run lint --fast", "");
    assert_eq!((states(&world), world.session("next").start()), (vec!["archived".to_owned()], String::new()));
    let told = world.session("downgraded").fails("npm run lint --fast", "error: unknown option '--fast'");
    assert_says(told, &["leave out `--fast`"]);
}

#[test]
fn a_missing_program_is_no_trap_once_it_runs_unless_the_shell_was_prepared() {
    let world = World::new();
    let session = world.session("first");
    session.fails("python a.py", "bash: python: command not found");
    session.passes("python3 a.py", "");
    let prepared = world.session("second");
    prepared.passes("source .venv/bin/activate", "");
    prepared.passes("python a.py", "");
    assert_eq!(states(&world), ["active"]);
    world.session("third").passes("python b.py", "");
    assert_eq!(states(&world), ["archived"]);
}

#[test]
fn a_step_lint_rule_or_test_that_is_not_needed_today_is_still_a_trap() {
    let world = World::new();
    break_lint_rule(&world, "first", "a.py", "N801");
    world.learn_by_edit("first-too");
    learn_step(&world, "first-three");
    world.session("second").passes("ruff check . && cargo test && go vet ./...", GREEN);
    assert_eq!(states(&world), ["active"; 3]);
}

#[test]
fn lessons_fade_unless_they_are_pinned_and_obeying_keeps_none_fresh() {
    let world = World::new();
    world.learn_by_edit("first");
    world.learn_by_command("second");
    break_lint_rule(&world, "third", "a.py", "N801");
    let lint = world.lessons().remove(0);
    world.json(&["memory", lint["id"].as_str().unwrap(), "pin"]);
    let heeding = world.session("heeding");
    heeding.start();
    heeding.passes("npm run lint", "");
    assert_eq!(world.json(&["status"])["followed_count"], 1);

    world.wait_days(400);
    let start = world.session("much later").start();
    assert!(start.contains("N801") && !start.contains("--fast") && !start.contains("a + b"), "{start}");
    assert_says(world.session("much later").fails("cargo test", RED), &["a + b"]);
}

#[test]
fn a_lesson_whose_files_are_gone_says_so() {
    let world = World::new();
    world.learn_by_edit("first");
    assert!(!world.session("second").fails("cargo test", RED).contains("stale"));
    std::fs::remove_file(world.project.join("src/lib.rs")).unwrap();
    assert_says(world.session("third").fails("cargo test", RED), &["stale: its files are gone"]);
}
