//! Advice that would be true but of no use, or of the wrong edit.

use crate::support::session::{GREEN, RED};
use crate::support::{World, assert_says};

#[test]
fn a_test_that_was_renamed_away_has_not_passed() {
    let world = World::new();
    let session = world.session("s");
    session.fails("cargo test", RED);
    session.edits("src/lib.rs", "fn adds() {", "fn subtracts() {");
    session.passes("cargo test", GREEN);
    assert!(world.lessons().is_empty());
}

#[test]
fn silencing_another_rule_is_not_the_fix() {
    let world = World::new();
    let session = world.session("s");
    session.fails("golangci-lint run", "a.go:4:1: list - result 1 (error) is always nil (unparam)");
    session.edits("a.go", "func list() (int, error) {", "func list() int {");
    session.edits("a.go", "return nil", "return nil //nolint:nilerr // the result of list is no error");
    session.passes("golangci-lint run", "");
    assert_says(&world.lesson()["fix"], &["func list() int"]);
}

#[test]
fn a_change_of_punctuation_is_quoted_with_a_word() {
    let world = World::new();
    let (old, new) = (
        format!("{} }} else {{ if done {{", "work(); ".repeat(8)),
        format!("{} }} else if done {{", "work(); ".repeat(8)),
    );
    let session = world.session("s");
    session.fails("golangci-lint run", "a.go:4:1: elseif: can be simpler (gocritic)");
    session.edits("a.go", &old, &new);
    session.passes("golangci-lint run", "");
    assert_says(world.session("next").start(), &["`else { if` to `else if`"]);
}

#[test]
fn a_dropped_parameter_is_named_when_the_rest_of_its_line_changed_too() {
    let world = World::new();
    let session = world.session("s");
    session.fails("golangci-lint run", "a.go:4:1: unused-parameter: parameter 'shop' seems to be unused (revive)");
    session.edits(
        "a.go",
        "func findOrderInHistory(shop *store.Shop, first *store.Order, last *store.Order) (*Result, error) {",
        "func findOrderInHistory(first *store.Order, last *store.Order) *Result {",
    );
    session.passes("golangci-lint run", "");
    for n in 0..5 {
        let other = world.session(&format!("other-{n}"));
        other.fails(&format!("tool{n} --fast"), "error: unknown option '--fast'");
        other.passes(&format!("tool{n}"), "");
    }
    assert_says(world.session("next").about_to_edit("b.go", "a", "b"), &["remove `shop *store.Shop,`"]);
}

#[test]
fn a_new_variable_is_told_after_the_line_that_uses_it() {
    let world = World::new();
    let session = world.session("s");
    session.fails("eslint .", "a.js\n  4:2  error  Unnecessary dependency: 'rows'  hooks/deps\n\n✖ 1 problem");
    session.edits("a.js", "}, [rows]);", "}, [total]);");
    session.edits("a.js", "useEffect(() => {", "const total = rows.length;\nuseEffect(() => {");
    session.passes("eslint .", "");
    let fix = "in a.js change `}, [rows]);` to `}, [total]);`; in a.js add `const total = rows.length;`";
    assert_eq!(world.lesson()["fix"], fix);
}

#[test]
fn a_removed_variable_is_told_after_the_line_that_does_without_it() {
    let world = World::new();
    let session = world.session("s");
    session.fails("golangci-lint run", "a.go:4:1: string `euro` has 3 occurrences, make it a constant (goconst)");
    session.edits("a.go", "unit := \"euro\"\n\nopen()\nprice(unit)", "\nopen()\nprice(Euro)");
    session.passes("golangci-lint run", "");
    let fix = "in a.go change `price(unit)` to `price(Euro)`; in a.go remove `unit := \"euro\"`";
    assert_eq!(world.lesson()["fix"], fix);
}

#[test]
fn an_unknown_flag_is_named_when_much_else_changed_too() {
    let world = World::new();
    let session = world.session("s");
    session.fails("golangci-lint run --disable-all", "Error: unknown flag: --disable-all");
    session.passes("golangci-lint run --new=false --timeout=5m", "");
    assert_says(&world.lesson()["fix"], &["leave out `--disable-all`, as in `golangci-lint run --new=false"]);
}

#[test]
fn a_failure_that_happens_again_gets_only_its_fix() {
    let world = World::new();
    world.learn_by_edit("first");
    let session = world.session("second");
    assert_says(session.fails("cargo test", RED), &["Did not help", "a + b"]);
    let again = session.fails("cargo test", RED);
    assert!(again.contains("a + b") && !again.contains("Did not help"), "{again}");
}

#[test]
fn a_long_lint_message_keeps_its_rules_name() {
    let world = World::new();
    let session = world.session("s");
    let error = "a.go:4:1: error returned from external package is unwrapped: sig: func os.ReadFile(name string) ([]byte, error) (wrapcheck)";
    session.fails("golangci-lint run", error);
    session.edits("a.go", "return err", "return wrap(err)");
    session.passes("golangci-lint run", "");
    assert_says(world.session("next").start(), &["is unwrapped", "… (wrapcheck)"]);
}

#[test]
fn one_wrong_spelling_is_told_once_whatever_its_ways_out() {
    let world = World::new();
    for (id, right) in [("first", "gh pr diff 7"), ("second", "gh pr diff 7 --name-only")] {
        let session = world.session(id);
        session.fails("gh pr diff 7 --stat", "unknown flag: --stat");
        session.passes(right, "");
    }
    assert_eq!(world.lessons().len(), 2);
    assert_eq!(world.session("next").start().matches("unknown flag").count(), 1);
}

/// What the next session is told at its start.
fn told_after(error: &str, [file, old, new]: [&str; 3]) -> String {
    let world = World::new();
    let session = world.session("s");
    session.fails("make lint", error);
    session.edits(file, old, new);
    session.passes("make lint", "");
    world.session("next").start()
}

#[test]
fn a_comment_that_is_the_fix_is_quoted() {
    let told = told_after(
        "a.go:4:1: empty-block: it is empty (revive)",
        ["a.go", "stop(func() {})", "stop(func() {\n// ignored\n})"],
    );
    assert_says(told, &["// ignored"]);
}

#[test]
fn a_change_at_both_ends_of_a_long_line_shows_both() {
    let line = format!("Sending {}works", "mail to each user ".repeat(5));
    let error = "a.md:4 error MD036/no-emphasis-as-heading Emphasis used instead of a heading";
    assert_says(
        told_after(error, ["a.md", &format!("**{line}**"), &line]),
        &["`**Sending … works**` to `Sending … works`"],
    );
}

#[test]
fn a_large_rewrite_is_not_quoted_in_part() {
    let old: String = (0..7).map(|nth| format!("step{nth}()\n")).collect();
    let told = told_after("a.go:4:1: 4-10 lines are duplicate (dupl)", ["a.go", &old, "shared()"]);
    assert!(told.contains("edit a.go") && !told.contains("shared()"), "{told}");
}

#[test]
fn a_command_that_was_wrong_for_no_stated_reason_shows_its_wrong_argument() {
    let world = World::new();
    for id in ["first", "second"] {
        let session = world.session(id);
        session
            .fails("gh api repos/acme/shop/pulls/7/comments/55 -f body=done -f side=RIGHT", "gh: Not Found (HTTP 404)");
        session.passes("gh api repos/acme/shop/pulls/7/comments/55/replies -f body=done -f side=RIGHT", "");
    }
    assert_says(world.session("next").start(), &["`gh api repos/acme/shop/pulls/7/comments/55 …` failed"]);
}
