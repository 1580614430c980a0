//! Setup and uninstall as a whole: what they touch, what they leave, and what they refuse.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use super::{AGENTS, at_home, read, status_without_faults, tree};
use crate::support::{self, ENGRAM, World};

fn wire_everything(world: &World, extra: &[&str]) {
    for agent in AGENTS {
        world.json(&[&["setup", agent, "--apply"], extra].concat());
    }
}

/// Without a `PATH`, so that no agent of this machine is found.
fn table(world: &World, arguments: &[&str]) -> String {
    let mut engram = world.command(ENGRAM);
    engram.env("PATH", "").env("COLUMNS", "300").args(arguments).args(["--format", "table"]);
    world.steady(format_args!("$ engram {}\n{}", arguments.join(" "), support::run(&mut engram, b"")))
}

fn changed(report: &Value) -> Vec<&str> {
    let files = report["files"].as_array().unwrap().iter().filter(|file| file["action"] != "keep");
    files.map(|file| file["path"].as_str().unwrap()).collect()
}

#[test]
fn a_preview_shows_the_diff_and_writes_nothing() {
    let world = World::new();
    at_home(&world, ".codex/config.toml", "model = \"o9\"\napi_key = \"sk-proj-Zq81mTn4Lw09xKpe7RbVa2Yc\"\n");
    world.file("AGENTS.md", "# Rules\n");
    let before = tree(&world);
    let shown = table(&world, &["setup", "all", "--policy", "enforce"]);
    for line in ["+[mcp_servers.engram]", "+<!-- engram:begin -->", "SessionStart --agent codex", "approve", "--apply"]
    {
        assert!(shown.contains(line), "{line} is not in {shown}");
    }
    assert!(!shown.contains("Zq81mTn4") && !shown.contains("claude"), "{shown}");
    assert_eq!(tree(&world), before);
    assert!(!world.home.join(".local").exists());
}

