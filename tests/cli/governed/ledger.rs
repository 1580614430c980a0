//! The timeline, the overview, `status` and the preview against what the hook really printed.

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{ENGRAM, World, assert_says};

const UNKNOWN_FLAG: &str = "error: unknown option '--fast'";

/// Sends events to the real hook, and keeps all that it printed.
struct Transcript<'a> {
    world: &'a World,
    session: &'static str,
    /// The words for the agent, the tokens that the hook reported if it told a memory, and the line for the user.
    said: Vec<(String, Option<u64>, Option<String>)>,
}

impl Transcript<'_> {
    fn send(&mut self, event: &str, mut payload: Value) {
        (payload["hook_event_name"], payload["session_id"]) = (event.into(), self.session.into());
        payload["tool_use_id"] = self.world.seconds().to_string().into();
        let output = self.world.hook("claude-code", &payload);
        let tokens = output.stderr.split_whitespace().last().map(|tokens| tokens.parse().unwrap());
        match serde_json::from_str::<Value>(&output.stdout) {
            Ok(reply) => {
                let own = &reply["hookSpecificOutput"];
                let words = own["permissionDecisionReason"].as_str().or(own["additionalContext"].as_str());
                let notice = reply["systemMessage"].as_str().map(str::to_owned);
                self.said.push((words.unwrap_or_default().to_owned(), tokens, notice));
            }
            Err(_) if output.stdout.is_empty() => {}
            Err(_) => self.said.push((output.stdout.trim_end().to_owned(), tokens, None)),
        }
    }

    fn run(&mut self, event: &str, command: &str, error: Option<&str>) {
        let error = error.map(|error| format!("Exit code 1\n{error}"));
        let call =
            json!({"tool_name": "Bash", "tool_input": {"command": command}, "error": error, "tool_response": {}});
        self.send(event, call);
    }
}

fn timeline(world: &World) -> Value {
    let id = world.json(&["work", "list"])["sessions"][0]["session_id"].as_str().unwrap().to_owned();
    world.json(&["work", "show", &id])
}

fn each<'a>(list: &'a Value, key: &'a str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[key]).collect()
}

