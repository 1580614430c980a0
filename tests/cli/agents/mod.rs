//! Sessions captured from the real clients, each as its hooks reported it and as it lies in the client's files.

mod claude;
mod codex;
mod copilot;
mod doctor;
mod others;
mod senders;
mod workspace;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{self, HOOK, World};

/// A file of `tests/fixtures/sessions`, unpacked into a world of its own.
struct Capture {
    world: World,
    agent: &'static str,
    payloads: Vec<Value>,
}

impl Capture {
    fn new(agent: &'static str, name: &str) -> Self {
        let (world, fixtures) = (World::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/sessions"));
        let text = fs::read_to_string(fixtures.join(format!("{name}.txt"))).unwrap();
        let text = text.replace("/home/dev/project", world.project.to_str().unwrap());
        let text = text.replace("/home/dev", world.home.to_str().unwrap());
        let mut payloads = Vec::new();
        for section in text.split("\n=== ").skip(1) {
            match section.split_once('\n').unwrap() {
                ("hooks", lines) => {
                    payloads.extend(lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()))
                }
                (file, sql) if file.ends_with(".db") => {
                    fs::create_dir_all(Path::new(file).parent().unwrap()).unwrap();
                    rusqlite::Connection::open(file).unwrap().execute_batch(sql).unwrap();
                }
                (file, content) => support::write(Path::new(file), content),
            }
        }
        Self { world, agent, payloads }
    }

    /// What the hook prints. `_event` holds the event for a client whose payloads do not name it.
    fn send(&self, payload: &Value) -> String {
        let event = payload["_event"].as_str().unwrap_or("event");
        let mut hook = self.world.command(HOOK);
        support::run(hook.args([event, "--agent", self.agent]), payload.to_string().as_bytes()).stdout
    }

    /// The first payload that holds all of these words.
    fn payload(&self, words: &[&str]) -> Value {
        let found = self.payloads.iter().find(|payload| words.iter().all(|word| payload.to_string().contains(word)));
        found.unwrap_or_else(|| panic!("no payload has {words:?}")).clone()
    }

    #[track_caller]
    fn live(self) -> World {
        self.payloads.iter().for_each(|payload| drop(self.send(payload)));
        assert_eq!(self.world.json(&["status"])["faults"], json!([]));
        self.world
    }

    #[track_caller]
    fn imported(self) -> World {
        self.world.wait_days(400);
        let report = self.world.json(&["import", "--apply"]);
        assert_eq!((&report["agents"], &report["skipped_rows"]), (&json!({self.agent: 1}), &json!(0)), "{report}");
        self.world
    }
}

/// The session once through the hooks and once by import.
#[track_caller]
fn both_ways(agent: &'static str, name: &str) -> [World; 2] {
    [Capture::new(agent, name).live(), Capture::new(agent, name).imported()]
}

/// The stored prompts that are the user's, or those that are not.
fn prompts(world: &World, by_user: bool) -> Vec<String> {
    let sql = world.sql();
    let query = "SELECT body ->> '$.prompt.text' FROM events WHERE body ->> '$.prompt.by_user' = ? ORDER BY seq";
    sql.prepare(query).unwrap().query_map([by_user], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// A line for each stored command that has ended: its exit code and the command.
fn runs(world: &World) -> String {
    let query =
        "SELECT group_concat((body ->> '$.run.exit') || ' ' || (body ->> '$.run.command'), char(10) ORDER BY seq)
        FROM events";
    world.sql().query_row(query, [], |row| row.get(0)).unwrap()
}

/// Every capture of `app.py` tries `--fast`, and then `--quick`, which works.
#[track_caller]
fn assert_learned_the_flag(world: &World) {
    let has_it = |lesson: &Value| {
        lesson["fix"].to_string().contains("--quick") && lesson["failure"].to_string().contains("--fast")
    };
    assert!(world.lessons().iter().any(has_it), "{}", world.events());
}
