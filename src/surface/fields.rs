//! An operation's arguments, read from its input schema in the form that surfaces need.

use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::ops::Entry;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Switch,
    Integer,
    Text,
    List,
}

pub struct Field {
    /// As JSON spells it.
    pub name: String,
    pub help: String,
    pub shape: Shape,
    pub choices: Vec<String>,
    pub is_required: bool,
    /// A switch that is on unless it is turned off.
    pub is_on_by_default: bool,
}

pub fn of(entry: &Entry) -> Vec<Field> {
    let schema = (entry.input_schema)().to_value();
    let is_required =
        |name: &str| schema["required"].as_array().is_some_and(|required| required.iter().any(|field| field == name));
    let field = |(name, property): (&String, &Value)| {
        let has_type = |name: &str| {
            property["type"] == name
                || property["type"].as_array().is_some_and(|types| types.iter().any(|it| it == name))
        };
        let shapes = [("boolean", Shape::Switch), ("integer", Shape::Integer), ("array", Shape::List)];
        Field {
            name: name.clone(),
            help: property["description"].as_str().unwrap_or_default().replace('\n', " "),
            shape: shapes.into_iter().find(|(name, _)| has_type(name)).map_or(Shape::Text, |(_, shape)| shape),
            choices: choices(property),
            is_required: is_required(name),
            is_on_by_default: property["default"] == true,
        }
    };
    schema["properties"].as_object().into_iter().flatten().map(field).collect()
}

/// The arguments under the names of the `open` fields. `refuse` words the error for any other that is `reserved`.
pub fn checked(
    open: &[Field],
    reserved: &[&str],
    arguments: Map<String, Value>,
    refuse: impl Fn(&str) -> Error,
) -> Result<Map<String, Value>> {
    // Models mix up the few names that mean the same.
    const SYNONYMS: [[&str; 2]; 3] = [["id", "memory_id"], ["id", "trace_id"], ["text", "content"]];
    let names: Vec<&str> = open.iter().map(|field| field.name.as_str()).collect();
    let mut input = Map::new();
    for (given, value) in arguments {
        let given = given.as_str();
        let means = |name: &&&str| SYNONYMS.iter().any(|pair| pair.contains(&given) && pair.contains(name));
        match names.iter().find(|name| **name == given).or_else(|| names.iter().find(means)) {
            Some(name) => drop(input.insert((*name).to_owned(), value)),
            None if reserved.contains(&given) && value == false => {}
            None if reserved.contains(&given) => return Err(refuse(given)),
            None => {
                let taken = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
                return Err(Error::invalid(format!("there is no argument `{given}`"), format!("It takes: {taken}.")));
            }
        }
    }
    Ok(input)
}

fn choices(schema: &Value) -> Vec<String> {
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    let own = list("enum").chain([&schema["const"]]).filter_map(Value::as_str).map(str::to_owned);
    own.chain(list("oneOf").chain(list("anyOf")).chain(schema.get("items")).flat_map(choices)).collect()
}

impl Field {
    /// `budget_tokens` is `--budget-tokens`, `session_id` is `--session`, and `files` is a repeated `--file`.
    pub fn flag(&self) -> String {
        let name = match self.shape {
            Shape::Switch if self.name == "success" => "failed",
            Shape::List if self.name != "tags" => self.name.trim_end_matches('s'),
            _ => self.name.trim_end_matches("_id"),
        };
        name.replace('_', "-")
    }
}
