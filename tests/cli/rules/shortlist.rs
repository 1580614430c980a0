//! Which lines `promote` offers unasked.

use serde_json::json;

use super::remember;
use crate::reflection::Model;
use crate::support::{World, assert_says};

fn offered(world: &World) -> Vec<String> {
    let lines = world.json(&["promote"])["lines"].clone();
    lines.as_array().unwrap().iter().map(|line| line["text"].as_str().unwrap().to_owned()).collect()
}

/// A failure, and the command that got past it.
struct Trap<'a> {
    wrong: &'a str,
    error: &'a str,
    right: &'a str,
}

const WRONG_FLAG: Trap = Trap { wrong: "zap report --fast", error: "unknown flag: --fast", right: "zap report" };

impl Trap<'_> {
    fn meet(&self, world: &World, sessions: usize) {
        for _ in 0..sessions {
            world.wait_seconds(3600);
            let session = world.session(&format!("at {}", world.seconds()));
            session.fails(self.wrong, self.error);
            session.passes(self.right, "done");
            session.send("SessionEnd", json!({"reason": "other"}));
        }
    }

    /// In one more session, after which a model words it.
    fn word(&self, world: &World, model: &Model, text: &str, is_common: bool) {
        self.meet(world, 1);
        let lesson = json!({"failed": [1], "proof": 2, "text": text, "odds": if is_common { 20 } else { 3 }});
        model.answers(&json!({"lessons": [lesson], "rules": []}));
        assert_says(world.json(&["reflect"]), &["les_"]);
    }
}

#[test]
fn the_five_lessons_that_came_up_most_are_offered() {
    let world = World::new();
    for (program, sessions) in [("aa", 3), ("bb", 4), ("cc", 2), ("dd", 3), ("ee", 3), ("ff", 3)] {
        let (wrong, right) = (format!("{program} run --no-{program}"), format!("{program} run"));
        Trap { wrong: &wrong, error: &format!("unknown flag: --no-{program}"), right: &right }.meet(&world, sessions);
    }
    let lines = offered(&world);
    assert!(lines.len() == 5 && lines[0].contains("--no-bb") && !lines.concat().contains("--no-cc"), "{lines:?}");
}

#[test]
fn a_lesson_that_the_model_called_rare_needs_more_sessions() {
    let world = World::new();
    let line = "Leave `--fast` out of `zap report`.";
    WRONG_FLAG.word(&world, &Model::enabled(&world), line, false);
    assert_eq!(world.json(&["sync", "--dry-run"])["unproven_count"], 1);
    WRONG_FLAG.meet(&world, 2);
    assert_eq!(offered(&world), [""; 0]);
    assert_says(world.json(&["sync", "--dry-run"]), &["lessons/leave-fast-out-of-zap-report-"]);
    WRONG_FLAG.meet(&world, 1);
    assert_eq!(offered(&world), [line]);
}

#[test]
fn a_line_with_a_path_of_this_machine_is_left_out() {
    let world = World::new();
    let trap =
        Trap { right: "zap report --config /opt/zap/site.toml", error: "error: no site is set up", ..WRONG_FLAG };
    trap.word(&world, &Model::enabled(&world), "Run `zap report --config /opt/zap/site.toml`.", true);
    trap.meet(&world, 4);
    assert_says(world.session("next").start(), &["site.toml"]);
    assert_eq!(offered(&world), [""; 0]);
}

#[test]
fn one_cause_gets_one_line_and_the_written_one_stays() {
    let world = World::new();
    let other = Trap { right: "zap report --quick", ..WRONG_FLAG };
    WRONG_FLAG.meet(&world, 3);
    world.json(&["promote", "--apply"]);
    let written = offered(&world);
    other.meet(&world, 5);
    assert_eq!((world.lessons().len(), written.len()), (2, 1));
    assert_eq!(offered(&world), written);
    assert_eq!(world.json(&["promote"])["changes"], json!([]));
}

#[test]
fn a_command_that_runs_in_another_folder_is_not_called_missing() {
    let world = World::new();
    let error = "ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command \"check\" not found";
    let trap = Trap { wrong: "pnpm check", error, right: "pnpm lint" };
    trap.word(&world, &Model::enabled(&world), "There is no `pnpm check`; use `pnpm lint`.", true);
    trap.meet(&world, 2);
    assert_eq!(offered(&world).len(), 1);

    let session = world.session("at the top");
    world.file("src/a.ts", "let a: number = '1'");
    session.fails("pnpm check", "src/a.ts(1,5): error TS2322: Type 'string' is not assignable to type 'number'.");
    session.edits("src/a.ts", "'1'", "1");
    session.passes("pnpm check", "");
    assert_eq!(offered(&world), [""; 0]);
}

#[test]
fn few_rules_that_only_a_model_heard_are_offered_and_none_twice() {
    let world = World::new();
    let model = Model::enabled(&world);
    for text in ["Never use yarn", "Never use sudo", "Never use perl"] {
        remember(&world, text);
    }
    for (prompt, text) in [
        ("we squash our branches here", "Squash branches."),
        ("docs are in German here", "Write docs in German."),
        ("dates are in UTC here", "Give dates in UTC."),
        ("always recompile the paper after changes", "Rebuild the PDF whenever it was edited."),
    ] {
        world.session(prompt).prompt(prompt);
        model.answers(&json!({"lessons": [], "rules": [{"prompt": 1, "text": text, "quote": prompt, "sure": true}]}));
        world.json(&["reflect"]);
    }
    let heard = ["Write docs in German.", "Give dates in UTC.", "always recompile the paper after changes"];
    assert_eq!(offered(&world)[3..], heard);
}

#[test]
fn a_shell_that_stays_in_a_folder_is_told_by_the_hooks_and_not_offered_to_the_team() {
    let world = World::new();
    for id in ["a", "b", "c", "d"] {
        let session = world.session(id);
        session.fails("cd web && zap build", "bash: line 1: cd: web: No such file or directory");
        session.passes("zap build", "built");
    }
    assert_says(world.session("e").start(), &["The shell stays"]);
    assert_eq!(world.json(&["promote"])["lines"], json!([]));
}
