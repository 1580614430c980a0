//! Setup, uninstall and doctor, and the hooks of every agent but Claude Code and Codex.

mod captured;
mod doctor;
mod documented;
#[cfg(unix)]
mod dotfiles;
mod formats;
mod instructions;
mod namesakes;
mod setup;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{self, HOOK, World};

const AGENTS: [&str; 16] = [
    "claude", "codex", "opencode", "cline", "cline-extension", "gemini", "cursor", "copilot", "kilo", "qwen", "pi",
    "vscode", "claude-desktop", "openclaw", "hermes", "workbuddy",
];

/// Every file, link and folder of the home and the project, apart from Engram's own data.
fn tree(world: &World) -> BTreeMap<PathBuf, String> {
    let (mut found, mut open) = (BTreeMap::new(), vec![world.home.clone(), world.project.clone()]);
    while let Some(path) = open.pop() {
        let content = match fs::read_link(&path) {
            _ if path.ends_with(".local") || path.ends_with(".git") => continue,
            Ok(target) => format!("link to {}", target.display()),
            Err(_) if path.is_dir() => {
                open.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
                "folder".to_owned()
            }
            Err(_) => String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned(),
        };
        found.insert(path, content);
    }
    found
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn at_home(world: &World, path: &str, content: &str) -> PathBuf {
    let file = world.home.join(path);
    support::write(&file, content);
    file
}

/// The hook's reply to one event, or null. `arguments` are separated by spaces.
#[track_caller]
fn hook(world: &World, arguments: &str, payload: &Value) -> Value {
    let output = support::run(world.command(HOOK).args(arguments.split(' ')), payload.to_string().as_bytes());
    assert_eq!(output.code, 0, "{output}");
    if output.stdout.is_empty() { Value::Null } else { serde_json::from_str(&output.stdout).unwrap() }
}

#[track_caller]
fn status_without_faults(world: &World) -> Value {
    let status = world.json(&["status"]);
    assert_eq!(status["fault_count"], 0, "{}", status["faults"]);
    status
}
