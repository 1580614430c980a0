//! The words that tell each part of a Lesson Card, at a given length.

use super::{Attempt, Case, Change, Fix, Lesson, Patch};
use crate::shell::Nature;
use crate::text::{Redacted, clip, path, terms};

/// A command that is cut short cannot be run.
const COMMAND_CHARS: usize = 100;

impl Lesson {
    pub fn fix_of(&self, case: &Case, length: usize) -> String {
        self.reworded_fix.as_ref().map_or_else(|| case.fix.describe(case.error.nature, length), Redacted::to_string)
    }
}

impl Case {
    /// The error line, with what a failing test said.
    pub fn failure(&self) -> String {
        match &self.error.detail {
            Some(detail) => format!("{} ({detail})", self.error.line),
            None => self.error.line.to_string(),
        }
    }

    pub fn wrong_approach(&self, length: usize) -> Option<String> {
        (!self.wrong.is_empty())
            .then(|| self.wrong.iter().map(|attempt| attempt.describe(length)).collect::<Vec<_>>().join("; "))
    }
}

impl Fix {
    /// What to end up with, and what it replaces if that is short.
    pub fn gist(&self, length: usize) -> String {
        let Some(Patch { file, hunk }) = self.edits.first().filter(|_| self.steps.is_empty()) else {
            return match &self.change {
                Some(change) if change.drops_only_cd() => "leave out `cd`, the shell is already there".to_owned(),
                Some(change)
                    if change.right.len() > 2 * length && change.added.is_empty() && !change.dropped.is_empty() =>
                {
                    format!("leave out {}", quote(&change.dropped.join(" "), length))
                }
                _ => self.describe(Nature::Format, length),
            };
        };
        let (file, room) = (path::file_name(file), length + 12);
        let (old, new) = match (hunk.removed.first(), hunk.added.first()) {
            // A line that was reworded says more than the lines that follow it.
            (Some(old), Some(new)) if is_reworded(old, new) => match around_difference(old, new, length) {
                (before, after) if before.len() + after.len() <= room => (before, after),
                wide => first_removal(old, new).map_or(wide, |removed| (removed, String::new())),
            },
            _ => around_difference(&hunk.removed.join(" "), &hunk.added.join(" "), length),
        };
        match (old.is_empty(), new.is_empty()) {
            (false, false) if old.len() + new.len() <= room => {
                format!("{} to {} in {file}", quote(&old, room), quote(&new, room))
            }
            (_, false) => format!("{} in {file}", quote(&new, room)),
            (false, true) => format!("remove {} in {file}", quote(&old, length)),
            (true, true) => format!("edit {file}"),
        }
    }

    /// `length` bounds each quotation.
    pub fn describe(&self, nature: Nature, length: usize) -> String {
        let when = if self.edits.is_empty() && nature != Nature::Format { " first" } else { "" };
        let steps =
            self.steps.iter().map(|step| quote(step, length.max(COMMAND_CHARS))).collect::<Vec<_>>().join(", then ");
        let parts = (self.told.iter().map(|told| clip(told, 4 * length)))
            .chain(self.edits.iter().map(|patch| patch.describe(length)))
            .chain((!steps.is_empty()).then(|| format!("run {steps}{when}")))
            .chain(self.change.iter().map(|change| describe_change(change, length)));
        parts.collect::<Vec<_>>().join("; ")
    }
}

fn describe_change(change: &Change, length: usize) -> String {
    let right = quote(&change.right, length.max(COMMAND_CHARS));
    match &change.dropped[..] {
        _ if change.drops_only_cd() => format!("leave out `cd`, the shell is already there: {right}"),
        [dropped] if change.added.is_empty() && dropped.len() < 30 => format!("leave out `{dropped}`: {right}"),
        // The command that worked differs in much else, which is not what mended it.
        [flag] if flag.starts_with('-') && (change.added.len() > 1 || change.right.len() > COMMAND_CHARS / 2) => {
            format!("leave out {}, as in {}", quote(flag, length), quote(&change.right, length.max(COMMAND_CHARS / 2)))
        }
        _ => format!("use {right}"),
    }
}

