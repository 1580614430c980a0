//! What a model is asked, and what becomes of its lessons.

use serde_json::json;

use super::{LINE, MISSING, Model, meet};
use crate::support::{World, assert_says, write};

#[test]
fn a_worded_lesson_is_told_ahead_at_its_command_and_at_its_error() {
    let world = World::new();
    let model = Model::enabled(&world);
    meet(&world, "first");
    assert_eq!(world.session("before").start(), "");
    assert_eq!(model.words(&[1], Some(4), LINE)["lessons"][0]["text"], LINE);

    assert_says(world.session("a").start(), &[LINE, "outcome-confirmed"]);
    assert_says(world.session("b").about_to_run("zap report --week 9"), &[LINE]);
    assert_says(world.session("c").fails("zap report --week 9", MISSING), &[LINE]);
    let card = world.lesson();
    assert_eq!((&card["fix"], &card["worded_by"]), (&json!(LINE), &json!("command")));
    assert_says(world.json(&["search", "attach"]), &[LINE]);
    world.json(&["relearn"]);
    assert_eq!(world.lesson()["fix"], LINE);
    assert_eq!(world.json(&["integrity", "verify"])["ok"], true);
}

#[test]
fn it_travels_in_a_pack_as_the_same_line() {
    let (world, other) = (World::new(), World::new());
    let model = Model::enabled(&world);
    meet(&world, "first");
    model.words(&[1], Some(4), LINE);
    let pack = other.root.join("pack.json");
    write(&pack, &world.engram(&["lessons", "export"]).stdout);
    other.json(&["lessons", "import", pack.to_str().unwrap()]);
    other.json(&["inbox", "approve", other.lesson()["id"].as_str().unwrap()]);
    assert_says(other.session("s").fails("zap report", MISSING), &[&format!("- {LINE} (")]);
}

#[test]
fn a_question_holds_hidden_errors_the_agents_words_and_no_secret() {
    let world = World::new();
    let model = Model::enabled(&world);
    let transcript = world.root.join("s.jsonl");
    let call = json!({"type": "tool_use", "id": "toolu_01Zx9Qk2Lm8Rt4Vw6Yb3Nc5D", "name": "Bash", "input": {"command": "ship stage bob Xk29fQp7Lm3ZtR8vWb | tail -3"}});
    let result = json!({"type": "tool_result", "tool_use_id": call["id"], "content": "access denied"});
    let said = json!({"type": "text", "text": "Staging wants the VPN, with password=hunter2hunter2"});
    let row = |kind: &str, content| json!({"type": kind, "sessionId": "s", "cwd": world.project, "timestamp": "2026-01-01T00:00:00Z", "message": {"content": content}});
    write(&transcript, &format!("{}\n{}\n", row("assistant", json!([said, call])), row("user", json!([result]))));
    let session = world.session("s");
    let output = "uploading\nthe bucket said: access denied for API_TOKEN=abcd1234efgh5678";
    let ran = json!({"tool_name": "Bash", "tool_input": call["input"], "tool_use_id": call["id"], "tool_response": {"stdout": output}, "transcript_path": transcript});
    session.send("PostToolUse", ran);
    session.stops();

    let preview = world.json(&["reflect", "--dry-run"]);
    assert!(model.questions().is_empty());
    world.json(&["reflect"]);
    let question = model.questions().remove(0);
    assert_eq!(question["prompt"], preview["would_send"][0]);
    assert_eq!(question["steps"], json!([{"n": 1, "call_id": call["id"], "failed": true}]));
    assert_says(&question["prompt"], &["Staging wants the VPN", "access denied", "ship stage"]);
    assert!(
        !["hunter2", "abcd1234", "Xk29fQp7"].iter().any(|secret| question.to_string().contains(secret)),
        "{question}"
    );
    assert_eq!(world.json(&["reflect"])["calls"], 0);
}

