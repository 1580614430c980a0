//! A pack: one scope's lessons in one JSON document. The same lessons always give the same bytes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Card, shareable};
use crate::error::Result;
use crate::learn::Author;
use crate::learn::imported::Trust;
use crate::model::{Memory, ScopeId};
use crate::shell::Place;
use crate::store::Store;
use crate::transfer::shared_rules::SharedRule;
use crate::transfer::{Adopted, TextFile};

const FORMAT: &str = "engram-lessons";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Pack {
    format: String,
    version: u32,
    #[schemars(with = "Vec<serde_json::Map<String, serde_json::Value>>")]
    pub lessons: Vec<Card>,
    /// The rules that the user has marked as the project's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<serde_json::Map<String, serde_json::Value>>")]
    pub rules: Vec<SharedRule>,
}

/// Read first, since a later version's lessons may have another shape.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Label {
    format: String,
    version: u32,
}

impl Pack {
    pub fn of(store: &Store, scope: ScopeId, place: &Place) -> Result<Self> {
        let cards = shareable(store, scope, place)?;
        let mut lessons: Vec<Card> =
            cards.iter().filter_map(Memory::lesson).map(|lesson| Card::of(lesson, place)).collect();
        lessons.sort_by_cached_key(|card| (card.failure.clone(), card.fingerprint()));
        lessons.dedup();
        Ok(Self { format: FORMAT.to_owned(), version: VERSION, lessons, rules: SharedRule::all(store, scope, place)? })
    }

    pub fn read(file: &TextFile) -> Result<Self> {
        let broken = |error| file.refuse_json(1, &error);
        let label: Label = serde_json::from_str(&file.text).map_err(broken)?;
        if !label.format.trim().eq_ignore_ascii_case(FORMAT) || label.version == 0 {
            return Err(file.refuse(1, "this is not a lesson pack", "Make one with `engram lessons export`."));
        }
        if label.version > VERSION {
            let line = file.lines().find(|(_, line)| line.contains("\"version\"")).map_or(1, |(number, _)| number);
            let cause = format!("the pack is version {}, and this Engram reads up to {VERSION}", label.version);
            return Err(file.refuse(line, &cause, "Upgrade Engram."));
        }
        serde_json::from_str(&file.text).map_err(broken)
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    pub fn adopt(&self, author: &Author, scope: ScopeId, place: &Place, trust: Trust) -> Result<Adopted> {
        let mut adopted = Adopted::default();
        for card in &self.lessons {
            adopted.count(card.adopt(author, scope, place, trust)?.0);
        }
        for rule in &self.rules {
            adopted.count(rule.adopt(author, scope, trust)?.0);
        }
        Ok(adopted)
    }
}
