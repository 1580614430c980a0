//! Broken answers, kills and outages lose nothing, and nothing leaves without the user's yes.

use serde_json::json;

use super::{LINE, Model, meet};
use crate::support::{ENGRAM, World, assert_says, run};

#[test]
fn a_broken_answer_or_a_kill_leaves_the_session_waiting() {
    let world = World::new();
    let model = Model::enabled(&world);
    meet(&world, "first");
    for script in ["echo I cannot help with that", r#"echo '{"lessons": [{"failed": [1'"#, "exit 3", "kill -9 $PPID"] {
        model.does(script);
        assert_ne!(world.engram(&["reflect"]).code, 0, "{script}");
        assert_eq!(world.json(&["status"])["reflection"]["sessions_waiting"], 1);
    }
    let answer = json!({"lessons": [{"failed": "one"}, {"failed": [1], "proof": 4, "text": LINE}]});
    model.answers(&answer);
    model.does(r#"echo 'Here it is:'; echo '```json'; cat "$here/answer"; echo; echo '```'"#);
    world.json(&["reflect"]);
    assert_says(world.session("next").start(), &[LINE]);
    let status = &world.json(&["status"])["reflection"];
    assert_eq!((&status["sessions_waiting"], &status["stop"]), (&json!(0), &json!(null)));
}

#[test]
fn one_bad_question_blocks_no_other() {
    let world = World::new();
    let model = Model::enabled(&world);
    world.session("bad").fails("zap poison", "error: poison in the well");
    world.session("bad").stops();
    meet(&world, "good");
    model.answers(&json!({"lessons": [{"failed": [1], "proof": 4, "text": LINE}]}));
    model.does(r#"case $question in *poison*) echo no;; *) cat "$here/answer";; esac"#);
    let done = world.engram(&["reflect"]);
    assert_eq!(done.code, 1, "{done}");
    assert_says(world.session("next").start(), &[LINE]);
    assert_eq!(world.json(&["status"])["reflection"]["sessions_waiting"], 1);
}

#[test]
fn a_history_is_read_several_sessions_to_a_call_with_recurring_problems_first() {
    let world = World::new();
    let model = Model::enabled(&world);
    world.session("rare").fails("zap rare", "error: a rare thing");
    world.session("rare").stops();
    meet(&world, "a");
    meet(&world, "b");
    assert_eq!(world.json(&["reflect"])["sessions_read"], 3);
    let [question] = &model.questions()[..] else { panic!("not one call") };
    let prompt = question["prompt"].as_str().unwrap();
    assert!(prompt.find("zap report").unwrap() < prompt.find("zap rare").unwrap());
}

#[test]
fn events_that_wait_for_the_model_do_not_expire() {
    let world = World::new();
    let model = Model::enabled(&world);
    meet(&world, "old");
    world.wait_days(60);
    world.session("new").start();
    world.json(&["sleep"]);
    model.words(&[1], Some(4), LINE);
    assert_eq!(world.lesson()["fix"], LINE);
}

#[test]
fn nothing_of_a_paused_repository_is_sent() {
    let world = World::new();
    let model = Model::enabled(&world);
    meet(&world, "first");
    world.json(&["pause"]);
    assert_eq!(world.json(&["reflect", "--dry-run"])["would_send"], json!([]));
    world.json(&["reflect"]);
    assert!(model.questions().is_empty());
}

#[test]
fn it_is_off_until_the_user_says_yes_and_no_agent_can() {
    let world = World::new();
    assert_eq!(world.engram(&["reflect"]).code, 0, "nothing waits");
    meet(&world, "first");
    assert_says(world.engram(&["reflect"]), &["reflection is off", "reflect enable"]);
    for words in [
        "reflect enable command --command /bin/cat",
        "config set reflect.provider claude",
        "config set reflect.command x",
        "setup claude --apply --reflect claude",
    ] {
        let refused = run(world.command(ENGRAM).env("CLAUDECODE", "1").args(words.split(' ')), b"");
        assert_says(&refused, &["an agent cannot"]);
    }
    assert!(world.mcp().try_call("setup", json!({"reflect": "claude"}))["isError"] == true);
    world.json(&["setup", "claude", "--apply"]);
    assert_eq!(world.json(&["status"])["reflection"]["provider"], "off");
}
