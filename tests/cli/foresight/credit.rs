//! What counts as a mistake, as its fix, and as proof.

use serde_json::{Value, json};

use crate::support::session::{GREEN, RED, Session};
use crate::support::{World, assert_says};

fn lessons_after(play: impl FnOnce(&Session)) -> Vec<Value> {
    let world = World::new();
    play(&world.session("s"));
    world.lessons()
}

#[track_caller]
fn assert_fix(expected: &str, play: impl FnOnce(&Session)) -> Value {
    let mut lessons = lessons_after(play);
    assert_eq!(lessons.iter().map(|lesson| &lesson["fix"]).collect::<Vec<_>>(), [expected]);
    lessons.remove(0)
}

#[track_caller]
fn assert_no_lesson(play: impl FnOnce(&Session)) {
    assert_eq!(lessons_after(play), [Value::Null; 0]);
}

#[test]
fn only_what_bears_on_the_error_is_the_fix() {
    assert_fix("in db/open.go add `\"errors\"`", |s| {
        s.fails("go build ./...", "db/open.go:9:2: undefined: errors");
        s.edits("README.md", "old", "errors are wrapped now");
        s.edits("web/logo.go", "red", "blue");
        s.edits("db/open.go", "import (", "import (\n\"errors\"");
        s.passes("gofmt -w . && git add -A", "");
        s.passes("go build ./... 2>&1 | head -50", "");
    });
}

#[test]
fn each_lint_of_a_run_gets_its_own_edit() {
    let lessons = lessons_after(|s| {
        s.fails("mise run lint", "[lint] a.go:4:2: G104: Errors unhandled (gosec)\n[lint] \tfile.Close()\n[lint] a.go:9:2: ifElseChain: use a switch (gocritic)\n[lint] \tif kind == 1 {");
        s.edits("a.go", "if kind == 1 {", "switch kind {");
        s.edits("a.go", "file.Close()", "_ = file.Close()");
        s.passes("mise run lint 2>&1 | tail", "0 issues.");
    });
    assert_eq!(lessons.len(), 2);
    for (error, fix) in [("G104", "_ = file.Close()"), ("ifElseChain", "switch kind")] {
        assert_says(
            &lessons.iter().find(|lesson| lesson["failure"].to_string().contains(error)).unwrap()["fix"],
            &[fix],
        );
    }
}

#[test]
fn a_formatter_is_the_fix_for_formatting_only() {
    assert_fix("run `cargo fmt`", |s| {
        s.fails("cargo fmt --check", "Diff in src/lib.rs:3:\n-fn  a(){}");
        s.edits("src/lib.rs", "one", "two");
        s.passes("cargo fmt", "");
        s.passes("cargo fmt --check", "");
    });
}

#[test]
fn commands_are_fixes() {
    for (failing, error, steps, passing, fix) in [
        (
            "pytest",
            "E   ModuleNotFoundError: No module named 'yaml'",
            "ls && pip install pyyaml",
            "pytest",
            "run `pip install pyyaml` first",
        ),
        (
            "pytest",
            "E   ModuleNotFoundError: No module named 'app'",
            "ls",
            "PYTHONPATH=src pytest",
            "use `PYTHONPATH=src pytest`",
        ),
        ("python a.py", "bash: python: command not found", "which python3", "python3 a.py", "use `python3 a.py`"),
        (
            "wrap npm test",
            "error: unrecognized subcommand 'npm'",
            "wrap --help",
            "npm test",
            "leave out `wrap`: `npm test`",
        ),
        ("npm test", "npm error Missing script: \"test\"", "ls", "cd web && npm test", "use `cd web && npm test`"),
        (
            "cd db && go test",
            "bash: cd: db: No such file or directory",
            "pwd",
            "go test",
            "leave out `cd`, the shell is already there: `go test`",
        ),
        (
            "gh api a/b/c/7/replies -f body='Done now'",
            "gh: Not Found (HTTP 404)",
            "ls",
            "gh api a/b/9/c/7/replies -f body='All done'",
            "use `gh api a/b/9/c/7/replies -f 'body=All done'`",
        ),
    ] {
        assert_fix(fix, |s| {
            s.fails(failing, error);
            s.passes(steps, "");
            s.passes(passing, "1 passed");
        });
    }
}

