//! The one way in and out for files that people write: UTF-8 or marked UTF-16, any line ending, no conflict markers.

use std::borrow::Cow;
use std::fs;
use std::io::Read;
use std::path::Path;

use crate::error::{AtPath, Error, Result};
use crate::shell::without_escapes;
use crate::text::opens_with;

const MAX_BYTES: u64 = 256 << 20;

/// Text with `\n` line endings and no byte order mark.
pub struct TextFile {
    /// What errors call it.
    name: String,
    pub text: String,
}

impl TextFile {
    pub fn read(path: &Path, name: impl std::fmt::Display) -> Result<Self> {
        let metadata = fs::metadata(path).at("read", path)?;
        let mut bytes = Vec::new();
        let is_readable = !metadata.is_dir() && metadata.len() <= MAX_BYTES;
        if is_readable {
            // A pipe has no length.
            fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)).at("read", path)?;
        }
        if !is_readable || bytes.len() as u64 > MAX_BYTES {
            let cause = format!("{name} is not a file of at most {} MB", MAX_BYTES >> 20);
            return Err(Error::invalid(cause, "Name a file, or split it up."));
        }
        let (text, _, has_errors) = encoding_rs::UTF_8.decode(&bytes);
        let file = Self { name: name.to_string(), text: String::new() };
        let fault = text.trim_end_matches('\0').find(|c| c == '\0' || (has_errors && c == char::REPLACEMENT_CHARACTER));
        if let Some(at) = fault {
            let cause = "this is neither UTF-8 nor UTF-16 with a byte order mark";
            return Err(file.refuse(text[..at].matches('\n').count() + 1, cause, "Save it as UTF-8."));
        }
        Self::new(file.name, &text)
    }

    pub fn new(name: String, text: &str) -> Result<Self> {
        let file = Self { name, text: printable(&text.replace("\r\n", "\n").replace('\r', "\n")).into_owned() };
        let mut markers =
            file.lines().filter(|(_, line)| opens_with(line, &["<<<<<<< ", ">>>>>>> "]) || *line == "<<<<<<<");
        if let Some((number, _)) = markers.next() {
            return Err(file.refuse(number, "there is a merge conflict", "Resolve it and try again."));
        }
        drop(markers);
        Ok(file)
    }

    /// Each with its number.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.text.lines())
    }

    /// The `key: value` pairs between two `---` lines at the top, in lower case, and how many lines they take.
    pub fn front_matter(&self) -> (Vec<(usize, String, &str)>, usize) {
        let mut lines = self.lines().skip_while(|(_, line)| line.trim().is_empty());
        let mut pairs = Vec::new();
        if lines.next().is_some_and(|(_, line)| line.trim() == "---") {
            for (number, line) in lines {
                if line.trim() == "---" {
                    return (pairs, number);
                }
                let pair = line.split_once(':');
                pairs.extend(
                    pair.map(|(key, value)| {
                        (number, key.trim().to_lowercase(), value.trim().trim_matches(['"', '\'']))
                    }),
                );
            }
        }
        (Vec::new(), 0)
    }

    pub fn refuse(&self, line: usize, cause: &str, next_step: &str) -> Error {
        Error::invalid(format!("{} line {line}: {cause}", self.name), format!("{next_step} Nothing was changed."))
    }

    /// For JSON that starts on line `first_line`.
    pub fn refuse_json(&self, first_line: usize, error: &serde_json::Error) -> Error {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        self.refuse(first_line + error.line().saturating_sub(1), cause, "Correct the JSON there.")
    }
}

/// Without what pasting from a terminal or a web page leaves behind.
pub fn printable(text: &str) -> Cow<'_, str> {
    // A model reads tag characters and overridden directions otherwise than a reviewer does.
    let is_unseen = |c: char| matches!(c, '\0' | '\x1a' | '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}');
    if !text.contains(['\x1b', '\u{a0}']) && !text.contains(is_unseen) {
        return text.into();
    }
    without_escapes(text).replace(is_unseen, "").replace('\u{a0}', " ").into()
}
