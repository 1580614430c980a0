//! Brings the different spellings of one command to the same form.

use crate::shell::{program_name, takes_value};
use crate::text::path;
use crate::toolchains::{self, List, lists, lists_use};

const LETTER_FLAGS: &str = "-a-b-c-d-e-f-g-h-i-j-k-l-m-n-o-p-q-r-s-t-u-v-w-x-y-z\
    -A-B-C-D-E-F-G-H-I-J-K-L-M-N-O-P-Q-R-S-T-U-V-W-X-Y-Z";
/// More flags whose value is the next word, which is then neither a subcommand nor a flag.
const WITH_VALUE: &[&str] = &["--message", "--title", "--body", "--base", "--push-option"];
const BEFORE_SUBCOMMAND_WITH_VALUE: &[&str] = &["-C", "-c", "-f", "-F", "-w", "-p", "-n", "-R"];

pub struct Spelled<'a> {
    pub program: &'a str,
    /// Subcommands and other plain arguments.
    pub operands: Vec<&'a str>,
    /// In their long form where that is known.
    pub flags: Vec<&'a str>,
    /// Each flag that took the next word, with that word.
    values: Vec<(&'a str, &'a str)>,
}

impl<'a> Spelled<'a> {
    pub fn read<S: AsRef<str>>(words: &'a [S]) -> Self {
        let mut words = words.iter().map(AsRef::as_ref);
        let program = words.next().map(program_name).unwrap_or_default();
        let mut command = Self { program, operands: Vec::new(), flags: Vec::new(), values: Vec::new() };
        if let Some(engine) = program.strip_suffix("-compose") {
            (command.program, command.operands) = (engine, vec!["compose"]);
        }
        while let Some(word) = words.next() {
            if !word.starts_with('-') || word == "-" || word == "--" {
                command.add_operand(word);
            } else if let Some(flag) = command.add_flags(word) {
                command.values.extend(words.next().map(|value| (flag, value)));
            }
        }
        command
    }

    fn add_operand(&mut self, word: &'a str) {
        if word == "--" {
            return;
        }
        if self.program == "git" && self.operands.first() == Some(&"push") && word.starts_with('+') {
            self.flags.push("--force");
        }
        let is_subcommand = self.operands.is_empty();
        self.operands.push(if is_subcommand { toolchains::long_form(self.program, "", word) } else { word });
    }

    /// Returns the flag that takes the next word as its value, if there is one.
    fn add_flags(&mut self, word: &'a str) -> Option<&'a str> {
        if word.starts_with("--") || !lists([List::ClusterFlags], self.program) {
            let flag = self.long_form(word);
            self.flags.push(flag);
            return self.takes_value(flag).then_some(flag);
        }
        for (at, letter) in word.char_indices().skip(1) {
            let Some(found) = LETTER_FLAGS.find(letter).filter(|_| letter != '-') else { break };
            let flag = self.long_form(&LETTER_FLAGS[found - 1..=found]);
            self.flags.push(flag);
            // The rest of the word is its value.
            if self.takes_value(flag) || flag == "--in-place" {
                return (at + 1 == word.len() && flag != "--in-place").then_some(flag);
            }
        }
        None
    }

    fn takes_value(&self, flag: &str) -> bool {
        takes_value(flag) || WITH_VALUE.contains(&flag) || self.is_leading_option(flag)
    }

    fn is_leading_option(&self, flag: &str) -> bool {
        let awaits_subcommand = matches!(self.operands[..], [] | ["compose"]);
        awaits_subcommand && lists([List::LeadingOptions], self.program) && BEFORE_SUBCOMMAND_WITH_VALUE.contains(&flag)
    }

    fn long_form(&self, flag: &'a str) -> &'a str {
        if self.is_leading_option(flag) { flag } else { toolchains::long_form(self.program, self.subcommand(), flag) }
    }

    pub fn subcommand(&self) -> &'a str {
        self.operands.first().copied().unwrap_or_default()
    }

    /// The tasks or scripts that it runs by name.
    pub fn tasks(&self) -> Vec<&'a str> {
        match self.operands[..] {
            _ if lists([List::TaskRunners], self.program) => self.operands.clone(),
            _ if !lists([List::ScriptRunners], self.program) => Vec::new(),
            ["run", script, ..] => vec![script],
            [script, ..] if self.is_script(script) => vec![script],
            _ => Vec::new(),
        }
    }

    /// Whether a script runner takes the word for a script's name even without `run`.
    fn is_script(&self, word: &str) -> bool {
        !(lists([List::BuiltIn], word) || lists_use(List::BuiltIn, self.program, |own| own == word))
    }

    /// Whether it has a flag. Any value matches, unless `wanted` includes one, as in `--base=main`.
    pub fn has_flag(&self, wanted: &str) -> bool {
        let wanted = self.long_form(wanted);
        self.flags.iter().any(|flag| *flag == wanted || flag_name(flag) == wanted)
    }

    pub fn value_of(&self, flag: &str) -> Option<&'a str> {
        let joined = self.flags.iter().find_map(|own| own.strip_prefix(flag)?.strip_prefix('='));
        joined.or_else(|| self.values.iter().find(|(own, _)| *own == flag).map(|(_, value)| *value))
    }

    /// The operands that follow the `wanted` ones, if it has those. Subcommands must come first and in order,
    /// and a path may stand anywhere after them.
    pub fn after(&self, wanted: &[&str]) -> Option<&[&'a str]> {
        let (mut rest, mut wanted) = (&self.operands[..], wanted);
        // `pnpm dev` is `pnpm run dev`.
        if lists([List::ScriptRunners], self.program) {
            match (wanted, rest) {
                (["run", _, ..], ["run", ..]) => {}
                (["run", script, ..], _) if self.is_script(script) => wanted = &wanted[1..],
                ([first, ..], ["run", script, ..]) if self.is_script(script) && !first.contains('|') => {
                    rest = &rest[1..];
                }
                _ => {}
            }
        }
        for word in wanted {
            if word.contains(['/', '.', '*']) {
                let is_it = |operand: &&str| path::normalise(operand) == path::normalise(word);
                rest.iter().any(is_it).then_some(())?;
            } else {
                let (next, later) = rest.split_first()?;
                // People say "git worktrees" for `git worktree`.
                word.split('|').any(|word| word == *next || word.strip_suffix('s') == Some(next)).then_some(())?;
                rest = later;
            }
        }
        Some(rest)
    }
}

/// The name that all spellings of a program share.
pub fn common_name(word: &str) -> &str {
    program_name(word).trim_end_matches("-compose")
}

pub fn flag_name(flag: &str) -> &str {
    flag.split('=').next().unwrap_or(flag)
}
