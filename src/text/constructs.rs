//! The pieces of a line of code that matter to a linter: calls, string literals, and marks that silence it.
//! It knows no language's grammar, only what most of them share.

use std::ops::{Range, RangeInclusive};

use super::mentions;

const LITERAL_BYTES: RangeInclusive<usize> = 6..=48;

/// Where they stand in the line. `os.path.join(` gives `path.join` and then `join`; a literal keeps its quotes.
pub fn places(line: &str) -> impl Iterator<Item = Range<usize>> {
    let name_start = |end: usize| line[..end].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
    let calls = line.match_indices('(').flat_map(move |(end, _)| {
        let name_end = line[..end].trim_end_matches('!').len();
        let name = name_start(name_end);
        let joint = ["::", "."].iter().find_map(|joint| line[..name].strip_suffix(joint)).map(str::len);
        let owner = joint.map(name_start).filter(|owner| Some(*owner) < joint);
        owner.into_iter().chain([name]).filter(move |_| name < name_end).map(move |start| start..end)
    });
    let literals = ['"', '\''].into_iter().flat_map(|quote| {
        let mut quotes = line.match_indices(quote).map(|(at, _)| at);
        std::iter::from_fn(move || Some(quotes.next()?..quotes.next()? + 1))
    });
    calls.chain(literals.filter(|literal| LITERAL_BYTES.contains(&literal.len())))
}

pub fn all_in(line: &str) -> impl Iterator<Item = &str> {
    places(line).map(|place| &line[place])
}

pub fn is_in(line: &str, construct: &str) -> bool {
    all_in(line).any(|own| own == construct)
}

pub fn is_literal(construct: &str) -> bool {
    construct.starts_with(['"', '\''])
}

/// Whether it is a name on its own, such as `print` or `append`, which may mean anything anywhere.
pub fn is_bare(construct: &str) -> bool {
    !is_literal(construct) && !construct.contains(['.', ':'])
}

/// What follows the mark, if the line silences a linter.
pub fn suppression_in(line: &str) -> Option<&str> {
    const MARKS: &str = "nolint|#nosec|noqa|type: ignore|eslint-disable|biome-ignore|@ts-ignore|allow(|SuppressWarnings|rubocop:disable|NOLINT";
    let (before, after) = MARKS.split('|').find_map(|mark| line.split_once(mark))?;
    (mentions(before, "//|#|/*|@") || before.trim().is_empty()).then_some(after)
}

#[cfg(test)]
mod tests {
    #[test]
    fn calls_and_literals_are_found_in_any_language() {
        for (line, expected) in [
            (r#"cmd := os.exec.Command("git", "status")"#, &["exec.Command", "Command", r#""status""#][..]),
            ("let a = fs::read(dbg!(p)).unwrap();", &["fs::read", "read", "dbg!", "unwrap"]),
            ("if (größe) print('hello')", &["print", "'hello'"]),
            ("(a, b) = !(c)", &[]),
        ] {
            assert_eq!(super::all_in(line).collect::<Vec<_>>(), expected);
        }
    }
}
