//! Keeps a repository's lesson folder and the store in step. Git does the rest.
//!
//! A file is rewritten only for a person's edit or deletion, never because a card counted another
//! session, and a new one is named after its content. So clones that only add lessons cannot conflict.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Card, markdown, shareable};
use crate::atomic;
use crate::error::{ErrorKind, Result};
use crate::learn::Author;
use crate::learn::imported::{self, Adoption, Trust};
use crate::model::{Id, Memory, ScopeId};
use crate::repo::Repo;
use crate::shell::Place;
use crate::text::{Fingerprint, Redacted};
use crate::transfer::{TextFile, markdown_files};

use crate::transfer::synced::{SyncOutcome, SyncStep, Synced};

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
}

impl<'a> Folder<'a> {
    pub fn read(repo: &'a Repo, place: Place, is_trusted: bool, by_user: bool) -> Result<Self> {
        let mut files = BTreeMap::new();
        for path in markdown_files(repo, FOLDER)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            files.insert(name.clone(), markdown::parse(&TextFile::read(&path, shown(&name))?)?);
        }
        let unstaged = repo.dirty_files(FOLDER)?.into_iter().filter(|file| by_user && file.is_unstaged);
        let trusted = match repo.default_branch_tip().filter(|_| is_trusted) {
            Some(tip) => repo.files_as_in(&tip, FOLDER)?.into_iter().collect(),
            None => HashSet::new(),
        };
        Ok(Self { repo, place, files, own_edits: unstaged.map(|file| file.path).collect(), trusted })
    }

    /// `resends` also writes the files that this branch lacks.
    pub fn sync(&self, author: &Author, scope: ScopeId, resends: bool) -> Result<SyncOutcome> {
        let mut links: BTreeMap<Redacted, Link> = author.store.lesson_files(scope)?.into_iter().collect();
        let mut run = LessonSync { folder: self, author, scope, outcome: SyncOutcome::default(), writes: Vec::new() };
        let mut present: HashSet<Id> = HashSet::new();
        for (name, card) in &self.files {
            let link = match links.remove(&key(name)) {
                Some(link) => Some(run.reconcile(name, card.as_ref(), link)?),
                None => card.as_ref().map(|card| run.receive(name, card)).transpose()?.flatten(),
            };
            if let Some(link) = link {
                author.store.save_lesson_file(scope, &key(name), &link)?;
                present.insert(link.memory);
            }
        }
        for memory in shareable(author.store, scope)?.iter().filter(|memory| !present.contains(&memory.id)) {
            let earlier = links.iter().find(|(_, link)| link.memory == memory.id).map(|(name, _)| name.to_string());
            if earlier.is_some() && !resends {
                run.outcome.absent_count += 1;
            } else if let Some(card) = memory.lesson().map(|lesson| Card::of(lesson, &self.place)) {
                let name = earlier.unwrap_or_else(|| name_for(&card));
                // A file that is already there, a tombstone above all, is never replaced by a new lesson.
                if !self.files.contains_key(&name) {
                    let text = Some(run.write(&name, memory, &card, SyncStep::Written)?);
                    let link = Link {
                        memory: memory.id.clone(),
                        text,
                        mirrors: true,
                        wording: wording(memory),
                        approved: Vec::new(),
                    };
                    author.store.save_lesson_file(scope, &key(&name), &link)?;
                }
            }
        }
        // Last, so that a failure leaves the store as it was. The next run recognises any file that did get written.
        let folder = self.repo.root.join(FOLDER);
        for (name, text) in &run.writes {
            atomic::write(&folder.join(name), text)?;
        }
        Ok(run.outcome)
    }

    fn trust_in(&self, name: &str) -> Trust {
        Trust::of_source(self.trusted.contains(&shown(name)))
    }
}

struct LessonSync<'a> {
    folder: &'a Folder<'a>,
    author: &'a Author<'a>,
    scope: ScopeId,
    outcome: SyncOutcome,
    writes: Vec<(String, String)>,
}

impl LessonSync<'_> {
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
            memory: memory.id,
        }))
    }

    fn reconcile(&mut self, name: &str, card: Option<&Card>, mut link: Link) -> Result<Link> {
        let memory = match self.author.store.memory(link.memory.as_str()) {
            Err(error) if error.kind == ErrorKind::NotFound => None,
            found => Some(found?).filter(|memory| !memory.forgotten),
        };
        let Some(mut memory) = memory else {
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
        match card {
            None if text != link.text => {
                if imported::withdraw(self.author, &mut memory)? {
                    self.note(SyncStep::Archived, name, &memory.id);
                }
                link.text = None;
            }
            Some(card) if text != link.text => {
                let trust = match text {
                    Some(text) if link.approved.contains(&text) => Trust::Text,
                    _ if memory.is_live() && link.mirrors && self.folder.own_edits.contains(&shown(name)) => {
                        Trust::Source
                    }
                    _ => self.folder.trust_in(name),
                };
                imported::revise_lesson(self.author, &mut memory, card.lesson(self.author.now), trust)?;
                self.note_arrival(name, &memory);
                (link.text, link.mirrors) = (text, true);
            }
            // Edited here, or restored after its deletion.
            _ if memory.is_live() && (is_edited_here || card.is_none()) => {
                if let Some(own) = memory.lesson().map(|lesson| Card::of(lesson, &self.folder.place)) {
                    (link.text, link.mirrors) = (Some(self.write(name, &memory, &own, SyncStep::Rewritten)?), true);
                }
            }
            Some(card)
                if imported::is_waiting(&memory) && !is_edited_here && self.folder.trust_in(name) == Trust::Source =>
            {
                imported::revise_lesson(self.author, &mut memory, card.lesson(self.author.now), Trust::Source)?;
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
    let text = format!("{} {}", card.trigger.as_deref().unwrap_or_default(), card.failure).to_ascii_lowercase();
    let mut name = String::new();
    for word in text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if name.len() + word.len() > NAME_CHARS {
            break;
        }
        name.extend([word, "-"]);
    }
    format!("{name}{:.8}.md", card.fingerprint().to_string())
}
