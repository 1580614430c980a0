//! Nothing is lost, or recorded against the user's will, without a word.

use serde_json::json;

use crate::support::mcp::{Client, MCP};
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
    for (text, named) in [
        ("policy = \"off\"\n[budget\n", "line 2"),
        ("policy = off", "line 1"),
        ("policy = [", "line 1"),
        ("policy = \"off\"\npolicy = \"assist\"", "line 2"),
        ("policy = \"Advisory\"", "`policy`"),
        ("policy = false", "`policy`"),
        ("polcy = \"off\"", "`polcy`"),
        ("[hooks]\nenabled = false", "`hooks.enabled`"),
        ("policy = \"assist\"\n[budget]\nstrat = 1\npolicy = \"off\"", "`budget.policy`"),
        (&utf16, "line 1"),
    ] {
        let world = World::new();
        write(&world.config_file(), text);
        world.session("s").faulty().prompt("private words");
        assert_says(world.json(&["status"]), &["\"fault_count\":1", "\"event_count\":0", "\"spooled_count\":0"]);
        assert_says(world.engram(&["doctor"]), &[named, "[exit 1]"]);
    }
}

#[test]
fn another_mistake_is_named_and_the_other_settings_hold() {
    for (line, named) in
        [("budget.strat = 400", "`budget.strat`"), ("budget.start = \"lots\"", "`budget.start`"), ("[budget", "line 3")]
    {
        let world = World::new();
        world.json(&["remember", "Never force push."]);
        write(&world.config_file(), &format!("policy = \"enforce\"\nhook.deadline_ms = 60000\n{line}"));
        let session = world.session("s").faulty();
        session.start();
        assert_says(session.about_to_run("git push -f"), &["DENIED"]);
        assert_says(world.json(&["status"]), &[named]);
    }
}

#[test]
fn a_setting_that_only_an_earlier_release_had_is_no_mistake() {
    for value in [true, false] {
        let world = World::new();
        let text = format!("hook.deadline_ms = 60000\n[recall]\nhashed_vectors = {value}\nmax_hops = 2\n");
        write(&world.config_file(), &text);
        world.session("s").prompt("rename the ledger");
        assert_says(world.json(&["status"]), &["\"fault_count\":0", "\"event_count\":1"]);
        world.json(&["config", "set", "budget.start", "77"]);
        let settings = &world.json(&["config"])["settings"];
        assert_eq!((&settings["recall.max_hops"], &settings["budget.start"]), (&json!(2), &json!(77)));
        assert_eq!(settings.get("recall.hashed_vectors"), None);

        // Beside a real mistake, it is neither named nor taken for a switch that turns the hooks off.
        write(&world.config_file(), &format!("{text}hub_sise = 3\n"));
        world.session("s").faulty().prompt("rename the journal");
        assert_says(world.json(&["status"]), &["`recall.hub_sise`", "\"event_count\":2"]);
    }
}

#[test]
fn settings_that_windows_saved_are_read_and_can_be_changed() {
    let text = "\u{feff}policy = \"advisory\"\r\n";
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let world = World::new();
        std::fs::write(world.config_file(), bytes).unwrap();
        world.json(&["config", "set", "budget.start", "77"]);
        let settings = &world.json(&["config"])["settings"];
        assert_eq!((&settings["policy"], &settings["budget.start"]), (&json!("advisory"), &json!(77)));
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

#[test]
fn a_line_that_is_no_mcp_message_gets_its_error_even_before_the_handshake() {
    let world = World::new();
    let mut mcp = Client::start(&mut world.command(MCP));
    for (line, code) in [("hello", -32700), (r#"{"jsonrpc":"2.0","id":1,"#, -32700), ("[]", -32600), ("{}", -32600)] {
        assert_eq!(mcp.request_in_bytes(line.as_bytes())["code"], code, "{line}");
    }
    let (mut mcp, _) = mcp.initialised("2025-11-25");
    assert_eq!(mcp.request_in_bytes(b"\nhello")["code"], -32700);
    assert_eq!(mcp.call("search", json!({"query": "x"}))["results"], json!([]));
    assert!(mcp.close());
}

#[cfg(unix)]
#[test]
fn a_preview_that_is_killed_leaves_no_copy_of_the_store() {
    let world = World::new();
    world.json(&["retain", "The cabinet is in the hall."]);
    let notes: String =
        (0..40_000).map(|n| format!("- Service {n} reads its settings from table {}\n", n * 7)).collect();
    world.file("notes.md", &notes);
    let mut preview =
        world.command(ENGRAM).args(["import", "notes.md"]).stdout(std::process::Stdio::null()).spawn().unwrap();
    let files = || std::fs::read_dir(world.root.join("tmp")).unwrap().count();
    for _ in 0..100 {
        std::thread::sleep(std::time::Duration::from_millis(20));
        if files() > 0 {
            break;
        }
    }
    preview.kill().and_then(|()| preview.wait()).unwrap();
    assert_eq!(files(), 0);
    assert!(!world.stored_bytes().contains("service 1"));
}
