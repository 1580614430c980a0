//! Retry rules, services that fail, and keys.

use std::fs;
use std::time::Duration;

use serde_json::json;

use super::contracts::error_body;
use super::mock::{KEY, Mock, Reply};
use crate::support::{ENGRAM, HOOK, World, assert_says, run};

fn refusal(mock: &Mock, status: u16, headers: &'static str, code: &str) -> Reply {
    Reply::Raw(status, headers, error_body(mock.provider, code, &format!("{code} for the key {KEY}")))
}

#[test]
fn a_passing_failure_is_tried_again_after_the_pause_that_was_asked_for() {
    let (world, mock) = (World::new(), Mock::start("anthropic"));
    let limited = refusal(&mock, 429, "retry-after: 1\r\n", "rate_limit_error");
    mock.play([limited, refusal(&mock, 529, "retry-after-ms: 10\r\n", "overloaded_error"), Reply::HangUp]);
    world.enable("consolidation", &mock).json();
    let requests = mock.requests();
    assert!(requests[1].at - requests[0].at >= Duration::from_secs(1));
    assert!(requests[3].at - requests[2].at >= Duration::from_secs(2), "the third pause is four times the first");
    assert!(requests[..4].iter().all(|request| request.body == requests[0].body));
}

#[test]
fn what_would_fail_again_is_not_tried_again() {
    for (provider, status, headers, code, attempts, says) in [
        ("anthropic", 400, "", "invalid_request_error", 1, "invalid_request_error for the key [redacted]"),
        ("anthropic", 401, "", "authentication_error", 1, "Check the key in SERVICE_KEY"),
        ("anthropic", 429, "", "enforced_spend_limit_reached", 1, "spending limit"),
        ("anthropic", 429, "retry-after: 3600\r\n", "rate_limit_error", 1, "Try again later"),
        ("anthropic", 500, "x-should-retry: false\r\n", "api_error", 1, "answered 500"),
        ("openai", 429, "", "insufficient_quota", 1, "credit"),
        ("openai", 307, "location: /elsewhere\r\n", "moved", 1, "redirects"),
        ("openai", 503, "retry-after: 0\r\n", "server_error", 4, "answered 503"),
    ] {
        let (world, mock) = (World::new(), Mock::start(provider));
        mock.state().then = Some(refusal(&mock, status, headers, code));
        let output = world.enable("consolidation", &mock).to_string();
        assert_says(&output, &[says, "[exit 1]"]);
        assert!(!output.contains(KEY), "{output}");
        assert_eq!(mock.requests().len(), attempts, "{code}");
    }
}

#[test]
fn a_write_stands_whatever_the_provider_does() {
    let (world, mock) = (World::new(), Mock::start("voyage"));
    world.enable("embeddings", &mock).json();
    let item = |index: usize, embedding: &str| format!(r#"{{"index": {index}, "embedding": {embedding}}}"#);
    let list = |items: &[String]| Reply::Raw(200, "", format!(r#"{{"data": [{}]}}"#, items.join(",")));
    world.keyed(&["retain", "Embedded while all is well"]).json();
    let mishaps = [
        Reply::HangUp,
        Reply::Silence,
        Reply::Raw(200, "", "<html>Sign in to the network</html>".to_owned()),
        list(&[]),
        list(&[item(0, "[]")]),
        list(&[item(0, "[0, 0]")]),
        list(&[item(0, "[1e300, 1]")]),
        list(&[item(0, "[null]")]),
        list(&[item(3, "[1, 2]")]),
        refusal(&mock, 500, "", "server_error"),
    ];
    for (number, mishap) in mishaps.into_iter().enumerate() {
        mock.state().then = Some(mishap);
        let id = world.keyed(&["retain", &format!("Kept through mishap {number}")]).json()["id"].clone();
        assert_eq!(world.json(&["status"])["embeddings"]["waiting"], 1, "mishap {number}");
        world.keyed(&["memory", id.as_str().unwrap(), "archive"]).json();
    }
    world.keyed(&["retain", "Waits for the next sleep"]).json();
    mock.state().then = Some(list(&[]));
    assert_says(world.keyed(&["sleep"]), &["0 vectors for 1 texts", "\"events_expired\"", "[exit 1]"]);
    mock.state().then = None;
    assert_eq!(world.keyed(&["sleep"]).json()["embedded"], 1);
    assert_eq!(world.json(&["integrity", "verify"])["ok"], true);
}

#[test]
fn a_key_is_never_kept_or_shown() {
    let (world, mock) = (World::new(), Mock::start("openai"));
    let mut shown = [world.enable("embeddings", &mock), world.enable("consolidation", &mock)]
        .map(|out| out.json().to_string())
        .concat();
    world.json(&["config", "set", "embeddings.deadline_ms", "60000"]);
    world.learn_by_edit("one");
    world.wait_days(1);
    let leaky = json!({"decisions": [{"text": format!("We chose {KEY}"), "events": [1]}]}).to_string();
    mock.play([Reply::Usual, Reply::Says(leaky)]);
    mock.state().then = Some(refusal(&mock, 400, "", "invalid_request_error"));
    shown += &world.keyed(&["sleep"]).to_string();
    let stop = json!({"hook_event_name": "Stop", "session_id": "one", "cwd": world.project}).to_string();
    shown += &run(world.command(HOOK).env("SERVICE_KEY", KEY).args(["Stop", "--agent", "claude"]), stop.as_bytes())
        .to_string();

    assert_eq!(world.inbox_items()[0]["content"], "We chose [redacted]");
    assert_says(&world.json(&["status"])["faults"], &["answered 400"]);
    let with_password = mock.url.replace("://", &format!("://me:{KEY}@"));
    for (key, value) in [("key_env", KEY), ("url", &with_password), ("url", &format!("{}?key={KEY}", mock.url))] {
        let refused = world.keyed(&["config", "set", &format!("embeddings.{key}"), value]);
        assert_eq!(refused.code, 1);
        shown += &refused.to_string();
    }
    shown += &["config", "status"].map(|command| world.keyed(&[command]).to_string()).concat();
    shown += &(world.stored_bytes() + &fs::read_to_string(world.config_file()).unwrap());
    assert!(!shown.contains(KEY));
}

#[test]
fn a_vendors_key_goes_to_another_address_only_when_it_is_named() {
    let (world, mock) = (World::new(), Mock::start("openai"));
    let arguments = ["embeddings", "enable", "openai", "--url", &mock.url];
    assert_says(run(world.command(ENGRAM).env("OPENAI_API_KEY", KEY).args(arguments), b""), &["401", "--key-env"]);
    assert!(!mock.requests()[0].headers.contains_key("authorization"));
    assert_says(world.engram(&[&arguments[..], &["--key-env", "UNSET_KEY"]].concat()), &["UNSET_KEY is not set"]);
    assert!(mock.requests().is_empty());
}
