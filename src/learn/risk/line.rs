//! Every command that a line could run, wherever it stands: in a function, a substitution or another shell's `-c`.
//!
//! `shell::Script` keeps only the calls that explain a result. A risk check must see all, so this reads the tokens.

use brush_parser::{Token, TokenizerOptions};

use crate::text::path;

const MAX_BYTES: usize = 16 * 1024;
const MAX_BRACKETS: usize = 128;
const MAX_WORDS: usize = 128;
const MAX_DEPTH: usize = 4;
pub const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"];

pub struct Line {
    pub commands: Vec<Command>,
    /// False if some of it could not be read as a shell reads it.
    pub is_whole: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Command {
    /// Unquoted, with assignments and wrappers.
    pub words: Vec<String>,
    /// Files that its output replaces or extends.
    pub outputs: Vec<String>,
    /// A here-document, a here-string, or the name of the file that it reads.
    pub input: String,
    pub is_piped_into: bool,
    /// It follows `||`.
    pub is_fallback: bool,
    /// Where an earlier `cd` led; empty for where the line started.
    pub dir: String,
}

impl Line {
    pub fn read(text: &str) -> Self {
        let mut line = Self { commands: Vec::new(), is_whole: true };
        line.add(text, "", 0);
        line
    }

    fn add(&mut self, text: &str, dir: &str, depth: usize) {
        let is_small = text.len() <= MAX_BYTES && text.matches(['(', '{']).count() <= MAX_BRACKETS;
        let tokens = (is_small && depth <= MAX_DEPTH)
            .then(|| brush_parser::uncached_tokenize_str(text, &TokenizerOptions::default()).ok());
        let Some(tokens) = tokens.flatten() else {
            self.is_whole = false;
            return self.commands.extend(by_white_space(text));
        };
        let mut command = Command { dir: dir.to_owned(), ..Command::default() };
        let mut tokens = tokens.iter().peekable();
        while let Some(token) = tokens.next() {
            let is_redirection = |token: &Token| matches!(token, Token::Operator(it, _) if it.contains(['<', '>']));
            match token {
                Token::Word(word, _) => {
                    self.add_substitutions(word, &command.dir, depth);
                    let is_descriptor =
                        matches!(word.as_str(), "1" | "2") && tokens.peek().is_some_and(|next| is_redirection(next));
                    let is_keyword =
                        ["if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}", "esac"]
                            .contains(&word.as_str());
                    if !(is_descriptor || (is_keyword && command.words.is_empty())) {
                        command.words.push(unquote(word));
                    }
                }
                Token::Operator(operator, _) if is_redirection(token) => {
                    let mut next_word = || tokens.next_if(|it| matches!(it, Token::Word(..))).map(Token::to_str);
                    let Some(target) = next_word() else { continue };
                    if matches!(operator.as_str(), "<<" | "<<-") {
                        command.input = next_word().unwrap_or_default().to_owned();
                        next_word();
                        if !target.contains(['\'', '"']) {
                            self.add_substitutions(&command.input, &command.dir, depth);
                        }
                        continue;
                    }
                    self.add_substitutions(target, &command.dir, depth);
                    if operator.starts_with('<') {
                        command.input = unquote(target);
                    } else if !["1", "2", "-", "/dev/null", "/dev/stderr", "/dev/stdout"].contains(&target) {
                        command.outputs.push(unquote(target));
                    }
                }
                Token::Operator(operator, _) => {
                    let next = Command {
                        is_piped_into: matches!(operator.as_str(), "|" | "|&")
                            || (command.words.is_empty() && command.is_piped_into),
                        is_fallback: operator == "||",
                        dir: command.dir_after(),
                        ..Command::default()
                    };
                    self.push(std::mem::replace(&mut command, next), depth);
                }
            }
        }
        self.push(command, depth);
    }

    fn push(&mut self, mut command: Command, depth: usize) {
        self.is_whole &= command.words.len() <= MAX_WORDS;
        command.words.truncate(MAX_WORDS);
        if let Some(inner) = command.inner_line() {
            self.add(&inner, &command.dir, depth + 1);
        }
        if !command.words.is_empty() || !command.outputs.is_empty() {
            self.commands.push(command);
        }
    }

