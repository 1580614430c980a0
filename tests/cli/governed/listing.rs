//! Lists that a person reads: `lessons`, `inbox`, `search`, `work list` and `fragility`.

use serde_json::{Value, json};

use crate::support::{ENGRAM, World, assert_says, run};

#[test]
fn lessons_take_one_line_each_and_the_most_valuable_is_first() {
    let world = World::new();
    world.learn_by_command("first");
    world.learn_by_command("second");
    world.learn_by_edit("third");
    let shown = run(world.command(ENGRAM).env("COLUMNS", "60").args(["lessons", "--format", "table"]), b"").stdout;
    let lines: Vec<&str> = shown.lines().filter(|line| !line.is_empty()).collect();
    assert!(lines.len() == 5 && lines.iter().all(|line| line.chars().count() <= 60), "{shown}");
    assert_says(lines[1], &["npm run lint", "…"]);
    assert_says(lines[2..4].concat(), &["TOLD ONLY WHEN ITS ERROR", "cargo test"]);
}

#[test]
fn the_inbox_lists_a_rule_in_use_that_waits_for_approval() {
    let world = World::new();
    world.git(&world.project, "commit -q --allow-empty -m start");
    world.file(".engram/rules/yarn.md", "---\nengram-rule: 1\n---\n\nNever use yarn\n");
    world.git(&world.project, "add -A");
    world.git(&world.project, "commit -q -m rule");
    world.json(&["sync", "--trust"]);
    world.json(&["observe", "Never edit alpha.", "--kind", "assistant"]);
    let page = |offset: &str| world.json(&["inbox", "--limit", "1", "--offset", offset]);
    assert_says(page("0"), &["Never use yarn", "stops no call until you approve it", "next_offset"]);
    assert_says(page("1"), &["Never edit alpha"]);
    assert_says(world.json(&["scopes"]), &["\"inbox_count\":2"]);
    world.json(&["inbox", "approve", page("0")["items"][0]["id"].as_str().unwrap()]);
    assert_eq!(world.json(&["rules"])["rules"][0]["denies"], true);
    assert_eq!(world.json(&["inbox"])["items"].as_array().unwrap().len(), 1);
}

#[test]
fn search_finds_any_part_of_a_word() {
    let world = World::new();
    let words = ["ECONNREFUSED", "undefined", "assignable", "running", "validation", "Überprüfung"];
    for word in words {
        world.json(&["retain", &format!("It said {word} again")]);
    }
    for word in words {
        let part: String = word.chars().skip(2).collect();
        assert_says(&world.json(&["search", &part.to_lowercase()])["results"], &[word]);
    }
}

#[test]
fn sessions_are_filtered_by_words_in_any_order_and_case() {
    let world = World::new();
    world.session("a").prompt("Die Überweisung [SEPA] schlägt fehl");
    world.session("b").prompt("Fix the totals");
    let found = |text: &str| world.json(&["work", "list", "--text", text])["sessions"].as_array().unwrap().len();
    assert_eq!(["FEHL überweisung", "[sepa]", "totals claude", "totals fehl", "*", ""].map(found), [1, 1, 1, 0, 0, 2]);
}

#[test]
fn files_of_one_name_each_keep_their_own_failures() {
    let world = World::new();
    for file in ["utils.py", "billing/utils.py", "web/src/index.ts", "api/src/index.ts"] {
        world.file(file, "");
    }
    world.git(&world.project, "add -A");
    let python = |id: &str, file: &str| {
        let path = world.project.join(file);
        let trace = format!("Traceback (most recent call last):\n  File \"{}\", line 3, in <module>", path.display());
        world.session(id).fails(&format!("python3 {file}"), &format!("{trace}\nNameError: name '{id}' is not defined"));
    };
    python("one", "utils.py");
    python("two", "utils.py");
    python("three", "billing/utils.py");
    python("four", "venv/lib/utils.py");
    for package in ["web", "api"] {
        let error = format!("src/index.ts(3,1): error TS2304: Cannot find name '{package}'.");
        world.session(package).fails(&format!("cd {package} && npx tsc"), &error);
    }
    let counted = |file: &Value| {
        let listed = world.json(&["why", "--file", file["file"].as_str().unwrap()]);
        json!([file["file"], file["failures"], listed["failures"].as_array().unwrap().len()])
    };
    let mut files: Vec<Value> = world.json(&["fragility"])["files"].as_array().unwrap().iter().map(counted).collect();
    files.sort_by_key(Value::to_string);
    let expected =
        json!([["api/src/index.ts", 1, 1], ["billing/utils.py", 1, 1], ["utils.py", 2, 2], ["web/src/index.ts", 1, 1]]);
    assert_eq!(Value::from(files), expected);
}
