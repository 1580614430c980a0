//! Lessons are believed by counting runs across sessions, and end with what they name.

use serde_json::json;

use crate::support::{World, assert_says};

/// One session in which `wrong` fails, the `steps` are run, and `right` passes.
fn mend(world: &World, id: &str, (wrong, error): (&str, &str), steps: &[&str], right: &str) {
    let session = world.session(id);
    session.fails(wrong, error);
    for step in steps.iter().chain([&right]) {
        session.passes(step, "");
    }
    session.stops();
}

fn avoided(world: &World) -> serde_json::Value {
    world.json(&["overview"])["total"]["avoided"].clone()
}

const NO_CORE: (&str, &str) = ("bun test", "error: Cannot find module '@shop/core'");

#[test]
fn any_change_that_held_in_two_sessions_is_told_ahead_and_one_seen_once_only_at_its_error() {
    for (wrong, error, right, words) in [
        (
            "gh pr merge 7 --merge",
            "GraphQL: Merge commits are not allowed on this repository",
            "gh pr merge 7 --squash",
            "--squash",
        ),
        ("cargo build", "error: the storage backend is switched off", "cargo build --features s3", "--features s3"),
        ("ninja -j", "fatal: out of memory", "ninja -j4", "-j4"),
        ("psql -d shop", "psql: error: connection refused", "psql --host localhost -d shop", "--host localhost"),
        (
            "rails test",
            "error: could not reach the database host db",
            "docker compose exec web rails test",
            "docker compose exec",
        ),
        ("bundle exec rspec", "error: your Ruby version is 2.6", "mise exec -- bundle exec rspec", "mise exec"),
        (
            "git rebase --continue",
            "error: Terminal is dumb",
            "git -c core.editor=true rebase --continue",
            "git -c core.editor=true rebase",
        ),
    ] {
        let world = World::new();
        mend(&world, "first", (wrong, error), &[], right);
        let second = world.session("second");
        assert_eq!(second.start() + &second.about_to_run(wrong), "", "{right}");
        assert_says(second.fails(wrong, error), &["before, and passed", words]);
        second.passes(right, "");
        assert_says(world.session("third").start(), &[words, "2 sessions"]);
    }
}

#[test]
fn a_missing_task_is_answered_by_its_sibling_or_by_another_program() {
    for (wrong, error, right) in [
        ("npm run typecheck", "npm error Missing script: \"typecheck\"", "npx tsc"),
        ("pnpm fix", "ERR_PNPM Command \"fix\" not found", "pnpm format"),
    ] {
        let world = World::new();
        mend(&world, "first", (wrong, error), &[], right);
        assert_says(world.session("second").start(), &[right.trim_start_matches("npx ")]);
    }
}

#[test]
fn only_the_steps_and_edits_that_both_sessions_needed_are_kept() {
    let world = World::new();
    for (id, file, other) in [("first", "a.py", "make docs"), ("second", "b.py", "make assets")] {
        let session = world.session(id);
        session.fails("pytest", "E   ModuleNotFoundError: No module named 'yaml'");
        session.edits(file, "x = 1", "x = 2");
        for command in ["uv sync --all-extras", other, "pytest"] {
            session.passes(command, "");
        }
    }
    let start = world.session("third").start();
    assert!(
        start.contains("run `uv sync --all-extras` first") && !start.contains("make") && !start.contains(".py"),
        "{start}"
    );
}

#[test]
fn earlier_passes_refute_a_coincidence_until_the_old_form_has_stopped_passing() {
    let world = World::new();
    world.json(&["config", "set", "policy", "enforce"]);
    let blip = |id: &str| {
        world.session(id).start();
        mend(&world, id, ("cargo run", "Error: connection reset by peer"), &[], "RUST_BACKTRACE=1 cargo run");
    };
    let passes = |id: &str| {
        let session = world.session(id);
        assert_eq!(session.start() + &session.about_to_run("cargo run"), "");
        session.passes("cargo run", "listening");
    };
    passes("a");
    blip("b");
    passes("c");
    blip("d");
    assert_eq!(world.session("e").start(), "");
    assert_says(world.json(&["why", "reset"]), &["passes without the fix"]);
    blip("f");
    assert_says(world.session("g").start(), &["RUST_BACKTRACE"]);
}

#[test]
fn a_program_that_has_since_run_in_a_pipe_is_no_longer_called_missing() {
    let world = World::new();
    mend(&world, "first", ("jq . a.json", "bash: jq: command not found"), &[], "gojq . a.json");
    assert_says(world.session("second").start(), &["no `jq`"]);
    world.session("second").passes("git log -1 | jq .", "{}");
    assert_eq!(world.session("third").start(), "");
}

