//! Asks through the user's own `claude` program and its login, as a bare model: no tools, hooks or history.

use std::fs::File;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::Value;

use super::completion::{ModelAnswer, ModelRequest, Usage};
use crate::config::find_program;
use crate::error::{AtPath, Error, Result};
use crate::text::{Redacted, one_line};

const QUOTED_CHARS: usize = 240;
const POLL: Duration = Duration::from_millis(20);
/// `--bare` would do most of this, but it also ignores a subscription's login.
const BARE_MODEL: [&str; 10] = [
    "--print",
    "--output-format",
    "json",
    "--tools",
    "",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    "--settings",
    r#"{"disableAllHooks":true}"#,
];

#[derive(Deserialize)]
struct Printed {
    result: String,
    is_error: bool,
    stop_reason: Option<String>,
    usage: Option<Usage>,
}

pub fn ask(question: &ModelRequest, timeout: Duration) -> Result<ModelAnswer> {
    let program = find_program("claude").ok_or_else(|| {
        Error::unavailable("there is no `claude` on PATH", "Install Claude Code, or use the anthropic provider.")
    })?;
    // An empty folder has no project's instructions, and files cannot fill up and block as pipes do.
    let folder = tempfile::tempdir().at("create a folder in", &std::env::temp_dir())?;
    let [input, output, errors] = ["input", "output", "errors"].map(|name| folder.path().join(name));
    let start = || {
        std::fs::write(&input, question.text.as_bytes())?;
        Command::new(&program)
            .args(BARE_MODEL)
            .args(["--model", question.model, "--system-prompt", question.instructions])
            // An administrator's hooks run whatever the settings say.
            .env("ENGRAM_POLICY", "off")
            .env("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1")
            .env("CLAUDE_CODE_MAX_OUTPUT_TOKENS", question.max_tokens.to_string())
            .current_dir(folder.path())
            .stdin(File::open(&input)?)
            .stdout(File::create(&output)?)
            .stderr(File::create(&errors)?)
            .spawn()
    };
    if !start().and_then(|child| ends_within(child, timeout)).at("run", &program)? {
        return Err(Error::unavailable(
            format!("`claude` did not answer within {} s", timeout.as_secs()),
            "Try again later, or raise consolidation.timeout_s.",
        ));
    }
    let said = match parse(&read(&output)) {
        Some(Printed { result, is_error: false, stop_reason, usage }) => {
            let cut_short = stop_reason.filter(|reason| reason != "end_turn");
            return Ok(ModelAnswer { text: result.into(), tokens: usage.and_then(Usage::total), cut_short });
        }
        Some(failed) => failed.result,
        None => read(&errors) + &read(&output),
    };
    Err(Error::unavailable(
        format!("`claude` gave no answer: {}", Redacted::new(&one_line(&said)).clip(QUOTED_CHARS)),
        "Check that `claude -p hello` works, and update Claude Code if it lacks an option.",
    ))
}

/// With `verbose` in the user's settings, the result is the last of a list.
fn parse(output: &str) -> Option<Printed> {
    match serde_json::from_str(output).ok()? {
        Value::Array(mut messages) => serde_json::from_value(messages.pop()?).ok(),
        result => serde_json::from_value(result).ok(),
    }
}

fn read(file: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned()
}

fn ends_within(mut child: Child, timeout: Duration) -> std::io::Result<bool> {
    let start = Instant::now();
    while child.try_wait()?.is_none() {
        if start.elapsed() > timeout {
            return child.kill().and_then(|()| child.wait()).map(|_| false);
        }
        std::thread::sleep(POLL);
    }
    Ok(true)
}
