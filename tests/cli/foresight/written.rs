//! Lint traps that are told when the offending code is written, before any linter has run.

use crate::support::{World, assert_says};

/// golangci-lint quotes `old` and puts a caret below `at`.
fn mend(world: &World, message: &str, [old, at, new]: [&str; 3]) {
    let session = world.session(&format!("taught {old}"));
    let caret = " ".repeat(old.find(at).unwrap());
    session.fails("golangci-lint run", &format!("a.go:4:2: {message}\n\t{old}\n\t{caret}^"));
    session.edits("a.go", old, new);
    session.passes("golangci-lint run", "");
}

#[test]
fn a_banned_call_is_caught_deep_in_a_new_file_once() {
    let world = World::new();
    mend(&world, "use CommandContext (noctx)", ["c := exec.Command(a)", "exec", "c := exec.CommandContext(ctx, a)"]);
    let session = world.session("next");
    session.start();
    assert_eq!(session.about_to_edit("b.go", "", "run := exec.CommandContext(ctx, b)"), "");
    assert_eq!(session.about_to_edit("b.py", "", "run = exec.Command(b)"), "");
    let file = format!("{}run := exec.Command(b)", "step()\n".repeat(50));
    assert_says(session.about_to_edit("b_test.go", "", &file), &["This edit has `exec.Command`", "CommandContext"]);
    assert_eq!(session.about_to_edit("c.go", "", &file), "");
}

#[test]
fn a_call_that_stayed_is_caught_only_with_what_the_fix_took_out() {
    let world = World::new();
    let message = "Error return value of `repo.Tree` is not checked (errcheck)";
    mend(&world, message, ["tree, _ := repo.Tree()", "_", "tree, err := repo.Tree()"]);
    let session = world.session("next");
    session.start();
    assert_eq!(session.about_to_edit("b.go", "", "t, err := repo.Tree()"), "");
    assert_says(session.about_to_edit("b.go", "", "t, _ := repo.Tree()"), &["This edit has `repo.Tree`"]);
}

#[test]
fn a_rule_gathers_its_calls_and_a_silenced_line_is_left_alone() {
    let world = World::new();
    for call in ["os.Open(p)", "os.ReadFile(p)"] {
        let silenced = format!("{call} //nolint:gosec // the path is ours");
        mend(&world, "G304: Potential file inclusion (gosec)", [call, "os", &silenced]);
    }
    for (nth, (line, is_caught)) in
        [("os.Open(q)", true), ("os.ReadFile(q)", true), ("os.Open(q) //nolint:gosec // ours too", false)]
            .into_iter()
            .enumerate()
    {
        let said = world.session(&format!("s{nth}")).about_to_edit("b.go", "", line);
        assert_eq!(said.contains("This edit has"), is_caught, "{line}: {said}");
    }
}

#[test]
fn a_linter_that_quotes_no_code_is_understood_by_its_message() {
    let world = World::new();
    let session = world.session("first");
    session.fails("ruff check", "a.py:3:1: T201 `print` found");
    session.edits("a.py", "print(total)", "log.info(total)");
    session.passes("ruff check", "");
    assert_says(world.session("next").about_to_edit("b.py", "", "print(name)"), &["This edit has `print`"]);
}

#[test]
fn a_common_name_and_deleted_code_are_no_cue() {
    let world = World::new();
    mend(
        &world,
        "appendAssign: append result not assigned (gocritic)",
        ["b := append(a, c)", "append", "b := joined(a, c)"],
    );
    mend(
        &world,
        "error from paths.Abs is unwrapped (wrapcheck)",
        ["dir, err := paths.Abs(d)\nreturn err", "paths", ""],
    );
    assert_eq!(world.lessons().len(), 2);
    let said = world.session("next").about_to_edit("b.go", "", "x = append(x, y)\nd, err := paths.Abs(e)");
    assert!(!said.contains("This edit has"), "{said}");
}
