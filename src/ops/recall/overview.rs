//! `overview`: whether failures keep coming back, and whether what was told helped.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::onboard::{RecurringFailure, recurring_failures};
use crate::config::Timestamp;
use crate::error::Result;
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::store::{Activity, Day, Filter, Service};
use crate::text::Redacted;

const LEADERS: usize = 5;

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
    recurring_failures: Vec<RecurringFailure>,
    most_told: Vec<Service>,
    scope: Redacted,
    /// When this was counted.
    at: Timestamp,
}

impl Operation for Overview {
    const SPEC: Spec =
        Spec::new(Group::Recall, "overview", "Count repeated failures, what was told and what came of it")
            .example("--days 30")
            .routes(&[Route::get("overview")]);
    type Output = Summary;

    fn run(self, app: &App) -> Result<Summary> {
        let store = app.reader()?;
        let scope = app.scope(&store, self.scope.as_deref(), None)?;
        let since = self.days.map_or(Filter::default().since, |days| app.now().minus_days(days));
        let days = store.days(scope.id, since)?;
        Ok(Summary {
            total: Activity::total(&days),
            days,
            recurring_failures: recurring_failures(
                &store,
                &Filter { since, limit: LEADERS, ..Filter::in_scope(scope.id) },
            )?,
            most_told: store.most_told(scope.id, since, LEADERS)?,
            scope: scope.name,
            at: app.now(),
        })
    }
}

impl Show for Summary {
    fn show(&self, _: Timestamp) -> View {
        let line = |name: &str, Activity { sessions, failures, repeated_failures, told }: &Activity| {
            row![name, sessions, failures, repeated_failures, told.delivered, told.followed, told.tokens_injected]
        };
        let total = self.days.first().map(|_| line("In all", &self.total));
        View::default()
            .table(
                &["Day", "Sessions", "Failures", "Repeats", "Told", "Followed", "Tokens"],
                self.days.iter().map(|day| line(&day.date, &day.activity)).chain(total),
            )
            .table(
                &["Recurring failure", "Sessions"],
                self.recurring_failures.iter().map(|it| row![it.failure, it.sessions]),
            )
            .or_empty("No session has been recorded here. `engram setup all` wires your agents.")
    }
}
