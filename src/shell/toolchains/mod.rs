//! What Engram knows of each ecosystem, one file for each. Learning works without any of it: an entry here only
//! sharpens how a command or an error is read.

mod checkers;
mod containers;
mod dotnet;
mod elixir;
mod general;
mod git;
mod go;
mod javascript;
mod jvm;
mod native;
mod powershell;
mod python;
mod ruby;
mod rust;
mod shell;

pub use self::shell::{BACKTICKS, PITFALLS, Pitfall, UNSPLIT};
use super::Nature;
use crate::text::{Pattern, listed};

/// Earlier rows claim a line of output first. `checkers` comes before the compilers whose errors look like its own.
pub static ALL: [Toolchain; 15] = [
    shell::TOOLCHAIN,
    powershell::TOOLCHAIN,
    rust::TOOLCHAIN,
    go::TOOLCHAIN,
    python::TOOLCHAIN,
    javascript::TOOLCHAIN,
    ruby::TOOLCHAIN,
    checkers::TOOLCHAIN,
    jvm::TOOLCHAIN,
    native::TOOLCHAIN,
    dotnet::TOOLCHAIN,
    elixir::TOOLCHAIN,
    git::TOOLCHAIN,
    containers::TOOLCHAIN,
    general::TOOLCHAIN,
];

/// Names and flags are separated by spaces, and phrases by `|`.
pub struct Toolchain {
    pub testers: &'static str,
    pub linters: &'static str,
    pub formatters: &'static str,
    pub compilers: &'static str,
    pub interpreters: &'static str,
    /// Programs whose first plain argument says what they do.
    pub with_subcommands: &'static str,
    /// Programs with subcommands, of which a project uses one in place of the others.
    pub package_managers: &'static str,
    /// Programs that change the surroundings.
    pub setup: &'static str,
    /// Flags that pick only some tests or packages.
    pub filter_flags: &'static str,
    /// Phrases that only start another program, such as `uv run`.
    pub launchers: &'static str,
    /// Phrases that open a line which says that the run passed.
    pub passed: &'static str,
    /// Phrases that open a line which says that the run failed.
    pub failed: &'static str,
    /// Phrases in a line which says only that something before it failed.
    pub epilogue: &'static str,
    pub rows: &'static [Row],
    /// Tried only when no other row knows the output, since logs and passing tests print such lines too.
    pub last_resort: &'static [Row],
}

impl Toolchain {
    const EMPTY: Self = Self {
        testers: "",
        linters: "",
        formatters: "",
        compilers: "",
        interpreters: "",
        with_subcommands: "",
        package_managers: "",
        setup: "",
        filter_flags: "",
        launchers: "",
        passed: "",
        failed: "",
        epilogue: "",
        rows: &[],
        last_resort: &[],
    };
}

/// Whether any toolchain has `word` in this list.
pub fn lists(list: fn(&Toolchain) -> &'static str, word: &str) -> bool {
    ALL.iter().any(|toolchain| listed(list(toolchain), word))
}

/// Every toolchain's phrases of one kind.
pub fn phrases(table: fn(&Toolchain) -> &'static str) -> impl Iterator<Item = &'static str> {
    ALL.iter().map(table).filter(|phrases| !phrases.is_empty())
}

/// One way in which a tool prints an error.
///
/// The pattern's groups are `error` (what to quote; else the whole match), `file`, `line`, `rule`, `check` (a rule
/// within a bundle), `subject` (what the error names) and `detail` (what a failing test said).
pub struct Row {
    /// The program or subcommand to blame. Empty for errors that passing runs print as well.
    pub tool: &'static str,
    pub nature: Nature,
    pub pattern: Pattern,
    /// Some output, and the line that must be read from it.
    #[cfg(test)]
    pub example: (&'static str, &'static str),
}

/// Each row is `tool, nature, keywords, pattern, example output => line;`.
macro_rules! rows {
    ($($tool:literal, $nature:expr, $keywords:literal, $source:literal, $output:literal => $line:literal;)*) => {
        &[$(super::Row {
            tool: $tool,
            nature: $nature,
            pattern: crate::text::Pattern::new($keywords, $source),
            #[cfg(test)]
            example: ($output, $line),
        }),*]
    };
}
use rows;
