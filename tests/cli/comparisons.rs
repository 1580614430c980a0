//! `bench compare` and `bench longmemeval`, on small model-written data whose figures can be worked out by hand.

use serde_json::{Value, json};

use crate::support::{World, assert_says};

fn world_with_dataset() -> World {
    let world = World::new();
    let scenario = |id: &str, error: &str, prompt: &str| json!({"id": id, "goal": "Ship it", "command": format!("make {id}"), "error": error, "fix": "Mend it", "prompts": {"direct": prompt}});
    let scenarios = [
        scenario("rounding", "Invoice total is a cent off", "invoice totals are a cent off"),
        scenario("socket", "Websocket handshake timed out", "live updates hang"),
    ];
    let project = json!({"name": "shop", "scenarios": scenarios, "unrelated": ["draw a logo", "ship a poster"]});
    world.file("data.json", &json!({"name": "tiny", "projects": [project]}).to_string());
    world
}

/// Each system's name, with the counts at these places.
fn counts(results: &Value, places: &[&str]) -> Value {
    let row = |score: &Value| {
        let counts = places.iter().map(|place| score.pointer(&format!("/{place}/count")).unwrap().clone());
        [score["system"].clone()].into_iter().chain(counts).collect::<Value>()
    };
    results["systems"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn one_evaluator_scores_every_system() {
    let world = world_with_dataset();
    let adapter =
        r#"while read -r line; do echo "$line" >>requests; echo '{"ids": ["socket", "socket", "made-up"]}'; done"#;
    world.file("my adapter.sh", adapter);
    let results = world.json(&[
        "bench", "compare", "--dataset", "data.json", "--system", "all", "--python", "false", "--output", "out",
        "--adapter-name", "mine", "--adapter-command", "sh 'my adapter.sh'",
    ]);
    assert_eq!(
        counts(&results, &["recall", "silence", "precision"]),
        json!([
            ["engram", 1, 2, 1],
            ["engram-search", 1, 1, 1],
            ["full-history", 2, 0, 2],
            ["none", 0, 2, 0],
            ["bm25", 1, 1, 1],
            ["mine", 1, 0, 1]
        ])
    );
    assert_says(&results["not_run"], &["`mem0` ended before it answered"]);
    assert!(results["systems"][5]["mean_tokens"].as_f64() > Some(10.0), "without a text, whole items count");
    let read = |file: &str| std::fs::read_to_string(world.project.join(file)).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&read("out/results.json")).unwrap(), results);
    assert_says(
        read("requests"),
        &[
            r#"{"op":"remember","id":"rounding","at":"2025-12-31T00:00:00"#,
            r#"{"op":"recall","prompt":"draw a logo","limit":3}"#,
        ],
    );
    assert!(!world.store().exists());
}

