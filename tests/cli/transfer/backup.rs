//! `backup` and `reset`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::json;

use crate::support::{self, ENGRAM, HOOK, World};

#[test]
fn a_backup_taken_while_hooks_write_is_whole_and_usable() {
    let world = World::new();
    world.learn_flag_lesson();
    let (mut hook, is_done) = (world.command(HOOK), AtomicBool::new(false));
    hook.args(["UserPromptSubmit", "--agent", "claude-code"]);
    let backups = std::thread::scope(|threads| {
        threads.spawn(|| {
            for nth in (0..).take_while(|_| !is_done.load(Relaxed)) {
                let payload =
                    json!({"session_id": "busy", "prompt": format!("From now on, never use tool{nth} in this repo.")});
                support::run(&mut hook, payload.to_string().as_bytes());
            }
        });
        let backups = ["a.db", "b.db", "c.db", "d.db"].map(|name| (name, world.engram(&["backup", name])));
        is_done.store(true, Relaxed);
        backups
    });
    for (name, output) in backups {
        assert_eq!(output.json()["file"], name);
        assert_eq!(fs::metadata(world.project.join(name)).unwrap().permissions().mode() & 0o777, 0o600);
        let on_copy =
            |arguments: &[&str]| support::run(world.command(ENGRAM).env("ENGRAM_DB", name).args(arguments), b"").json();
        on_copy(&["integrity", "verify"]);
        assert_eq!(on_copy(&["status"])["lesson_count"], 1);
    }
    assert_eq!(world.json(&["status"])["fault_count"], 0);
}

#[test]
fn a_backup_overwrites_nothing() {
    let world = World::new();
    let without_store = world.shown(&["backup", "copy.db"]);
    world.learn_flag_lesson();
    let made = world.shown(&["backup", "copy.db"]);
    let size = fs::metadata(world.project.join("copy.db")).unwrap().len() / 1024;
    let all = [without_store, made.replace(&format!("{size} KB"), "[SIZE]"), world.shown(&["backup", "copy.db"])];
    insta::assert_snapshot!("backup", all.concat());
}

#[test]
fn reset_erases_one_scope_down_to_its_bytes_and_only_for_the_user() {
    let world = World::new();
    world.learn_module_lesson();
    world.session("told").start();
    world.json(&["retain", "Billing runs at night", "--scope", "other"]);
    let by_agent = support::run(world.command(ENGRAM).env("CLAUDECODE", "1").args(["reset", "--scope", "."]), b"");
    let all =
        [by_agent.to_string(), world.shown(&["reset", "--scope", "typo"]), world.shown(&["reset", "--scope", "."])];
    insta::assert_snapshot!("reset", all.concat());
    assert!(world.listed("memories").is_empty());
    assert_eq!(
        world.json(&["search", "billing", "--scope", "other"])["results"][0]["content"],
        "Billing runs at night"
    );
    for file in fs::read_dir(world.store().parent().unwrap()).unwrap().map(|entry| entry.unwrap().path()) {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()).contains("pyyaml"), "{file:?}");
    }
    world.assert_sound();
}