    /// What `$(…)` and backticks run, outside single quotes.
    fn add_substitutions(&mut self, word: &str, dir: &str, depth: usize) {
        let (mut quote, mut at) = (None, 0);
        while let Some(&byte) = word.as_bytes().get(at) {
            at += 1;
            match byte {
                b'\'' | b'"' if quote.is_none() => quote = Some(byte),
                _ if quote == Some(byte) => quote = None,
                _ if quote == Some(b'\'') => {}
                b'\\' => at += 1,
                b'`' => {
                    let length = word[at..].find('`').unwrap_or(word.len() - at);
                    self.add(&word[at..at + length], dir, depth + 1);
                    at += length + 1;
                }
                b'$' if word[at..].starts_with('(') && !word[at..].starts_with("((") => {
                    let length = enclosed_length(&word[at + 1..]);
                    self.add(&word[at + 1..at + 1 + length], dir, depth + 1);
                    at += length + 2;
                }
                _ => {}
            }
        }
    }
}

fn enclosed_length(after_opening: &str) -> usize {
    let mut open = 1;
    for (at, bracket) in after_opening.match_indices(['(', ')']) {
        open += if bracket == "(" { 1 } else { -1 };
        if open == 0 {
            return at;
        }
    }
    after_opening.len()
}

/// Splits text that cannot be parsed as shell, such as prose, into commands at separators and white space.
pub fn by_white_space(text: &str) -> Vec<Command> {
    let mut commands = Vec::new();
    let mut is_piped_into = false;
    for piece in text.split_inclusive(['|', ';', '&', '\n', '`']) {
        let words = piece.split(|c: char| c.is_whitespace() || "|;&`'\"(),".contains(c)).filter(|it| !it.is_empty());
        // A full stop ends a sentence, but `.` and `..` are folders.
        let words =
            words.map(|word| word.strip_suffix('.').filter(|it| !it.ends_with('.') && it.len() > 1).unwrap_or(word));
        let words: Vec<String> = words.map(str::to_owned).collect();
        for words in words.chunks(MAX_WORDS) {
            commands.push(Command { words: words.to_vec(), is_piped_into, ..Command::default() });
        }
        is_piped_into = piece.ends_with('|');
    }
    commands
}

fn unquote(word: &str) -> String {
    match shlex::split(word) {
        Some(mut words) if words.len() == 1 => words.remove(0),
        _ => word.to_owned(),
    }
}

pub fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}

/// `./venv/bin/Python3.12.exe` is `python`, and `tsx@4` is `tsx`.
pub fn program_name(word: &str) -> String {
    let name = path::file_name(word).to_ascii_lowercase();
    let name = name.split('@').next().unwrap_or_default().trim_end_matches(".exe").trim_end_matches(".cmd");
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    if ["python", "pip", "node", "ruby", "php", "gcc", "g++", "clang", "clang++"].contains(&unversioned) {
        unversioned
    } else {
        name
    }
    .to_owned()
}

impl Command {
    /// The words from the real program on, without leading assignments and launchers such as `timeout 60`.
    pub fn launched(&self) -> &[String] {
        let mut words = &self.words[..];
        loop {
            words = &words[words.iter().take_while(|word| is_assignment(word)).count()..];
            match launcher_length(words) {
                Some(length) if length < words.len() => words = &words[length..],
                _ => return words,
            }
        }
    }

    pub fn program(&self) -> String {
        self.launched().first().map(|word| program_name(word)).unwrap_or_default()
    }

    pub fn arguments(&self) -> &[String] {
        self.launched().get(1..).unwrap_or_default()
    }

    /// The arguments that are no flags, without the values of flags that come before a subcommand.
    pub fn operands(&self) -> Vec<&str> {
        operands(self.arguments())
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.arguments().iter().any(|word| words.contains(&word.as_str()))
    }

    /// Whether this is `other` again in another spelling: by the same program, a like-named one, or behind a wrapper.
    pub fn respells(&self, other: &Self) -> bool {
        let (own, theirs) = (self.program(), other.program());
        let stem = |name: &str| name.split(['.', '-', '_']).next().unwrap_or_default().to_owned();
        let is_alike =
            own.len().min(theirs.len()) > 2 && (own.contains(&stem(&theirs)) || theirs.contains(&stem(&own)));
        let names = |command: &Self, program: &str| command.words.iter().any(|word| program_name(word) == program);
        let has_same_operands = !self.operands().is_empty() && self.operands() == other.operands();
        if self.runs_inline_code() {
            return other.runs_inline_code();
        }
        own == theirs || is_alike || names(self, &theirs) || names(other, &own) || has_same_operands
    }

