//! The OpenAPI document, written from the registry so that it cannot drift.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::endpoint::{Endpoint, MAX_LIMIT};
use super::problem::{Problem, ProblemKind};
use crate::ops::Method;
use crate::surface::fields::{Field, Shape};

const PROBLEMS: [(ProblemKind, &str, &str); 8] = [
    (ProblemKind::Invalid, "Invalid", "The input is malformed or out of range"),
    (ProblemKind::Unauthorized, "Unauthorized", "The token is missing or wrong"),
    (ProblemKind::Forbidden, "Forbidden", "The host, the origin or the act is not allowed"),
    (ProblemKind::NotFound, "NotFound", "Something that was named does not exist"),
    (ProblemKind::Conflict, "Conflict", "The present state does not allow it"),
    (ProblemKind::TooLarge, "TooLarge", "The body is over the limit"),
    (ProblemKind::RateLimited, "RateLimited", "Too many requests; see Retry-After"),
    (ProblemKind::Unavailable, "Unavailable", "The store is busy or cannot be used"),
];

pub fn document() -> Value {
    let settings = SchemaSettings::draft2020_12().for_serialize();
    let mut schemas =
        settings.with(|settings| settings.definitions_path = "/components/schemas".into()).into_generator();
    let mut paths = json!({
        "/healthz": health("liveness", "Whether the server is running"),
        "/readyz": health("readiness", "Whether the store and the settings can be read"),
    });
    for endpoint in Endpoint::all() {
        paths[endpoint.path()][endpoint.route.method.to_string()] = operation(&endpoint, &mut schemas);
    }
    let error =
        json!({"type": "object", "properties": {"error": schemas.subschema_for::<Problem>()}, "required": ["error"]});
    let problems = PROBLEMS.map(|(_, name, meaning)| (name.to_owned(), answer(meaning, &error)));
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Engram", "version": env!("CARGO_PKG_VERSION"), "description": env!("CARGO_PKG_DESCRIPTION")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": Map::from_iter(problems),
            "schemas": schemas.take_definitions(true),
        },
    })
}

fn operation(endpoint: &Endpoint, schemas: &mut SchemaGenerator) -> Value {
    let (spec, route) = (endpoint.entry.spec, endpoint.route);
    let inputs = (endpoint.entry.input_schema)().to_value();
    let schema = |field: &Field, may_be_null: bool| {
        let mut schema = inputs["properties"][&field.name].clone();
        if field.name == "limit" {
            schema["maximum"] = MAX_LIMIT.into();
        }
        if field.shape == Shape::Text && field.choices.is_empty() && (field.is_required || field.name == "scope") {
            schema["minLength"] = 1.into();
        }
        tidied(schema, may_be_null)
    };
    let words = route.path.split(['/', '-']).map(|word| if word.starts_with('{') { "by_id" } else { word });
    let mut operation = json!({
        "operationId": format!("{}_{}", route.method, words.collect::<Vec<_>>().join("_")),
        "summary": spec.summary,
        "tags": [spec.group.to_string()],
    });
    let in_path = endpoint.in_path.iter().map(|(name, field)| {
        json!({"name": name, "in": "path", "required": true, "description": field.help, "schema": {"type": "string"}})
    });
    let mut parameters: Vec<Value> = in_path.collect();
    if route.method == Method::Get {
        parameters.extend(endpoint.fields.iter().map(|field| {
            json!({"name": field.name, "in": "query", "required": field.is_required, "description": field.help, "schema": schema(field, false)})
        }));
    } else if !endpoint.fields.is_empty() {
        let properties: Map<_, _> =
            endpoint.fields.iter().map(|field| (field.name.clone(), schema(field, !field.is_required))).collect();
        let required: Vec<_> =
            endpoint.fields.iter().filter(|field| field.is_required).map(|field| &field.name).collect();
        let body =
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
        operation["requestBody"] =
            json!({"required": !required.is_empty(), "content": {"application/json": {"schema": body}}});
    }
    operation["parameters"] = parameters.into();
    operation["responses"] = responses(&(endpoint.entry.output_schema)(schemas).to_value());
    operation
}

/// A field's schema, without `null` where that cannot be given.
fn tidied(mut schema: Value, may_be_null: bool) -> Value {
    if let Some(keywords) = schema.as_object_mut().filter(|_| !may_be_null) {
        keywords.retain(|_, value| !value.is_null());
        for choices in keywords.values_mut().filter_map(Value::as_array_mut) {
            choices.retain(|choice| !choice.is_null() && choice != "null" && choice["type"] != "null");
        }
        if let Some([only]) = keywords.get("type").and_then(Value::as_array).map(Vec::as_slice) {
            keywords["type"] = only.clone();
        }
    }
    schema
}

fn health(id: &str, summary: &str) -> Value {
    let ok = json!({"type": "object", "properties": {"ok": {"const": true}}, "required": ["ok"]});
    let mut responses = responses(&ok);
    if let Some(responses) = responses.as_object_mut() {
        responses.retain(|status, _| ["200", "403", "503"].contains(&status.as_str()));
    }
    json!({"get": {"operationId": id, "summary": summary, "tags": ["Health"], "security": [], "responses": responses}})
}

fn responses(result: &Value) -> Value {
    let mut responses = json!({"200": answer("The result", result)});
    for (kind, name, _) in PROBLEMS {
        responses[kind.status().as_str()] = json!({"$ref": format!("#/components/responses/{name}")});
    }
    responses
}

fn answer(description: &str, schema: &Value) -> Value {
    json!({"description": description, "content": {"application/json": {"schema": schema}}})
}