impl Attempt {
    pub fn describe(&self, length: usize) -> String {
        match self {
            Self::Edit(patch) => patch.describe(length),
            Self::Command(command) => quote(command, length),
            Self::Told(text) => clip(text, 3 * length),
        }
    }
}

impl Patch {
    pub fn describe(&self, length: usize) -> String {
        let file = if self.file.len() > 28 { path::file_name(&self.file) } else { &self.file };
        let (old, new) = (self.hunk.removed.join(" "), self.hunk.added.join(" "));
        let (old, new) = around_difference(&old, &new, length);
        match (old.is_empty(), new.is_empty()) {
            (true, true) => format!("edit {file}"),
            (true, false) => format!("in {file} add {}", quote(&new, length)),
            (false, true) => format!("in {file} remove {}", quote(&old, length)),
            (false, false) => format!("in {file} change {} to {}", quote(&old, length), quote(&new, length)),
        }
    }
}

fn is_reworded(old: &str, new: &str) -> bool {
    let [old, new]: [Vec<&str>; 2] = [old, new].map(|line| terms::identifiers(line).collect());
    old.first() == new.first() && old != new && terms::overlap(&old, &new) >= 0.5
}

fn words(text: &str) -> Vec<&str> {
    text.split_inclusive([' ', '(', ',']).collect()
}

/// The first difference, if that is only words left out, as with a dropped parameter.
fn first_removal(old: &str, new: &str) -> Option<String> {
    const WORDS_TO_RESUME: usize = 2;
    let [old, new] = [old, new].map(words);
    let start = old.iter().zip(&new).position(|(a, b)| a != b)?;
    let resumed = new.get(start..start + WORDS_TO_RESUME)?;
    let length = old[start..].windows(WORDS_TO_RESUME).position(|window| window == resumed)?;
    Some(old[start..start + length].concat().trim().to_owned())
}

/// Long lines lose the words that they share, so that the difference survives clipping.
fn around_difference(old: &str, new: &str, length: usize) -> (String, String) {
    if old.len().max(new.len()) <= length {
        return (old.to_owned(), new.to_owned());
    }
    let [old, new] = [old, new].map(words);
    let same = |(a, b): &(&&str, &&str)| a.trim_end() == b.trim_end();
    let start = old.iter().zip(&new).take_while(same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
    let middle = |words: &[&str], margin: usize| {
        words[start.saturating_sub(margin)..words.len() - end.saturating_sub(margin)].concat().trim().to_owned()
    };
    // One shared word on each side shows where the change sits, unless it is a plain insertion or removal.
    // A change of punctuation needs as many as it takes to have a word.
    let least = usize::from(start + end < old.len().min(new.len()));
    let has_word = |(old, new): &(String, String)| [old, new].iter().any(|side| side.contains(char::is_alphabetic));
    let mut wider = (least..least + 4).map(|margin| (middle(&old, margin), middle(&new, margin)));
    let (old, new) = wider.find(has_word).unwrap_or_else(|| (middle(&old, least), middle(&new, least)));
    without_shared_middle(&old, &new, length).unwrap_or((old, new))
}

/// For a change at both ends of a long line, such as quotes or markup that were put around it.
fn without_shared_middle(old: &str, new: &str, length: usize) -> Option<(String, String)> {
    fn parts(text: &str) -> Option<[&str; 3]> {
        let (first, rest) = text.split_once(' ')?;
        rest.rsplit_once(' ').map(|(middle, last)| [first, middle, last])
    }
    let [old, new] = [parts(old)?, parts(new)?];
    let ends = |[first, _, last]: [&str; 3]| format!("{first} … {last}");
    (old[1] == new[1] && old[1].len() > length / 2).then(|| (ends(old), ends(new)))
}

fn quote(code: &str, length: usize) -> String {
    let mark = if code.contains('`') { '"' } else { '`' };
    format!("{mark}{}{mark}", clip(code, length))
}
