//! Settings that are carried to a machine with another home folder, where Engram lies in the same place below it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{AGENTS, read, tree};
use crate::support::mcp::MCP;
use crate::support::{ENGRAM, HOOK, World, run};

fn install(folder: &Path) -> PathBuf {
    fs::create_dir_all(folder).unwrap();
    for program in [ENGRAM, HOOK, MCP].map(Path::new) {
        let target = folder.join(program.file_name().unwrap());
        fs::hard_link(program, &target).or_else(|_| fs::copy(program, &target).map(drop)).unwrap();
    }
    folder.join("engram")
}

fn engram(world: &World, program: &Path, arguments: &[&str]) -> Value {
    serde_json::from_str(&run(world.command(program).args(arguments), b"").stdout).unwrap()
}

#[test]
fn every_agents_settings_work_there_unchanged() {
    let [laptop, desktop] = [World::new(), World::new()];
    let [on_laptop, on_desktop] = [&laptop, &desktop].map(|world| install(&world.home.join("my tools/bin")));
    for agent in AGENTS {
        engram(&laptop, &on_laptop, &["setup", agent, "--apply"]);
    }
    fs::remove_dir_all(laptop.home.join("my tools")).unwrap();
    assert_eq!(run(laptop.command("cp").arg("-a").arg(laptop.home.join(".")).arg(&desktop.home), b"").code, 0);
    fs::remove_dir_all(desktop.home.join(".local")).unwrap();

    let findings = engram(&desktop, &on_desktop, &["doctor"])["findings"].as_array().unwrap().clone();
    let is_tried =
        |finding: &&Value| [" hooks", " MCP"].iter().any(|it| finding["check"].as_str().unwrap().ends_with(it));
    assert!(findings.iter().filter(is_tried).count() > AGENTS.len(), "{findings:#?}");
    assert_eq!(findings.iter().find(|finding| is_tried(finding) && finding["level"] != "ok"), None);

    let settings = read(desktop.home.join(".gemini/settings.json"));
    engram(&desktop, &on_desktop, &["setup", "gemini", "--apply"]);
    assert_eq!(read(desktop.home.join(".gemini/settings.json")), settings);
    engram(&desktop, &on_desktop, &["uninstall", "--apply"]);
    fs::remove_dir_all(desktop.home.join("my tools")).unwrap();
    assert_eq!(tree(&desktop).into_iter().find(|(_, text)| text.contains("my tools")), None);
}

#[test]
fn a_full_path_stays_where_it_works_and_is_replaced_where_it_does_not() {
    let world = World::new();
    let (elsewhere, own) = (install(&world.root.join("opt")), install(&world.home.join("bin")));
    let file = world.home.join(".codex/hooks.json");
    engram(&world, &elsewhere, &["setup", "codex", "--apply"]);
    let foreign = read(&file);
    let full = foreign.replace("/opt/", "/home/bin/");
    fs::write(&file, &full).unwrap();
    engram(&world, &own, &["setup", "codex", "--apply"]);
    assert_eq!(read(&file), full);

    fs::write(&file, &foreign).unwrap();
    engram(&world, &own, &["setup", "codex", "--apply"]);
    assert_eq!(read(&file).matches(r#"\"$HOME\"/bin/engram-hook"#).count(), foreign.matches("engram-hook").count());
}
