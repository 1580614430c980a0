//! Nothing is lost, or recorded against the user's will, without a word.

use serde_json::json;

use crate::support::session::{GREEN, RED};
use crate::support::{ENGRAM, World, assert_says, write};

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    let world = World::new();
    for arguments in ["lessons export", "reference", "--help", "serve --openapi"] {
        let full = std::fs::File::create("/dev/full").unwrap();
        let output = world.command(ENGRAM).args(arguments.split(' ')).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments}");
        assert_says(String::from_utf8_lossy(&output.stderr), &["cannot write to standard output"]);
    }
}

#[test]
fn a_mistake_in_the_settings_does_not_switch_recording_on() {
    let utf16: String = "policy = \"off\"".chars().flat_map(|letter| [letter, '\0']).collect();
    for text in ["policy = \"off\"\n[budget\n", "policy = off", "policy = \"Advisory\"", &utf16] {
        let world = World::new();
        write(&world.config_file(), text);
        world.session("s").faulty().prompt("private words");
        assert_says(world.json(&["status"]), &["\"fault_count\":1", "\"event_count\":0", "\"spooled_count\":0"]);
    }
}

#[test]
fn settings_changed_at_once_all_stay() {
    let world = World::new();
    let keys =
        ["budget.start", "budget.prompt", "budget.think", "keep.event_days", "keep.trace_days", "keep.inbox_days"];
    let set =
        |key| world.command(ENGRAM).args(["config", "set", key, "77"]).stdout(std::process::Stdio::null()).spawn();
    for setter in keys.map(set) {
        assert!(setter.unwrap().wait().unwrap().success());
    }
    let settings = &world.json(&["config"])["settings"];
    assert!(keys.iter().all(|key| settings[key] == 77), "{settings}");
}

#[test]
fn a_notes_time_is_kept_or_refused() {
    let world = World::new();
    let times = [
        (json!("2020-03-04 10:00:00"), "T10:00:00Z"),
        (json!("2020-03-04T10:00:00.000"), "T10:00:00Z"),
        (json!("2020-03-04 12:00:00 +0200"), "T10:00:00Z"),
        (json!("2020-03-04 12:00:00+02"), "T10:00:00Z"),
        (json!("2020/03/04 10:00 UTC"), "T10:00:00Z"),
        (json!("Wed, 04 Mar 2020 10:00:00 GMT"), "T10:00:00Z"),
        (json!(1_583_316_000), "T10:00:00Z"),
        (json!("1583316000000"), "T10:00:00Z"),
        (json!("2020-03-04"), "T00:00:00Z"),
        (json!("Mar 4, 2020"), "T00:00:00Z"),
    ];
    for (nth, (time, expected)) in times.iter().enumerate() {
        let scope = format!("scope{nth}");
        world.file("notes.jsonl", &json!({"content": "Staging is rebuilt nightly", "createdAt": time}).to_string());
        world.json(&["import", "notes.jsonl", "--apply", "--scope", &scope]);
        let created_at = &world.json(&["memories", "--scope", &scope])["memories"][0]["created_at"];
        assert_eq!(*created_at, format!("2020-03-04{expected}"), "{time}");
    }
    for time in ["03/04/2020", "03/04/20", "yesterday"] {
        world.file("notes.jsonl", &json!({"content": "A note", "created_at": time}).to_string());
        assert_says(world.engram(&["import", "notes.jsonl", "--apply"]), &["line 1: created_at", "[exit 1]"]);
    }
}

#[test]
fn nothing_is_learned_across_an_event_that_was_dropped() {
    let past_the_deadline = json!({"file_path": "a.json", "content": "password ".repeat(400_000)});
    let too_many_values = json!({"file_path": "a.json", "content": "", "rows": vec![0; 600_000]});
    for (deadline, input, cause) in [(1, past_the_deadline, "gave up"), (60_000, too_many_values, "JSON values")] {
        let world = World::new();
        let session = world.session("s");
        session.fails("cargo test", RED);
        session.edits("src/lib.rs", "a - b", "a + b");
        write(&world.config_file(), &format!("hook.deadline_ms = {deadline}"));
        // The ids come first, as they do from the real client.
        let payload =
            json!({"session_id": "s", "hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": input});
        assert_eq!(world.hook("claude-code", &payload).code, 0);
        write(&world.config_file(), "hook.deadline_ms = 60000");
        session.passes("cargo test", GREEN);
        assert_says(world.json(&["status"]), &[cause]);
        assert_eq!(world.json(&["memories"])["memories"], json!([]));
    }
}

#[test]
fn a_paused_repository_leaves_nothing_in_the_spool() {
    let world = World::new();
    world.json(&["pause"]);
    let holder = world.sql();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    world.session("s").faulty().prompt("private words");
    holder.execute_batch("ROLLBACK; PRAGMA user_version = 999").unwrap();
    world.session("s").faulty().prompt("private words");
    assert!(!world.store().with_extension("sqlite3.spool").exists());
}

#[test]
fn every_mcp_request_with_an_id_is_answered() {
    let world = World::new();
    let mut mcp = world.mcp();
    let mut search = |query: &[u8]| {
        let start = br#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"engram_search","arguments":{"query":"#;
        mcp.request_in_bytes(&[start, query, br#"}},"id":2}"#].concat())
    };
    assert_eq!(search(br#""cut \ud83d""#)["isError"], false);
    assert_eq!(search(b"\"cut \xff\"")["isError"], false);
    assert_says(search(("[".repeat(100_000) + &"]".repeat(100_000)).as_bytes()), &["recursion limit"]);
    assert_eq!(search(br#""whole""#)["isError"], false);
}