#[test]
fn every_view_agrees_with_what_the_hook_printed() {
    let world = World::new();
    world.learn_by_command("first");
    world.json(&["remember", "Never run `git stash drop`"]);
    world.json(&["config", "set", "policy", "enforce"]);
    let before = world.json(&["status"]);

    let prompt = "From now on, always use pnpm instead of yarn.";
    let preview = world.json(&["preview", prompt]);
    assert_eq!(world.json(&["status"])["in_scope"], before["in_scope"], "the preview stored something");
    let mut hook = Transcript { world: &world, session: "second", said: Vec::new() };
    hook.send("SessionStart", json!({"source": "startup"}));
    hook.send("UserPromptSubmit", json!({"prompt": prompt}));
    hook.run("PreToolUse", "git stash drop", None);
    hook.run("PostToolUseFailure", "npm run lint --fast", Some(UNKNOWN_FLAG));
    hook.run("PostToolUse", "npm run lint", None);
    let said = hook.said;

    let lesson = world.lesson()["id"].as_str().unwrap().to_owned();
    world.json(&["memory", &lesson, "edit", "Something else entirely"]);
    world.json(&["forget", &lesson]);

    let timeline = timeline(&world);
    let tellings = timeline["tellings"].as_array().unwrap();
    assert_eq!(each(&timeline["tellings"], "moment"), ["start", "prompt", "action", "failure"]);
    assert_eq!(each(&timeline["tellings"], "position"), [1, 2, 2, 3]);
    assert_eq!(said.len(), tellings.len());
    for ((words, tokens, notice), telling) in said.iter().zip(tellings) {
        assert_eq!((telling["words"].as_str().unwrap(), telling["notice"].as_str()), (&**words, notice.as_deref()));
        assert!(tokens.is_none_or(|tokens| telling["tokens"] == tokens), "{telling}");
    }
    assert_says(said[1].2.as_ref().unwrap(), &["Engram kept a rule"]);
    assert_eq!((&tellings[2]["denied"], &tellings[2]["call"]), (&json!(true), &json!("git stash drop")));

    let of_lesson: Vec<&Value> =
        timeline["told"].as_array().unwrap().iter().filter(|told| told["memory_id"] == *lesson).collect();
    let [ahead, at_failure] = of_lesson[..] else { panic!("{of_lesson:?}") };
    assert!(ahead["at"].as_str() < at_failure["at"].as_str());
    assert_says(&said[0].0, &[ahead["content"].as_str().unwrap()]);
    assert_eq!((&ahead["failed_anyway"], &ahead["avoided"]), (&json!(true), &json!(false)));
    assert_eq!(at_failure["reason"], "its error has just happened");

    for (shown, telling) in [&preview["at_start"], &preview["at_prompt"]].into_iter().zip(tellings) {
        assert_eq!((&shown["packet"], &shown["tokens"]), (&telling["words"], &telling["tokens"]));
    }
    let added = |key: &str, now: &Value| now.as_u64().unwrap() - before["in_scope"][key].as_u64().unwrap();
    let tokens: u64 = tellings.iter().map(|telling| telling["tokens"].as_u64().unwrap()).sum();
    let (total, status) = (&world.json(&["overview"])["total"], &world.json(&["status"])["in_scope"]);
    assert_eq!(added("tokens_injected", &total["tokens_injected"]), tokens);
    assert_eq!(added("delivered_count", &total["delivered"]), timeline["told"].as_array().unwrap().len() as u64);
    assert_eq!(
        (&status["tokens_injected"], &status["delivered_count"]),
        (&total["tokens_injected"], &total["delivered"])
    );
}

#[test]
fn the_preview_has_a_stale_file_unfinished_work_and_the_end_of_a_long_prompt_as_the_hook_has() {
    let world = World::new();
    world.learn_by_edit("first");
    world.json(&["retain", "The staging database is rebuilt every night"]);
    let unfinished = world.session("second");
    unfinished.prompt("Rename the billing module");
    unfinished.edits("src/billing.rs", "", "pub fn bill() {}");
    unfinished.fails("cargo check", "error[E0432]: unresolved import `crate::bills`");
    std::fs::remove_file(world.project.join("src/lib.rs")).unwrap();
    let scope = world.json(&["status"])["scope"].as_str().unwrap().to_owned();

    let long = format!("Why is the staging database rebuilt?\n{}", "filler words here\n".repeat(5000));
    for (nth, prompt) in ["test adds ... FAILED, so fix the adds test in src/lib.rs", &long].into_iter().enumerate() {
        let preview = world.server().call("POST /v1/preview", &json!({"prompt": prompt, "scope": scope}));
        let session = world.session(&format!("new-{nth}"));
        let (at_start, at_prompt) = (session.start(), session.prompt(prompt));
        assert_eq!(
            (&preview["at_start"]["packet"], &preview["at_prompt"]["packet"]),
            (&json!(at_start), &json!(at_prompt))
        );
        if nth == 0 {
            assert_says(at_start, &["engram continue"]);
            assert_says(at_prompt, &["stale: its files are gone"]);
        }
    }
}

