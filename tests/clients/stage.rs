//! A sealed home with Engram installed, in which real clients play a script. `harness/run.py` describes the steps.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{self, ENGRAM, World};

pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
pub const CLIENTS: [&str; 10] =
    ["claude-code", "codex", "opencode", "opencode2", "cline", "gemini", "copilot", "kilo", "qwen", "pi"];

/// Both versions of OpenCode are one agent to Engram.
pub fn agent(client: &str) -> &str {
    client.trim_end_matches('2')
}

pub struct Stage {
    pub world: World,
    /// Holds links to Engram's programs, and is on the clients' `PATH`. Its name needs quoting.
    pub bin: PathBuf,
    runs: Cell<u32>,
}

pub struct Played {
    /// Each request to the model as JSON text. The one at index `n + 1` holds the result of step `n`.
    pub requests: Vec<String>,
    /// The requests that the client made when Engram asked it to reflect.
    pub reflections: Vec<String>,
    /// What the client printed.
    pub output: String,
}

impl Stage {
    pub fn new() -> Self {
        let world = World::new();
        let bin = world.home.join("Dev's tools");
        fs::create_dir(&bin).unwrap();
        for name in ["engram", "engram-hook", "engram-mcp"] {
            std::os::unix::fs::symlink(Path::new(ENGRAM).with_file_name(name), bin.join(name)).unwrap();
        }
        Self { world, bin, runs: Cell::new(0) }
    }

    pub fn wired(clients: &[&str]) -> Self {
        let stage = Self::new();
        for client in clients {
            stage.engram(&["setup", agent(client), "--apply"]);
        }
        stage
    }

    /// Runs the installed `engram` on the real clock, as the clients' hooks do.
    #[track_caller]
    pub fn engram(&self, arguments: &[&str]) -> Value {
        let mut engram = self.world.command(self.bin.join("engram"));
        support::run(
            engram
                .env_remove("ENGRAM_NOW")
                .env("PATH", format!("{}:/usr/bin:/bin", self.bin.display()))
                .args(arguments),
            b"",
        )
        .json()
    }

    /// Sends the hook a prompt as an interactive Claude Code would.
    pub fn typed(&self, prompt: &str) {
        let payload = json!({"session_id": "typed", "cwd": self.world.project, "prompt": prompt});
        let mut hook = self.world.command(self.bin.join("engram-hook"));
        hook.env_remove("ENGRAM_NOW").args(["UserPromptSubmit", "--agent", "claude-code"]);
        support::run(&mut hook, payload.to_string().as_bytes());
    }

    /// One session, which must succeed and use every step.
    #[track_caller]
    pub fn play(&self, client: &str, prompt: &str, steps: &Value) -> Played {
        let unapproved: &[&str] = if client == "codex" { &["--dangerously-bypass-hook-trust"] } else { &[] };
        self.run(client, &json!({"prompt": prompt, "steps": steps}), unapproved)
    }

    /// `arguments` go to the client. A script without a prompt runs it with those alone.
    #[track_caller]
    pub fn run(&self, client: &str, script: &Value, arguments: &[&str]) -> Played {
        let installed = std::env::var_os("ENGRAM_TEST_CLIENTS").expect("run this through scripts/test-clients.sh");
        let out = self.world.root.join(format!("run-{}", self.runs.replace(self.runs.get() + 1)));
        let mut harness = Command::new("python3");
        harness.arg("-B").arg(Path::new(REPOSITORY).join("tests/clients/harness/run.py"));
        harness.args(["--client", client, "--installed"]).arg(installed).arg("--out").arg(&out);
        harness.arg("--home").arg(&self.world.home).arg("--project").arg(&self.world.project);
        let ran =
            support::run(harness.arg("--path").arg(&self.bin).arg("--").args(arguments), script.to_string().as_bytes());
        let read = |name| fs::read_to_string(out.join(name)).unwrap_or_default();
        assert_eq!(ran.code, 0, "{client}: {ran}\n{}", read("output.txt"));
        let lines = |name| read(name).lines().map(str::to_owned).collect();
        Played {
            requests: lines("requests.jsonl"),
            reflections: lines("reflections.jsonl"),
            output: read("output.txt"),
        }
    }

    #[track_caller]
    pub fn assert_no_faults(&self) {
        assert_eq!(self.engram(&["status"])["faults"], json!([]));
    }
}

impl Played {
    /// Engram's packets in one request, joined.
    pub fn told(&self, request: usize) -> String {
        let packets = self.requests[request].split("== Engram memory").skip(1);
        packets.filter_map(|rest| Some(rest.split_once("== end Engram")?.0)).collect()
    }
}
