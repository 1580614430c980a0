//! A provider's vectors at work in hooks, `think` and `search`.

use super::mock::{KEY, Mock, Reply};
use crate::support::{World, assert_says};

const INVOICE: &str = "Round each invoice line before summing";
const REWORDED: &str = "why is the bill a penny short?";

fn embedded(mock: &Mock) -> World {
    let world = World::new();
    world.import_notes(
        [INVOICE, "Deploy only from main", "The cache lives an hour", "Logs are JSON"].map(str::to_owned),
    );
    assert_eq!(world.session("before").prompt(REWORDED), "");
    world.enable("embeddings", mock).json();
    world.keyed(&["embeddings", "rebuild"]).json();
    world.json(&["config", "set", "embeddings.deadline_ms", "30000"]);
    mock.requests();
    world
}

#[test]
fn a_rewording_is_found_but_only_among_vectors_of_the_same_model() {
    let mock = Mock::start("ollama");
    let world = embedded(&mock);
    assert_says(world.session("one").prompt(&format!("{REWORDED} <private>for Acme</private>")), &[INVOICE]);
    assert_eq!(mock.texts(), [REWORDED]);
    assert_says(world.json(&["think", REWORDED]), &[INVOICE]);
    assert_eq!(world.json(&["search", REWORDED])["results"][0]["content"], INVOICE);

    world.json(&["config", "set", "embeddings.model", "another"]);
    assert_eq!(world.session("two").prompt(REWORDED), "");
}

#[test]
fn the_ablation_measures_the_vectors_of_a_provider_that_is_set() {
    let mock = Mock::start("ollama");
    let world = embedded(&mock);
    let scenario = serde_json::json!({
        "id": "cents", "goal": "Add tax", "command": "pytest", "error": "Totals are a cent off", "file": "total.py",
        "fix": INVOICE, "prompts": {"reworded": REWORDED},
    });
    world.file("one.json", &serde_json::json!({"name": "one", "projects": [{"scenarios": [scenario]}]}).to_string());
    let results = world.json(&["bench", "anti-repeat", "--dataset", "one.json", "--ablate"]);
    assert_eq!(results["ablation"].as_array().unwrap().len(), 4);
    assert_says(&results["ablation"], &["words + ollama vectors", "words + graph + ollama vectors"]);
}

#[test]
fn voyage_is_told_which_texts_are_queries() {
    let mock = Mock::start("voyage");
    let world = embedded(&mock);
    world.keyed(&["search", REWORDED]).json();
    world.keyed(&["retain", "Shipping stops on Fridays"]).json();
    let requests = mock.requests();
    assert_eq!([&requests[0].body["input_type"], &requests[1].body["input_type"]], ["query", "document"]);
    assert_eq!(requests[0].headers["authorization"], format!("Bearer {KEY}"));
}

#[test]
fn a_prompt_goes_by_words_and_says_so_when_the_provider_is_slow_or_down() {
    let mock = Mock::start("ollama");
    let world = embedded(&mock);
    let by_words = "how do we round an invoice line?";
    mock.state().then = Some(Reply::HangUp);
    assert_says(world.session("one").faulty().prompt(by_words), &[INVOICE]);
    assert_eq!(mock.requests().len(), 1, "a hook does not retry");
    assert_says(world.json(&["search", by_words]), &[INVOICE, "by words alone"]);

    mock.state().then = Some(Reply::Silence);
    world.json(&["config", "set", "embeddings.deadline_ms", "200"]);
    assert_says(world.session("two").faulty().prompt(by_words), &[INVOICE]);
    assert_says(&world.json(&["status"])["faults"], &["ollama serve", "did not come within"]);
}
