//! Recall by the words and names of a prompt.

use crate::support::{World, assert_says};

#[test]
fn a_card_with_several_cases_tells_the_one_that_the_prompt_is_about() {
    let world = World::new();
    for topic in ["tax", "shipping", "refund", "discount", "interest"] {
        let (session, file) = (world.session(topic), format!("shop/{topic}.py"));
        session.fails("ruff check .", &format!("{file}:3:1: F821 Undefined name `{topic}_rate`"));
        session.edits(&file, "rate = 1", &format!("{topic}_rate = 1"));
        session.passes("ruff check .", "All checks passed!");
    }
    assert_eq!(world.lessons().len(), 1);
    for (prompt, topic) in [
        ("look at shop/shipping.py", "shipping"),
        ("why is the refund rate undefined?", "refund"),
        ("app.py:9:1: F821 Undefined name `tax_rate`", "tax"),
    ] {
        let fix = format!("`{topic}_rate = 1`");
        assert_says(world.session(prompt).prompt(prompt), &[&fix]);
        assert_says(&world.json(&["think", prompt])["workspace"]["context_packet"], &[&fix]);
    }
}
