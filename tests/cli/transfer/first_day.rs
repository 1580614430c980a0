//! From `setup` to lines in the instruction file, on a real terminal.

use serde_json::json;

use super::BAD_FLAG;
use super::transcript::Transcript;
use crate::reflection::{LINE, MISSING, Model};
use crate::support::claude::StandIn;
use crate::support::{World, assert_says, run, write};

const SETUP: &[&str] = &["setup", "claude", "--apply"];
const REVIEW: &[&str] = &["promote", "--review"];
const KEY: &str = "[q]uit";
const YES_OR_NO: &str = "[y/N]";

/// One rule is said twice and one once. A wrong flag recurs, and so does a failure that only a model can word.
fn history() -> World {
    let world = World::new();
    for (id, prompt) in [("a", "Never use sudo."), ("b", "Never use yarn."), ("c", "Never use yarn.")] {
        let mut session = Transcript::new(&world, id);
        session.asked(prompt).fails("cargo build --fast", BAD_FLAG).passes("cargo build --release", "Finished");
        session.fails("zap report --week 3", MISSING).passes("zap attach orders", "attached");
        session.passes("zap rotate", "").passes("zap report --week 3", "12 orders");
        world.wait_days(1);
    }
    world
}

fn answer() -> serde_json::Value {
    json!({"lessons": [{"failed": [3], "proof": 6, "text": LINE}], "rules": []})
}

fn written(world: &World) -> Vec<String> {
    let text = std::fs::read_to_string(world.project.join("CLAUDE.md")).unwrap();
    text.lines().filter_map(|line| Some(line.strip_prefix("- ")?.split_once(" <!--")?.0.to_owned())).collect()
}

#[test]
fn setup_leads_through_import_and_reflection_to_lines_in_the_file() {
    let world = history();
    write(&world.root.join("said"), &json!({"result": answer().to_string(), "is_error": false}).to_string());
    let claude = StandIn::new(&world, &format!("cat '{}'", world.root.join("said").display()));
    let answers = [
        ("reflect on your sessions?", "y"),
        ("Learn from 3 past sessions", "y"),
        ("Reflect on 3 sessions now, for about 6000 tokens?", "y"),
        ("Go through 4 lines", "y"),
        ("said in 2 sessions\r\n  Never use yarn", "e"),
        ("Line: ", "\x7f\x7f\x7f\x7f\x7fbun.\r"),
        ("Never use bun.\r\n[k]", "k"),
        (LINE, "k"),
        ("takes no `--fast`", "xs"),
        ("Never use sudo", "d"),
        ("Write 2 lines to CLAUDE.md?", "y"),
    ];
    let screen = run(world.terminal(SETUP, &answers).env("PATH", &claude.folder), b"");
    assert_eq!(screen.code, 0, "{screen}");
    let report = screen.stdout.split_once("The costliest mistakes").unwrap().1;
    assert_says(report.split_once("Go through").unwrap().0, &[LINE, "Never use yarn"]);
    assert_eq!(written(&world), ["Never use bun.", LINE]);

    // The edit and the drop hold for the hooks too, and what was skipped is still told.
    let rules = world.json(&["rules"]).to_string();
    assert!(rules.contains("Never use bun") && !rules.contains("sudo") && !rules.contains("yarn"), "{rules}");
    assert_says(world.session("next").send("SessionStart", json!({})), &["--fast"]);
    assert!(!world.converse(SETUP, &[]).contains(YES_OR_NO));
    world.converse(REVIEW, &[("1 of 1", "k"), ("Write 1 line", "y")]);
    assert_says(world.converse(REVIEW, &[]), &["says all of it already"]);
}

