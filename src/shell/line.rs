//! Every command that a line could run, wherever it stands: in a function, a substitution or another shell's `-c`.
//!
//! A [`super::Script`] keeps only the calls that explain a result. This view of the same parse is for checks that must
//! miss nothing.

use super::parse::parse_with_asides;
use super::programs::{self, loose_name};
use super::syntax::{Joint, Simple};
use crate::text::path;

const MAX_BYTES: usize = 16 * 1024;
const MAX_WORDS: usize = 128;
const MAX_DEPTH: usize = 4;
pub const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"];

pub struct Line {
    pub commands: Vec<Simple>,
    /// False if some of it could not be read as a shell reads it.
    pub is_whole: bool,
}

impl Line {
    pub fn read(text: &str) -> Self {
        let mut line = Self { commands: Vec::new(), is_whole: true };
        line.add(text, "", 0);
        line
    }

    fn add(&mut self, text: &str, dir: &str, depth: usize) {
        let parsed = (text.len() <= MAX_BYTES && depth <= MAX_DEPTH).then(|| parse_with_asides(text)).flatten();
        let (commands, is_whole) = parsed.unwrap_or_else(|| (commands_in_prose(text), false));
        self.is_whole &= is_whole;
        // One folder for each subshell that is open.
        let mut dirs = vec![dir.to_owned()];
        for mut command in commands {
            self.is_whole &= command.env.len() + command.words.len() <= MAX_WORDS;
            command.env.truncate(MAX_WORDS);
            command.words.truncate(MAX_WORDS);
            let dir = command.enter(&mut dirs);
            command.dir = dir.clone();
            *dir = command.dir_after();
            // Past the limit the line is not whole, and its words have been read as prose.
            for inner in command.substitutions.iter().chain(&command.inner_line()).filter(|_| depth <= MAX_DEPTH) {
                self.add(inner, &command.dir, depth + 1);
            }
            if !(command.env.is_empty() && command.words.is_empty() && command.writes.is_empty()) {
                self.commands.push(command);
            }
        }
    }
}

/// Splits text that cannot be parsed as shell, such as prose, into commands at separators and white space.
pub fn commands_in_prose(text: &str) -> Vec<Simple> {
    let mut commands = Vec::new();
    let mut joint = Joint::Then;
    for piece in text.split_inclusive(['|', ';', '&', '\n', '`']) {
        let words = piece.split(|c: char| c.is_whitespace() || "|;&`'\"(),".contains(c)).filter(|it| !it.is_empty());
        // A full stop ends a sentence, but `.` and `..` are folders.
        let words =
            words.map(|word| word.strip_suffix('.').filter(|it| !it.ends_with('.') && it.len() > 1).unwrap_or(word));
        let words: Vec<String> = words.map(str::to_owned).collect();
        for words in words.chunks(MAX_WORDS) {
            commands.push(Simple { words: words.to_vec(), joint, ..Simple::default() });
        }
        joint = if piece.ends_with('|') { Joint::Pipe } else { Joint::Then };
    }
    commands
}

impl Simple {
    /// Its assignments, then its words.
    pub fn typed(&self) -> Vec<String> {
        [&self.env[..], &self.words].concat()
    }

    /// The words from the real program on, without launchers and wrappers such as `timeout 60`.
    pub fn innermost(&self) -> &[String] {
        programs::innermost(&self.words)
    }

    /// What it gets on standard input: a here-document, a here-string, or a file's name.
    pub fn given(&self) -> &str {
        self.input.as_deref().or(self.reads.as_deref()).unwrap_or_default()
    }

    pub fn program(&self) -> String {
        self.innermost().first().map(|word| loose_name(word)).unwrap_or_default()
    }

    pub fn arguments(&self) -> &[String] {
        self.innermost().get(1..).unwrap_or_default()
    }

    /// The arguments that are no flags, without the values of flags that come before a subcommand.
    pub fn operands(&self) -> Vec<&str> {
        programs::operands(self.arguments())
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.arguments().iter().any(|word| words.contains(&word.as_str()))
    }

    /// The line that it hands to a shell, here or on another machine.
    pub fn inner_line(&self) -> Option<String> {
        let shell = self.words.iter().position(|word| SHELLS.contains(&loose_name(word).as_str()) || word == "su");
        if let Some(shell) = shell {
            let is_line_flag = |word: &String| {
                (word.starts_with('-') && word.ends_with('c') && word.len() <= 5)
                    || matches!(word.as_str(), "-Command" | "/c" | "/C")
            };
            if let Some(flag) = self.words[shell..].iter().position(is_line_flag) {
                return Some(self.words[shell + flag + 1..].join(" "));
            }
            return Some(self.given().to_owned()).filter(|input| input.contains(' '));
        }
        match self.program().as_str() {
            "eval" => Some(self.arguments().join(" "))
                .filter(|line| !line.starts_with(['$', '`']) && !line.starts_with("\"$")),
            "ssh" | "nix-shell" | "watch" => self.arguments().last().filter(|line| line.contains(' ')).cloned(),
            _ => None,
        }
    }

    fn dir_after(&self) -> String {
        match self.program().as_str() {
            "cd" | "pushd" => match self.operands().first() {
                Some(root) if root.contains("--show-toplevel") => String::new(),
                Some(dir) if dir.starts_with('$') => (*dir).to_owned(),
                Some(dir) => path::join(&self.dir, dir),
                None => "~".to_owned(),
            },
            _ => self.dir.clone(),
        }
    }
}
