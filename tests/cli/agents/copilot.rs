//! Copilot CLI: commands that outlast their call, subagents, and the events that take context.

use serde_json::json;

use super::{Capture, assert_learned_the_flag, both_ways, prompts, runs};
use crate::support::{World, assert_says, write};

#[test]
fn a_result_belongs_to_the_latest_command_in_its_shell_and_counts_once() {
    for world in both_ways("copilot", "copilot") {
        let runs = runs(&world);
        let of_the_shell: Vec<&str> = runs.lines().filter(|run| run.contains("; python3")).collect();
        assert_eq!(of_the_shell, ["2 sleep 32; python3 app.py --fast", "0 sleep 1; python3 app.py --quick"]);
    }
}

#[test]
fn what_the_client_reads_for_its_model_is_taken_in_at_the_next_call() {
    let capture = Capture::new("copilot", "copilot");
    // The log has times of its own, on the day of the capture.
    capture.world.wait_days(300);
    let mut next_call = capture.payload(&["postToolUse", "sleep 3\""]);
    next_call["_event"] = "preToolUse".into();
    let launch = capture.payloads.iter().position(|payload| payload["toolArgs"]["mode"] == "async").unwrap();
    for payload in capture.payloads[..=launch].iter().chain([&next_call, &next_call]) {
        capture.send(payload);
    }
    assert_eq!(runs(&capture.world), "2 sleep 32; python3 app.py --fast\n0 sleep 1; python3 app.py --quick");
    assert_learned_the_flag(&capture.world);
    assert_learned_the_flag(&Capture::new("copilot", "copilot").imported());
}

#[test]
fn a_prompt_and_a_subagent_are_given_context() {
    let capture = Capture::new("copilot", "copilot");
    capture.world.json(&["retain", "The app needs Python 3.11 to run."]);
    capture.world.session("earlier").prompt("From now on use pnpm, not npm.");
    let mut prompt = capture.payload(&["userPromptSubmitted"]);
    prompt["prompt"] = "Which Python does the app need to run?".into();
    assert_says(capture.send(&prompt), &["additionalContext", "3.11"]);
    assert_says(capture.send(&capture.payload(&["subagentStart"])), &["additionalContext", "pnpm"]);
}

#[test]
fn a_notice_that_wakes_the_model_is_not_the_users() {
    let capture = Capture::new("copilot", "copilot");
    let mut prompt = capture.payload(&["userPromptSubmitted"]);
    capture.send(&prompt);
    prompt["prompt"] =
        format!("<system_notification>\n{}\n</system_notification>", capture.payload(&["Notification"])["message"])
            .into();
    prompt["timestamp"] = 0.into();
    capture.send(&prompt);
    assert_eq!(prompts(&capture.world, true), ["Run the app."]);
}

#[test]
fn through_claude_codes_hooks_it_is_still_one_copilot_session() {
    let world = Capture::new("claude-code", "copilot-borrowed").live();
    let status = world.json(&["status"]);
    assert_eq!((&status["agents"][0]["agent"], &status["session_count"]), (&"copilot".into(), &1.into()));
    assert_eq!(
        (prompts(&world, true), prompts(&world, false)),
        (vec!["Hello there.".into()], vec!["Always use yarn.".into()])
    );
}

#[test]
fn an_answer_that_is_written_after_the_stop_is_stored_once() {
    let world = World::new();
    let log = world.home.join(".copilot/session-state/s/events.jsonl");
    let send =
        |event: &str| world.hook("copilot", &json!({"hook_event_name": event, "sessionId": "s", "prompt": "Go on."}));
    let mut rows = String::new();
    for (id, next) in [("first", "userPromptSubmitted"), ("second", "sessionEnd")] {
        rows += "{\"type\":\"user.message\"}\n";
        write(&log, &rows);
        send("agentStop");
        rows +=
            &format!("{}\n", json!({"type": "assistant.message", "id": id, "data": {"content": format!("The {id}.")}}));
        write(&log, &rows);
        send(next);
    }
    send("sessionEnd");
    let events = world.events();
    assert_eq!(
        events.lines().filter(|it| it.starts_with("answer ")).collect::<Vec<_>>(),
        ["answer The first.", "answer The second."]
    );
}
