//! JSON lines, as `engram memories --format jsonl` writes them. Only `content` is needed.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Content, Entry};
use crate::config::Timestamp;
use crate::error::Result;
use crate::learn::imported::Note;
use crate::model::{Kind, State, Tag};
use crate::text::Redacted;
use crate::transfer::TextFile;
use crate::transfer::lessons::Card;
use crate::transfer::text_file::printable;

const MAX_CHARS: usize = 64 * 1024;

#[derive(Deserialize)]
struct Line {
    content: Redacted,
    kind: Option<String>,
    state: Option<String>,
    forgotten: Option<bool>,
    tags: Option<Vec<Tag>>,
    #[serde(alias = "createdat", alias = "created at", alias = "created-at")]
    created_at: Option<Value>,
    lesson: Option<Card>,
}

pub fn entries(file: &TextFile) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for (number, text) in file.lines().filter(|(_, text)| !text.trim().is_empty()) {
        let broken = |error| file.refuse_json(number, &error);
        let fields: Map<String, Value> = serde_json::from_str(text).map_err(broken)?;
        let fields = fields.into_iter().map(|(name, value)| (name.trim().to_lowercase(), value)).collect();
        let line: Line = serde_json::from_value(Value::Object(fields)).map_err(broken)?;
        let state: Option<State> = named(line.state.as_deref());
        let is_out_of_use =
            line.forgotten == Some(true) || state.is_some_and(|state| state != State::Raw && !state.is_live());
        if is_out_of_use || line.content.trim().is_empty() {
            continue;
        }
        let time = line.created_at.map(|time| time.as_str().map_or_else(|| time.to_string(), str::to_owned));
        let created_at = time.filter(|time| !time.trim().is_empty()).map(|time| {
            let cause =
                format!("created_at `{}` is not a time that can be read one way only", Redacted::new(&time).clip(40));
            Timestamp::parse_any(&time).ok_or_else(|| file.refuse(number, &cause, "Write it like 2026-01-31 09:00."))
        });
        let created_at = created_at.transpose()?;
        let content = line.lesson.map_or_else(
            || {
                Content::Note(Note {
                    // Other tools have kinds of their own.
                    kind: named(line.kind.as_deref()).filter(|kind| *kind != Kind::Lesson).unwrap_or(Kind::Note),
                    content: Redacted::new(printable(&line.content).trim()).clip(MAX_CHARS),
                    tags: line.tags.unwrap_or_default(),
                    created_at,
                })
            },
            Content::Lesson,
        );
        entries.push(Entry { content, is_unreviewed: state == Some(State::Raw) });
    }
    Ok(entries)
}

fn named<T: std::str::FromStr>(name: Option<&str>) -> Option<T> {
    name?.trim().to_lowercase().replace([' ', '-'], "_").parse().ok()
}
