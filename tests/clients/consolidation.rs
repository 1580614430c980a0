//! The real Claude Code takes the call that consolidation makes, and Engram reads what it prints.

use serde_json::json;

use crate::stage::Stage;
use crate::support::claude::StandIn;
use crate::support::write;

#[test]
#[ignore = "needs the real clients"]
fn claude_code_answers_as_a_bare_model_and_runs_no_hook() {
    let stage = Stage::wired(&["claude-code"]);
    let printed = stage.world.root.join("printed");
    let claude = StandIn::new(&stage.world, &format!("cat {}", printed.display()));
    let enable = || claude.engram(&["consolidation", "enable", "claude"]);
    assert_eq!(enable().code, 1);

    let arguments = claude.arguments();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).chain(["Ready?"]).collect();
    let played = stage.run("claude-code", &json!({}), &arguments);
    assert!(played.requests.is_empty(), "the model was offered tools");
    assert_eq!(stage.engram(&["status"])["event_count"], 0);
    assert!(!stage.world.home.join(".claude/projects").read_dir().is_ok_and(|mut projects| {
        projects.any(|project| project.unwrap().path().read_dir().unwrap().any(|entry| entry.unwrap().path().is_file()))
    }));

    write(&printed, played.output.lines().find(|line| line.starts_with('{')).unwrap());
    assert_eq!(enable().json()["provider"], "claude");
}
