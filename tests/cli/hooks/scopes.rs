//! Which folders share memory.

use std::fs;
use std::path::Path;

use crate::support::{World, assert_says, write};

fn knows(world: &World, dir: &Path) -> bool {
    let mut session = world.session(&format!("listener at {}", world.seconds()));
    session.cwd = dir.to_owned();
    session.start().contains("--fast")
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
    session.learns_by_command();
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
fn without_a_remote_a_restored_repository_keeps_its_memory_and_a_new_one_at_its_path_does_not() {
    for has_commit in [true, false] {
        let world = World::new();
        let dir = repository(&world, "app", None);
        if has_commit {
            world.git(&dir, "commit -q --allow-empty -m first");
        }
        learn_in(&world, &dir);
        fs::rename(&dir, world.root.join("backup")).unwrap();
        repository(&world, "app", None);
        assert!(!knows(&world, &dir));
        world.git(&dir, "commit -q --allow-empty -m other");
        assert!(!knows(&world, &dir));
        fs::remove_dir_all(&dir).unwrap();
        assert!(world.command("cp").current_dir(&world.root).args(["-R", "backup", "app"]).status().unwrap().success());
        assert_eq!(knows(&world, &dir), has_commit);
    }
}

#[test]
fn remotes_that_are_only_a_name_stay_apart() {
    let world = World::new();
    learn_in(&world, &repository(&world, "billing", Some("codecommit::eu-west-1://billing")));
    assert!(knows(&world, &repository(&world, "clone", Some("codecommit::eu-west-1://billing"))));
    assert!(!knows(&world, &repository(&world, "site", Some("codecommit://work@site"))));
}

#[test]
fn a_local_store_is_used_only_by_whoever_chose_it() {
    let world = World::new();
    world.json(&["init", "--local"]);
    world.learn_by_command("first");
    assert!(knows(&world, &world.project) && !world.store().exists());
    assert_eq!(world.git(&world.project, "status --short"), "");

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
    outside_git.learns_by_command();
    assert!(!knows(&world, &drafts));
    fs::remove_dir(world.root.join(".git")).unwrap();
    assert!(knows(&world, &notes));
}

#[test]
fn projects_from_one_starter_part_and_each_keeps_what_it_learned() {
    const STARTER: &str = "git@example.com:templates/starter";
    for is_shared_first in [false, true] {
        let world = World::new();
        let [billing, blog] = ["billing", "blog"].map(|name| repository(&world, name, Some(STARTER)));
        learn_in(&world, &billing);
        assert!(!is_shared_first || knows(&world, &blog));
        world.git(&billing, "remote set-url origin git@example.com:acme/billing");
        assert!(knows(&world, &billing) && !knows(&world, &blog));
        world.git(&blog, "remote set-url origin git@example.com:me/blog");
        assert!(!knows(&world, &blog) && !knows(&world, &repository(&world, "third", Some(STARTER))));
        assert!(knows(&world, &repository(&world, "again", Some("https://example.com/acme/billing"))));
        assert_eq!(world.json(&["integrity", "verify"])["ok"], true);
    }
}

#[test]
fn a_move_to_another_owner_keeps_the_clones_together() {
    let world = World::new();
    let [one, two] = ["one", "two"].map(|name| repository(&world, name, Some("git@example.com:me/api")));
    learn_in(&world, &one);
    assert!(knows(&world, &two));
    world.git(&two, "remote set-url origin git@example.com:acme/api");
    assert!(knows(&world, &two) && knows(&world, &one));
}

#[test]
fn rewritten_aliased_and_included_remotes_are_one_repository() {
    let world = World::new();
    write(&world.home.join(".gitconfig"), "[includeIf \"gitdir:short/\"]\npath = more\n");
    write(&world.home.join("more"), "[URL \"https://example.com/\"] insteadOf = ex: ; mine\n");
    write(&world.home.join(".ssh/config"), "Include hosts/*\nHost *\n  User git\n");
    write(
        &world.home.join(".ssh/hosts/work"),
        "Host other\n  HostName other.test\nHost job work\n  HostName=example.com\n",
    );
    learn_in(&world, &repository(&world, "plain", Some("https://example.com/acme/api")));
    assert!(knows(&world, &repository(&world, "short", Some("ex:acme/api"))));
    assert!(!knows(&world, &repository(&world, "elsewhere", Some("ex:acme/api"))));
    assert!(knows(&world, &repository(&world, "aliased", Some("git@work:acme/api.git"))));
    let included = repository(&world, "included", None);
    write(&included.join(".git/remotes.cfg"), "[remote \"origin\"]\n\turl = git@example.com:acme/api.git # main\n");
    world.git(&included, "config include.path remotes.cfg");
    assert!(knows(&world, &included));
}

#[test]
fn the_user_can_split_and_join_scopes() {
    let world = World::new();
    world.git(&world.project, "remote add origin git@example.com:acme/api");
    let twin = repository(&world, "twin", Some("git@example.com:acme/api"));
    learn_in(&world, &world.project);
    assert!(knows(&world, &twin));

    assert_eq!(world.json(&["scopes", "split", "mine"])["lesson_count"], 1);
    assert!(knows(&world, &world.project) && !knows(&world, &twin));
    assert_says(world.engram(&["scopes", "split", "mine"]), &["already a scope", "[exit 1]"]);
    assert_says(world.engram(&["scopes", "join", "nowhere"]), &["engram scopes", "[exit 1]"]);

    let stranger = repository(&world, "stranger", Some("git@example.com:other/shop"));
    assert!(!knows(&world, &stranger));
    world.json(&["scopes", "join", "../stranger"]);
    assert!(knows(&world, &stranger) && knows(&world, &world.project) && !knows(&world, &twin));
    assert_eq!(world.json(&["integrity", "verify"])["ok"], true);
}
