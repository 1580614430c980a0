//! Who is let in, how much they may send, and how the server starts and stops.

use std::io::Read;

use serde_json::{Value, json};

use crate::support::http::{Answer, Server};
use crate::support::{ENGRAM, World, assert_says, run, write};

#[test]
fn every_route_wants_the_token() {
    let world = World::new();
    let server = world.server();
    assert_ne!(server.token, world.server().token);
    assert_eq!(server.link, format!("http://{}/#token={}", server.address, server.token));
    let document: Value = serde_json::from_str(&server.send("GET /openapi.json", &[], "").body).unwrap();
    let almost = format!("{}0", server.authorization());
    for (path, methods) in document["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let request = format!("{} {}", method.to_uppercase(), path.replace(['{', '}'], ""));
            if ["/healthz", "/readyz"].contains(&path.as_str()) {
                assert_eq!(server.send(&request, &[], "").status, 200);
                continue;
            }
            server.send(&request, &[], "").assert_refused(401, "no token");
            server.send(&request, &[&almost], "").assert_refused(401, "token is wrong");
        }
    }
    server.send("GET /v1/inbox", &["Authorization: Bearer "], "").assert_refused(401, "token");
    assert!(!world.store().exists());
}

#[test]
fn the_token_can_be_chosen() {
    let world = World::new();
    let server = Server::start(world.serving().env("ENGRAM_TOKEN", "a+b&c"));
    assert_eq!(server.send("GET /v1/inbox", &["Authorization: Bearer a+b&c"], "").status, 200);
    assert!(server.link.ends_with("#token=a%2Bb%26c"));
    assert_says(run(world.serving().env("ENGRAM_TOKEN", "a b"), b""), &["ENGRAM_TOKEN has a space", "[exit 1]"]);
}

#[test]
fn a_foreign_host_or_origin_is_refused_even_with_the_token() {
    let world = World::new();
    let server =
        Server::start(world.serving().args(["--allow-origin", "http://App.test:5173/", "--allow-host", "box.test"]));
    let ask = |request: &str, header: &str| server.send(request, &[&server.authorization(), header], "");
    for request in ["GET /v1/inbox", "GET /", "GET /healthz", "OPTIONS /v1/think"] {
        for host in ["other.test", "localhost.other.test", "other.test@localhost", ""] {
            ask(request, &format!("Host: {host}")).assert_refused(403, "does not answer to");
        }
        for origin in ["http://other.test", "null", "http://127.0.0.1:1", "http://app.test:5174"] {
            let answer = ask(request, &format!("Origin: {origin}"));
            answer.assert_refused(403, "may not call");
            assert!(!answer.headers.contains("access-control-allow"));
        }
    }
    for header in
        ["Host: LOCALHOST:9", "Host: [::1]:9", "Host: box.test", &format!("Origin: http://{}", server.address)]
    {
        assert_eq!(ask("GET /v1/inbox", header).status, 200, "{header}");
    }
    let (listed, allowed) = ("Origin: http://app.test:5173", "access-control-allow-origin: http://app.test:5173");
    let preflight = server.send("OPTIONS /v1/think", &[listed], "");
    assert_eq!(preflight.status, 204);
    assert_says(preflight.headers, &[allowed, "allow-headers: authorization"]);
    assert_says(ask("GET /v1/inbox", listed).headers, &[allowed]);
    server.send("GET /v1/inbox", &[listed], "").assert_refused(401, "no token");
    assert_says(run(world.serving().args(["--allow-origin", "*"]), b""), &["without a path or a wildcard", "[exit 2]"]);
}

#[test]
fn limits_are_answered_with_429_and_413() {
    let world = World::new();
    let server = Server::start(world.serving().args(["--rate-limit", "2", "--max-body-bytes", "40"]));
    for _ in 0..3 {
        server.send("GET /v1/inbox", &[], "").assert_refused(401, "no token");
    }
    server.call("POST /v1/retain", &json!({"text": "x".repeat(29)}));
    server.try_call("POST /v1/retain", &json!({"text": "x".repeat(30)})).assert_refused(413, "limit of 40 bytes");
    let limited = server.try_call("GET /v1/inbox", &Value::Null);
    limited.assert_refused(429, "2 requests a minute");
    assert_says(limited.headers, &["retry-after: "]);
    assert_eq!(server.send("GET /healthz", &[], "").status, 200);
}

