//! Commands that a client runs otherwise than in a POSIX shell that it waits for.

use serde_json::json;

use crate::learning::TRAPS;
use crate::stage::Stage;

#[test]
#[ignore = "needs the real clients"]
fn claude_code_learns_in_powershell() {
    let (stage, trap) = (Stage::wired(&["claude-code"]), &TRAPS[0]);
    trap.plant(&stage);
    let step = |command: String| json!({"tool": "PowerShell", "input": {"command": format!("& {command}")}});
    let variables = json!({"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"});
    let script = json!({"prompt": "Run the report.", "steps": [step(trap.command()), step(trap.mended())]});
    stage.run("claude-code", &script, &["--settings", &json!({"env": variables}).to_string()]);
    trap.assert_told(&stage.play("claude-code", "Say hello.", &json!([])).told(0), &stage.world.events());
}

/// Copilot itself reads the result for its model, with no hook.
#[test]
#[ignore = "needs the real clients"]
fn copilot_learns_from_a_background_command() {
    let (stage, trap) = (Stage::wired(&["copilot"]), &TRAPS[0]);
    trap.plant(&stage);
    let launch =
        json!({"tool": "bash", "input": {"command": trap.command(), "description": "Run it", "mode": "async"}});
    // A real model takes longer to answer than Copilot does to write its log.
    let steps = json!([launch, {"shell": "sleep 3"}, {"shell": "sleep 1"}, {"shell": trap.mended()}]);
    stage.play("copilot", "Run the report.", &steps);
    trap.assert_told(&stage.play("copilot", "Say hello.", &json!([])).told(0), &stage.world.events());
}
