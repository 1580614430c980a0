//! Which runs are put before a model, among those whose status does not show a failure.

use serde_json::json;

use super::Model;
use crate::support::{World, assert_says};

/// The excerpts that a model is shown after a session has run these commands, each with status 0.
fn shown(world: &World, model: &Model, id: &str, runs: &[(&str, &str)]) -> String {
    let (session, before) = (world.session(id), model.questions().len());
    for (command, output) in runs {
        session.passes(command, output);
    }
    session.stops();
    world.json(&["reflect"]);
    let prompts = model.questions().split_off(before);
    prompts.iter().filter_map(|it| Some(it["prompt"].as_str()?.split_once("== Session")?.1.to_owned())).collect()
}

#[test]
fn a_command_that_did_not_do_its_work_is_shown_whatever_its_status() {
    let ci_log = "lint\tRun\t2026-04-09T14:04:40.0360999Z a.go:7:8: Error return value is not checked (errcheck)";
    for (command, output, line) in [
        ("cp new.py app.py", "overwrite app.py? (y/n [n]) not overwritten", "not overwritten"),
        ("zap purge", "Really purge 3 stores? [y/N] aborted", "Really purge"),
        ("zap dump > a.txt; zap load a.txt", "(eval):1: file exists: a.txt\nloaded", "file exists"),
        ("zap get $URL | head", "zap: (3) no host part in the URL", "no host part"),
        ("gh run view 7 --log | head", "run 7 is still in progress; logs will come when it ends", "in progress"),
        ("gh run view 7 --log-failed | tail", ci_log, "errcheck"),
        ("pnpm lint | grep src/", "src/a.ts:24:3 lint/correctness/noUnusedVariables  FIXABLE", "noUnusedVariables"),
    ] {
        let world = World::new();
        let excerpt = shown(&world, &Model::enabled(&world), "s", &[(command, output)]);
        assert_says(excerpt, &["step 1, FAILED", line]);
    }
}

#[test]
fn content_and_plain_successes_are_not() {
    let world = World::new();
    let runs = [
        ("gh pr diff 7", "+a.go:7:8: Error return value is not checked (errcheck)\n+second line"),
        ("gh pr view 7 --json title", r#"{"title": "make the cart add tax"}"#),
        ("cat notes.md", "the build is still in progress and will fail"),
        ("zap report", "12 orders"),
        ("pass show wifi | head -1", "correct horse, battery staple"),
        ("cat faq.md", "bash: ./gen.sh: Permission denied"),
        ("zap build && cat setup.sh", r#"read -p "Wipe it? (y/n)""#),
        ("zap notes", "<PRIVATE>\nsell the shares? (y/n)\n</PRIVATE>"),
        ("gh pr diff fix-login | head -50", "+one\na.go:7:8: Error return value is not checked (errcheck)"),
    ];
    assert_eq!(shown(&world, &Model::enabled(&world), "s", &runs), "");
}

#[test]
fn a_look_up_that_finds_nothing_is_shown_once_another_session_has_tried_the_same() {
    let world = World::new();
    let model = Model::enabled(&world);
    let look_for = |id: &str, folder: &str| {
        let (command, output) = (format!("find {folder} | sort"), format!("find: {folder}: No such file or directory"));
        shown(&world, &model, id, &[(&command, &output)])
    };
    assert_eq!([look_for("a", "k8s"), look_for("b", "charts")], ["", ""]);
    assert_says(look_for("c", "k8s"), &["[in 2 sessions] find: k8s"]);
}

#[test]
fn a_lint_that_the_project_switched_on_is_shown_beside_compile_errors() {
    let world = World::new();
    let model = Model::enabled(&world);
    let session = world.session("s");
    session.edits("src/a.rs", "fn a() {}", "fn a() { b() }");
    let error = |code: u32, message: &str| format!("error[E0{code}]: {message}\n --> src/a.rs:1:5\n\n");
    let warning = "warning: unnecessary qualification\n --> src/a.rs:2:5\n  |\n  \
        = note: requested on the command line with `-W unused-qualifications`\n\n";
    let errors = [(425, "cannot find `b`"), (308, "mismatched types"), (382, "use of moved value")];
    session.fails("cargo test", &format!("{}{warning}", errors.map(|(code, message)| error(code, message)).concat()));
    session.stops();
    world.json(&["reflect"]);
    assert_says(&model.questions()[0]["prompt"], &["a.rs: unused-qualifications: warning"]);
}

#[test]
fn a_lesson_is_about_the_command_that_its_line_quotes() {
    let world = World::new();
    let model = Model::enabled(&world);
    let (session, error) = (world.session("first"), "error: aborting because of stray snapshots");
    session.fails("cargo check; zap snap", error);
    session.passes("zap snap --all", "done");
    session.stops();
    model.words(&[1], Some(2), "Run `zap snap --all`; a partial run aborts on stray snapshots.");
    assert_eq!(world.lesson()["trigger"], json!("zap snap"));
    assert_says(world.session("second").fails("zap snap", error), &["zap snap --all", "2 sessions"]);
}

#[test]
fn a_mistake_that_the_model_thinks_unlikely_is_not_briefed_until_it_recurs() {
    for (odds, is_briefed) in [(30, true), (1, false)] {
        let world = World::new();
        let model = Model::enabled(&world);
        super::meet(&world, "first");
        model.answers(&json!({"lessons": [{"failed": [1], "proof": 4, "text": super::LINE, "odds": odds}]}));
        world.json(&["reflect"]);
        assert_eq!(world.session("second").start().contains(super::LINE), is_briefed, "{odds}");
        super::meet(&world, "third");
        assert_says(world.session("fourth").start(), &[super::LINE]);
    }
}
