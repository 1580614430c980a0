//! Which lessons are told at the start, which wait for their cue, and which for their error.

use super::break_lint_rule;
use crate::support::session::RED;
use crate::support::{World, assert_says};

fn pass_quiet_sessions(world: &World, sessions: usize) {
    (0..sessions).for_each(|nth| drop(world.session(&format!("quiet{nth}")).passes("make", "")));
}

fn learn_step(world: &World, id: &str, step: &str) {
    let session = world.session(id);
    session.fails("pytest", "E   ModuleNotFoundError: No module named 'stubs'");
    session.passes(step, "");
    session.passes("pytest", "1 passed");
}

#[test]
fn each_lesson_comes_at_its_moment() {
    let world = World::new();
    world.learn_by_edit("one-off");
    world.learn_by_command("habit");
    for rule in ["N801", "N802", "N803"] {
        break_lint_rule(&world, rule, "app/a.py", rule);
    }
    let session = world.session("new");
    let start = session.start();
    assert!(start.contains("--fast") && !start.contains("adds") && !start.contains("N80"), "{start}");
    assert_eq!(session.about_to_edit("web/a.css", "red", "blue"), "");
    let rules = session.about_to_edit("lib/b.py", "a", "b");
    assert_says(&rules, &["N801", "N802", "N803"]);
    assert_eq!((rules.matches("\n- ").count(), rules.matches("les_").count()), (1, 3), "{rules}");
    assert_eq!(session.about_to_edit("lib/c.py", "a", "b"), "");
    assert_says(session.prompt("why does this fail?\ntest adds ... FAILED"), &["a + b"]);
}

#[test]
fn a_step_is_told_at_its_error_at_once_and_ahead_when_it_has_recurred() {
    let world = World::new();
    learn_step(&world, "first", "make generate");
    let session = world.session("second");
    assert_eq!(session.start(), "");
    assert_says(
        session.fails("pytest", "E   ModuleNotFoundError: No module named 'stubs'"),
        &["passed after `make generate`"],
    );
    assert!(
        !world.session("meanwhile").start().contains("make generate"),
        "meeting the error again is no second proof"
    );
    session.passes("make generate", "");
    session.passes("pytest", "3 passed");
    assert_says(world.session("third").start(), &["run `make generate` first", "2 sessions"]);
}

#[test]
fn a_rare_trap_waits_for_its_program_and_then_only_for_its_mistake() {
    let world = World::new();
    world.learn_by_command("first");
    pass_quiet_sessions(&world, 15);
    let session = world.session("later");
    assert_eq!(session.start() + &session.about_to_run("make"), "");
    assert_says(session.about_to_run("npm ci"), &["leave out `--fast`"]);

    world.wait_days(400);
    let session = world.session("much later");
    assert_eq!(session.about_to_run("npm run lint web/"), "");
    assert_says(session.about_to_run("cd . && npm run lint web/ --fast | tail"), &["leave out `--fast`"]);
}

#[test]
fn a_long_prompt_that_only_shares_words_brings_no_edit_lesson() {
    let world = World::new();
    world.learn_by_edit("first");
    let plan = format!("Rework src/lib.rs so that the cargo test for adds covers more. {}", "Then go on. ".repeat(20));
    assert_eq!(world.session("plan").prompt(&plan), "");
    assert_says(world.session("short").prompt("the adds test in src/lib.rs fails"), &["a + b"]);
}

#[test]
fn a_lint_rule_is_known_in_another_file_and_a_compile_error_is_not() {
    let world = World::new();
    let session = world.session("first");
    session.fails("ruff check", "a.py:1:8: F401 [*] `os` imported but unused");
    session.edits("a.py", "import os\nimport re", "import re");
    session.passes("ruff check", "");
    session.fails("go build", "a.go:3:4: undefined: errors");
    session.edits("a.go", "import (", "import (\n\"errors\"");
    session.passes("go build", "");
    let second = world.session("second");
    assert_says(
        second.fails("ruff check", "lib/b.py:7:8: F401 [*] `sys` imported but unused"),
        &["remove `import os`"],
    );
    assert_eq!(second.fails("go build", "b.go:8:4: undefined: errors"), "");
}

