//! Which traps are told at the start, and which wait for their cue.

use super::break_lint_rule;
use crate::support::session::RED;
use crate::support::{World, assert_says};

/// Enough history that not every lesson is worth the start of a session.
fn seasoned() -> World {
    let world = World::new();
    world.learn_by_edit("one-off");
    let session = world.session("push");
    session.fails("git push", " ! [rejected] main -> main (fetch first)\nerror: failed to push some refs to 'origin'");
    session.passes("git pull --rebase && git push", "");
    for (nth, rule) in ["N801", "N802", "N803"].into_iter().enumerate() {
        break_lint_rule(&world, &format!("lint{nth}"), "app/a.py", rule);
    }
    for nth in 0..20 {
        world.session(&format!("quiet{nth}")).passes("make", "");
    }
    (0..3).for_each(|nth| world.learn_by_command(&format!("habit{nth}")));
    world
}

#[test]
fn each_trap_comes_at_its_moment() {
    let world = seasoned();
    let session = world.session("new");
    let start = session.start();
    assert!(start.contains("--fast") && !start.contains("adds") && !start.contains("N80"), "{start}");
    assert_eq!(session.about_to_edit("web/a.css", "red", "blue"), "");
    assert_says(session.about_to_edit("lib/b.py", "a", "b"), &["N801", "N802", "N803"]);
    assert_eq!(session.about_to_edit("lib/c.py", "a", "b"), "");
    assert_says(session.prompt("why does this fail?\ntest adds ... FAILED"), &["a + b"]);
}

#[test]
fn a_prompt_that_asks_for_a_task_brings_its_trap() {
    let world = World::new();
    let session = world.session("first");
    session.fails("git push", " ! [rejected] main -> main (fetch first)\nerror: failed to push some refs to 'origin'");
    session.passes("git pull --rebase && git push", "");
    assert_says(
        world.session("second").prompt("looks good, thanks a lot, now tidy the changelog wording, commit and push"),
        &["git pull --rebase"],
    );
}

#[test]
fn a_lint_rule_is_known_in_another_file_and_a_vague_error_is_not() {
    let world = World::new();
    let session = world.session("first");
    session.fails("ruff check", "a.py:1:8: F401 [*] `os` imported but unused");
    session.edits("a.py", "import os\nimport re", "import re");
    session.passes("ruff check", "");
    session.fails("go build", "a.go:3:4: no new variables on left side of :=");
    session.edits("a.go", "err := open()", "err = open()");
    session.passes("go build", "");
    assert_says(
        world.session("second").fails("ruff check", "lib/b.py:7:8: F401 [*] `sys` imported but unused"),
        &["remove `import os`"],
    );
    assert_eq!(world.session("second").fails("go build", "b.go:8:4: no new variables on left side of :="), "");
}

#[test]
fn a_wrong_command_is_known_with_other_arguments() {
    let world = World::new();
    world.learn_by_command("first");
    assert_eq!(world.session("second").about_to_run("npm run lint web/"), "");
    assert_says(
        world.session("third").about_to_run("cd . && npm run lint web/ --fast | tail"),
        &["leave out `--fast`"],
    );
}

#[test]
fn a_command_that_failed_by_circumstance_is_not_warned_of() {
    let world = World::new();
    let session = world.session("first");
    session.fails("git checkout -b topic", "fatal: a branch named 'topic' already exists");
    session.passes("git checkout topic", "");
    assert_eq!(world.session("second").about_to_run("git checkout -b other"), "");
    assert_eq!(world.session("third").start(), "");
}

#[test]
fn a_disproven_edit_is_warned_of_even_after_the_briefing() {
    let world = World::new();
    world.learn_by_edit("first");
    let session = world.session("second");
    session.start();
    assert_eq!(session.about_to_edit("src/lib.rs", "a - b", "a + b"), "");
    assert_says(session.about_to_edit("src/lib.rs", "a - b", "a * b + 1"), &["before", "a + b"]);
}

#[test]
fn a_disproven_command_is_warned_of_only_while_its_error_stands() {
    let world = World::new();
    let session = world.session("first");
    session.fails("cargo test", RED);
    session.passes("cargo clean", "");
    session.learns_by_edit();
    let session = world.session("second");
    assert_eq!(session.about_to_run("cargo clean"), "");
    session.fails("cargo test", RED);
    assert_says(session.about_to_run("cargo clean"), &["before", "a + b"]);
}

#[test]
fn the_better_proven_fix_is_the_one_told() {
    let world = World::new();
    for (nth, step) in ["make generate", "make generate", "make setup"].into_iter().enumerate() {
        let session = world.session(&format!("s{nth}"));
        session.fails("pytest", "E   ModuleNotFoundError: No module named 'stubs'");
        session.passes(step, "");
        session.passes("pytest", "1 passed");
    }
    let start = world.session("new").start();
    assert!(start.contains("run `make generate`") && !start.contains("make setup"), "{start}");
}

#[test]
fn a_formatter_is_told_rather_than_formatting_done_by_hand_more_often() {
    let world = World::new();
    for (nth, by_hand) in [true, true, false].into_iter().enumerate() {
        let session = world.session(&format!("s{nth}"));
        session.fails("cargo fmt --check", "Diff in src/lib.rs:3:");
        if by_hand {
            session.edits("src/lib.rs", "fn a( )", "fn a()")
        } else {
            drop(session.passes("cargo fmt", ""))
        }
        session.passes("cargo fmt --check", "");
    }
    assert_says(world.session("new").start(), &["run `cargo fmt`"]);
    assert_says(world.session("other").fails("cargo fmt --check", "Diff in src/b.rs:9:"), &["run `cargo fmt`"]);
}

#[test]
fn every_wrong_flag_of_a_program_is_caught_however_many_there_are() {
    let world = World::new();
    for flag in 'a'..='l' {
        let session = world.session(&flag.to_string());
        session
            .fails(&format!("pytest --{flag}-mode"), &format!("pytest: error: unrecognized arguments: --{flag}-mode"));
        session.passes("pytest", "1 passed");
    }
    for flag in ['a', 'l'] {
        let said = world.session(&format!("next {flag}")).about_to_run(&format!("pytest tests --{flag}-mode"));
        assert_says(said, &[&format!("leave out `--{flag}-mode`")]);
    }
}

#[test]
fn a_rule_that_was_switched_off_in_the_settings_is_no_trap() {
    let world = seasoned();
    let session = world.session("configured");
    session.fails("ruff check .", "gen/a.py:3:1: E501 Line too long");
    session.edits("ruff.toml", "exclude = []", "exclude = [\"gen\"]");
    session.passes("ruff check .", "All checks passed!");
    assert_says(world.json(&["lessons"]), &["E501"]);
    assert!(!world.session("new").about_to_edit("lib/b.py", "a", "b").contains("E501"));
}

#[test]
fn a_changed_setting_is_not_briefed_even_when_little_else_is_known() {
    let world = World::new();
    let session = world.session("configured");
    session.fails("ruff check .", "gen/a.py:3:1: E501 Line too long");
    session.edits("ruff.toml", "exclude = []", "exclude = [\"gen\"]");
    session.passes("ruff check .", "All checks passed!");
    let next = world.session("next");
    assert!(!next.start().contains("E501"));
    assert_says(next.fails("ruff check .", "out/a.py:3:1: E501 Line too long"), &["ruff.toml"]);
}
