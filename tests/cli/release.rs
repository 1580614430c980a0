//! `release check`, in a checkout whose scripts are stand-ins. CI runs the real ones by themselves.

use std::os::unix::fs::PermissionsExt;

use crate::support::{World, assert_says};

const ONLY_SCRIPTS: &str = "release check --skip build --skip tests --skip benchmarks --skip packages --output out";

fn script(world: &World, name: &str, body: &str) {
    world.file(name, &format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(world.project.join(name), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn one_failing_gate_fails_the_check_and_the_others_still_run() {
    let (world, arguments) = (World::new(), ONLY_SCRIPTS.split(' ').collect::<Vec<_>>());
    assert_says(world.engram(&arguments), &["is not a checkout of Engram", "[exit 1]"]);
    world.file("src/bin/engram-hook.rs", "");
    script(&world, "scripts/smoke.py", "echo \"checked $1\"");
    script(&world, "scripts/stress.py", "echo survived");
    let passed = world.json(&arguments);
    assert_says(&passed, &["\"ok\":true,\"complete\":false", "checked journey", "survived"]);

    script(&world, "scripts/smoke.py", "echo \"checked $1\" >&2; [ \"$1\" != doctor ]");
    let failed = world.engram(&[&arguments[..], &["--format", "table"]].concat());
    assert_says(failed, &["FAILED", "survived", "Not ready for release.", "[exit 1]"]);
    let read = |file: &str| std::fs::read_to_string(world.project.join(file)).unwrap();
    assert_says(read("out/results.json"), &["\"ok\": false"]);
    assert_eq!(read("target/release-check/3-doctor.log"), "checked doctor\n");
}

#[test]
fn nothing_is_judged_after_a_failed_build() {
    let world = World::new();
    world.file("src/bin/engram-hook.rs", "");
    script(&world, "scripts/smoke.py", "touch ran");
    assert_eq!(world.engram(&["release", "check"]).code, 1);
    assert!(!world.project.join("ran").exists());
}
