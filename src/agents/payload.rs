//! Reading what agents hand over: their JSON, and the files that it points to.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::text::Pattern;

pub fn parse<T: DeserializeOwned>(input: &str) -> Result<T> {
    let input = input.trim_start_matches('\u{feff}');
    if !input.trim_start().starts_with('{') {
        return Err(malformed(if input.trim().is_empty() { "it is empty" } else { "it is not a JSON object" }));
    }
    serde_json::from_str(input)
        .or_else(|_| serde_json::from_str(&without_half_characters(input)))
        .map_err(|error| malformed(&error.to_string()))
}

pub fn malformed(why: &str) -> Error {
    Error::invalid(
        format!("the hook's input cannot be used: {why}"),
        "Check that the agent sends its hook JSON on standard input.",
    )
}

/// JavaScript clients cut long output by UTF-16 unit, which can leave half an emoji that JSON parsers reject.
pub fn without_half_characters(json: &str) -> String {
    const ESCAPES: Pattern = Pattern::new(r"\ud|\uD", r"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(?<half>\\ud[89a-f]\w\w)");
    let (mut mended, mut done) = (String::new(), 0);
    for half in ESCAPES.find(json).filter_map(|found| found.range_of("half")) {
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
