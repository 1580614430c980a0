//! `rules`.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::learn::{govern, rules};
use crate::model::{Action, Id, Kind, LinkKind, Memory, State, named_enum};
use crate::ops::records::{MemoryRecord, triggers_of};
use crate::ops::view::{Show, View, list, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::recall::Recall;
use crate::store::{Filter, Store};
use crate::text::{Redacted, count};

/// How far back the list looks for rules that were ended.
const ENDED_DAYS: u32 = 14;
const ENDED_CHANGES: usize = 5000;

named_enum! {
    pub enum RuleChange {
        Approve,
        Share,
        Unshare,
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Rules {
    /// `approve` lets an agent's wording stop calls; `share` marks a rule as the project's
    action: Option<RuleChange>,
    /// The rules to change
    #[serde(default)]
    ids: Vec<String>,
    /// A name, a folder or `global`; by default this repository
    scope: Option<String>,
    /// Show at most this many
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct RuleList {
    rules: Vec<RuleRecord>,
    /// How many more wait in the inbox, with the questions about these.
    inbox_count: usize,
    /// Those that a newer rule or a prompt has lately put out of use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ended: Vec<EndedRule>,
}

/// A rule that is out of use. `restore` brings it back.
#[derive(Serialize, JsonSchema)]
pub struct EndedRule {
    id: Id,
    content: Redacted,
}

impl EndedRule {
    /// The rules that this one has reversed.
    pub fn by(store: &Store, newer: &Memory) -> Result<Vec<Self>> {
        const LINKS: usize = 32;
        let mut ended = Vec::new();
        for link in if newer.is_live() { store.links(newer.row, LINKS)? } else { Vec::new() } {
            let is_reversed = |older: &Memory| older.is_binding() && newer.stances().reverses(&older.stances());
            if link.kind == LinkKind::Supersedes && !link.is_incoming {
                let older = store.memory_at(link.other)?.filter(|it| it.state == State::Superseded && !it.forgotten);
                ended.extend(older.filter(is_reversed).map(Self::from));
            }
        }
        Ok(ended)
    }
}

impl From<Memory> for EndedRule {
    fn from(rule: Memory) -> Self {
        Self { id: rule.id, content: rule.content }
    }
}

impl fmt::Display for EndedRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "The rule \"{}\" has ended. `engram restore {}` brings it back.", self.content, self.id.short())
    }
}

#[derive(Serialize, JsonSchema)]
pub struct RuleRecord {
    #[serde(flatten)]
    memory: MemoryRecord,
    /// The calls that break it, then those at which it is only recalled.
    triggers: Vec<String>,
    /// Whether it stops a call that breaks it, under `enforce`.
    denies: bool,
    /// Whether an agent worded it and the user has not approved the wording.
    awaits_approval: bool,
    /// Whether the briefing at a session's start has room for it.
    briefed: bool,
    /// Whether it is marked as the project's.
    shared: bool,
    /// What the user typed, when the words are an agent's.
    quote: Option<Redacted>,
    /// The instruction file that it came from.
    written_in: Option<Redacted>,
    /// Whether that file no longer says it.
    withdrawn: bool,
}

impl Operation for Rules {
    const SPEC: Spec = Spec::new(Group::Govern, "rules", "List your rules, each with what triggers it")
        .example("approve mem_9X2KD4")
        .positional(&["action", "ids"])
        .reserved(&["action", "ids"])
        .writes()
        .routes(&[Route::get("rules"), Route::patch("rules/{id}", &["action"])]);
    type Output = RuleList;

    fn run(self, app: &App) -> Result<RuleList> {
        if let Some(change) = self.action {
            self.change(app, change)?;
        }
        let store = app.reader()?;
        // A store that cannot be written is listed as it is.
        while app.store_path().exists() && rules::is_outdated(&store)? {
            if store.write(|writer| rules::read_again(&app.author(writer, None))).is_err() {
                break;
            }
        }
        let scope = app.scope(&store, self.scope.as_deref(), None)?.id;
        let repo = app.work_tree(&store, self.scope.as_deref(), scope);
        let recall = Recall::new(&store, scope, repo.as_ref(), &app.config.settings, app.now());
        let briefed = recall.briefed_rows()?;
        let mut rules = Vec::new();
        for scope in scope.with_global() {
            for memory in store.live_rules(Some(scope))? {
                rules.push(RuleRecord::new(briefed.contains(&memory.row), recall.is_withdrawn(&memory), memory));
            }
        }
        rules.truncate(self.limit.unwrap_or(usize::MAX));
        let waiting = Filter { states: vec![State::Raw], scopes: scope.with_global(), ..Filter::in_scope(scope) };
        let inbox_count =
            store.memories(&waiting)?.iter().filter(|it| it.is_standing_rule() || it.dispute().is_some()).count();
        let ended = store.ended_rules(scope, app.now().minus_days(ENDED_DAYS), ENDED_CHANGES)?;
        Ok(RuleList { rules, inbox_count, ended: ended.into_iter().map(Into::into).collect() })
    }
}

impl Rules {
    fn change(&self, app: &App, change: RuleChange) -> Result<()> {
        if self.ids.is_empty() {
            return Err(Error::invalid(format!("{change} needs an id"), "Run `engram rules` to see the ids."));
        }
        app.caller.must_be_user(&format!("{change} a rule"), &format!("rules {change} {}", self.ids.join(" ")))?;
        app.write(|store| {
            let author = app.author(store, None);
            for id in &self.ids {
                let mut memory = store.memory(id)?;
                if memory.rule().is_none() {
                    let cause = format!("{} is a {}, not a rule", memory.id.short(), memory.kind);
                    return Err(Error::invalid(cause, "Run `engram rules` to see the ids."));
                }
                match change {
                    RuleChange::Approve => govern::act(&author, &mut memory, Action::Approve, None)?,
                    _ => govern::share(&author, &mut memory, change == RuleChange::Share)?,
                }
            }
            Ok(())
        })
    }
}

impl RuleRecord {
    fn new(briefed: bool, withdrawn: bool, memory: Memory) -> Self {
        let rule = memory.rule().cloned().unwrap_or_default();
        Self {
            triggers: triggers_of(&rule),
            denies: memory.is_users_own_rule() && rule.bans().next().is_some(),
            awaits_approval: rule.awaits_approval(),
            briefed,
            shared: rule.is_shared,
            quote: rule.quote,
            written_in: rule.written_in,
            withdrawn,
            memory: memory.into(),
        }
    }

    fn is_crowded_out(&self) -> bool {
        !self.briefed && !self.withdrawn && self.memory.kind != Kind::Warning
    }

    fn notes(&self) -> String {
        let source = self
            .written_in
            .as_ref()
            .map(|file| if self.withdrawn { format!("no longer in {file}") } else { format!("from {file}") });
        let flags = [
            (self.memory.pinned, "pinned"),
            (self.memory.global, "all projects"),
            (self.shared, "shared"),
            (self.awaits_approval, "agent's wording"),
            (self.is_crowded_out(), "not briefed"),
        ];
        list(flags.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note.to_owned()).chain(source))
    }
}

