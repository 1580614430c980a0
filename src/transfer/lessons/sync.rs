//! Keeps a repository's lesson folder and the store in step. Git does the rest.
//!
//! A file is rewritten only for a person's edit or deletion, never because a card counted another
//! session, and a new one is named after its content. So clones that only add lessons cannot conflict.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::wire::WireCase;
use super::{Card, markdown, shareable};
use crate::atomic;
use crate::error::{ErrorKind, Result};
use crate::learn::Author;
use crate::learn::imported::{self, Adoption, Trust};
use crate::model::{Id, Lesson, LessonKind, Memory, ScopeId};
use crate::repo::Repo;
use crate::shell::Place;
use crate::text::{Fingerprint, Redacted};
use crate::transfer::synced::{SyncOutcome, SyncStep, Synced};
use crate::transfer::{TextFile, markdown_files};

pub const FOLDER: &str = ".engram/lessons";
const NAME_CHARS: usize = 48;
const APPROVALS_KEPT: usize = 16;

/// What was last seen of a file.
#[derive(Serialize, Deserialize)]
struct Link {
    memory: Id,
    /// Nothing for a tombstone.
    text: Option<Fingerprint>,
    /// Whether the card's words are that text, rather than a like lesson that was learned here.
    mirrors: bool,
    /// The card's hand-worded fix at that time.
    wording: Option<Fingerprint>,
    /// Texts under which the card has been in use.
    approved: Vec<Fingerprint>,
    /// Whether the card came from this file, and was not learned here.
    #[serde(default)]
    received: bool,
}

/// Whether a lesson is worth a teammate's review: a person chose it, or its remedy was seen to work. Once is enough,
/// unless that may have been chance, or the model that worded it expects no other task to need it.
fn has_remedy_that_held(card: &Memory) -> bool {
    let has_held = |lesson: &Lesson| match lesson.kind() {
        LessonKind::Variant | LessonKind::Step => lesson.has_held(),
        LessonKind::Worded => lesson.held + card.standing.avoided > lesson.is_called_rare().into(),
        _ => true,
    };
    card.is_users_choice() || (card.has_sound_remedy() && card.lesson().is_some_and(has_held))
}

fn wording(memory: &Memory) -> Option<Fingerprint> {
    Some(Fingerprint::of([memory.lesson()?.reworded_fix.as_ref()?]))
}

/// The folder as it was read, before anything is changed.
pub struct Folder<'a> {
    repo: &'a Repo,
    place: Place,
    /// By file name; nothing for a tombstone.
    files: BTreeMap<String, Option<Card>>,
    /// Files that the user has edited and not yet staged.
    own_edits: HashSet<String>,
    /// Files that are as the default branch has them, in a trusted repository.
    trusted: HashSet<String>,
    /// Files that a commit has deleted since the folder was last read.
    deleted: &'a [String],
}

/// The name and the text of each file that is to be written.
pub type Writes = Vec<(String, String)>;

impl<'a> Folder<'a> {
    /// It starts git only for a trusted repository, or `by_user`.
    pub fn read(repo: &'a Repo, place: Place, is_trusted: bool, by_user: bool, deleted: &'a [String]) -> Result<Self> {
        let mut files = BTreeMap::new();
        for path in markdown_files(repo, FOLDER)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            files.insert(name.clone(), markdown::parse(&TextFile::read(&path, shown(&name))?)?);
        }
        let dirty = if by_user && repo.is_git() { repo.dirty_files(FOLDER)? } else { Vec::new() };
        let own_edits = dirty.into_iter().filter(|file| file.is_unstaged).map(|file| file.path).collect();
        let trusted = match (is_trusted && repo.is_git()).then(|| repo.default_branch_tip()).flatten() {
            Some(tip) => repo.files_as_in(&tip, FOLDER)?.into_iter().collect(),
            None => HashSet::new(),
        };
        Ok(Self { repo, place, files, own_edits, trusted, deleted })
    }

    /// Takes in what the files say. What was edited or forgotten in the store waits for `sync`.
    pub fn receive(&self, author: &Author, scope: ScopeId, outcome: &mut SyncOutcome) -> Result<()> {
        LessonSync { folder: self, author, scope, outcome, sends: false, writes: Vec::new() }.read_files().map(drop)
    }

    /// Changes the store, and returns the files to `write`. `resends` includes those that this branch lacks.
    pub fn sync(&self, author: &Author, scope: ScopeId, resends: bool, outcome: &mut SyncOutcome) -> Result<Writes> {
        let mut run = LessonSync { folder: self, author, scope, outcome, sends: true, writes: Vec::new() };
        let (present, absent) = run.read_files()?;
        for memory in shareable(author.store, scope, &self.place)?.iter().filter(|memory| !present.contains(&memory.id))
        {
            let earlier = absent.iter().find(|(_, link)| link.memory == memory.id).map(|(name, _)| name.to_string());
            if earlier.is_some() && !resends {
                run.outcome.absent_count += 1;
            } else if earlier.is_none() && !has_remedy_that_held(memory) {
                run.outcome.unproven_count += 1;
            } else {
                run.send(memory, earlier)?;
            }
        }
        Ok(run.writes)
    }

    pub fn write(&self, files: &Writes) -> Result<()> {
        let folder = self.repo.root.join(FOLDER);
        files.iter().try_for_each(|(name, text)| atomic::write(&folder.join(name), text))
    }

    fn trust_in(&self, name: &str) -> Trust {
        Trust::of_source(self.trusted.contains(&shown(name)))
    }
}

