//! The policy that may stop a call, and can never trap the agent.

use serde_json::{Value, json};

use crate::support::{ENGRAM, World, assert_says, run};

fn enforcing() -> World {
    let world = World::new();
    world.learn_by_command("first");
    world.learn_by_edit("second");
    world.session("second").prompt("From now on use uv, not pip");
    world.json(&["config", "set", "policy", "enforce"]);
    world
}

#[test]
fn a_rule_denies_every_time_and_a_lesson_yields_to_a_retry() {
    let world = enforcing();
    let session = world.session("s");
    session.start();
    for _ in 0..2 {
        assert_says(session.about_to_run("pip install requests"), &["DENIED", "use uv, not pip", "ask the user"]);
    }
    assert_says(session.about_to_run("npm run lint --fast"), &["DENIED", "leave out `--fast`", "same call again"]);
    assert_eq!(session.about_to_run("npm run lint --fast"), "");
}

#[test]
fn a_lesson_that_needs_an_edit_never_denies() {
    let world = enforcing();
    let session = world.session("s");
    session.start();
    assert_eq!(session.about_to_run("cargo test"), "");
    assert!(!session.about_to_edit("src/lib.rs", "a - b", "a * b + 1").contains("DENIED"));
}

#[test]
fn an_unprepared_session_fails_one_event_which_carries_the_packet() {
    let world = enforcing();
    let session = world.session("tool");
    assert_eq!(session.about_to_run("engram status"), "");
    assert_says(session.about_to_run("ls"), &["DENIED", "use uv, not pip"]);
    assert_eq!(session.about_to_run("ls"), "");
    let stop = || world.session("stop").send("Stop", json!({"stop_hook_active": false}));
    assert_says(stop(), &["DENIED", "use uv, not pip"]);
    assert_eq!(stop(), "");
}

#[test]
fn a_fault_denies_nothing() {
    let world = enforcing();
    let holder = world.sql();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(!world.session("s").faulty().about_to_run("pip install requests").contains("DENIED"));
    assert_eq!(world.session("s").faulty().send("Stop", json!({})), "");
}

#[test]
fn an_agent_cannot_switch_it_off() {
    let world = enforcing();
    for command in ["config set policy off", "setup claude --policy off --apply", "pause", "uninstall --apply"] {
        let refused = run(world.command(ENGRAM).env("CLAUDECODE", "1").args(command.split(' ')), b"");
        assert_says(refused, &["an agent cannot", "own terminal", "[exit 1]"]);
    }
    assert_eq!(world.json(&["config", "get", "policy"])["value"], "enforce");
}

/// The decision on a call, as Claude Code or Codex gets it.
fn decision(world: &World, agent: &str, command: &str) -> String {
    let payload = json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": {"command": command},
    });
    let reply: Value = serde_json::from_str(&world.hook(agent, &payload).stdout).unwrap_or_default();
    let [decision, reason] =
        ["permissionDecision", "permissionDecisionReason"].map(|key| &reply["hookSpecificOutput"][key]);
    format!("{} {}", decision.as_str().unwrap_or("allowed"), reason.as_str().unwrap_or_default())
}

#[test]
fn claude_code_asks_the_user_once_after_they_have_answered_a_denial() {
    let world = enforcing();
    let (session, call) = (world.session("s"), || decision(&world, "claude-code", "pip install requests"));
    session.prompt("Install requests");
    assert_says(call(), &["deny ", "asked to confirm"]);
    session.prompt("Yes, this once");
    let unattended = json!({"permission_mode": "bypassPermissions"});
    let denial = session.tool("PreToolUse", "Bash", json!({"command": "pip install requests"}), unattended);
    assert_says(denial, &["answering `allow mem_"]);
    assert_says(call(), &["ask ", "use uv, not pip", "Allow it this once?"]);
    assert_says(call(), &["deny "]);
    for prompt in ["No", "Write the docs", "And the changelog"] {
        session.prompt(prompt);
    }
    assert_says(call(), &["deny "]);
}

#[test]
fn elsewhere_only_the_users_own_answer_lets_one_call_through() {
    let world = enforcing();
    let say = |prompt: &str, subagent: Option<&str>| {
        let event =
            json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": prompt, "agent_id": subagent});
        world.hook("codex", &event);
    };
    let call = |command: &str| decision(&world, "codex", command);
    world.json(&["remember", "Never use yarn"]);
    say("Install requests", None);
    let denial = call("pip install requests");
    let answer = denial.split('`').find(|part| part.starts_with("allow mem_")).unwrap();
    for (prompt, subagent) in
        [("Go ahead", None), (&*format!("Don't {answer}"), None), (&denial, None), (answer, Some("helper"))]
    {
        say(prompt, subagent);
        assert_says(call("pip install requests"), &["deny "]);
    }
    say(&format!("{answer}, it is a hotfix"), None);
    assert_says(call("pip install requests && yarn add left-pad"), &["deny "]);
    assert_says(call("pip install --upgrade everything"), &["deny "]);
    assert_says(call("pip install requests"), &["allowed "]);
    assert_says(call("pip install requests"), &["deny "]);
    say(&format!("Yes, {answer}"), None);
    assert_says(call("pip install requests"), &["allowed "]);
}
