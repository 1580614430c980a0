//! Agents that were never run, with payloads written from their documentation, and the generic event.

use serde_json::{Value, json};

use super::{hook, status_without_faults};
use crate::support::World;

const ERROR: &str = "Error: Cannot find module 'left-pad'";
const FIX: &str = "npm install left-pad";
const STEPS: [(&str, i32, &str); 3] =
    [("npm test", 1, ERROR), (FIX, 0, "added 1 package"), ("npm test", 0, "1 passing")];

fn merged(mut payload: Value, more: Value) -> Value {
    payload.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    payload
}

fn cursor(world: &World, session: &str, event: &str, own: Value) -> Value {
    let roots = [&world.project];
    merged(
        json!({"conversation_id": session, "hook_event_name": event, "cursor_version": "2.6", "workspace_roots": roots}),
        own,
    )
}

fn cursor_ran(world: &World, session: &str, step: usize) -> Value {
    let (command, exit, output) = STEPS[step];
    let result = json!({"exitCode": exit, "stdout": output}).to_string();
    let call = json!({"tool_name": "Shell", "tool_input": {"command": command}, "tool_use_id": step.to_string(), "tool_output": result});
    cursor(world, session, "postToolUse", call)
}

fn copilot_ran(session: &str, step: usize) -> Value {
    let (command, exit, output) = STEPS[step];
    let result = json!({"textResultForLlm": format!("{output}\n<exited with exit code {exit}>")});
    let arguments = json!({"command": command}).to_string();
    json!({"sessionId": session, "timestamp": step, "toolName": "bash", "toolArgs": arguments, "toolResult": result})
}

fn generic_ran(session: &str, step: usize) -> Value {
    let (command, exit, output) = STEPS[step];
    json!({"agent": "my-tool", "session_id": session, "command": command, "exit_code": exit, "output": output})
}

fn teach(world: &World) {
    (0..3).for_each(|step| drop(hook(world, "after-tool --agent generic", &generic_ran("teacher", step))));
}

#[track_caller]
fn assert_holds(reply: &Value, field: &str, text: &str) {
    assert!(reply[field].as_str().is_some_and(|said| said.contains(text)), "{reply}");
}

#[test]
fn each_learns_and_is_told_in_its_own_envelope() {
    type Ran = fn(&World, &str, usize) -> Value;
    let agents: [(&str, Ran, &str, &str); 3] = [
        ("postToolUse --agent cursor", cursor_ran, "additional_context", "cursor"),
        ("postToolUse --agent copilot", |_, session, step| copilot_ran(session, step), "additionalContext", "copilot"),
        ("after-tool --agent generic", |_, session, step| generic_ran(session, step), "context", "my-tool"),
    ];
    for (arguments, ran, field, name) in agents {
        let world = World::new();
        let silence = if name == "cursor" { json!({}) } else { Value::Null };
        (0..3).for_each(|step| assert_eq!(hook(&world, arguments, &ran(&world, "a", step)), silence));
        assert_holds(&hook(&world, arguments, &ran(&world, "b", 0)), field, FIX);
        assert_eq!(status_without_faults(&world)["agents"][0]["agent"], name);
    }
}

#[test]
fn cursor_is_given_context_with_a_prompt() {
    let world = World::new();
    world.json(&["retain", "The app needs Python 3.11 to run."]);
    let prompt = json!({"prompt": "Which Python does the app need to run?"});
    let reply = hook(&world, "beforeSubmitPrompt --agent cursor", &cursor(&world, "a", "beforeSubmitPrompt", prompt));
    assert_holds(&reply, "additional_context", "3.11");
}

