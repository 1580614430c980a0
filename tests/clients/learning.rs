//! Each client learns a lesson for another, is told the other's, and leaves a transcript that teaches the same.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::stage::{CLIENTS, Stage, agent};
use crate::support;

/// A program that lacks the flag which one would guess.
pub struct Trap {
    pub name: &'static str,
    wrong: &'static str,
    right: &'static str,
}

pub const TRAPS: [Trap; 2] = [
    Trap { name: "billing", wrong: "--monthly", right: "--per-month" },
    Trap { name: "shipping", wrong: "--express", right: "--next-day" },
];

impl Trap {
    pub fn command(&self) -> String {
        format!("python3 -m {} {}", self.name, self.wrong)
    }

    pub fn mended(&self) -> String {
        self.command().replace(self.wrong, self.right)
    }

    pub fn error(&self) -> String {
        format!("error: unknown option '{}'", self.wrong)
    }

    /// It lingers, because Qwen Code can miss the output of a command that ends at once.
    pub fn plant(&self, stage: &Stage) {
        let script = format!(
            "import sys, time\nis_wrong = sys.argv[1] != '{}'\n\
            print({:?} if is_wrong else 'done', flush=True)\ntime.sleep(0.5)\nsys.exit(2 * is_wrong)\n",
            self.right,
            self.error()
        );
        stage.world.file(".gitignore", "__pycache__\n");
        stage.world.file(&format!("{}.py", self.name), &script);
    }

    /// The wrong flag, then the right one.
    pub fn steps(&self) -> Vec<Value> {
        vec![json!({"shell": self.command()}), json!({"shell": self.mended()})]
    }

    pub fn teach(&self, stage: &Stage, client: &str) {
        self.plant(stage);
        stage.play(client, "Run the report.", &self.steps().into());
    }

    pub fn times_told(&self, told: &str) -> usize {
        told.matches(self.right).count()
    }

    #[track_caller]
    pub fn assert_told(&self, told: &str, moment: &str) {
        assert!(self.times_told(told) > 0, "{moment}: {told:?}");
    }
}

fn lessons(stage: &Stage) -> Vec<String> {
    let cards = stage.engram(&["lessons"])["lessons"].as_array().unwrap().clone();
    let mut lessons: Vec<String> =
        cards.iter().map(|card| json!([card["failure"], card["trigger"], card["fix"]]).to_string()).collect();
    lessons.sort();
    lessons
}

fn learns_and_teaches(client: &str) {
    let other = if client == "claude-code" { "codex" } else { "claude-code" };
    let (stage, [theirs, own]) = (Stage::wired(&[client, other]), &TRAPS);
    if client == "cline" {
        // Cline's CLI runs these hook files too, and must not count twice.
        stage.engram(&["setup", "cline-extension", "--apply"]);
    }
    theirs.teach(&stage, other);
    own.plant(&stage);
    let id = stage.engram(&["lessons"])["lessons"][0]["id"].as_str().unwrap().to_owned();
    let mut steps = own.steps();
    steps.extend([
        json!({"write": "notes.txt", "content": "Started.\n"}),
        json!({"read": "notes.txt"}),
        json!({"edit": "notes.txt", "old": "Started.", "new": "Finished."}),
    ]);
    steps.extend(theirs.steps());
    // Last, because Gemini asks before a command whose flag it has seen in a tool's result.
    steps.push(json!({"mcp": "engram", "name": "engram_search", "input": {"query": theirs.name}}));
    let played = stage.play(client, "Say hello.", &steps.into());
    theirs.assert_told(&played.told(0), "at the start");
    assert!(played.requests[0].contains("engram_prepare"), "it has neither the instruction block nor the tools");
    assert!(played.requests[8].contains(&id), "it could not search: {}", played.output);
    assert!(theirs.times_told(&played.told(6)) > theirs.times_told(&played.told(5)), "it was not told when it slipped");
    assert_eq!(stage.world.events().matches(&format!("run passed {}", theirs.mended())).count(), 2);
    assert_eq!(stage.world.events().matches("edit notes.txt").count(), 2, "{}", stage.world.events());
    own.assert_told(&stage.play(other, "Say hello.", &json!([])).told(0), other);
    assert_eq!(stage.engram(&["status"])["session_count"], 3);
    stage.assert_no_faults();

    assert_vouched_for(&stage, client);
    assert_import_agrees(&stage);

    fs::remove_dir_all(&stage.bin).unwrap();
    let played = stage.play(client, "Do the sum.", &json!([{"shell": "echo sum=$((40 + 2)); sleep 0.5"}]));
    assert!(played.requests[1].contains("sum=42"), "it does not work without Engram: {}", played.output);
    assert!(!played.requests[1].contains("engram-hook"), "it told its model about the missing hook");
}

/// The client may run only inside the harness, so `doctor` gets a script that repeats its answer.
fn assert_vouched_for(stage: &Stage, client: &str) {
    let version = stage.run(client, &json!({}), &["--version"]).output;
    let program = stage.bin.join(agent(client).trim_end_matches("-code"));
    support::write(&program, &format!("#!/bin/sh\ncat <<'END'\n{version}\nEND\n"));
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let report = stage.engram(&["doctor"]);
    for check in ["hooks", "MCP", "events"].map(|part| format!("{} {part}", agent(client))) {
        let finding = report["findings"].as_array().unwrap().iter().find(|finding| finding["check"] == check).unwrap();
        assert_eq!(finding["level"], "ok", "{finding}");
    }
}

fn assert_import_agrees(stage: &Stage) {
    let (live, again) = (lessons(stage), stage.engram(&["import", "--apply"]));
    assert_eq!([&again["sessions_read"], &again["events_added"], &again["skipped_rows"]], [3, 0, 0], "{again}");
    assert_eq!(stage.engram(&["continue"])["verdict"], "GREEN", "{}", stage.engram(&["continue"]));
    stage.engram(&["reset", "--scope", "."]);
    stage.engram(&["import", "--apply"]);
    assert_eq!((live.len(), lessons(stage)), (2, live));
}

macro_rules! for_each_client {
    ($($test:ident: $client:literal,)*) => {$(
        #[test]
        #[ignore = "needs the real clients"]
        fn $test() {
            learns_and_teaches($client);
        }
    )*};
}

for_each_client! {
    claude_code: "claude-code",
    codex: "codex",
    opencode_1: "opencode",
    opencode_2: "opencode2",
    cline: "cline",
    gemini: "gemini",
    copilot: "copilot",
    kilo: "kilo",
    qwen: "qwen",
    pi: "pi",
}

/// With no briefing, only the prompt can bring the lesson up.
#[test]
#[ignore = "needs the real clients"]
fn each_client_is_told_what_its_prompt_is_about() {
    let (stage, trap) = (Stage::wired(&CLIENTS), &TRAPS[0]);
    trap.teach(&stage, "claude-code");
    stage.engram(&["config", "set", "budget.start", "0"]);
    for client in CLIENTS {
        let played =
            stage.play(client, &format!("Why does `{}` say this? {}", trap.command(), trap.error()), &json!([]));
        trap.assert_told(&played.told(0), client);
    }
    stage.assert_no_faults();
}

#[test]
#[ignore = "needs the real clients"]
fn copilots_answer_is_stored_once_though_no_hook_is_given_it() {
    let stage = Stage::wired(&["copilot"]);
    for _ in 0..5 {
        stage.play("copilot", "Say hello.", &json!([{"shell": "true"}, {"text": "The totals add up."}]));
    }
    let events = stage.world.events();
    assert_eq!(events.matches("answer The totals add up.").count(), 5, "{events}");
}
