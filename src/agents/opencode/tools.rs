//! OpenCode's tools, as its plugin hooks and its database both report them. A failed command counts as completed.

use serde_json::Value;

use crate::agents::payload::{self, INTERRUPTED, MAX_OUTPUT_FILE_BYTES, required, text};
use crate::error::Result;
use crate::model::{Happening, Intent};
use crate::shell::{FileChange, patch};

pub fn intent(tool: &str, arguments: &Value) -> Result<Option<Intent>> {
    let file = || required(arguments, "filePath");
    Ok(Some(match tool {
        "bash" => Intent::Run(required(arguments, "command")?.to_owned()),
        "read" => Intent::Read(file()?.to_owned()),
        "edit" => Intent::Edit(vec![payload::replacement(file()?, arguments, "oldString", "newString")]),
        "write" => Intent::Edit(vec![FileChange::write(file()?, text(arguments, "content").unwrap_or_default())]),
        "apply_patch" => Intent::Edit(patch::changes(required(arguments, "patchText")?)),
        _ => return Ok(None),
    }))
}

/// `result` has `output` and `metadata`, like the `state` of a completed tool part.
pub fn completed(tool: &str, arguments: &Value, result: &Value) -> Result<Option<Happening>> {
    let metadata = &result["metadata"];
    let ran = || {
        let whole = text(metadata, "outputPath").and_then(|path| payload::tail(path, MAX_OUTPUT_FILE_BYTES));
        let shown = text(result, "output").filter(|output| *output != "(no output)").unwrap_or_default();
        let exit = metadata.get("exit").map(|exit| payload::exit_code(exit).unwrap_or(INTERRUPTED));
        (whole.unwrap_or_else(|| shown.to_owned()), exit)
    };
    Ok(intent(tool, arguments)?.map(|intent| payload::done(intent, ran)))
}

/// `opencode run` puts quotes around a prompt that has spaces.
pub fn unquoted(prompt: &str) -> String {
    let inner = prompt.trim_end().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner
        .filter(|inner| !inner.replace("\\\"", "").contains('"'))
        .map_or(prompt.to_owned(), |it| it.replace("\\\"", "\""))
}
