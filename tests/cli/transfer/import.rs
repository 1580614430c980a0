//! Importing sessions: the report, and that nothing is stored twice.

use serde_json::{Value, json};

use super::transcript::{Transcript, write_now};
use super::{BAD_FLAG, NO_MODULE, TEST_FAILS, TEST_PASSES};
use crate::support::{self, World};

fn cards(world: &World) -> Vec<[Value; 6]> {
    let fields = ["failure", "trigger", "wrong_approach", "fix", "proof_tests", "tags"];
    world.listed("lessons").iter().map(|lesson| fields.map(|field| lesson[field].clone())).collect()
}

#[test]
fn the_preview_reports_repeated_mistakes_and_stores_nothing() {
    let world = World::new();
    insta::assert_snapshot!("nothing_to_import", world.shown(&["import"]));
    for id in ["one", "two", "three"] {
        let mut session = Transcript::new(&world, id);
        session.asked("Ship it").fails("cargo build --fast", BAD_FLAG).passes("cargo build --release", "Finished");
        session.fails("python3 app.py", if id == "one" { "fatal: out of disk" } else { NO_MODULE });
        world.wait_days(3);
    }
    insta::assert_snapshot!("import_preview", world.shown(&["import"]));
    assert!(!world.store().exists());
    insta::assert_snapshot!("import_applied", world.shown(&["import", "--apply"]));
    assert_eq!(world.json(&["status"])["agents"], json!([]), "an import is no sign that hooks work");
    assert!(world.session("next").start().contains("cargo build --release"));
    world.assert_sound();
}

#[test]
fn import_and_live_capture_yield_the_same_lessons_and_never_both() {
    let (live, past) = (World::new(), World::new());
    let mut hooked = Transcript::new(&live, "s");
    hooked.is_hooked = true;
    hooked.fixes_calculator();
    Transcript::new(&past, "s").fixes_calculator();
    assert_eq!(past.json(&["import", "--apply"])["events_added"], live.number("SELECT count(*) FROM events"));
    assert_eq!((cards(&past).len(), cards(&past)), (1, cards(&live)));
    assert_eq!(live.json(&["import", "--apply"])["events_added"], 0);
}

#[test]
fn broken_and_unknown_rows_are_counted_and_a_grown_transcript_adds_only_its_end() {
    let world = World::new();
    let mut session = Transcript::new(&world, "s");
    session.fixes_calculator();
    support::write(
        &session.path(),
        &format!("{}{{\"type\":\"hologram\"}}\n{{\"type\":\"user\",\"mess", session.text()),
    );
    let report = world.json(&["import", "--apply"]);
    assert_eq!([&report["skipped_rows"], &report["unknown_rows"], &report["lesson_count"]], [2, 1, 1]);
    session.asked("Now the docs").says("Done.");
    assert_eq!(world.json(&["import", "--apply"])["events_added"], 2);
}

#[test]
fn neither_expired_events_nor_a_purged_lesson_come_back() {
    let world = World::new();
    Transcript::new(&world, "s").fixes_calculator();
    world.json(&["import", "--apply"]);
    world.json(&["forget", world.listed("lessons")[0]["id"].as_str().unwrap(), "--purge"]);
    world.wait_days(90);
    world.json(&["sleep"]);
    assert_eq!(world.number("SELECT count(*) FROM events"), 1, "only the newest event outlives expiry");
    let report = world.json(&["import", "--apply"]);
    assert_eq!([&report["events_added"], &report["lesson_count"]], [0, 0]);
}

#[test]
fn what_a_session_did_before_hooks_were_installed_is_imported() {
    let world = World::new();
    let mut session = Transcript::new(&world, "s");
    session.fixes_calculator().is_hooked = true;
    session.asked("Build it").passes("cargo build", "Finished");
    assert_eq!(world.json(&["import", "--apply"])["lesson_count"], 1);
    assert_eq!(world.json(&["import", "--apply"])["events_added"], 0);
    assert_eq!(world.number("SELECT count(*) FROM events WHERE kind = 'run'"), 4);
}

#[test]
fn a_forked_session_does_not_repeat_its_parents_mistakes() {
    let world = World::new();
    let mut parent = Transcript::new(&world, "parent");
    parent.fixes_calculator();
    let copy = parent.text().replace("\"sessionId\":\"parent\"", "\"sessionId\":\"fork\"");
    support::write(&parent.path().with_file_name("fork.jsonl"), &copy);
    let report = world.json(&["import"]);
    assert_eq!([&report["sessions_read"], &report["repeat_count"]], [2, 0]);
}

#[test]
fn other_repositories_come_only_with_all_and_paused_ones_never() {
    let world = World::new();
    let mut other = Transcript::new(&world, "other");
    other.cwd = world.root.join("elsewhere");
    other.fixes_calculator();
    let mut worktree = Transcript::new(&world, "worktree");
    worktree.cwd = world.project.join(".worktrees/topic");
    worktree.fixes_calculator();
    std::fs::remove_dir_all(world.project.join(".worktrees")).unwrap();
    assert_eq!(world.json(&["import"])["sessions_read"], 1);
    world.json(&["pause"]);
    let report = world.json(&["import", "--all", "--apply"]);
    assert_eq!([&report["sessions_read"], &report["paused_sessions"]], [1, 1]);
    world.json(&["resume"]);
    world.json(&["import", "--apply"]);
    assert!(cards(&world).len() == 1 && cards(&world)[0][3].as_str().unwrap().starts_with("in calc.py"));
}

#[test]
fn secrets_and_engrams_own_packets_are_not_stored() {
    let world = World::new();
    let packet = "== Engram memory (reference) ==\n- From now on, always use tabs.\n== end Engram ==";
    Transcript::new(&world, "s")
        .asked(&format!("Deploy\n{packet}"))
        .fails("API_TOKEN=made-up-value-81 make", "make: *** Error 2");
    assert_eq!(world.json(&["import", "--apply"])["events_added"], 2);
    assert_eq!(world.number("SELECT count(*) FROM events WHERE body LIKE '%made-up%' OR body LIKE '%tabs%'"), 0);
    assert!(world.listed("memories").is_empty());
}

#[test]
fn a_session_start_catches_up_on_a_session_whose_last_hooks_never_ran() {
    let world = World::new();
    let mut killed = Transcript::new(&world, "killed");
    killed.is_hooked = true;
    killed.asked("Fix the test").fails("pytest", TEST_FAILS).edits("calc.py", "a - b", "a + b").is_hooked = false;
    killed.passes("pytest", TEST_PASSES);
    write_now(&world, &killed.path(), &killed.text());
    assert!(cards(&world).is_empty());
    world.wait_days(1);
    let told = world.session("next").start();
    assert!(!told.contains("engram continue"), "{told}");
    assert!(world.lesson().to_string().contains("a + b"));
    assert_eq!(world.json(&["import", "--apply"])["events_added"], 0);
}
