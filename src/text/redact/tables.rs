//! Secrets known by the heading of their column, in CSV, a database client's output or a Markdown table.

use std::ops::Range;

use super::names::{Kind, Name};
use super::value::{Look, Value, ahead, behind};

const SEPARATORS: [&str; 5] = ["|", "│", "\t", ",", "  "];

pub fn find(text: &str, names: &[Name]) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    let mut done = 0;
    for name in names.iter().filter(|name| name.kind >= Kind::Likely) {
        if name.range.start >= done {
            done = done.max(column_below(text, name, &mut secrets).unwrap_or_default());
        }
    }
    secrets
}

/// Adds the cells under a name that is a heading, and returns where the table ends.
fn column_below(text: &str, name: &Name, secrets: &mut Vec<Range<usize>>) -> Option<usize> {
    let start = name.range.start - behind(text, name.range.start).rsplit('\n').next()?.len();
    let end = name.range.end + ahead(text, name.range.end).find('\n')?;
    let separator = SEPARATORS.into_iter().find(|separator| text[start..end].trim().contains(separator))?;
    let headings = cells(&text[start..end], separator);
    let is_heading = |cell: &&str| cell.chars().all(|c| c.is_alphabetic() || "_- ".contains(c));
    // A list of names in code has a space after each comma, or a comma at its end.
    let is_list = separator == "," && (text[start..end].contains(", ") || headings.last() == Some(&""));
    let column =
        headings.iter().position(|cell| *cell == name.text).filter(|_| headings.iter().all(is_heading) && !is_list)?;
    let mut done = end;
    for line in text[end + 1..].split_inclusive('\n') {
        let row = cells(line, separator);
        let is_rule = !line.contains(char::is_alphanumeric) && !line.trim().is_empty();
        if row.len() != headings.len() && !is_rule {
            break;
        }
        done += line.len();
        let Some(cell) = row.get(column).filter(|cell| !cell.contains(' ')) else { continue };
        let look = Value::literal(cell).look();
        if matches!(look, Look::Mixed | Look::Random) || (name.kind == Kind::Password && look != Look::Reference) {
            let start = cell.as_ptr().addr() - text.as_ptr().addr();
            secrets.push(start..start + cell.len());
        }
    }
    Some(done)
}

fn cells<'a>(line: &'a str, separator: &str) -> Vec<&'a str> {
    let cells = line.split(separator).map(|cell| cell.trim().trim_matches(['`', '"']));
    cells.filter(|cell| !cell.is_empty() || separator != "  ").collect()
}
