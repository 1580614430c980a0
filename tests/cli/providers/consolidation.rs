//! Consolidation by a model in `sleep`.

use serde_json::{Value, json};

use super::contracts::{completion, error_body};
use super::mock::{KEY, Mock, Reply, Request};
use crate::support::mcp::{Client, MCP};
use crate::support::{World, assert_says};

/// A world with one quiet session, whose five events are a failure, two edits and a pass.
fn consolidating(provider: &'static str) -> (World, Mock) {
    let (world, mock) = (World::new(), Mock::start(provider));
    world.enable("consolidation", &mock).json();
    world.learn_by_edit("one");
    world.wait_days(1);
    mock.requests();
    (world, mock)
}

fn extracts(findings: &Value) -> [Reply; 2] {
    [Reply::Says("The test failed [1] until src/lib.rs added [4, 5].".to_owned()), Reply::Says(findings.to_string())]
}

fn decision() -> Value {
    json!({"decisions": [{"text": "Sums use plain addition.", "events": [4]}]})
}

fn sent(request: &Request) -> &str {
    request.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
}

/// The first and last event of each window.
fn windows(requests: &[Request]) -> Vec<(u32, u32)> {
    let number = |line: &str| line.strip_prefix('[')?.split_once(']')?.0.parse().ok();
    let ends = |text: &str| number(text.lines().next()?).zip(number(text.lines().last()?));
    requests.iter().map(sent).filter_map(ends).collect()
}

#[test]
fn findings_go_to_the_inbox_with_their_source_events() {
    for provider in ["anthropic", "openai"] {
        let (world, mock) = consolidating(provider);
        world.keyed(&["config", "set", "consolidation.narrative_model", "teller"]).json();
        world.keyed(&["config", "set", "consolidation.extraction_model", "reader"]).json();
        mock.requests();
        let findings = json!({
            "episodes": [{"text": "`adds` failed until the operator was mended.", "about": ["test:adds", "file:made/up.rs"], "events": [1, 5, 99]}],
            "decisions": [{"text": "Cites nothing that was shown.", "events": [99]}, {"text": 7}],
            "patterns": [{"text": "Arithmetic slips show up in `adds`.", "events": [1, 3]}],
            "graph": [
                {"from": "file:src/lib.rs", "relation": "is tested by", "to": "command:cargo test", "events": [5]},
                {"from": "file:src/lib.rs", "relation": "calls", "to": "symbol:invented", "events": [5]},
            ],
        });
        mock.play([
            Reply::Says("The narrative [1].".to_owned()),
            Reply::Says(format!("Here {{it}} is:\n```json\n{findings}\n```")),
        ]);
        let done = &world.keyed(&["sleep"]).json()["consolidation"];
        assert_eq!(
            [&done["events_read"], &done["discarded"], &done["tokens"], &done["sessions_left"]],
            [5, 3, 2000, 0]
        );

        let requests = mock.requests();
        assert_eq!([&requests[0].body["model"], &requests[1].body["model"]], ["teller", "reader"]);
        assert_says(
            sent(&requests[0]),
            &["[1] ran `cargo test`, outcome failed", "[4] edited src/lib.rs `a * b + 1` became `a + b`"],
        );
        assert_says(sent(&requests[1]), &["The narrative [1]."]);
        let items = world.inbox_items();
        let summary = |item: &Value| json!([item["content"], item["tags"], item["reason"], item["evidence"]]);
        assert_eq!(
            items.iter().rev().map(summary).collect::<Value>(),
            json!([
                [
                    "`adds` failed until the operator was mended.",
                    ["test:adds"],
                    "reader inferred this episode",
                    "agent_inferred"
                ],
                ["Arithmetic slips show up in `adds`.", [], "reader inferred this pattern", "agent_inferred"],
                [
                    "`src/lib.rs` is tested by `cargo test`.",
                    ["file:src/lib.rs", "command:cargo test"],
                    "reader inferred this relation",
                    "agent_inferred"
                ],
            ])
        );

        world.wait_days(40);
        world.keyed(&["sleep"]).json();
        assert!(mock.requests().is_empty(), "nothing is read twice");
        let cited = &world.json(&["memory", items[2]["id"].as_str().unwrap()])["source_events"];
        assert_eq!(cited.as_array().unwrap().iter().map(|event| &event["seq"]).collect::<Vec<_>>(), [1, 5]);
    }
}

#[test]
fn windows_overlap_and_the_cap_leaves_the_rest_for_the_next_run() {
    let (world, mock) = (World::new(), Mock::start("openai"));
    world.enable("consolidation", &mock).json();
    let session = world.session("long");
    (1..=80).for_each(|number| drop(session.passes(&format!("ls folder{number}"), "")));
    assert_eq!(world.keyed(&["sleep"]).json()["consolidation"]["events_read"], 0, "the session is still at work");
    world.wait_days(1);

    world.json(&["config", "set", "consolidation.token_cap", "500"]);
    assert_says(world.keyed(&["sleep"]), &["the cap is 500", "Raise consolidation.token_cap", "[exit 1]"]);
    world.json(&["config", "set", "consolidation.token_cap", "9000"]);
    let done = &world.keyed(&["sleep"]).json()["consolidation"];
    assert_eq!((&done["capped"], &done["sessions_left"]), (&json!(true), &json!(1)));
    assert_eq!(windows(&mock.requests()), [(1, 40)]);

    world.json(&["config", "set", "consolidation.token_cap", "100000"]);
    assert_eq!(world.keyed(&["sleep"]).json()["consolidation"]["events_read"], 40);
    assert_eq!(windows(&mock.requests()), [(33, 72), (65, 80)]);
}