#[test]
fn a_disproven_edit_is_warned_of_while_its_error_stands() {
    let world = World::new();
    world.learn_by_edit("first");
    let session = world.session("second");
    assert_eq!(session.about_to_edit("src/lib.rs", "a - b", "a * b + 1"), "");
    session.fails("cargo test", crate::support::session::RED);
    assert_eq!(session.about_to_edit("src/lib.rs", "a - b", "a + b"), "");
    assert_says(session.about_to_edit("src/lib.rs", "a - b", "a * b + 1"), &["tried before", "a + b"]);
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
    assert_says(session.about_to_run("cargo clean"), &["tried before", "a + b"]);
}

#[test]
fn of_one_problems_remedies_only_the_best_is_told() {
    let world = World::new();
    for (nth, step) in ["make generate", "make generate", "make setup"].into_iter().enumerate() {
        learn_step(&world, &format!("s{nth}"), step);
    }
    for (id, right) in [("first", "gh pr diff 7 --name-only"), ("second", "gh pr diff 7")] {
        let session = world.session(id);
        session.fails("gh pr diff 7 --stat", "unknown flag: --stat");
        session.passes(right, "");
    }
    assert_eq!(world.lessons().len(), 4);
    let start = world.session("new").start();
    assert_says(&start, &["run `make generate`", "--name-only"]);
    assert_eq!(start.matches("les_").count(), 2, "{start}");
}

#[test]
fn one_fixer_is_one_line_for_all_the_rules_that_it_mends() {
    let world = World::new();
    for (file, rule) in [("a.py", "I001 Import block is un-sorted"), ("b.py", "F401 `os` imported but unused")] {
        let session = world.session(file);
        session.fails("ruff check", &format!("{file}:1:1: {rule}"));
        session.passes(&format!("ruff check --fix {file}"), "");
        session.passes("ruff check", "");
    }
    assert_eq!(world.lessons().len(), 1);
    assert_says(world.session("new").start(), &["run `ruff check --fix` on the changed files", "I001", "F401"]);
}

#[test]
fn a_pattern_is_the_same_mistake_whatever_it_matches() {
    let world = World::new();
    let session = world.session("first");
    session.fails("git add app/[slug]/page.tsx", "(eval):1: no matches found: app/[slug]/page.tsx");
    session.passes("git add 'app/[slug]/page.tsx'", "");
    let told = world.session("second").fails("pip install -e .[dev]", "zsh:1: no matches found: .[dev]");
    assert!(told.contains("quote the pattern") && !told.contains("slug"), "{told}");
}

#[test]
fn the_shell_is_blamed_only_for_a_path_that_the_repository_has() {
    let world = World::new();
    world.file("web/a.ts", "");
    let session = world.session("first");
    session.fails("cd web && ls", "(eval):cd:1: no such file or directory: web");
    session.passes("ls", "a.ts");
    let second = world.session("second");
    assert_eq!(second.fails("cd wbe && ls", "(eval):cd:1: no such file or directory: wbe"), "");
    assert_says(second.fails("cd web && ls", "(eval):cd:1: no such file or directory: web"), &["The shell stays"]);
}

#[test]
fn one_refused_flag_leaves_the_briefing_sooner_if_nothing_is_known_to_replace_it() {
    let world = World::new();
    let session = world.session("first");
    session.fails("zap sync --deep", "error: unknown option '--deep'");
    session.passes("zap sync", "");
    session.fails("zip2 pack --fast", "error: unknown option '--fast'");
    session.passes("zip2 pack --quick", "");
    assert_says(world.session("soon").start(), &["--deep", "--quick"]);
    pass_quiet_sessions(&world, 16);
    let start = world.session("later").start();
    assert!(start.contains("--quick") && !start.contains("--deep"), "{start}");
}
