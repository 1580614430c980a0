//! Who wrote a prompt, and the markup that Claude Code puts in it.

use crate::config::var;
use crate::text::opens_with;

/// What the user typed: without an editor's notes, and a slash command as `/name arguments`.
pub fn typed(mut prompt: &str) -> String {
    while let Some(rest) = after_editor_note(prompt) {
        prompt = rest.trim_start();
    }
    if !is_slash_request(prompt) {
        return prompt.to_owned();
    }
    let [name, arguments] = ["command-name", "command-args"].map(|name| element(prompt, name).unwrap_or_default());
    format!("{name} {arguments}").trim_end().to_owned()
}

/// Whether a transcript's text is a slash command that asks the model for something. The client's own
/// commands, such as `/clear`, begin with their name, and a skill that the model chose has no slash.
pub fn is_slash_request(text: &str) -> bool {
    text.starts_with("<command-message>") && element(text, "command-name").is_some_and(|name| name.starts_with('/'))
}

/// Whether this way of starting Claude Code means that a program gives the prompts: `claude -p`, the SDKs, a CI job.
/// The editors and the desktop app have entry points of their own, such as `claude-vscode`.
pub fn is_headless(entrypoint: &str) -> bool {
    opens_with(entrypoint, &["sdk-", "mcp", "claude-code-github-action"])
}

/// The same for the session that started this hook. With no sign either way, a person is typing.
pub fn is_headless_hook() -> bool {
    match var("CLAUDE_CODE_ENTRYPOINT").filter(|entrypoint| entrypoint != "cli") {
        Some(entrypoint) => is_headless(&entrypoint),
        None => var("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|attended| attended == "0"),
    }
}

/// Whether it is a message from another session, a teammate agent or a channel.
pub fn is_relayed(prompt: &str) -> bool {
    prompt.lines().any(|line| opens_with(line, &["<cross-session-message", "<teammate-message", "<channel source="]))
}

pub fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0)
}

fn after_editor_note(prompt: &str) -> Option<&str> {
    let (name, rest) = prompt.strip_prefix("<ide_")?.split_once('>')?;
    Some(rest.split_once(&format!("</ide_{name}>"))?.1)
}
