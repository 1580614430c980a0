//! Reading what agents hand over: their JSON, and the files that it points to.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::{AgentEvent, Fact, Intent};
use crate::shell::FileChange;
use crate::text::{Haystack, Pattern, one_line};

pub const MAX_OUTPUT_FILE_BYTES: u64 = 16 << 20;
/// The exit code of a command that was cancelled or timed out, which is neither a pass nor a mistake.
pub const INTERRUPTED: i32 = 130;

/// A parsed value takes up to a hundred times the memory of its text.
pub const MAX_VALUES: usize = 500_000;

pub fn has_too_many_values(json: &str) -> bool {
    if json.len() <= MAX_VALUES {
        return false;
    }
    let (mut values, mut in_string, mut bytes) = (0, false, json.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => values += 1,
            _ => {}
        }
    }
    values > MAX_VALUES
}

pub fn parse<T: DeserializeOwned>(input: &str) -> Result<T> {
    if !input.trim_start().starts_with('{') {
        return Err(malformed(if input.trim().is_empty() { "it is empty" } else { "it is not a JSON object" }));
    }
    serde_json::from_str(input)
        .or_else(|_| serde_json::from_str(&without_half_characters(input)))
        .map_err(|error| malformed(&error.to_string()))
}

/// A turn can hold several prompts, so its id alone is no key. A transcript may space the words differently.
pub fn prompt_key(turn: &str, text: &str) -> String {
    format!("{turn} {}", one_line(text))
}

pub fn malformed(why: &str) -> Error {
    Error::invalid(
        format!("the hook's input cannot be used: {why}"),
        "Check that the agent sends its hook JSON on standard input.",
    )
}

/// JavaScript clients cut long output by UTF-16 unit, which can leave half an emoji that JSON parsers reject.
pub fn without_half_characters(json: &str) -> String {
    const ESCAPES: Pattern =
        Pattern::new(&[r"\ud", r"\uD"], r"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(?<half>\\ud[89a-f]\w\w)");
    let (mut mended, mut done) = (String::new(), 0);
    for half in ESCAPES.find(&Haystack::new(json)).filter_map(|found| found.range_of("half")) {
        mended.extend([&json[done..half.start], "\u{fffd}"]);
        done = half.end;
    }
    mended + &json[done..]
}

/// A string field that may be absent.
pub fn text<'a>(object: &'a Value, field: &str) -> Option<&'a str> {
    object.get(field)?.as_str()
}

pub fn required<'a>(object: &'a Value, field: &str) -> Result<&'a str> {
    text(object, field).ok_or_else(|| malformed(&format!("`{field}` is missing or is not a string")))
}

/// Some clients send an object as a string of JSON.
pub fn unpacked(value: &Value) -> Value {
    let inner = value
        .as_str()
        .filter(|text| !has_too_many_values(text))
        .and_then(|text| serde_json::from_str::<Value>(text).ok());
    inner.filter(|inner| inner.is_object() || inner.is_array()).unwrap_or_else(|| value.clone())
}

/// `PreToolUse` as `preToolUse`.
pub fn lower_camel(name: &str) -> String {
    name.chars().take(1).map(|first| first.to_ascii_lowercase()).chain(name.chars().skip(1)).collect()
}

pub fn exit_code(value: &Value) -> Option<i32> {
    value.as_i64()?.try_into().ok()
}

/// An edit whose old and new text are in the fields of these names.
pub fn replacement(file: &str, input: &Value, old: &str, new: &str) -> FileChange {
    FileChange::replace(file, text(input, old).unwrap_or_default(), text(input, new).unwrap_or_default())
}

/// What a tool call comes to once it is done. `ran` gives a command's output and exit code.
pub fn done(intent: Intent, ran: impl FnOnce() -> (String, Option<i32>)) -> AgentEvent {
    match intent {
        Intent::Read(path) => AgentEvent::Read { path },
        Intent::Edit(changes) => AgentEvent::Edited(changes),
        Intent::Run(command) => {
            let (output, exit) = ran();
            AgentEvent::Ran { command, output, exit, began: None, description: None }
        }
    }
}

/// For a client that hears nothing but denials before a tool: asks for that advice along with the result.
/// After a failure, the lesson of the failure is the one thing to say.
pub fn with_late_advice(key: Option<&str>, result: AgentEvent) -> Vec<Fact> {
    let intent = match &result {
        AgentEvent::Ran { command, exit: Some(0), .. } => Some(Intent::Run(command.clone())),
        AgentEvent::Edited(changes) => Some(Intent::Edit(changes.clone())),
        AgentEvent::Read { path } => Some(Intent::Read(path.clone())),
        _ => None,
    };
    intent.map(AgentEvent::Intends).into_iter().chain([result]).map(|what| Fact::new(key, what)).collect()
}

/// The result of the background command whose `Launched` fact had the key `launch`.
pub fn finished(launch: &str, output: String, exit: Option<i32>) -> Fact {
    Fact::new(Some(&format!("{launch} finished")), AgentEvent::Finished { launch: launch.to_owned(), output, exit })
}

pub fn unkeyed(happenings: impl IntoIterator<Item = AgentEvent>) -> Vec<Fact> {
    happenings.into_iter().map(|what| Fact::new(None, what)).collect()
}

/// The last `max_bytes` of a regular file.
pub fn tail(path: &str, max_bytes: u64) -> Option<String> {
    let length = std::fs::metadata(path).ok().filter(std::fs::Metadata::is_file)?.len();
    let mut file = File::open(path).ok()?;
    file.seek(SeekFrom::Start(length.saturating_sub(max_bytes))).ok()?;
    let mut bytes = Vec::new();
    file.take(max_bytes).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_an_emoji_does_not_lose_the_event() {
        let value: Value = parse(r#"{"a": "\ud83d\ude00 \\ud83d \ud83d"}"#).unwrap();
        assert_eq!(value["a"], "😀 \\ud83d \u{fffd}");
    }
}
