//! Decides when reflection may start by itself, and records its last run, its token use and its failures.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::{ModelProvider, Reflection, Timestamp};
use crate::error::{Error, Result};
use crate::store::{Store, Writer};
use crate::text::Redacted;

/// In a session that goes on, it starts at most this often.
const MINUTES_BETWEEN_RUNS: u32 = 50;
/// After a failure it waits this long, twice as long after the next, and so on up to the longest wait.
const FIRST_WAIT_MINUTES: i64 = 15;
const LONGEST_WAIT_MINUTES: i64 = 6 * 60;
const STATE: &str = "reflection";

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Record {
    /// When a hook last started it.
    #[schemars(skip)]
    #[serde(skip_serializing_if = "Option::is_none")]
    started_at: Option<Timestamp>,
    /// When a model last answered.
    pub last_run_at: Option<Timestamp>,
    /// Sent and received on that day, in UTC.
    pub tokens_that_day: usize,
    pub tokens_in_all: usize,
    pub calls_in_all: usize,
    /// Why no model has answered since it was last tried.
    pub stop: Option<Stop>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Stop {
    pub since: Timestamp,
    pub cause: Redacted,
    pub next_step: Redacted,
    /// It does not start by itself before then.
    pub retry_at: Timestamp,
    pub failures: u32,
    /// Whether the user has been shown it.
    pub was_shown: bool,
}

/// What `status`, `doctor` and the inspector show.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct ReflectionStatus {
    pub provider: ModelProvider,
    /// Whether hooks start it.
    pub background: bool,
    pub last_run_at: Option<Timestamp>,
    pub tokens_today: usize,
    pub daily_tokens: usize,
    pub tokens_in_all: usize,
    pub calls_in_all: usize,
    /// Sessions with failures or prompts that no model has read.
    pub sessions_waiting: usize,
    pub stop: Option<Stop>,
}

/// What a hook has just seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// A session that waits has ended, or a new one has started after it.
    SessionOver,
    SessionGoesOn {
        started_at: Timestamp,
    },
}

impl Record {
    pub fn read(store: &Store) -> Result<Self> {
        store.state(STATE)
    }

    fn change<T>(store: &Writer, change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let mut record = Self::read(store)?;
        let value = change(&mut record);
        store.save_state(STATE, &record).map(|()| value)
    }

    pub fn tokens_today(&self, now: Timestamp) -> usize {
        if self.last_run_at.is_some_and(|at| at.start_of_day() == now.start_of_day()) {
            self.tokens_that_day
        } else {
            0
        }
    }

    /// Whether neither the daily cap nor a recent failure holds it back.
    pub fn may_run(&self, settings: &Reflection, now: Timestamp) -> bool {
        // A time of retry that is too far off was set by a clock that has since been put back.
        let is_waiting = |stop: &Stop| now < stop.retry_at && stop.retry_at.0 - now.0 <= LONGEST_WAIT_MINUTES * 60_000;
        self.tokens_today(now) < settings.daily_tokens && !self.stop.as_ref().is_some_and(is_waiting)
    }
}

/// Whether a hook should start reflection now.
pub fn is_due(store: &Store, settings: &Reflection, occasion: Occasion, now: Timestamp) -> Result<bool> {
    let long_ago = now.minus_minutes(MINUTES_BETWEEN_RUNS);
    if matches!(occasion, Occasion::SessionGoesOn { started_at } if started_at > long_ago) {
        return Ok(false);
    }
    let record = Record::read(store)?;
    let is_time = occasion == Occasion::SessionOver || record.started_at.is_none_or(|at| at <= long_ago || at > now);
    Ok(is_time && record.may_run(settings, now))
}

pub fn note_start(store: &Writer, now: Timestamp) -> Result<()> {
    Record::change(store, |record| record.started_at = Some(now))
}

/// Adds a call and its tokens to the totals, whether or not the answer was usable.
pub fn note_call(store: &Writer, tokens: usize, now: Timestamp) -> Result<()> {
    Record::change(store, |record| {
        record.tokens_that_day = record.tokens_today(now).saturating_add(tokens);
        record.tokens_in_all = record.tokens_in_all.saturating_add(tokens);
        (record.calls_in_all, record.last_run_at) = (record.calls_in_all + 1, Some(now));
    })
}

/// Records a call's outcome. Success clears the back-off, and a failure starts it or doubles the wait.
pub fn note_outcome(store: &Writer, failure: Option<&Error>, now: Timestamp) -> Result<()> {
    Record::change(store, |record| {
        let (since, failures, was_shown) =
            record.stop.take().map_or((now, 0, false), |it| (it.since, it.failures, it.was_shown));
        let wait = (FIRST_WAIT_MINUTES << failures.min(8)).min(LONGEST_WAIT_MINUTES);
        record.stop = failure.map(|error| Stop {
            since,
            cause: error.cause.as_str().into(),
            next_step: error.next_step.as_str().into(),
            retry_at: Timestamp(now.0 + wait * 60_000),
            failures: failures + 1,
            was_shown,
        });
    })
}

/// One line for the user, the first time that this is asked after a stop has lasted a day.
pub fn take_notice(store: &Writer, now: Timestamp) -> Result<Option<String>> {
    let Some(stop) = Record::read(store)?.stop.filter(|stop| !stop.was_shown && stop.since < now.minus_days(1)) else {
        return Ok(None);
    };
    Record::change(store, |record| record.stop = Some(Stop { was_shown: true, ..stop.clone() }))?;
    Ok(Some(format!("Engram's reflection stopped {}: {}. {}", stop.since.age(now), stop.cause, stop.next_step)))
}

impl ReflectionStatus {
    pub fn of(store: &Store, settings: &Reflection, now: Timestamp) -> Result<Self> {
        let record = Record::read(store)?;
        Ok(Self {
            provider: settings.provider,
            background: settings.background,
            last_run_at: record.last_run_at,
            tokens_today: record.tokens_today(now),
            daily_tokens: settings.daily_tokens,
            tokens_in_all: record.tokens_in_all,
            calls_in_all: record.calls_in_all,
            sessions_waiting: store.count_unread_sessions()?,
            stop: record.stop.filter(|_| settings.is_on()),
        })
    }

    /// As in "claude, last ran 2h ago; 4100 of 150000 tokens today; 1 session waits".
    pub fn summary(&self, now: Timestamp) -> String {
        if self.provider == ModelProvider::Off {
            return "off; `engram reflect enable claude` lets your own model word lessons and rules".to_owned();
        }
        let last_run = self.last_run_at.map_or("has not run yet".to_owned(), |at| format!("last ran {}", at.age(now)));
        let stop = self
            .stop
            .as_ref()
            .map(|stop| format!("; stopped {}: {}", stop.since.age(now), stop.cause))
            .unwrap_or_default();
        let waiting = crate::text::count(self.sessions_waiting, "session");
        format!(
            "{}, {last_run}; {} of {} tokens today; {waiting} waiting{stop}",
            self.provider, self.tokens_today, self.daily_tokens
        )
    }
}
