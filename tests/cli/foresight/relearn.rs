//! `relearn` derives the lessons again, and keeps what a person decided.

use serde_json::Value;

use crate::support::session::{GREEN, RED};
use crate::support::{World, assert_says};
use crate::transfer::transcript::Transcript;

fn learn_flag(world: &World, flag: &str) -> String {
    let session = world.session(flag);
    session.fails(&format!("zap {flag}"), &format!("error: unknown option '{flag}'"));
    session.passes("zap", "");
    world.lessons()[0]["id"].as_str().unwrap().to_owned()
}

fn lose_lessons(world: &World) {
    world.sql().execute("DELETE FROM memories", []).unwrap();
    world.json(&["fts", "rebuild"]);
}

#[test]
fn ids_pins_edits_approvals_and_what_was_forgotten_stay() {
    let world = World::new();
    let [pinned, reworded, forgotten, purged] =
        ["--one", "--two", "--three", "--four"].map(|it| learn_flag(&world, it));
    let session = world.session("risky");
    session.fails("cargo test", RED);
    session.passes("sudo apt-get install -y libtool", "");
    session.passes("cargo test", GREEN);
    let approved = world.lessons()[0]["id"].as_str().unwrap().to_owned();
    world.json(&["inbox", "approve", &approved]);
    world.json(&["memory", &pinned, "pin"]);
    world.json(&["memory", &reworded, "edit", "Use --second"]);
    world.json(&["forget", &forgotten]);
    world.json(&["forget", &purged, "--purge"]);

    let before = world.lessons();
    let report = world.json(&["relearn"]);
    assert_eq!([&report["sessions_from_events"], &report["lessons_added"], &report["lessons_archived"]], [5, 0, 0]);
    assert_eq!((world.lessons(), before.len()), (before, 3));
    assert_eq!(world.json(&["integrity", "verify"])["ok"], true);
}

#[test]
fn stored_events_give_their_lessons_again_and_are_read_by_todays_reader() {
    let world = World::new();
    world.learn_by_edit("first");
    learn_flag(&world, "--fast");
    let fixes = || world.lessons().iter().map(|lesson| lesson["fix"].clone()).collect::<Vec<Value>>();
    let before = fixes();
    lose_lessons(&world);
    let older_reading = "UPDATE events SET body = json_set(body, '$.run.verdict.reader', 1, '$.run.verdict.signatures', \
        json('[]')) WHERE kind = 'run'";
    world.sql().execute(older_reading, []).unwrap();
    assert_eq!(world.json(&["relearn"])["lessons_added"], 2);
    assert_eq!(fixes(), before);
}

#[test]
fn a_transcript_stands_in_for_events_that_have_expired() {
    let world = World::new();
    Transcript::new(&world, "11111111-1111-1111-1111-111111111111").fixes_calculator();
    world.json(&["import", "--apply"]);
    learn_flag(&world, "--fast");
    world.sql().execute("DELETE FROM sources", []).unwrap();
    world.wait_days(60);
    world.json(&["sleep"]);
    let flag = world.lessons().remove(0);
    world.sql().execute("DELETE FROM memories WHERE uid != ?", [flag["id"].as_str()]).unwrap();
    world.json(&["fts", "rebuild"]);
    let report = world.json(&["relearn"]);
    assert_eq!(
        [&report["sessions_from_transcripts"], &report["sessions_without_evidence"], &report["lessons_added"]],
        [1; 3]
    );
    assert!(world.lessons().contains(&flag));
}

#[test]
fn a_lesson_that_its_session_does_not_bear_out_is_archived() {
    let world = World::new();
    learn_flag(&world, "--fast");
    world.sql().execute("UPDATE events SET body = replace(body, '--fast', '--bogus')", []).unwrap();
    assert_eq!(world.json(&["relearn"])["lessons_archived"], 1);
    assert_says(world.json(&["memories"]), &["archived", "does not bear it out"]);
}
