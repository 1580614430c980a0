//! `status`: what the store holds, and whether the hooks are healthy.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::{Policy, Timestamp};
use crate::error::Result;
use crate::learn::reflect::schedule::ReflectionStatus;
use crate::ops::embeddings::Coverage;
use crate::ops::view::{Show, View, cell, list, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::recall::GraphSummary;
use crate::store::faults::{self, Fault};
use crate::store::{AgentActivity, Store, Tally, spool};
use crate::text::{Redacted, count};

const FAULTS_SHOWN: usize = 5;

#[derive(Deserialize, JsonSchema)]
pub struct Status {
    /// A name, a folder or `global`; by default this repository
    scope: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    version: &'static str,
    store: PathBuf,
    /// Why the store cannot be read, if it cannot.
    store_error: Option<String>,
    schema_version: usize,
    policy: Policy,
    #[serde(flatten)]
    contents: Contents,
    /// Batches of events that wait for the store to be free.
    spooled_count: usize,
    /// Times that a hook failed open.
    fault_count: usize,
    /// The latest of them.
    faults: Vec<Fault>,
}

#[derive(Default, Serialize, JsonSchema)]
struct Contents {
    store_bytes: i64,
    scope: Redacted,
    paused: bool,
    /// Of the whole store.
    #[serde(flatten)]
    total: Tally,
    in_scope: Tally,
    agents: Vec<AgentActivity>,
    embeddings: Coverage,
    reflection: ReflectionStatus,
    /// Of this scope.
    graph: GraphSummary,
}

impl Operation for Status {
    const SPEC: Spec = Spec::new(Group::Setup, "status", "Show what Engram holds and whether its hooks are healthy")
        .tool("status")
        .routes(&[Route::get("status")]);
    type Output = Report;

    /// A broken store is part of the report, since that is when the faults matter most.
    fn run(self, app: &App) -> Result<Report> {
        let aliases = app.aliases(self.scope.as_deref())?;
        let contents = app.reader().and_then(|store| {
            let scope = store.find_scope(&aliases)?;
            let (total, in_scope) = (store.tally(None)?, store.tally(Some(scope.id))?);
            Ok(Contents {
                store_bytes: store.size_bytes()?,
                scope: scope.name,
                paused: scope.paused,
                total,
                in_scope,
                graph: GraphSummary::of(&store, scope.id, app.config.settings.recall.hub_size)?,
                agents: store.agent_activity()?,
                reflection: ReflectionStatus::of(&store, &app.config.settings.reflect, app.now())?,
                embeddings: Coverage::of(&store, &app.config.settings.embeddings, None)?,
            })
        });
        let store = app.store_path();
        let mut faults = faults::all(&store);
        Ok(Report {
            version: env!("CARGO_PKG_VERSION"),
            store_error: contents.as_ref().err().map(ToString::to_string),
            schema_version: Store::SCHEMA_VERSION,
            policy: app.config.settings.policy,
            contents: contents.unwrap_or_else(|_| Contents { scope: aliases.display_name(), ..Contents::default() }),
            spooled_count: spool::waiting(&store).len(),
            fault_count: faults.len(),
            faults: faults.split_off(faults.len().saturating_sub(FAULTS_SHOWN)),
            store,
        })
    }
}

impl Show for Report {
    fn show(&self, now: Timestamp) -> View {
        let Contents { store_bytes, scope, paused, total, in_scope, agents, embeddings, reflection, graph } =
            &self.contents;
        let both = |own: i64, all: i64| if own == all { own.to_string() } else { format!("{own} here, {all} in all") };
        let Tally { delivered_count, tokens_injected, avoided_count, failed_anyway_count, .. } = in_scope;
        let told = format!(
            "{} in {}; {avoided_count} avoided, {failed_anyway_count} came anyway",
            count(*delivered_count, "memory"),
            count(*tokens_injected, "token")
        );
        let graph_size = [(graph.entity_count, "entity"), (graph.edge_count, "edge"), (graph.link_count, "link")]
            .map(|(n, noun)| count(n, noun))
            .join(", ");
        let view = View::default().fields([
            ("Scope", format!("{scope}{}", if *paused { " (paused)" } else { "" })),
            ("Policy", self.policy.to_string()),
            ("Store", format!("{} ({} KB)", self.store.display(), store_bytes / 1024)),
            ("Problem", cell(self.store_error.as_ref())),
            ("Lessons", both(in_scope.lesson_count, total.lesson_count)),
            ("Memories", both(in_scope.memory_count, total.memory_count)),
            ("Inbox", both(in_scope.inbox_count, total.inbox_count)),
            ("Sessions", both(in_scope.session_count, total.session_count)),
            ("Events", both(in_scope.event_count, total.event_count)),
            ("Graph", graph_size),
            ("Hubs", list(&graph.hubs)),
            ("Embeddings", embeddings.summary()),
            ("Reflection", reflection.summary(now)),
            ("Told", told),
            ("Last event", list(agents.iter().map(|seen| format!("{} {}", seen.agent, seen.last_event_at.age(now))))),
            ("Spooled", cell((self.spooled_count > 0).then(|| count(self.spooled_count, "event")))),
            ("Faults", self.fault_count.to_string()),
        ]);
        let faults = self
            .faults
            .iter()
            .map(|fault| row![fault.at.age(now), fault.hook, format!("{}. {}", fault.cause, fault.next_step)]);
        let view = view.table(&["When", "Hook", "Fault"], faults);
        if agents.is_empty() && self.store_error.is_none() {
            return view.hint("No agent has sent an event yet. `engram doctor` checks the wiring.");
        }
        view
    }
}