#[test]
fn each_offer_can_be_refused_and_scripts_get_none() {
    let world = history();
    assert_eq!(world.engram(SETUP).stderr, "");
    world.converse(&["setup", "claude"], &[]);
    world.converse(&[SETUP, &["--json"]].concat(), &[]);
    assert_says(world.converse(SETUP, &[("Learn from", "\r")]), &["`engram import --apply` does it later"]);
    world.converse(&["import"], &[]);
    assert_eq!(world.json(&["status"])["session_count"], 0);

    let model = Model::enabled(&world);
    let screen = world.converse(&["import", "--apply"], &[("Reflect on", "n"), ("Go through", "n")]);
    assert_says(screen, &["`engram reflect` does it later", "`engram promote --review` does it later"]);
    assert_eq!(model.questions().len(), 0);
    assert_says(world.converse(REVIEW, &[(KEY, "k"), (KEY, "q"), ("Write 1 line", "n")]), &["No line was written"]);
    assert_says(world.converse(REVIEW, &[(KEY, "q")]), &["No line was written"]);
    assert_says(world.engram(REVIEW), &["needs a person at a terminal", "[exit 1]"]);
    assert_eq!(written(&world), [""; 0]);
}

#[test]
fn a_model_that_fails_leaves_the_report_and_the_pass() {
    let world = history();
    Model::enabled(&world).does("exit 1");
    let answers =
        [("Learn from", "y"), ("Reflect on", "y"), ("Go through", "y"), (KEY, "k"), (KEY, "q"), ("Write", "y")];
    assert_says(world.converse(SETUP, &answers), &["printed nothing", "The costliest mistakes"]);
    assert_eq!(written(&world), ["Never use yarn."]);
}

#[test]
fn after_reflection_an_import_shows_the_best_lines_and_not_all() {
    let world = history();
    Model::enabled(&world).answers(&answer());
    let screen = world.converse(&["import", "--apply"], &[("Reflect on", "y"), ("Go through", "n")]);
    let after = screen.split_once("Reflect on").unwrap().1;
    assert_says(after, &["1 lesson and 0 rules", "The costliest mistakes"]);
    assert_eq!(after.matches(LINE).count(), 1, "{after}");
}

#[test]
fn a_long_line_is_broken_between_words_and_never_within_a_command() {
    let world = World::new();
    let start = format!("Never {}run", "ever ".repeat(28));
    world.json(&["remember", &format!("{start} `zap rotate --all` here")]);
    assert_says(world.converse(REVIEW, &[(KEY, "q")]), &[&format!("  {start}\n  `zap rotate --all` here\n")]);
}

#[test]
fn an_edit_that_is_refused_is_offered_again() {
    let world = World::new();
    world.learn_flag_lesson();
    world.file("CLAUDE.md", "# Shop\n");
    let id = world.lesson()["id"].as_str().unwrap().to_owned();
    world.json(&["memory", &id, "edit", &("word ".repeat(79) + "words")]);
    let answers = [
        (KEY, "e"),
        ("Fix: word", "yz\r"),
        ("not 402", "\x7f\x7f\x7f!\r"),
        ("word!.\r\n[k]", "k"),
        ("Write 1 line", "y"),
    ];
    world.converse(&[REVIEW, &[&id]].concat(), &answers);
    assert_says(&written(&world)[0], &["word word!"]);
}

#[test]
fn the_report_leads_with_the_costliest_trap_that_holds_and_the_most_repeated_rule() {
    let world = history();
    let model = Model::enabled(&world);
    model.answers(&answer());
    world.json(&["import", "--apply"]);
    world.json(&["reflect"]);
    // The wrong flag is now the more frequent, and still the cheaper.
    let mut session = Transcript::new(&world, "d");
    session.fails("cargo build --fast", BAD_FLAG).passes("cargo build --release", "Finished");
    let report = world.json(&["import", "--apply"]);
    let (traps, rules) = (&report["traps"], &report["rules"]);
    assert_eq!([&traps[0]["line"], &traps[0]["sessions"], &traps[1]["sessions"]], [&json!(LINE), &json!(3), &json!(4)]);
    assert_eq!([&rules[0]["sessions"], &rules[1]["sessions"]], [2, 1]);
    assert!(world.shown(&["import"]).starts_with("The costliest mistakes"));

    world.json(&["forget", traps[0]["id"].as_str().unwrap()]);
    assert_eq!(world.json(&["import"])["traps"].as_array().unwrap().len(), 1);
}
