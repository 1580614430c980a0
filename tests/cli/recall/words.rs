//! Recall by the words and names of a prompt.

use crate::support::{World, assert_says};

#[test]
fn a_card_with_several_cases_tells_the_one_that_the_prompt_is_about() {
    let world = World::new();
    for topic in ["tax", "shipping", "refund"] {
        let session = world.session(topic);
        session.fails("go vet ./...", &format!("shop/{topic}.go:3:2: undefined: {topic}Rate"));
        session.passes("go generate ./...", "");
        session.passes("go vet ./...", "");
    }
    assert_eq!(world.lessons().len(), 1);
    for (prompt, name) in
        [("why is shippingRate undefined?", "shippingRate"), ("app.go:9:1: undefined: taxRate", "taxRate")]
    {
        assert_says(world.session(prompt).prompt(prompt), &[name, "go generate"]);
        assert_says(&world.json(&["think", prompt])["workspace"]["context_packet"], &[name]);
    }
}

#[test]
fn a_long_query_goes_by_its_rare_words_and_a_short_one_by_any() {
    let world = World::new();
    let mut notes: Vec<String> = (0..1100).map(|nth| format!("Invoice batch n{nth} is archived")).collect();
    notes.push("The zebra ledger closes early".to_owned());
    world.file("notes.jsonl", &notes.iter().map(|note| format!("{{\"content\": \"{note}\"}}\n")).collect::<String>());
    world.json(&["import", "notes.jsonl", "--apply", "--trusted"]);
    let padding: String = (0..40).map(|nth| format!(" filler{nth}")).collect();
    let found = world.json(&["search", &format!("invoice zebra{padding}")]).to_string();
    assert!(found.contains("zebra ledger") && !found.contains("is archived"), "{found}");
    assert_says(world.json(&["search", "invoice"]).to_string(), &["is archived"]);
}
