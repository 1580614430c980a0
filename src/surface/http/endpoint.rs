//! One route of one operation: which fields it takes and where, and the way from a request to an input.

use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::ops::{Entry, Method, Route, registry};
use crate::surface::fields::{self, Field, Shape};

/// The most that a `limit` may ask for, which bounds the size of an answer.
pub const MAX_LIMIT: u64 = 500;

pub struct Endpoint {
    pub entry: &'static Entry,
    pub route: Route,
    /// The name of the path's parameter, with the field that it fills.
    pub in_path: Option<(&'static str, Field)>,
    /// In the query of a GET, else in the body.
    pub fields: Vec<Field>,
}

impl Endpoint {
    pub fn all() -> impl Iterator<Item = Self> {
        registry().flat_map(|entry| entry.spec.routes.iter().map(move |route| Self::new(entry, *route)))
    }

    fn new(entry: &'static Entry, route: Route) -> Self {
        let mut fields = fields::of(entry);
        let parameter = route.path.split('/').find_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let in_path = parameter.and_then(|name| {
            let at = fields.iter().position(|field| field.name.trim_end_matches('s') == name)?;
            Some((name, fields.remove(at)))
        });
        let is_patch = route.method == Method::Patch;
        fields.retain(|field| {
            let name = field.name.as_str();
            route.opened.contains(&name) || !(is_patch || entry.spec.reserved.contains(&name))
        });
        for field in &mut fields {
            field.is_required |= is_patch && route.opened.first() == Some(&field.name.as_str());
        }
        Self { entry, route, in_path, fields }
    }

    pub fn path(&self) -> String {
        format!("/v1/{}", self.route.path)
    }

    pub fn input(&self, parameter: Option<&str>, query: &str, body: &[u8]) -> Result<Value> {
        let given = match self.route.method {
            Method::Get => self.read_query(query)?,
            _ if query.is_empty() => read_body(body)?,
            _ => return Err(Error::invalid("this route takes no query", "Put its arguments in a JSON body.")),
        };
        let spec = self.entry.spec;
        let mut input = fields::checked(&self.fields, spec.reserved, given, |name| {
            let next_step = format!("Run `engram {}` in a terminal, or see /openapi.json.", spec.command);
            Error::forbidden(format!("this route does not allow `{name}`"), next_step)
        })?;
        let is_given = |field: &Field| input.get(&field.name).is_some_and(|value| !value.is_null());
        if let Some(missing) = self.fields.iter().find(|field| field.is_required && !is_given(field)) {
            return Err(Error::invalid(format!("`{}` is missing", missing.name), "/openapi.json lists the arguments."));
        }
        if input.get("limit").and_then(Value::as_u64).is_some_and(|limit| limit > MAX_LIMIT) {
            return Err(Error::invalid(format!("`limit` is over {MAX_LIMIT}"), "Read it in pages, with `offset`."));
        }
        if let Some(((_, field), text)) = self.in_path.as_ref().zip(parameter) {
            input.insert(field.name.clone(), if field.shape == Shape::List { [text].into() } else { text.into() });
        }
        Ok(input.into())
    }

    /// A list is given by repeating its name.
    fn read_query(&self, query: &str) -> Result<Map<String, Value>> {
        let mut given = Map::new();
        for (name, text) in form_urlencoded::parse(query.as_bytes()) {
            let shape = self.fields.iter().find(|field| field.name == name).map_or(Shape::Text, |field| field.shape);
            let is_not = |what: &str| Error::invalid(format!("`{name}` is `{text}`"), format!("Give {what}."));
            let value: Value = match shape {
                Shape::Switch => text.parse::<bool>().map_err(|_| is_not("true or false"))?.into(),
                Shape::Integer => text.parse::<u64>().map_err(|_| is_not("a whole number, 0 or more"))?.into(),
                Shape::Text => text.as_ref().into(),
                Shape::List => [text.as_ref()].into(),
            };
            match given.get_mut(name.as_ref()) {
                Some(Value::Array(list)) => list.push(text.into()),
                Some(_) => return Err(Error::invalid(format!("`{name}` is given twice"), "Give it once.")),
                None => drop(given.insert(name.into_owned(), value)),
            }
        }
        Ok(given)
    }
}

fn read_body(body: &[u8]) -> Result<Map<String, Value>> {
    if body.is_empty() {
        return Ok(Map::new());
    }
    serde_json::from_slice(body).map_err(|error| {
        Error::invalid(format!("the body is not a JSON object: {error}"), "Send the arguments as one.")
    })
}
