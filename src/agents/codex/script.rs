//! Codex's `exec` tool, through which some models call every other tool from JavaScript. A rollout without items
//! has only such a script and what it printed, so the calls are read from its text.

use jsonc_parser::ParseOptions;
use serde_json::Value;

use crate::agents::history::files::{items, prose};

pub struct Call {
    pub tool: &'static str,
    /// Null unless they are written out.
    pub arguments: Value,
    /// Whether the script applies a patch afterwards.
    pub precedes_patch: bool,
}

/// The calls that start or poll a command, in the order in which they are written.
pub fn calls(script: &str) -> Vec<Call> {
    let call = |(at, mark): (usize, &str)| {
        let (name, rest) = script[at + mark.len()..].split_once('(')?;
        let tool = ["exec_command", "shell_command", "write_stdin"].into_iter().find(|tool| *tool == name)?;
        Some(Call {
            tool,
            arguments: literal(rest).unwrap_or_default(),
            precedes_patch: rest.contains("tools.apply_patch("),
        })
    };
    script.match_indices("tools.").filter_map(call).collect()
}

/// The key of a script's call, which is the same for a hook and for import.
pub fn key(script: &str, index: usize) -> String {
    format!("{script} {index}")
}

/// The object that the code begins with, if it holds nothing but literals.
fn literal(code: &str) -> Option<Value> {
    let (mut json, mut quote, mut is_escaped) = (String::new(), None, false);
    for c in code.chars() {
        match (quote, c) {
            (None, ')') => break,
            (None, '"' | '\'' | '`') => {
                quote = Some(c);
                json.push('"');
            }
            (None, _) => json.push(c),
            (Some(_), '\'' | '`' | '$') if is_escaped => json.push(c),
            (Some(_), _) if is_escaped => json.extend(['\\', c]),
            (Some(_), '\\') => {}
            (Some('`'), '{') if json.ends_with('$') => return None,
            (Some(open), _) if c == open => {
                quote = None;
                json.push('"');
            }
            (Some(_), '"') => json.push_str("\\\""),
            (Some(_), '\n') => json.push_str("\\n"),
            (Some(_), _) => json.push(c),
        }
        is_escaped = !is_escaped && quote.is_some() && c == '\\';
    }
    jsonc_parser::parse_to_serde_value(&json, &ParseOptions::default()).ok()
}

/// What a script printed since it was last asked.
pub struct Printed {
    pub texts: Vec<String>,
    /// The number under which the model waits for it, if it is still running.
    pub cell: Option<String>,
    pub is_complete: bool,
}

impl Printed {
    pub fn read(output: &Value) -> Self {
        let mut texts: Vec<String> =
            if output.is_string() { vec![prose(output)] } else { items(output).map(prose).collect() };
        let first = if texts.is_empty() { String::new() } else { texts.remove(0) };
        let (head, rest) = first.split_once("\nOutput:\n").unwrap_or((&first, ""));
        if !rest.is_empty() {
            texts.insert(0, rest.to_owned());
        }
        let cell =
            head.strip_prefix("Script running with cell ID ").and_then(|it| it.lines().next()).map(str::to_owned);
        Self { texts, cell, is_complete: head.starts_with("Script completed") }
    }
}

/// The result of each call, with its `output` and its `exit_code` or `session_id`. None if they cannot be paired.
pub fn results(call_count: usize, texts: &[String]) -> Vec<Value> {
    let values = texts.iter().filter_map(|text| serde_json::from_str::<Value>(text).ok());
    let listed = values.flat_map(|value| if let Value::Array(items) = value { items } else { vec![value] });
    let is_result =
        |value: &Value| value["output"].is_string() && (value["exit_code"].is_i64() || value["session_id"].is_i64());
    let results: Vec<Value> = listed.filter(is_result).collect();
    match results.len() {
        // Many scripts print the output alone.
        0 if call_count == 1 => vec![texts.join("\n").into()],
        count if count == call_count => results,
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_command_that_is_written_out_is_read() {
        let cases = [
            (r#"{cmd: "echo \"a)\" \\n", yield_time_ms: 10,}"#, Some(r#"echo "a)" \n"#)),
            (r#"{'cmd': 'it\'s "so"'}"#, Some(r#"it's "so""#)),
            ("{cmd: `a\nb \\`c\\``}", Some("a\nb `c`")),
            ("{cmd: `cat ${file}`}", None),
            ("{cmd: 'cat ' + file}", None),
            ("{cmd}", None),
        ];
        for (arguments, command) in cases {
            let calls = calls(&format!("text(await tools.exec_command({arguments}));"));
            assert_eq!(calls[0].arguments["cmd"].as_str(), command, "{arguments}");
        }
    }
}
