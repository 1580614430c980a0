//! One simple command of a command line, as either shell's parser gives it.

/// What ties a command to the one before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Joint {
    #[default]
    Then,
    And,
    Or,
    Pipe,
}

#[derive(Debug, Clone, Default)]
pub struct Simple {
    pub joint: Joint,
    /// `NAME=value` prefixes.
    pub env: Vec<String>,
    /// Unquoted, not expanded.
    pub words: Vec<String>,
    /// Those of them that were quoted, and that look like a glob, a flag or a variable.
    pub quoted: Vec<String>,
    /// Whether an argument has a backtick inside double quotes.
    pub has_backticks: bool,
    /// A program that ran it without changing what it does, such as `timeout`.
    pub wrapper: Option<String>,
    /// The file that takes standard output.
    pub output: Option<Redirect>,
    /// A here-document or here-string.
    pub input: Option<String>,
    pub drops_stderr: bool,
    /// Every file that it is redirected into, from any stream.
    pub writes: Vec<String>,
    /// The file that gives it standard input.
    pub reads: Option<String>,
    /// The command lines in its `$(…)` and backticks.
    pub substitutions: Vec<String>,
    /// It is no step of the line itself, as in a function's body or in `<(…)`. Only a [`super::Line`] keeps it.
    pub is_aside: bool,
    /// In a [`super::Line`], where an earlier `cd` led. Empty for where the line started.
    pub dir: String,
    /// In a loop, a condition or the background, where the final status says nothing about it.
    pub detached: bool,
    /// How many subshells enclose it; a `cd` lasts only as long as its subshell.
    pub subshells: usize,
    /// How many of those begin with it.
    pub opens: usize,
}

impl Simple {
    /// Moves a stack of folders, one for each subshell, on to this command, and returns the folder that it starts in.
    /// In `(cd a) && (ls)`, the second subshell starts where the first did.
    pub(super) fn enter<'a, T: Clone>(&self, folders: &'a mut Vec<T>) -> &'a mut T {
        folders.truncate(self.subshells.saturating_sub(self.opens) + 1);
        folders.resize(self.subshells + 1, folders[folders.len() - 1].clone());
        &mut folders[self.subshells]
    }
}

#[derive(Debug, Clone)]
pub struct Redirect {
    pub path: String,
    pub appends: bool,
}

pub fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}
