//! How a result reads to a person, as blocks that the terminal surface lays out.

use std::fmt::Display;
use std::path::Path;

use dialoguer::console::{Term, measure_text_width};

use super::App;
use crate::config::Timestamp;
use crate::error::Result;

/// Questions for a person at a terminal, asked once the result has been printed.
pub type FollowUp = fn(&App, Print) -> Result<()>;
pub type Print<'a> = &'a dyn Fn(&View) -> Result<()>;

pub trait Show {
    fn show(&self, now: Timestamp) -> View;

    /// False makes the command exit non-zero after printing its result.
    fn is_success(&self) -> bool {
        true
    }

    fn follow_up(&self) -> Option<FollowUp> {
        None
    }
}

#[derive(Debug, Default)]
pub struct View(pub Vec<Block>);

#[derive(Debug)]
pub enum Block {
    Heading(String),
    /// A sentence, or several lines that are printed as they are.
    Text(String),
    /// The same for a change to a file.
    Diff(String),
    /// What to do next.
    Hint(String),
    Fields(Vec<(&'static str, String)>),
    Table {
        header: &'static [&'static str],
        rows: Vec<Vec<String>>,
        /// Whether a row is cut to one line rather than wrapped.
        is_cut: bool,
    },
}

impl View {
    pub fn heading(self, text: impl Display) -> Self {
        self.with(Block::Heading(text.to_string()))
    }

    pub fn text(self, text: impl Display) -> Self {
        self.with(Block::Text(text.to_string()))
    }

    pub fn diff(self, file: &Path, diff: &str) -> Self {
        self.heading(file.display()).with(Block::Diff(diff.to_owned()))
    }

    pub fn has_diff(&self) -> bool {
        self.0.iter().any(|block| matches!(block, Block::Diff(_)))
    }

    pub fn hint(self, text: impl Display) -> Self {
        self.with(Block::Hint(text.to_string()))
    }

    /// Fields without a value are left out.
    pub fn fields(self, fields: impl IntoIterator<Item = (&'static str, String)>) -> Self {
        self.with(Block::Fields(fields.into_iter().filter(|(_, value)| !value.is_empty()).collect()))
    }

    /// A table without rows is left out.
    pub fn table(self, header: &'static [&'static str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let rows: Vec<Vec<String>> = rows.into_iter().collect();
        if rows.is_empty() { self } else { self.with(Block::Table { header, rows, is_cut: false }) }
    }

    /// Cuts each row of the table just added to one line.
    pub fn one_line_each(mut self) -> Self {
        if let Some(Block::Table { is_cut, .. }) = self.0.last_mut() {
            *is_cut = true;
        }
        self
    }

    /// Says what to do when there was nothing to show.
    pub fn or_empty(self, hint: &str) -> Self {
        if self.0.is_empty() { self.text(hint) } else { self }
    }

    fn with(mut self, block: Block) -> Self {
        self.0.push(block);
        self
    }
}

/// Stored text must not be able to steer the terminal.
pub fn inert(text: &str) -> String {
    text.replace('\t', "    ").replace('\r', "").replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// Breaks lines between words where a terminal would break them within one, and keeps their indentation. What stands
/// in backticks stays on one line, so that it can be copied. Text for a pipe is left alone.
pub fn wrapped(text: &str, terminal: &Term) -> String {
    let Some((_, width)) = terminal.size_checked() else { return text.to_owned() };
    let mut lines = Vec::new();
    for line in text.lines() {
        let (indent, words) = line.split_at(line.len() - line.trim_start().len());
        let (mut current, mut in_code) = (indent.to_owned(), false);
        let ends_word = |c: char| {
            in_code ^= c == '`';
            c == ' ' && !in_code
        };
        for word in words.split_inclusive(ends_word) {
            let fits = measure_text_width(&current) + measure_text_width(word.trim_end()) <= width.into();
            if !fits && current != indent {
                lines.push(std::mem::replace(&mut current, indent.to_owned()).trim_end().to_owned());
            }
            current += word;
        }
        lines.push(current);
    }
    lines.join("\n")
}

/// A value that may be absent, as a cell.
pub fn cell(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// A list, as a cell.
pub fn list(values: impl IntoIterator<Item = impl Display>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(", ")
}

/// A table row from anything that can be displayed.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;
