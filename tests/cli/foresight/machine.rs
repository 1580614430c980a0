//! Lessons about the machine cross repositories, and carry nothing of them.

use crate::support::session::Session;
use crate::support::{World, assert_says};

fn session_in<'a>(world: &'a World, repository: &str) -> Session<'a> {
    let mut session = world.session(&format!("{repository} {}", world.seconds()));
    session.cwd = world.root.join(repository);
    std::fs::create_dir_all(&session.cwd).unwrap();
    world.git(&session.cwd, "init -q");
    session
}

fn meet_traps(world: &World, repository: &str) {
    let session = session_in(world, repository);
    for (wrong, error, right) in [
        ("python merger.py", "bash: python: command not found", "python3 merger.py"),
        ("ls merger/*.log", "zsh:1: no matches found: merger/*.log", "ls 'merger/*.log'"),
        (
            "sed -i s/a/b/ merger.css",
            "sed: 1: \"merger.css\": undefined label 'erger.css'",
            "sed -i '' s/a/b/ merger.css",
        ),
        ("stat -c %s merger.css", "stat: illegal option -- c", "stat -f %z merger.css"),
        ("npm run merger --fast", "error: unknown option '--fast'", "npm run merger"),
    ] {
        session.fails(wrong, error);
        session.passes(right, "");
    }
}

#[test]
fn what_two_repositories_have_learned_is_told_in_a_third() {
    let world = World::new();
    meet_traps(&world, "a");
    assert_eq!(session_in(&world, "c").start(), "");
    meet_traps(&world, "b");
    let told = session_in(&world, "c").start();
    assert_says(&told, &["python3", "no matches found", "sed -i ''", "stat -f", "this machine"]);
    let shared = world.json(&["memories", "--scope", "global"]).to_string();
    assert!(!(told + &shared).contains("erger") && !shared.contains("--fast"), "{shared}");
    assert_says(session_in(&world, "c").fails("python x.py", "bash: python: command not found"), &["python3"]);
    assert_eq!(session_in(&world, "a").start().matches("python3").count(), 1);

    world.json(&["config", "set", "lessons.across_repositories", "false"]);
    assert_eq!(session_in(&world, "c").start(), "");
    assert_says(session_in(&world, "a").start(), &["python3"]);
}