impl Show for RuleList {
    fn show(&self, _: Timestamp) -> View {
        let rows = self.rules.iter().map(|rule| {
            let triggers =
                if rule.triggers.is_empty() { "session start only".to_owned() } else { rule.triggers.join("\n") };
            let said = rule.quote.as_ref().map(|quote| format!("\nYou said: \"{quote}\"")).unwrap_or_default();
            row![rule.memory.id.short(), format!("{}{said}", rule.memory.content), triggers, rule.notes()]
        });
        let mut view = View::default()
            .table(&["Id", "Rule", "Triggers", "Notes"], rows)
            .or_empty("No rules yet. Tell your agent one, or run `engram remember \"Never push to main\"`.");
        if self.rules.iter().any(RuleRecord::is_crowded_out) {
            view = view.hint(
                "Some are left out of the briefing. If it is full, raise `budget.start`, pin those that matter, or `engram promote` them.",
            );
        }
        if self.rules.iter().any(|rule| rule.awaits_approval && !rule.triggers.is_empty()) {
            view = view.hint("An agent's wording stops no call until you run `engram rules approve ID`.");
        }
        if self.inbox_count > 0 {
            view = view.hint(format!("`engram inbox` has {} to review.", count(self.inbox_count, "item")));
        }
        self.ended.iter().fold(view, View::hint)
    }
}
