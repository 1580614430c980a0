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

use foldhash::{HashMap, HashMapExt};
use once_cell::sync::Lazy;

pub use self::shell::{BACKTICKS, PITFALLS, Pitfall, UNSPLIT, instead_of_gnu_option};

use super::Nature;
use crate::text::Pattern;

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

type Words = &'static [&'static str];

pub struct Toolchain {
    pub testers: Words,
    pub linters: Words,
    pub formatters: Words,
    pub compilers: Words,
    pub interpreters: Words,
    /// Programs whose first plain argument says what they do.
    pub with_subcommands: Words,
    /// Programs with subcommands, of which a project uses one in place of the others.
    pub package_managers: Words,
    /// Programs that change the surroundings.
    pub setup: Words,
    /// Task runners, each group with the files that define its tasks.
    pub task_files: &'static [(Words, Words)],
    /// Flags that pick only some tests or packages.
    pub filter_flags: Words,
    /// Phrases that only start another program, such as `uv run`.
    pub launchers: Words,
    /// Phrases that open a line which says that the run passed.
    pub passed: Words,
    /// Phrases that open a line which says that the run failed.
    pub failed: Words,
    /// Phrases in a line which says only that something before it failed.
    pub epilogue: Words,
    pub rows: &'static [Row],
    /// Tried only when no other row knows the output, since logs and passing tests print such lines too.
    pub last_resort: &'static [Row],
}

impl Toolchain {
    const EMPTY: Self = Self {
        testers: &[],
        linters: &[],
        formatters: &[],
        compilers: &[],
        interpreters: &[],
        with_subcommands: &[],
        package_managers: &[],
        setup: &[],
        task_files: &[],
        filter_flags: &[],
        launchers: &[],
        passed: &[],
        failed: &[],
        epilogue: &[],
        rows: &[],
        last_resort: &[],
    };

    fn lists(&self) -> [(List, Words); 9] {
        [
            (List::Testers, self.testers),
            (List::Linters, self.linters),
            (List::Formatters, self.formatters),
            (List::Compilers, self.compilers),
            (List::Interpreters, self.interpreters),
            (List::WithSubcommands, self.with_subcommands),
            (List::PackageManagers, self.package_managers),
            (List::Setup, self.setup),
            (List::FilterFlags, self.filter_flags),
        ]
    }
}

/// The files in which a program finds its tasks: `package.json` for `pnpm`. None if it is no task runner.
pub fn task_files(program: &str) -> &'static [&'static str] {
    let mut runners = ALL.iter().flat_map(|toolchain| toolchain.task_files);
    runners.find(|(programs, _)| programs.contains(&program)).map_or(&[], |(_, files)| files)
}

/// The lists of words in a `Toolchain`.
#[derive(Clone, Copy)]
pub enum List {
    Testers,
    Linters,
    Formatters,
    Compilers,
    Interpreters,
    WithSubcommands,
    PackageManagers,
    Setup,
    FilterFlags,
}

/// Whether any toolchain has `word` in one of these lists. It uses an index, since a hook asks thousands of times.
pub fn lists<const N: usize>(wanted: [List; N], word: &str) -> bool {
    /// Each word, with a bit for each list that it is in.
    static INDEX: Lazy<HashMap<&str, u16>> = Lazy::new(|| {
        let mut index = HashMap::with_capacity(400);
        for (list, words) in ALL.iter().flat_map(|toolchain| toolchain.lists()) {
            for word in words {
                *index.entry(*word).or_default() |= 1 << list as u16;
            }
        }
        index
    });
    INDEX.get(word).is_some_and(|bits| wanted.iter().any(|list| bits & (1 << *list as u16) != 0))
}

/// Every toolchain's phrases of one kind.
fn phrases(kind: fn(&Toolchain) -> Words) -> Vec<&'static str> {
    ALL.iter().flat_map(kind).copied().collect()
}

pub static LAUNCHERS: Lazy<Vec<&str>> = Lazy::new(|| phrases(|it| it.launchers));
pub static PASSED: Lazy<Vec<&str>> = Lazy::new(|| phrases(|it| it.passed));
pub static FAILED: Lazy<Vec<&str>> = Lazy::new(|| phrases(|it| it.failed));
pub static EPILOGUE: Lazy<Vec<&str>> = Lazy::new(|| phrases(|it| it.epilogue));

/// One way in which a tool prints an error.
///
/// The pattern's groups are `error` (what to quote; else the whole match), `file`, `line`, `rule` (the lint code),
/// `check` (one check of a bundled linter), `subject` (what the error names) and `detail` (what a failing test said).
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
    ($($tool:literal, $nature:expr, $keywords:expr, $source:literal, $output:literal => $line:literal;)*) => {
        &[$(super::Row {
            tool: $tool,
            nature: $nature,
            pattern: crate::text::Pattern::new(&$keywords, $source),
            #[cfg(test)]
            example: ($output, $line),
        }),*]
    };
}
use rows;
