//! Edits JSON, JSONC and JSON5 through a syntax tree that keeps comments, order and layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Map, Value};

use super::{Edited, SERVER};
use crate::agents::wiring::{Format, hook_words};

fn parse(text: &str, format: Format) -> Edited<CstRootNode> {
    let loose = format == Format::Json5;
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_missing_commas: false,
        allow_loose_object_property_names: loose,
        allow_single_quoted_strings: loose,
        allow_hexadecimal_numbers: loose,
        allow_unary_plus_numbers: loose,
        allow_bare_decimal_point_numbers: loose,
        allow_non_finite_numbers: loose,
        allow_extended_string_escapes: loose,
    };
    CstRootNode::parse(text, &options).map_err(|error| format!("it is not valid JSON: {error}"))
}

pub fn read(text: &str, format: Format) -> Edited<Value> {
    Ok(parse(text, format)?.to_serde_value().unwrap_or_default())
}

/// The object at a path, created if need be.
fn object_at<'a>(root: &CstRootNode, path: impl IntoIterator<Item = &'a str>) -> Edited<CstObject> {
    let top = root.object_value_or_create().ok_or("it does not hold a JSON object")?;
    path.into_iter().try_fold(top, |object, key| {
        refuse_twice(&object, key)?;
        object.object_value_or_create(key).ok_or_else(|| format!("`{key}` is not an object"))
    })
}

