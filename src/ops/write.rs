//! `observe`, `retain` and `commit`: telling Engram something outright.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inputs::{self, Subjects};
use super::records::{MemoryRecord, memory_table};
use super::rules::EndedRule;
use super::view::{Show, View};
use super::{App, Entry, Group, Operation, Route, Spec};
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::learn::claims::{self, Speaker, Statement};
use crate::learn::govern::{self, Signal};
use crate::learn::{Admission, Admitted};
use crate::model::{Id, Memory, State, named_enum};
use crate::text::count;

pub const OPERATIONS: &[Entry] = &[Entry::of::<Observe>(), Entry::of::<Retain>(), Entry::of::<Commit>()];

#[derive(Deserialize, JsonSchema)]
pub struct Observe {
    /// What was said or printed
    #[serde(alias = "content")]
    text: String,
    /// Who said it
    #[serde(default)]
    kind: Speaker,
    /// A name for the audit trail
    actor: Option<String>,
    #[serde(flatten)]
    subjects: Subjects,
    /// A name, a folder or `global`; by default the session's scope, else this repository
    scope: Option<String>,
    /// The session it belongs to
    session_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Observed {
    memories: Vec<Stored>,
    /// The rules that these reversed, which are now out of use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ended: Vec<EndedRule>,
}

#[derive(Serialize, JsonSchema)]
pub struct Stored {
    #[serde(flatten)]
    memory: MemoryRecord,
    admission: Admission,
}

impl From<Admitted> for Stored {
    fn from(admitted: Admitted) -> Self {
        Self { memory: admitted.memory.into(), admission: admitted.admission }
    }
}

impl Operation for Observe {
    const SPEC: Spec = Spec::new(Group::Write, "observe", "Extract rules, decisions, warnings and facts from a text")
        .example("\"Never run npm here, use pnpm\" --command npm")
        .positional(&["text"])
        .tool("observe")
        .writes()
        .routes(&[Route::post("observe")]);
    type Output = Observed;

