//! Edits TOML, keeping comments, order and layout.

use serde::Serialize;
use serde_json::Value;
use toml_edit::ser::ValueSerializer;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::{Edited, SERVER};

fn parse(text: &str) -> Edited<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("it is not valid TOML: {} on line {}", error.message(), before.matches('\n').count() + 1)
    })
}

pub fn read(text: &str) -> Edited<Value> {
    toml_edit::de::from_document(parse(text)?).map_err(|error| format!("it is not valid TOML: {}", error.message()))
}

fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> Edited<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut new = Table::new();
        new.set_implicit(true);
        parent.insert(key, Item::Table(new));
    }
    parent.get_mut(key).and_then(Item::as_table_like_mut).ok_or_else(|| format!("`{key}` is not a table"))
}

pub fn set_server(text: &str, under: &str, fields: &[(&String, &Value)]) -> Edited {
    let mut document = parse(text)?;
    // Comments at the end belong to what is above them, not below the new table.
    if document.get(under).is_none() && !text.is_empty() {
        let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
        return Ok(format!("{text}{gap}{}", set_server("", under, fields)?));
    }
    let server = table(table(document.as_table_mut(), under)?, SERVER)?;
    for (key, value) in fields {
        server.insert(key, Item::Value(value.serialize(ValueSerializer::new()).map_err(|error| error.to_string())?));
    }
    Ok(document.to_string())
}

pub fn remove_server(text: &str, under: &str) -> Edited {
    let mut document = parse(text)?;
    let Some(server) = table(document.as_table_mut(), under)?.get_mut(SERVER) else { return Ok(text.to_owned()) };
    // The parser gives the comments above a header to its table, but they are the user's.
    let above = server.as_table().and_then(|table| table.decor().prefix()?.as_str()).unwrap_or_default();
    let comments = above.contains('#').then(|| above.strip_suffix('\n').unwrap_or(above).to_owned());
    let (Some(comments), Some(server)) = (comments, server.as_table_mut()) else {
        table(document.as_table_mut(), under)?.remove(SERVER);
        return Ok(document.to_string());
    };
    server.clear();
    server.decor_mut().set_prefix(format!("{comments}\n"));
    let header = format!("[{under}.{SERVER}]");
    let emptied = document.to_string();
    let rest = emptied.replacen(&format!("\n\n{header}\n"), "\n", 1).replacen(&format!("\n{header}\n"), "\n", 1);
    if rest == emptied { Err(format!("the header of {header} has been rewritten")) } else { Ok(rest) }
}
