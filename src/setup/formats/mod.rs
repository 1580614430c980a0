//! Puts Engram's entries into a file's text and takes them out again, leaving the rest as it was. No I/O.

mod block;
mod json;
#[cfg(any(test, fuzzing))]
pub mod properties;
mod toml;
mod yaml;

use serde_json::Value;

use crate::agents::wiring::{self, Content, Format, OWN_FILE_MARK};

const SERVER: &str = "engram";

/// The error says why the text cannot be edited.
pub type Edited<T = String> = Result<T, String>;

pub fn add(text: &str, content: &Content) -> Edited {
    edit(text, content, |text| match content {
        Content::Hooks { events, version } => json::add_hooks(text, events, *version),
        Content::Server { format, under, entry } => {
            let found = match server(text, *format, under, entry)? {
                Server::Missing => None,
                Server::Own(found) => Some(found),
                Server::Renamed(_) => return Ok(text.to_owned()),
                Server::Taken => {
                    return Err(format!("it has a server named `{SERVER}` that `engram setup` did not add"));
                }
            };
            // Keys that the user or the client added, such as `disabled`, stay.
            let differs = |(key, value): &(&String, &Value)| found.as_ref().is_none_or(|found| found[*key] != **value);
            let fields: Vec<_> = entry.as_object().into_iter().flatten().filter(differs).collect();
            match format {
                _ if fields.is_empty() => Ok(text.to_owned()),
                Format::Json | Format::Json5 => json::set_server(text, *format, under, &fields),
                Format::Toml => toml::set_server(text, under, &fields),
                Format::Yaml => yaml::set_server(text, under, &fields),
            }
        }
        Content::Script(script) if text.is_empty() || text.contains(OWN_FILE_MARK) => Ok(script.clone()),
        Content::Script(_) => Err("a file of that name exists, and Engram did not write it".to_owned()),
        Content::Block => block::add(text),
        Content::Permission { under, tool } => json::add_item(text, under, tool),
    })
}

/// `original` is the text before setup: an empty table that was there already is not ours to remove.
pub fn remove(text: &str, content: &Content, original: &str) -> Edited {
    let original = split_mark(original).1;
    edit(text, content, |text| match content {
        Content::Hooks { .. } => json::remove_hooks(text, original),
        Content::Server { format, under, entry } => match format {
            _ if !matches!(server(text, *format, under, entry)?, Server::Own(_)) => Ok(text.into()),
            Format::Json | Format::Json5 => json::remove_server(text, *format, under, original),
            Format::Toml => toml::remove_server(text, under),
            Format::Yaml => Ok(yaml::remove_server(text, under)),
        },
        Content::Script(_) => Ok(if text.contains(OWN_FILE_MARK) { "" } else { text }.to_owned()),
        Content::Block => block::remove(text),
        Content::Permission { under, tool } => json::remove_item(text, under, tool, original),
    })
}

/// Rewrites a marked section of a Markdown file.
pub fn with_section(text: &str, markers: [&str; 2], rewrite: impl FnOnce(Option<&str>) -> Option<String>) -> Edited {
    keeping_encoding(text, |text| block::with_section(text, markers, rewrite))
}

/// Whether nothing is left that anyone wrote.
pub fn is_blank(text: &str) -> bool {
    let bare: String = split_mark(text).1.split_whitespace().collect();
    matches!(bare.as_str(), "" | "{}" | r#"{"version":1}"#)
}

/// What a table of servers holds under Engram's name.
pub enum Server {
    Missing,
    Own(Value),
    /// Another tool's entry.
    Taken,
    /// Another tool's entry, and the user has added this one for Engram under some other name.
    Renamed(Value),
}

pub fn server(text: &str, format: Format, under: &str, wanted: &Value) -> Edited<Server> {
    let all = read(text, format)?;
    let table = all.pointer(&format!("/{}", under.replace('.', "/"))).and_then(Value::as_object);
    let is_own = |entry: &&Value| wiring::is_own_server(entry, wanted);
    Ok(match table.and_then(|table| table.get(SERVER)) {
        None => Server::Missing,
        Some(found) if is_own(&found) => Server::Own(found.clone()),
        Some(_) => table.and_then(|table| table.values().find(is_own)).cloned().map_or(Server::Taken, Server::Renamed),
    })
}

/// Whether the content is a server, and another tool's has its name.
pub fn is_name_taken(text: &str, content: &Content) -> bool {
    let Content::Server { format, under, entry } = content else { return false };
    matches!(server(text, *format, under, entry), Ok(Server::Taken))
}

pub fn read(text: &str, format: Format) -> Edited<Value> {
    let text = split_mark(text).1;
    match format {
        Format::Json | Format::Json5 => json::read(text, format),
        Format::Toml => toml::read(text),
        Format::Yaml => yaml::read(text),
    }
}

/// Whatever an editor makes of an odd layout, no edit goes through that changes what the user's own settings say.
fn edit(text: &str, content: &Content, change: impl FnOnce(&str) -> Edited) -> Edited {
    let edited = keeping_encoding(text, change)?;
    let format = match content {
        Content::Hooks { .. } | Content::Permission { .. } => Format::Json,
        Content::Server { format, .. } => *format,
        Content::Script(_) | Content::Block => return Ok(edited),
    };
    let settings = |text| read(text, format).map(users_part);
    if edited == text || settings(&edited) == Ok(settings(text)?) {
        return Ok(edited);
    }
    Err("it is laid out in a way that Engram cannot edit safely".to_owned())
}

/// Without Engram's entries, and without what then says nothing.
fn users_part(value: Value) -> Value {
    let is_something = |value: &Value| !value.is_null();
    let part: Value = match value {
        own if wiring::hook_words(&own).is_some() => Value::Null,
        Value::String(tool) if tool.ends_with("_engram_remember") => Value::Null,
        Value::Object(table) => {
            let foreign = table.into_iter().filter(|(key, value)| key != SERVER && (key != "version" || *value != 1));
            foreign.map(|(key, value)| (key, users_part(value))).filter(|(_, value)| is_something(value)).collect()
        }
        Value::Array(items) => items.into_iter().map(users_part).filter(is_something).collect(),
        scalar => scalar,
    };
    let is_empty = match &part {
        // A hook group's matcher says nothing once it has no hooks.
        Value::Object(table) => table.keys().all(|key| key == "matcher"),
        Value::Array(items) => items.is_empty(),
        scalar => matches!(scalar.as_str(), Some("" | "~" | "null")),
    };
    if is_empty { Value::Null } else { part }
}

/// The editors see neither a byte-order mark nor CRLF, and the file keeps both.
fn keeping_encoding(text: &str, edit: impl FnOnce(&str) -> Edited) -> Edited {
    let (bom, body) = split_mark(text);
    let is_crlf = body.contains("\r\n") && body.matches("\r\n").count() == body.matches('\n').count();
    let edited = if is_crlf { edit(&body.replace("\r\n", "\n"))?.replace('\n', "\r\n") } else { edit(body)? };
    Ok(format!("{bom}{edited}"))
}

/// A file's byte order mark, if it has one, and the rest. These files are not decoded, since their bytes must be kept.
fn split_mark(text: &str) -> (&str, &str) {
    text.split_at(encoding_rs::Encoding::for_bom(text.as_bytes()).map_or(0, |(_, length)| length))
}