    fn run(self, app: &App) -> Result<Observed> {
        let (text, tags, actor) = (
            inputs::text("text", &self.text)?,
            self.subjects.tags(app)?,
            inputs::name("actor", self.actor.as_deref())?,
        );
        app.write(|store| {
            let session = app.session(store, self.session_id.as_deref())?;
            let scope = app.ensure_scope(store, self.scope.as_deref(), session.as_ref())?.id;
            let statement = Statement { scope, text, speaker: self.kind, ceiling: app.caller.evidence(), tags };
            let admitted = claims::observe(&app.author(store, session.as_ref()).signing_as(actor), &statement)?;
            let mut ended = Vec::new();
            for Admitted { memory, .. } in &admitted {
                ended.extend(EndedRule::by(store, memory)?);
            }
            Ok(Observed { memories: admitted.into_iter().map(Into::into).collect(), ended })
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Retain {
    /// The text to keep
    text: String,
    /// Labels, or kind:value with file, symbol, command or test; commas separate several
    #[serde(default)]
    tags: Vec<String>,
    #[serde(flatten)]
    subjects: Subjects,
    /// A name, a folder or `global`; by default the session's scope, else this repository
    scope: Option<String>,
    /// The session it belongs to
    session_id: Option<String>,
    /// A label that spans repositories
    project: Option<String>,
}

impl Operation for Retain {
    const SPEC: Spec = Spec::new(Group::Write, "retain", "Keep a text as it is")
        .example("\"Staging is rebuilt every night\" --tags ops")
        .positional(&["text"])
        .writes()
        .routes(&[Route::post("retain")]);
    type Output = Stored;

    fn run(self, app: &App) -> Result<Stored> {
        let (text, tags) =
            (inputs::text("text", &self.text)?, [inputs::tags(&self.tags)?, self.subjects.tags(app)?].concat());
        let project = inputs::name("project", self.project.as_deref())?;
        app.write(|store| {
            let session = app.session(store, self.session_id.as_deref())?;
            let scope = app.ensure_scope(store, self.scope.as_deref(), session.as_ref())?.id;
            let mut author = app.author(store, session.as_ref());
            author.source.project = project.or(author.source.project);
            let admitted = claims::retain(&author, scope, text, app.caller.evidence(), tags)?;
            admitted.map(Into::into).ok_or_else(|| {
                Error::conflict("this text was purged at a time that is still to come", "Check the clock.")
            })
        })
    }
}

named_enum! {
    #[derive(Default)]
    pub enum Producer {
        #[default]
        Assistant,
        Tool,
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Commit {
    /// What the model answered or the tool printed
    content: String,
    /// Which of the two it was
    #[serde(default)]
    kind: Producer,
    /// The workspace, from `think`, that the work was done with
    workspace_id: Option<String>,
    /// The goal was reached
    #[serde(default = "inputs::yes")]
    success: bool,
    /// A name for the audit trail
    actor: Option<String>,
    #[serde(flatten)]
    subjects: Subjects,
    /// A name, a folder or `global`; by default the session's or the workspace's scope, else this repository
    scope: Option<String>,
    /// The session it belongs to
    session_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Committed {
    memories: Vec<Stored>,
    /// The workspace's memories, which share in the outcome.
    credited_ids: Vec<Id>,
}

impl Operation for Commit {
    const SPEC: Spec = Spec::new(Group::Write, "commit", "Write a model's or a tool's outcome back after `think`")
        .example("\"We decided to round before casting\" --workspace wrk_5HC0TA")
        .positional(&["content"])
        .routes(&[Route::post("commit")])
        .writes();
    type Output = Committed;

    fn run(self, app: &App) -> Result<Committed> {
        let (text, tags) = (inputs::text("content", &self.content)?, self.subjects.tags(app)?);
        let actor = inputs::name("actor", self.actor.as_deref())?;
        let speaker = if self.kind == Producer::Tool { Speaker::Tool } else { Speaker::Assistant };
        let signal = if self.success { Signal::Used } else { Signal::Ignored };
        app.write(|store| {
            let session = app.session(store, self.session_id.as_deref())?;
            let workspace = self.workspace_id.as_deref().map(|id| store.trace(id)).transpose()?;
            let scope = match &workspace {
                Some(trace) if self.scope.is_none() && session.is_none() => store.scope_of_trace(trace)?,
                _ => app.ensure_scope(store, self.scope.as_deref(), session.as_ref())?.id,
            };
            let (author, mut credited_ids) = (app.author(store, session.as_ref()).signing_as(actor), Vec::new());
            for id in workspace.iter().flat_map(|trace| trace.kept()) {
                if let Some(mut memory) = store.remembered(id)?.filter(Memory::is_live) {
                    govern::feedback(&author, &mut memory, signal, Some("its workspace was committed"))?;
                    credited_ids.push(memory.id);
                }
            }
            let admitted =
                claims::observe(&author, &Statement { scope, text, speaker, ceiling: app.caller.evidence(), tags })?;
            Ok(Committed { memories: admitted.into_iter().map(Into::into).collect(), credited_ids })
        })
    }
}

impl Show for Committed {
    fn show(&self, now: Timestamp) -> View {
        show(&self.memories, now).text(format!("{} credited.", count(self.credited_ids.len(), "recalled memory")))
    }
}

fn show(stored: &[Stored], now: Timestamp) -> View {
    let view = memory_table(View::default(), stored.iter().map(|stored| &stored.memory), now);
    stored.iter().fold(view, |view, Stored { memory, admission }| match admission {
        Admission::Forgotten => {
            view.hint(format!("This was forgotten before. `engram restore {}` brings it back.", memory.id.short()))
        }
        _ if memory.state == State::Raw => {
            view.hint(format!("It waits in the inbox. `engram inbox approve {}` puts it to use.", memory.id.short()))
        }
        _ => view,
    })
}

impl Show for Observed {
    fn show(&self, now: Timestamp) -> View {
        (self.ended.iter().fold(show(&self.memories, now), View::hint))
            .or_empty("No rule, decision, warning or fact was found in that. `engram retain` keeps any text as it is.")
    }
}

impl Show for Stored {
    fn show(&self, now: Timestamp) -> View {
        show(std::slice::from_ref(self), now)
    }
}
