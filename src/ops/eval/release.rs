//! `release check`: one gate over a checkout's tests, benchmarks, stress gate and packages.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::{AtPath, Error, Result};
use crate::model::named_enum;
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Operation, Spec};

/// Below the checkout.
const LOGS: &str = "target/release-check";
const SMOKE: &str = "scripts/smoke.py";

named_enum! {
    pub enum Gate {
        Build,
        Tests,
        Smoke,
        Doctor,
        Mcp,
        Benchmarks,
        Stress,
        Packages,
    }
}

/// In the order that they run. The scripts work in throwaway homes, with the programs that `Build` makes.
const STEPS: &[(Gate, &str)] = &[
    (Gate::Build, "cargo build --release --locked"),
    (Gate::Tests, "cargo test --locked"),
    (Gate::Smoke, "scripts/smoke.py journey"),
    (Gate::Doctor, "scripts/smoke.py doctor"),
    (Gate::Mcp, "scripts/smoke.py handshake"),
    (Gate::Benchmarks, "scripts/bench_hooks.py"),
    (Gate::Benchmarks, "scripts/bench_import.py"),
    (Gate::Benchmarks, "scripts/bench_serve.py"),
    (Gate::Stress, "scripts/stress.py"),
    (Gate::Packages, "scripts/test-packages.sh"),
];

#[derive(Deserialize, JsonSchema)]
pub struct ReleaseCheck {
    /// Leave out a gate; the result then says that it is not complete
    #[serde(default)]
    skip: Vec<Gate>,
    /// A folder to write results.json to
    output: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Checked {
    /// Whether every step that ran passed.
    ok: bool,
    /// Whether no gate was skipped.
    complete: bool,
    steps: Vec<GateResult>,
}

#[derive(Serialize, JsonSchema)]
struct GateResult {
    gate: Gate,
    command: &'static str,
    ok: bool,
    seconds: u64,
    /// The last line that it printed.
    summary: String,
    /// The file with all that it printed.
    log: String,
}

impl Operation for ReleaseCheck {
    const SPEC: Spec = Spec::new(Group::Measure, "release check", "Run every release gate, in a checkout of Engram")
        .example("--skip stress --output results");
    type Output = Checked;

    fn run(self, app: &App) -> Result<Checked> {
        let root = &app.repo.root;
        if !root.join(SMOKE).is_file() || !root.join("src/bin/engram-hook.rs").is_file() {
            let cause = format!("{} is not a checkout of Engram", root.display());
            return Err(Error::invalid(cause, "Run this in a clone of Engram's own repository."));
        }
        std::fs::create_dir_all(root.join(LOGS)).at("create", &root.join(LOGS))?;
        let mut steps: Vec<GateResult> = Vec::new();
        for (nth, (gate, command)) in STEPS.iter().enumerate().filter(|(_, (gate, _))| !self.skip.contains(gate)) {
            eprintln!("{gate}: {command}");
            steps.push(run_step(root, *gate, command, format!("{LOGS}/{nth}-{gate}.log"))?);
            // The other gates would judge the programs of some earlier build.
            if steps.iter().any(|step| step.gate == Gate::Build && !step.ok) {
                break;
            }
        }
        let checked = Checked { ok: steps.iter().all(|step| step.ok), complete: steps.len() == STEPS.len(), steps };
        super::save_results(app, self.output.as_deref(), &checked).map(|()| checked)
    }
}

fn run_step(root: &Path, gate: Gate, command: &'static str, log: String) -> Result<GateResult> {
    let (path, began) = (root.join(&log), Instant::now());
    let file = std::fs::File::create(&path).at("create", &path)?;
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("exec {command} 2>&1")]).current_dir(root).stdin(Stdio::null()).stdout(file);
    let ok = shell.status().at("run", Path::new("sh"))?.success();
    let printed = String::from_utf8_lossy(&std::fs::read(&path).at("read", &path)?).into_owned();
    let summary = printed.trim().lines().next_back().unwrap_or_default().trim().to_owned();
    Ok(GateResult { gate, command, ok, seconds: began.elapsed().as_secs(), summary, log })
}

impl Show for Checked {
    fn show(&self, _: Timestamp) -> View {
        let rows = self.steps.iter().map(|step| {
            let result = if step.ok { "ok".to_owned() } else { format!("FAILED, see {}", step.log) };
            row![step.gate, step.command, result, step.seconds, step.summary]
        });
        View::default().table(&["Gate", "Command", "Result", "Seconds", "Last line"], rows).text(
            match (self.ok, self.complete) {
                (true, true) => "Ready for release.",
                (true, false) => "What ran passed, but some gates were skipped.",
                (false, _) => "Not ready for release.",
            },
        )
    }

    fn is_success(&self) -> bool {
        self.ok
    }
}
