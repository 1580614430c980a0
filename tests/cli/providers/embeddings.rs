//! Enabling a provider, and how memories come by their vectors.

use std::fs;

use serde_json::json;

use super::mock::{Mock, Reply};
use crate::support::{ENGRAM, World, assert_says, run};

const OLLAMA: &str = "ollama all-minilm 4";

#[test]
fn each_service_embeds_a_large_store_within_its_limits() {
    for (provider, model) in
        [("ollama", "all-minilm"), ("openai", "text-embedding-3-small"), ("voyage", "voyage-4-lite")]
    {
        let (world, mock) = (World::new(), Mock::start(provider));
        let long = (0..20).map(|number| format!("Note {number} {}", "账单数据".repeat(900)));
        world.import_notes(["The invoice job runs at night".to_owned()].into_iter().chain(long));
        let enabled = world.enable("embeddings", &mock).json();
        assert_eq!(enabled, json!({"provider": provider, "model": model, "dimensions": 4, "waiting": 21}));

        assert_eq!(world.keyed(&["embeddings", "rebuild"]).json()["embedded"], 21);
        assert_eq!(world.vectors(), vec![format!("{provider} {model} 4"); 21]);
        let first: Vec<u8> =
            world.sql().query_row("SELECT data FROM vectors WHERE memory = 1", [], |row| row.get(0)).unwrap();
        assert_eq!(first, [127, 0, 0, 0], "{provider}");
        assert_eq!(world.json(&["integrity", "verify"])["ok"], true);
    }
}

#[test]
fn a_provider_that_does_not_answer_is_not_enabled() {
    let (world, mock) = (World::new(), Mock::start("ollama"));
    let before = fs::read_to_string(world.config_file()).unwrap();
    let missing = world.engram(&["embeddings", "enable", "ollama", "--url", &mock.url, "--model", "missing"]);
    assert_says(missing, &["model \"missing\" not found", "ollama pull", "[exit 1]"]);
    mock.state().then = Some(Reply::HangUp);
    assert_says(world.enable("embeddings", &mock), &["does not answer", "ollama serve", "[exit 1]"]);
    assert_eq!(fs::read_to_string(world.config_file()).unwrap(), before);

    world.json(&["config", "set", "embeddings.url", &mock.url]);
    assert_says(world.engram(&["config", "set", "embeddings.provider", "ollama"]), &["ollama serve", "[exit 1]"]);
    assert_eq!(world.json(&["config", "get", "embeddings.provider"])["value"], "hashed");
}

#[test]
fn an_agent_cannot_choose_where_text_is_sent() {
    let (world, mock) = (World::new(), Mock::start("openai"));
    for arguments in [
        &["embeddings", "enable", "openai", "--url", &mock.url][..],
        &["consolidation", "enable", "openai", "--url", &mock.url],
        &["config", "set", "embeddings.url", &mock.url],
        &["config", "set", "consolidation.token_cap", "9000000"],
    ] {
        assert_says(run(world.command(ENGRAM).env("CLAUDECODE", "1").args(arguments), b""), &["an agent cannot"]);
    }
    assert!(mock.requests().is_empty());
}

#[test]
fn a_rebuild_goes_on_where_it_stopped() {
    let (world, mock) = (World::new(), Mock::start("ollama"));
    world.import_notes((0..100).map(|number| format!("Shelf {number} holds spare parts")));
    world.enable("embeddings", &mock).json();
    mock.play([Reply::Usual, Reply::Usual, Reply::Raw(404, "", String::new())]);
    assert_says(world.engram(&["embeddings", "rebuild"]), &["64 of 100 are done", "[exit 1]"]);
    assert_eq!(world.json(&["status"])["embeddings"]["waiting"], 36);

    mock.requests();
    assert_eq!(world.json(&["embeddings", "rebuild"])["embedded"], 36);
    assert_eq!(mock.texts().len(), 1 + 36);
    assert_eq!(world.json(&["embeddings", "rebuild", "--all"])["embedded"], 100);
    world.json(&["embeddings", "enable", "ollama", "--url", &mock.url, "--model", "other"]);
    assert_eq!(world.json(&["sleep"])["embedded"], 100);
    assert_eq!(world.vectors(), ["ollama other 4"; 100]);
}

