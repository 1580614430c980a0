//! Each way to reach a model, and the question that `setup` asks.

use serde_json::json;

use super::{LINE, meet};
use crate::support::claude::StandIn;
use crate::support::{ENGRAM, World, assert_says, run, write};

fn claude_says(world: &World, result: &serde_json::Value) -> String {
    write(&world.root.join("said"), &result.to_string());
    format!("cat '{}'", world.root.join("said").display())
}

fn success(answer: &serde_json::Value) -> serde_json::Value {
    json!({"result": answer.to_string(), "is_error": false, "usage": {"input_tokens": 900, "output_tokens": 50}})
}

#[test]
fn claude_is_asked_with_a_capable_model_and_its_failures_say_what_to_do() {
    let world = World::new();
    let claude = StandIn::new(&world, &claude_says(&world, &success(&json!({"lessons": [], "rules": []}))));
    claude.engram(&["setup", "claude", "--apply", "--reflect", "claude"]).json();
    assert_says(claude.arguments().join(" "), &["--model sonnet", "--safe-mode", "CLAUDE_CODE_DISABLE_ATTACHMENTS"]);
    world.json(&["config", "set", "reflect.background", "false"]);
    meet(&world, "first");
    for (failure, next_step) in [
        (json!({"result": "Limit reached", "is_error": true, "api_error": "usage_limit_reached"}), "quota is spent"),
        (json!({"result": "Not logged in", "is_error": true, "api_error": "no_credential"}), "log in again"),
    ] {
        claude_says(&world, &failure);
        assert_says(claude.engram(&["reflect"]), &[next_step]);
        assert_eq!(claude.engram(&["reflect", "--background"]).json()["held_back"], true);
    }
    claude_says(&world, &success(&json!({"lessons": [{"failed": [1], "proof": 4, "text": LINE}]})));
    assert_eq!(claude.engram(&["reflect"]).json()["tokens"], 950);
    assert_eq!(world.lesson()["worded_by"], "claude (sonnet)");
}

#[test]
fn a_provider_that_does_not_answer_is_not_enabled() {
    let world = World::new();
    for (words, cause) in [
        (&["command"][..], "no command line"),
        (&["command", "--command", "/bin/echo hello"], "not the JSON"),
        (&["command", "--command", "no-such-model"], "no `no-such-model` on PATH"),
        (&["anthropic"], "ANTHROPIC_API_KEY is not set"),
    ] {
        assert_says(world.engram(&[&["reflect", "enable"], words].concat()), &[cause]);
        assert_eq!(world.json(&["config", "get", "reflect.provider"])["value"], "off");
    }
}

/// Runs `engram setup claude --apply` on a real terminal, and types `key` if it asks.
fn setup_on_a_terminal(world: &World, claude: &StandIn, key: &str) -> String {
    const TERMINAL: &str = "import os, pty, sys
def read(fd):
    text = os.read(fd, 4096)
    if b'[y/N]' in text:
        os.write(fd, sys.argv[1].encode())
    return text
pty.spawn(sys.argv[2:], read, lambda fd: b'')";
    let mut python = world.command("/usr/bin/python3");
    python
        .env("PATH", &claude.folder)
        .env("TERM", "xterm")
        .args(["-c", TERMINAL, key, ENGRAM, "setup", "claude", "--apply"]);
    run(&mut python, b"").stdout
}

#[test]
fn setup_asks_once_on_a_terminal() {
    for (key, provider) in [("y", "claude"), ("n", "off"), ("\r", "off")] {
        let world = World::new();
        let claude = StandIn::new(&world, &claude_says(&world, &success(&json!({"lessons": [], "rules": []}))));
        assert_says(
            setup_on_a_terminal(&world, &claude, key),
            &["Claude Code", "redacted excerpts", "tokens", "[y/N]"],
        );
        assert_eq!(world.json(&["config", "get", "reflect.provider"])["value"], provider);
        assert!(!setup_on_a_terminal(&world, &claude, "y").contains("reflect on your sessions"));
    }
}
