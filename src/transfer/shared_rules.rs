//! The rules that the user has marked as the project's, as they travel in packs and in a folder of the repository.
//!
//! Like a lesson's, a new rule's file is named after its content, so clones that only add rules cannot conflict.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::synced::{SyncOutcome, SyncStep, Synced};
use super::{TextFile, outbound};
use crate::atomic;
use crate::error::{Error, Result};
use crate::learn::Author;
use crate::learn::imported::{self, Adoption, Trust};
use crate::learn::shared_rules as sharing;
use crate::model::{Memory, RuleFile, ScopeId, Tag, TagKind};
use crate::repo::Repo;
use crate::shell::Place;
use crate::store::Store;
use crate::text::{Fingerprint, Redacted};

pub const FOLDER: &str = ".engram/rules";
const FORMAT: &str = "engram-rule";
const TOMBSTONE: &str = "---\nengram-rule: 1\ndeleted: true\n---\n";
const RULE_CHARS: usize = 2000;

/// A rule without the user's quotation, or anything else of where it was said.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SharedRule {
    pub text: Redacted,
    /// The commands and files that trigger it, where its words do not say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<Tag>,
}

impl SharedRule {
    fn of(memory: &Memory, place: &Place) -> Option<Self> {
        let rule = memory.rule().filter(|rule| rule.is_shared && memory.is_live())?;
        outbound::screened(&Self { text: memory.content.clone(), given: rule.given.clone() }, place)
    }

    /// In an order that depends only on their words.
    pub fn all(store: &Store, scope: ScopeId, place: &Place) -> Result<Vec<Self>> {
        let mut rules: Vec<Self> = store.live_rules(Some(scope))?.iter().filter_map(|it| Self::of(it, place)).collect();
        rules.sort();
        Ok(rules)
    }

    pub fn adopt(&self, author: &Author, scope: ScopeId, trust: Trust) -> Result<(Adoption, Option<Memory>)> {
        if self.text.trim().is_empty() {
            return Err(Error::invalid("a shared rule has no text", "Give it one, or take it out."));
        }
        sharing::adopt(author, scope, self.text.clip(RULE_CHARS), &self.given, trust)
    }

    fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of([self.render()])
    }

    fn render(&self) -> String {
        let given: String = self.given.iter().map(|tag| format!("{}: {}\n", tag.kind, tag.value)).collect();
        format!("---\n{FORMAT}: 1\n{given}---\n\n{}\n", self.text)
    }

    /// Nothing for a tombstone.
    fn parse(file: &TextFile) -> Result<Option<Self>> {
        let (pairs, length) = file.front_matter();
        match pairs.iter().find(|(_, key, _)| key == FORMAT) {
            Some((_, _, "1")) => {}
            Some((line, ..)) => return Err(file.refuse(*line, "this rule is in a later format", "Upgrade Engram.")),
            None => {
                return Err(file.refuse(
                    1,
                    "this is not a rule file",
                    "Start it with `engram-rule: 1` between two `---` lines.",
                ));
            }
        }
        if let Some((line, _)) = file.lines().find(|(_, line)| line.starts_with("<<<<<<<")) {
            return Err(file.refuse(line, "it has a merge conflict", "Resolve it."));
        }
        if pairs.iter().any(|(_, key, value)| key == "deleted" && *value == "true") {
            return Ok(None);
        }
        let text = file.text.lines().skip(length).collect::<Vec<_>>().join("\n");
        if text.trim().is_empty() {
            return Err(file.refuse(length, "the rule has no text", "Write it below the second `---`."));
        }
        let tag = |(_, key, value): &(usize, String, &str)| Some(Tag::new(key.parse().ok()?, value));
        let given = pairs.iter().filter_map(tag).filter(|tag| matches!(tag.kind, TagKind::Command | TagKind::File));
        Ok(Some(Self { text: Redacted::new(text.trim()), given: given.collect() }))
    }

    fn file_name(&self) -> String {
        const WORDS: usize = 6;
        let lower = self.text.to_ascii_lowercase();
        let words = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| (1..=16).contains(&word.len()));
        let name: String = words.take(WORDS).flat_map(|word| [word, "-"]).collect();
        format!("{name}{:.8}.md", self.fingerprint().to_string())
    }
}

