//! Calls that never ran: those that the user refused, with what they typed instead, and those that another hook or
//! the client blocked. No hook reports these; they are in the transcript.

use serde_json::Value;

use crate::agents::history::files::{items, prose, time};
use crate::agents::payload::{self, text};
use crate::config::Timestamp;
use crate::model::{AgentEvent, Fact};

const REFUSED: &str = "The user doesn't want to proceed with this tool use.";
const BLOCKED_BY_CLIENT: &str = "<tool_use_error>Blocked: ";
const BLOCKED_BY_HOOK: &str = "PreToolUse:Bash ";
const MARKS: [&str; 3] = [REFUSED, BLOCKED_BY_CLIENT, BLOCKED_BY_HOOK];
const INTERRUPTED: &str = "[Request interrupted by user";
/// How much of the transcript's end is searched: for the turn that has just ended, and for the call just before a prompt.
const TURN_BYTES: u64 = 512 << 10;
const CALL_BYTES: u64 = 32 << 10;

/// Nothing unless `result` is a refusal. `input` is that of the call.
pub fn facts(id: &str, input: &Value, result: &str, is_main_agent: bool) -> Vec<Fact> {
    if !result.starts_with(REFUSED) {
        let blocked = text(input, "command").zip(why_blocked(result));
        let fact = |(command, reason): (&str, String)| {
            Fact::new(Some(id), AgentEvent::Blocked { command: command.to_owned(), reason })
        };
        return blocked.map(fact).into_iter().collect();
    }
    let refused = text(input, "command").map(str::to_owned);
    let mut facts = vec![Fact::new(Some(id), AgentEvent::Interrupted { refused })];
    // The client may add advice of its own for the model.
    let typed = result.split_once("the user said:").and_then(|(_, said)| said.split("\n\nNote: The user's").next());
    if let Some(typed) = typed.map(str::trim).filter(|typed| !typed.is_empty()) {
        facts.push(Fact::new(
            Some(&format!("{id} said")),
            AgentEvent::Prompted { text: typed.to_owned(), by_user: is_main_agent },
        ));
    }
    facts
}

/// The reason without the command that it quotes. Engram's own denials are nothing to learn from.
fn why_blocked(result: &str) -> Option<String> {
    if let Some(reason) = result.strip_prefix(BLOCKED_BY_CLIENT) {
        let reason = reason.trim_end().trim_end_matches("</tool_use_error>");
        let Some((first, quoted)) = reason.split_once(" followed by: ") else { return Some(reason.to_owned()) };
        let advice = [". To ", ". Run "].iter().find_map(|start| quoted.find(start)).map_or("", |at| &quoted[at..]);
        return Some(format!("{first} followed by another command{advice}"));
    }
    let rest =
        result.trim_start_matches("Hook ").strip_prefix(BLOCKED_BY_HOOK).filter(|_| !result.contains("Engram"))?;
    Some(match rest.strip_prefix("hook error: ") {
        Some(reason) => reason.split_once("]: ").map_or(reason, |(_, reason)| reason).trim().to_owned(),
        None => crate::shell::Signature::SILENT_REFUSAL.to_owned(),
    })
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
    facts.pop().filter(|last| matches!(last.what, AgentEvent::Interrupted { .. }))
}

fn in_tail(rows: &str) -> Vec<Fact> {
    let mut marks = MARKS.to_vec();
    marks.retain(|mark| memchr::memmem::find(rows.as_bytes(), mark.as_bytes()).is_some());
    if marks.is_empty() {
        return Vec::new();
    }
    let blocks_with = |marks: &[&str]| -> Vec<(Option<Timestamp>, Value)> {
        let rows = rows.lines().filter(|row| marks.iter().any(|mark| row.contains(mark)));
        let rows = rows.filter_map(|row| serde_json::from_str::<Value>(row).ok());
        let main_rows = rows.filter(|row| row["isSidechain"] != true);
        let blocks = |row: Value| {
            items(&row["message"]["content"]).map(|block| (time(&row["timestamp"]), block.clone())).collect::<Vec<_>>()
        };
        main_rows.flat_map(blocks).collect()
    };
    let mut found = Vec::new();
    for (at, result) in blocks_with(&marks).iter().filter(|(_, block)| block["is_error"] == true) {
        let Some(id) = text(result, "tool_use_id") else { continue };
        let (_, call) = blocks_with(&[id]).into_iter().find(|(_, block)| block["id"] == id).unwrap_or_default();
        // The row's own time shows whether it was written during a pause.
        let facts = facts(id, &call["input"], &prose(&result["content"]), true);
        found.extend(facts.into_iter().map(|fact| Fact { at: *at, ..fact }));
    }
    found
}
