//! Asks through the user's own `claude` program and its login, as a bare model: no tools, hooks, files or history.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::completion::{ModelAnswer, ModelRequest, Usage};
use super::program::Program;
use crate::error::{Error, Result};
use crate::text::mentions;

/// `--bare` would do most of this, but it also ignores a subscription's login.
const BARE_MODEL: [&str; 11] = [
    "--print", "--safe-mode", "--output-format", "json", "--tools", "", "--strict-mcp-config",
    "--disable-slash-commands", "--no-session-persistence", "--effort", "low",
];

#[derive(Deserialize)]
struct Outcome {
    #[serde(default)]
    result: String,
    is_error: bool,
    stop_reason: Option<String>,
    terminal_reason: Option<String>,
    api_error: Option<String>,
    api_error_status: Option<u16>,
    usage: Option<Usage>,
}

pub fn ask(question: &ModelRequest, timeout: Duration) -> Result<ModelAnswer> {
    let claude = Program::find("claude", "Install Claude Code, or choose another provider.", timeout)?;
    let max_tokens = question.max_tokens.to_string();
    let variables = [
        // Otherwise `@~/file` in a build's error would make it send that file, unredacted.
        ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
        ("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1"),
        ("CLAUDE_CODE_MAX_OUTPUT_TOKENS", &max_tokens),
        // It would go on for minutes with a refused key. Engram tries again later by itself.
        ("CLAUDE_CODE_MAX_RETRIES", "0"),
    ];
    // The variables are given as settings too, since the user's own settings would beat the environment.
    let env: serde_json::Map<String, Value> =
        variables.iter().map(|(name, value)| ((*name).to_owned(), json!(value))).collect();
    let settings = json!({"disableAllHooks": true, "language": "", "outputStyle": "default", "env": env});
    let printed = claude.run(question.text, |command| {
        command.args(BARE_MODEL).args(["--settings", &settings.to_string()]).envs(variables);
        command.args(["--model", question.model, "--system-prompt", question.instructions]);
    })?;
    match parse(&printed.output) {
        Some(Outcome { result, is_error: false, stop_reason, usage, .. }) => {
            let cut_short = stop_reason.filter(|reason| reason != "end_turn");
            Ok(ModelAnswer { text: result.into(), tokens: usage.and_then(Usage::total), cut_short })
        }
        Some(failed) => Err(explain(&failed, claude.gave_no_answer(&failed.result))),
        None => Err(Error::unavailable(
            claude.gave_no_answer(&(printed.errors + &printed.output)),
            "Check that `claude -p hello` works, and update Claude Code if it lacks an option.",
        )),
    }
}

/// The error is `Invalid` when only this question is at fault.
fn explain(failed: &Outcome, cause: String) -> Error {
    let is_too_long =
        failed.terminal_reason.as_deref() == Some("prompt_too_long") || mentions(&failed.result, &["output token"]);
    match (failed.api_error.as_deref(), failed.api_error_status) {
        _ if is_too_long => Error::invalid(cause, "Engram asks again with less."),
        (Some("no_credential"), _) | (_, Some(401 | 403)) => {
            Error::unavailable(cause, "Run `claude` and log in again.")
        }
        (Some("usage_limit_reached"), _) | (_, Some(402 | 429)) => {
            Error::unavailable(cause, "Your Claude quota is spent. Engram tries again later.")
        }
        _ => Error::unavailable(cause, "Check that `claude -p hello` works."),
    }
}

/// With `verbose` in the user's settings, the result is the last of a list.
fn parse(output: &str) -> Option<Outcome> {
    match serde_json::from_str(output).ok()? {
        Value::Array(mut messages) => serde_json::from_value(messages.pop()?).ok(),
        result => serde_json::from_value(result).ok(),
    }
}
