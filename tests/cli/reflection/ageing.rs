//! What becomes of a model's lesson when the project changes.

use serde_json::json;

use super::{MISSING, Model};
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
    for other in ["pytest tests/test_cart.py", "uv run pytest", "FEED=off pytest", "export FEED=off; pytest"] {
        world.session(other).passes(other, "3 passed");
    }
    assert_says(world.session("a").start(), &[WARNING]);

    world.session("mended").passes("pytest -q", "9 passed");
    assert_eq!(world.session("b").start(), "");

    fails_and_is_left(&world, "again");
    world.session("lucky").passes("pytest", "9 passed");
    assert_says(world.session("c").start(), &[WARNING]);

    let session = world.session("mends");
    session.fails("pytest", RED);
    session.edits("feed.py", "sorted(items)", "sorted(items, key=date)");
    session.passes("pytest", "9 passed");
    for id in ["green", "still green"] {
        world.session(id).passes("pytest", "9 passed");
    }
    assert_eq!(world.session("d").start(), "");
}

#[test]
fn a_pass_that_the_model_saw_does_not_end_its_warning() {
    const FLAKY: &str = "`test_order` is flaky, so run `pytest` again before you debug it.";
    let world = World::new();
    let model = Model::enabled(&world);
    let session = world.session("first");
    session.fails("pytest", RED);
    session.passes("pytest", "9 passed");
    session.stops();
    model.words(&[1], None, FLAKY);
    assert_says(world.session("next").start(), &[FLAKY]);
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
fn a_line_whose_script_has_gone_is_worded_again_when_its_error_returns() {
    let world = World::new();
    let model = Model::enabled(&world);
    let mends = |id: &str, script: &str| {
        write(&world.project.join(script), "");
        let session = world.session(id);
        let told = session.fails("zap report", MISSING);
        session.passes(&format!("sh {script}"), "");
        session.passes("zap report", "12 orders");
        session.stops();
        let line = format!("Run `sh {script}` before `zap report`, which otherwise finds no store.");
        model.words(&[1], Some(3), &line);
        (told, line)
    };
    mends("first", "bin/setup.sh");
    std::fs::remove_file(world.project.join("bin/setup.sh")).unwrap();
    let (told, line) = mends("second", "bin/prepare.sh");
    assert_eq!(told, "");
    assert_says(world.session("third").start(), &[&line]);
}

#[test]
fn a_rare_cause_of_a_failing_test_is_not_briefed_because_that_test_fails_again() {
    const LINE: &str = "`test_order` needs the feed sorted by date.";
    for (odds, is_briefed) in [(2, false), (30, true)] {
        let world = World::new();
        let model = Model::enabled(&world);
        let session = world.session("first");
        session.fails("pytest", RED);
        session.edits("feed.py", "sorted(items)", "sorted(items, key=date)");
        session.passes("pytest", "9 passed");
        session.stops();
        model.answers(&json!({"lessons": [{"failed": [1], "proof": 2, "text": LINE, "odds": odds}], "rules": []}));
        world.json(&["reflect"]);
        assert_says(world.session("second").fails("pytest", RED), &[LINE]);
        assert_eq!(world.session("third").start().contains(LINE), is_briefed);
    }
}
