//! OpenCode's tools, as its plugin hooks and its database both report them. A failed command counts as completed.

use serde_json::Value;

use crate::agents::history::files::prose;
use crate::agents::payload::{self, INTERRUPTED, MAX_OUTPUT_FILE_BYTES, required, text};
use crate::error::Result;
use crate::model::{AgentEvent, Fact, Intent};
use crate::shell::{FileChange, patch};

pub fn intent(tool: &str, arguments: &Value) -> Result<Option<Intent>> {
    let file = || text(arguments, "path").map_or_else(|| required(arguments, "filePath"), Ok);
    Ok(Some(match tool {
        "bash" | "shell" => Intent::Run(required(arguments, "command")?.to_owned()),
        "read" => Intent::Read(file()?.to_owned()),
        "edit" => Intent::Edit(vec![payload::replacement(file()?, arguments, "oldString", "newString")]),
        "write" => Intent::Edit(vec![FileChange::write(file()?, text(arguments, "content").unwrap_or_default())]),
        "apply_patch" | "patch" => Intent::Edit(patch::changes(required(arguments, "patchText")?)),
        _ => return Ok(None),
    }))
}

/// `result` is like the `state` of a completed tool part: `metadata`, with `output` in version 1 and `content` in 2.
pub fn completed(key: Option<&str>, tool: &str, arguments: &Value, result: &Value) -> Result<Option<Fact>> {
    let metadata = &result["metadata"];
    let ran = || {
        let shown = text(result, "output").map_or_else(|| prose(&result["content"][0]), str::to_owned);
        (whole(&shown, metadata), exit_code(metadata))
    };
    Ok(intent(tool, arguments)?.map(|intent| match intent {
        Intent::Run(command) if metadata["status"] == "running" => {
            Fact::new(text(metadata, "shellID"), AgentEvent::Launched { command })
        }
        intent => Fact::new(key, payload::done(intent, ran)),
    }))
}

/// The message by which version 2 tells its model the result of a background command.
pub fn finished(message: &Value) -> Option<Fact> {
    let metadata = &message["metadata"];
    let inner = text(message, "text")?.split_once("\">\n")?.1.strip_suffix("</shell>")?;
    let shown = inner.rsplit_once("\nExited with code ").map_or(inner, |(output, _)| output);
    Some(payload::finished(text(metadata, "shellID")?, whole(shown.trim_end(), metadata), exit_code(metadata)))
}

fn exit_code(metadata: &Value) -> Option<i32> {
    match metadata.get("exit") {
        Some(exit) => Some(payload::exit_code(exit).unwrap_or(INTERRUPTED)),
        None => (metadata["timeout"] == true).then_some(INTERRUPTED),
    }
}

/// Long output is cut, and saved to a file that version 2 names only in the text.
fn whole(shown: &str, metadata: &Value) -> String {
    let named =
        || shown.rsplit_once("full output saved to ").filter(|_| metadata["truncated"] == true)?.1.strip_suffix(']');
    let saved = text(metadata, "outputPath").or_else(named).and_then(|path| payload::tail(path, MAX_OUTPUT_FILE_BYTES));
    saved.unwrap_or_else(|| if shown == "(no output)" { "" } else { shown }.to_owned())
}

/// `opencode run` puts quotes around a prompt that has spaces.
pub fn unquoted(prompt: &str) -> String {
    let inner = prompt.trim_end().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner
        .filter(|inner| !inner.replace("\\\"", "").contains('"'))
        .map_or(prompt.to_owned(), |it| it.replace("\\\"", "\""))
}