/// The folder as it was read, before anything is changed.
pub struct RuleFolder<'a> {
    repo: &'a Repo,
    place: Place,
    /// By file name; nothing for a tombstone.
    files: BTreeMap<String, Option<SharedRule>>,
    /// The paths that are as the default branch has them, in a trusted repository.
    trusted: Vec<String>,
}

impl<'a> RuleFolder<'a> {
    pub fn read(repo: &'a Repo, place: Place, is_trusted: bool) -> Result<Self> {
        let mut files = BTreeMap::new();
        for path in super::markdown_files(repo, FOLDER)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            files.insert(name.clone(), SharedRule::parse(&TextFile::read(&path, shown(&name))?)?);
        }
        let tip = (is_trusted && repo.is_git() && !files.is_empty()).then(|| repo.default_branch_tip()).flatten();
        let trusted = tip.map(|tip| repo.files_as_in(&tip, FOLDER)).transpose()?.unwrap_or_default();
        Ok(Self { repo, place, files, trusted })
    }

    /// Takes in what the files say. What was edited or withdrawn in the store waits for `sync`.
    pub fn receive(&self, author: &Author, scope: ScopeId, outcome: &mut SyncOutcome) -> Result<()> {
        RuleSync { folder: self, author, outcome, sends: false, writes: Vec::new() }.read_files(scope)
    }

    /// Changes the store, and returns the files to `write` once that has been accepted.
    pub fn sync(
        &self,
        author: &Author,
        scope: ScopeId,
        resends: bool,
        outcome: &mut SyncOutcome,
    ) -> Result<Vec<(String, String)>> {
        let mut run = RuleSync { folder: self, author, outcome, sends: true, writes: Vec::new() };
        run.read_files(scope)?;
        for mut memory in author.store.live_rules(Some(scope))? {
            let Some(rule) = SharedRule::of(&memory, &self.place) else { continue };
            let name = file_of(&memory).map_or_else(|| rule.file_name(), |file| file.name.to_string());
            // A file that is already there, a tombstone above all, is never replaced by a new rule.
            if self.files.contains_key(&name) {
                continue;
            }
            if file_of(&memory).is_none() || resends {
                run.send(&name, &rule, &mut memory, SyncStep::Written)?;
            } else {
                run.outcome.absent_count += 1;
            }
        }
        Ok(run.writes)
    }

    pub fn write(&self, files: &[(String, String)]) -> Result<()> {
        let folder = self.repo.root.join(FOLDER);
        files.iter().try_for_each(|(name, text)| atomic::write(&folder.join(name), text))
    }

    fn trust_in(&self, name: &str) -> Trust {
        Trust::of_source(self.trusted.contains(&shown(name)))
    }
}

struct RuleSync<'a> {
    folder: &'a RuleFolder<'a>,
    author: &'a Author<'a>,
    outcome: &'a mut SyncOutcome,
    /// Whether files may be written.
    sends: bool,
    writes: Vec<(String, String)>,
}