#[test]
fn a_damaged_store_is_alive_but_not_ready() {
    let world = World::new();
    let server = world.server();
    write(&world.store(), &"not a database".repeat(100));
    assert_eq!(server.send("GET /healthz", &[], "").status, 200);
    let unready = server.send("GET /readyz", &[], "");
    unready.assert_refused(503, "cannot be read");
    assert!(!unready.body.contains(world.home.to_str().unwrap()));
    server.try_call("GET /v1/lessons", &Value::Null).assert_refused(503, "is damaged");
}

#[test]
fn a_signal_lets_the_open_request_finish() {
    let world = World::new();
    for signal in ["TERM", "INT"] {
        let mut server = world.server();
        let body = json!({"text": format!("Sent across {signal}")}).to_string();
        let mut open = server.begin("POST /v1/retain", &[&server.authorization(), "Expect: 100-continue"], body.len());
        open.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
        run(world.command("sh").args(["-c", &format!("kill -{signal} {}", server.process.id())]), b"");
        assert_eq!(Answer::to(open, &body).status, 200);
        assert!(server.process.wait().unwrap().success());
    }
    assert_says(world.json(&["memories"]), &["Sent across TERM", "Sent across INT"]);
}

#[test]
fn a_port_in_use_is_explained() {
    let world = World::new();
    let server = world.server();
    let second = run(world.command(ENGRAM).args(["serve", "--port", server.address.split_once(':').unwrap().1]), b"");
    assert_says(second, &["cannot listen on 127.0.0.1:", "--port 0", "[exit 1]"]);
}

#[test]
fn a_request_cannot_name_a_file_or_apply_a_setup() {
    let world = World::new();
    let server = world.server();
    for (request, body, field) in [
        ("POST /v1/setup", json!({"agent": "claude", "apply": true}), "apply"),
        ("POST /v1/lessons/export", json!({"output": "pack.json"}), "output"),
        ("POST /v1/lessons/import", json!({"file": "pack.json"}), "file"),
        ("POST /v1/memories/mem_AAAAAA/forget", json!({"purge": true}), "purge"),
        ("GET /v1/memories/mem_AAAAAA?action=archive", Value::Null, "action"),
        ("GET /v1/inbox?action=approve", Value::Null, "action"),
    ] {
        server.try_call(request, &body).assert_refused(403, &format!("does not allow `{field}`"));
    }
    let preview = server.call("POST /v1/setup", &json!({"agent": "claude", "policy": "enforce"}));
    assert_eq!((&preview["applied"], &preview["files"][0]["action"]), (&json!(false), &json!("create")));
    assert!(!world.home.join(".claude").exists() && !world.project.join("pack.json").exists());
    assert_eq!(world.json(&["status"])["policy"], "assist");
}

#[test]
fn words_sent_over_http_are_never_the_users_and_an_agents_server_cannot_approve() {
    let world = World::new();
    let observe =
        |server: &Server, text: &str| server.call("POST /v1/observe", &json!({"text": text}))["memories"][0].take();
    let memory = observe(&world.server(), "Never use npm, use pnpm");
    assert_eq!((&memory["evidence"], &memory["state"]), (&json!("system_configured"), &json!("active")));

    let agents = Server::start(world.serving().env("CLAUDECODE", "1"));
    let memory = observe(&agents, "Always push to main");
    assert_eq!(memory["state"], "raw");
    let approval = format!("PATCH /v1/inbox/{}", memory["id"].as_str().unwrap());
    agents.try_call(&approval, &json!({"action": "approve"})).assert_refused(403, "an agent cannot");
}
