//! Writing a result to standard output, where a failure is an error.

use std::io::Write;

use crate::error::{Error, Result};

pub fn print(text: &str) -> Result<()> {
    written(std::io::stdout().write_all(text.as_bytes()))
}

/// A reader such as `head` may close the pipe, and that is no error.
pub fn written(result: std::io::Result<()>) -> Result<()> {
    match result.and_then(|()| std::io::stdout().flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(Error::unavailable(
            format!("cannot write to standard output: {error}"),
            "The command did its work, but its output is incomplete. Make room, or send it elsewhere.",
        )),
        _ => Ok(()),
    }
}
