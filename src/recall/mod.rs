//! From a cue to a packet. It only reads; its caller stores what was told, and the trace.
//! An empty packet is the normal answer.

mod ahead;
mod briefing;
mod failure;
mod fragility;
mod fusion;
mod graph;
mod guard;
mod instructions;
mod keywords;
pub mod meaning;
mod printed_paths;
mod related;
mod render;
mod rules;
mod score;
mod search;
mod selection;
mod think;
mod touch;
mod traps;

pub use fragility::{FragileFile, fragile_files};
pub use fusion::Meaning;
pub use graph::{GraphSummary, Neighbour, strength};
pub use guard::Objection;
pub use rules::RaisedRule;
pub use score::merit;
pub use search::search;
pub use think::{Breadth, Goal};
pub use traps::{Encounters, TrapHistory, TrapRecord, traps, warnings_counted};

use std::path::Path;

use self::instructions::Instructions;
use crate::config::{Settings, Timestamp};
use crate::error::Result;
use crate::model::{Context, Cue, Delivery, Memory, ScopeId, TagKind};
use crate::repo::Repo;
use crate::store::Store;

/// Who is listening, and what they have heard already.
pub struct Recall<'a> {
    store: &'a Store,
    scope: ScopeId,
    /// The work tree in which to check that a memory's files still exist.
    repo: Option<&'a Repo>,
    settings: &'a Settings,
    now: Timestamp,
    context: Context,
    heard: Vec<Delivery>,
    instructions: Instructions,
}

impl<'a> Recall<'a> {
    pub fn new(
        store: &'a Store,
        scope: ScopeId,
        repo: Option<&'a Repo>,
        settings: &'a Settings,
        now: Timestamp,
    ) -> Self {
        Self {
            store,
            scope,
            repo,
            settings,
            now,
            context: Context::default(),
            heard: Vec::new(),
            instructions: Instructions::default(),
        }
    }

    /// Leaves out what this agent's instruction file says.
    pub fn for_agent(self, agent: &str, home: &Path) -> Self {
        Self { instructions: Instructions::read_by(agent, home), ..self }
    }

    /// Leaves out what this context has been told.
    pub fn within(self, context: &Context) -> Result<Self> {
        Ok(Self { heard: self.store.deliveries(context)?, context: context.clone(), ..self })
    }

    fn in_scopes(&self, read: impl Fn(ScopeId) -> Result<Vec<Memory>>) -> Result<Vec<Memory>> {
        Ok(self.scope.with_global().into_iter().map(read).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn cued(&self, cue: Cue, limit: usize) -> Result<Vec<Memory>> {
        self.in_scopes(|scope| self.store.cued(scope, cue, limit))
    }

    fn cued_by_any(&self, cues: &[Cue], limit: usize) -> Result<Vec<Memory>> {
        self.in_scopes(|scope| self.store.cued_by_any(scope, cues, limit))
    }

    fn has_heard(&self, memory: &Memory) -> bool {
        self.heard.iter().any(|delivery| delivery.memory == memory.row)
            || self.is_in_instructions(memory)
            || self.is_withdrawn(memory)
    }

    /// Whether every file that the memory rests on has left the work tree.
    fn has_lost_its_files(&self, memory: &Memory) -> bool {
        let mut files: Vec<&str> = match memory.lesson() {
            Some(lesson) if lesson.kind().can_recur() => Vec::new(),
            Some(lesson) if lesson.lead().fix.told.is_none() => {
                lesson.cases.iter().flat_map(|case| &case.fix.edits).map(|patch| patch.file.as_str()).collect()
            }
            _ if memory.is_standing_rule() => Vec::new(),
            _ => memory.tagged(TagKind::File).map(|file| file.as_str()).collect(),
        };
        files.dedup();
        memory.scope == self.scope
            && !files.is_empty()
            && self.repo.is_some_and(|repo| !files.iter().any(|file| repo.has_file(file)))
    }
}
