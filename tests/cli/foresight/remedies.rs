//! Different remedies stay different, and what a person decides sticks to the one that it was decided for.

use crate::support::{World, assert_says};

const ROUNDING: &str = "assert 1998 == 1999";
const CURRENCY: &str = "KeyError: 'currency'";

fn red(detail: &str) -> String {
    format!("FAILED tests/test_price.py::test_total - {detail}\n1 failed, 3 passed in 0.02s")
}

/// Returns the id of the newest lesson.
fn mend(world: &World, detail: &str, new: &str) -> String {
    let session = world.session(&format!("{}", world.seconds()));
    session.fails("pytest", &red(detail));
    session.edits("price.py", "return int(total)", new);
    session.passes("pytest", "4 passed in 0.02s");
    world.lessons().first().map(|lesson| lesson["id"].as_str().unwrap().to_owned()).unwrap_or_default()
}

fn told(world: &World, detail: &str) -> String {
    world.session(&format!("{}", world.seconds())).fails("pytest", &red(detail))
}

#[test]
fn one_edit_that_mends_an_error_and_its_test_is_one_card() {
    let world = World::new();
    let session = world.session("first");
    session.fails("pytest", "E   NameError: name 'rate' is not defined\nFAILED tests/test_tax.py::test_tax\n1 failed");
    session.edits("tax.py", "pass", "rate = 1");
    session.passes("pytest", "1 passed in 0.1s");
    assert_says(world.lesson(), &["NameError", "test_tax"]);
}

#[test]
fn forgetting_or_purging_one_remedy_blocks_only_that_one() {
    for flags in [&[][..], &["--purge"]] {
        let world = World::new();
        let wrong = mend(&world, ROUNDING, "return 1999");
        world.json(&[&["forget", &wrong], flags].concat());
        mend(&world, ROUNDING, "return round(total)");
        assert_says(told(&world, ROUNDING), &["round(total)"]);
    }
    let world = World::new();
    world.json(&["forget", &mend(&world, ROUNDING, "return 1999")]);
    mend(&world, ROUNDING, "return 1999");
    assert_eq!(told(&world, ROUNDING), "");
}

#[test]
fn a_rewording_answers_its_own_error_and_no_twin_displaces_it() {
    let world = World::new();
    world.json(&["memory", &mend(&world, ROUNDING, "return round(total)"), "edit", "Round before casting"]);
    mend(&world, CURRENCY, "return rates.get(total)");
    (0..3).for_each(|_| drop(mend(&world, ROUNDING, "return int(total + 0.5)")));
    assert_says(told(&world, ROUNDING), &["Round before casting"]);
    let other = told(&world, CURRENCY);
    assert!(other.contains("rates.get") && !other.contains("Round before"), "{other}");
}

#[test]
fn a_pinned_card_keeps_its_fix() {
    let world = World::new();
    let pinned = mend(&world, ROUNDING, "return round(total)");
    world.json(&["memory", &pinned, "pin"]);
    (0..2).for_each(|_| drop(mend(&world, ROUNDING, "return 1999")));
    assert_says(world.json(&["memory", &pinned]), &["round(total)"]);
    assert_says(told(&world, ROUNDING), &["round(total)"]);
}

#[test]
fn a_rewording_is_told_whole_or_refused_when_it_is_saved() {
    let world = World::new();
    let id = mend(&world, ROUNDING, "return round(total)");
    assert_says(world.engram(&["memory", &id, "edit", &"word ".repeat(100)]), &["at most 400", "Shorten", "[exit 1]"]);
    let long = format!("{}end", "四捨五入する ".repeat(55));
    world.json(&["memory", &id, "edit", &long]);
    assert_says(told(&world, ROUNDING), &[&long]);
}

#[test]
fn a_trap_with_several_lessons_is_shown_with_the_best_that_is_in_use() {
    let world = World::new();
    for fix in ["levy := 0", "levy := rate()"] {
        let session = world.session(fix);
        session.fails("go build ./...", "shop/tax.go:3:2: undefined: levy");
        session.edits("shop/tax.go", "// rates", fix);
        session.passes("go build ./...", "");
    }
    for fix in ["levy := rate()", "levy := 0"] {
        let overview = world.json(&["overview"]);
        assert_says(&overview["traps"][0]["advice"], &[fix]);
        assert_eq!([&overview["trap_count"], &overview["total"]["repeated_without_remedy"]], [1, 0]);
        world.json(&["forget", overview["traps"][0]["lesson_id"].as_str().unwrap()]);
    }
    let overview = world.json(&["overview"]);
    assert_eq!([&overview["trap_count"], &overview["total"]["repeated_without_remedy"]], [0, 1]);
}
