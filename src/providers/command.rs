//! Asks any program of the user's choosing: one JSON question on its standard input, and the answer on its output.

use std::time::Duration;

use serde_json::{Map, Value};

use super::completion::{ModelAnswer, ModelRequest};
use super::program::Program;
use crate::error::{Error, Result};

/// Splits a line into words as a shell would.
pub fn words(line: &str) -> Result<Vec<String>> {
    let next_step = "Give it as in `--command '/path/to/ask-my-model --json'`, with its quotes closed.";
    let words = shlex::split(line).filter(|words| !words.is_empty());
    words.ok_or_else(|| Error::invalid("the command provider has no command line that can be read", next_step))
}

pub fn ask(question: &ModelRequest, words: &[String], timeout: Duration) -> Result<ModelAnswer> {
    let program = Program::find(&words[0], "Give the program's absolute path.", timeout)?;
    let mut input: Map<String, Value> = question.envelope.cloned().unwrap_or_default();
    input.insert("prompt".to_owned(), format!("{}\n{}", question.instructions, question.text).into());
    let printed = program.run(&Value::from(input).to_string(), |command| {
        command.args(&words[1..]);
    })?;
    if !printed.has_succeeded {
        let next_step = "Try the command by hand. It runs in an empty folder, so its paths must be absolute.";
        // It may have failed on this question alone, so the others are still tried.
        return Err(Error::invalid(program.gave_no_answer(&(printed.errors + &printed.output)), next_step));
    }
    Ok(ModelAnswer { text: printed.output.into(), tokens: None, cut_short: None })
}
