//! The reference page, written from the registry so that it cannot drift.

use std::fmt::{Result, Write};

use schemars::generate::SchemaSettings;
use strum::VariantArray;

use crate::config::Settings;
use crate::ops::{Entry, Group, Spec, registry};
use crate::surface::fields;

const PREAMBLE: &str = "# Reference

`engram reference` writes this page. Output is a table on a terminal and JSON in a pipe; `--format table|json|jsonl`
and `--json` override that. Errors go to stderr and exit non-zero. MCP tools and HTTP routes take the JSON names.
";

pub fn page() -> String {
    let mut page = PREAMBLE.to_owned();
    // Writing to a string cannot fail.
    let _ = write_groups(&mut page).and_then(|()| write_settings(&mut page));
    page
}

fn write_groups(page: &mut String) -> Result {
    for group in Group::VARIANTS {
        for (nth, entry) in registry().filter(|entry| entry.spec.group == *group).enumerate() {
            if nth == 0 {
                writeln!(page, "\n## {group}")?;
            }
            write_entry(page, entry)?;
        }
    }
    Ok(())
}

fn write_entry(page: &mut String, entry: &Entry) -> Result {
    let Spec { command, summary, example, positional, tool, core_fields, reserved, routes, .. } = entry.spec;
    writeln!(
        page,
        "\n### {command}\n\n{summary}.\n\n```sh\n{}\n```",
        format!("engram {command} {example}").trim_end()
    )?;
    for (nth, field) in fields::of(entry).into_iter().enumerate() {
        if nth == 0 {
            writeln!(page, "\n| Argument | JSON | Meaning |\n|---|---|---|")?;
        }
        let argument = if positional.contains(&field.name.as_str()) {
            field.name.to_uppercase()
        } else {
            format!("--{}", field.flag())
        };
        let choices = (!field.choices.is_empty()).then(|| format!("one of {}", field.choices.join(", ")));
        let is_opened = routes.iter().any(|route| route.opened.contains(&field.name.as_str()));
        let marks = [
            (field.is_required, "required"),
            (field.is_on_by_default, "the flag makes it false"),
            (reserved.contains(&field.name.as_str()), if is_opened { "not over MCP" } else { "only in a terminal" }),
        ];
        let notes: Vec<String> = choices
            .into_iter()
            .chain(marks.into_iter().filter(|(is, _)| *is).map(|(_, mark)| mark.to_owned()))
            .collect();
        let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) };
        writeln!(page, "| `{argument}` | `{}` | {}{notes} |", field.name, field.help.replace('|', "\\|"))?;
    }
    let mut inlining =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
    let output = (entry.output_schema)(&mut inlining).to_value();
    let keys: Vec<String> =
        output["properties"].as_object().into_iter().flatten().map(|(key, _)| format!("`{key}`")).collect();
    let tool =
        tool.map(|name| format!(" MCP tool: `engram_{name}`{}.", if core_fields.is_empty() { "" } else { " (core)" }));
    let routes: Vec<String> = routes
        .iter()
        .map(|route| format!("`{} /v1/{}`", route.method.to_string().to_uppercase(), route.path))
        .collect();
    let routes = if routes.is_empty() { String::new() } else { format!(" HTTP: {}.", routes.join(", ")) };
    writeln!(page, "\nReturns {}.{}{routes}", keys.join(", "), tool.unwrap_or_default())
}

fn write_settings(page: &mut String) -> Result {
    writeln!(
        page,
        "\n## Settings\n\nA flag comes first, then the environment, then `engram/config.toml` in the XDG config folder. `ENGRAM_DB` names"
    )?;
    writeln!(page, "the store, `ENGRAM_POLICY` the policy, and `ENGRAM_NOW` (RFC 3339) the clock, for replays.")?;
    writeln!(page, "\n| Key | Default | Meaning |\n|---|---|---|")?;
    Settings::default()
        .by_key()
        .iter()
        .try_for_each(|(key, value)| writeln!(page, "| `{key}` | {value} | {} |", Settings::describe(key)))
}
