//! Runs Engram's configured commands as an agent would, but against a scratch store.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::inspect::Launch;
use crate::agents::wiring::{HOME, TIMEOUT};
use crate::error::{AtPath, Result};
use crate::store::faults;
use crate::{config, repo};

/// The error says what went wrong. It can hold paths.
pub type Probed<T> = std::result::Result<T, String>;

const PATIENCE: Duration = Duration::from_secs(TIMEOUT);

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Self> {
        let folder = tempfile::tempdir().at("create a folder in", &std::env::temp_dir())?;
        repo::mark_as_root(folder.path())?;
        Ok(Self(folder))
    }

    pub fn store(&self) -> PathBuf {
        self.0.path().join("engram.sqlite3")
    }

    /// A hook exits 0 whatever happens, so only its trace tells what went wrong.
    pub fn no_fault(&self) -> Probed<()> {
        let first = faults::all(&self.store()).into_iter().next();
        first.map_or(Ok(()), |fault| Err(format!("{}: {}. {}", fault.hook, fault.cause, fault.next_step)))
    }

    fn command(&self, launch: &Launch) -> Probed<Command> {
        // The shell line's guard would hide this.
        let program = match launch.program.strip_prefix(HOME) {
            Some(below) => config::home().unwrap_or_default().join(below),
            None => PathBuf::from(&launch.program),
        };
        if !program.is_file() && config::find_program(&launch.program).is_none() {
            return Err(format!("{} does not exist", launch.program));
        }
        let (program, arguments) = launch.words.split_first().ok_or("the command is empty")?;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(self.0.path())
            .env("ENGRAM_DB", self.store())
            .env("ENGRAM_POLICY", "assist");
        Ok(command)
    }

    /// Gives what the hook printed.
    pub fn hook(&self, launch: &Launch, payload: &Value) -> Probed<String> {
        let mut command = self.command(launch)?;
        let [input, output, errors] = ["input", "output", "errors"].map(|name| self.0.path().join(name));
        let mut run = || {
            fs::write(&input, payload.to_string())?;
            command.stdin(File::open(&input)?).stdout(File::create(&output)?).stderr(File::create(&errors)?);
            let mut child = Running(command.spawn()?);
            let started = Instant::now();
            while child.0.try_wait()?.is_none() && started.elapsed() < PATIENCE {
                std::thread::sleep(Duration::from_millis(2));
            }
            std::io::Result::Ok((child.0.try_wait()?, fs::read_to_string(&output)?, fs::read_to_string(&errors)?))
        };
        match run().map_err(|error| format!("cannot run {}: {error}", command_name(launch)))? {
            (None, ..) => Err(format!("it did not end within {TIMEOUT} s")),
            // Stats go to stderr only along with a packet.
            (Some(status), output, errors) if status.success() && (errors.is_empty() || !output.is_empty()) => {
                Ok(output)
            }
            (Some(status), _, errors) => Err(format!("{status}: {}", errors.trim())),
        }
    }

    /// What an agent's program prints for `--version`.
    pub fn version(&self, program: &Path) -> Probed<String> {
        let words = vec![program.to_string_lossy().into_owned(), "--version".to_owned()];
        self.hook(&Launch::direct(words).ok_or("the command is empty")?, &Value::Null)
    }

    /// Shakes hands with an MCP server, and gives the number of its tools.
    pub fn server(&self, launch: &Launch) -> Probed<usize> {
        let started = self.command(launch)?.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child = Running(started.map_err(|error| format!("cannot run {}: {error}", command_name(launch)))?);
        let (mut input, output) = child.0.stdin.take().zip(child.0.stdout.take()).ok_or("it has no pipes")?;
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(std::io::Result::ok).try_for_each(|line| sender.send(line))
        });
        let mut send = |message: Value| writeln!(input, "{message}").map_err(|_| "it stopped reading".to_owned());
        let receive = || {
            let line = lines.recv_timeout(PATIENCE).map_err(|_| "it gave no answer".to_owned())?;
            let result = serde_json::from_str::<Value>(&line).ok().and_then(|answer| answer.get("result").cloned());
            result.ok_or_else(|| format!("it answered {}", crate::text::clip(&line, 200)))
        };
        let client = json!({"name": "engram-doctor", "version": env!("CARGO_PKG_VERSION")});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        send(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}))?;
        receive()?;
        send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        send(json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}))?;
        receive()?["tools"]
            .as_array()
            .map(Vec::len)
            .filter(|count| *count > 0)
            .ok_or_else(|| "it lists no tools".into())
    }

    /// Teaches the hook a lesson in one session, and expects it back in the next.
    pub fn round_trip(&self, hook: &[String]) -> Probed<()> {
        const FIX: &str = "npm install left-pad";
        let send = |event: &str, payload: Value| {
            let words: Vec<String> =
                hook.iter().cloned().chain([event, "--agent", "generic"].map(str::to_owned)).collect();
            self.hook(&Launch { program: hook.first().cloned().unwrap_or_default(), words }, &payload)
        };
        let run = |session: &str, command: &str, exit: i32, output: &str| {
            send("after-tool", json!({"session_id": session, "command": command, "exit_code": exit, "output": output}))
        };
        let fail = |session| run(session, "npm test", 1, "Error: Cannot find module 'left-pad'");
        fail("first")?;
        run("first", FIX, 0, "added 1 package")?;
        run("first", "npm test", 0, "1 passing")?;
        if fail("second")?.contains(FIX) {
            return Ok(());
        }
        self.no_fault().and(Err("the second session was not told the fix".to_owned()))
    }
}

fn command_name(launch: &Launch) -> &str {
    launch.words.first().unwrap_or(&launch.program)
}

/// A child that does not outlive its check.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