#[test]
fn a_fix_after_the_failure_is_not_a_failure_avoided() {
    let world = World::new();
    let [learns, heeds, ignores, elsewhere] = ["a", "b", "c", "d"].map(|id| world.session(id));
    let fails = |session: &Session| session.fails("python app.py", "bash: python: command not found");
    fails(&learns);
    learns.passes("python3 app.py", "");
    assert_says(heeds.start(), &["python3"]);
    heeds.passes("python3 app.py", "");
    ignores.start();
    fails(&ignores);
    ignores.passes("python3 app.py", "");
    elsewhere.start();
    for session in [&heeds, &elsewhere] {
        session.fails("make docs", "make: *** [docs] Error 2: the theme is broken");
    }

    let overview = world.json(&["overview"]);
    let counts = |of: &Value| {
        ["failures", "repeated_failures", "avoided", "repeated_after_warning", "repeated_without_remedy"]
            .map(|key| of[key].as_i64().unwrap())
    };
    assert_eq!(counts(&overview["total"]), [4, 2, 1, 1, 1]);
    assert_eq!(counts(&overview["traps"][0]), [2, 1, 1, 1, 0]);
    assert_eq!(counts(&overview["traps_without_remedy"][0]), [2, 1, 0, 0, 1]);
    let status = &world.json(&["status"])["in_scope"];
    assert_eq!((&status["avoided_count"], &status["failed_anyway_count"]), (&json!(1), &json!(1)));
    assert_says(
        world.engram(&["overview", "--format", "table"]).stdout,
        &["1 after a warning", "python3", "Avoided: "],
    );

    world.wait_days(10);
    fails(&heeds);
    let week = world.json(&["overview", "--days", "7"]);
    assert_eq!((&week["total"]["sessions"], counts(&week["total"])), (&json!(1), [1, 1, 0, 1, 0]));
    assert_eq!(counts(&week["traps"][0]), counts(&week["total"]));
    assert_eq!(world.json(&["overview"])["total"]["avoided"], 0);
}

#[test]
fn a_purge_takes_the_words_out_of_the_ledger_and_leaves_its_cost() {
    let world = World::new();
    let id = world.json(&["remember", "Always deploy from the heliotrope cluster"])["id"].as_str().unwrap().to_owned();
    world.session("first").start();
    let tokens = world.json(&["status"])["tokens_injected"].clone();
    world.json(&["forget", &id]);
    let session = timeline(&world)["session_id"].as_str().unwrap().to_owned();
    assert_says(timeline(&world), &["heliotrope"]);
    let to_an_agent = world.command(ENGRAM).env("CLAUDECODE", "1").args(["work", "show", &session]).output();
    assert!(!String::from_utf8(to_an_agent.unwrap().stdout).unwrap().contains("heliotrope"));

    world.json(&["forget", &id, "--purge"]);
    assert!(!world.stored_bytes().contains("heliotrope"));
    assert_eq!(world.json(&["status"])["tokens_injected"], tokens);
}

#[test]
fn sessions_count_their_failures_and_mark_what_is_no_ordinary_step() {
    let world = World::new();
    world.session("calm").prompt("Tidy the changelog");
    let mut session = world.session("busy");
    session.start();
    session.prompt("Speed up the importer");
    let timeout = json!({"error": "Exit code 143\nCommand timed out after 2m 0s"});
    session.tool("PostToolUseFailure", "Bash", json!({"command": "npm run dev"}), timeout);
    session.subagent = Some("helper");
    session.fails("npm run lint --fast", UNKNOWN_FLAG);

    let goals = |arguments: &[&str]| {
        let sessions = world.json(&[&["work", "list"], arguments].concat())["sessions"].clone();
        json!([each(&sessions, "goal"), each(&sessions, "failure_count")])
    };
    assert_eq!(goals(&["--failed"]), json!([["Speed up the importer"], [2]]));
    assert_eq!(goals(&["--text", "CHANGELOG"]), json!([["Tidy the changelog"], [0]]));
    let events = timeline(&world)["events"].clone();
    assert_eq!((&events[2]["mark"], &events[3]["subagent"]), (&json!("timed_out"), &json!("helper")));

    world.wait_days(400);
    world.session("calm").prompt("And the readme");
    world.json(&["sleep"]);
    let id = world.json(&["work", "list", "--failed"])["sessions"][0]["session_id"].as_str().unwrap().to_owned();
    let old = world.json(&["work", "show", &id]);
    assert_eq!((&old["has_expired_events"], &old["failure_count"]), (&json!(true), &json!(2)));
}
