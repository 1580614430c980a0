//! Secrets known by a name that stands next to them, in code, configuration, commands and prose.

use std::ops::Range;

use super::entropy::has_stray_digit;
use super::judge::Binding;
use super::judge::{is_secret, opens_line};
use super::names::{Kind, Name, word_before};
use super::value::{Value, ahead, behind, is_sentence};
use crate::text::{mentions, opens_with};

const BLANKS: [char; 2] = [' ', '\t'];

pub fn find(text: &str, names: &[Name]) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    let mut done = 0;
    for name in names {
        if name.range.start >= done
            && let Some(secret) = linked(text, name).or_else(|| named_afterwards(text, name))
        {
            done = done.max(secret.end);
            secrets.push(secret);
        }
    }
    secrets
}

fn linked(text: &str, name: &Name) -> Option<Range<usize>> {
    let window = ahead(text, name.range.end);
    let (binding, rest) = link_in(window, name, text)?;
    let offset = |rest: &str| name.range.end + window.len() - rest.len();
    let line = rest.lines().next().unwrap_or_default().trim_end();
    if binding == Binding::Colon && name.kind >= Kind::Likely && ["|", "|-", "|+", ">", ">-"].contains(&line) {
        return yaml_block(text, name.range.start, offset(rest));
    }
    let is_on_next_line = (matches!(line, "" | "\\" | "(") || line.starts_with("<<")) && binding != Binding::Beside;
    let rest = if is_on_next_line { rest[line.len()..].trim_start() } else { rest };
    let value = Value::at(text, offset(rest));
    if is_on_next_line && !value.is_quoted() {
        let stands_alone = value.rest_of_line().trim().is_empty() && !value.text.contains(['=', ':', '/']);
        return (stands_alone && is_secret(text, name, Binding::Beside, &value)).then(|| value.range());
    }
    if let Some(credentials) = after_scheme(text, &value) {
        return is_secret(text, name, Binding::Verb, &credentials).then(|| credentials.range());
    }
    if !is_secret(text, name, binding, &value) {
        if matches!(binding, Binding::Beside | Binding::Verb) {
            return None;
        }
        let (binding, rest) = after_fallback(rest).map(|rest| (Binding::Equals, rest)).or_else(|| wrapped(rest))?;
        let inner = Value::at(text, offset(rest));
        return (inner.is_quoted() && is_secret(text, name, binding, &inner)).then(|| inner.range());
    }
    let mut range = value.range();
    // A YAML or INI value runs to the end of its line.
    let tail = value.rest_of_line().split(" #").next().unwrap_or_default().trim_end();
    let is_plain_tail = tail.chars().all(|c| c.is_alphanumeric() || c == ' ') && !is_sentence(tail.trim());
    if matches!(binding, Binding::Colon | Binding::Equals)
        && !value.is_quoted()
        && is_plain_tail
        && opens_line(text, name)
    {
        range.end += tail.len();
    }
    Some(range)
}

/// Finds a secret that comes before its name, as in `use "…" as the passphrase` and `… is my password`.
fn named_afterwards(text: &str, name: &Name) -> Option<Range<usize>> {
    let before = behind(text, name.range.start);
    let links = [" as the ", " as your ", " as my ", " as ", " is the ", " is my ", " is your ", " for the "];
    let (at, binding) = links.iter().filter_map(|binding| Some((before.rfind(binding)?, binding))).min()?;
    // One word may qualify the name, as in "the admin password".
    if name.kind < Kind::Secret || before[at + binding.len()..].matches([' ', '\n']).count() > 1 {
        return None;
    }
    let lead = &before[..at];
    let start = match lead.chars().next_back()? {
        quote @ ('"' | '\'' | '`') => lead[..at - 1].rfind(quote)?,
        _ => lead.rfind([' ', '\n']).map_or(0, |space| space + 1),
    };
    let value = Value::at(text, name.range.start - before.len() + start);
    let is_literal = value.is_quoted() && !lead.ends_with('`');
    is_secret(text, name, if is_literal { Binding::Equals } else { Binding::Beside }, &value).then(|| value.range())
}