struct LessonSync<'a> {
    folder: &'a Folder<'a>,
    author: &'a Author<'a>,
    scope: ScopeId,
    outcome: &'a mut SyncOutcome,
    /// Whether files may be written.
    sends: bool,
    writes: Writes,
}

impl LessonSync<'_> {
    /// Returns the memories that have a file here, and the links whose file is missing.
    fn read_files(&mut self) -> Result<(HashSet<Id>, BTreeMap<Redacted, Link>)> {
        let (store, folder) = (self.author.store, self.folder);
        let mut links: BTreeMap<Redacted, Link> = store.lesson_files(self.scope)?.into_iter().collect();
        let mut present = HashSet::new();
        for (name, card) in &folder.files {
            let link = match links.remove(&key(name)) {
                Some(link) => Some(self.reconcile(name, card.as_ref(), link)?),
                None => card.as_ref().map(|card| self.receive(name, card)).transpose()?.flatten(),
            };
            if let Some(link) = link {
                store.save_lesson_file(self.scope, &key(name), &link)?;
                present.insert(link.memory);
            }
        }
        // Unlike a tombstone, `git rm` spares the lesson's author: the team may only have stopped sharing.
        for name in folder.deleted.iter().filter_map(|file| file.strip_prefix(FOLDER)?.strip_prefix('/')) {
            let is_withdrawn = |link: &Link| link.received && link.text.is_some() && !present.contains(&link.memory);
            if let Entry::Occupied(found) = links.entry(key(name))
                && is_withdrawn(found.get())
            {
                let link = self.reconcile(name, None, found.remove())?;
                store.save_lesson_file(self.scope, &key(name), &link)?;
            }
        }
        Ok((present, links))
    }

    /// Gives a lesson its file, under the name that it had `earlier`, if any.
    fn send(&mut self, memory: &Memory, earlier: Option<String>) -> Result<()> {
        let Some(card) = memory.lesson().map(|lesson| Card::of(lesson, &self.folder.place)) else { return Ok(()) };
        let name = earlier.unwrap_or_else(|| name_for(&card));
        // A file that is already there, a tombstone above all, is never replaced by a new lesson.
        if self.folder.files.contains_key(&name) {
            return Ok(());
        }
        let link = Link {
            memory: memory.id.clone(),
            text: Some(self.write(&name, memory, &card, SyncStep::Written)?),
            mirrors: true,
            wording: wording(memory),
            approved: Vec::new(),
            received: false,
        };
        self.author.store.save_lesson_file(self.scope, &key(&name), &link)
    }

    fn receive(&mut self, name: &str, card: &Card) -> Result<Option<Link>> {
        let (adoption, memory) = card.adopt(self.author, self.scope, &self.folder.place, self.folder.trust_in(name))?;
        // What was forgotten before it was ever shared is this user's affair, and deletes nothing for the team.
        let Some(memory) = memory.filter(|memory| !memory.forgotten) else { return Ok(None) };
        let mirrors = adoption != Adoption::Known;
        if mirrors {
            self.note_arrival(name, &memory);
        }
        Ok(Some(Link {
            text: Some(card.fingerprint()),
            mirrors,
            wording: wording(&memory),
            approved: Vec::new(),
            received: mirrors,
            memory: memory.id,
        }))
    }

    fn reconcile(&mut self, name: &str, card: Option<&Card>, mut link: Link) -> Result<Link> {
        let memory = match self.author.store.memory(link.memory.as_str()) {
            Err(error) if error.kind == ErrorKind::NotFound => None,
            found => Some(found?).filter(|memory| !memory.forgotten),
        };
        let Some(mut memory) = memory else {
            if !self.sends {
                return Ok(link);
            }
            if card.is_some() {
                self.writes.push((name.to_owned(), markdown::tombstone()));
                self.note(SyncStep::Tombstoned, name, &link.memory);
            }
            return Ok(Link { text: None, ..link });
        };
        let is_edited_here = wording(&memory) != link.wording;
        let in_use = link
            .text
            .filter(|text| memory.is_live() && link.mirrors && !is_edited_here && !link.approved.contains(text));
        link.approved.extend(in_use);
        link.approved.drain(..link.approved.len().saturating_sub(APPROVALS_KEPT));

        let text = card.map(Card::fingerprint);
        let is_own_edit = link.mirrors && self.folder.own_edits.contains(&shown(name));
        match card {
            None if text != link.text => {
                if imported::withdraw(self.author, &mut memory)? {
                    self.note(SyncStep::Archived, name, &memory.id);
                }
                link.text = None;
            }
            // Only `sync` may put the file's words in place of the user's own.
            Some(_) if is_edited_here && !self.sends => return Ok(link),
            Some(card) if text != link.text => {
                let trust = match text {
                    Some(text) if link.approved.contains(&text) => Trust::Text,
                    _ if memory.is_live() && is_own_edit => Trust::Source,
                    _ => self.folder.trust_in(name),
                };
                imported::revise_lesson(
                    self.author,
                    &mut memory,
                    card.lesson_in(self.author, self.scope, &self.folder.place)?,
                    trust,
                )?;
                self.note_arrival(name, &memory);
                (link.text, link.mirrors) = (text, true);
            }
            // Edited here, or restored after its deletion.
            _ if self.sends && memory.is_live() && (is_edited_here || card.is_none()) => {
                if let Some(own) = memory.lesson().map(|lesson| Card::of(lesson, &self.folder.place)) {
                    (link.text, link.mirrors) = (Some(self.write(name, &memory, &own, SyncStep::Rewritten)?), true);
                }
            }
            // A hook cannot tell who edited a file, so it may have sent the user's own edit to the inbox.
            Some(card)
                if imported::is_waiting(&memory)
                    && !is_edited_here
                    && (self.folder.trust_in(name) == Trust::Source || (is_own_edit && !link.approved.is_empty())) =>
            {
                imported::revise_lesson(
                    self.author,
                    &mut memory,
                    card.lesson_in(self.author, self.scope, &self.folder.place)?,
                    Trust::Source,
                )?;
                self.note_arrival(name, &memory);
            }
            _ => return Ok(link),
        }
        Ok(Link { wording: wording(&memory), ..link })
    }

    /// Returns the fingerprint that reading the file will give.
    fn write(&mut self, name: &str, memory: &Memory, card: &Card, step: SyncStep) -> Result<Fingerprint> {
        let text = markdown::render(card);
        let read_back = markdown::parse(&TextFile::new(shown(name), &text)?)?;
        self.writes.push((name.to_owned(), text));
        self.note(step, name, &memory.id);
        Ok(read_back.unwrap_or_default().fingerprint())
    }

    fn note_arrival(&mut self, name: &str, memory: &Memory) {
        self.note(if memory.is_live() { SyncStep::Activated } else { SyncStep::Inbox }, name, &memory.id);
    }

    fn note(&mut self, step: SyncStep, name: &str, id: &Id) {
        self.outcome.changes.push(Synced { step, file: shown(name), id: id.clone() });
    }
}

fn shown(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

/// Some file systems do not keep letter case.
fn key(name: &str) -> Redacted {
    name.to_lowercase().into()
}

fn name_for(card: &Card) -> String {
    // A model's line says more than the command of that day, with its numbers and paths.
    let text = match card.cases.first().and_then(WireCase::worded_by) {
        Some(_) => card.fix.to_ascii_lowercase(),
        None => format!("{} {}", card.trigger.as_deref().unwrap_or_default(), card.failure).to_ascii_lowercase(),
    };
    let mut name = String::new();
    for word in text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if name.len() + word.len() > NAME_CHARS {
            break;
        }
        name.extend([word, "-"]);
    }
    format!("{name}{:.8}.md", card.fingerprint().to_string())
}
