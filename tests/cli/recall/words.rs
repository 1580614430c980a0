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
