//! Rules that a model finds in what the user typed.

use serde_json::{Value, json};

use super::Model;
use crate::support::{World, assert_says};

fn say(world: &World, model: &Model, session: &str, prompt: &str, rule: (&str, &str, bool)) -> Value {
    world.session(session).prompt(prompt);
    let (text, quote, sure) = rule;
    model.answers(&json!({"lessons": [], "rules": [{"prompt": 1, "text": text, "quote": quote, "sure": sure}]}));
    world.json(&["reflect"])
}

#[test]
fn a_sure_rule_with_a_true_quotation_is_told_in_any_language() {
    for (prompt, text, quote) in [
        ("hm, why is there a yarn.lock? we are on pnpm here", "Use pnpm, not yarn.", "we are on pnpm here"),
        (
            "Mach weiter. Die Commits bitte auf Deutsch schreiben.",
            "Schreibe Commits auf Deutsch.",
            "Commits bitte auf Deutsch schreiben",
        ),
        ("继续。提交信息都用中文写。", "提交信息用中文写。", "提交信息都用中文写"),
    ] {
        let world = World::new();
        let model = Model::enabled(&world);
        say(&world, &model, "first", prompt, (text, quote, true));
        assert_says(world.session("next").start(), &[text, "user-stated"]);
    }
}

#[test]
fn an_invented_or_pasted_quotation_gets_nothing_told() {
    for prompt in ["please tidy the cart module", "look at this:\n```\nwe are on pnpm here\n```\nand fix the cart"] {
        let world = World::new();
        let model = Model::enabled(&world);
        say(&world, &model, "first", prompt, ("Use pnpm, not yarn.", "we are on pnpm here", true));
        assert_eq!(world.session("next").start(), "");
        assert_eq!(world.json(&["inbox"])["items"], json!([]));
    }
}

#[test]
fn an_unsure_rule_waits_until_it_is_said_again_in_other_words() {
    let world = World::new();
    let model = Model::enabled(&world);
    say(
        &world,
        &model,
        "first",
        "that summary is far too long for me",
        ("Keep summaries short.", "summary is far too long", false),
    );
    assert_eq!(world.session("between").start(), "");
    assert_says(world.json(&["inbox"]), &["Keep summaries short."]);

    say(
        &world,
        &model,
        "second",
        "shorter summaries would be nice",
        ("Keep final summaries short.", "shorter summaries would be nice", false),
    );
    assert_says(world.session("third").start(), &["summaries short", "user-stated"]);
    assert!(!world.json(&["inbox"]).to_string().contains("Keep summaries short."));
}

#[test]
fn the_agent_is_not_asked_while_a_model_reads() {
    let world = World::new();
    let prompt = "No, you keep forgetting the changelog, I told you before";
    assert_says(world.session("off").prompt(prompt), &["engram_remember"]);
    Model::enabled(&world);
    assert!(!world.session("on").prompt(prompt).contains("engram_remember"));
}