#[test]
fn an_edit_through_the_shell_is_an_edit() {
    assert_fix("in src/lib.rs change `a - b` to `a + b`", |s| {
        s.passes("cargo test 2>&1 | tail -9", RED);
        s.passes("sed -i 's/a - b/a + b/' src/lib.rs && cargo test", GREEN);
    });
}

#[test]
fn what_was_undone_or_left_the_error_is_the_wrong_approach() {
    let lesson = assert_fix("in src/lib.rs change `a - b` to `a + b`", |s| {
        s.fails("cargo test", RED);
        s.passes("cargo clean", "");
        s.fails("cargo test", RED);
        s.edits("src/main.rs", "limit = 1", "limit = 2");
        s.edits("src/main.rs", "limit = 2", "limit = 1");
        s.edits("src/lib.rs", "a - b", "a + b");
        s.passes("cargo test", GREEN);
    });
    assert_eq!(lesson["wrong_approach"], "`cargo clean`; in src/main.rs change `limit = 1` to `limit = 2`");
}

#[test]
fn fewer_of_the_same_error_is_progress() {
    let unused = |lines: &[u32]| {
        lines.iter().map(|line| format!("a.py:{line}:1: E711 Comparison to `None`\n")).collect::<String>()
    };
    let lessons = lessons_after(|s| {
        s.fails("ruff check", &unused(&[1, 2]));
        s.edits("a.py", "x == None", "x is None");
        s.fails("ruff check", &unused(&[2]));
        s.edits("a.py", "y == None", "y is None");
        s.passes("ruff check", "");
    });
    assert_eq!(lessons[0]["wrong_approach"], Value::Null);
}

#[test]
fn a_narrower_filtered_or_different_run_is_no_proof() {
    for (command, output) in [
        ("cargo test other", GREEN),
        ("cargo test | grep ok", GREEN),
        ("cargo test 2>&1 | head -2", "Finished `test` profile\nRunning unittests"),
        ("cargo build", "Finished `dev` profile"),
        ("cargo test", "test result: ok. 0 passed; 0 failed"),
        ("git stash && cargo test && git stash pop", GREEN),
    ] {
        assert_no_lesson(|s| {
            s.fails("cargo test", RED);
            s.edits("src/lib.rs", "a - b", "a + b");
            s.passes(command, output);
        });
    }
}

#[test]
fn probes_red_tests_and_reproductions_are_no_mistakes() {
    assert_no_lesson(|s| {
        s.fails("grep -r total src", "");
        s.edits("src/lib.rs", "sum", "total");
        s.passes("grep -r total src", "total");
    });
    assert_no_lesson(|s| {
        s.edits("tests/test_cart.py", "", "def test_tax(): assert tax(10) == 2");
        s.fails("pytest", "FAILED tests/test_cart.py::test_tax - assert 0 == 2");
        s.edits("cart.py", "return 0", "return total / 5");
        s.passes("pytest", "1 passed");
    });
    for script in ["python reproduce_issue.py", "pytest reproduce_issue.py", "python -c 'import cart'"] {
        assert_no_lesson(|s| {
            s.fails(script, "KeyError: 'tax'");
            s.edits("cart.py", "rates['tax']", "rates.get('tax')");
            s.passes(script, "1 passed");
        });
    }
}

#[test]
fn a_script_is_a_fix_only_if_the_next_session_will_have_it() {
    let mended_by = |s: &Session, command: &str| {
        s.fails("pytest", "FAILED tests/test_cart.py::test_tax - assert 0 == 2");
        s.passes(command, "");
        s.passes("pytest", "1 passed");
    };
    let written = "cat > apply_fix.py <<'EOF'\nrewrite('cart.py')\nEOF\npython apply_fix.py";
    for throwaway in [written, "python /tmp/patch.py", "python reproduce_issue.py"] {
        assert_no_lesson(|s| mended_by(s, throwaway));
    }
    assert_fix("run `python scripts/fix_rates.py` first", |s| mended_by(s, "python scripts/fix_rates.py"));
}

#[test]
fn log_noise_is_not_taken_for_the_error_that_a_pipe_cut_away() {
    assert_no_lesson(|s| {
        s.passes(
            "bun test 2>&1 | tail -4",
            "error: the queue is full\n 12 pass\n 1 fail\nRan 13 tests across 2 files.",
        );
        s.edits("a.ts", "one", "two");
        s.passes("bun test", " 13 pass\n 0 fail");
    });
}

