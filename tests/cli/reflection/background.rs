//! Hooks start reflection in a process of its own.

use std::time::Duration;

use serde_json::json;

use super::{LINE, MISSING, Model, meet};
use crate::support::{World, assert_says, write};

/// Waits for the detached process, which no test can join.
#[track_caller]
fn eventually(is_so: impl Fn() -> bool) {
    let has_happened = (0..1200).any(|_| {
        is_so() || {
            std::thread::sleep(Duration::from_millis(50));
            false
        }
    });
    assert!(has_happened, "it never happened");
}

fn is_idle(world: &World) -> bool {
    world.sql().query_row("SELECT count(*) = 0 FROM runtime_locks", [], |row| row.get(0)).unwrap()
}

#[test]
fn a_sessions_end_starts_it_and_no_hook_waits_for_it() {
    let world = World::new();
    let model = Model::in_background(&world);
    model.answers(&json!({"lessons": [{"failed": [1], "proof": 4, "text": LINE}]}));
    model.does(r#"until [ -e "$here/go" ]; do sleep 0.05; done; [ "$ENGRAM_POLICY" = off ] && cat "$here/answer""#);
    meet(&world, "first");
    eventually(|| model.questions().len() == 1);
    assert_says(world.engram(&["reflect"]), &["reflection is already running"]);
    write(&model.folder.join("go"), "");
    eventually(|| world.lessons().len() == 1 && is_idle(&world));
    assert_says(world.session("next").start(), &[LINE]);
    assert_eq!(model.questions().len(), 1);
}

#[test]
fn a_long_session_is_read_within_the_hour_and_a_crashed_one_at_the_next_start() {
    let world = World::new();
    let model = Model::in_background(&world);
    let session = world.session("long");
    session.fails("zap report", MISSING);
    session.passes("zap report", "12 orders");
    session.stops();
    world.wait_seconds(55 * 60);
    session.passes("ls", "");
    eventually(|| world.json(&["status"])["reflection"]["sessions_waiting"] == 0 && is_idle(&world));

    session.fails("zap export", "error: the disk is gone");
    world.wait_seconds(40 * 60);
    world.session("after the crash").start();
    eventually(|| model.questions().len() == 2 && is_idle(&world));
}

#[test]
fn it_keeps_to_its_daily_cap_which_does_not_bind_the_user() {
    let world = World::new();
    let model = Model::enabled(&world);
    world.json(&["config", "set", "reflect.daily_tokens", "100"]);
    meet(&world, "first");
    assert_eq!(world.json(&["reflect", "--background"])["calls"], 1);
    meet(&world, "second");
    assert_eq!(world.json(&["reflect", "--background"])["held_back"], true);
    world.wait_days(1);
    assert_eq!(world.json(&["reflect", "--background"])["calls"], 1);
    meet(&world, "third");
    assert_eq!(world.json(&["reflect"])["calls"], 1);
    assert_eq!(model.questions().len(), 3);
}

#[test]
fn it_backs_off_after_failures_and_a_stop_of_a_day_is_shown_once() {
    let world = World::new();
    let model = Model::enabled(&world);
    meet(&world, "first");
    model.does("echo 'your quota is spent' >&2; exit 1");
    for _ in 0..5 {
        world.engram(&["reflect", "--background"]);
    }
    assert_eq!(model.questions().len(), 2);
    assert_says(world.engram(&["doctor"]), &["reflection", "quota is spent"]);

    let notice = || {
        let prompt =
            json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": world.project, "prompt": "go on"});
        world.hook("claude-code", &prompt).stdout
    };
    assert_eq!(notice(), "");
    world.wait_days(2);
    assert_says(notice(), &["reflection stopped", "quota is spent"]);
    assert_eq!(notice(), "");

    model.answers(&json!({"lessons": [], "rules": []}));
    assert_eq!(world.json(&["reflect", "--background"])["sessions_left"], 0);
    assert_eq!(world.json(&["status"])["reflection"]["stop"], json!(null));
}