#[test]
fn a_problem_is_asked_about_ever_more_seldom_and_not_once_it_has_a_lesson() {
    let world = World::new();
    let model = Model::enabled(&world);
    let is_asked = |nth: &usize| {
        meet(&world, &nth.to_string());
        world.json(&["reflect"])["calls"] == 1
    };
    assert_eq!((1..=10).filter(is_asked).collect::<Vec<_>>(), [1, 2, 3, 5, 9]);
    assert_says(&model.questions()[4]["prompt"], &[&format!("[in 9 sessions] {MISSING}")]);

    let world = World::new();
    let model = Model::enabled(&world);
    meet(&world, "first");
    model.words(&[1], Some(4), LINE);
    meet(&world, "second");
    assert_eq!(world.json(&["reflect"])["calls"], 0);
    assert_says(world.session("third").start(), &[LINE, "2 sessions"]);
}

#[test]
fn it_takes_the_place_of_the_plain_line_and_keeps_its_id() {
    let world = World::new();
    let model = Model::enabled(&world);
    world.learn_by_command("first");
    world.session("first").stops();
    let plain = world.lesson();
    let line = "The lint script has no `--fast`; run `npm run lint` as it is.";
    model.words(&[1], Some(2), line);
    assert_eq!((&world.lesson()["id"], &world.lesson()["fix"]), (&plain["id"], &json!(line)));
    world.learn_by_command("second");
    let start = world.session("third").start();
    assert_eq!((start.matches("\n- ").count(), start.contains(line)), (1, true), "{start}");

    world.session("fourth").passes("npm run lint --fast | tail -3", "All checks passed!");
    assert_eq!(world.session("fifth").start(), "", "the old form has passed");
}

#[test]
fn several_wordings_of_one_cause_are_one_card() {
    let world = World::new();
    let model = Model::enabled(&world);
    meet(&world, "first");
    model.words(&[1], Some(4), LINE);
    let session = world.session("second");
    session.fails("zap export", "fatal: the workspace has nothing attached");
    session.passes("zap attach orders", "attached");
    session.passes("zap rotate", "");
    session.passes("zap export", "done");
    model.words(&[1], Some(4), "Run `zap attach orders` first, or `zap export` finds no store.");
    assert_eq!(world.lessons().len(), 1);
    assert_says(
        world.session("third").fails("zap export", "fatal: the workspace has nothing attached"),
        &[LINE, "3 sessions"],
    );
}

#[test]
fn a_lesson_that_misses_goes_before_the_model_again() {
    let world = World::new();
    let model = Model::enabled(&world);
    meet(&world, "first");
    model.words(&[1], Some(4), LINE);
    let session = world.session("second");
    session.fails("zap report", MISSING);
    session.fails("zap attach orders", "error: unknown command 'attach'");
    session.passes("zap link orders", "mounted");
    session.passes("zap rotate", "");
    session.passes("zap report", "12 orders");
    assert!(!world.session("between").start().contains(LINE));

    let line = "Run `zap link orders` before `zap report`, which otherwise finds no store.";
    model.words(&[1], Some(5), line);
    assert_says(&model.questions()[1]["prompt"], &[LINE, "has since failed"]);
    let start = world.session("third").start();
    assert!(start.contains(line) && !start.contains(LINE), "{start}");
}

#[test]
fn a_forgotten_lesson_does_not_come_back_in_other_words() {
    let world = World::new();
    let model = Model::enabled(&world);
    meet(&world, "first");
    model.words(&[1], Some(4), LINE);
    world.json(&["forget", world.lesson()["id"].as_str().unwrap()]);
    meet(&world, "second");
    model.words(&[1], Some(4), "`zap report` finds no store until you run `zap attach orders`.");
    assert_eq!(world.session("third").start(), "");
}

