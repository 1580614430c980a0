//! Claude Code's tool events. It reports no exit code as a number, and background results come as prompts.

use serde_json::Value;

use super::prompt::{is_headless_hook, is_relayed, typed};
use super::{background, refusal, schedule};
use crate::agents::Decoded;
use crate::agents::claude_style::Payload;
use crate::agents::payload::{self, INTERRUPTED, MAX_OUTPUT_FILE_BYTES, required, text};
use crate::error::Result;
use crate::model::{AgentEvent, Fact, Intent};
use crate::shell::{FileChange, Verdict, patch};
use crate::text::mentions;

pub fn decode(named: &str, input: &str) -> Result<Decoded> {
    let mut payload: Payload = payload::parse(input)?;
    payload.prompt = payload.prompt.as_deref().map(typed);
    let event = payload.event(named)?;
    let mut facts = match (event.as_str(), &payload.prompt) {
        ("PostToolUse", _) if matches!(payload.tool()?, "CronCreate" | "ScheduleWakeup") => {
            schedule::requested(&payload)
        }
        ("PreToolUse", _) => payload.tool_fact(intent(payload.tool()?, &payload.tool_input)?.map(AgentEvent::Intends)),
        ("PostToolUse", _) => payload.tool_fact(success(payload.tool()?, &payload.tool_input, &payload.tool_response)?),
        ("PostToolUseFailure", _) => {
            let (error, is_interrupt) = (payload.error.as_deref(), payload.is_interrupt == Some(true));
            payload.tool_fact(failure(payload.tool()?, &payload.tool_input, error, is_interrupt)?)
        }
        ("UserPromptSubmit", Some(prompt)) if background::is_notice(prompt) => background::results(prompt),
        ("UserPromptSubmit", Some(prompt)) if refusal::is_interrupt(prompt) => {
            vec![Fact::new(None, AgentEvent::Interrupted { refused: None })]
        }
        ("UserPromptSubmit", Some(prompt)) => {
            let is_typed = matches!(payload.source.as_deref(), None | Some("user" | "sdk"));
            let by_user = is_typed && !is_relayed(prompt) && !schedule::is_saved(payload.cwd.as_deref(), prompt);
            let refused = payload.transcript_path.as_deref().filter(|_| by_user).and_then(refusal::before_prompt);
            refused.into_iter().chain([payload.prompt_fact(by_user)?]).collect()
        }
        ("Stop", _) => {
            let refusals = payload.transcript_path.as_deref().map(refusal::in_last_turn).unwrap_or_default();
            [refusals, schedule::pending(&payload), payload.lifecycle_facts(&event)?].concat()
        }
        (event, _) => payload.lifecycle_facts(event)?,
    };
    for fact in &mut facts {
        if let AgentEvent::Prompted { by_user, .. } = &mut fact.what {
            *by_user &= !is_headless_hook();
        }
    }
    Ok(payload.decoded(event, facts))
}

fn intent(tool: &str, input: &Value) -> Result<Option<Intent>> {
    let replacement = |file: &str, edit: &Value| payload::replacement(file, edit, "old_string", "new_string");
    Ok(Some(match tool {
        "Bash" | "PowerShell" => Intent::Run(required(input, "command")?.to_owned()),
        // It can also watch a socket.
        "Monitor" if input["command"].is_string() => Intent::Run(required(input, "command")?.to_owned()),
        "Read" => Intent::Read(required(input, "file_path")?.to_owned()),
        "Edit" => Intent::Edit(vec![replacement(required(input, "file_path")?, input)]),
        "MultiEdit" => {
            let file = required(input, "file_path")?;
            Intent::Edit(input["edits"].as_array().into_iter().flatten().map(|edit| replacement(file, edit)).collect())
        }
        "Write" => Intent::Edit(vec![FileChange::write(
            required(input, "file_path")?,
            text(input, "content").unwrap_or_default(),
        )]),
        "NotebookEdit" => Intent::Edit(vec![FileChange::unseen(required(input, "notebook_path")?)]),
        _ => return Ok(None),
    }))
}

