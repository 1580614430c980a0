//! A call that the user refused, and what they typed in its place. No hook reports either: both are in the transcript.

use serde_json::Value;

use crate::agents::history::files::prose;
use crate::agents::payload::{self, text};
use crate::model::{Fact, Happening};

const REFUSED: &str = "The user doesn't want to proceed with this tool use.";
const INTERRUPTED: &str = "[Request interrupted by user";
/// How much of the transcript's end is searched: for the turn that has just ended, and for the call just before a prompt.
const TURN_BYTES: u64 = 512 << 10;
const CALL_BYTES: u64 = 32 << 10;

/// Nothing unless `result` is a refusal. `input` is that of the call.
pub fn facts(id: &str, input: &Value, result: &str, is_main_agent: bool) -> Vec<Fact> {
    if !result.starts_with(REFUSED) {
        return Vec::new();
    }
    let refused = text(input, "command").map(str::to_owned);
    let mut facts = vec![Fact::new(Some(id), Happening::Interrupted { refused })];
    // The client may add advice of its own for the model.
    let typed = result.split_once("the user said:").and_then(|(_, said)| said.split("\n\nNote: The user's").next());
    if let Some(typed) = typed.map(str::trim).filter(|typed| !typed.is_empty()) {
        facts.push(Fact::new(
            Some(&format!("{id} said")),
            Happening::Prompted { text: typed.to_owned(), by_user: is_main_agent },
        ));
    }
    facts
}

/// Whether it is the row that the client writes when the user presses Esc.
pub fn is_interrupt(prompt: &str) -> bool {
    prompt.starts_with(INTERRUPTED) && prompt.trim_end().ends_with(']')
}

/// The refusals of the last turn or so. The store drops those that it has already.
pub fn in_last_turn(transcript: &str) -> Vec<Fact> {
    in_tail(&payload::tail(transcript, TURN_BYTES).unwrap_or_default())
}

/// The call that was refused without a word, just before the prompt that is arriving.
pub fn before_prompt(transcript: &str) -> Option<Fact> {
    let mut facts = in_tail(&payload::tail(transcript, CALL_BYTES)?);
    facts.pop().filter(|last| matches!(last.what, Happening::Interrupted { .. }))
}

fn in_tail(rows: &str) -> Vec<Fact> {
    if memchr::memmem::find(rows.as_bytes(), REFUSED.as_bytes()).is_none() {
        return Vec::new();
    }
    let blocks_with = |mark: &str| -> Vec<Value> {
        let rows =
            rows.lines().filter(|row| row.contains(mark)).filter_map(|row| serde_json::from_str::<Value>(row).ok());
        let main_rows = rows.filter(|row| row["isSidechain"] != true);
        main_rows.filter_map(|row| row["message"]["content"].as_array().cloned()).flatten().collect()
    };
    let mut found = Vec::new();
    for result in blocks_with(REFUSED).iter().filter(|block| block["is_error"] == true) {
        let Some(id) = text(result, "tool_use_id") else { continue };
        let call = blocks_with(id).into_iter().find(|block| block["id"] == id).unwrap_or_default();
        found.extend(facts(id, &call["input"], &prose(&result["content"]), true));
    }
    found
}