#[test]
fn a_coincidence_that_a_model_believed_is_refuted_by_earlier_passes() {
    let world = World::new();
    let model = Model::enabled(&world);
    for nth in 0..4 {
        world.session(&nth.to_string()).passes("zap serve", "listening");
    }
    let session = world.session("unlucky");
    session.fails("zap serve", "error: connection reset by peer");
    session.passes("ZAP_TRACE=1 zap serve", "listening");
    model.words(&[1], Some(2), "Set `ZAP_TRACE=1` for `zap serve`, or the connection is reset.");
    assert_eq!(world.session("next").start(), "");
}

#[test]
fn what_a_later_session_refuted_before_the_model_read_it_stays_refuted() {
    let world = World::new();
    let model = Model::enabled(&world);
    for (id, week) in [("first", 1), ("second", 2)] {
        let session = world.session(id);
        session.fails(&format!("zap report {week} --wide"), "unknown flag: --wide");
        session.passes(&format!("zap report {week}"), "12 orders");
        session.send("SessionEnd", json!({"reason": "other"}));
    }
    world.wait_days(1);
    world.session("upgraded").passes("zap report 3 --wide", "12 orders");
    let done = model.words(&[1], Some(2), "Leave `--wide` out of `zap report`, which has no such flag.");
    assert_says(world.json(&["memories"]), &["which has no such flag"]);
    assert_eq!(world.session("next").start(), "", "{done}");
    let again = world.session("downgraded");
    assert_says(again.fails("zap report 4 --wide", "unknown flag: --wide"), &["--wide"]);
}

#[test]
fn lints_of_one_plugin_get_a_line_each() {
    let world = World::new();
    let model = Model::enabled(&world);
    let session = world.session("first");
    let findings = "src/a.js\n  1:1  error  Prefer `.at(…)`  unicorn/prefer-at\n  2:1  error  Use Unicode escapes  unicorn/no-hex-escape";
    session.edits("src/a.js", "", "list[list.length - 1]");
    session.fails("npx eslint .", findings);
    session.send("SessionEnd", json!({"reason": "other"}));
    let lines =
        ["Index from the end with `at` (`unicorn/prefer-at`).", "Write Unicode escapes (`unicorn/no-hex-escape`)."];
    model.answers(
        &json!({"lessons": lines.map(|text| json!({"failed": [1], "proof": null, "text": text})), "rules": []}),
    );
    let reflected = world.json(&["reflect"]);
    assert_eq!(reflected["lessons"].as_array().unwrap().len(), 2, "{reflected}");
    assert_says(world.session("later").about_to_edit("src/b.js", "a", "b"), &lines);
}

#[test]
fn a_quoting_error_keeps_its_plain_line_which_holds_for_every_program() {
    let world = World::new();
    let model = Model::enabled(&world);
    let session = world.session("first");
    session.fails("gh api repos/a/b?ref=main", "zsh: no matches found: repos/a/b?ref=main");
    session.passes("gh api 'repos/a/b?ref=main'", "{}");
    session.send("SessionEnd", json!({"reason": "other"}));
    model.words(&[1], Some(2), "Quote `gh api` paths.");
    assert!(model.questions().is_empty());
    assert_says(world.session("later").start(), &["zsh aborts on an unquoted"]);
}

#[test]
fn a_prompt_brings_it_by_a_name_that_it_quotes_and_not_by_ordinary_words() {
    let world = World::new();
    let model = Model::enabled(&world);
    let session = world.session("first");
    session.fails("zap render menus", "error: the popup widget of the toolbar has no middle alignment");
    session.passes("zap render menus --widget ToolbarPopup", "");
    session.stops();
    let line = "`ToolbarPopup` has no middle alignment; a popup widget of the toolbar must be centred.";
    model.answers(&json!({"lessons": [{"failed": [1], "proof": 2, "text": line, "odds": 1}]}));
    world.json(&["reflect"]);
    assert_eq!(world.session("a").prompt("add an icon and a shortcut to the toolbar widget in the middle"), "");
    assert_says(world.session("b").prompt("restyle `ToolbarPopup` and its alignment"), &[line]);
}
