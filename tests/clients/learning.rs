//! A lesson learned in one client reaches the model of another.

use std::fs;

use serde_json::{Value, json};

use crate::stage::{CLIENTS, Stage};
use crate::support;

/// A failing test with an error and a fix of its own.
pub struct Trap {
    name: &'static str,
    wrong: &'static str,
    pub error: &'static str,
    fix: &'static str,
}

pub const TRAPS: [Trap; 5] = [
    Trap { name: "billing", wrong: "rate = 6 / 0", error: "ZeroDivisionError: division by zero", fix: "rate = 6 / 2" },
    Trap {
        name: "shipping",
        wrong: "rate = base",
        error: "NameError: name 'base' is not defined",
        fix: "rate = 1 + 2",
    },
    Trap {
        name: "invoice",
        wrong: "rate = [3][1]",
        error: "IndexError: list index out of range",
        fix: "rate = [3][0]",
    },
    Trap {
        name: "payroll",
        wrong: "rate = len(3)",
        error: "TypeError: object of type 'int' has no len()",
        fix: "rate = abs(3)",
    },
    Trap { name: "refund", wrong: "rate = {0: 3}[9]", error: "KeyError: 9", fix: "rate = {0: 3}[0]" },
];

impl Trap {
    pub fn command(&self) -> String {
        format!("python3 -B -m unittest test_{}", self.name)
    }

    pub fn plant(&self, stage: &Stage) {
        let Self { name, wrong, .. } = self;
        stage.world.file(&format!("{name}.py"), &format!("RETRIES = 1\ndef get():\n    {wrong}\n    return rate\n"));
        let test = format!("class Rates(unittest.TestCase):\n    def test_{name}(self): assert {name}.get() == 3\n");
        stage.world.file(&format!("test_{name}.py"), &format!("import unittest, {name}\n{test}"));
    }

    /// It fails, an edit does not help, another does, and it passes.
    pub fn steps(&self) -> Vec<Value> {
        let (file, run) = (format!("{}.py", self.name), json!({"shell": self.command()}));
        let edit = |old: &str, new: &str| json!({"edit": file, "old": old, "new": new});
        let (wrong_attempt, fix) =
            (edit("RETRIES = 1", "RETRIES = 5"), edit(&format!("    {}", self.wrong), &format!("    {}", self.fix)));
        vec![run.clone(), json!({"read": file}), wrong_attempt, run.clone(), fix, run]
    }

    pub fn teach(&self, stage: &Stage, client: &str) {
        self.plant(stage);
        stage.play(client, "Get the suite green.", &self.steps().into());
    }

    #[track_caller]
    pub fn assert_told(&self, told: &str, moment: &str) {
        assert!(told.contains(self.fix) && told.contains(&self.command()), "{moment}: {told:?}");
    }
}

#[test]
#[ignore = "needs the real clients"]
fn claude_code_and_codex_learn_from_each_other() {
    for (teacher, pupil) in [("claude-code", "codex"), ("codex", "claude-code")] {
        let (stage, trap) = (Stage::wired(&[teacher, pupil]), &TRAPS[0]);
        trap.teach(&stage, teacher);
        let played = stage.play(pupil, "Say hello.", &json!([]));
        trap.assert_told(&played.told(0), pupil);
        assert!(played.requests[0].contains("engram_prepare"), "{pupil} did not load the instruction block");
        stage.assert_no_faults();
    }
}

/// Each client is told the lesson of the one before it, at the prompt and again after the failure.
#[test]
#[ignore = "needs the real clients"]
fn each_of_five_clients_learns_from_another_and_outlives_engram() {
    let stage = Stage::wired(&CLIENTS);
    // Cline's CLI runs these hook files too, and must not count twice.
    stage.engram(&["setup", "cline-extension", "--apply"]);
    CLIENTS.iter().zip(&TRAPS).for_each(|(client, trap)| trap.teach(&stage, client));
    assert_eq!(stage.engram(&["status"])["session_count"], 5);
    // Five lessons compete for the briefing, so switch it off and ask for each by its cue.
    let settings = stage.world.config_file();
    support::write(&settings, &(fs::read_to_string(&settings).unwrap() + "[budget]\nstart = 0\n"));
    for (pupil, trap) in CLIENTS.iter().cycle().skip(1).zip(&TRAPS) {
        trap.plant(&stage);
        let prompt = format!("Why does test_{}.py fail with {}?", trap.name, trap.error);
        let search = json!({"mcp": "engram", "name": "engram_search", "input": {"query": trap.name}});
        let played = stage.play(pupil, &prompt, &json!([{"shell": trap.command()}, search]));
        assert!(played.requests[2].contains("test_proven"), "{pupil} could not search");
        trap.assert_told(&played.told(0), &format!("{pupil}, at the prompt"));
        let times = |request| played.told(request).matches(trap.fix).count();
        assert_eq!((times(0), times(1)), (1, 2), "{pupil}, after the failure: {}", played.told(1));
    }
    stage.assert_no_faults();

    fs::remove_dir_all(&stage.bin).unwrap();
    for client in CLIENTS {
        let played = stage.play(client, "Do the sum.", &json!([{"shell": "echo sum=$((40 + 2))"}]));
        assert!(played.requests[1].contains("sum=42"), "{client}: {}", played.output);
        assert!(!played.requests[1].contains("engram-hook"), "{client} told its model about the missing hook");
    }
}
