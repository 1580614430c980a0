//! `overview`: is it helping? Which traps recur, what came of the warnings, and what they cost.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::onboard::RecurringFailure;
use crate::config::Timestamp;
use crate::error::Result;
use crate::learn::reflect::schedule::ReflectionStatus;
use crate::model::Id;
use crate::ops::view::{Show, View, cell, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::recall::{self, Encounters, TrapHistory, TrapRecord};
use crate::repo::named;
use crate::store::{Filter, Service, ToldCounts};
use crate::text::{Redacted, clip, count};

const LEADERS: usize = 5;
const TRAPS_SHOWN: usize = 10;
const ERROR_CHARS: usize = 120;
const WORDS: &str = "A trap is an error, or all the errors that one lesson answers; it counts once in a session. \
    Repeated: an earlier session had met it. Avoided: the agent was warned, did what used to fail as the lesson says, \
    and passed, which it might have managed unwarned. Came anyway: repeated after a warning. Before and Since: the \
    sessions that met it, before and since it was first told.";

#[derive(Deserialize, JsonSchema)]
pub struct Overview {
    /// A name, a folder or `global`; by default this repository
    scope: Option<String>,
    /// Only the last so many days
    days: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct Summary {
    /// Those on which anything happened, the oldest first.
    days: Vec<Day>,
    total: Activity,
    /// The most frequent of the traps that recurred or were avoided, and have a remedy.
    traps: Vec<TrapRecord>,
    /// The same for those that have none.
    traps_without_remedy: Vec<TrapRecord>,
    /// How many there are of both sorts together.
    trap_count: usize,
    /// What `total` counts of the repeated and avoided traps that are in no list, since their lessons were forgotten.
    forgotten: ForgottenTraps,
    /// Of the whole store, as in `status`.
    reflection: ReflectionStatus,
    recurring_failures: Vec<RecurringFailure>,
    most_told: Vec<Service>,
    scope: Redacted,
    /// When this was counted.
    at: Timestamp,
}

#[derive(Serialize, JsonSchema)]
pub struct ForgottenTraps {
    repeated_failures: i64,
    repeated_after_warning: i64,
    avoided: i64,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Activity {
    /// Each counts on its first day in the period.
    sessions: i64,
    #[serde(flatten)]
    encounters: Encounters,
    #[serde(flatten)]
    told: ToldCounts,
}

#[derive(Serialize, JsonSchema)]
pub struct Day {
    /// In UTC, like 2026-01-31.
    date: String,
    #[serde(flatten)]
    activity: Activity,
}

impl Operation for Overview {
    const SPEC: Spec =
        Spec::new(Group::Recall, "overview", "See whether it helps: traps repeated and avoided, and the tokens spent")
            .example("--days 30")
            .routes(&[Route::get("overview")]);
    type Output = Summary;

    fn run(self, app: &App) -> Result<Summary> {
        let store = app.reader()?;
        let scope = app.scope(&store, self.scope.as_deref(), None)?;
        let since = self.days.map_or(Filter::default().since, |days| app.now().minus_days(days));
        let (traps, sessions, told, most_told) = store.snapshot(|| {
            Ok((
                recall::traps(&store, scope.id, since)?,
                store.session_times(scope.id, since)?,
                store.told_by_day(scope.id, since)?,
                store.most_told(scope.id, since, LEADERS)?,
            ))
        })?;
        let none = Activity::default;
        let pieces = (sessions.into_iter().map(|at| (at, Activity { sessions: 1, ..none() })))
            .chain(traps.timeline.into_iter().map(|(at, encounters)| (at, Activity { encounters, ..none() })))
            .chain(told.into_iter().map(|(at, told)| (at, Activity { told, ..none() })));
        let (mut days, mut total) = (BTreeMap::<Timestamp, Activity>::new(), none());
        for (at, piece) in pieces {
            days.entry(at.start_of_day()).or_default().add(&piece);
            total.add(&piece);
        }
        let leading = |is_wanted: fn(&&TrapHistory) -> bool, limit: usize| -> Result<Vec<TrapRecord>> {
            traps.recurring.iter().filter(is_wanted).take(limit).map(|trap| trap.record(&store)).collect()
        };
        let repeated = leading(|trap| trap.encounters.repeated_failures > 0, LEADERS)?;
        let unlisted = |figure: fn(&Encounters) -> i64| {
            figure(&total.encounters) - traps.recurring.iter().map(|trap| figure(&trap.encounters)).sum::<i64>()
        };
        let work_tree = app.work_tree(&store, self.scope.as_deref(), scope.id);
        let is_stale = |trap: &TrapRecord| {
            trap.card.as_ref().zip(work_tree.as_ref()).is_some_and(|(card, repo)| named::is_stale(card, &repo.root))
        };
        let (stale, with_remedy): (Vec<_>, _) =
            leading(|trap| trap.has_remedy, TRAPS_SHOWN)?.into_iter().partition(is_stale);
        let no_remedy = Some("its lesson names a script, task or file that is gone");
        let stale = stale.into_iter().map(|trap| TrapRecord { advice: None, no_remedy, ..trap });
        Ok(Summary {
            forgotten: ForgottenTraps {
                repeated_failures: unlisted(|met| met.repeated_failures),
                repeated_after_warning: unlisted(|met| met.repeated_after_warning),
                avoided: unlisted(|met| met.avoided),
            },
            reflection: ReflectionStatus::of(&store, &app.config.settings.reflect, app.now())?,
            days: days.into_iter().map(|(day, activity)| Day { date: day.date(), activity }).collect(),
            total,
            traps: with_remedy,
            traps_without_remedy: stale.chain(leading(|trap| !trap.has_remedy, TRAPS_SHOWN)?).collect(),
            trap_count: traps.recurring.len(),
            recurring_failures: repeated.iter().map(Into::into).collect(),
            most_told,
            scope: scope.name,
            at: app.now(),
        })
    }
}

impl Activity {
    fn add(&mut self, other: &Self) {
        self.sessions += other.sessions;
        self.encounters += other.encounters;
        self.told.delivered += other.told.delivered;
        self.told.followed += other.told.followed;
        self.told.failed_anyway += other.encounters.repeated_after_warning;
        self.told.tokens_injected += other.told.tokens_injected;
    }
}

impl Show for Summary {
    fn show(&self, _: Timestamp) -> View {
        let Activity { sessions, encounters: met, told } = &self.total;
        let Some((first, last)) = self.days.first().zip(self.days.last()) else {
            return View::default()
                .text("No session has been recorded here. `engram setup all --apply` wires your agents.");
        };
        let each = told.tokens_injected / sessions.max(&1);
        let traps = self.traps.iter().map(|trap| {
            let Encounters { repeated_failures, avoided, repeated_after_warning, .. } = trap.encounters;
            let id = cell(trap.lesson_id.as_ref().map(Id::short));
            let (before, since) = (cell(trap.before_told), cell(trap.since_told));
            row![repeated_failures, avoided, repeated_after_warning, before, since, cell(trap.advice.as_ref()), id]
        });
        let unsolved = self.traps_without_remedy.iter().map(|trap| {
            row![trap.encounters.repeated_failures, trap.command, clip(&trap.error, ERROR_CHARS), cell(trap.no_remedy)]
        });
        let unlisted = self.trap_count - self.traps.len() - self.traps_without_remedy.len();
        let view = View::default()
            .heading(format!("{}, {} to {}", self.scope, first.date, last.date))
            .fields([
                ("Sessions", sessions.to_string()),
                ("Repeated", format!("{} of {}", met.repeated_failures, count(met.failures, "failure"))),
                ("Avoided", format!("{} after a warning", met.avoided)),
                ("Came anyway", format!("{} of the repeated", met.repeated_after_warning)),
                ("No remedy", format!("{} of the repeated", met.repeated_without_remedy)),
                ("Tokens", format!("{} in all, {each} a session", told.tokens_injected)),
            ])
            .table(&["Repeated", "Avoided", "Came anyway", "Before", "Since", "Agents are told", "Id"], traps)
            .table(&["Repeated", "Command", "Error", "No remedy, because"], unsolved);
        let view = if unlisted > 0 { view.text(format!("And {}.", count(unlisted, "rarer trap"))) } else { view };
        let ForgottenTraps { repeated_failures, avoided, .. } = self.forgotten;
        let forgotten =
            format!("Traps whose lessons you forgot are not listed: {repeated_failures} repeated, {avoided} avoided.");
        if repeated_failures + avoided > 0 { view.text(forgotten) } else { view }.hint(WORDS)
    }
}
