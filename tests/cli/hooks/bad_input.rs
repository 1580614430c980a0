//! Whatever goes wrong, a hook exits 0, says nothing harmful and leaves a fault.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::support::{HOOK, World, assert_says, run, write};

const PROMPT: &str = r#"{"session_id": "s", "prompt": "hello"}"#;

#[track_caller]
fn assert_fails_open(world: &World, arguments: &str, input: &[u8], cause: &str) {
    let before = world.json(&["status"])["fault_count"].as_u64().unwrap();
    let output = run(world.command(HOOK).args(arguments.split_whitespace()), input);
    assert_eq!((output.code, output.stdout.as_str(), output.stderr.as_str()), (0, "", ""));
    let status = world.json(&["status"]);
    assert_eq!(status["fault_count"], before + 1, "{arguments}");
    assert_says(status["faults"].as_array().unwrap().last().unwrap(), &[cause]);
}

#[test]
fn unusable_input_and_arguments() {
    let world = World::new();
    for agent in ["claude-code", "codex"] {
        for (event, input, cause) in [
            ("Stop", &b""[..], "empty"),
            ("Stop", br#"{"session_id": "s", "cw"#, "EOF"),
            ("Stop", b"\x00\xff\xfe\x80", "not a JSON object"),
            ("Stop", b"[1, 2]", "not a JSON object"),
            ("Stop", br#"{"session_id": 7}"#, "invalid type"),
            ("UserPromptSubmit", br#"{"session_id": "s", "prompt": ["x"]}"#, "invalid type"),
            ("PostToolUse", br#"{"session_id": "s", "tool_name": "Bash", "tool_input": 3}"#, "`command`"),
            ("Nonsense", PROMPT.as_bytes(), "not a hook event"),
        ] {
            assert_fails_open(&world, &format!("{event} --agent {agent}"), input, cause);
        }
    }
    for (arguments, cause) in [
        ("", "missing"),
        ("UserPromptSubmit --agent", "needs a value"),
        ("UserPromptSubmit --agent emacs", "not an agent"),
        ("UserPromptSubmit --agent codex --frob", "unknown argument"),
        ("UserPromptSubmit --agent codex --policy strict", "not a policy"),
    ] {
        assert_fails_open(&world, arguments, PROMPT.as_bytes(), cause);
    }
    assert_eq!(world.json(&["status"])["event_count"], 0);
}

#[test]
fn a_corrupt_newer_or_foreign_store_is_left_untouched() {
    type Damage = fn(&World);
    let damage: [(&str, Damage); 3] = [
        ("damaged", |world| write(&world.store(), &"not a database ".repeat(500))),
        ("newer Engram", |world| world.sql().execute_batch("PRAGMA user_version = 999").unwrap()),
        ("another program", |world| world.sql().execute_batch("CREATE TABLE theirs (x)").unwrap()),
    ];
    for (cause, damage) in damage {
        let world = World::new();
        fs::create_dir_all(world.store().parent().unwrap()).unwrap();
        damage(&world);
        let before = fs::read(world.store()).unwrap();
        assert_fails_open(&world, "UserPromptSubmit --agent codex", PROMPT.as_bytes(), cause);
        assert_says(world.engram(&["lessons"]), &[cause, "[exit 1]"]);
        assert_eq!(fs::read(world.store()).unwrap(), before);
    }
}

#[test]
fn a_locked_store_still_answers_and_the_events_are_stored_later() {
    let world = World::new();
    world.learn_by_edit("first");
    let holder = world.sql();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_says(world.session("second").faulty().prompt("why does cargo test fail in adds"), &["a + b"]);
    world.session("second").faulty().learns_by_command();
    drop(holder);

    world.session("third").prompt("hello");
    let stored: i64 = world.sql().query_row("SELECT count(*) FROM memories", [], |row| row.get(0)).unwrap();
    assert_eq!(stored, 2);
    assert_says(world.json(&["status"]), &["\"fault_count\":3", "is locked", "\"spooled_count\":0"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_only_store_still_answers() {
    let world = World::new();
    world.learn_by_command("first");
    let start = json!({"session_id": "second", "source": "startup"}).to_string();
    let output = run(world.read_only(HOOK).args(["SessionStart", "--agent", "codex"]), start.as_bytes());
    assert_eq!(output.code, 0, "{output}");
    assert_says(&output.stdout, &["--fast"]);
    assert_says(world.json(&["status"]), &["\"fault_count\":1", "read-only"]);
}

#[test]
fn input_that_never_ends_meets_the_deadline() {
    let world = World::new();
    write(&world.config_file(), "");
    let mut hook = world.command(HOOK).args(["Stop", "--agent", "codex"]).stdin(Stdio::piped()).spawn().unwrap();
    let _open = hook.stdin.take();
    assert!(hook.wait().unwrap().success());
    assert_says(world.json(&["status"]), &["gave up after 900 ms"]);
}

#[test]
fn a_broken_settings_file_is_a_fault_but_hooks_go_on() {
    let world = World::new();
    write(&world.config_file(), "[budget]\nstart = [");
    world.session("s").faulty().prompt("hello");
    assert_says(world.json(&["status"]), &["config.toml line 2", "\"event_count\":1"]);
}

#[test]
fn a_huge_output_adds_little_and_keeps_its_error_line() {
    let noise = "compiling one more of very many small modules\n".repeat(115_000);
    for error in ["src/a.c:4:3: error: 'totl' undeclared", "zap stopped with a fatal problem in the widget cache"] {
        let world = World::new();
        world.session("s").prompt("build it");
        let size = || world.json(&["status"])["store_bytes"].as_u64().unwrap();
        let before = size();
        world.session("s").fails("make", &format!("{noise}{error}\n{noise}"));
        assert!(size() - before < 16 * 1024);
        assert_says(world.events(), &[error.rsplit(":3: ").next().unwrap()]);
    }
}

#[test]
fn sixteen_writers_on_a_new_store_lose_nothing() {
    let world = World::new();
    let event = |writer: usize, nth: usize| {
        let mut hook = world.command(HOOK);
        hook.args(["PostToolUse", "--agent", "claude-code"]);
        let payload = json!({"session_id": format!("s{writer}"), "tool_name": "Bash", "tool_use_id": format!("c{nth}"),
            "tool_input": {"command": format!("echo {nth}")}, "tool_response": {"stdout": ""}});
        (hook, payload.to_string())
    };
    std::thread::scope(|threads| {
        for writer in 0..16 {
            let events: Vec<_> = (0..50).map(|nth| event(writer, nth)).collect();
            threads.spawn(|| {
                events.into_iter().for_each(|(mut hook, input)| assert_eq!(run(&mut hook, input.as_bytes()).code, 0))
            });
        }
    });
    assert_eq!(world.json(&["status"])["event_count"], 800);
    assert_eq!(world.json(&["integrity", "verify"])["ok"], true);
}
