//! `integrity verify` and `fts rebuild`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sleep::Sleep;
use super::view::{Show, View, row};
use super::{App, Entry, Group, Operation, Route, Spec};
use crate::config::Timestamp;
use crate::error::Result;
use crate::text::count;

pub const OPERATIONS: &[Entry] = &[
    Entry::of::<super::relearn::Relearn>(),
    Entry::of::<Sleep>(),
    Entry::of::<Verify>(),
    Entry::of::<super::salvage::Salvage>(),
    Entry::of::<Rebuild>(),
];

#[derive(Deserialize, JsonSchema)]
pub struct Verify {}

#[derive(Serialize, JsonSchema)]
pub struct Verified {
    ok: bool,
    checks: Vec<Check>,
}

#[derive(Serialize, JsonSchema)]
pub struct Check {
    name: &'static str,
    ok: bool,
    /// How many rows are at fault.
    count: usize,
    next_step: Option<&'static str>,
}

impl Operation for Verify {
    const SPEC: Spec = Spec::new(Group::Upkeep, "integrity verify", "Check the store, its indexes and its audit trail")
        .tool("integrity")
        .routes(&[Route::get("integrity/verify")]);
    type Output = Verified;

    fn run(self, app: &App) -> Result<Verified> {
        const REBUILD: &str = "Run `engram fts rebuild`.";
        let store = app.reader()?;
        let check = |name, count: usize, next_step| Check {
            name,
            ok: count == 0,
            count,
            next_step: Some(next_step).filter(|_| count > 0),
        };
        let checks = store.snapshot(|| {
            let pages = check("sqlite", store.damaged_pages()?, "Run `engram integrity salvage`.");
            if !pages.ok {
                return Ok(vec![pages]);
            }
            let neglected = store.inbox_count_before(app.now().minus_days(app.config.settings.keep.inbox_days))?;
            Ok(vec![
                pages,
                check("index_drift", store.index_drift()?, REBUILD),
                check("orphan_links", store.orphan_count()?, "Run `engram sleep`."),
                check("stale_inbox", neglected, "Review `engram inbox`, or let `engram sleep` archive them."),
                check("embedding_drift", store.embedding_drift()?, "Run `engram embeddings rebuild`."),
                check(
                    "missing_audit",
                    store.unaudited_memories()?.len(),
                    "Something else changed the store. `engram sleep` records the states as found.",
                ),
            ])
        })?;
        Ok(Verified { ok: checks.iter().all(|check| check.ok), checks })
    }
}

impl Show for Verified {
    fn show(&self, _: Timestamp) -> View {
        let result = |check: &Check| {
            check.next_step.map_or("ok".to_owned(), |next_step| format!("{} at fault. {next_step}", check.count))
        };
        View::default().table(&["Check", "Result"], self.checks.iter().map(|check| row![check.name, result(check)]))
    }

    fn is_success(&self) -> bool {
        self.ok
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Rebuild {}

#[derive(Serialize, JsonSchema)]
pub struct Rebuilt {
    indexed: usize,
}

impl Operation for Rebuild {
    const SPEC: Spec = Spec::new(Group::Upkeep, "fts rebuild", "Rebuild the search index from the memories")
        .writes()
        .routes(&[Route::post("fts/rebuild")]);
    type Output = Rebuilt;

    fn run(self, app: &App) -> Result<Rebuilt> {
        let store = app.store()?;
        Ok(Rebuilt {
            indexed: store.exclusively("rebuild", app.now(), || store.write(|store| store.rebuild_indexes()))?,
        })
    }
}

impl Show for Rebuilt {
    fn show(&self, _: Timestamp) -> View {
        View::default().text(format!("Indexed {}.", count(self.indexed, "memory")))
    }
}
