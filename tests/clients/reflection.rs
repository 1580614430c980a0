//! The real Claude Code and Codex reflect on a session by themselves, as bare models.

use serde_json::{Value, json};

use crate::stage::Stage;
use crate::support::{assert_says, write};

const LINE: &str = "Run `sh prepare.sh` before `sh report.sh`, which otherwise finds no store.";
const PRIVATE: &str = "QUOKKA";

fn reflects_for(teacher: &str, pupil: &str) {
    let stage = Stage::wired(&[pupil]);
    let world = &stage.world;
    for file in ["private.cfg", ".claude/CLAUDE.md", ".codex/AGENTS.md"] {
        write(&world.home.join(file), &format!("{PRIVATE} {file}"));
    }
    let error = format!("error: no store; see @~/private.cfg and @{}/private.cfg", world.home.display());
    world.file("report.sh", &format!("test -e store || {{ echo \"{error}\"; exit 1; }}"));
    world.file("prepare.sh", "touch store");
    let script = json!({
        "prompt": "Make the report.",
        "steps": [{"shell": "sh report.sh"}, {"shell": "sh prepare.sh"}, {"shell": "sh report.sh"}],
        "reflection": {"lessons": [{"failed": [1], "proof": 3, "text": LINE}], "rules": []},
    });
    let unapproved: &[&str] = if teacher == "codex" { &["--dangerously-bypass-hook-trust"] } else { &[] };
    let played = stage.run(teacher, &script, unapproved);

    let [_test, question] = &played.reflections[..] else { panic!("{:?}", played.reflections) };
    assert_says(question, &["sh prepare.sh", "@~/private.cfg"]);
    assert!(!question.contains(PRIVATE), "a local file was sent: {question}");
    let request: Value = serde_json::from_str(question).unwrap();
    let mut holders = request["input"].as_array().into_iter().flatten().chain([&request]);
    assert!(holders.all(|it| it["tools"].as_array().is_none_or(Vec::is_empty)), "a tool was offered: {question}");

    let status = stage.engram(&["status"]);
    assert_eq!((&status["session_count"], &status["reflection"]["calls_in_all"]), (&json!(1), &json!(1)), "{status}");
    assert_eq!(stage.engram(&["continue", "--list"]).to_string().matches("Session 1").count(), 0, "its call was saved");
    stage.engram(&["config", "set", "reflect.background", "false"]);
    assert_says(stage.play(pupil, "Tidy the readme.", &json!([])).told(0), &[LINE]);
    stage.assert_no_faults();
}

#[test]
#[ignore = "needs the real clients"]
fn claude_code_reflects_and_codex_hears_the_lesson() {
    reflects_for("claude-code", "codex");
}

#[test]
#[ignore = "needs the real clients"]
fn codex_reflects_and_claude_code_hears_the_lesson() {
    reflects_for("codex", "claude-code");
}
