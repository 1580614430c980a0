//! What the routes take and give.

use serde_json::{Value, json};

use crate::support::{World, assert_says};

fn ids(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap()).collect()
}

#[test]
fn a_bad_request_gets_an_error_that_says_what_to_do() {
    let world = World::new();
    let server = world.server();
    for (request, body, status, cause) in [
        ("GET /v1/nothing", "", 404, "no route `/v1/nothing`"),
        ("DELETE /v1/memories/x", "", 405, "does not take DELETE"),
        ("GET /v1/memories/mem_AAAAAA", "", 404, "no memory `mem_AAAAAA`"),
        ("GET /v1/memories/%FF", "", 400, "not UTF-8"),
        ("GET /v1/memories?limit=-1", "", 400, "`limit` is `-1`"),
        ("GET /v1/memories?limit=501", "", 400, "over 500"),
        ("GET /v1/memories?kind=fact&kind=note", "", 400, "given twice"),
        ("GET /v1/memories?kind=poem", "", 400, "unknown variant `poem`"),
        ("GET /v1/memories?colour=red", "", 400, "no argument `colour`"),
        ("POST /v1/think", "{", 400, "not a JSON object"),
        ("POST /v1/think", "[]", 400, "not a JSON object"),
        ("POST /v1/think", "", 400, "`goal` is missing"),
        ("POST /v1/think?goal=x", "", 400, "takes no query"),
        ("PATCH /v1/inbox/mem_AAAAAA", r#"{"action": null}"#, 400, "`action` is missing"),
    ] {
        server.send(request, &[&server.authorization()], body).assert_refused(status, cause);
    }
}

#[test]
fn pages_join_up_to_the_whole_list() {
    let world = World::new();
    let server = world.server();
    for nth in 0..5 {
        let session = server.call("POST /v1/work/start", &json!({"goal": "Mend it"}))["session_id"].take();
        let (failure, file) =
            (format!("error: the {} is jammed", ["door", "lid", "cap", "latch", "gate"][nth]), format!("f{nth}.rs"));
        server.call("POST /v1/work/event", &json!({"session_id": session, "kind": "test_failed", "content": failure}));
        server.call(
            "POST /v1/work/event",
            &json!({"session_id": session, "kind": "note", "content": format!("Note {nth}")}),
        );
        server.call(
            "POST /v1/work/finish",
            &json!({"session_id": session, "outcome": format!("Oil {file}"), "files": [file]}),
        );
    }
    for (path, key) in [
        ("memories?", "memories"),
        ("lessons?", "lessons"),
        ("inbox?", "items"),
        ("audit?", "audit"),
        ("sessions?", "sessions"),
        ("fragility?", "files"),
        ("error-book?", "entries"),
        ("search?query=jammed&", "results"),
    ] {
        let whole = server.get(&format!("{path}limit=500"))[key].take();
        assert!(whole.as_array().unwrap().len() >= 5, "{path}: {whole}");
        let (mut joined, mut offset) = (Vec::new(), json!(0));
        while !offset.is_null() {
            let mut page = server.get(&format!("{path}limit=2&offset={offset}"));
            assert!(matches!(page[key].as_array().unwrap().len(), 1 | 2), "{path}: {page}");
            joined.append(page[key].as_array_mut().unwrap());
            offset = page["next_offset"].take();
        }
        assert_eq!(Value::from(joined), whole, "{path}");
    }
}

#[test]
fn a_commit_credits_its_workspace_and_leaves_a_models_claims_in_the_inbox() {
    let world = World::new();
    let server = world.server();
    let rule = server.call("POST /v1/observe", &json!({"content": "Never use npm, use pnpm", "scope": "shop"}));
    let rule = ids(&rule["memories"])[0];
    let workspace =
        server.call("POST /v1/think", &json!({"goal": "add a package", "scope": "shop"}))["workspace"].take();
    let again = format!("workspace/{}", workspace["id"].as_str().unwrap());
    assert_eq!(server.get(&again)["context_packet"], workspace["context_packet"]);

    let outcome = json!({"workspace_id": workspace["id"], "content": "We decided to pin every version."});
    let committed = server.call("POST /v1/commit", &outcome);
    assert_eq!(committed["credited_ids"], json!([rule]));
    assert_eq!(server.get(&format!("memories/{rule}"))["standing"]["used"], 1);
    assert_eq!(ids(&server.get("inbox?scope=shop")["items"]), ids(&committed["memories"]));

    let approval = json!({"action": "approve", "ids": ids(&committed["memories"])});
    assert_eq!(server.call("PATCH /v1/inbox", &approval)["items"][0]["state"], "active");
    server.try_call("PATCH /v1/inbox", &approval).assert_refused(409, "not in the inbox");

    server.call(&format!("POST /v1/memories/{rule}/forget"), &Value::Null);
    let summaries = server.get("audit?scope=shop&summaries=true")["summaries"].take();
    assert_eq!(summaries, json!({ids(&committed["memories"])[0]: "We decided to pin every version."}));
    assert!(!server.get(&again).to_string().contains("pnpm"));
    assert_eq!(server.call("POST /v1/commit", &outcome)["credited_ids"], json!([]));
}

#[test]
fn a_preview_is_what_the_hooks_then_say_and_stores_nothing() {
    let world = World::new();
    world.learn_by_command("first");
    world.json(&["retain", "The staging database is rebuilt every night"]);
    let prompt = "why is the staging database rebuilt, and does npm run lint --fast work?";
    let before = world.json(&["status"])["in_scope"].take();
    let preview = world.server().call("POST /v1/preview", &json!({"prompt": prompt}));
    assert_eq!(world.json(&["status"])["in_scope"], before);
    let session = world.session("second");
    assert_eq!(preview["at_start"]["packet"], session.start());
    assert_says(&preview["at_start"]["packet"], &["--fast"]);
    let prompt = "why is the staging database rebuilt?";
    let preview = world.json(&["preview", prompt]);
    assert_eq!(preview["at_prompt"]["packet"], session.prompt(prompt));
    assert_says(&preview["at_prompt"], &["every night", "it shares telling words"]);
}

#[test]
fn the_overview_counts_a_repeat_on_its_day_and_what_came_of_the_telling() {
    let world = World::new();
    world.learn_by_command("first");
    world.wait_days(2);
    world.session("second").start();
    world.learn_by_command("second-b");
    let overview = world.json(&["overview"]);
    let counts = |day: &Value| {
        json!([day["date"], day["sessions"], day["failures"], day["repeated_failures"], day["delivered"]])
    };
    let days: Vec<Value> = overview["days"].as_array().unwrap().iter().map(counts).collect();
    assert_eq!(days, [json!(["2026-03-01", 1, 1, 0, 0]), json!(["2026-03-03", 2, 1, 1, 2])]);
    let status = world.json(&["status"]);
    assert_eq!(overview["total"]["followed"], status["followed_count"]);
    assert_eq!(overview["total"]["tokens_injected"], status["tokens_injected"]);
    assert_eq!(overview["recurring_failures"][0]["lesson_id"], world.lesson()["id"]);
    assert_eq!(overview["most_told"][0]["memory_id"], world.lesson()["id"]);
    assert_eq!(world.json(&["overview", "--days", "1"])["total"]["repeated_failures"], 1);
}
