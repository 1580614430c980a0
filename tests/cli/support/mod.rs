//! A sealed world for the binaries: a throwaway home and project, a cleared environment and a fixed clock.

#[cfg(unix)]
pub mod claude;
pub mod http;
pub mod mcp;
pub mod session;
mod terminal;

use std::cell::Cell;
use std::fmt;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const ENGRAM: &str = env!("CARGO_BIN_EXE_engram");
pub const HOOK: &str = env!("CARGO_BIN_EXE_engram-hook");
/// 2026-03-01T09:00:00Z
pub const START: i64 = 1_772_355_600;

pub struct World {
    _dir: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
    seconds: Cell<i64>,
}

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl World {
    pub fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        let world =
            Self { _dir: dir, home: root.join("home"), project: root.join("project"), root, seconds: Cell::new(START) };
        for dir in [&world.home, &world.project, &world.root.join("tmp")] {
            fs::create_dir(dir).unwrap();
        }
        world.git(&world.project, "init -q -b main");
        // Speed is for the benchmarks; a busy machine must not fail a test.
        write(&world.config_file(), "[hook]\ndeadline_ms = 60000\n");
        world
    }

    pub fn config_file(&self) -> PathBuf {
        self.home.join(".config/engram/config.toml")
    }

    pub fn store(&self) -> PathBuf {
        self.home.join(".local/share/engram/engram.sqlite3")
    }

    /// Every fault record: beside a store, or in the temporary folder where that could not be written.
    pub fn faults(&self) -> String {
        let folders = [self.store().with_file_name(""), self.project.join(".engram"), self.root.join("tmp")];
        let files = folders.iter().flat_map(fs::read_dir).flatten().map(|entry| entry.unwrap().path());
        let logs = files.filter(|path| path.to_string_lossy().contains("faults"));
        logs.filter_map(|path| fs::read_to_string(path).ok()).collect()
    }

    pub fn sql(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.store()).unwrap()
    }

    pub fn seconds(&self) -> i64 {
        self.seconds.get()
    }

    pub fn wait_days(&self, days: i64) {
        self.wait_seconds(days * 86_400);
    }

    pub fn wait_seconds(&self, seconds: i64) {
        self.seconds.set(self.seconds.get() + seconds);
    }

    /// Each command starts a second after the one before.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        self.seconds.set(self.seconds.get() + 1);
        let now = chrono::DateTime::from_timestamp(self.seconds.get(), 0).unwrap().to_rfc3339();
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.project).env("HOME", &self.home).env("TMPDIR", self.root.join("tmp"));
        command.env("PATH", "/usr/local/bin:/usr/bin:/bin").env("ENGRAM_NOW", now).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn engram(&self, arguments: &[&str]) -> Output {
        run(self.command(ENGRAM).args(arguments), b"")
    }

    /// The result of a command that must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.engram(arguments).json()
    }

    pub fn hook(&self, agent: &str, payload: &Value) -> Output {
        let event = payload["hook_event_name"].as_str().unwrap();
        run(self.command(HOOK).args([event, "--agent", agent]), payload.to_string().as_bytes())
    }

    #[track_caller]
    pub fn git(&self, dir: &Path, arguments: &str) -> String {
        let mut git = self.command("git");
        git.current_dir(dir)
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(arguments.split(' '));
        let output = run(&mut git, b"");
        assert_eq!(output.code, 0, "git {arguments}: {}", output.stderr);
        output.stdout
    }

    /// One line for each stored event, with the errors read from it.
    pub fn events(&self) -> String {
        let sql = self.sql();
        let mut query = sql.prepare("SELECT kind, body FROM events ORDER BY seq").unwrap();
        let line = |(kind, body): (String, String)| {
            let body: Value = serde_json::from_str(&body).unwrap();
            let own = ["/verdict/outcome", "/command", "/path", "/text"]
                .into_iter()
                .filter_map(|field| body[&kind].pointer(field)?.as_str());
            let errors = body["run"]["verdict"]["signatures"]
                .as_array()
                .into_iter()
                .flatten()
                .flat_map(|error| ["=>", error["line"].as_str().unwrap()]);
            [kind.as_str()]
                .into_iter()
                .chain(own)
                .chain(errors)
                .collect::<Vec<_>>()
                .join(" ")
                .trim_end()
                .replace('\n', "\\n")
                + "\n"
        };
        query.query_map([], |row| Ok((row.get(0)?, row.get(1)?))).unwrap().map(|row| line(row.unwrap())).collect()
    }

    pub fn lessons(&self) -> Vec<Value> {
        self.json(&["lessons"])["lessons"].as_array().unwrap().clone()
    }

    /// The only lesson.
    #[track_caller]
    pub fn lesson(&self) -> Value {
        let mut lessons = self.lessons();
        assert_eq!(lessons.len(), 1, "{lessons:#?}");
        lessons.remove(0)
    }

    /// Every byte of every file that Engram keeps, in lower case.
    pub fn stored_bytes(&self) -> String {
        fn read(path: &Path) -> Vec<u8> {
            fs::read_dir(path).map_or_else(
                |_| fs::read(path).unwrap(),
                |entries| entries.flat_map(|entry| read(&entry.unwrap().path())).collect(),
            )
        }
        String::from_utf8_lossy(&read(self.store().parent().unwrap())).to_lowercase()
    }

    /// Runs a program where the store's folder cannot be written, as in an agent's sandbox.
    #[cfg(target_os = "linux")]
    pub fn read_only(&self, program: &str) -> Command {
        let mut command = self.command("unshare");
        let mount = r#"mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && exec "$@""#;
        command
            .args(["--map-root-user", "--mount", "sh", "-c", mount])
            .arg(self.store().parent().unwrap())
            .arg(program);
        command
    }

    /// Writes a file of the project.
    pub fn file(&self, path: &str, content: &str) {
        write(&self.project.join(path), content);
    }

    /// Text without what differs from run to run: folders and ids.
    pub fn steady(&self, text: impl fmt::Display) -> String {
        let ids = regex::Regex::new(r"(?-u:\b)(mem|les|ses|wrk|trc)_[0-9A-Z]{6,26}(?-u:\b)").unwrap();
        let text = text.to_string().replace(self.root.to_str().unwrap(), "[ROOT]");
        ids.replace_all(&text, "${1}_[ID]").into_owned()
    }
}

pub fn write(path: &Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub fn run(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A program may exit without reading all of it.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Output { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// Fails with the whole text unless it holds every one of the parts.
#[track_caller]
pub fn assert_says(text: impl fmt::Display, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

impl Output {
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.code, 0, "{self}");
        serde_json::from_str(&self.stdout).unwrap()
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "[stderr]\n{}", self.stderr)?;
        }
        if self.code != 0 {
            writeln!(f, "[exit {}]", self.code)?;
        }
        Ok(())
    }
}
