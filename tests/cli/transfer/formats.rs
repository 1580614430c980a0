//! Each agent's own files, found in their usual places, teach the same lesson.

use std::fs;
use std::path::Path;

use rusqlite::Connection;
use serde_json::json;

use crate::support::{self, World};

const CLINE: &str = ".cline/data/sessions/s1/s1";

pub fn fixture(world: &World, name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/transcripts").join(name);
    fs::read_to_string(path).unwrap().replace("/home/dev/project", world.project.to_str().unwrap())
}

fn database(path: &Path, sql: &str) -> Connection {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let connection = Connection::open(path).unwrap();
    connection.pragma_update(None, "journal_mode", "wal").unwrap();
    connection.execute_batch(sql).unwrap();
    connection
}

fn install(world: &World, name: &str, place: &str) {
    let (path, text) = (world.home.join(place), fixture(world, name));
    if name.ends_with(".sql") { drop(database(&path, &text)) } else { support::write(&path, &text) }
}

#[track_caller]
fn assert_teaches(world: &World, agent: &str) {
    world.wait_days(400);
    let report = world.json(&["import", "--apply"]);
    assert_eq!((&report["agents"], &report["skipped_rows"]), (&json!({agent: 1}), &json!(0)), "{report}");
    let memories = world.listed("memories");
    let content = memories[0]["content"].as_str().unwrap();
    assert!(
        memories.len() == 1 && content.contains("a - b` to `") && content.contains("a + b`"),
        "{agent}: {memories:?}"
    );
    assert_eq!(world.json(&["import", "--apply"])["events_added"], 0, "{agent}");
    let narrative = &world.json(&["continue"])["narrative"];
    assert!(narrative["goal"].as_str().unwrap().starts_with("Fix the failing test"), "{agent}: {narrative}");
    assert!(narrative["state"].as_str().unwrap().starts_with("Fixed add()"), "{agent}: {narrative}");
    assert_eq!(narrative["evidence"][0]["outcome"], "passed", "{agent}");
}

#[test]
fn one_file_agents() {
    for (agent, name, place) in [
        ("claude-code", "claude-code.jsonl", ".claude/projects/p/s.jsonl"),
        ("claude-code", "claude-code-older.jsonl", ".claude/projects/p/s.jsonl"),
        ("codex", "codex.jsonl", ".codex/sessions/2026/12/25/rollout-1.jsonl"),
        ("codex", "codex-older.jsonl", ".codex/archived_sessions/rollout-1.jsonl"),
        ("opencode", "opencode.sql", ".local/share/opencode/opencode.db"),
        ("copilot", "copilot.jsonl", ".copilot/session-state/s/events.jsonl"),
        ("openclaw", "openclaw.jsonl", ".openclaw/agents/main/sessions/s.jsonl"),
        ("hermes", "hermes.sql", ".hermes/state.db"),
        ("workbuddy", "workbuddy.jsonl", ".workbuddy/projects/p/s.jsonl"),
    ] {
        let world = World::new();
        install(&world, name, place);
        let (path, before) = (world.home.join(place), fs::read(world.home.join(place)).unwrap());
        assert_teaches(&world, agent);
        assert_eq!(
            (fs::read(&path).unwrap(), path.parent().unwrap().read_dir().unwrap().count()),
            (before, 1),
            "{agent}"
        );
    }
}

#[test]
fn cline() {
    let world = World::new();
    install(&world, "cline.json", &format!("{CLINE}.json"));
    install(&world, "cline-messages.json", &format!("{CLINE}.messages.json"));
    assert_teaches(&world, "cline");
}

#[test]
fn gemini() {
    let world = World::new();
    install(&world, "gemini.jsonl", ".gemini/tmp/project/chats/session-1.jsonl");
    support::write(&world.home.join(".gemini/tmp/project/.project_root"), world.project.to_str().unwrap());
    assert_teaches(&world, "gemini");
}

#[test]
fn a_database_that_its_agent_holds_open_is_read_with_its_log() {
    let world = World::new();
    let _open = database(&world.home.join(".local/share/opencode/opencode.db"), &fixture(&world, "opencode.sql"));
    assert_teaches(&world, "opencode");
}

#[test]
fn openclaw_database_with_compressed_rows() {
    let world = World::new();
    let table = "CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd, created_at)";
    let store = database(&world.home.join(".openclaw/agents/main/agent/openclaw-agent.sqlite"), table);
    for (seq, row) in (0..).zip(fixture(&world, "openclaw.jsonl").lines()) {
        let packed = ruzstd::encoding::compress_to_vec(row.as_bytes(), ruzstd::encoding::CompressionLevel::Fastest);
        let (plain, packed) = if seq % 2 == 0 { (Some(row), None) } else { (None, Some(packed)) };
        store.execute("INSERT INTO transcript_events VALUES ('s', ?, ?, ?, 0)", (seq, plain, packed)).unwrap();
    }
    assert_teaches(&world, "openclaw");
}

#[test]
fn a_transcript_from_another_machine_goes_to_this_repository() {
    let world = World::new();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/transcripts/codex-older.jsonl");
    assert_eq!(world.json(&["import", path, "--apply"])["sessions_added"], 1);
    assert!(world.listed("lessons")[0]["tags"].as_array().unwrap().contains(&json!("file:calc.py")));
}
