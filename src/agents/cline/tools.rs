//! Cline's tools, as its plugin, its hook files and its saved sessions all report them.
//! One call can hold several commands or files, and it counts as a success whatever became of them.

use serde_json::Value;

use crate::agents::payload::{self, INTERRUPTED, required, text};
use crate::error::Result;
use crate::model::{AgentEvent, Fact, Intent};
use crate::shell::{FileChange, patch};
use crate::text::mentions;

/// A list, or one item in place of a list.
fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn command_line(command: &Value) -> Option<String> {
    let Some(program) = text(command, "command") else { return command.as_str().map(str::to_owned) };
    let arguments = shlex::try_join(items(&command["args"]).iter().filter_map(Value::as_str)).ok()?;
    Some(format!("{program} {arguments}").trim_end().to_owned())
}

/// One for each result that the call will have. The second name of a tool is from before version 4.
fn intents(tool: &str, input: &Value) -> Result<Vec<Intent>> {
    let file = || required(input, "path");
    let edit = |change| vec![Intent::Edit(vec![change])];
    Ok(match tool {
        "run_commands" | "execute_command" => {
            items(input.get("commands").unwrap_or(input)).iter().filter_map(command_line).map(Intent::Run).collect()
        }
        "read_files" | "read_file" => {
            let files = items(input.get("files").unwrap_or(input)).iter();
            files
                .filter_map(|file| text(file, "path").or(file.as_str()))
                .map(|path| Intent::Read(path.into()))
                .collect()
        }
        "editor" if text(input, "old_text").is_none() && input["insert_line"].is_null() => {
            edit(FileChange::write(file()?, text(input, "new_text").unwrap_or_default()))
        }
        "editor" => edit(payload::replacement(file()?, input, "old_text", "new_text")),
        "write_to_file" => edit(FileChange::write(file()?, text(input, "content").unwrap_or_default())),
        "replace_in_file" => edit(FileChange::unseen(file()?)),
        "apply_patch" => {
            vec![Intent::Edit(patch::changes(input.as_str().map_or_else(|| required(input, "input"), Ok)?))]
        }
        _ => Vec::new(),
    })
}

/// A call is allowed or stopped as a whole, so its commands are judged as one script.
pub fn intended(tool: &str, input: &Value) -> Result<Vec<Fact>> {
    let whole = intents(tool, input)?.into_iter().reduce(|first, next| match (first, next) {
        (Intent::Run(first), Intent::Run(next)) => Intent::Run(format!("{first}\n{next}")),
        (first, _) => first,
    });
    Ok(payload::unkeyed(whole.map(AgentEvent::Intends)))
}

/// The facts of a finished call. All but the first add their position to the call's id.
pub fn completed(id: Option<&str>, tool: &str, input: &Value, output: &Value) -> Result<Vec<Fact>> {
    let fact = |(index, intent): (usize, Intent)| {
        let result = items(output).get(index).unwrap_or(&Value::Null);
        let key = id.map(|id| if index == 0 { id.to_owned() } else { format!("{id} {index}") });
        // Without a `success` of its own, an object is the reason why the call was skipped.
        let was_skipped = result.is_object() && result.get("success").is_none();
        let happened = !was_skipped && (matches!(intent, Intent::Run(_)) || result["success"] != false);
        happened.then(|| Fact::new(key.as_deref(), payload::done(intent, || ran(result))))
    };
    Ok(intents(tool, input)?.into_iter().enumerate().filter_map(fact).collect())
}

fn ran(result: &Value) -> (String, Option<i32>) {
    let shown = text(result, "result").or(result.as_str()).unwrap_or_default();
    let error = text(result, "error").unwrap_or_default();
    let code = error.strip_prefix("Command exited with code ").and_then(|code| code.trim().parse().ok());
    let is_frame = |line: &&str| *line == "[stderr]" || line.starts_with("[Command exited with code ");
    let output = shown.lines().filter(|line| !is_frame(line)).collect::<Vec<_>>().join("\n");
    match result["success"].as_bool() {
        Some(false) if code.is_some() => (output, code),
        Some(false) if mentions(error, &["timed out", "abort", "cancel"]) => (output, Some(INTERRUPTED)),
        Some(false) => (format!("{output}\n{error}"), Some(1)),
        success => (output, success.map(|_| 0)),
    }
}

/// The user's words, without the tag that Cline puts around them. Its own reminders have no such tag.
pub fn typed(message: &str) -> Option<&str> {
    Some(message.split_once("<user_input")?.1.split_once('>')?.1.rsplit_once("</user_input>")?.0)
}
