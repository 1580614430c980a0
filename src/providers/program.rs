//! Runs a local program that stands for a model: a question on its standard input, and its answer on its output.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::config::find_program;
use crate::error::{AtPath, Error, Result};
use crate::text::{Redacted, one_line};

const POLL: Duration = Duration::from_millis(5);
const QUOTED_CHARS: usize = 240;
const MAX_OUTPUT_BYTES: u64 = 8 << 20;

/// A program with an empty folder to run in, so that it finds no project's files or instructions.
pub struct Program {
    name: String,
    path: PathBuf,
    folder: TempDir,
    timeout: Duration,
}

pub struct Printed {
    pub has_succeeded: bool,
    pub output: String,
    pub errors: String,
}

impl Program {
    /// `name` is an absolute path, or is looked up on `PATH`.
    pub fn find(name: &str, if_absent: &str, timeout: Duration) -> Result<Self> {
        let path = Some(PathBuf::from(name))
            .filter(|path| path.is_absolute() && path.is_file())
            .or_else(|| find_program(name));
        let path = path.ok_or_else(|| Error::unavailable(format!("there is no `{name}` on PATH"), if_absent))?;
        let folder = tempfile::tempdir().at("create a folder in", &std::env::temp_dir())?;
        std::fs::create_dir(folder.path().join("work")).at("create a folder in", folder.path())?;
        Ok(Self { name: name.to_owned(), path, folder, timeout })
    }

    /// A private place beside the folder that it runs in.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file there.
    pub fn scratch_file(&self, name: &str, text: &str) -> Result<PathBuf> {
        let file = self.scratch(name);
        std::fs::write(&file, text).at("write", &file).map(|()| file)
    }

    /// Its streams are files, which cannot fill up and block as pipes do.
    pub fn run(&self, input: &str, prepare: impl FnOnce(&mut Command)) -> Result<Printed> {
        let (input, output, errors) =
            (self.scratch_file("input", input)?, self.scratch("output"), self.scratch("errors"));
        let mut command = Command::new(&self.path);
        // If it starts Engram's hooks all the same, they must not record the call.
        command.env("ENGRAM_POLICY", "off").current_dir(self.scratch("work"));
        prepare(&mut command);
        let mut start =
            || command.stdin(File::open(&input)?).stdout(File::create(&output)?).stderr(File::create(&errors)?).spawn();
        let Some(has_succeeded) = start().and_then(|child| wait(child, self.timeout)).at("run", &self.path)? else {
            let cause = format!("`{}` did not answer within {} s", self.name, self.timeout.as_secs());
            return Err(Error::unavailable(cause, "Try again later, or raise the setting timeout_s."));
        };
        Ok(Printed { has_succeeded, output: read(&output), errors: read(&errors) })
    }

    /// What it said in place of an answer, as the cause of an error.
    pub fn gave_no_answer(&self, said: &str) -> String {
        match Redacted::new(&one_line(said)).clip(QUOTED_CHARS) {
            said if said.is_empty() => format!("`{}` printed nothing", self.name),
            said => format!("`{}` gave no answer: {said}", self.name),
        }
    }
}

fn read(file: &Path) -> String {
    use std::io::Read;
    let mut bytes = Vec::new();
    let _ = File::open(file).and_then(|file| file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes));
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}

/// Whether it succeeded, or nothing if it had to be killed.
fn wait(mut child: Child, timeout: Duration) -> std::io::Result<Option<bool>> {
    let start = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status.success()));
        }
        if start.elapsed() > timeout {
            return child.kill().and_then(|()| child.wait()).map(|_| None);
        }
        std::thread::sleep(POLL);
    }
}