#[test]
fn a_system_that_fails_gets_no_score() {
    let world = world_with_dataset();
    let compare =
        |arguments: &[&str]| world.engram(&[&["bench", "compare", "--dataset", "data.json"], arguments].concat());
    for (script, says) in [
        ("exit 3", "ended before it answered \"reset\""),
        ("echo Loading...", "answered \"reset\" with `Loading...`"),
        (r#"echo '{"error": "no licence"}'"#, "no licence"),
        ("while read -r line; do echo '{}'; done", "without `ids`"),
        ("exec sleep 60", "within 4 s"),
    ] {
        world.file("adapter.sh", script);
        let output = compare(&["--system", "external", "--adapter-command", "sh adapter.sh", "--adapter-timeout", "4"]);
        assert_says(output, &[says, "[exit 1]"]);
    }
    assert_says(compare(&["--system", "mem0", "--python", "false"]), &["`mem0` ended", "[exit 1]"]);
    assert_says(compare(&["--system", "external"]), &["--adapter-command"]);
    assert_says(compare(&["--system", "bm25,zep"]), &["no system `zep`"]);
}

/// Sessions are an id, a day in May, and what the user said.
fn question(id: &str, kind: &str, text: &str, sessions: &[(&str, u32, &str)]) -> Value {
    let turns = |said: &str| json!([{"role": "user", "content": said, "has_answer": true}, {"role": "assistant", "content": "Try Lisbon."}]);
    let ids = || sessions.iter().map(|session| session.0);
    json!({
        "question_id": id, "question_type": kind, "question": text, "answer": 3, "question_date": "2023/06/01 (Thu) 00:58",
        "haystack_session_ids": ids().collect::<Value>(),
        "haystack_dates": sessions.iter().map(|session| format!("2023/05/{:02} (Sat) 10:20", session.1)).collect::<Value>(),
        "haystack_sessions": sessions.iter().map(|session| turns(session.2)).collect::<Value>(),
        "answer_session_ids": ids().filter(|id| id.starts_with("answer")).collect::<Value>(),
    })
}

fn questions() -> Value {
    let filler = ("filler", 9, "Suggest a soup recipe");
    json!([
        question(
            "a",
            "single-session-user",
            "Which bicycle did I buy?",
            &[("decoy", 1, "Buy a bicycle?"), ("answer_a", 2, "My new bicycle is a green Brompton"), filler,]
        ),
        // The sessions of the oracle file are not in order.
        question(
            "b",
            "knowledge-update",
            "What is my marathon record?",
            &[
                ("answer_new", 20, "I beat my marathon time today by four minutes"),
                ("answer_old", 3, "My marathon record is 3:50"),
                filler,
            ]
        ),
        question(
            "c",
            "multi-session",
            "How many cats have I?",
            &[("answer_c", 1, "I adopted two cats"), ("answer_d", 2, "A kitten joined us")]
        ),
        question("d", "single-session-assistant", "Why Lisbon?", &[("answer_e", 1, "Name a city")]),
        question("e_abs", "single-session-user", "What is my hamster called?", &[filler]),
    ])
}

#[test]
fn longmemeval_is_judged_by_sessions() {
    let world = World::new();
    world.file("data.json", &questions().to_string());
    let bench = |more: &[&str]| world.json(&[&["bench", "longmemeval", "--data", "data.json"], more].concat());
    let places = ["recall_any/1", "recall_any/5", "recall_all/5", "precision", "knowledge_updates", "abstention"];
    let results = bench(&["--system", "bm25,engram-search,full-history"]);
    assert_eq!(
        counts(&results, &places),
        json!([["bm25", 2, 3, 2, 4, 0, 1], ["engram-search", 2, 3, 2, 4, 0, 1], ["full-history", 3, 4, 4, 6, 1, 0]])
    );
    assert_eq!(
        (&results["systems"][0]["mrr"], &results["systems"][0]["recall_any"]["5"]["of"]),
        (&json!(0.625), &json!(4))
    );

    let by_turn = bench(&["--system", "bm25", "--granularity", "turn", "--with-assistant"]);
    assert_eq!(counts(&by_turn, &["recall_any/5"]), json!([["bm25", 4]]));
    assert_eq!(bench(&["--limit", "2"])["questions"], 2);
}

#[test]
fn a_file_that_is_not_longmemeval_is_refused() {
    let world = World::new();
    let with = |field: &str, value: Value| {
        let mut questions = questions();
        questions[1][field] = value;
        questions.to_string()
    };
    for (text, says) in [
        ("{}".to_owned(), "expected a list of questions"),
        ("[]".to_owned(), "no question"),
        (questions().to_string()[..1200].to_owned(), "EOF"),
        (with("haystack_dates", json!(["soon", "soon", "soon"])), "`b` has the date `soon`"),
        (with("haystack_session_ids", json!([])), "`b` has not as many"),
        (with("answer_session_ids", json!([])), "`b` names no session"),
    ] {
        world.file("data.json", &text);
        assert_says(
            world.engram(&["bench", "longmemeval", "--data", "data.json", "--system", "bm25"]),
            &[says, "[exit 1]"],
        );
    }
}
