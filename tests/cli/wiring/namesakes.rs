//! Other tools are called Engram too. What they put in an agent's files stays.

use serde_json::{Value, json};

use super::{at_home, read};
use crate::support::{World, assert_says};

#[test]
fn a_server_and_a_hook_of_the_same_name_outlast_setup_and_uninstall() {
    let servers = [
        json!({"command": "engram-mcp"}),
        json!({"command": "/opt/other/engram-mcp", "args": ["--db", "notes.db"]}),
        json!({"command": "engram", "args": ["mcp", "--tools", "all"]}),
        json!({"url": "http://localhost:7437/mcp"}),
    ];
    for server in servers {
        let world = World::new();
        let hook = json!({"hooks": [{"type": "command", "command": "engram hook session-start --agent gemini"}]});
        let theirs = json!({"mcpServers": {"engram": server}, "hooks": {"SessionStart": [hook]}});
        let file = at_home(&world, ".gemini/settings.json", &theirs.to_string());
        world.json(&["uninstall", "--apply"]);
        assert_eq!(read(&file), theirs.to_string());

        assert_says(world.engram(&["setup", "gemini", "--apply"]), &["under another name", "[exit 1]"]);
        let wired: Value = serde_json::from_str(&read(&file)).unwrap();
        assert_eq!((&wired["mcpServers"], &wired["hooks"]["SessionStart"][0]), (&theirs["mcpServers"], &hook));
        assert_says(&wired["hooks"]["AfterTool"], &["engram-hook"]);
        assert_says(world.json(&["doctor"]), &["another tool's server"]);

        world.json(&["uninstall", "--apply"]);
        assert_eq!(read(&file), theirs.to_string());
    }
}

#[test]
fn engrams_server_can_go_under_another_name() {
    let world = World::new();
    let own = json!({"command": crate::support::mcp::MCP, "args": ["--tools", "core"]});
    let servers = json!({"mcpServers": {"engram": {"command": "engram-mcp"}, "lessons": own}}).to_string();
    let file = at_home(&world, ".claude.json", &servers);
    world.json(&["setup", "claude", "--apply"]);
    assert_says(world.json(&["doctor"]), &["the handshake lists"]);
    world.json(&["uninstall", "--apply"]);
    assert_eq!(read(&file), servers);
}
