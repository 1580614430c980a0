//! The registry as MCP tools, and the check on what an agent passes to them.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::ops::{Effect, Entry, registry};
use crate::surface::fields::{self, Field, Shape};

const PREFIX: &str = "engram_";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ToolSet {
    /// The tools and arguments of everyday work. Every session pays for this list in tokens.
    Core,
    All,
    /// For the plugin's server, when the agent has another.
    None,
}

impl ToolSet {
    fn entries(self) -> impl Iterator<Item = (&'static str, &'static Entry)> {
        let listed = registry()
            .filter(move |entry| self == Self::All || (self == Self::Core && !entry.spec.core_fields.is_empty()));
        listed.filter_map(|entry| Some((entry.spec.tool?, entry)))
    }

    pub fn find(self, name: &str) -> Option<&'static Entry> {
        self.entries().find(|(tool, _)| name.strip_prefix(PREFIX) == Some(tool)).map(|(_, entry)| entry)
    }

    pub fn list(self) -> Vec<Tool> {
        self.entries().map(|(name, entry)| self.describe(name, entry)).collect()
    }

    fn describe(self, name: &str, entry: &Entry) -> Tool {
        let spec = entry.spec;
        let mut fields = open_fields(entry);
        fields.retain(|field| self == Self::All || spec.core_fields.contains(&field.name.as_str()));
        let properties: JsonObject = fields.iter().map(|field| (field.name.clone(), property(field))).collect();
        let required: Vec<&str> =
            fields.iter().filter(|field| field.is_required).map(|field| field.name.as_str()).collect();
        let mut schema =
            JsonObject::from_iter([("type".to_owned(), json!("object")), ("properties".to_owned(), properties.into())]);
        schema.extend((!required.is_empty()).then(|| ("required".to_owned(), json!(required))));
        // Codex runs a tool without asking only if it is marked as one of these two.
        let annotations = match spec.effect {
            Effect::Reads => ToolAnnotations::new().read_only(true),
            Effect::Writes => ToolAnnotations::new().read_only(false).destructive(false),
        };
        Tool::new(format!("{PREFIX}{name}"), spec.summary, schema).with_annotations(annotations.open_world(false))
    }
}

fn open_fields(entry: &Entry) -> Vec<Field> {
    fields::of(entry).into_iter().filter(|field| !entry.spec.reserved.contains(&field.name.as_str())).collect()
}

/// Only the part of JSON Schema that every model provider accepts.
fn property(field: &Field) -> Value {
    let mut property = match field.shape {
        Shape::Switch => json!({"type": "boolean"}),
        Shape::Integer => json!({"type": "integer"}),
        Shape::List => json!({"type": "array", "items": {"type": "string"}}),
        Shape::Text if field.choices.is_empty() => json!({"type": "string"}),
        Shape::Text => json!({"type": "string", "enum": field.choices}),
    };
    property["description"] = field.help.as_str().into();
    property
}

/// The arguments as the operation's input. Nulls count as absent.
pub fn checked(entry: &Entry, mut arguments: JsonObject) -> Result<Value> {
    arguments.retain(|_, value| !value.is_null());
    let refuse = |name: &str| Error::users_only(&format!("give `{name}`"), entry.spec.command);
    fields::checked(&open_fields(entry), entry.spec.reserved, arguments, refuse).map(Into::into)
}