#[test]
fn the_reports_read_well() {
    let world = World::new();
    at_home(&world, ".codex/config.toml", "");
    let commands: [&[&str]; 6] = [
        &["setup", "all", "--apply", "--policy", "enforce"],
        &["setup", "codex"],
        &["doctor", "--share"],
        &["uninstall", "--apply"],
        &["uninstall"],
        &["setup", "emacs"],
    ];
    let system = format!("{} on {} {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
    let shown = commands.map(|command| table(&world, command)).join("\n").replace(&system, "[VERSION]");
    insta::assert_snapshot!(shown);
}

#[test]
fn uninstall_leaves_an_empty_home_as_it_was_and_keeps_the_memories() {
    let world = World::new();
    let before = tree(&world);
    world.json(&["retain", "The staging database is read-only"]);
    wire_everything(&world, &[]);
    wire_everything(&world, &["--project"]);
    let wired = tree(&world);
    assert_eq!(changed(&world.json(&["setup", "all", "--apply"])), [""; 0]);
    assert!(!changed(&world.json(&["uninstall"])).is_empty());
    assert_eq!(tree(&world), wired);
    // It also undoes what was put into other projects.
    support::run(world.command(ENGRAM).current_dir(&world.home).args(["uninstall", "--apply"]), b"").json();
    assert_eq!(tree(&world), before);
    assert_eq!(world.json(&["status"])["memory_count"], 1);
}

#[test]
fn uninstalling_one_agent_keeps_what_another_still_needs() {
    let world = World::new();
    world.file("AGENTS.md", "# Rules");
    world.json(&["setup", "cline", "--apply"]);
    let only_cline = tree(&world);
    for other in ["codex", "cline-extension"] {
        world.json(&["setup", other, "--apply"]);
        world.json(&["uninstall", other, "--apply"]);
        assert_eq!(tree(&world), only_cline, "{other}");
    }
    world.json(&["uninstall", "cline", "--apply"]);
    assert_eq!(read(world.project.join("AGENTS.md")), "# Rules");
}

#[test]
fn a_projects_files_name_no_path() {
    let world = World::new();
    let home_before: Vec<_> = tree(&world).into_keys().filter(|path| path.starts_with(&world.home)).collect();
    wire_everything(&world, &["--project"]);
    let (project, home): (Vec<_>, Vec<_>) =
        tree(&world).into_iter().partition(|(path, _)| path.starts_with(&world.project));
    assert_eq!(home.into_iter().map(|(path, _)| path).collect::<Vec<_>>(), home_before);
    assert!(
        read(world.project.join(".codex/hooks.json")).contains("\"engram-hook Stop --agent codex --origin project")
    );
    for (path, text) in project {
        assert!(!text.contains("/engram-") && !text.contains(world.root.to_str().unwrap()), "{}", path.display());
    }
}

#[test]
fn a_broken_file_stays_untouched_and_the_others_are_wired() {
    let world = World::new();
    let broken = [
        (".claude/settings.json", "{\"hooks\":", "SessionStart --agent claude-code"),
        (".codex/config.toml", "model = \n", "[mcp_servers.engram]"),
        (".cursor/hooks.json", "{\"hooks\": []}", "sessionStart --agent cursor"),
        (".hermes/config.yaml", "model: [a\n", "mcp_servers:"),
        (".workbuddy/mcp.json", r#"{"mcpServers": {"engram": {"command": "engram", "args": ["mcp"]}}}"#, "engram-mcp"),
        (".cline/plugins/engram.js", "// mine\n", "spawnSync"),
    ];
    broken.iter().for_each(|(path, text, _)| drop(at_home(&world, path, text)));
    let gemini = at_home(&world, ".gemini/settings.json", "{}");
    let output = world.engram(&["setup", "all", "--apply"]);
    assert_eq!(output.code, 1);
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    for (path, text, snippet) in broken {
        assert_eq!(read(world.home.join(path)), text);
        let is_its = |problem: &&Value| problem["path"].as_str().unwrap().ends_with(path);
        let problem = report["problems"].as_array().unwrap().iter().find(is_its).expect(path);
        assert!(problem["snippet"].as_str().unwrap().contains(snippet), "{problem}");
    }
    assert!(read(gemini).contains("AfterTool") && read(world.home.join(".codex/hooks.json")).contains("Stop"));
    world.json(&["uninstall", "--apply"]);
    broken.iter().for_each(|(path, text, _)| assert_eq!(read(world.home.join(path)), *text));
}

#[test]
fn links_and_permissions_are_kept_and_a_read_only_file_is_respected() {
    let world = World::new();
    let real = at_home(&world, "dotfiles/claude.json", "{}\n");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("dotfiles/claude.json", world.home.join(".claude.json")).unwrap();
    let managed = at_home(&world, ".claude/settings.json", "{}\n");
    fs::set_permissions(&managed, fs::Permissions::from_mode(0o444)).unwrap();
    let output = world.engram(&["setup", "claude", "--apply"]);
    assert!(output.code == 1 && output.stdout.contains("is read-only"), "{output}");
    assert!(world.home.join(".claude.json").is_symlink() && read(&real).contains("engram-mcp"));
    assert_eq!(fs::metadata(real).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(read(managed), "{}\n");
}

#[test]
fn no_backup_is_overwritten() {
    let world = World::new();
    let backups = ["a = 1\n", "a = 2\n"].map(|text| {
        at_home(&world, ".codex/config.toml", text);
        let report = world.json(&["setup", "codex", "--apply"]);
        (report["files"].as_array().unwrap().iter().find_map(|file| file["backup"].as_str()).unwrap().to_owned(), text)
    });
    for (backup, text) in backups {
        assert_eq!(read(&backup), text);
        assert_eq!(fs::metadata(backup).unwrap().permissions().mode() & 0o077, 0);
    }
    world.json(&["uninstall", "--apply"]);
    assert_eq!(read(world.home.join(".codex/config.toml")), "a = 2\n");
}

#[test]
fn the_policy_goes_into_engrams_config_and_changes_no_command() {
    let world = World::new();
    world.json(&["setup", "codex", "--apply"]);
    for policy in ["off", "advisory", "enforce", "assist"] {
        assert_eq!(changed(&world.json(&["setup", "codex", "--apply", "--policy", policy])), [""; 0]);
        assert_eq!(world.json(&["status"])["policy"], policy);
    }
    assert!(read(world.config_file()).contains("deadline_ms = 60000"));
}

#[test]
fn the_hook_survives_an_upgrade_behind_a_link_in_a_home_with_spaces() {
    let mut world = World::new();
    let home = world.root.join("Dev's home");
    fs::rename(std::mem::replace(&mut world.home, home.clone()), &home).unwrap();
    let link = home.join("engram");
    let install = |version: &str| {
        fs::create_dir(world.root.join(version)).unwrap();
        symlink(ENGRAM, world.root.join(version).join("engram")).unwrap();
        symlink(world.root.join(version).join("engram"), &link).unwrap();
    };
    install("v1");
    support::run(world.command("engram").env("PATH", &home).args(["setup", "claude", "--apply"]), b"").json();
    fs::remove_file(&link).unwrap();
    fs::remove_dir_all(world.root.join("v1")).unwrap();
    install("v2");
    let settings: Value = serde_json::from_str(&read(home.join(".claude/settings.json"))).unwrap();
    let line = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap();
    let start = || {
        let payload = json!({"session_id": "a", "hook_event_name": "SessionStart"}).to_string();
        support::run(world.command("/bin/sh").env("PATH", "").args(["-c", line]), payload.as_bytes()).code
    };
    assert_eq!(start(), 0);
    assert_eq!(status_without_faults(&world)["event_count"], 1);
    fs::remove_file(&link).unwrap();
    assert_eq!(start(), 0);

    // Setup from another place mends the entries where they stand.
    world.json(&["setup", "claude", "--apply"]);
    let mended = read(home.join(".claude/settings.json"));
    assert!(mended.matches("SessionStart --agent").count() == 1 && !mended.contains("s home"), "{mended}");
}
