//! Which instruction files get the marker block.

use super::{at_home, read};
use crate::support::{self, ENGRAM, World};

const BEGIN: &str = "<!-- engram:begin -->";

/// The project's Markdown files that hold the block, once for each block.
fn with_block(world: &World) -> Vec<String> {
    let files = super::tree(world).into_iter().filter(|(path, _)| path.starts_with(&world.project));
    let name = |path: &std::path::Path| path.strip_prefix(&world.project).unwrap().display().to_string();
    files.flat_map(|(path, text)| vec![name(&path); text.matches(BEGIN).count()]).collect()
}

#[test]
fn no_file_is_created_that_would_hide_the_users() {
    let cases: [(&str, &[&str], &[&str]); 10] = [
        ("claude", &[], &["CLAUDE.md"]),
        ("claude", &["AGENTS.md"], &["AGENTS.md"]),
        ("claude", &["AGENTS.md", "CLAUDE.md"], &["CLAUDE.md"]),
        ("codex", &[], &["AGENTS.md"]),
        ("codex", &["CLAUDE.md"], &[]),
        ("codex", &[".cursorrules"], &[]),
        ("opencode", &["CLAUDE.md"], &["CLAUDE.md"]),
        ("gemini", &["AGENTS.md"], &["GEMINI.md"]),
        ("all", &[], &[]),
        ("all", &["CLAUDE.md", "GEMINI.md"], &["CLAUDE.md", "GEMINI.md"]),
    ];
    for (agent, existing, expected) in cases {
        let world = World::new();
        at_home(&world, ".codex/config.toml", "");
        existing.iter().for_each(|file| world.file(file, "# Rules\n"));
        world.json(&["setup", agent, "--apply"]);
        assert_eq!(with_block(&world), expected, "{agent} with {existing:?}");
    }
}

#[test]
fn a_file_that_is_linked_or_imported_gets_one_block() {
    for is_link in [true, false] {
        let world = World::new();
        world.file("AGENTS.md", "# Rules\n");
        match is_link {
            true => std::os::unix::fs::symlink("AGENTS.md", world.project.join("CLAUDE.md")).unwrap(),
            false => world.file("CLAUDE.md", "@AGENTS.md\n"),
        }
        for agent in ["claude", "codex", "all"] {
            world.json(&["setup", agent, "--apply"]);
        }
        assert_eq!(with_block(&world), ["AGENTS.md"]);
        assert_eq!(world.project.join("CLAUDE.md").is_symlink(), is_link);
    }
}

#[test]
fn an_old_block_is_renewed_in_place_and_half_a_block_is_left_alone() {
    let world = World::new();
    world.file("AGENTS.md", &format!("a\n\n{BEGIN}\nold\n<!-- engram:end -->\n\nb\n"));
    world.json(&["setup", "codex", "--apply"]);
    let renewed = read(world.project.join("AGENTS.md"));
    assert!(renewed.starts_with("a\n\n<!--") && renewed.ends_with("-->\n\nb\n") && !renewed.contains("\nold\n"));
    let half = format!("{BEGIN}\nMy own notes\n");
    world.file("AGENTS.md", &half);
    assert_eq!(world.engram(&["setup", "codex", "--apply"]).code, 1);
    assert_eq!(world.engram(&["uninstall", "--apply"]).code, 1);
    assert_eq!(read(world.project.join("AGENTS.md")), half);
}

#[test]
fn a_block_that_came_with_the_clone_is_not_taken_out() {
    let (teammate, world) = (World::new(), World::new());
    teammate.json(&["setup", "codex", "--apply"]);
    world.file("AGENTS.md", &read(teammate.project.join("AGENTS.md")));
    world.json(&["setup", "codex", "--apply"]);
    world.json(&["uninstall", "--apply"]);
    assert_eq!(with_block(&world), ["AGENTS.md"]);
}

#[test]
fn the_home_folder_is_not_a_project() {
    let world = World::new();
    support::run(world.command(ENGRAM).current_dir(&world.home).args(["setup", "claude", "--apply"]), b"").json();
    assert!(!world.home.join("CLAUDE.md").exists());
}

#[test]
fn a_link_to_something_else_is_not_written_through() {
    let world = World::new();
    let profile = at_home(&world, ".profile", "export A=1\n");
    std::os::unix::fs::symlink(&profile, world.project.join("AGENTS.md")).unwrap();
    for agent in ["codex", "all"] {
        world.json(&["setup", agent, "--apply"]);
    }
    assert_eq!(read(profile), "export A=1\n");
}

#[test]
fn a_file_that_imports_the_shared_one_anywhere_in_its_prose_gets_no_block() {
    let cases = [
        ("CLAUDE.md", "The house rules are in @AGENTS.md.", true),
        ("CLAUDE.md", "- rules (see @./AGENTS.md#top), then", true),
        ("CLAUDE.md", "**@AGENTS.md**", true),
        ("CLAUDE.md", "Write `see @AGENTS.md` to import it.", false),
        ("CLAUDE.md", "```\n@AGENTS.md\n```", false),
        ("CLAUDE.md", "<!-- @AGENTS.md -->", false),
        ("CLAUDE.md", "Ask me@AGENTS.md, or see @docs/AGENTS.md and @AGENTS.md.bak", false),
        (".claude/CLAUDE.md", "Follow @../AGENTS.md here.", true),
    ];
    for (file, text, is_import) in cases {
        let world = World::new();
        world.file("AGENTS.md", "# Rules\n");
        world.file(file, text);
        world.json(&["setup", "claude", "--apply"]);
        let has_block = |file| read(world.project.join(file)).contains("engram:begin");
        assert_eq!((has_block("AGENTS.md"), has_block(file)), (is_import, !is_import), "{text}");
    }
}
