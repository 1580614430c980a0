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

#[test]
fn the_fix_for_a_slip_in_new_code_is_told_only_to_a_prompt_that_all_but_quotes_it() {
    let world = World::new();
    world.file("shop/tax.go", "");
    let session = world.session("first");
    session.fails("go build ./...", "shop/tax.go:3:2: cannot use levy (variable of type float64) as int64 value");
    session.edits("shop/tax.go", "return levy", "return int64(levy)");
    session.passes("go build ./...", "");
    assert_says(world.session("close").prompt("cannot use levy variable float64 as int64"), &["int64(levy)"]);
    let loose = "the levy comes out wrong as a float64 on quarterly invoices for overseas wholesale customers";
    assert_eq!(world.session("loose").prompt(loose), "");
    assert_says(world.json(&["think", loose]), &["int64(levy)"]);
}

#[test]
fn the_best_matches_are_found_across_the_blocks_of_a_large_index() {
    let world = World::new();
    let note = |nth| match nth {
        7 => "zebra zebra quota".to_owned(),
        4200 => "zebra quota for the northern warehouse".to_owned(),
        // At the same place in its block as the first.
        4103 => "quota for the southern warehouse".to_owned(),
        _ => format!("batch n{nth} is archived"),
    };
    world
        .file("notes.jsonl", &(0..4300).map(|nth| format!("{{\"content\": \"{}\"}}\n", note(nth))).collect::<String>());
    world.json(&["import", "notes.jsonl", "--apply", "--trusted"]);
    let found = world.json(&["search", "zebra quota"]);
    let contents: Vec<_> =
        found["results"].as_array().unwrap().iter().map(|it| it["content"].as_str().unwrap()).collect();
    assert_eq!(contents, [7, 4200, 4103].map(note));
}
