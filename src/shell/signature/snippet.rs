//! The source code that a tool quotes below an error.

use crate::text::{constructs, path};

const CONTEXT_LINES: usize = 4;
/// Some tools put the message and the lines before the offending one in between.
const LINES_TO_UNDERLINE: usize = 9;

/// The first lines of what comes `after` an error, up to the next error.
pub fn context(after: &str) -> String {
    let lines = after.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.take_while(|line| !opens_with_location(line)).take(CONTEXT_LINES).collect::<Vec<_>>().join("\n")
}

/// The construct above the first caret, in text that starts with the error.
pub fn underlined(error: &str) -> Option<&str> {
    let own = error.lines().skip(1).take_while(|line| !opens_with_location(line));
    let lines: Vec<&str> = own.take(LINES_TO_UNDERLINE).collect();
    lines.array_windows().find_map(|[code, marks]| {
        let (margin, _) = marks.split_once('^').filter(|(margin, _)| margin.chars().all(|c| " \t|│".contains(c)))?;
        let caret = code.char_indices().nth(margin.chars().count())?.0;
        Some(constructs::places(code).find(|place| (place.start..=place.end).contains(&caret)).map(|at| &code[at]))
    })?
}

/// As in `src/a.go:12:3: message`.
fn opens_with_location(line: &str) -> bool {
    line.split_once(':').is_some_and(|(file, rest)| {
        !file.contains(' ') && path::extension(file).is_some() && rest.starts_with(|c: char| c.is_ascii_digit())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caret_picks_the_construct() {
        for (error, expected) in [
            ("a.go:3:12: G304 (gosec)\n\tf, err := os.Open(path.Join(a))\n\t          ^", Some("os.Open")),
            ("T201 found\n --> a.py:2:5\n  |\n2 |     print(a.b())\n  |     ^^^^^", Some("print")),
            ("a.ts:4:1 lint/x/y\n\n  × No.\n\n  > 4 │ console.log(1)\n      │ ^^^^^^^^^^^", Some("console.log")),
            ("a.go:3:2: unused (unused)\n\tx := os.Open(p)\n\t^", None),
            ("a.go:1:1: too long (lll)\nb.go:3:2: G104 (gosec)\n\tos.Remove(p)\n\t^", None),
        ] {
            assert_eq!(underlined(error), expected, "{error}");
        }
    }
}
