//! Works out the changes that wire or unwire a set of agents, and carries them out.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::change::{FileUpdate, Refusal};
use super::inspect::is_name_taken;
use super::instructions::{self, Choice};
use super::receipts::{Claim, Receipts};
use super::{files, is_in_place, is_installed, wiring_of};
use crate::agents::wiring::{Content, Origin, Part, Site};
use crate::agents::{AGENTS, Agent};
use crate::error::{Error, Result};

/// Claims the block in an instruction file that no agent on this machine reads.
const ANY_AGENT: &str = "any";
const OFFER: &str = "It asks you before each call of engram_remember, the tool with which it notes a rule. Add \
    --allow-remember to spare yourself that question.";

pub struct Plan {
    data_dir: PathBuf,
    receipts: Receipts,
    /// Held from the first read to the last write. A preview has none, and writes nothing at all.
    lock: Option<File>,
    allows_remember: bool,
    changes: Vec<FileUpdate>,
    outcome: SetupResult,
}

#[derive(Default)]
pub struct SetupResult {
    pub agents: Vec<&'static str>,
    /// Each with its backup.
    pub changes: Vec<(FileUpdate, Option<PathBuf>)>,
    pub refusals: Vec<Refusal>,
    pub notes: Vec<String>,
}

/// Claims by file, in the order in which they were made. Two paths to one file count as one.
#[derive(Default)]
struct Claims(Vec<(PathBuf, Vec<Claim>)>);

impl Claims {
    fn add(&mut self, agent: &str, Part { file, content }: Part) {
        let (file, claim) = (files::resolve(&file), Claim { agent: agent.to_owned(), content });
        match self.0.iter_mut().find(|(known, _)| *known == file) {
            Some((_, claims)) if claims.iter().any(|old| old.agent == agent && old.is_same_kind(&claim)) => {}
            Some((_, claims)) => claims.push(claim),
            None => self.0.push((file, vec![claim])),
        }
    }

    fn has(&self, file: &Path) -> bool {
        self.0.iter().any(|(known, _)| *known == files::resolve(file))
    }
}

impl Plan {
    pub fn new(data_dir: &Path, is_for_real: bool) -> Result<Self> {
        let lock = is_for_real.then(|| Receipts::lock(data_dir)).transpose()?;
        let receipts = Receipts::read(data_dir)?;
        Ok(Self {
            data_dir: data_dir.to_owned(),
            receipts,
            lock,
            allows_remember: false,
            changes: Vec::new(),
            outcome: SetupResult::default(),
        })
    }

    /// Also lets `engram_remember` run without a permission prompt.
    pub fn allowing_remember(self, allows_remember: bool) -> Self {
        Self { allows_remember, ..self }
    }

    /// Wires one agent, or all that are installed.
    pub fn wire(mut self, named: Option<&'static Agent>, site: &Site) -> Result<SetupResult> {
        if site.origin == Origin::Project && !instructions::is_project(site) {
            return Err(Error::invalid("this folder is not a project", "Run it inside one, or leave out --project."));
        }
        let mut claims = Claims::default();
        for agent in named.map_or(AGENTS, std::slice::from_ref) {
            let wiring = wiring_of(agent, site);
            if named.is_none() && !is_installed(&wiring) {
                continue;
            }
            if site.origin == Origin::Project && !wiring.parts.iter().all(|part| part.file.starts_with(&site.project)) {
                self.note(agent, "It has no settings for a project. Leave out --project to wire it.");
                continue;
            }
            match instructions::choose(&wiring, site, named.is_some()) {
                Choice::File(file) => claims.add(agent.name, Part { file, content: Content::Block }),
                Choice::WouldHide(new, old) => {
                    self.note(
                        agent,
                        &format!("{new} was not created, since some agents would then stop reading {old}."),
                    );
                }
                Choice::None => {}
            }
            if let Some(note) = wiring.note {
                self.note(agent, note);
            }
            // The permission goes by the server's name, which must not be another program's.
            match wiring.permission.filter(|_| !wiring.parts.iter().any(is_name_taken)) {
                Some(part) if self.allows_remember => claims.add(agent.name, part),
                Some(part) if !is_in_place(&part) => self.note(agent, OFFER),
                _ => {}
            }
            for part in wiring.parts {
                // The hooks may be in the same file, and are wired all the same.
                if is_name_taken(&part) {
                    self.outcome.refusals.push(Refusal::name_taken(agent.name, part));
                } else {
                    claims.add(agent.name, part);
                }
            }
            self.outcome.agents.push(agent.name);
        }
        for file in instructions::existing(site).filter(|_| named.is_none()) {
            if !claims.has(&file) {
                claims.add(ANY_AGENT, Part { file, content: Content::Block });
            }
        }
        for (file, claims) in claims.0 {
            match FileUpdate::adding(&file, &claims) {
                Ok(change) => self.changes.push(change),
                Err(error) => self.outcome.refusals.push(Refusal::new(&file, error, &claims)),
            }
        }
        Ok(self.finish())
    }

    /// Unwires one agent or all: whatever the receipts lists in any project, and their user-wide files in any case.
    pub fn unwire(mut self, named: Option<&'static Agent>, user_wide: &Site) -> SetupResult {
        let mut claims = Claims::default();
        for (file, record) in &self.receipts.files {
            for claim in record.claims.iter().filter(|claim| named.is_none_or(|agent| agent.name == claim.agent)) {
                claims.add(&claim.agent, Part { file: file.clone(), content: claim.content.clone() });
            }
        }
        for agent in named.map_or(AGENTS, std::slice::from_ref) {
            for part in (agent.wiring)(user_wide).parts {
                claims.add(agent.name, part);
            }
        }
        for (file, claims) in claims.0 {
            let record = self.receipts.files.get(&file);
            match FileUpdate::removing(&file, &claims, record) {
                Ok(change) if change.is_needed() || record.is_some() => self.changes.push(change),
                Ok(_) => {}
                Err(error) => self.outcome.refusals.push(Refusal::new(&file, error, &[])),
            }
        }
        let is_affected =
            |name: &&str| self.changes.iter().flat_map(|change| &change.claims).any(|it| it.agent == *name);
        self.outcome.agents = AGENTS.iter().map(|agent| agent.name).filter(is_affected).collect();
        self.finish()
    }

    fn note(&mut self, agent: &Agent, note: &str) {
        self.outcome.notes.push(format!("{}: {note}", agent.name));
    }

    fn finish(mut self) -> SetupResult {
        for change in self.changes {
            let applied = if self.lock.is_some() { change.apply(&mut self.receipts, &self.data_dir) } else { Ok(None) };
            match applied {
                Ok(backup) => self.outcome.changes.push((change, backup)),
                Err(error) => {
                    let to_add = if change.is_removal { &[] } else { change.claims.as_slice() };
                    self.outcome.refusals.push(Refusal::new(&change.file, error, to_add));
                }
            }
        }
        self.outcome
    }
}