/// All that `success` reads of a response.
pub const RESPONSE_FIELDS: &[&str] = &[
    "stdout", "stderr", "interrupted", "returnCodeInterpretation", "persistedOutputPath", "backgroundTaskId",
    "timedOutAfterMs", "structuredPatch",
];

pub fn success(tool: &str, input: &Value, response: &Value) -> Result<Option<AgentEvent>> {
    Ok(intent(tool, input)?.map(|intent| match intent {
        Intent::Read(path) => AgentEvent::Read { path },
        Intent::Edit(asked) => {
            AgentEvent::Edited(asked.first().and_then(|change| applied(&change.path, response)).unwrap_or(asked))
        }
        // The client moved it to the background because it did not end in time.
        Intent::Run(command) if response.get("timedOutAfterMs").is_some() => AgentEvent::Ran {
            command,
            output: String::new(),
            exit: Some(Verdict::TIMED_OUT),
            began: None,
            description: description(input),
        },
        Intent::Run(command) if tool == "Monitor" || response.get("backgroundTaskId").is_some() => {
            AgentEvent::Launched { command }
        }
        Intent::Run(command) => {
            // `stdout` stops at 30,000 characters, and a hidden failure is usually at the end.
            let whole =
                text(response, "persistedOutputPath").and_then(|path| payload::tail(path, MAX_OUTPUT_FILE_BYTES));
            let streams = || {
                [response.as_str(), text(response, "stdout"), text(response, "stderr")]
                    .into_iter()
                    .flatten()
                    .filter(|text| !text.is_empty())
                    .collect::<Vec<_>>()
                    .join("\n")
            };
            let exit = if response["interrupted"] == true {
                INTERRUPTED
            } else {
                i32::from(text(response, "returnCodeInterpretation").is_some())
            };
            AgentEvent::Ran {
                command,
                output: whole.unwrap_or_else(streams),
                exit: Some(exit),
                began: None,
                description: description(input),
            }
        }
    }))
}

fn description(input: &Value) -> Option<String> {
    text(input, "description").map(str::to_owned)
}

/// The client's own diff, which has line numbers and shows what a whole-file write changed.
fn applied(file: &str, response: &Value) -> Option<Vec<FileChange>> {
    let hunks = response["structuredPatch"].as_array().filter(|hunks| !hunks.is_empty())?;
    let mut diff = format!("*** Update File: {file}\n");
    for hunk in hunks {
        diff.push_str(&format!("@@ -{}\n", hunk["oldStart"]));
        diff.extend(hunk["lines"].as_array()?.iter().filter_map(Value::as_str).flat_map(|line| [line, "\n"]));
    }
    Some(patch::changes(&diff))
}

pub fn failure(tool: &str, input: &Value, error: Option<&str>, is_interrupt: bool) -> Result<Option<AgentEvent>> {
    let Some(Intent::Run(command)) = intent(tool, input)? else { return Ok(None) };
    let error = error.ok_or_else(|| payload::malformed("`error` is missing"))?;
    let (first_line, rest) = error.split_once('\n').unwrap_or((error, ""));
    let (exit, output) = match first_line.strip_prefix("Exit code ").and_then(|code| code.trim().parse().ok()) {
        _ if is_interrupt => (INTERRUPTED, ""),
        Some(code) => (code, rest),
        None if first_line.contains("timed out") => (Verdict::TIMED_OUT, ""),
        None if mentions(
            first_line,
            &["interrupted", "was rejected", "was denied", "has been denied", "doesn't want"],
        ) =>
        {
            (INTERRUPTED, "")
        }
        None => (1, error),
    };
    Ok(Some(AgentEvent::Ran {
        command,
        output: output.to_owned(),
        exit: Some(exit),
        began: None,
        description: description(input),
    }))
}
