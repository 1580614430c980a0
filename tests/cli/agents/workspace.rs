//! The MCP server finds the client's repository wherever the client starts it.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::mcp::{Client, MCP};
use crate::support::{World, assert_says};

fn taught() -> World {
    let world = World::new();
    world.json(&["retain", "The ledger keeps amounts in integer cents."]);
    world
}

fn at_home(world: &World) -> Command {
    let mut server = world.command(MCP);
    server.current_dir(&world.home);
    server
}

fn search(client: &mut Client) -> Value {
    client.try_call("search", json!({"query": "ledger cents"}))
}

#[test]
fn from_the_clients_roots_as_they_change() {
    let world = taught();
    let mut client = Client::start(&mut at_home(&world));
    client.roots = Some(vec![format!("file://{}", world.project.display()).replace("project", "pr%6Fject")]);
    let mut client = client.initialised("2025-11-25").0;
    assert_says(search(&mut client), &["integer cents"]);
    client.roots = Some(Vec::new());
    assert_says(search(&mut client), &["no repository"]);
}

#[test]
fn from_a_variable() {
    let world = taught();
    for variable in ["ENGRAM_WORKSPACE", "WORKSPACE_FOLDER_PATHS", "CLAUDE_PROJECT_DIR"] {
        let mut client = Client::start(at_home(&world).env(variable, &world.project)).initialised("2025-11-25").0;
        assert_says(search(&mut client), &["integer cents"]);
    }
    // A variable that was only inherited does not move a server that runs in a repository.
    let mut client =
        Client::start(world.command(MCP).env("CLAUDE_PROJECT_DIR", world.root.join("tmp"))).initialised("2025-11-25").0;
    assert_says(search(&mut client), &["integer cents"]);
}

#[test]
fn without_one_it_says_so_and_takes_a_scope() {
    let world = taught();
    let mut client =
        Client::start(at_home(&world).env("ENGRAM_WORKSPACE", "${workspaceFolder}")).initialised("2025-11-25").0;
    for (tool, input) in [
        ("search", json!({"query": "ledger"})),
        ("prepare", json!({"goal": "Sum"})),
        ("start", json!({"goal": "Sum"})),
        ("continue", json!({})),
    ] {
        let result = client.try_call(tool, input);
        assert_eq!(result["isError"], true, "{tool}: {result}");
        assert_says(result, &["no repository", "`scope`"]);
    }
    assert_says(client.call("search", json!({"query": "ledger", "scope": world.project})), &["integer cents"]);
    let started = client.call("start", json!({"goal": "Sum", "scope": world.project}));
    client.call("record", json!({"session_id": started["session_id"], "kind": "note", "content": "Summed."}));
}