/// Clients read the last of two equal keys, and the tree finds the first.
fn refuse_twice(object: &CstObject, key: &str) -> Edited<()> {
    let found = object.properties().iter().filter(|property| property.decoded_name().as_deref() == Some(key)).count();
    if found > 1 { Err(format!("it has the key `{key}` twice")) } else { Ok(()) }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

fn set(object: &CstObject, key: &str, value: &Value) {
    match object.get(key) {
        Some(property) if property.to_serde_value().as_ref() == Some(value) => {}
        Some(property) => property.set_value(input(value)),
        None => drop(object.append(key, input(value))),
    }
}

/// Engram's handlers in an item of an event's list, which is a group of handlers or a handler itself.
fn own_handlers(item: &CstNode) -> Vec<CstObject> {
    let group = item.as_object().and_then(|item| item.array_value("hooks"));
    let handlers = group.map_or_else(|| vec![item.clone()], |group| group.elements());
    let is_own = |handler: &CstObject| handler.to_serde_value().is_some_and(|value| hook_words(&value).is_some());
    handlers.iter().filter_map(CstNode::as_object).filter(is_own).collect()
}

fn has_foreign_handlers(item: &CstNode) -> bool {
    let group = item.as_object().and_then(|item| item.array_value("hooks"));
    group.map_or(1, |group| group.elements().len()) > own_handlers(item).len()
}

/// Codex ties its approval to a hook's position, so ours go last and are updated where they stand.
pub fn add_hooks(text: &str, events: &Map<String, Value>, version: Option<u32>) -> Edited {
    let root = parse(text, Format::Json)?;
    let top = object_at(&root, [])?;
    if let Some(version) = version.filter(|_| top.get("version").is_none()) {
        set(&top, "version", &version.into());
    }
    let hooks = object_at(&root, ["hooks"])?;
    for (event, wanted) in events {
        refuse_twice(&hooks, event)?;
        let list = hooks.array_value_or_create(event).ok_or_else(|| format!("`hooks.{event}` is not a list"))?;
        let Some(item) = list.elements().into_iter().find(|item| !own_handlers(item).is_empty()) else {
            list.append(input(wanted));
            continue;
        };
        let wanted_handler = wanted.pointer("/hooks/0").unwrap_or(wanted);
        for handler in own_handlers(&item) {
            wanted_handler.as_object().into_iter().flatten().for_each(|(key, value)| set(&handler, key, value));
        }
        if let Some((group, matcher)) = item.as_object().zip(wanted.get("matcher"))
            && !has_foreign_handlers(&item)
        {
            set(&group, "matcher", matcher);
        }
    }
    Ok(root.to_string())
}

pub fn remove_hooks(text: &str, original: &str) -> Edited {
    let root = parse(text, Format::Json)?;
    let original = read(original, Format::Json).unwrap_or_default();
    let Some(property) = root.object_value().and_then(|top| top.get("hooks")) else { return Ok(text.to_owned()) };
    for event in property.object_value().map(|hooks| hooks.properties()).unwrap_or_default() {
        let items = event.array_value().map(|list| list.elements()).unwrap_or_default();
        for item in items.into_iter().filter(|item| !own_handlers(item).is_empty()) {
            if has_foreign_handlers(&item) {
                own_handlers(&item).into_iter().for_each(CstObject::remove);
            } else {
                item.remove();
            }
            if event.decoded_name().is_some_and(|name| original["hooks"].get(name).is_none()) {
                remove_if_empty(event.clone());
            }
        }
    }
    if root.to_string() != text && original.get("hooks").is_none() {
        remove_if_empty(property);
    }
    Ok(root.to_string())
}

/// One that holds a comment is not empty.
fn remove_if_empty(property: CstObjectProp) {
    let bare: Option<String> = property.value().map(|value| value.to_string().split_whitespace().collect());
    if matches!(bare.as_deref(), Some("{}" | "[]")) {
        property.remove();
    }
}

pub fn set_server(text: &str, format: Format, under: &str, fields: &[(&String, &Value)]) -> Edited {
    let root = parse(text, format)?;
    let server = object_at(&root, under.split('.').chain([SERVER]))?;
    for (key, value) in fields.iter() {
        set(&server, key, value);
    }
    Ok(root.to_string())
}

pub fn remove_server(text: &str, format: Format, under: &str, original: &str) -> Edited {
    let root = parse(text, format)?;
    let original = read(original, format).unwrap_or_default();
    let path: Vec<&str> = under.split('.').collect();
    if let Some(entry) = object_at(&root, path.iter().copied())?.get(SERVER) {
        entry.remove();
    }
    prune(&root, &path, &original)?;
    Ok(root.to_string())
}

/// Takes out what is empty along a path, unless the original had it.
fn prune(root: &CstRootNode, path: &[&str], original: &Value) -> Edited<()> {
    for depth in (0..path.len()).rev() {
        if original.pointer(&format!("/{}", path[..=depth].join("/"))).is_none()
            && let Some(entry) = object_at(root, path[..depth].iter().copied())?.get(path[depth])
        {
            remove_if_empty(entry);
        }
    }
    Ok(())
}

fn has_item(settings: &Value, under: &str, item: &str) -> bool {
    let list = settings.pointer(&format!("/{}", under.replace('.', "/"))).and_then(Value::as_array);
    list.is_some_and(|items| items.iter().any(|own| own == item))
}

/// The list at a dotted path, created if need be.
fn list_at(root: &CstRootNode, under: &str) -> Edited<CstArray> {
    let (parents, name) = under.rsplit_once('.').unwrap_or(("", under));
    let parent = object_at(root, parents.split_terminator('.'))?;
    refuse_twice(&parent, name)?;
    parent.array_value_or_create(name).ok_or_else(|| format!("`{under}` is not a list"))
}

pub fn add_item(text: &str, under: &str, item: &str) -> Edited {
    let root = parse(text, Format::Json)?;
    if !has_item(&read(text, Format::Json)?, under, item) {
        list_at(&root, under)?.append(input(&item.into()));
    }
    Ok(root.to_string())
}

pub fn remove_item(text: &str, under: &str, item: &str, original: &str) -> Edited {
    let (root, original) = (parse(text, Format::Json)?, read(original, Format::Json).unwrap_or_default());
    if has_item(&read(text, Format::Json)?, under, item) && !has_item(&original, under, item) {
        let items = list_at(&root, under)?.elements().into_iter();
        items.filter(|own| own.to_serde_value().is_some_and(|own| own == item)).for_each(CstNode::remove);
        prune(&root, &under.split('.').collect::<Vec<_>>(), &original)?;
    }
    Ok(root.to_string())
}
