//! Edits one top-level block mapping of a YAML file, line by line so that no other byte moves.
//! A parser checks the text before and after.

use std::ops::Range;

use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

use super::{Edited, SERVER};

pub fn read(text: &str) -> Edited<Value> {
    let documents = YamlLoader::load_from_str(text).map_err(|error| format!("it is not valid YAML: {error}"))?;
    match documents.as_slice() {
        [] | [Yaml::Null | Yaml::BadValue] => Ok(Value::Null),
        [mapping @ Yaml::Hash(_)] => Ok(value(mapping)),
        [_] => Err("it is not a mapping".to_owned()),
        _ => Err("it holds several YAML documents".to_owned()),
    }
}

/// Every scalar is read as a string, which is all that a server entry needs.
fn value(node: &Yaml) -> Value {
    match node {
        Yaml::String(text) | Yaml::Real(text) => text.as_str().into(),
        Yaml::Integer(number) => number.to_string().into(),
        Yaml::Boolean(flag) => flag.to_string().into(),
        Yaml::Array(items) => items.iter().map(value).collect(),
        Yaml::Hash(map) => {
            map.iter().filter_map(|(key, item)| Some((value(key).as_str()?.to_owned(), value(item)))).collect()
        }
        Yaml::Null | Yaml::Alias(_) | Yaml::BadValue => Value::Null,
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn has_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

/// The lines of the entry `key` among the entries in `within`, without the comments that follow it.
fn entry(lines: &[String], within: Range<usize>, key: &str) -> Option<Range<usize>> {
    let depth = indent(lines[within.clone()].iter().find(|line| has_content(line))?);
    let is_named =
        |line: &str| line.split_once(':').is_some_and(|(name, _)| name.trim().trim_matches(['"', '\'']) == key);
    let start = within.clone().find(|&at| indent(&lines[at]) == depth && is_named(&lines[at]))?;
    let belongs = |line: &str| indent(line) > depth || (indent(line) == depth && line.trim_start().starts_with("- "));
    let last =
        (start + 1..within.end).filter(|&at| has_content(&lines[at])).take_while(|&at| belongs(&lines[at])).last();
    Some(start..last.unwrap_or(start) + 1)
}

/// Sets the value at `path`, creating the mappings above it.
fn set(lines: &mut Vec<String>, path: &[&str], value: &Value) -> Edited<()> {
    let (mut within, mut depth) = (0..lines.len(), 0);
    for (level, key) in path.iter().enumerate() {
        depth = lines[within.clone()].iter().find(|line| has_content(line)).map_or(depth, |line| indent(line));
        let found = entry(lines, within.clone(), key);
        let head = format!("{}{key}:", " ".repeat(depth));
        within = match found {
            // JSON is YAML, and its quoting is safe for any path.
            _ if level + 1 == path.len() => {
                lines.splice(found.unwrap_or(within.end..within.end), [format!("{head} {value}")]);
                return Ok(());
            }
            Some(found) => {
                let (name, rest) = lines[found.start].split_once(':').unwrap_or_default();
                match rest.split('#').next().unwrap_or_default().trim() {
                    "" => {}
                    empty @ ("{}" | "null" | "~") => {
                        lines[found.start] = format!("{name}:{}", rest.replacen(empty, "", 1).trim_end());
                    }
                    _ => return Err(format!("`{key}` is not a block mapping")),
                }
                found.start + 1..found.end
            }
            None => {
                lines.insert(within.end, head);
                within.end + 1..within.end + 1
            }
        };
        depth += 2;
    }
    Ok(())
}

fn split(text: &str) -> Vec<String> {
    text.split_terminator('\n').map(str::to_owned).collect()
}

fn join(lines: &[String]) -> String {
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

pub fn set_server(text: &str, under: &str, fields: &[(&String, &Value)]) -> Edited {
    let mut lines = split(text);
    let is_list = read(text)?[under].is_array();
    fields.iter().try_for_each(|(key, value)| set(&mut lines, &[under, SERVER, key], value))?;
    let edited = join(&lines);
    let holds_them = |all: Value| fields.iter().all(|(key, value)| all[under][SERVER][*key] == **value);
    if !is_list && read(&edited).is_ok_and(holds_them) {
        Ok(edited)
    } else {
        Err(format!("`{under}` is laid out in a way that Engram cannot edit safely"))
    }
}

pub fn remove_server(text: &str, under: &str) -> String {
    let mut lines = split(text);
    let Some(parent) = entry(&lines, 0..lines.len(), under) else { return text.to_owned() };
    let Some(own) = entry(&lines, parent.start + 1..parent.end, SERVER) else { return text.to_owned() };
    let is_alone = own.len() + 1 == parent.len() && !lines[parent.start].contains('#');
    lines.drain(if is_alone { parent } else { own });
    join(&lines)
}
