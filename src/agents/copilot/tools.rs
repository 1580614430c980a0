//! Copilot's tools, as its hooks and its event log both report them. A command's state is the last line of its result.

use serde_json::Value;

use crate::agents::payload::{self, MAX_OUTPUT_FILE_BYTES, text};
use crate::model::{AgentEvent, Fact, Intent};
use crate::shell::{FileChange, patch};

/// Through Claude Code's hooks, the tools have that client's names.
pub fn intent(tool: &str, input: &Value) -> Option<Intent> {
    let file = || text(input, "path").or(text(input, "file_path"));
    Some(match tool.to_ascii_lowercase().as_str() {
        "bash" | "powershell" => Intent::Run(text(input, "command")?.to_owned()),
        "view" | "read" => Intent::Read(file()?.to_owned()),
        "edit" => Intent::Edit(vec![payload::replacement(file()?, input, "old_str", "new_str")]),
        "create" | "write" => {
            Intent::Edit(vec![FileChange::write(file()?, text(input, "file_text").unwrap_or_default())])
        }
        "apply_patch" => Intent::Edit(patch::changes(input.as_str().or(text(input, "input"))?)),
        _ => return None,
    })
}

/// A command that takes over 30 seconds goes on in a numbered shell, from which the model reads its result.
pub fn completed(key: Option<&str>, tool: &str, input: &Value, shown: &str) -> Option<Fact> {
    if matches!(tool, "read_bash" | "read_powershell") {
        return read_from_shell(shown);
    }
    let (output, state) = split(shown);
    Some(match (intent(tool, input)?, shell_key(state)) {
        (Intent::Run(command), Some(shell)) if state.starts_with("command ") && exit_code(state).is_none() => {
            Fact::new(Some(&shell), AgentEvent::Launched { command })
        }
        (intent, _) => Fact::new(key, payload::done(intent, || (whole(output), exit_code(state)))),
    })
}

/// The result in what was read from a shell, if its command has ended.
pub fn read_from_shell(shown: &str) -> Option<Fact> {
    let (output, state) = split(shown);
    Some(payload::finished(&shell_key(state)?, whole(output), Some(exit_code(state)?)))
}

/// The output, and what is in the last line, such as `<shellId: 0 completed with exit code 1>`.
fn split(shown: &str) -> (&str, &str) {
    // The event log has what hooks said after the result.
    let shown =
        shown.split_once("\n\nTool \"").filter(|(_, rest)| rest.contains("guidance from")).map_or(shown, |it| it.0);
    let (output, last) = shown.trim_end().rsplit_once('<').unwrap_or_default();
    match last.strip_suffix('>') {
        Some(state) if state.contains("shellId: ") || state.contains("exit code ") => (output, state),
        _ => (shown, ""),
    }
}

fn shell_key(state: &str) -> Option<String> {
    Some(format!("shell {}", state.split_once("shellId: ")?.1.split(' ').next()?))
}

fn exit_code(state: &str) -> Option<i32> {
    state.rsplit_once("with exit code ")?.1.parse().ok()
}

/// Long output is saved to a file that lasts as long as the session. Its preview is only the start.
fn whole(output: &str) -> String {
    let notice = output.lines().next().filter(|line| line.starts_with("Output too large"));
    let Some((_, path)) = notice.and_then(|line| line.split_once("Saved to: ")) else { return output.to_owned() };
    payload::tail(path, MAX_OUTPUT_FILE_BYTES).unwrap_or_default()
}
