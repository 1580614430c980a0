//! Gemini's tools, as its hooks and its saved chats both report them. An exit code is only a line of text.

use serde_json::Value;

use crate::agents::payload::{self, INTERRUPTED, required, text};
use crate::error::Result;
use crate::model::{AgentEvent, Intent};
use crate::shell::FileChange;
use crate::text::opens_with;

pub fn intent(tool: &str, input: &Value) -> Result<Option<Intent>> {
    let file = || required(input, "file_path");
    Ok(Some(match tool {
        "run_shell_command" => Intent::Run(required(input, "command")?.to_owned()),
        "read_file" => Intent::Read(file()?.to_owned()),
        "replace" => Intent::Edit(vec![payload::replacement(file()?, input, "old_string", "new_string")]),
        "write_file" => Intent::Edit(vec![FileChange::write(file()?, text(input, "content").unwrap_or_default())]),
        _ => return Ok(None),
    }))
}

/// A call that ended without an `error`. `shown` is the text that the model got.
pub fn completed(tool: &str, input: &Value, shown: &str) -> Result<Option<AgentEvent>> {
    Ok(intent(tool, input)?.map(|intent| payload::done(intent, || ran(shown))))
}

fn ran(shown: &str) -> (String, Option<i32>) {
    // The tag has attributes when the command can reach the network.
    let opened = shown.trim().strip_prefix("<untrusted_context").and_then(|tag| tag.split_once('>'));
    let framed = opened.and_then(|(_, inner)| inner.rsplit_once("</untrusted_context")).map(|(inner, _)| inner);
    let shown = framed.unwrap_or(shown).trim();
    let Some(mut output) = shown.strip_prefix("Output: ") else {
        // Anything else is about a command in the background, whose end is never told.
        let was_stopped = opens_with(shown, &["Command was cancelled", "Command was automatically cancelled"]);
        return (String::new(), was_stopped.then_some(INTERRUPTED));
    };
    let mut last_field = |name: &str| {
        let (before, last) = output.rsplit_once('\n')?;
        let value = last.strip_prefix(name)?.strip_prefix(": ")?;
        output = before;
        Some(value)
    };
    let [_, _, signal, code] = ["Process Group PGID", "Background PIDs", "Signal", "Exit Code"].map(&mut last_field);
    let exit = match (code, signal) {
        (Some(code), _) => code.parse().ok(),
        (None, Some(_)) => None,
        (None, None) => Some(0),
    };
    (if output == "(empty)" { "" } else { output }.to_owned(), exit)
}

/// A prompt without the context that hooks put in front of it.
pub fn typed(mut prompt: &str) -> &str {
    while let Some((_, rest)) = prompt.strip_prefix("<hook_context>").and_then(|it| it.split_once("</hook_context>")) {
        prompt = rest.trim_start();
    }
    prompt
}
