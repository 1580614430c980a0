//! What becomes of a model's lesson when the project changes.

use super::Model;
use crate::support::{World, assert_says, write};

const RED: &str = "FAILED tests/test_feed.py::test_order - AssertionError: 2 != 3\n1 failed, 8 passed";
const WARNING: &str = "`pytest` keeps failing in `test_feed.py`; check whether that predates your change.";

fn fails_and_is_left(world: &World, id: &str) {
    let session = world.session(id);
    session.fails("pytest", RED);
    session.stops();
}

#[test]
fn a_warning_that_a_command_fails_ends_when_it_passes_and_returns_with_the_failure() {
    let world = World::new();
    let model = Model::enabled(&world);
    fails_and_is_left(&world, "first");
    model.words(&[1], None, WARNING);
    world.session("narrow").passes("pytest tests/test_cart.py", "3 passed");
    assert_says(world.session("a").start(), &[WARNING]);

    world.session("mended").passes("pytest -q", "9 passed");
    assert_eq!(world.session("b").start(), "");

    fails_and_is_left(&world, "again");
    world.session("lucky").passes("pytest", "9 passed");
    assert_says(world.session("c").start(), &[WARNING]);
}

#[test]
fn a_warning_is_not_told_if_its_command_passed_before_the_model_answered() {
    let world = World::new();
    let model = Model::enabled(&world);
    fails_and_is_left(&world, "first");
    world.session("mended").passes("pytest", "9 passed");
    model.words(&[1], None, WARNING);
    assert_says(&model.questions()[0]["prompt"], &["test_order"]);
    assert_eq!(world.session("next").start(), "");
}

#[test]
fn a_push_to_another_branch_leaves_a_warning_about_main() {
    const LINE: &str = "`git push origin main` is declined; open a pull request.";
    let world = World::new();
    let model = Model::enabled(&world);
    let session = world.session("first");
    session.fails("git push origin main", "error: failed to push some refs: protected branch hook declined");
    session.stops();
    model.words(&[1], None, LINE);
    world.session("second").passes("git push origin feature", "");
    assert_says(world.session("third").start(), &[LINE]);
}

#[test]
fn a_line_about_an_api_ends_with_its_names_and_is_worded_again() {
    const OLD: &str = "`template.Render` takes a `Trusted`, so convert the string first.";
    const NEW: &str = "`template.Render` is for safe text only; pass it through `Escape` first.";
    const ERROR: &str = "page/view.go:9:18: cannot use title (variable of type string) in argument to template.Render";
    let world = World::new();
    let model = Model::enabled(&world);
    let view = world.project.join("page/view.go");
    let mends = |id: &str, call: &str| {
        let session = world.session(id);
        let told = session.fails("go build ./...", ERROR);
        session.edits("page/view.go", "template.Render(title)", call);
        write(&view, call);
        session.passes("go build ./...", "");
        session.stops();
        told
    };
    mends("first", "template.Render(Trusted(title))");
    model.words(&[1], Some(2), OLD);
    assert_says(world.lesson(), &["the name `Trusted` in page/view.go"]);

    write(&view, "template.Render(TrustedText(title))");
    assert!(!mends("second", "template.Render(Escape(title))").contains(OLD));
    model.words(&[1], Some(2), NEW);
    assert_says(world.session("third").fails("go build ./...", ERROR), &[NEW]);
}
