//! `audit`, `trace` and `workspace`: what changed, and why a packet held what it did.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{AuditDetail, AuditEntry, Candidate, Id};
use crate::ops::inputs::{More, Paging};
use crate::ops::records::MemoryRecord;
use crate::ops::view::{Show, View, cell, list, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::store::{Filter, Store, Trace};
use crate::text::{Redacted, fence};

#[derive(Deserialize, JsonSchema)]
pub struct Audit {
    /// Only changes to this memory
    memory_id: Option<String>,
    /// Also give the start of each memory's text, in JSON
    #[serde(default)]
    summaries: bool,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Trail {
    /// The latest first.
    audit: Vec<AuditEntry>,
    /// By id, for the memories that are not forgotten.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    summaries: BTreeMap<Id, String>,
    /// With `summaries`: by a row's place in `audit`, the words of its time where they have been edited since.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    earlier_words: BTreeMap<String, Redacted>,
    /// With `summaries`: the memories in these rows that have been erased.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    purged: BTreeSet<Id>,
    #[serde(flatten)]
    more: More,
}

impl Operation for Audit {
    const SPEC: Spec = Spec::new(Group::Govern, "audit", "List changes to memories")
        .example("--memory les_4TQ8ZC")
        .tool("audit")
        .routes(&[Route::get("audit")]);
    type Output = Trail;

    fn run(self, app: &App) -> Result<Trail> {
        let store = app.reader()?;
        let memory = self.memory_id.map(|id| store.memory(&id)).transpose()?;
        let filter = self.paging.filter(app, &store, 100)?;
        let (mut audit, more) = More::cut(store.audit(&filter, memory.as_ref().map(|memory| &memory.id))?, &filter);
        let mut summaries = BTreeMap::new();
        for entry in &mut audit {
            match store.remembered(&entry.memory_id)?.map(MemoryRecord::from) {
                Some(memory) if self.summaries => drop(summaries.insert(memory.id.clone(), memory.summary())),
                // An agent would be told what the user has forgotten.
                None if app.caller.channel.is_agent() => entry.detail = AuditDetail::default(),
                _ => {}
            }
        }
        let (mut earlier_words, mut purged) = Default::default();
        if self.summaries {
            let later =
                store.audit(&Filter { offset: 0, limit: filter.offset, ..filter }, memory.as_ref().map(|it| &it.id))?;
            earlier_words = words_of_their_time(&later, &audit, &summaries);
            let named = audit.iter().flat_map(|entry| entry.affected_ids.iter().chain([&entry.memory_id]));
            let is_gone = |id: &&Id| store.memory(id.as_str()).is_err_and(|error| error.kind == ErrorKind::NotFound);
            purged = named.filter(is_gone).cloned().collect();
        }
        Ok(Trail { audit, summaries, earlier_words, purged, more })
    }
}

/// Going back in time, each edit says what the words were in the rows before it. `later` are the rows of the pages
/// before this one.
fn words_of_their_time(
    later: &[AuditEntry],
    page: &[AuditEntry],
    remembered: &BTreeMap<Id, String>,
) -> BTreeMap<String, Redacted> {
    let (mut words, mut by_place) = (BTreeMap::<&Id, &Redacted>::new(), BTreeMap::new());
    let rows =
        later.iter().map(|entry| (None, entry)).chain(page.iter().enumerate().map(|(at, entry)| (Some(at), entry)));
    for (place, entry) in rows.filter(|(_, entry)| remembered.contains_key(&entry.memory_id)) {
        by_place
            .extend(place.zip(words.get(&entry.memory_id)).map(|(place, then)| (place.to_string(), (*then).clone())));
        words.extend(entry.detail.text_before.as_ref().map(|before| (&entry.memory_id, before)));
    }
    by_place
}

pub fn audit_table(view: View, entries: &[AuditEntry], now: Timestamp) -> View {
    let rows = entries.iter().map(|entry| {
        let state = entry
            .from_state
            .filter(|from| *from != entry.to_state)
            .map_or(entry.to_state.to_string(), |from| format!("{from} to {}", entry.to_state));
        let detail = list(entry.reason.iter().map(ToString::to_string).chain(entry.affected_ids.iter().map(Id::short)));
        let texts = entry.detail.text_before.as_ref().zip(entry.detail.text_after.as_ref());
        let detail =
            texts.iter().fold(detail, |detail, (before, after)| format!("{detail}\nWas: {before}\nNow: {after}"));
        row![entry.at.age(now), entry.memory_id.short(), entry.action, state, entry.by(), detail.trim_start()]
    });
    view.table(&["When", "Memory", "Action", "State", "By", "Detail"], rows)
}

impl Show for Trail {
    fn show(&self, now: Timestamp) -> View {
        audit_table(View::default(), &self.audit, now).or_empty("No memory has changed here yet.")
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ShowTrace {
    /// A trace's or a workspace's id
    id: String,
}

impl Operation for ShowTrace {
    const SPEC: Spec = Spec::new(Group::Govern, "trace", "Show why each candidate for a packet was kept or dropped")
        .example("trc_B81NVE")
        .positional(&["id"])
        .tool("trace")
        .routes(&[Route::get("trace/{id}")]);
    type Output = Trace;

    fn run(self, app: &App) -> Result<Trace> {
        without_the_forgotten(&app.reader()?, &self.id)
    }
}

/// What has been forgotten since keeps its line in the trace, but not its text.
fn without_the_forgotten(store: &Store, id: &str) -> Result<Trace> {
    let mut trace = store.trace(id)?;
    for (item, candidate) in trace.items.iter_mut().zip(trace.candidates.iter().filter(|candidate| candidate.kept)) {
        if store.remembered(&candidate.id)?.is_none() {
            *item = format!("(forgotten, {})", candidate.id.short()).into();
        }
    }
    Ok(trace)
}

impl Show for Trace {
    fn show(&self, now: Timestamp) -> View {
        let why = |it: &Candidate| match it.path.iter().map(|step| step.as_str()).collect::<Vec<_>>().join(" → ") {
            path if path.is_empty() => it.reason.to_string(),
            path => format!("{}: {path}", it.reason),
        };
        let rows = self
            .candidates
            .iter()
            .map(|it| row![it.id.short(), if it.kept { "kept" } else { "dropped" }, it.score, why(it)]);
        let fields = [
            ("Goal", cell(self.goal.as_ref())),
            ("Session", cell(self.session_id.as_ref().map(Id::short))),
            ("Fallback", cell(self.fallback.as_ref())),
            ("Candidates", self.candidates.len().to_string()),
        ];
        let view = View::default()
            .heading(format!("{}  {}, {}", self.id.short(), self.moment, self.at.age(now)))
            .fields(fields)
            .table(&["Memory", "Verdict", "Score", "Why"], rows);
        if self.items.is_empty() { view } else { view.text(fence::wrap(&self.items)) }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ShowWorkspace {
    /// A workspace's id, from `think`
    id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct PastWorkspace {
    id: Id,
    at: Timestamp,
    goal: Option<Redacted>,
    context_packet: String,
    memory_ids: Vec<Id>,
    trace_id: Id,
    session_id: Option<Id>,
}

impl Operation for ShowWorkspace {
    const SPEC: Spec = Spec::new(Group::Govern, "workspace", "Show again the packet that `think` gave")
        .example("wrk_5HC0TA")
        .positional(&["id"])
        .routes(&[Route::get("workspace/{id}")]);
    type Output = PastWorkspace;

    fn run(self, app: &App) -> Result<PastWorkspace> {
        let trace = without_the_forgotten(&app.reader()?, &self.id)?;
        let from_a_hook = || {
            let id = trace.id.short();
            Error::not_found(
                format!("{id} is a hook's trace and has no workspace"),
                format!("Run `engram trace {id}`."),
            )
        };
        Ok(PastWorkspace {
            id: trace.workspace_id.clone().ok_or_else(from_a_hook)?,
            at: trace.at,
            context_packet: fence::wrap(&trace.items),
            memory_ids: trace.kept().cloned().collect(),
            goal: trace.goal,
            trace_id: trace.id,
            session_id: trace.session_id,
        })
    }
}

impl Show for PastWorkspace {
    fn show(&self, now: Timestamp) -> View {
        View::default()
            .heading(format!("{}  {}", self.id.short(), self.at.age(now)))
            .fields([("Goal", cell(self.goal.as_ref())), ("Trace", self.trace_id.short())])
            .text(if self.memory_ids.is_empty() { "Its packet was empty." } else { &self.context_packet })
    }
}
