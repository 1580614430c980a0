//! `memories` and `memory`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::trail::audit_table;
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::learn::consolidate::describe;
use crate::learn::govern;
use crate::model::{Action, AuditEntry, Channel, Event, Id, Kind, Memory, Rule, Standing, State, named_enum};
use crate::ops::inputs::{self, More, Paging};
use crate::ops::records::{MemoryRecord, Steps, memory_table, must_be_as_seen, triggers_of};
use crate::ops::view::{Show, View, cell, list, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::repo::named;
use crate::shell::Outcome;
use crate::store::{Filter, Store};
use crate::text::Redacted;
use crate::transfer::promoted::{self, OutdatedLine};

const HISTORY_SHOWN: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub struct Memories {
    /// Only this kind
    kind: Option<Kind>,
    /// Only this state; by default all, and for an agent only those in use
    state: Option<State>,
    /// Only memories with all of these tags
    #[serde(default)]
    tags: Vec<String>,
    /// Only forgotten memories, which are otherwise left out
    #[serde(default)]
    forgotten: bool,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct MemoryList {
    memories: Vec<MemoryRecord>,
    #[serde(flatten)]
    more: More,
}

impl Operation for Memories {
    const SPEC: Spec = Spec::new(Group::Govern, "memories", "List memories, the latest first")
        .example("--kind decision --format jsonl")
        .tool("memories")
        .reserved(&["forgotten"])
        .routes(&[Route::get("memories").opening(&["forgotten"])]);
    type Output = MemoryList;

    fn run(self, app: &App) -> Result<MemoryList> {
        let store = app.reader()?;
        let is_agent = app.caller.channel.is_agent();
        let filter = Filter {
            kinds: self.kind.into_iter().collect(),
            states: self.state.map_or(if is_agent { State::LIVE.to_vec() } else { Vec::new() }, |state| vec![state]),
            tags: inputs::tags(&self.tags)?,
            forgotten: self.forgotten,
            // A listing in a person's terminal is also their export, so it leaves nothing out.
            ..self.paging.filter(app, &store, if app.caller.channel == Channel::Cli { usize::MAX } else { 50 })?
        };
        let (memories, more) = More::cut(store.memories(&filter)?, &filter);
        Ok(MemoryList { memories: memories.into_iter().map(Into::into).collect(), more })
    }
}

impl Show for MemoryList {
    fn show(&self, now: Timestamp) -> View {
        memory_table(View::default(), &self.memories, now)
            .or_empty("No memories here. Add one with `engram observe TEXT`, or see `engram scopes`.")
    }
}

named_enum! {
    pub enum Correction {
        Pin,
        Unpin,
        Archive,
        Reinforce,
        Supersede,
        Contradict,
        Edit,
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Inspect {
    /// A memory's id, full or short
    id: String,
    /// Without one, the memory is only shown
    action: Option<Correction>,
    /// For edit: the new text, or a lesson's new fix
    text: Option<String>,
    /// For edit: the kind that it becomes
    kind: Option<Kind>,
    /// For supersede and contradict: the memory that takes its place
    by: Option<String>,
    /// Why, for the audit trail
    reason: Option<String>,
    /// The memory's `version` as it was read; if it has been reworded since, nothing is changed
    seen_version: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Inspected {
    #[serde(flatten)]
    memory: MemoryRecord,
    /// The repository or name that it belongs to.
    scope: Redacted,
    /// For a rule, the calls that break it or recall it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    triggers: Vec<String>,
    /// Whether it is a rule that an agent worded, and the user has not approved the wording.
    awaits_approval: bool,
    /// Whether it left the inbox by a ruling, which `inbox undo` takes back.
    can_undo: bool,
    /// The promoted lines that still have its old words; `promote --update` mends them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    outdated: Vec<OutdatedLine>,
    /// The script, task or file that a lesson names and the work tree no longer has, so that it is not told.
    #[serde(skip_serializing_if = "Option::is_none")]
    missing: Option<String>,
    /// A lesson's wrong attempts and its fix, line by line.
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<Steps>,
    standing: Standing,
    /// The latest changes first.
    history: Vec<AuditEntry>,
    /// For what a model inferred or worded, the events that it cited.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    source_events: Vec<SourceEvent>,
}

#[derive(Serialize, JsonSchema)]
struct SourceEvent {
    seq: i64,
    at: Timestamp,
    text: Redacted,
    session_id: Option<Id>,
    /// Of a command.
    command: Option<Redacted>,
    outcome: Option<Outcome>,
    errors: Vec<Redacted>,
}

impl SourceEvent {
    fn of(store: &Store, event: &Event) -> Result<Option<Self>> {
        let (Some(text), run) = (describe(event), event.body.as_run()) else { return Ok(None) };
        Ok(Some(Self {
            seq: event.seq,
            at: event.at,
            text,
            session_id: store.session_id(event.session)?,
            command: run.map(|run| run.command.clone()),
            outcome: event.body.outcome(),
            errors: run.iter().flat_map(|run| &run.verdict.signatures).map(|error| error.line.clone()).collect(),
        }))
    }
}

impl Inspected {
    pub fn of(app: &App, store: &Store, memory: Memory) -> Result<Self> {
        let history = store.audit(&Filter { limit: HISTORY_SHOWN, ..Filter::default() }, Some(&memory.id))?;
        // An agent needs a worded lesson's line, and not the tool output behind it.
        let is_worded = memory.lesson().is_some_and(|it| it.wording.is_some()) && !app.caller.channel.is_agent();
        let is_cited = is_worded || memory.source.channel == Channel::Upkeep;
        let cited = if is_cited { store.source_events(&memory)? } else { Vec::new() };
        let source_events = cited.iter().filter_map(|event| SourceEvent::of(store, event).transpose());
        let missing =
            memory.lesson().and_then(|it| named::missing(it, &app.work_tree(store, None, memory.scope)?.root));
        Ok(Self {
            missing: missing.map(ToString::to_string),
            scope: store.scope(memory.scope)?.name,
            triggers: memory.rule().map(triggers_of).unwrap_or_default(),
            awaits_approval: memory.rule().is_some_and(Rule::awaits_approval),
            can_undo: memory.state != State::Raw
                && history.iter().any(|entry| entry.memory_id == memory.id && entry.detail.waited.is_some()),
            history,
            outdated: app.outdated_lines(store, &memory)?,
            steps: memory.lesson().map(Steps::of),
            source_events: source_events.collect::<Result<_>>()?,
            standing: memory.standing.clone(),
            memory: memory.into(),
        })
    }
}

impl Operation for Inspect {
    const SPEC: Spec = Spec::new(Group::Govern, "memory", "Show one memory in full, with its history")
        .example("les_4TQ8ZC edit \"Round to cents before casting\"")
        .positional(&["id", "action", "text"])
        .tool("inspect")
        .core(&["id"])
        .reserved(&["action", "text", "kind", "by", "reason", "seen_version"])
        .routes(&[
            Route::get("memories/{id}"),
            Route::patch("memories/{id}", &["action", "text", "kind", "by", "reason", "seen_version"]),
        ]);
    type Output = Inspected;

    fn run(self, app: &App) -> Result<Inspected> {
        let Some(change) = self.action else {
            let store = app.reader()?;
            let memory = store.memory(&self.id)?;
            if memory.forgotten {
                app.caller.must_be_user("read a forgotten memory", &format!("memory {}", memory.id.short()))?;
            }
            return Inspected::of(app, &store, memory);
        };
        let reason = inputs::name("reason", self.reason.as_deref())?;
        app.write(|store| {
            let (author, mut memory) = (app.author(store, None), store.memory(&self.id)?);
            must_be_as_seen(&memory, self.seen_version.as_slice())?;
            let action = match change {
                Correction::Pin => Action::Pin,
                Correction::Unpin => Action::Unpin,
                Correction::Archive => Action::Archive,
                Correction::Reinforce => Action::Reinforce,
                Correction::Supersede => Action::Supersede,
                Correction::Contradict => Action::Contradict,
                Correction::Edit => Action::Edit,
            };
            if let Some(kind) = self.kind {
                if action != Action::Edit {
                    return Err(Error::invalid(format!("{change} takes no kind"), "Give it with `edit`."));
                }
                govern::change_kind(&author, &mut memory, kind)?;
            }
            match (action, self.by.as_ref().or(self.text.as_ref())) {
                (Action::Edit, None) if self.kind.is_some() => {}
                (Action::Edit, _) => {
                    let text = inputs::text("new text", self.text.as_deref().unwrap_or_default())?;
                    let work_tree = app.work_tree(store, None, memory.scope);
                    govern::edit(&author, &mut memory, text, reason.as_deref(), work_tree.as_ref())?
                }
                (Action::Supersede | Action::Contradict, Some(newer)) => {
                    govern::replace(&author, &mut memory, &store.memory(newer)?, action)?
                }
                (_, Some(extra)) => {
                    return Err(Error::invalid(
                        format!("{change} takes no `{extra}`"),
                        "Leave it out, or give it as --reason.",
                    ));
                }
                (_, None) => govern::act(&author, &mut memory, action, reason.as_deref())?,
            }
            Inspected::of(app, store, memory)
        })
    }
}

impl Show for Inspected {
    fn show(&self, now: Timestamp) -> View {
        const VOTES_SHOWN: usize = 3;
        let Self { memory, scope, triggers, standing, history, source_events, .. } = self;
        let story = memory
            .lesson
            .as_ref()
            .map_or(vec![("Content", memory.content.to_string())], |story| story.fields().to_vec());
        let counts = [
            ("sessions", standing.sessions),
            ("proofs", standing.proofs),
            ("misses", standing.misses),
            ("passes without it", standing.refutations),
            ("avoided", standing.avoided),
            ("used", standing.used),
            ("helpful", standing.helpful),
            ("ignored", standing.ignored),
            ("harmful", standing.harmful),
        ];
        let about = [
            ("Scope", scope.to_string()),
            ("Triggers", list(triggers)),
            ("Not in use", cell(memory.reason.as_ref())),
            (
                "Stale",
                cell(self.missing.as_ref().map(|name| format!("it is not told while the work tree lacks {name}"))),
            ),
            ("Tags", list(&memory.tags)),
            (
                "Record",
                list(counts.into_iter().filter(|(_, count)| *count > 0).map(|(name, count)| format!("{name} {count}"))),
            ),
        ];
        let heading = format!("{}  {}, {}, {}", memory.id.short(), memory.kind, memory.standing(), memory.evidence);
        let view = View::default().heading(heading).fields(story.into_iter().chain(about));
        let cited = source_events.iter().map(|event| row![event.at.age(now), event.text]);
        // "Record" sums up the votes, of which a lesson may have hundreds.
        let (mut shown, mut votes) = (history.clone(), 0);
        shown.retain(|entry| {
            let is_vote = matches!(entry.action, Action::Outcome | Action::Reinforce)
                && entry.from_state.is_none_or(|from| from == entry.to_state);
            votes += usize::from(is_vote);
            !is_vote || votes <= VOTES_SHOWN
        });
        let mut view = audit_table(view.table(&["When", "Source event"], cited), &shown, now);
        if votes > VOTES_SHOWN {
            view = view.hint(format!("`engram audit --memory {}` has the earlier votes too.", memory.id.short()));
        }
        promoted::notice(&self.outdated).iter().fold(view, View::hint)
    }
}
