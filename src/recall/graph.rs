//! Spreading activation. A hop leads from a memory to another that shares a file, symbol, test, command or
//! error with it, or that is linked to it.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::Recall;
use super::score::{freshness, merit};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Cue, Evidence, Kind, LinkKind, Memory, ScopeId, Tag, TagKind, weights};
use crate::store::Store;
use crate::text::Redacted;

const MAX_LINKS: usize = 16;
/// Whatever the settings, one cue spreads from at most this many memories.
const MAX_SPREAD_FROM: usize = 8;
const HUBS_SHOWN: usize = 5;

pub struct Neighbour {
    pub memory: Memory,
    /// The entity that they share, or the kind of their link.
    pub via: String,
    /// From zero to one. Activation does not cross an edge without weight.
    pub weight: f64,
}

#[derive(Clone)]
pub(super) struct Activated {
    pub memory: Memory,
    /// One at an entry point.
    pub activation: f64,
    /// Entities, links and short ids, from the cue on.
    pub path: Vec<Redacted>,
}

impl Recall<'_> {
    /// Each memory one hop away, by its heaviest edge, the heaviest first. A hub gives none.
    pub fn neighbours(&self, memory: &Memory) -> Result<Vec<Neighbour>> {
        self.neighbours_above(memory, 0.0)
    }

    /// Reads no memory at the end of an edge lighter than `least`.
    fn neighbours_above(&self, memory: &Memory, least: f64) -> Result<Vec<Neighbour>> {
        let mut found = Vec::new();
        for tag in memory.tags.iter().filter(|tag| entity_weight(tag.kind) >= least) {
            let rows = self.rows_on(tag)?;
            let weight = entity_weight(tag.kind) * (weights::CLOSE_KNIT / rows.len() as f64).min(1.0);
            for row in rows.into_iter().filter(|row| *row != memory.row && weight >= least) {
                let other =
                    self.store.memory_at(row)?.filter(|other| other.tags.iter().any(|own| own.is_same_entity(tag)));
                found.extend(other.map(|memory| Neighbour { memory, via: tag.to_string(), weight }));
            }
        }
        for link in self.store.links(memory.row, MAX_LINKS)? {
            let (via, weight) = match (link.kind, link.is_incoming) {
                (LinkKind::Replaces, true) => ("replaced by".to_owned(), 1.0),
                (LinkKind::Supersedes, true) => ("superseded by".to_owned(), 0.0),
                (LinkKind::Contradicts, true) => ("contradicted by".to_owned(), 0.0),
                (kind @ (LinkKind::Replaces | LinkKind::Supersedes | LinkKind::Contradicts), _) => {
                    (kind.to_string(), 0.0)
                }
                (kind @ LinkKind::Related, _) => (kind.to_string(), 1.0),
                (kind @ (LinkKind::Resembles | LinkKind::Accompanies), _) => (kind.to_string(), weights::HOP_BY_LINK),
            };
            if weight >= least {
                let other = self.store.memory_at(link.other)?.filter(|other| !other.forgotten);
                found.extend(other.map(|memory| Neighbour { memory, via, weight }));
            }
        }
        found.sort_by(|a, b| a.memory.row.cmp(&b.memory.row).then(b.weight.total_cmp(&a.weight)));
        found.dedup_by_key(|neighbour| neighbour.memory.row);
        found.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        Ok(found)
    }

    /// The live memories that may be about an entity; none if it is a hub.
    pub(super) fn rows_on(&self, tag: &Tag) -> Result<Vec<i64>> {
        let (scopes, hub_size) = (self.scope.with_global(), self.settings.recall.hub_size);
        let Some(entity) = tag.entity() else { return Ok(Vec::new()) };
        let mut rows = self.store.cued_rows(&scopes, Cue::Entity(entity), hub_size)?;
        // Many files are called `mod.rs`, which makes no one of them a hub.
        if rows.len() >= hub_size && tag.kind == TagKind::File {
            rows = self.store.cued_rows(&scopes, Cue::Tag(tag), hub_size)?;
        }
        Ok(if rows.len() < hub_size { rows } else { Vec::new() })
    }

    /// The memories that the entry points lead to, each by its strongest path.
    pub(super) fn spread(&self, entries: Vec<Activated>) -> Result<Vec<Activated>> {
        let settings = &self.settings.recall;
        let (entry_count, mut reached) = (entries.len(), entries);
        let mut is_spent = Vec::new();
        while is_spent.len() < MAX_SPREAD_FROM {
            // A path starts with the name and the entry point, and gains two steps with each hop.
            let may_spread =
                |(nth, at): &(usize, &Activated)| !is_spent.contains(nth) && at.path.len() / 2 <= settings.max_hops;
            let waiting = reached.iter().enumerate().filter(may_spread).rev();
            let Some((nth, from)) = waiting.max_by(|a, b| a.1.activation.total_cmp(&b.1.activation)) else { break };
            let (from, passed_on) = (from.clone(), from.activation * settings.hop_decay.get());
            is_spent.push(nth);
            let least = (settings.activation_floor.get() / passed_on).max(f64::MIN_POSITIVE);
            for Neighbour { memory, via, weight } in self.neighbours_above(&from.memory, least)? {
                let path = [&from.path[..], &[via.into(), memory.id.short().into()]].concat();
                let next = Activated { activation: passed_on * weight, path, memory };
                match reached.iter_mut().find(|known| known.memory.row == next.memory.row) {
                    Some(known) if known.activation < next.activation => *known = next,
                    None if self.may_tell(&next.memory) => reached.push(next),
                    _ => {}
                }
            }
        }
        Ok(reached.split_off(entry_count))
    }

    /// The newer lesson that has shown this one's fix to fail, unless that fix has worked again since.
    pub(super) fn replacement(&self, memory: &Memory) -> Result<Option<Memory>> {
        if memory.kind != Kind::Lesson || memory.pinned || self.settings.recall.max_hops == 0 {
            return Ok(None);
        }
        for link in self.store.links(memory.row, MAX_LINKS)? {
            if link.kind == LinkKind::Replaces
                && link.is_incoming
                && let Some(newer) = self.store.memory_at(link.other)?
                && self.may_tell(&newer)
                && newer.confirmed_at >= memory.confirmed_at
            {
                return Ok(Some(newer));
            }
        }
        Ok(None)
    }

    fn may_tell(&self, memory: &Memory) -> bool {
        memory.is_live() && [self.scope, ScopeId::GLOBAL].contains(&memory.scope)
    }
}

