//! A lesson learned in one client reaches the model of another.

use std::fs;

use serde_json::json;

use crate::stage::{CLIENTS, Stage};
use crate::support;

/// A failing test with a name, an error and a fix of its own.
struct Trap {
    name: &'static str,
}

impl Trap {
    fn command(&self) -> String {
        format!("python3 -B -m unittest test_{}", self.name)
    }

    fn fix(&self) -> String {
        format!("{}_rate = 3", self.name)
    }

    fn plant(&self, stage: &Stage) {
        let name = self.name;
        stage.world.file(&format!("{name}.py"), "RETRIES = 1\nrate = 3\n");
        let test = format!("    def test_rate(self):\n        self.assertEqual({name}.{name}_rate, 3)\n");
        let header = format!("import unittest\nimport {name}\nclass Rates(unittest.TestCase):\n");
        stage.world.file(&format!("test_{name}.py"), &(header + &test));
    }

    /// It fails, an edit does not help, another does, and it passes.
    fn teach(&self, stage: &Stage, client: &str) {
        self.plant(stage);
        let (file, run) = (format!("{}.py", self.name), json!({"shell": self.command()}));
        let steps = json!([
            run,
            {"read": file},
            {"edit": file, "old": "RETRIES = 1", "new": "RETRIES = 5"},
            run,
            {"edit": file, "old": "rate = 3", "new": self.fix()},
            run,
            {"text": "The constant had the wrong name."},
        ]);
        stage.play(client, "Get the suite green.", &steps);
    }

    #[track_caller]
    fn assert_told(&self, told: &str, moment: &str) {
        assert!(told.contains(&self.fix()) && told.contains(&self.command()), "{moment}: {told:?}");
    }
}

#[test]
#[ignore = "needs the real clients"]
fn claude_code_and_codex_learn_from_each_other() {
    for (teacher, pupil) in [("claude-code", "codex"), ("codex", "claude-code")] {
        let (stage, trap) = (Stage::wired(&[teacher, pupil]), Trap { name: "billing" });
        trap.teach(&stage, teacher);
        let played = stage.play(pupil, "Say hello.", &json!([]));
        trap.assert_told(&played.told(0), pupil);
        assert!(played.requests[0].contains("engram_prepare"), "{pupil} did not load the instruction block");
        stage.assert_no_faults();
    }
}

/// Each client is told the lesson of the one before it, at each of the three moments.
#[test]
#[ignore = "needs the real clients"]
fn each_of_five_clients_learns_from_another_and_outlives_engram() {
    let stage = Stage::wired(&CLIENTS);
    let traps = ["billing", "shipping", "invoice", "payroll", "refund"].map(|name| Trap { name });
    CLIENTS.iter().zip(&traps).for_each(|(client, trap)| trap.teach(&stage, client));
    assert_eq!(stage.engram(&["status"])["session_count"], 5);
    // Five lessons compete for the briefing, so switch it off and ask for each by its cue.
    let settings = stage.world.config_file();
    support::write(&settings, &(fs::read_to_string(&settings).unwrap() + "[budget]\nstart = 0\n"));
    for (pupil, trap) in CLIENTS.iter().cycle().skip(1).zip(&traps) {
        trap.plant(&stage);
        let prompt = format!("Why does test_{0}.py fail with: module '{0}' has no attribute '{0}_rate'?", trap.name);
        let played = stage.play(pupil, &prompt, &json!([{"shell": trap.command()}]));
        trap.assert_told(&played.told(0), &format!("{pupil}, at the prompt"));
        let times = |request| played.told(request).matches(&trap.fix()).count();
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
