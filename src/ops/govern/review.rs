//! `inbox` and `feedback`.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::learn::govern::{self, Signal};
use crate::learn::review;
use crate::model::{Action, Id, Memory, ScopeId, State, named_enum};
use crate::ops::inputs::{self, More, Paging};
use crate::ops::records::{MemoryRecord, memory_table, must_be_as_seen};
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::store::{Filter, Store};
use crate::text::Redacted;
use crate::transfer::promoted::{self, OutdatedLine};

/// More than the audit rows that ruling on one item writes.
const ROWS_FOR_A_RULING: usize = 32;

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
    /// The `version` of each item as it was read; one that has been reworded since stops the ruling
    #[serde(default)]
    versions: Vec<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Items {
    /// What waits, or what was just ruled on.
    items: Vec<MemoryRecord>,
    /// The other memories that the ruling replaced, or brought back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    affected: Vec<MemoryRecord>,
    /// For the user: what has just been taken in from the team's shared files.
    #[serde(skip_serializing_if = "Option::is_none")]
    team_news: Option<String>,
    #[serde(flatten)]
    more: More,
    #[serde(skip)]
    ruling: Option<Ruling>,
    /// Those of the items whose ruling `undo` can take back.
    #[serde(skip)]
    undoable: Vec<Id>,
}

impl Operation for Inbox {
    const SPEC: Spec = Spec::new(Group::Govern, "inbox", "Review what waits for approval")
        .example("approve mem_9X2KD4 les_4TQ8ZC")
        .positional(&["action", "ids"])
        .tool("inbox")
        .reserved(&["action", "ids", "all", "versions"])
        .routes(&[
            Route::get("inbox"),
            Route::patch("inbox/{id}", &["action", "versions"]),
            Route::patch("inbox", &["action", "ids", "versions"]),
        ]);
    type Output = Items;

    fn run(self, app: &App) -> Result<Items> {
        let Some(ruling) = self.action else {
            let team_news = self.paging.scope().is_none().then(|| app.take_in_shared()).flatten();
            let (items, more) = self.waiting(app, &app.reader()?, 100)?;
            return Ok(Items { items: items.into_iter().map(listed).collect(), more, team_news, ..Items::default() });
        };
        if self.all != self.ids.is_empty() || (self.all && ruling == Ruling::Undo) {
            let cause = format!("{ruling} needs {}", if ruling == Ruling::Undo { "an id" } else { "an id or --all" });
            return Err(Error::invalid(cause, "Give one or the other. `engram inbox` shows what waits."));
        }
        app.write(|store| {
            let items = if self.all { self.waiting(app, store, usize::MAX)?.0 } else { self.named(store, ruling)? };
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
                    Ruling::Reject if !memory.is_live() => govern::act(&author, &mut memory, Action::Reject, None)?,
                    Ruling::Reject | Ruling::Archive => govern::act(&author, &mut memory, Action::Archive, None)?,
                    Ruling::Undo => review::undo(&author, &mut memory)?,
                }
            }
            let as_now = |id: &Id| store.memory(id.as_str()).map(listed);
            let undoable = items.iter().filter(|item| item.state == State::Raw).map(|item| item.id.clone()).collect();
            Ok(Items {
                items: items.iter().map(|item| as_now(&item.id)).collect::<Result<_>>()?,
                affected: others_changed(store, &items, author.now)?.iter().map(as_now).collect::<Result<_>>()?,
                more: More::default(),
                ruling: Some(ruling),
                undoable,
                team_news: None,
            })
        })
    }
}

/// Why a rule that agents are already told still needs the user, if it does.
fn awaited(memory: &Memory) -> Option<&'static str> {
    let rule = memory.rule().filter(|_| memory.is_live())?;
    let is_teams_ban = rule.is_shared && rule.bans().next().is_some() && !memory.is_users_own_rule();
    match rule.awaits_approval() {
        true => Some("an agent worded it: it is told, but stops no call until you approve it"),
        false => is_teams_ban.then_some("the team shared it: it is told, but stops no call until you approve it"),
    }
}

/// The rules in use that the inbox lists too.
pub fn unapproved_rules(store: &Store, scope: ScopeId) -> Result<Vec<Memory>> {
    Ok(store.live_rules(Some(scope))?.into_iter().filter(|rule| awaited(rule).is_some()).collect())
}

