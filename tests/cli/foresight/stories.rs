//! Plays the stories in `tests/fixtures/sessions` through the hook. Each has a store of its own and several sessions.
//!
//! The steps are written as in `src/learn/extract/stories.rs`: `== title`, `$ command`, `$1 command` for one that fails,
//! `| output` and `edit FILE: OLD => NEW`. `session` ends one session and starts the next. After any of these,
//! `told TEXT` and `not told TEXT` check what the hook replied to it.

use std::fs;
use std::path::Path;

use crate::support::World;

/// Returns a line for each check that did not hold.
fn play(story: &str) -> Vec<String> {
    let (world, mut wrong) = (World::new(), Vec::new());
    for (nth, steps) in story.split("\nsession").enumerate() {
        let session = world.session(&format!("session-{nth}"));
        let mut reply = session.start();
        let mut lines = steps.lines().skip(1).filter(|line| !line.is_empty()).peekable();
        while let Some(line) = lines.next() {
            let output: Vec<&str> =
                std::iter::from_fn(|| lines.next_if(|line| line.starts_with("| "))).map(|line| &line[2..]).collect();
            match line.split_once(' ').unwrap() {
                ("$", command) => reply = session.passes(command, &output.join("\n")),
                ("$1", command) => reply = session.fails(command, &output.join("\n")),
                ("edit", edit) => {
                    let (file, change) = edit.split_once(": ").unwrap();
                    let (old, new) = change.split_once(" => ").unwrap();
                    session.edits(file, old, new);
                }
                ("told", text) if reply.contains(text) => {}
                ("not", text) if !reply.contains(text.strip_prefix("told ").unwrap()) => {}
                _ => wrong.push(format!("{}\nsession {}: {line}\n{reply}", story.lines().next().unwrap(), nth + 1)),
            }
        }
        session.stops();
    }
    wrong
}

#[test]
fn every_story_of_several_sessions_goes_as_it_says() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/sessions")).unwrap();
    let texts: Vec<String> = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let stories: Vec<&str> = texts.iter().flat_map(|text| text.split("\n== ").skip(1)).collect();
    let wrong: Vec<String> = stories.iter().flat_map(|story| play(story)).collect();
    assert!(!stories.is_empty() && wrong.is_empty(), "{}", wrong.join("\n\n"));
}
