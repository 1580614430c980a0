//! Which project a session or a plain folder belongs to.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::{ENGRAM, World, assert_says, run, write};

fn briefing_in(world: &World, dir: &Path) -> String {
    fs::create_dir_all(dir).unwrap();
    let mut session = world.session(&format!("listener at {}", world.seconds()));
    session.cwd = dir.to_owned();
    session.start()
}

fn remember_in(world: &World, dir: &Path, rule: &str) {
    fs::create_dir_all(dir).unwrap();
    run(world.command(ENGRAM).current_dir(dir).args(["remember", rule]), b"").json();
}

#[test]
fn a_session_keeps_its_rules_in_a_nested_repository_and_outside_any() {
    for (visited, has_local_store) in [("project/engine", false), ("project/engine", true), ("tmp", false)] {
        let world = World::new();
        world.git(&world.project, "init -q engine");
        if has_local_store {
            world.json(&["init", "--local"]);
        }
        world.json(&["remember", "Never force push."]);
        world.json(&["config", "set", "policy", "enforce"]);
        let mut session = world.session("s");
        session.start();
        session.cwd = world.root.join(visited);
        assert_says(session.about_to_run("git push -f origin topic"), &["DENIED"]);
        assert_says(session.send("SessionStart", json!({"source": "compact"})), &["force push"]);
        session.prompt("From now on never use `git stash`.");
        assert_says(briefing_in(&world, &world.project), &["git stash"]);
        assert_eq!(briefing_in(&world, &world.project.join("engine")), "");
    }
}

#[test]
fn files_and_commands_in_a_submodule_are_the_projects() {
    let world = World::new();
    world.git(&world.project, "init -q engine");
    world.json(&["retain", "The totals are in cents."]);
    let mut session = world.session("s");
    session.start();
    session.cwd = world.project.join("engine");
    session.edits("core.c", "a", "b");
    assert_says(world.events(), &["edit engine/core.c"]);
    let mut from_its_shell = world.command(ENGRAM);
    from_its_shell.current_dir(&session.cwd).env("CLAUDE_CODE_SESSION_ID", "s").args(["search", "totals"]);
    assert_says(run(&mut from_its_shell, b""), &["in cents"]);
}

#[test]
fn a_separate_repository_keeps_its_own_rules() {
    for start in ["", "home", "other"] {
        let world = World::new();
        world.git(&world.root, "init -q other");
        world.json(&["remember", "Never force push."]);
        let mut session = world.session("s");
        session.cwd = world.root.join(start);
        session.start();
        session.cwd.clone_from(&world.project);
        assert_says(session.about_to_run("git push -f origin topic"), &["force push"]);
    }
}

#[test]
fn outside_git_a_subfolder_has_the_projects_rules_and_pause() {
    let world = World::new();
    let (site, web) = (world.home.join("site"), world.home.join("site/web/pages"));
    assert_eq!(briefing_in(&world, &web), "");
    remember_in(&world, &site, "Never edit files in gen/.");
    assert_says(briefing_in(&world, &web), &["gen/"]);
    remember_in(&world, &web, "Never use `git stash`.");
    assert_says(briefing_in(&world, &site), &["git stash"]);
    world.json(&["pause", "--scope", site.to_str().unwrap()]);
    assert_eq!(briefing_in(&world, &web), "");
}

#[test]
fn the_home_folder_and_a_folder_of_repositories_are_no_project_of_their_subfolders() {
    let world = World::new();
    world.git(&world.home, "init -q code/api");
    for folder in [world.home.clone(), world.home.join("code")] {
        remember_in(&world, &folder, "Never edit files in gen/.");
        assert_eq!(briefing_in(&world, &folder.join("new")), "");
    }
}

/// Laid out as jj 0.40 leaves them.
#[test]
fn jujutsu_workspaces_share_their_projects_memory() {
    for (first, git_target) in [("project", "../../../.git"), ("plain", "git")] {
        let world = World::new();
        write(&world.root.join(first).join(".jj/repo/store/git_target"), git_target);
        if git_target == "git" {
            world.git(&world.root, "init -q --bare plain/.jj/repo/store/git");
        }
        write(&world.root.join("fix/.jj/repo"), &format!("../../{first}/.jj/repo"));
        remember_in(&world, &world.root.join("fix/web"), "Never edit files in gen/.");
        for folder in [first, "fix", &format!("{first}/web")] {
            assert_says(briefing_in(&world, &world.root.join(folder)), &["gen/"]);
        }

        let engram = |folder: &str, words: &[&str]| {
            run(world.command(ENGRAM).current_dir(world.root.join(folder)).args(words), b"").json()
        };
        let mut session = world.session("fixing");
        session.cwd = world.root.join("fix");
        session.learns_by_edit();
        session.stops();
        assert_eq!(engram("fix", &["sync"])["changes"][0]["step"], "written");
        assert!(world.root.join("fix/.engram/lessons").is_dir());
        assert_eq!(engram("fix", &["continue"])["verdict"], "GREEN");
        let elsewhere = format!("the session started in another work tree ({})", session.cwd.display());
        assert_says(&engram(first, &["continue"])["reason"], &[&elsewhere]);
    }
}