    pub fn is_interpreter(&self) -> bool {
        let program = self.program();
        SHELLS.contains(&program.as_str())
            || ["python", "node", "deno", "bun", "ruby", "perl", "php", "tsx", "ts-node", "iex", "lua", "osascript"]
                .contains(&program.as_str())
    }

    pub fn runs_inline_code(&self) -> bool {
        let takes_code = |flag: &String| ["-c", "-e", "-E", "-p", "-r", "--eval", "-", "eval"].contains(&flag.as_str());
        let before_script =
            self.arguments().iter().take_while(|word| path::extension(word).is_none() || word.contains(' '));
        let reads_input = self.operands().is_empty() && (self.is_piped_into || !self.input.is_empty());
        self.is_interpreter() && (reads_input || before_script.take(3).any(takes_code))
    }

    /// The line that it hands to a shell, here or on another machine.
    pub fn inner_line(&self) -> Option<String> {
        let shell = self.words.iter().position(|word| SHELLS.contains(&program_name(word).as_str()) || word == "su");
        if let Some(shell) = shell {
            let is_line_flag = |word: &String| {
                (word.starts_with('-') && word.ends_with('c') && word.len() <= 5)
                    || matches!(word.as_str(), "-Command" | "/c" | "/C")
            };
            if let Some(flag) = self.words[shell..].iter().position(is_line_flag) {
                return Some(self.words[shell + flag + 1..].join(" "));
            }
            return Some(self.input.clone()).filter(|input| input.contains(' '));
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

pub fn operands(arguments: &[String]) -> Vec<&str> {
    const TAKE_VALUES: &[&str] = &[
        "-C", "-c", "-F", "--filter", "--prefix", "--cwd", "--dir", "--directory", "--workspace", "--manifest-path",
        "--project", "--repo", "-R", "--file", "--env-file", "--profile", "--context", "--namespace", "--git-dir",
        "--work-tree", "-pl",
    ];
    let mut operands = Vec::new();
    for (at, word) in arguments.iter().enumerate() {
        let is_value = at > 0 && operands.is_empty() && TAKE_VALUES.contains(&arguments[at - 1].as_str());
        if !word.starts_with('-') && !is_value {
            operands.push(word.as_str());
        }
    }
    operands
}

/// How many of the first words only start the rest: `timeout 60`, `npx -y`, `uv run --with x`, `mise exec --`.
fn launcher_length(words: &[String]) -> Option<usize> {
    const LAUNCHERS: &[&str] = &[
        "env", "time", "nohup", "exec", "command", "builtin", "nice", "timeout", "gtimeout", "stdbuf", "xvfb-run",
        "caffeinate", "arch", "xargs", "npx", "bunx", "pnpx", "uvx", "cross-env", "xcrun", "noglob", "sudo", "doas",
        "rtk", "dotenv", "winpty",
    ];
    const RUNNERS: &[&str] =
        &["uv", "poetry", "pipenv", "pdm", "conda", "mamba", "micromamba", "pixi", "rye", "hatch", "pipx", "rustup"];
    const TAKE_VALUES: &[&str] = &[
        "-u", "-n", "-p", "-e", "-I", "-P", "-s", "--with", "--from", "--package", "--python", "--project",
        "--directory", "--extra", "--group", "--name", "--env-file",
    ];
    let (program, second) = (program_name(words.first()?), words.get(1)?.as_str());
    let own = match (program.as_str(), second) {
        ("command", "-v" | "-V") => return None,
        ("rtk", "proxy") | ("python" | "py", "-m") | ("pnpm" | "yarn", "dlx") | ("bun", "x") => 2,
        ("rustup", "run") | ("direnv", "exec") => 3,
        (runner, "run") if RUNNERS.contains(&runner) => 2,
        (launcher, _) if LAUNCHERS.contains(&launcher) => 1,
        (manager, "exec" | "x")
            if ["mise", "asdf", "pnpm", "yarn", "npm", "bundle", "rbenv", "pyenv", "fnm", "nvm", "volta"]
                .contains(&manager) =>
        {
            let dashes = words.iter().position(|word| word == "--").filter(|_| matches!(manager, "mise" | "fnm"));
            dashes.map_or(2, |at| at + 1)
        }
        _ => return None,
    };
    let mut length = own;
    while let Some(word) = words.get(length).filter(|word| word.starts_with(|c: char| c == '-' || c.is_ascii_digit())) {
        length += 1 + usize::from(TAKE_VALUES.contains(&word.as_str()) && program != "sudo" || word == "-u");
    }
    Some(length)
}