/// The binding, and the text from the value on. `window` follows the name.
fn link_in<'a>(window: &'a str, name: &Name, text: &str) -> Option<(Binding, &'a str)> {
    let closed = window.trim_start_matches(['\\', '"', '\'', '`', ']', '*']);
    let is_quoted = window.starts_with(['\\', '"', '\'']);
    let spaced = closed.trim_start_matches(BLANKS);
    let after = |mark: &str| spaced.strip_prefix(mark).map(|rest| rest.trim_start_matches(BLANKS));
    let before = behind(text, name.range.start);
    if let Some(rest) = after_value_key(closed) {
        return Some((Binding::Literal, rest));
    }
    if before.ends_with("${") {
        let default = after(":-").or(after(":=")).or(after(":").filter(|rest| rest.starts_with(char::is_alphabetic)));
        return default.map(|rest| (Binding::Literal, rest));
    }
    if before.ends_with(['$', '/']) && !spaced.starts_with('=') || opens_with(spaced, &["::", "=~", "->"]) {
        return None;
    }
    if let Some(rest) = ["===", "==", "!==", "!="].into_iter().find_map(after) {
        return Some((Binding::Beside, rest));
    }
    if let Some(rest) = [":=", "=>", "?=", "||=", "<-"].into_iter().find_map(after).or_else(|| after_type(spaced)) {
        return Some((Binding::Equals, rest));
    }
    if let Some(rest) = after("=") {
        let is_tight = spaced.len() == closed.len();
        // `TOKEN= make` sets nothing.
        return Some(if is_tight { (Binding::Literal, &spaced[1..]) } else { (Binding::Equals, rest) })
            .filter(|_| !(is_tight && name.is_upper_case() && opens_with(&spaced[1..], &[" ", "\n", "\r"])));
    }
    let numbered = spaced.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(": ");
    if let Some(rest) = after(":").or(numbered).or_else(|| after("：")) {
        return Some((Binding::Colon, rest.strip_prefix("** ").unwrap_or(rest)));
    }
    if let Some(rest) = element_text(before, closed) {
        return Some((Binding::Literal, rest));
    }
    if let Some(rest) = after(",").filter(|_| is_quoted) {
        // Only a call's first argument names its second.
        let callee = before.trim_end_matches(['"', '\'', '\\']).strip_suffix('(').and_then(|it| it.rsplit(' ').next());
        if callee.is_none() && !name.text.starts_with('-') {
            return None;
        }
        let sets = mentions(callee.unwrap_or_default(), &["env", "Env", "define", "set", "Set", "put", "Add"]);
        return Some((if sets || name.text.starts_with('-') { Binding::Equals } else { Binding::Beside }, rest));
    }
    if let Some(rest) = closed.strip_prefix('(').filter(|rest| rest.starts_with(['"', '\''])) {
        let sets = opens_with(name.text, &["set", "with", "Set", "With"])
            || (before.ends_with('.') && name.text == "password");
        return Some((if sets { Binding::Equals } else { Binding::Beside }, rest));
    }
    if let Some(rest) = after_verb(closed) {
        return Some((Binding::Verb, rest));
    }
    if let Some(rest) = after("|") {
        return Some((Binding::Beside, rest));
    }
    let line = before.rsplit('\n').next().unwrap_or_default();
    let is_setting = (name.text.starts_with('-') && !window.starts_with('`'))
        || ["ENV", "ARG", "define", "setenv", "setx"].contains(&word_before(text, name.range.start))
        || mentions(line, &["config set ", "configure set ", "set -x ", "set -gx "])
        || (line.contains("machine ") && line.contains(" login "))
        || (name.kind == Kind::Password && name.is_upper_case() && spaced.starts_with('\''))
        || ["requirepass", "masterauth", "rootpw", "bindpw"].contains(&name.text);
    let binding = if is_setting { Binding::Literal } else { Binding::Beside };
    (spaced.len() < closed.len() && !spaced.starts_with(['-', '<', '>'])).then_some((binding, spaced))
}

/// A name and its value as two fields: `name: X` above `value: …`, `key="X" value="…"`, `variable "X" { default = …`.
fn after_value_key(after_name: &str) -> Option<&str> {
    let rest = after_name.trim_start_matches(|c: char| c.is_whitespace() || ",{".contains(c));
    if rest.len() == after_name.len() {
        return None;
    }
    let mut rest = rest.trim_start_matches(['\\', '"', '\'']);
    while opens_with(rest, &["type", "description", "sensitive", "nullable", "Type", "Description", "NoEcho"]) {
        rest = rest.split_once('\n')?.1.trim_start();
    }
    let keys = ["value", "Value", "default", "Default", "ParameterValue", "--value", "--body", "--secret-string"];
    let key = keys.into_iter().find(|key| rest.starts_with(key))?;
    let rest = rest[key.len()..].trim_start_matches(['\\', '"', '\'']).trim_start_matches(BLANKS);
    let value = rest.strip_prefix([':', '=']).or(key.starts_with('-').then_some(rest))?;
    Some(value.trim_start_matches(BLANKS))
}