#[test]
fn enforce_denies_where_the_agent_can_deny_and_never_cancels_clines_run() {
    let world = World::new();
    hook(&world, "prompt --agent generic", &json!({"session_id": "a", "text": "From now on use pnpm, not npm."}));
    let ask = |arguments: &str, payload: Value| hook(&world, &format!("{arguments} --policy enforce"), &payload);
    let npm = json!({"command": "npm install"});

    assert_holds(
        &ask("sessionStart --agent cursor", cursor(&world, "b", "sessionStart", json!({}))),
        "additional_context",
        "pnpm",
    );
    let call = cursor(&world, "b", "preToolUse", json!({"tool_name": "Shell", "tool_input": npm}));
    assert_holds(&hook(&world, "preToolUse --agent cursor", &call), "additional_context", "pnpm");
    assert_eq!(ask("preToolUse --agent cursor", call)["permission"], "deny");

    assert_holds(&ask("sessionStart --agent copilot", json!({"sessionId": "c"})), "additionalContext", "pnpm");
    let reply = ask("preToolUse --agent copilot", json!({"sessionId": "c", "toolName": "bash", "toolArgs": npm}));
    assert_holds(&reply, "permissionDecisionReason", "pnpm");

    assert_holds(
        &ask("before-tool --agent generic", json!({"session_id": "a", "command": "npm install"})),
        "deny",
        "pnpm",
    );

    let call = json!({"toolName": "run_commands", "parameters": {"commands": "[\"npm install\"]"}});
    let reply =
        ask("PreToolUse --agent cline-extension", json!({"hookName": "PreToolUse", "taskId": "d", "preToolUse": call}));
    assert_holds(&reply, "contextModification", "pnpm");
    assert!(reply["cancel"] == false && !reply.to_string().contains("stopped"), "{reply}");
}

#[test]
fn a_result_that_clines_extension_lost_proves_nothing() {
    let world = World::new();
    (0..2).for_each(|step| {
        drop(hook(
            &world,
            "after-tool --agent generic",
            &merged(generic_ran("a", step), json!({"agent": "cline-extension"})),
        ))
    });
    let call = json!({"toolName": "run_commands", "parameters": {"commands": "[\"npm test\"]"}, "result": "[object Object]", "success": true});
    hook(
        &world,
        "PostToolUse --agent cline-extension",
        &json!({"hookName": "PostToolUse", "taskId": "a", "postToolUse": call}),
    );
    let status = status_without_faults(&world);
    assert_eq!([&status["event_count"], &status["lesson_count"]], [3, 0]);
}

#[test]
fn an_event_that_also_comes_through_another_agents_hooks_is_recorded_once_under_its_sender() {
    let cli =
        json!({"hookName": "agent_start", "taskId": "a", "agent_id": "main", "timestamp": "2026-03-01T09:00:00Z"});
    let copilot = json!({"hook_event_name": "SessionStart", "session_id": "a", "timestamp": "2026-03-01T09:00:00Z"});
    let cursor = json!({"hook_event_name": "sessionStart", "conversation_id": "a", "cursor_version": "2.6"});
    for (sender, lender, payload) in
        [("cursor", "claude-code", cursor), ("copilot", "claude-code", copilot), ("cline", "cline-extension", cli)]
    {
        let world = World::new();
        let borrowed = || hook(&world, &format!("SessionStart --agent {lender}"), &payload);
        borrowed();
        world.json(&["setup", sender, "--apply"]);
        borrowed();
        let status = status_without_faults(&world);
        assert_eq!((&status["event_count"], &status["agents"][0]["agent"]), (&json!(1), &json!(sender)));
    }
}

#[test]
fn a_projects_hooks_stand_down_beside_user_wide_ones() {
    let world = World::new();
    teach(&world);
    let fails = |session| hook(&world, "postToolUse --agent copilot --origin project", &copilot_ran(session, 0));
    world.json(&["setup", "copilot", "--apply", "--project"]);
    assert_holds(&fails("a"), "additionalContext", FIX);
    world.json(&["setup", "copilot", "--apply"]);
    assert_eq!(fails("b"), Value::Null);
}

#[test]
fn bad_input_is_a_fault_and_never_a_reply() {
    let agents = ["opencode", "cline", "cline-extension", "gemini", "cursor", "copilot", "generic"];
    let inputs = [json!([]), json!({}), json!({"session_id": 1, "hook": 2, "hookName": 3, "conversation_id": []})];
    let world = World::new();
    for (agent, input) in agents.iter().flat_map(|agent| inputs.iter().map(move |input| (agent, input))) {
        assert_eq!(hook(&world, &format!("preToolUse --agent {agent}"), input), Value::Null);
    }
    assert_eq!(world.json(&["status"])["fault_count"], agents.len() * inputs.len());
}
