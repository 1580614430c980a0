//! Prompts that the model has scheduled. They come back through the same hook as the user's, often unmarked,
//! and before the transcript says where they came from.

use std::path::Path;

use serde_json::Value;

use super::prompt::typed;
use crate::agents::claude_style::Payload;
use crate::agents::history::files::{document, items};
use crate::agents::payload::{text, unkeyed};
use crate::model::{AgentEvent, Fact};

const SAVED_TASKS: &str = ".claude/scheduled_tasks.json";

/// What a call of one of the scheduling tools asks for.
pub fn requested(call: &Payload) -> Vec<Fact> {
    unkeyed(text(&call.tool_input, "prompt").map(|prompt| AgentEvent::Scheduled { prompt: typed(prompt) }))
}

/// Those that a `Stop` event lists as still to come, which includes any that a resumed session brought along.
pub fn pending(stop: &Payload) -> Vec<Fact> {
    unkeyed(prompts(&stop.session_crons).map(|prompt| AgentEvent::Scheduled { prompt }))
}

/// Whether the project keeps this prompt as a task that outlasts the session which made it.
pub fn is_saved(cwd: Option<&Path>, prompt: &str) -> bool {
    let mut files = cwd.into_iter().flat_map(Path::ancestors).filter_map(|folder| document(&folder.join(SAVED_TASKS)));
    files.any(|saved| prompts(&saved["tasks"]).any(|scheduled| scheduled == prompt))
}

fn prompts(tasks: &Value) -> impl Iterator<Item = String> {
    items(tasks).filter_map(|task| text(task, "prompt")).map(typed)
}