#[test]
fn a_model_that_fails_loses_nothing_and_holds_up_no_upkeep() {
    let (world, mock) = consolidating("anthropic");
    let mut cut_short = completion("anthropic", "The test fai");
    cut_short["stop_reason"] = "max_tokens".into();
    for (mishap, says) in [
        (Reply::Says("I found nothing {of note}.".to_owned()), "not the JSON"),
        (Reply::Says(String::new()), "it is empty"),
        (Reply::Raw(200, "", cut_short.to_string()), "stopped early (max_tokens)"),
        (Reply::Raw(200, "", "[]".to_owned()), "makes no sense"),
        (Reply::Raw(402, "", error_body("anthropic", "billing_error", "Pay up")), "Pay up"),
    ] {
        mock.state().then = Some(mishap);
        assert_says(world.keyed(&["sleep"]), &[says, "\"sessions_left\": 1", "\"merged\": 0", "[exit 1]"]);
    }
    assert_says(world.engram(&["sleep"]), &["SERVICE_KEY is not set", "\"merged\": 0", "[exit 1]"]);
    mock.state().then = Some(Reply::Silence);
    world.json(&["config", "set", "consolidation.timeout_s", "1"]);
    assert_says(world.keyed(&["sleep"]), &["did not answer within 1000 ms"]);
    world.json(&["config", "set", "consolidation.timeout_s", "60"]);
    mock.play(extracts(&decision()));
    world.keyed(&["sleep"]).json();
    assert_eq!(world.inbox_items().len(), 1);
}

#[test]
fn one_session_that_the_model_cannot_handle_blocks_no_other() {
    let (world, mock) = consolidating("openai");
    world.learn_by_command("later");
    world.wait_days(1);
    mock.play(
        [Reply::Raw(400, "", error_body("openai", "content_filter", "Refused"))]
            .into_iter()
            .chain(extracts(&decision())),
    );
    assert_says(world.keyed(&["sleep"]), &["Refused", "\"sessions_left\": 1"]);
    assert_eq!(world.inbox_items().len(), 1);
}

#[test]
fn a_server_that_wants_the_newer_name_for_the_limit_gets_it() {
    let (world, mock) = (World::new(), Mock::start("openai"));
    let message = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
    mock.play([Reply::Raw(400, "", error_body("openai", "unsupported_parameter", message))]);
    world.enable("consolidation", &mock).json();
    assert!(mock.requests()[1].body["max_completion_tokens"].is_u64());
}

#[test]
fn only_the_users_sleep_sends_anything_and_it_sends_redacted_text_of_unpaused_scopes() {
    let (world, mock) = consolidating("openai");
    let session = world.session("two");
    session.prompt("Deploy it <private>to the Lisbon office</private>");
    session.fails("API_TOKEN=hunter2hunter2 ./deploy", "error: password=swordfish99 was rejected");
    session.send("SessionEnd", json!({}));
    Client::start(world.command(MCP).env("SERVICE_KEY", KEY)).initialised("2025-11-25").0.call("sleep", json!({}));
    world.json(&["pause"]);
    world.keyed(&["sleep"]).json();
    assert!(mock.requests().is_empty());

    world.json(&["resume"]);
    world.keyed(&["sleep"]).json();
    let all: String = mock.requests().iter().map(sent).collect();
    assert_says(&all, &["the user said: Deploy it", "API_TOKEN=[redacted] ./deploy"]);
    assert!(!["Lisbon", "hunter2", "swordfish"].iter().any(|secret| all.contains(secret)), "{all}");
}

#[test]
fn only_the_user_puts_a_finding_to_use_and_a_rejected_one_stays_out() {
    let (world, mock) = consolidating("openai");
    mock.play(extracts(&decision()));
    world.keyed(&["sleep"]).json();
    let item = &world.inbox_items()[0];
    world.json(&["work", "finish", item["source"]["session_id"].as_str().unwrap(), "It adds"]);
    assert_eq!(world.inbox_items().len(), 1, "a session's success does not vouch for what a model made of it");
    assert!(!world.session("next").prompt("do sums use plain addition?").contains("plain addition"));

    world.json(&["inbox", "reject", item["id"].as_str().unwrap()]);
    world.learn_by_command("later");
    world.wait_days(1);
    let again = json!({"decisions": [{"text": "Sums use plain addition.", "events": (1..20).collect::<Vec<_>>()}]});
    mock.state().then = Some(Reply::Says(again.to_string()));
    let done = &world.keyed(&["sleep"]).json()["consolidation"];
    assert!(done["discarded"].as_u64() > Some(0) && world.inbox_items().is_empty(), "{done}");
}
