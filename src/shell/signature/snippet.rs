//! The source code that a tool quotes below an error.

use crate::text::path;

const CONTEXT_LINES: usize = 4;

/// The first lines of what comes `after` an error, up to the next error.
pub fn context(after: &str) -> String {
    let lines = after.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.take_while(|line| !opens_with_location(line)).take(CONTEXT_LINES).collect::<Vec<_>>().join("\n")
}

/// As in `src/a.go:12:3: message`.
pub fn opens_with_location(line: &str) -> bool {
    line.split_once(':').is_some_and(|(file, rest)| {
        !file.contains(' ') && path::extension(file).is_some() && rest.starts_with(|c: char| c.is_ascii_digit())
    })
}
