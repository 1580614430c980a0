//! What an operation is, and its type-erased entry in the registry.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::App;
use super::view::{FollowUp, Show, View};
use super::wiring::can_ask;
use crate::error::{Error, Result};

/// An operation is its input. The doc comments on the fields are their help on every surface.
pub trait Operation: DeserializeOwned + JsonSchema {
    const SPEC: Spec;
    type Output: Serialize + JsonSchema + Show;

    fn run(self, app: &App) -> Result<Self::Output>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum Group {
    Setup,
    Write,
    Work,
    Recall,
    Govern,
    Transfer,
    Upkeep,
    Measure,
}

/// The most that an operation does when an agent calls it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Adds, or changes in a way that can be undone.
    Writes,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Method {
    Get,
    Post,
    Patch,
}

/// A way to an operation over HTTP.
#[derive(Debug, Clone, Copy)]
pub struct Route {
    pub method: Method,
    /// What follows `/v1/`. A `{name}` in it gives the field of that name, or the one item of the list `names`.
    pub path: &'static str,
    /// Reserved fields that it takes all the same. None of them may name a program or a file.
    pub opened: &'static [&'static str],
}

impl Route {
    pub const fn get(path: &'static str) -> Self {
        Self { method: Method::Get, path, opened: &[] }
    }

    pub const fn post(path: &'static str) -> Self {
        Self { method: Method::Post, path, opened: &[] }
    }

    /// A change, whose body has only these fields and needs the first.
    pub const fn patch(path: &'static str, fields: &'static [&'static str]) -> Self {
        Self { method: Method::Patch, path, opened: fields }
    }

    pub const fn opening(self, opened: &'static [&'static str]) -> Self {
        Self { opened, ..self }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Spec {
    pub group: Group,
    /// The words after `engram`.
    pub command: &'static str,
    pub summary: &'static str,
    /// What follows the command in an example.
    pub example: &'static str,
    /// The fields that the command line takes by position, in order.
    pub positional: &'static [&'static str],
    /// Its MCP name, after `engram_`.
    pub tool: Option<&'static str>,
    /// The fields that the core tool list shows. An operation without any is not a core tool.
    pub core_fields: &'static [&'static str],
    /// The fields that may not be given over MCP, nor over HTTP unless a route opens them.
    pub reserved: &'static [&'static str],
    pub routes: &'static [Route],
    pub effect: Effect,
}

impl Spec {
    pub const fn new(group: Group, command: &'static str, summary: &'static str) -> Self {
        Self {
            group,
            command,
            summary,
            example: "",
            positional: &[],
            tool: None,
            core_fields: &[],
            reserved: &[],
            routes: &[],
            effect: Effect::Reads,
        }
    }

    pub const fn example(self, example: &'static str) -> Self {
        Self { example, ..self }
    }

    pub const fn positional(self, positional: &'static [&'static str]) -> Self {
        Self { positional, ..self }
    }

    pub const fn tool(self, name: &'static str) -> Self {
        Self { tool: Some(name), ..self }
    }

    pub const fn core(self, core_fields: &'static [&'static str]) -> Self {
        Self { core_fields, ..self }
    }

    pub const fn reserved(self, reserved: &'static [&'static str]) -> Self {
        Self { reserved, ..self }
    }

    pub const fn routes(self, routes: &'static [Route]) -> Self {
        Self { routes, ..self }
    }

    pub const fn writes(self) -> Self {
        Self { effect: Effect::Writes, ..self }
    }
}

pub struct Entry {
    pub spec: Spec,
    pub input_schema: fn() -> Schema,
    pub output_schema: fn(&mut SchemaGenerator) -> Schema,
    pub call: fn(&App, Value) -> Result<Response>,
}

pub struct Response {
    pub json: Value,
    pub view: View,
    /// False when the operation ran but found something wrong, as a failed check does.
    pub is_success: bool,
    /// Nothing unless a person can be asked.
    pub follow_up: Option<FollowUp>,
}

impl Entry {
    pub const fn of<O: Operation>() -> Self {
        Self {
            spec: O::SPEC,
            input_schema: schema::<O>,
            output_schema: SchemaGenerator::subschema_for::<O::Output>,
            call: call::<O>,
        }
    }
}

fn schema<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator()
        .into_root_schema_for::<T>()
}

fn call<O: Operation>(app: &App, input: Value) -> Result<Response> {
    let help = || format!("`engram {} --help` lists the arguments.", O::SPEC.command);
    let operation: O =
        serde_json::from_value(input).map_err(|error| Error::invalid(format!("bad arguments: {error}"), help()))?;
    let output = operation.run(app)?;
    if app.has_written.get() && matches!(O::SPEC.group, Group::Write | Group::Work | Group::Govern | Group::Transfer) {
        app.link_newest();
        app.embed_newest();
    }
    let json = serde_json::to_value(&output).map_err(|error| {
        Error::unavailable(format!("cannot write the result: {error}"), "Check for paths that are not UTF-8.")
    })?;
    let follow_up = output.follow_up().filter(|_| can_ask(app));
    Ok(Response { json, view: output.show(app.now()), is_success: output.is_success(), follow_up })
}