/// `<name>…</`, `<entry key="name">…</` and `name</key><value>…</`.
fn element_text<'a>(before: &str, after_name: &'a str) -> Option<&'a str> {
    let is_in_tag = before.rfind('<') > before.rfind(['>', '\n']) && !before.ends_with("</");
    let (tag, rest) = after_name.split_once('>').filter(|(tag, _)| !tag.contains('\n'))?;
    let rest = rest.trim_start();
    let rest = match ["<value>", "<string>", "<![CDATA["].iter().find_map(|inner| rest.strip_prefix(inner)) {
        Some(inner) if is_in_tag || tag.starts_with("</") => inner,
        _ if is_in_tag && (tag.is_empty() || before.ends_with(['<', ':'])) => rest,
        _ => return None,
    };
    rest.contains("</").then_some(rest)
}

/// `: &str = …`, `[] = …` and Go's ` string = …`.
fn after_type(after_name: &str) -> Option<&str> {
    let (annotation, rest) = after_name.split_once('=')?;
    let is_type = opens_with(annotation, &[":", "?:", "[", "string ", "{ get"])
        && annotation.ends_with(' ')
        && annotation.chars().all(|c| c.is_ascii_alphanumeric() || " :?&'[]<>|._{};".contains(c));
    is_type.then(|| rest.trim_start_matches(BLANKS))
}

/// The text after the verb in prose such as "the password for the staging database is …".
fn after_verb(after_name: &str) -> Option<&str> {
    const MOST_WORDS: usize = 7;
    let mut rest = after_name.strip_prefix(' ').or(after_name.strip_prefix("s "))?;
    for _ in 0..MOST_WORDS {
        let (word, after) = rest.split_once([' ', '\n'])?;
        if ["is", "was", "to", "be", "is:", "ist", "lautet", "est", "es"].contains(&word) || word.ends_with(':') {
            return Some(["now ", "still ", "just "].iter().find_map(|it| after.strip_prefix(it)).unwrap_or(after));
        }
        let ends_line = rest[word.len()..].starts_with('\n');
        if ends_line || word.ends_with(['.', ',']) || word.contains(['=', '(', '{', ';']) || has_stray_digit(word) {
            return None;
        }
        rest = after;
    }
    None
}

/// What follows `Bearer` or `Basic`.
fn after_scheme<'a>(text: &'a str, value: &Value<'a>) -> Option<Value<'a>> {
    let scheme = value.text.split(' ').next()?;
    let end = value.start() + scheme.len();
    let is_scheme = ["bearer", "basic", "token", "digest", "apikey", "api-key", "bot", "key", "ssws"]
        .contains(&scheme.to_ascii_lowercase().as_str());
    (is_scheme && text[end..].starts_with(' ')).then(|| Value::at(text, end + 1))
}

/// The literal in `= String::from("…")`. It may be a setting's name and not a secret, so it gets a weak binding.
fn wrapped(rest: &str) -> Option<(Binding, &str)> {
    let quote = rest.find(['"', '\'', ' ', '\n']).filter(|at| rest[..*at].contains('('))?;
    Some((Binding::Beside, &rest[quote..]))
}

/// The default in `env.TOKEN || "…"`.
fn after_fallback(rest: &str) -> Option<&str> {
    let line = rest.lines().next()?;
    let end = [" || ", " ?? ", " or ", " ?: "].iter().find_map(|mark| Some(line.find(mark)? + mark.len()))?;
    Some(&rest[end..])
}

/// The lines after `name: |` that are indented further than the name.
fn yaml_block(text: &str, name_start: usize, mark: usize) -> Option<Range<usize>> {
    let indent = behind(text, name_start).rsplit('\n').next()?.len();
    let start = mark + ahead(text, mark).find('\n')? + 1;
    let inside = |line: &&str| line.len() - line.trim_start_matches(' ').len() > indent;
    let length: usize = text[start..].split_inclusive('\n').take_while(inside).map(str::len).sum();
    let block = &text[start..start + length];
    let from = start + block.len() - block.trim_start().len();
    (!block.trim().is_empty()).then(|| from..from + block.trim().len())
}
