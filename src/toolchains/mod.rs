//! What Engram knows of each ecosystem, one file for each: what its programs are for, how their commands are spelled,
//! which uses are risky, and how they print errors. Other modules ask here, and name no such program themselves.

mod checkers;
mod containers;
mod dotnet;
mod elixir;
mod general;
mod git;
mod go;
mod hazard;
mod javascript;
mod jvm;
mod list;
mod native;
mod nature;
mod powershell;
mod python;
mod ruby;
mod rust;
mod services;
mod shell;

use foldhash::{HashMap, HashMapExt};
use once_cell::sync::Lazy;

pub use self::hazard::{Harm, hazards_met};
pub use self::list::List;
pub use self::nature::Nature;
pub use self::shell::{BACKTICKS, PITFALLS, Pitfall, UNSPLIT, instead_of_gnu_option};
use crate::text::Pattern;

/// Earlier rows claim a line of output first. `checkers` comes before the compilers whose errors look like its own.
pub static ALL: [Toolchain; 16] = [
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
    services::TOOLCHAIN,
    general::TOOLCHAIN,
];

type Words = &'static [&'static str];
/// A short flag or subcommand, and the long one that it stands for.
type Synonym = (&'static str, &'static str);

pub struct Toolchain {
    lists: &'static [(List, Words)],
    /// Phrases that only start another program, such as `uv run`. The run is known by that program.
    /// `_` stands for any word, and `--` for all words up to one.
    launchers: Words,
    /// Phrases that may start another program, though the run is known by their own name: `xargs`, `hatch run`.
    wrappers: Words,
    /// Programs, their subcommand (empty for all), and the synonyms that hold there.
    spellings: &'static [(Words, &'static str, &'static [Synonym])],
    /// Package managers, and the commands that a rule which chooses one of them forbids.
    rivals: &'static [(Words, Words)],
    /// Risky uses, as the patterns that [`hazard`] describes.
    hazards: &'static [(Harm, Words)],
    /// Task runners, each group with the files that define its tasks.
    task_files: &'static [(Words, Words)],
    /// Phrases that open a line which says that the run passed.
    passed: Words,
    /// Phrases that open a line which says that the run failed.
    failed: Words,
    /// Phrases in a line which says only that something before it failed.
    epilogue: Words,
    pub rows: &'static [Row],
    /// Tried only when no other row knows the output, since logs and passing tests print such lines too.
    pub last_resort: &'static [Row],
}

impl Toolchain {
    const EMPTY: Self = Self {
        lists: &[],
        launchers: &[],
        wrappers: &[],
        spellings: &[],
        rivals: &[],
        hazards: &[],
        task_files: &[],
        passed: &[],
        failed: &[],
        epilogue: &[],
        rows: &[],
        last_resort: &[],
    };

    fn entries(&self, wanted: List) -> impl Iterator<Item = &'static str> {
        self.lists.iter().filter(move |(list, _)| *list == wanted).flat_map(|(_, words)| *words).copied()
    }
}

/// Whether any toolchain has `word` in one of these lists. It uses an index, since a hook asks thousands of times.
pub fn lists<const N: usize>(wanted: [List; N], word: &str) -> bool {
    /// Each word, with a bit for each list that it is in.
    static INDEX: Lazy<HashMap<&str, u64>> = Lazy::new(|| {
        let mut index = HashMap::with_capacity(ALL.iter().flat_map(|it| it.lists).map(|(_, words)| words.len()).sum());
        for (list, words) in ALL.iter().flat_map(|toolchain| toolchain.lists) {
            for word in *words {
                *index.entry(*word).or_default() |= 1 << *list as u64;
            }
        }
        index
    });
    INDEX.get(word).is_some_and(|bits| wanted.iter().any(|list| bits & (1 << *list as u64) != 0))
}

/// Every toolchain's entries in a list.
pub fn entries(list: List) -> impl Iterator<Item = &'static str> {
    ALL.iter().flat_map(move |toolchain| toolchain.entries(list))
}