fn listed(memory: Memory) -> MemoryRecord {
    let why = awaited(&memory).map(Redacted::literal);
    let record = MemoryRecord::from(memory);
    MemoryRecord { reason: why.or(record.reason.clone()), ..record }
}

/// The memories besides `ruled` that were replaced or brought back from that moment on.
fn others_changed(store: &Store, ruled: &[Memory], since: Timestamp) -> Result<Vec<Id>> {
    let trail = store.audit(&Filter { since, limit: ROWS_FOR_A_RULING * ruled.len(), ..Filter::default() }, None)?;
    let restored = trail.iter().filter(|entry| entry.action == Action::Restore).map(|entry| &entry.memory_id);
    let changed: BTreeSet<&Id> = trail.iter().flat_map(|entry| &entry.affected_ids).chain(restored).collect();
    Ok(changed.into_iter().filter(|id| ruled.iter().all(|item| item.id != **id)).cloned().collect())
}

impl Inbox {
    /// The rules in use come first, since agents hear them already.
    fn waiting(&self, app: &App, store: &Store, limit: usize) -> Result<(Vec<Memory>, More)> {
        let filter = self.paging.filter(app, store, limit)?;
        let mut rows = Vec::new();
        for scope in store.scopes_of(&filter)? {
            rows.extend(unapproved_rules(store, scope)?.iter().map(|rule| rule.row));
        }
        let rules = store.memories_among(&filter, &rows)?;
        let held =
            Filter { states: vec![State::Raw], offset: filter.offset.saturating_sub(rules.len()), ..filter.clone() };
        Ok(More::cut(rules.into_iter().skip(filter.offset).chain(store.memories(&held)?).collect(), &filter))
    }

    fn named(&self, store: &Store, ruling: Ruling) -> Result<Vec<Memory>> {
        let mut items: Vec<Memory> = Vec::new();
        for id in &self.ids {
            let memory = store.memory(id)?;
            must_be_as_seen(&memory, &self.versions)?;
            if memory.state != State::Raw && awaited(&memory).is_none() && ruling != Ruling::Undo {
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
        let news = self.team_news.iter().fold(View::default(), View::text);
        if self.items.is_empty() {
            return news.text("The inbox is empty.");
        }
        if self.ruling.is_some_and(|ruling| ruling != Ruling::Undo) {
            let view = memory_table(View::default(), self.items.iter().chain(&self.affected), now);
            let ids: Vec<String> = self.undoable.iter().map(Id::short).collect();
            let undo = (!ids.is_empty()).then(|| format!("`engram inbox undo {}` takes that back.", ids.join(" ")));
            return undo.iter().fold(view, View::hint);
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
        let view = news
            .table(&["Id", "Kind", "Content", "Waits because"], rows)
            .hint("`engram inbox approve ID` puts an item to use; `reject` sets it aside.");
        let more = self.more.next_offset.map(|next| format!("More wait: `engram inbox --offset {next}` shows them."));
        more.iter().fold(view, View::hint)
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
    /// Whether this report has put a lesson into the inbox.
    suspended: bool,
    /// The promoted lines that still tell it; `promote --update` takes them out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    outdated: Vec<OutdatedLine>,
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
            let was_live = memory.is_live();
            govern::feedback(
                &app.author(store, session.as_ref()).signing_as(actor),
                &mut memory,
                self.signal,
                reason.as_deref(),
            )?;
            Ok(Weighed {
                merit: (crate::recall::merit(&memory.standing) * 100.0).round() / 100.0,
                suspended: was_live && !memory.is_live(),
                outdated: app.outdated_lines(store, &memory)?,
                memory_id: memory.id,
                signal: self.signal,
            })
        })
    }
}

impl Show for Weighed {
    fn show(&self, _: Timestamp) -> View {
        let effect = match self.suspended {
            true => "It is no longer told, and waits in `engram inbox`.".to_owned(),
            false => format!("Its rank is now multiplied by {}.", self.merit),
        };
        let view = View::default().text(format!("{} was marked {}. {effect}", self.memory_id.short(), self.signal));
        promoted::notice(&self.outdated).iter().fold(view, View::hint)
    }
}