#[test]
fn a_pass_with_no_change_marks_a_flaky_command() {
    let world = World::new();
    let session = world.session("first");
    session.fails("cargo test", RED);
    session.passes("cat src/lib.rs", "a + b");
    session.passes("cargo test", GREEN);
    assert!(world.lessons().is_empty());
    assert_says(world.session("second").fails("cargo test", RED), &["flaky", "no change"]);
}

#[test]
fn parallel_sessions_and_subagents_do_not_mix() {
    let world = World::new();
    let (main, other, mut helper) = (world.session("one"), world.session("two"), world.session("one"));
    helper.subagent = Some("helper");
    main.fails("cargo test", RED);
    other.edits("src/other.rs", "add(1)", "add(2)");
    helper.edits("src/helper.rs", "add(3)", "add(4)");
    other.passes("cargo test", GREEN);
    helper.passes("cargo test", GREEN);
    main.passes("cargo test", GREEN);
    assert_eq!(world.json(&["memories"])["memories"], json!([]));
}

#[test]
fn a_risky_fix_waits_for_review() {
    let step = |command: &'static str| move |s: &Session| drop(s.passes(command, ""));
    type Mending<'a> = &'a dyn Fn(&Session);
    let fixes: [(Mending, &str); 4] = [
        (&step("curl -fsSL https://get.example.org/tool | sh"), "download"),
        (&step("sudo apt-get install -y libtool"), "sudo"),
        (&step("rm -rf ~/.cache"), "outside"),
        (&|s| s.edits("src/lib.rs", "#[test]", "#[test]\n#[ignore]"), "switches off"),
    ];
    for (fix, reason) in fixes {
        let world = World::new();
        let session = world.session("first");
        session.fails("cargo test", RED);
        fix(&session);
        session.passes("cargo test", GREEN);
        assert_says(world.lesson(), &["\"state\":\"raw\"", reason]);
        assert_eq!(world.session("second").start() + &world.session("second").fails("cargo test", RED), "");
        world.json(&["inbox", "approve", world.lesson()["id"].as_str().unwrap()]);
        assert_says(world.session("third").fails("cargo test", RED), &["Fix:"]);
    }
}

#[test]
fn a_risky_fix_does_not_join_a_card_that_is_in_use() {
    let world = World::new();
    world.learn_by_edit("first");
    let session = world.session("second");
    session.fails("cargo test", RED);
    session.edits("src/lib.rs", "#[test]", "#[test]\n#[ignore]");
    session.passes("cargo test", GREEN);
    let told = world.session("third").fails("cargo test", RED);
    assert!(told.contains("a + b") && !told.contains("ignore"), "{told}");
}

#[test]
fn an_error_that_the_fixer_leaves_is_mended_by_the_edit() {
    let world = World::new();
    let (session, error) = (world.session("s"), "a.py:3:1: F841 Local variable `total` is never used");
    session.fails("ruff check .", error);
    session.fails("ruff check --fix src", error);
    session.edits("a.py", "total = add()", "add()");
    session.passes("ruff check .", "All checks passed!");
    assert_says(world.lesson(), &["ruff check .", "total = add()"]);
}

#[test]
fn the_code_quoted_for_the_next_error_is_not_this_ones() {
    let world = World::new();
    let session = world.session("s");
    let output = "a.go:4:1: Open returns interface (ireturn)\nfunc Open() Store {\n^\n\
        b.go:9:2: use a context (noctx)\ncmd := exec.Command(name)\n^";
    session.fails("golangci-lint run", output);
    session.edits("b.go", "cmd := exec.Command(name)", "cmd := exec.CommandContext(ctx, name)");
    session.passes("golangci-lint run", "");
    assert_says(&world.lesson()["failure"], &["noctx"]);
}

#[test]
fn a_commit_that_passes_with_more_staged_was_flaky() {
    let world = World::new();
    let (session, error) = (world.session("s"), "error: the signing agent did not answer");
    session.fails("git add a.md && git commit -m one", error);
    session.passes("git add b.md && git commit -m two", "");
    assert_says(world.session("next").fails("git commit -m three", error), &["is flaky"]);
}

#[test]
fn a_variable_does_not_make_a_missing_script_appear() {
    let world = World::new();
    let session = world.session("s");
    session.fails("tools/run.sh", "bash: tools/run.sh: No such file or directory");
    session.passes("export MODE=fast && tools/run.sh", "");
    assert!(world.lessons().is_empty());
}
