//! Which folders share memory.

use std::fs;
use std::path::Path;

use crate::support::{World, assert_says};

fn knows(world: &World, dir: &Path) -> bool {
    let mut session = world.session(&format!("listener at {}", world.seconds()));
    session.cwd = dir.to_owned();
    session.start().contains("a + b")
}

fn repository(world: &World, path: &str, remote: Option<&str>) -> std::path::PathBuf {
    let dir = world.root.join(path);
    fs::create_dir_all(&dir).unwrap();
    world.git(&dir, "init -q");
    remote.map(|url| world.git(&dir, &format!("remote add origin {url}")));
    dir
}

fn learn_in(world: &World, dir: &Path) {
    let mut session = world.session("teacher");
    session.cwd = dir.to_owned();
    session.learns_by_edit();
}

#[test]
fn worktrees_subfolders_and_local_clones_share_and_namesakes_do_not() {
    let world = World::new();
    let (api, namesake) = (repository(&world, "a/api", None), repository(&world, "b/api", None));
    world.git(&api, "commit -q --allow-empty -m first");
    world.git(&api, "worktree add -q ../tree");
    learn_in(&world, &world.root.join("a/tree"));
    world.git(&api, "worktree remove --force ../tree");
    world.git(&world.root, "clone -q a/api clone");
    fs::create_dir(api.join("web")).unwrap();
    assert!(knows(&world, &api) && knows(&world, &api.join("web")) && knows(&world, &world.root.join("clone")));
    assert!(!knows(&world, &namesake));
}

#[test]
fn clones_of_one_remote_agree_and_its_token_is_not_stored() {
    let world = World::new();
    learn_in(&world, &repository(&world, "one", Some("https://me:hunter2hunter2@example.com/acme/api.git")));
    assert!(knows(&world, &repository(&world, "two", Some("git@example.com:acme/api"))));
    assert!(!knows(&world, &repository(&world, "three", Some("git@example.com:other/api"))));
    assert!(!world.stored_bytes().contains("hunter2"));
}

#[test]
fn history_survives_a_move_and_a_new_remote() {
    let world = World::new();
    let known_clone = repository(&world, "clone", Some("git@example.com:acme/api"));
    assert!(!knows(&world, &known_clone));
    learn_in(&world, &repository(&world, "before", None));
    let moved = world.root.join("after");
    fs::rename(world.root.join("before"), &moved).unwrap();
    assert!(knows(&world, &moved));
    world.git(&moved, "remote add origin https://example.com/acme/api");
    assert!(knows(&world, &moved) && knows(&world, &known_clone));
    assert_eq!(world.json(&["integrity", "verify"])["ok"], true);
}

#[test]
fn another_clone_in_the_same_place_starts_empty() {
    let world = World::new();
    let dir = repository(&world, "api", Some("git@example.com:acme/api"));
    learn_in(&world, &dir);
    fs::remove_dir_all(&dir).unwrap();
    assert!(!knows(&world, &repository(&world, "api", Some("git@example.com:other/api"))));
}

#[test]
fn a_local_store_is_used_only_by_whoever_chose_it() {
    let world = World::new();
    world.json(&["init", "--local"]);
    world.learn_by_edit("first");
    assert!(knows(&world, &world.project) && !world.store().exists());
    assert_eq!(world.git(&world.project, "status --short"), "?? src/\n");

    let stranger = World::new();
    fs::rename(world.project.join(".engram"), stranger.project.join(".engram")).unwrap();
    assert!(!knows(&stranger, &stranger.project));
    assert_says(stranger.engram(&["init", "--local"]), &["may have come with the repository", "[exit 1]"]);
}

/// Codex's sandbox puts one in each folder that it may write to, for as long as a command runs.
#[test]
fn an_empty_git_folder_is_no_repository() {
    let world = World::new();
    let [package, notes, drafts] = ["project/web", "notes", "drafts"].map(|name| world.root.join(name));
    for dir in [&package.join(".git"), &world.root.join(".git"), &notes, &drafts] {
        fs::create_dir_all(dir).unwrap();
    }
    learn_in(&world, &package);
    assert!(knows(&world, &world.project));

    let mut outside_git = world.session("writer");
    outside_git.cwd.clone_from(&notes);
    outside_git.learns_by_edit();
    assert!(!knows(&world, &drafts));
    fs::remove_dir(world.root.join(".git")).unwrap();
    assert!(knows(&world, &notes));
}