/// The weight of a hop through an entity. Sharing a command relates two memories less than sharing a file does.
fn entity_weight(kind: TagKind) -> f64 {
    if kind == TagKind::Command { weights::HOP_BY_COMMAND } else { 1.0 }
}

/// A factor on relevance, about one for a fresh lesson that was proven once.
pub fn strength(memory: &Memory, now: Timestamp) -> f64 {
    let frequency = 1.0 + weights::FREQUENCY * libm::log(memory.standing.sessions.max(1).into());
    let recency = 1.0 - weights::RECENCY * (1.0 - freshness(memory, now));
    let consistency = merit(&memory.standing);
    let importance = match (memory.kind, memory.evidence) {
        (Kind::Lesson, _) => 1.0,
        (_, Evidence::UserStated) if memory.is_caution() => weights::USERS_CAUTION,
        _ => weights::NOTE,
    };
    frequency * recency * consistency * importance * if memory.pinned { weights::PIN } else { 1.0 }
}

/// The graph over one scope's live memories.
#[derive(Default, Serialize, JsonSchema)]
pub struct GraphSummary {
    /// Files, symbols, tests, commands and errors, with near-identical ones counted once.
    pub entity_count: usize,
    /// Between a memory and an entity.
    pub edge_count: usize,
    /// Between two memories.
    pub link_count: usize,
    /// The largest of the entities that have too many memories to spread through.
    pub hubs: Vec<Tag>,
}

impl GraphSummary {
    pub fn of(store: &Store, scope: ScopeId, hub_size: usize) -> Result<Self> {
        let mut by_key: HashMap<_, Vec<(Tag, usize)>> = HashMap::new();
        for (tag, count) in store.tag_counts(scope)? {
            let Some(alike) = tag.entity().map(|key| by_key.entry(key).or_default()) else { continue };
            match alike.iter_mut().find(|(known, _)| known.is_same_entity(&tag)) {
                Some((_, total)) => *total += count,
                None => alike.push((tag, count)),
            }
        }
        let mut entities: Vec<(Tag, usize)> = by_key.into_values().flatten().collect();
        entities.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
        Ok(Self {
            entity_count: entities.len(),
            edge_count: entities.iter().map(|(_, count)| count).sum(),
            link_count: store.link_count(scope)?,
            hubs: entities
                .into_iter()
                .take(HUBS_SHOWN)
                .filter(|(_, count)| *count >= hub_size)
                .map(|(tag, _)| tag)
                .collect(),
        })
    }
}
