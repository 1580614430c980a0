//! `doctor` finds what was broken for it.

use serde_json::Value;

use super::{AGENTS, at_home, read};
use crate::support::{self, HOOK, World};

/// The exit code, and each finding that is not `ok` as "level check".
fn doctor(world: &World, flags: &[&str]) -> (i32, Vec<String>) {
    let output = world.engram(&[&["doctor"], flags].concat());
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    let findings = report["findings"].as_array().unwrap();
    assert!(findings.iter().all(|finding| finding["next_step"].as_str().is_some_and(|step| !step.is_empty())));
    let brief = |finding: &Value| format!("{} {}", finding["level"], finding["check"]).replace('"', "");
    (output.code, findings.iter().filter(|finding| finding["level"] != "ok").map(brief).collect())
}

#[test]
fn every_agents_commands_work_and_the_real_store_is_left_alone() {
    let world = World::new();
    AGENTS.iter().for_each(|agent| drop(world.json(&["setup", agent, "--apply"])));
    let (code, mut findings) = doctor(&world, &[]);
    findings.retain(|finding| !finding.ends_with(" events"));
    assert_eq!((code, findings), (0, vec!["warn codex trust".to_owned()]));
    assert!(!world.store().exists());
}

#[test]
fn strict_fails_until_an_event_has_come() {
    let world = World::new();
    world.json(&["setup", "claude", "--apply"]);
    assert_eq!(doctor(&world, &["--strict"]), (1, vec!["warn claude-code events".to_owned()]));
    world.session("a").start();
    assert_eq!(doctor(&world, &["--strict"]), (0, vec![]));
}

#[test]
fn planted_damage_is_found() {
    let cases = [
        (".claude/settings.json", "/engram-hook Stop", "/gone/engram-hook Stop", "fail claude-code hooks"),
        (".claude/settings.json", "Stop --agent claude-code", "Stop --agent claud", "fail claude-code hooks"),
        (".claude/settings.json", "\"hooks\": {", "\"hooks\": {{", "fail claude-code hooks"),
        (
            ".claude/settings.json", "\"matcher\": \"Bash|PowerShell\"", "\"matcher\": \"None\"",
            "warn claude-code hooks",
        ),
        (".claude.json", "\"core\"", "\"wrong\"", "fail claude-code MCP"),
        (".claude.json", "\"engram\"", "\"other\"", "warn claude-code MCP"),
        (".config/engram/config.toml", "[hook]", "policy = 3\n[hook]", "fail settings"),
        (".config/engram/config.toml", "[hook]", "policy = 'off'\n[hook]", "warn settings"),
    ];
    for (path, old, new, expected) in cases {
        let world = World::new();
        world.json(&["setup", "claude", "--apply"]);
        at_home(&world, path, &read(world.home.join(path)).replace(old, new));
        let (code, findings) = doctor(&world, &[]);
        assert!(findings.iter().any(|finding| finding == expected), "{new}: {findings:?}");
        assert_eq!(code, i32::from(expected.starts_with("fail")), "{new}: {findings:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_failed_round_trip_names_the_hooks_own_fault() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let world = World::new();
    let [engram, hook] = ["engram", "engram-hook"].map(|name| world.home.join(name));
    symlink(support::ENGRAM, &engram).unwrap();
    support::write(&hook, &format!("#!/bin/sh\nexec '{HOOK}' \"$@\" --from-another-version\n"));
    std::fs::set_permissions(&hook, PermissionsExt::from_mode(0o755)).unwrap();
    let report = support::run(world.command(engram).arg("doctor"), b"");
    support::assert_says(report, &["a lesson did not come back", "unknown argument `--from-another-version`"]);
}

#[test]
fn a_projects_own_commands_are_not_run() {
    let world = World::new();
    let command = "./engram-hook Stop --agent codex || true";
    world
        .file(".codex/hooks.json", &format!(r#"{{"hooks": {{"Stop": [{{"hooks": [{{"command": "{command}"}}]}}]}}}}"#));
    // Running it would have been a failure, since there is no such program.
    assert!(doctor(&world, &[]).1.contains(&"warn codex hooks".to_owned()));
}

#[test]
fn a_shared_report_has_no_path_and_no_stored_text() {
    let world = World::new();
    world.json(&["setup", "claude", "--apply"]);
    at_home(&world, ".claude.json", "{");
    support::write(&world.store(), "not a database, and long enough for SQLite to look at it");
    support::run(world.command(HOOK).args(["Stop", "--agent", "falcon-project"]), b"{}");
    assert_eq!(doctor(&world, &[]).1, ["fail store", "fail claude-code MCP", "warn claude-code events", "warn faults"]);
    for format in ["json", "table"] {
        let full = world.engram(&["doctor", "--format", format]).stdout;
        assert!(full.contains("falcon") && full.contains(".claude.json"), "{full}");
        let shared = world.engram(&["doctor", "--share", "--format", format]).stdout;
        assert!(!shared.contains('/') && !shared.contains("falcon"), "{shared}");
    }
}

#[test]
fn an_agent_whose_hooks_are_switched_off_fails_and_the_switch_is_named() {
    for (agent, file, text, key) in [
        ("claude", "project/.claude/settings.json", r#"{"disableAllHooks": true}"#, "disableAllHooks"),
        ("codex", "home/.codex/config.toml", "[features]\nhooks = false\n", "features.hooks"),
        ("gemini", "home/.gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#, "hooksConfig.enabled"),
        (
            "gemini",
            "home/.gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["engram"]}}"#,
            "hooksConfig.disabled",
        ),
        ("copilot", "home/.copilot/settings.json", r#"{"disableAllHooks": true}"#, "disableAllHooks"),
    ] {
        let world = World::new();
        support::write(&world.root.join(file), text);
        world.json(&["setup", agent, "--apply"]);
        support::assert_says(world.engram(&["doctor"]), &[key, file, "[exit 1]"]);
        if agent == "claude" {
            world.file(".claude/settings.local.json", r#"{"disableAllHooks": false}"#);
            assert_eq!(world.json(&["doctor"])["ok"], true);
        }
    }
}
