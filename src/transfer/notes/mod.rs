//! Imports notes: Markdown files, agents' own memory files, and JSON lines.

mod lines;
pub mod markdown;

use std::path::Path;

use super::lessons::Card;
use super::lessons::pack::Pack;
use super::{Adopted, TextFile};
use crate::config::Timestamp;
use crate::error::Result;
use crate::learn::Author;
use crate::learn::imported::{self, Note, Trust};
use crate::model::{Kind, ScopeId, Source, Tag, TagKind};
use crate::shell::Place;
use crate::store::Store;
use crate::text::Redacted;

/// Hooks wait for each transaction.
const NOTES_PER_WRITE: usize = 1000;

pub struct Entry {
    content: Content,
    /// It was in an inbox where it comes from, so trust in the file says nothing about it.
    is_unreviewed: bool,
}

enum Content {
    Note(Note),
    Lesson(Card),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Markdown,
    JsonLines,
}

impl Syntax {
    pub fn of(file: &Path) -> Option<Self> {
        let extension = file.extension()?.to_str()?.to_lowercase();
        match extension.as_str() {
            "md" | "markdown" | "mdx" | "mdc" => Some(Self::Markdown),
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            _ => None,
        }
    }
}

/// `origin` becomes a tag, so that a note can be traced to its file. With no syntax given, the text tells.
pub fn read(file: &TextFile, syntax: Option<Syntax>, origin: &str) -> Result<Vec<Entry>> {
    if syntax.is_none() && Pack::read(file).is_ok() {
        return Err(file.refuse(1, "this is a lesson pack", "Give it to `engram lessons import`."));
    }
    if syntax.map_or(file.text.trim_start().starts_with('{'), |syntax| syntax == Syntax::JsonLines) {
        return lines::entries(file);
    }
    let tags = vec![Tag::new(TagKind::Label, &format!("from {origin}"))];
    let entry = |content: Redacted| Entry {
        content: Content::Note(Note { kind: Kind::Note, content, tags: tags.clone(), created_at: None }),
        is_unreviewed: false,
    };
    Ok(markdown::notes(file).into_iter().map(entry).collect())
}

pub struct Intake<'a> {
    pub store: &'a Store,
    pub source: Source,
    pub now: Timestamp,
    pub place: Place,
    pub trust: Trust,
}

impl Intake<'_> {
    /// `progress` is told how many entries each transaction took.
    pub fn adopt(
        &self,
        scope: ScopeId,
        entries: Vec<Entry>,
        adopted: &mut Adopted,
        progress: &dyn Fn(usize),
    ) -> Result<()> {
        let mut entries = entries.into_iter();
        while entries.len() > 0 {
            progress(entries.len().min(NOTES_PER_WRITE));
            self.store.write(|store| {
                let author = Author { store, source: self.source.clone(), now: self.now };
                for Entry { content, is_unreviewed } in entries.by_ref().take(NOTES_PER_WRITE) {
                    let trust = if is_unreviewed { Trust::Unreviewed } else { self.trust };
                    adopted.count(match content {
                        Content::Note(note) => imported::adopt_note(&author, scope, note, trust)?,
                        Content::Lesson(card) => card.adopt(&author, scope, &self.place, trust)?.0,
                    });
                }
                Ok(())
            })?;
            self.store.let_others_write();
        }
        Ok(())
    }
}