#[test]
fn writes_are_embedded_at_once_and_what_hooks_learn_when_the_turn_ends() {
    let (world, mock) = (World::new(), Mock::start("ollama"));
    world.enable("embeddings", &mock).json();
    world.json(&["config", "set", "embeddings.deadline_ms", "60000"]);
    mock.requests();
    let id = world.json(&["retain", "Deploy with API_TOKEN=hunter2hunter2"])["id"].clone();
    assert_eq!(mock.texts(), ["Deploy with API_TOKEN=[redacted]"]);
    world.json(&["memory", id.as_str().unwrap(), "edit", "Deploy on Tuesdays"]);
    assert_eq!(mock.texts(), ["Deploy on Tuesdays"]);

    let inferred = world.mcp().call("observe", json!({"text": "The cache is shared by all workers"}));
    let session = world.session("one");
    session.learns_by_edit();
    assert!(mock.requests().is_empty(), "neither the inbox nor a tool event goes to the provider");
    assert_eq!(world.vectors(), [OLLAMA]);
    session.send("Stop", json!({"last_assistant_message": "Fixed."}));
    assert_eq!(world.vectors(), [OLLAMA; 2]);
    world.json(&["inbox", "approve", inferred["memories"][0]["id"].as_str().unwrap()]);
    assert_eq!(world.vectors(), [OLLAMA; 3]);
}

#[test]
fn vectors_outlive_an_index_rebuild_but_not_a_purge() {
    let (world, mock) = (World::new(), Mock::start("ollama"));
    world.enable("embeddings", &mock).json();
    let ids =
        ["Invoices go out monthly", "Deploys need a review"].map(|text| world.json(&["retain", text])["id"].clone());
    world.json(&["fts", "rebuild"]);
    assert_eq!(world.vectors(), [OLLAMA; 2]);

    world.sql().execute("UPDATE vectors SET data = x'00' WHERE memory = 1", []).unwrap();
    assert_says(world.engram(&["integrity", "verify"]), &["engram embeddings rebuild", "[exit 1]"]);
    assert_eq!(world.json(&["embeddings", "rebuild"])["embedded"], 1);
    world.json(&["forget", ids[0].as_str().unwrap(), "--purge"]);
    assert_eq!(world.vectors(), [OLLAMA]);

    mock.requests();
    world.json(&["embeddings", "disable"]);
    world.json(&["retain", "Caches are cleared on Sundays"]);
    assert!(mock.requests().is_empty());
    assert_eq!(world.json(&["integrity", "verify"])["ok"], true);
}

#[test]
fn a_vector_of_text_that_changed_meanwhile_is_dropped() {
    let (world, mock) = (World::new(), Mock::start("ollama"));
    let id = world.json(&["retain", "Invoices go out monthly"])["id"].clone();
    world.enable("embeddings", &mock).json();
    let mut edit = world.command(ENGRAM);
    edit.env("XDG_CONFIG_HOME", &world.root).args(["memory", id.as_str().unwrap(), "edit", "Deploys need a review"]);
    mock.state().meanwhile = Some(Box::new(move || drop(run(&mut edit, b"").json())));
    assert_eq!(world.json(&["sleep"])["embedded"], 0);
    assert_eq!(world.vectors(), [""; 0]);
}

#[test]
fn a_text_that_is_too_long_for_the_server_is_cut_and_blocks_no_other() {
    let (world, mock) = (World::new(), Mock::start("openai"));
    world.import_notes(["Short one".to_owned(), "é word ".repeat(400), "Short two".to_owned()]);
    world.enable("embeddings", &mock).json();
    mock.state().max_text_bytes = Some(500);
    assert_eq!(world.keyed(&["embeddings", "rebuild"]).json()["embedded"], 3);
}