/// Whether a list of uses has this program, either alone or with an argument for which `has` is true.
pub fn lists_use(list: List, program: &str, has: impl Fn(&str) -> bool) -> bool {
    let mut rests = entries(list).filter_map(|entry| entry.strip_prefix(program));
    rests.any(|rest| rest.is_empty() || rest.strip_prefix(' ').is_some_and(&has))
}

/// Whether a project would use one of two programs in place of the other.
pub fn are_alternatives(one: &str, other: &str) -> bool {
    ALL.iter().any(|it| [one, other].iter().all(|name| it.entries(List::PackageManagers).any(|own| own == *name)))
}

/// Whether two programs belong to one toolchain, as `pnpm` and `vitest` do.
pub fn are_of_one_toolchain(one: &str, other: &str) -> bool {
    ALL.iter().any(|it| [one, other].iter().all(|name| it.lists.iter().any(|(_, words)| words.contains(name))))
}

/// The files in which a program finds its tasks: `package.json` for `pnpm`. Empty if none are known.
pub fn task_files(program: &str) -> Words {
    let mut runners = ALL.iter().flat_map(|toolchain| toolchain.task_files);
    runners.find(|(programs, _)| programs.contains(&program)).map_or(&[], |(_, files)| files)
}

/// The long form of a flag or subcommand: `--force` for the `-f` of `git push`. Any other word stays as it is.
pub fn long_form<'a>(program: &str, subcommand: &str, word: &'a str) -> &'a str {
    let spellings = ALL.iter().flat_map(|toolchain| toolchain.spellings);
    let own =
        spellings.filter(|(programs, only, _)| programs.contains(&program) && (only.is_empty() || *only == subcommand));
    own.flat_map(|(.., synonyms)| *synonyms).find(|(short, _)| *short == word).map_or(word, |(_, long)| long)
}

/// The commands that choosing some programs forbids: "use pnpm" rules out `npm install` and the like.
pub fn ruled_out_by(is_chosen: impl Fn(&str) -> bool) -> Vec<&'static str> {
    let rivals = ALL.iter().flat_map(|toolchain| toolchain.rivals);
    let commands = rivals.filter(|(programs, _)| programs.iter().any(|it| is_chosen(it))).flat_map(|(_, it)| *it);
    commands.copied().filter(|command| !command.split(' ').next().is_some_and(&is_chosen)).collect()
}

/// Every toolchain's phrases of one kind.
fn phrases(kind: fn(&Toolchain) -> Words) -> Vec<&'static str> {
    ALL.iter().flat_map(kind).copied().collect()
}

/// For each program, the further words with which it starts another: `run` for `uv`, and none for `npx`.
pub type Launchers = HashMap<&'static str, Vec<&'static str>>;

fn by_program(kind: fn(&Toolchain) -> Words) -> Launchers {
    let mut launchers = Launchers::with_capacity(64);
    for phrase in ALL.iter().flat_map(kind) {
        let (program, rest) = phrase.split_once(' ').unwrap_or((phrase, ""));
        launchers.entry(program).or_default().push(rest);
    }
    launchers
}

pub static LAUNCHERS: Lazy<Launchers> = Lazy::new(|| by_program(|it| it.launchers));
pub static WRAPPERS: Lazy<Launchers> = Lazy::new(|| by_program(|it| it.wrappers));
pub static PASSED: Lazy<Vec<&str>> = Lazy::new(|| phrases(|it| it.passed));
pub static FAILED: Lazy<Vec<&str>> = Lazy::new(|| phrases(|it| it.failed));
pub static EPILOGUE: Lazy<Vec<&str>> = Lazy::new(|| phrases(|it| it.epilogue));

/// One way in which a tool prints an error.
///
/// The pattern's groups are `error` (what to quote; else the whole match), `file`, `line`, `lint` (its code or name),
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
