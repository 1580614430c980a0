//! Plays the stories in `tests/fixtures/stories` through the extractor, with no store.
//!
//! A story opens with `== title`. `$ command` passes and `$N command` exits with N, each followed by its output on
//! lines that start with `| `. `# text` is the agent's label for the next command, `edit FILE: OLD => NEW` is an edit,
//! in which `\n` breaks a line, and `stop` ends the turn. The lines that start with `-> ` are all that must be
//! concluded.

use std::fs;
use std::path::Path;

use super::{Conclusion, Extraction, Open};
use crate::config::Timestamp;
use crate::model::{Body, Edit, Event, Lesson, Run, ScopeId};
use crate::shell::{self, FileChange, Place, Script};
use crate::text::Redacted;

fn edit(change: &FileChange) -> Body {
    let mut edit =
        Edit { path: change.path.as_str().into(), hunks: Vec::new(), whole: change.whole, further_lines: Vec::new() };
    edit.add_difference(&change.old.as_str().into(), &change.new.as_str().into(), None);
    Body::Edit(edit)
}

fn bodies(story: &str) -> Vec<Body> {
    let (mut bodies, mut label) = (Vec::new(), None);
    let mut lines = story.lines().peekable();
    while let Some(line) = lines.next() {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let rest = rest.replace("\\n", "\n");
        if let Some(status) = word.strip_prefix('$') {
            let output = std::iter::from_fn(|| lines.next_if(|line| line.starts_with('|')));
            let output = output.map(|line| line.get(2..).unwrap_or_default()).collect::<Vec<_>>().join("\n");
            let (command, exit) = (Redacted::new(&rest), Some(status.parse().unwrap_or(0)));
            let mut script = Script::read(&command, &Place { root: "/repo".into(), ..Place::default() });
            bodies.extend(std::mem::take(&mut script.changes).iter().map(edit));
            let verdict = shell::judge(script, exit, &output, Redacted::new);
            bodies.push(Body::Run(Run { description: label.take(), ..Run::new(command, exit, verdict) }));
        } else if word == "edit" {
            let (file, change) = rest.split_once(": ").unwrap();
            let (old, new) = change.split_once("=>").unwrap();
            bodies.push(edit(&FileChange::replace(file, old.trim(), new.trim())));
        } else if word == "#" {
            label = Some(rest.into());
        } else if word == "stop" {
            bodies.push(Body::End);
        }
    }
    bodies
}

fn concluded(story: &str) -> Vec<String> {
    let event = |(seq, body)| Event { seq, scope: ScopeId::GLOBAL, session: 1, at: Timestamp(seq), body };
    let events: Vec<Event> = (1..).zip(bodies(story)).map(event).collect();
    let (mut open, mut said) = (Open::default(), Vec::new());
    for (nth, event) in events.iter().enumerate() {
        for conclusion in open.advance(event, |_| Ok(events[..=nth].to_vec())).unwrap() {
            let (Conclusion::Overcome(_, result) | Conclusion::Left(_, result)) = conclusion else { continue };
            said.push(match result {
                Ok(Extraction::Lesson { case, screening, .. }) => {
                    let lesson = Lesson::new(vec![*case]);
                    let waits = if screening.risk.is_some() { " (waits)" } else { "" };
                    format!("{:?}{waits}: {}", lesson.lead().kind(), lesson.advice(lesson.lead()).remove(0))
                }
                Ok(Extraction::Flaky) => "flaky".to_owned(),
                Err(why) => why.to_string(),
            });
        }
    }
    said
}

#[test]
fn every_story_ends_as_it_says() {
    let (mut played, mut wrong) = (0, String::new());
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/stories")).unwrap() {
        for story in fs::read_to_string(file.unwrap().path()).unwrap().split("\n== ").skip(1) {
            let expected: Vec<&str> = story.lines().filter_map(|line| line.strip_prefix("-> ")).collect();
            let found = concluded(story);
            if found != expected {
                wrong += &format!("\n== {}\n-> {}\n", story.lines().next().unwrap(), found.join("\n-> "));
            }
            played += 1;
        }
    }
    assert!(played > 0 && wrong.is_empty(), "these stories ended otherwise:\n{wrong}");
}
