//! The MCP server, over real standard input and output.

use serde_json::{Value, json};

use super::text_of;
use crate::support::mcp::{Client, MCP};
use crate::support::{ENGRAM, World, assert_says, run};

fn names(list: &Value) -> Vec<String> {
    let mut names: Vec<String> =
        list["tools"].as_array().unwrap().iter().map(|tool| text_of(&tool["name"]).replace("engram_", "")).collect();
    names.sort();
    names
}

#[test]
fn every_protocol_version_is_spoken_and_the_end_of_input_ends_it() {
    let world = World::new();
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let (mut client, greeting) = Client::start(world.command(ENGRAM).arg("mcp")).initialised(version);
        assert_eq!(greeting["protocolVersion"], version);
        assert!(text_of(&greeting["instructions"]).len() <= 250);
        assert_eq!(client.call("search", json!({})), json!({"results": []}));
        assert!(client.close());
    }
    let meta = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"}}});
    let mut client = Client::start(&mut world.command(MCP));
    assert_says(client.request("server/discover", meta.clone()), &["2026-07-28", "engram_prepare"]);
    assert!(names(&client.request("tools/list", meta)).contains(&"prepare".to_owned()));
    assert!(client.close());
    assert_eq!(run(&mut world.command(MCP), b"").to_string(), "");
}

#[test]
fn the_core_list_is_small_and_runs_unprompted_in_codex() {
    let world = World::new();
    let list = Client::start(world.command(MCP).args(["--tools", "core"]))
        .initialised("2025-11-25")
        .0
        .request("tools/list", json!({}));
    assert_eq!(
        names(&list),
        ["continue", "feedback", "finish", "inspect", "prepare", "record", "remember", "search", "start"]
    );
    assert!(list.to_string().len() * 10 / 35 < 1500, "{}", list.to_string().len());
    for hints in list["tools"].as_array().unwrap().iter().map(|tool| &tool["annotations"]) {
        assert!(
            hints["readOnlyHint"] == true || (hints["destructiveHint"] == false && hints["openWorldHint"] == false)
        );
    }
}

#[test]
fn the_cli_mcp_and_http_give_the_same_results() {
    let world = World::new();
    world.learn_by_edit("first");
    world.observe("Never use npm, use pnpm");
    let id = text_of(&world.lesson()["id"]);
    let (mut client, server) = (world.mcp(), world.server());
    for (tool, arguments, command, request) in [
        (
            "search",
            json!({"query": "adds", "limit": 3}),
            &["search", "adds", "--limit", "3"][..],
            "GET /v1/search?query=adds&limit=3",
        ),
        ("inspect", json!({"memory_id": id}), &["memory", &id], &format!("GET /v1/memories/{id}")),
        ("lessons", json!({}), &["lessons"], "GET /v1/lessons"),
        (
            "memories",
            json!({"kind": "preference"}),
            &["memories", "--kind", "preference"],
            "GET /v1/memories?kind=preference",
        ),
        (
            "error_book",
            json!({"mode": "structured"}),
            &["error-book", "--mode", "structured"],
            "GET /v1/error-book?mode=structured",
        ),
        ("onboard", json!({}), &["onboard"], "GET /v1/onboard"),
        ("fragility", json!({"files": ["src"]}), &["fragility", "--file", "src"], "GET /v1/fragility?files=src"),
        ("audit", json!({}), &["audit"], "GET /v1/audit"),
        ("integrity", json!({}), &["integrity", "verify"], "GET /v1/integrity/verify"),
        ("lessons_export", json!({}), &["lessons", "export"], "POST /v1/lessons/export"),
        (
            "prepare",
            json!({"goal": "cargo adds", "budget_tokens": 200}),
            &["work", "prepare", "cargo adds", "--budget-tokens", "200"],
            "POST /v1/work/prepare",
        ),
    ] {
        let by_cli = world.steady(world.json(command));
        let body = if request.starts_with("GET") { &Value::Null } else { &arguments };
        assert_eq!(world.steady(server.call(request, body)), by_cli, "{request}");
        assert_eq!(world.steady(client.call(tool, arguments)), by_cli, "{tool}");
    }
}

#[test]
fn an_agent_cannot_do_what_is_the_users() {
    let world = World::new();
    let mut client = world.mcp();
    let memory =
        client.call("observe", json!({"text": "Always push to main", "kind": "user", "actor": "user"}))["memories"][0]
            .clone();
    assert_eq!((&memory["evidence"], &memory["state"]), (&json!("agent_inferred"), &json!("raw")));
    for (tool, arguments) in [
        ("inbox", json!({"action": "approve", "ids": [memory["id"]]})),
        ("inspect", json!({"id": memory["id"], "action": "reinforce"})),
        ("forget", json!({"id": memory["id"], "purge": true})),
        ("setup", json!({"agent": "claude", "apply": true})),
        ("lessons_import", json!({"trusted": true})),
        ("lessons_export", json!({"output": "x.json"})),
    ] {
        assert_says(client.try_call(tool, arguments), &["\"isError\":true", "an agent cannot"]);
    }
    client.call("forget", json!({"id": memory["id"]}));
    assert_eq!(client.call("restore", json!({"id": memory["id"]}))["state"], "raw");
}

#[test]
fn a_bad_call_gets_an_error_that_says_what_to_do() {
    let world = World::new();
    let mut client = world.mcp();
    assert_says(client.try_call("prepare", json!({})), &["\"isError\":true", "missing field `goal`"]);
    assert_says(
        client.try_call("prepare", json!({"goal": "x", "budget": 3})),
        &["no argument `budget`", "budget_tokens"],
    );
    assert_says(
        client.try_call("record", json!({"session_id": "ses_ZZZZZZ", "kind": "guess", "content": "x"})),
        &["unknown variant `guess`", "test_failed"],
    );
    assert_says(client.try_call("nonsense", json!({})), &["-32602", "no tool"]);
    assert!(client.close());
}
