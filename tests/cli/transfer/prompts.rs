//! A prompt is what the user typed, whatever the client wraps it in, in a hook as in a transcript.

use serde_json::{Value, json};

use super::transcript::{Transcript, tick, write_now};
use crate::support::World;

const ASKED: &str = "Why is the total off?";
const SELECTED: &str = "From now on use yarn, not npm.";

/// The session's goal, provided that nothing became a rule.
#[track_caller]
fn goal(world: &World) -> Value {
    assert_eq!((world.listed("memories").len(), &world.json(&["inbox"])["items"]), (0, &json!([])));
    world.json(&["continue"])["narrative"]["goal"].clone()
}

#[test]
fn an_editors_notes_to_claude_code_are_not_the_users_words() {
    let prompt = format!(
        "<ide_opened_file>The user opened NOTES.md.</ide_opened_file>\n\
        <ide_selection>Lines 1 to 2:\n{SELECTED}\n</ide_selection>\n{ASKED}"
    );
    for is_hooked in [true, false] {
        let world = World::new();
        let mut session = Transcript::new(&world, "s");
        session.is_hooked = is_hooked;
        session.asked(&prompt).passes("make", "");
        world.json(&["import", "--apply"]);
        assert_eq!(goal(&world), ASKED);
    }
}

#[test]
fn an_editors_notes_to_codex_are_not_the_users_words() {
    for prompt in [
        format!("# Context from my IDE setup:\n\n## Selection:\n{SELECTED}\n\n## My request for Codex:\n{ASKED}\n"),
        format!("\n# Files mentioned by the user:\n\n## a.png: /pictures/a.png\n\n## My request:\n{ASKED}\n"),
    ] {
        let (live, past) = (World::new(), World::new());
        live.hook("codex", &json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": prompt}));
        assert_eq!(live.number(&format!("SELECT count(*) FROM sessions WHERE body ->> 'goal' = '{ASKED}'")), 1);

        let rollout = super::formats::fixture(&past, "codex-older.jsonl");
        let rollout = rollout.replace("\"Fix the failing test in calc.py\"", &json!(prompt).to_string());
        write_now(&past, &past.home.join(".codex/sessions/rollout-1.jsonl"), &rollout);
        assert_eq!(past.json(&["continue"])["narrative"]["goal"], ASKED);
    }
}

#[test]
fn a_slash_command_is_a_request_unless_the_client_or_the_model_made_it() {
    let world = World::new();
    Transcript::new(&world, "s")
        .asked("<command-name>/model</command-name>\n<command-message>model</command-message>")
        .asked("<command-message>The skill is running</command-message>\n<command-name>pdf</command-name>")
        .asked("<command-message>dig</command-message>\n<command-name>/dig</command-name>\n<command-args>the total</command-args>")
        .passes("make", "");
    assert_eq!(goal(&world), "/dig the total");
}

#[test]
fn a_slash_command_that_a_hook_saw_is_not_imported_again() {
    let world = World::new();
    let row = json!({
        "type": "user", "sessionId": "s", "promptId": "p", "cwd": world.project, "timestamp": tick(&world).to_rfc3339(),
        "message": {"content": "<command-message>dig</command-message>\n<command-name>/dig</command-name>"},
    });
    write_now(&world, &Transcript::new(&world, "s").path(), &format!("{row}\n"));
    world.session("s").send("UserPromptSubmit", json!({"prompt": "/dig ", "prompt_id": "p"}));
    let report = world.json(&["import", "--apply"]);
    assert_eq!([&report["sessions_read"], &report["events_added"]], [1, 0], "{report}");
}