#[test]
fn a_remedy_that_fails_is_outvoted_and_counts_as_no_avoidance() {
    let world = World::new();
    for id in ["first", "second"] {
        mend(&world, id, NO_CORE, &["bun run build"], "bun test");
    }
    let session = world.session("third");
    assert_says(session.start(), &["bun run build"]);
    session.fails("bun run build", "error: Script not found \"build\"");
    assert!(!world.session("fourth").start().contains("run `bun run build`"));
    assert_eq!(avoided(&world), 0);
}

#[test]
fn a_lesson_ends_with_its_task_or_script_and_returns_with_it() {
    for (file, before, after, step) in [
        (
            "package.json",
            r#"{"scripts": {"build": "tsc"}}"#,
            Some(r#"{"scripts": {"compile": "tsc --build"}}"#),
            "bun run build",
        ),
        ("Makefile", "gen:\n\ttrue\n", Some("generate:\n\ttrue\n"), "make gen"),
        ("scripts/setup.sh", "true\n", None, "./scripts/setup.sh"),
        ("api/Makefile", "gen:\n\ttrue\n", Some("generate:\n\ttrue\n"), "make -C api gen"),
        ("api/Makefile", "gen:\n\ttrue\n", None, "cd api && make gen"),
        ("packages/core/package.json", r#"{"scripts": {"gen": "tsc"}}"#, None, "pnpm --filter @shop/core run gen"),
        ("requirements-dev.txt", "yaml\n", None, "pip install -r requirements-dev.txt"),
    ] {
        let world = World::new();
        world.file(file, before);
        for id in ["first", "second", "third"] {
            mend(&world, id, NO_CORE, &[step], "bun test");
        }
        assert_says(world.engram(&["promote"]), &[step]);
        match after {
            Some(text) => world.file(file, text),
            None => std::fs::remove_file(world.project.join(file)).unwrap(),
        }
        let session = world.session("renamed");
        assert!(!(session.start() + &session.fails(NO_CORE.0, NO_CORE.1)).contains(step), "{step}");
        for command in [&["promote"][..], &["lessons", "export"], &["sync", "--dry-run"]] {
            assert!(!world.engram(command).stdout.contains(NO_CORE.1.trim_start_matches("error: ")), "{command:?}");
        }
        assert_says(world.json(&["why", "shop/core"]), &["no longer has"]);
        assert_says(world.shown(&["memory", world.lesson()["id"].as_str().unwrap()]), &["Stale", file]);
        let overview = world.json(&["overview"]);
        assert_eq!(overview["traps"], json!([]));
        assert_says(&overview["traps_without_remedy"], &["that is gone"]);
        world.file(file, before);
        assert_says(world.session("back").start(), &[step]);
    }
}

#[test]
fn a_reworded_lesson_rests_on_what_its_new_words_name() {
    let world = World::new();
    world.file("package.json", r#"{"scripts": {"build": "tsc"}}"#);
    for id in ["first", "second"] {
        mend(&world, id, NO_CORE, &["bun run build"], "bun test");
    }
    world.file("package.json", r#"{"scripts": {"compile": "tsc"}}"#);
    world.json(&["memory", world.lesson()["id"].as_str().unwrap(), "edit", "run `bun run compile` first"]);
    assert_says(world.session("third").start(), &["bun run compile"]);
    world.file("package.json", r#"{"scripts": {"build": "tsc"}}"#);
    assert_eq!(world.session("fourth").start(), "");
}

#[test]
fn a_lesson_from_a_teammate_ends_with_what_it_names_too() {
    let [author, reader] = [World::new(), World::new()];
    for id in ["first", "second"] {
        mend(&author, id, NO_CORE, &["bun run build"], "bun test");
    }
    reader.file("package.json", r#"{"scripts": {"build": "tsc"}}"#);
    reader.file("pack.json", &author.engram(&["lessons", "export"]).stdout);
    reader.json(&["lessons", "import", "pack.json"]);
    reader.json(&["inbox", "approve", reader.json(&["inbox"])["items"][0]["id"].as_str().unwrap()]);
    assert_says(reader.session("first").fails(NO_CORE.0, NO_CORE.1), &["bun run build"]);
    reader.file("package.json", r#"{"scripts": {"compile": "tsc"}}"#);
    assert_eq!(reader.session("second").fails(NO_CORE.0, NO_CORE.1), "");
}

#[test]
fn a_forgotten_remedy_does_not_come_back_beside_other_steps() {
    for (right, steps, word) in
        [("CORE=src bun test", &[][..], "CORE=src"), ("bun test", &["bun run build"], "run build")]
    {
        let world = World::new();
        mend(&world, "first", NO_CORE, steps, right);
        world.json(&["forget", world.lesson()["id"].as_str().unwrap()]);
        for (id, other) in [("second", &["make generate"][..]), ("third", &["bun install"]), ("fourth", &[])] {
            mend(&world, id, NO_CORE, &[steps, other].concat(), right);
        }
        let told = world.session("fifth").start();
        assert!(!told.contains(word), "{told}");
    }
}

#[test]
fn a_harmful_report_suspends_a_lesson_until_the_user_approves_it() {
    let world = World::new();
    world.learn_by_command("first");
    let id = world.lesson()["id"].as_str().unwrap().to_owned();
    world.mcp().call("feedback", json!({"memory_id": id, "signal": "harmful", "reason": "the flag is back"}));
    world.learn_by_command("second");
    assert_eq!(world.session("third").start(), "");
    assert_says(world.json(&["inbox"]), &[&id, "the flag is back"]);
    world.json(&["inbox", "approve", &id]);
    assert_says(world.session("fourth").start(), &["--fast"]);
    world.json(&["promote", &id, "--apply"]);
    assert_says(world.shown(&["feedback", &id, "harmful"]), &["no longer told", "engram inbox", "AGENTS.md"]);
}

#[test]
fn a_trap_is_avoided_only_when_the_job_passes_as_advised_and_the_shares_are_shown() {
    let world = World::new();
    for id in ["first", "second"] {
        mend(&world, id, NO_CORE, &["bun run build"], "bun test");
    }
    for (id, commands, expected) in [
        ("only built", &["bun run build"][..], 0),
        ("only tested", &["bun test"], 0),
        ("both", &["bun run build", "bun test", "bun test"], 1),
        ("asked for help", &["bun run build", "bun test --help"], 1),
        ("built the docs", &["cd docs && bun run build", "bun test"], 1),
    ] {
        let session = world.session(id);
        session.start();
        commands.iter().for_each(|command| drop(session.passes(command, "")));
        assert_eq!(avoided(&world), expected, "{id}");
    }
    let trap = &world.json(&["overview"])["traps"][0];
    assert_eq!(
        (&trap["before_told"], &trap["since_told"]),
        (&json!({"met": 2, "sessions": 2}), &json!({"met": 0, "sessions": 5}))
    );

    let late = json!({"error": format!("Exit code 1\n{}", NO_CORE.1), "tool_name": "Bash", "tool_input": {"command": NO_CORE.0}, "tool_use_id": "late"});
    world.session("both").send("PostToolUseFailure", late);
    let card = world.json(&["memory", world.lesson()["id"].as_str().unwrap()]);
    assert_eq!((avoided(&world), &card["standing"]["avoided"]), (json!(0), &json!(0)), "{card}");
}

#[test]
fn an_old_warning_in_an_untouched_file_is_no_mistake() {
    let world = World::new();
    let warning = "src/attic.ts:9:3 lint/style/useConst  FIXABLE  ━━━━━━━━━━\n\n  ! This let is never assigned.\n\nChecked 4 files in 3ms. No fixes applied.\nFound 1 warning.";
    for id in ["first", "second"] {
        let session = world.session(id);
        session.edits("src/cart.ts", "a", "b");
        session.passes("bun run lint 2>&1 | tail -30", warning);
    }
    assert_eq!(world.json(&["overview"])["total"]["failures"], 0);
}

#[test]
fn the_commonest_trap_is_briefed_however_many_cards_follow() {
    let world = World::new();
    for nth in 0..6 {
        mend(&world, &nth.to_string(), NO_CORE, &["bun run build"], "bun test");
    }
    let session = world.session("busy");
    for nth in 0..70_u8 {
        let name = format!("tool{}{}", char::from(b'a' + nth / 9), char::from(b'a' + nth % 9));
        session.fails(&format!("{name} list --wide{name}"), &format!("unknown flag: --wide{name}"));
        session.passes(&format!("{name} list"), "");
    }
    assert_says(world.session("next").start(), &["bun run build"]);
}

#[test]
fn why_keeps_the_true_reason_past_the_end_of_the_turn() {
    let world = World::new();
    let session = world.session("s");
    session.fails("cargo test", crate::support::session::RED);
    session.edits("src/lib.rs", "a - b", "a + b");
    session.passes("cargo test other", crate::support::session::GREEN);
    session.stops();
    assert_eq!(world.json(&["why"])["failures"][0]["no_lesson"], "checked_less");
}

#[test]
fn a_pass_of_another_subcommand_or_of_other_code_refutes_nothing() {
    let world = World::new();
    let no_flag = ("cargo insta accept -p shop", "error: unexpected argument '-p' found");
    mend(&world, "first", no_flag, &[], "cargo insta accept");
    for id in ["second", "third"] {
        let no_module = ("python3 tools/check.py", "ModuleNotFoundError: No module named 'yaml'");
        mend(&world, id, no_module, &[], "uv run python3 tools/check.py");
    }
    let pass_twice = |commands: [&str; 2]| {
        for round in ["one", "two"] {
            let id = format!("{round} {}", commands[0]);
            let session = world.session(&id);
            for command in commands {
                session.passes(command, "");
            }
        }
    };
    pass_twice(["cargo insta test -p shop", "python3 tools/count.py"]);
    assert_says(world.session("later").start(), &["takes no `-p`", "uv run python3"]);
    pass_twice(["cargo insta accept -p shop", "python3 tools/check.py"]);
    assert_eq!(world.session("last").start(), "");
}

#[test]
fn a_flag_that_two_commands_refuse_is_two_traps() {
    let world = World::new();
    for (id, command) in [("a", "diff"), ("b", "view"), ("c", "diff")] {
        let session = world.session(id);
        session.fails(&format!("gh pr {command} 4 --stat"), "unknown flag: --stat");
        session.passes(&format!("gh pr {command} 4"), "");
    }
    let overview = world.json(&["overview"]);
    let traps = overview["traps"].as_array().unwrap();
    let counts: Vec<_> = traps.iter().map(|it| (it["command"].as_str(), it["repeated_failures"].as_i64())).collect();
    assert_eq!(counts, [(Some("gh pr diff"), Some(1))], "{overview:#}");
}

#[test]
fn a_launcher_that_lacks_one_program_is_not_cleared_by_running_another() {
    let world = World::new();
    let session = world.session("first");
    session.fails("wrap bun run test", "error: unrecognized subcommand 'bun'");
    session.passes("bun run test", "3 pass");
    let session = world.session("second");
    assert_eq!(session.about_to_run("wrap git status"), "");
    session.passes("wrap git status", "clean");
    assert_says(world.session("third").start(), &["without `wrap`"]);
}

#[test]
fn an_error_that_came_back_after_a_pass_needs_three_passing_sessions_to_go_again() {
    let world = World::new();
    world.learn_by_command("first");
    let passes_in = |id: &str| {
        world.session(id).passes("npm run lint --fast", "ok");
        world.session(&format!("after {id}")).start().contains("--fast")
    };
    assert!(!passes_in("second"));
    world.learn_by_command("third");
    assert_eq!(["a", "b", "c"].map(passes_in), [true, true, false]);
}

#[test]
fn an_error_that_comes_without_the_blamed_flag_counts_against_the_lesson() {
    const ERROR: &str = "error: the importer could not be loaded";
    let world = World::new();
    mend(&world, "first", ("zap bake --fresh", ERROR), &[], "zap bake");
    world.session("either").fails("zap bake && zap bake --fresh", ERROR);
    world.session("other value").fails("zap bake --fresh=all", ERROR);
    assert_says(world.session("second").fails("zap bake --fresh", ERROR), &["--fresh"]);
    world.session("third").fails("zap bake", ERROR);
    assert_eq!(world.session("fourth").fails("zap bake --fresh", ERROR), "");
}

#[test]
fn a_program_that_was_replaced_for_one_flag_is_fine_without_that_flag() {
    for other in ["command grep", "/usr/local/bin/grep"] {
        let world = World::new();
        world.json(&["config", "set", "policy", "enforce"]);
        for id in ["first", "second"] {
            mend(&world, id, ("grep -P a f", "grep: invalid option -- P"), &[], &format!("{other} -P a f"));
        }
        let [plain, again] = ["plain", "again"].map(|id| world.session(id));
        plain.start();
        again.start();
        assert!(!plain.about_to_run("grep b f").contains("DENIED"));
        plain.passes("grep b f", "b");
        assert_says(again.about_to_run("grep -P b f"), &["DENIED", other]);
    }
}

#[test]
fn a_task_that_one_folder_lacks_is_not_objected_to_in_another() {
    let world = World::new();
    world.json(&["config", "set", "policy", "enforce"]);
    let missing = ("cd web && pnpm check", "ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL Command \"check\" not found");
    mend(&world, "first", missing, &[], "cd web && pnpm typecheck");
    let session = world.session("second");
    assert_says(session.start(), &["`pnpm check` fails in `web/`"]);
    assert_eq!(session.about_to_run("pnpm check"), "");
    assert_says(session.about_to_run("cd web && pnpm check"), &["DENIED"]);
}
