//! `inbox` and `feedback`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::learn::govern::{self, Signal};
use crate::learn::review;
use crate::model::{Action, Id, Memory, Rule, State, named_enum};
use crate::ops::inputs::{self, More, Paging};
use crate::ops::records::{MemoryRecord, memory_table};
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::store::{Filter, Store};
use crate::text::Redacted;

named_enum! {
    pub enum Ruling {
        Approve,
        Reject,
        Archive,
        Undo,
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Inbox {
    /// `undo` takes a ruling back. Without one, what waits is listed
    action: Option<Ruling>,
    /// The items to rule on
    #[serde(default)]
    ids: Vec<String>,
    /// Rule on all that waits in this scope
    #[serde(default)]
    all: bool,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Items {
    /// What waits, or what was just ruled on.
    items: Vec<MemoryRecord>,
    #[serde(flatten)]
    more: More,
    #[serde(skip)]
    ruling: Option<Ruling>,
}

impl Operation for Inbox {
    const SPEC: Spec = Spec::new(Group::Govern, "inbox", "Review what waits for approval")
        .example("approve mem_9X2KD4 les_4TQ8ZC")
        .positional(&["action", "ids"])
        .tool("inbox")
        .reserved(&["action", "ids", "all"])
        .routes(&[
            Route::get("inbox"),
            Route::patch("inbox/{id}", &["action"]),
            Route::patch("inbox", &["action", "ids"]),
        ]);
    type Output = Items;

    fn run(self, app: &App) -> Result<Items> {
        let waiting = |store: &Store, limit: usize| {
            let filter = Filter { states: vec![State::Raw], ..self.paging.filter(app, store, limit)? };
            Ok(More::cut(store.memories(&filter)?, &filter))
        };
        let Some(ruling) = self.action else {
            let (items, more) = waiting(&app.reader()?, 100)?;
            return Ok(Items { items: items.into_iter().map(Into::into).collect(), more, ruling: None });
        };
        if self.all != self.ids.is_empty() || (self.all && ruling == Ruling::Undo) {
            let cause = format!("{ruling} needs {}", if ruling == Ruling::Undo { "an id" } else { "an id or --all" });
            return Err(Error::invalid(cause, "Give one or the other. `engram inbox` shows what waits."));
        }
        app.write(|store| {
            let mut items = if self.all { waiting(store, usize::MAX)?.0 } else { self.named(store, ruling)? };
            let mut in_order: Vec<&Memory> = items.iter().collect();
            // The newer claim must have the last word, and be the first to give it up.
            in_order.sort_by_key(|item| (item.created_at, item.row));
            if ruling == Ruling::Undo {
                in_order.reverse();
            }
            let author = app.author(store, None);
            for item in in_order {
                let mut memory = store.memory(item.id.as_str())?;
                match ruling {
                    Ruling::Approve => govern::act(&author, &mut memory, Action::Approve, None)?,
                    Ruling::Reject => govern::act(&author, &mut memory, Action::Reject, None)?,
                    Ruling::Archive => govern::act(&author, &mut memory, Action::Archive, None)?,
                    Ruling::Undo => review::undo(&author, &mut memory)?,
                }
            }
            items = items.iter().map(|item| store.memory(item.id.as_str())).collect::<Result<_>>()?;
            Ok(Items {
                items: items.into_iter().map(Into::into).collect(),
                more: More::default(),
                ruling: Some(ruling),
            })
        })
    }
}

impl Inbox {
    fn named(&self, store: &Store, ruling: Ruling) -> Result<Vec<Memory>> {
        let mut items: Vec<Memory> = Vec::new();
        for id in &self.ids {
            let memory = store.memory(id)?;
            let is_unapproved = ruling == Ruling::Approve && memory.rule().is_some_and(Rule::awaits_approval);
            if memory.state != State::Raw && !is_unapproved && ruling != Ruling::Undo {
                let cause = format!("{} is {}, not in the inbox", memory.id.short(), memory.state);
                return Err(Error::conflict(cause, "Run `engram inbox` to see what waits."));
            }
            if items.iter().all(|item| item.row != memory.row) {
                items.push(memory);
            }
        }
        Ok(items)
    }
}

impl Show for Items {
    fn show(&self, now: Timestamp) -> View {
        if self.items.iter().all(|item| item.state != State::Raw) {
            let view = memory_table(View::default(), &self.items, now).or_empty("The inbox is empty.");
            let ids: Vec<String> = self.items.iter().map(|item| item.id.short()).collect();
            let is_ruled = self.ruling.is_some() && !ids.is_empty();
            return if is_ruled {
                view.hint(format!("`engram inbox undo {}` takes that back.", ids.join(" ")))
            } else {
                view
            };
        }
        // All of the text is shown, since this is what an approval is given for.
        let rows = self.items.iter().map(|item| {
            let told = item.lesson.iter().flat_map(|lesson| &lesson.told_as);
            row![
                item.id.short(),
                item.kind,
                told.fold(item.content.to_string(), |text, line| format!("{text}\nTold as: {line}")),
                item.reason.as_deref().unwrap_or("only an agent's word backs it")
            ]
        });
        View::default()
            .table(&["Id", "Kind", "Content", "Waits because"], rows)
            .hint("`engram inbox approve ID` puts an item to use; `reject` sets it aside.")
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Feedback {
    /// The memory's id
    memory_id: String,
    /// How it served
    signal: Signal,
    /// Why
    reason: Option<String>,
    /// A name for the audit trail
    actor: Option<String>,
    /// The scope that the memory must be in
    scope: Option<String>,
    /// The session in which it was told
    session_id: Option<String>,
    /// The workspace that held it
    workspace_id: Option<String>,
    /// The trace that names it
    trace_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Weighed {
    memory_id: Id,
    signal: Signal,
    /// The factor on its rank; 1 is neutral.
    merit: f64,
}

impl Operation for Feedback {
    const SPEC: Spec = Spec::new(Group::Govern, "feedback", "Say whether a memory helped, which moves its rank")
        .example("les_4TQ8ZC helpful")
        .positional(&["memory_id", "signal"])
        .tool("feedback")
        .core(&["memory_id", "signal", "reason"])
        .writes()
        .routes(&[Route::post("feedback")]);
    type Output = Weighed;

    fn run(self, app: &App) -> Result<Weighed> {
        const REASON_CHARS: usize = 400;
        let actor = inputs::name("actor", self.actor.as_deref())?;
        app.write(|store| {
            let (session, mut memory) =
                (app.session(store, self.session_id.as_deref())?, store.memory(&self.memory_id)?);
            if self.scope.is_some()
                && !app.scope(store, self.scope.as_deref(), None)?.id.with_global().contains(&memory.scope)
            {
                return Err(Error::not_found(
                    format!("{} is not in that scope", memory.id.short()),
                    "Leave the scope out.",
                ));
            }
            let mut notes: Vec<String> =
                self.reason.iter().map(|reason| Redacted::new(reason).clip(REASON_CHARS).to_string()).collect();
            for id in self.workspace_id.iter().chain(&self.trace_id) {
                notes.push(format!("({})", store.trace(id)?.id.short()));
            }
            notes.extend(session.as_ref().map(|session| format!("({})", session.id.short())));
            let reason = Some(notes.join(" ")).filter(|reason| !reason.is_empty());
            govern::feedback(
                &app.author(store, session.as_ref()).signing_as(actor),
                &mut memory,
                self.signal,
                reason.as_deref(),
            )?;
            Ok(Weighed {
                merit: (memory.standing.merit() * 100.0).round() / 100.0,
                memory_id: memory.id,
                signal: self.signal,
            })
        })
    }
}

impl Show for Weighed {
    fn show(&self, _: Timestamp) -> View {
        View::default().text(format!(
            "{} was marked {}. Its rank is now multiplied by {}.",
            self.memory_id.short(),
            self.signal,
            self.merit
        ))
    }
}
