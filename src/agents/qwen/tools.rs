//! Qwen Code's tools, as its hooks and its saved chats both report them. A command's result is a form of labelled lines.

use serde_json::Value;

use crate::agents::payload::{self, INTERRUPTED, MAX_OUTPUT_FILE_BYTES, required, text};
use crate::error::Result;
use crate::model::{AgentEvent, Intent};
use crate::shell::FileChange;
use crate::text::opens_with;

pub fn intent(tool: &str, input: &Value) -> Result<Option<Intent>> {
    let file = || required(input, "file_path");
    Ok(Some(match tool {
        "run_shell_command" | "monitor" => Intent::Run(required(input, "command")?.to_owned()),
        "read_file" => Intent::Read(file()?.to_owned()),
        "edit" => Intent::Edit(vec![payload::replacement(file()?, input, "old_string", "new_string")]),
        "write_file" => Intent::Edit(vec![FileChange::write(file()?, text(input, "content").unwrap_or_default())]),
        _ => return Ok(None),
    }))
}

/// `shown` is the text that the model got, and `failed` whether it got it as an error.
pub fn completed(tool: &str, input: &Value, shown: &str, failed: bool) -> Result<Option<AgentEvent>> {
    let Some(intent) = intent(tool, input)? else { return Ok(None) };
    let was_stopped = opens_with(shown, &["Command timed out", "Command was cancelled"]);
    Ok(match (intent, ran(shown)) {
        (intent @ Intent::Run(_), Some(result)) => Some(payload::done(intent, || result)),
        (intent @ Intent::Run(_), None) if was_stopped => {
            Some(payload::done(intent, || (String::new(), Some(INTERRUPTED))))
        }
        _ if failed => None,
        (Intent::Run(command), None) => Some(AgentEvent::Launched { command }),
        (intent, _) => Some(payload::done(intent, Default::default)),
    })
}

/// Nothing for a command that was refused or stopped, or that goes on in the background.
fn ran(shown: &str) -> Option<(String, Option<i32>)> {
    let second_line = shown.strip_prefix("Tool output was too large").and_then(|notice| notice.lines().nth(1));
    let saved = second_line.and_then(|line| payload::tail(line.split_once("saved to: ")?.1, MAX_OUTPUT_FILE_BYTES));
    let code = shown.rsplit_once("\nExit Code: ")?.1.lines().next()?;
    let form = saved.as_deref().unwrap_or(shown);
    let form =
        form.rsplit_once("\nExit Code: ").and_then(|(form, _)| form.rsplit_once("\nError: ")).map_or(form, |it| it.0);
    let output =
        form.split_once("\nDirectory: ").and_then(|(_, form)| form.split_once("\nOutput: ")).map_or(form, |it| it.1);
    Some((if output == "(empty)" { "" } else { output }.to_owned(), code.parse().ok()))
}
