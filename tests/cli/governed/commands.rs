//! Every command as a person sees it, and its refusals.

use super::text_of;
use crate::support::{ENGRAM, World, assert_says, run};

/// Plays the lines in order. `$NAME` stands for the id with that name.
fn transcript(world: &World, ids: &[(&str, String)], lines: &str) -> String {
    let shown = |line: &str| {
        let filled = ids.iter().fold(line.to_owned(), |line, (name, id)| line.replace(&format!("${name}"), id));
        let output = run(
            world
                .command(ENGRAM)
                .args(shlex::split(&filled).unwrap())
                .args(["--format", "table"])
                .env("COLUMNS", "110"),
            b"",
        );
        format!("$ engram {line}\n{output}\n")
    };
    let text =
        world.steady(lines.lines().map(str::trim).filter(|line| !line.is_empty()).map(shown).collect::<String>());
    // The store's size and the width of a temporary path differ from run to run.
    regex::Regex::new(r"[0-9]+ KB").unwrap().replace_all(&text, "[SIZE]").into_owned()
}

fn furnished() -> (World, Vec<(&'static str, String)>) {
    let world = World::new();
    world.git(&world.project, "remote add origin git@example.com:acme/shop.git");
    world.learn_by_edit("first");
    world.learn_by_edit("second");
    let inferred = world.json(&["observe", "Maybe the cache is broken", "--kind", "assistant"]);
    let ids = vec![
        ("LESSON", text_of(&world.lesson()["id"])),
        ("RULE", world.observe("Never use npm, use pnpm")),
        ("FACT", world.observe("The API listens on port 8080")),
        ("INFERRED", text_of(&inferred["memories"][0]["id"])),
        ("SESSION", text_of(&world.json(&["work", "start", "Speed up the import"])["session_id"])),
        ("TRACE", text_of(&world.json(&["think", "fix adds in cargo"])["workspace"]["trace_id"])),
    ];
    world.wait_days(2);
    (world, ids)
}

#[test]
fn wiring() {
    let (world, ids) = furnished();
    let lines = "init\n status\n config\n config set budget.start 200\n config get budget.start\n pause\n scopes\n resume\n demo";
    insta::assert_snapshot!(transcript(&world, &ids, lines));
}

#[test]
fn writing_and_working() {
    let (world, ids) = furnished();
    let lines = r#"
        observe "We decided to use SQLite for the queue. I decided to take a break."
        observe "Nice weather today"
        retain "Staging is rebuilt every night" --tags ops,ci
        work start "Write the release notes" --project launch
        work record $SESSION test_failed "import takes 90 s, limit is 10 s" --command "cargo bench" --file src/lib.rs
        work record $SESSION approach_rejected "More threads: the disk is the limit"
        work record $SESSION checkpoint "Batching is written"
        work track src/lib.rs --tool edit --session $SESSION
        work finish $SESSION "Insert in batches of 500" --test "cargo bench" --remaining-risk "Not tried on NFS"
        work list
        work show $SESSION
        files
        checkpoints"#;
    insta::assert_snapshot!(transcript(&world, &ids, lines));
}

#[test]
fn recalling() {
    let (world, ids) = furnished();
    let lines = r#"
        think "fix adds in cargo" --baseline-tokens 2000
        work prepare "make the logo blue"
        search "port"
        lessons
        error-book
        onboard
        fragility
        wiki"#;
    insta::assert_snapshot!(transcript(&world, &ids, lines));
}

#[test]
fn governing_and_upkeep() {
    let (world, ids) = furnished();
    let lines = r#"
        memories
        memory $LESSON pin
        memory $FACT edit "The API listens on port 9090"
        inbox
        inbox approve $INFERRED
        feedback $LESSON helpful
        forget $RULE
        restore $RULE
        forget $INFERRED --purge
        audit --limit 4
        trace $TRACE
        sleep
        fts rebuild
        integrity verify"#;
    insta::assert_snapshot!(transcript(&world, &ids, lines));
}

#[test]
fn an_empty_store_says_what_to_do_and_reading_creates_nothing() {
    let world = World::new();
    let lines = "lessons\n memories\n inbox\n search x\n error-book\n onboard\n fragility\n work list\n files\n checkpoints\n audit";
    insta::assert_snapshot!(transcript(&world, &[], lines));
    assert!(!world.store().exists());
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let (world, mut ids) = furnished();
    world.json(&["work", "finish", &ids[4].1, "Done"]);
    ids.push(("HUGE", "x".repeat(70_000)));
    let everything = || {
        (
            world.json(&["memories"]),
            world.json(&["audit"]),
            world.json(&["work", "list"]),
            world.events(),
            world.json(&["config"]),
        )
    };
    let before = everything();
    let lines = r#"
        forget mem_ZZZZZZ
        work show nonsense
        trace trc_ZZZZZZ
        work record $SESSION guess text
        work record $SESSION note "too late"
        work finish $SESSION again
        retain " "
        retain "<private>all of it</private>"
        observe $HUGE
        memory $INFERRED pin
        memory $FACT unpin
        memory $FACT edit
        memory $FACT supersede --by $INFERRED
        inbox approve $INFERRED $FACT
        restore $FACT
        search --since yesterday
        config set policy strict
        config set budget.start lots
        config get colour"#;
    let told = transcript(&world, &ids, lines);
    assert_eq!(told.matches("[exit ").count(), lines.trim().lines().count());
    insta::assert_snapshot!(told);
    assert_eq!(everything(), before);
}

#[test]
fn help_is_grouped_and_every_command_has_an_example() {
    let world = World::new();
    let help = world.engram(&["--help"]).stdout;
    insta::assert_snapshot!(format!("{help}\n$ engram commands\n{}", world.engram(&["commands"]).stdout));
    let reference = world.engram(&["reference"]).stdout;
    for command in reference.lines().filter_map(|line| line.strip_prefix("### ")) {
        assert_says(
            world.engram(&command.split(' ').chain(["--help"]).collect::<Vec<_>>()).stdout,
            &[&format!("Example:\n  engram {command}")],
        );
    }
}

#[test]
fn a_diff_in_a_pipe_opens_with_the_way_to_read_it() {
    let world = World::new();
    let piped = world.engram(&["setup", "claude"]).stdout;
    assert_says(piped.lines().nth(1).unwrap(), &["--format table"]);
    assert_eq!(world.json(&["setup", "claude", "--json"]).get("hint"), None);
    assert_says(world.engram(&["setup", "claude", "--format", "table"]).stdout, &["\n+  \"hooks\": {\n"]);
}

#[test]
fn completions_are_valid_shell() {
    let world = World::new();
    let script = world.engram(&["completions", "bash"]).stdout;
    assert_says(&script, &["--budget-tokens", "error-book"]);
    assert_eq!(run(world.command("bash").arg("-n"), script.as_bytes()).to_string(), "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_tables_that_fit_and_colour_unless_it_is_declined() {
    let (world, _) = furnished();
    world.json(&["retain", "an escape \x1b[2J sequence"]);
    let on_terminal = |variables: &[(&str, &str)]| {
        let line = format!("stty cols 60; {ENGRAM} memories");
        run(
            world
                .command("script")
                .args(["-qec", &line, "/dev/null"])
                .env("TERM", "xterm")
                .envs(variables.iter().copied()),
            b"",
        )
        .stdout
    };
    assert_says(on_terminal(&[]), &["\x1b[2mID"]);
    let plain = on_terminal(&[("NO_COLOR", "1")]);
    assert!(!plain.contains('\x1b') && plain.lines().all(|line| line.trim_end().chars().count() <= 60), "{plain}");
}

#[test]
fn setting_one_value_keeps_the_rest_of_the_file() {
    let world = World::new();
    crate::support::write(&world.config_file(), "# mine\n[budget]\nstart = 100 # was 300\n");
    world.json(&["config", "set", "budget.start", "150"]);
    world.json(&["config", "set", "policy", "enforce"]);
    assert_says(
        std::fs::read_to_string(world.config_file()).unwrap(),
        &["# mine\n[budget]\nstart = 150 # was 300\n", "policy = \"enforce\"\n"],
    );
    assert_eq!(world.json(&["config", "get", "policy"])["value"], "enforce");
}