impl RuleSync<'_> {
    fn read_files(&mut self, scope: ScopeId) -> Result<()> {
        let linked = self.author.store.rules_with_files(scope)?;
        for (name, rule) in &self.folder.files {
            let has_name = |memory: &&Memory| file_of(memory).is_some_and(|file| *file.name == **name);
            match (linked.iter().find(has_name), rule) {
                (Some(memory), _) => self.reconcile(name, rule.as_ref(), memory.clone())?,
                (None, Some(rule)) => self.receive(name, rule, scope)?,
                (None, None) => {}
            }
        }
        Ok(())
    }

    fn receive(&mut self, name: &str, rule: &SharedRule, scope: ScopeId) -> Result<()> {
        let (adoption, memory) = rule.adopt(self.author, scope, self.folder.trust_in(name))?;
        // What was forgotten before it was ever shared is this user's affair, and deletes nothing for the team.
        let Some(mut memory) = memory.filter(|memory| !memory.forgotten && file_of(memory).is_none()) else {
            return Ok(());
        };
        self.link(name, Some(rule), &mut memory)?;
        if adoption != Adoption::Known {
            self.note_arrival(name, &memory);
        }
        Ok(())
    }

    fn reconcile(&mut self, name: &str, rule: Option<&SharedRule>, mut memory: Memory) -> Result<()> {
        let Some(last) = file_of(&memory).cloned() else { return Ok(()) };
        let is_withdrawn_here = memory.forgotten || memory.rule().is_some_and(|rule| !rule.is_shared);
        let has_changed = rule.map(SharedRule::fingerprint) != last.text;
        if let Some(text) = last.text.filter(|_| has_changed && last.words == words_of(&memory)) {
            sharing::note_approval(&mut memory, text);
        }
        match rule {
            Some(_) if !self.sends && (is_withdrawn_here || last.words != words_of(&memory)) => {}
            Some(_) if is_withdrawn_here => {
                self.writes.push((name.to_owned(), TOMBSTONE.to_owned()));
                self.note(SyncStep::Tombstoned, name, &memory);
                self.link(name, None, &mut memory)?;
            }
            None if has_changed => {
                if imported::withdraw(self.author, &mut memory)? {
                    self.note(SyncStep::Archived, name, &memory);
                }
                self.link(name, None, &mut memory)?;
            }
            Some(rule)
                if has_changed || (sharing::is_waiting(&memory) && self.folder.trust_in(name) == Trust::Source) =>
            {
                let text = rule.text.clip(RULE_CHARS);
                if !sharing::resume(self.author, &mut memory, text.clone(), &rule.given, rule.fingerprint())? {
                    sharing::revise(self.author, &mut memory, text, &rule.given, self.folder.trust_in(name))?;
                }
                self.note_arrival(name, &memory);
                self.link(name, Some(rule), &mut memory)?;
            }
            // Edited here, or restored after its deletion.
            _ if self.sends && (rule.is_none() || last.words != words_of(&memory)) => {
                if let Some(own) = SharedRule::of(&memory, &self.folder.place) {
                    self.send(name, &own, &mut memory, SyncStep::Rewritten)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn send(&mut self, name: &str, rule: &SharedRule, memory: &mut Memory, step: SyncStep) -> Result<()> {
        let text = rule.render();
        let read_back = SharedRule::parse(&TextFile::new(shown(name), &text)?)?;
        self.writes.push((name.to_owned(), text));
        self.note(step, name, memory);
        self.link(name, read_back.as_ref(), memory)
    }

    fn link(&self, name: &str, rule: Option<&SharedRule>, memory: &mut Memory) -> Result<()> {
        let file = RuleFile { name: name.into(), text: rule.map(SharedRule::fingerprint), words: words_of(memory) };
        sharing::link(self.author, memory, file)
    }

    fn note_arrival(&mut self, name: &str, memory: &Memory) {
        self.note(if memory.is_live() { SyncStep::Activated } else { SyncStep::Inbox }, name, memory);
    }

    fn note(&mut self, step: SyncStep, name: &str, memory: &Memory) {
        self.outcome.changes.push(Synced { step, file: shown(name), id: memory.id.clone() });
    }
}

fn file_of(memory: &Memory) -> Option<&RuleFile> {
    memory.rule()?.file.as_ref()
}

fn words_of(memory: &Memory) -> Fingerprint {
    Fingerprint::of([&memory.content])
}

fn shown(name: &str) -> String {
    format!("{FOLDER}/{name}")
}
