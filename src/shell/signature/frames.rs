//! Finds the project's own frame in the stack trace of an error that a library raised.

use std::ops::Range;

use crate::text::path;

const LINES_READ: usize = 200;

/// The stack frame in the project's own code that is nearest to the error, as a file and a line. Python prints the
/// frames before the error, and most runtimes after it.
pub fn own_frame(text: &str, error: Range<usize>) -> Option<(String, u32)> {
    let before = text[..error.start].lines().rev().take(LINES_READ).take_while(|line| !line.starts_with("Traceback"));
    let after = text[error.end..].lines().take(LINES_READ).filter(|line| line.trim_start().starts_with("at "));
    let frames = before.filter_map(python_frame).chain(after.filter_map(at_frame));
    frames.map(|(file, line)| (path::normalise(file), line)).find(|(file, _)| path::is_own(file))
}

/// `  File "app.py", line 3, in main`
fn python_frame(line: &str) -> Option<(&str, u32)> {
    let (file, rest) = line.trim_start().strip_prefix("File \"")?.split_once("\", line ")?;
    Some((file, rest.split(',').next()?.parse().ok()?))
}

/// `    at main (src/app.js:3:9)`
fn at_frame(line: &str) -> Option<(&str, u32)> {
    let mut place = line.trim_end_matches(')').rsplit([' ', '(']).next()?.split(':');
    Some((place.next()?, place.next()?.parse().ok()?))
}
