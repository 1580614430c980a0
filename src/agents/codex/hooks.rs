//! Codex's tool events. A command's exit code is only in the transcript, and all edits are patches.

use super::rollout;
use crate::agents::Decoded;
use crate::agents::claude_style::Payload;
use crate::agents::payload::{self, required};
use crate::config::var;
use crate::error::Result;
use crate::model::{AgentEvent, Fact, Intent};
use crate::shell::patch;
use crate::text::opens_with;

pub fn decode(named: &str, input: &str) -> Result<Decoded> {
    let mut payload: Payload = payload::parse(input)?;
    payload.prompt = payload.prompt.as_deref().map(|prompt| typed(prompt).to_owned());
    let event = payload.event(named)?;
    let is_memory_agent =
        payload.transcript_path.is_none() && payload.cwd.as_ref().is_some_and(|cwd| cwd.ends_with(".codex/memories"));
    let late_results = || payload.transcript_path.as_deref().map(rollout::script_results).unwrap_or_default();
    let facts = match event.as_str() {
        _ if is_memory_agent => Vec::new(),
        "PreToolUse" => [late_results(), payload.tool_fact(intent(&payload)?.map(AgentEvent::Intends))].concat(),
        "PostToolUse" => match (result(&payload)?, &payload.transcript_path) {
            (Some(ran @ AgentEvent::Ran { exit: None, .. }), Some(transcript)) => {
                let key = rollout::key_in_script(transcript, required(&payload.tool_input, "command")?);
                vec![Fact::new(key.as_deref().or(payload.tool_use_id.as_deref()), ran)]
            }
            (what, _) => payload.tool_fact(what),
        },
        "UserPromptSubmit" => {
            // `codex exec --ephemeral` has no transcript, and is known only when it runs in Claude Code's shell.
            let is_headless = match &payload.transcript_path {
                Some(transcript) => rollout::is_headless(transcript.as_ref()),
                None => var("CLAUDECODE").is_some(),
            };
            vec![payload.prompt_fact(!is_headless)?]
        }
        "Stop" => {
            // A background command that the model never polled gets no event of its own.
            let unreported = payload.transcript_path.as_deref().map(rollout::slow_commands).unwrap_or_default();
            [late_results(), unreported, payload.lifecycle_facts(&event)?].concat()
        }
        event => payload.lifecycle_facts(event)?,
    };
    Ok(payload.decoded(event, facts))
}

/// What the user typed. Codex's editor extension and app put open tabs, selections and attached files before it.
pub fn typed(prompt: &str) -> &str {
    let has_preamble =
        opens_with(prompt.trim_start(), &["# Context from my IDE setup:", "# Files mentioned by the user:"]);
    let request = || ["\n## My request for Codex:", "\n## My request:"].iter().find_map(|it| prompt.rsplit_once(it));
    has_preamble.then(request).flatten().map_or(prompt, |(_, request)| request.trim())
}

fn intent(payload: &Payload) -> Result<Option<Intent>> {
    let command = || required(&payload.tool_input, "command");
    Ok(match payload.tool()? {
        // A patch sent through the shell comes again as an `apply_patch` call.
        "Bash" => Some(command()?)
            .filter(|command| !command.starts_with("apply_patch"))
            .map(|command| Intent::Run(command.to_owned())),
        "apply_patch" => Some(Intent::Edit(patch::changes(command()?))),
        _ => None,
    })
}

fn result(payload: &Payload) -> Result<Option<AgentEvent>> {
    let Some(intent) = intent(payload)? else { return Ok(None) };
    let shown = payload.tool_response.as_str().ok_or_else(|| payload::malformed("`tool_response` is not a string"))?;
    Ok(match intent {
        Intent::Edit(changes) => (shown.starts_with("Exit code: 0") || !shown.starts_with("Exit code: "))
            .then_some(AgentEvent::Edited(changes)),
        Intent::Run(command) => {
            let recorded = payload
                .transcript_path
                .as_deref()
                .zip(payload.tool_use_id.as_deref())
                .and_then(|(path, id)| rollout::command(path, id));
            Some(match recorded {
                Some(recorded) => recorded.completing(command, shown),
                None => {
                    AgentEvent::Ran { command, output: shown.to_owned(), exit: None, began: None, description: None }
                }
            })
        }
        Intent::Read(_) => None,
    })
}
