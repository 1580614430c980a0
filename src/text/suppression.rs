//! The comments and attributes that silence a linter.

use super::mentions;

const MARKS: &[&str] = &[
    "nolint", "#nosec", "# nosec", "noqa", "type: ignore", "pyright: ignore", "eslint-disable", "biome-ignore",
    "@ts-ignore", "@ts-expect-error", "allow(", "#[expect(", "SuppressWarnings", "SuppressMessage", "@Suppress",
    "rubocop:disable", "swiftlint:disable", "markdownlint-disable", "pylint: disable", "shellcheck disable",
    "lint:ignore", "pragma warning disable", "NOLINT", "NOSONAR",
];

/// What follows the mark, if the line silences a linter.
pub fn suppression_in(line: &str) -> Option<&str> {
    let (before, after) = MARKS.iter().find_map(|mark| line.split_once(mark))?;
    (mentions(before, &["//", "#", "/*", "@", "<!--"]) || before.trim().is_empty()).then_some(after)
}
