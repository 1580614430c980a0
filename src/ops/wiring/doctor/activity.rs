//! Compares what an agent's hooks last reported with what its own transcripts show.

use super::finding::Finding;
use crate::agents::Agent;
use crate::agents::history::{self, Transcript};
use crate::config::Timestamp;
use crate::ops::App;
use crate::project;
use crate::store::Store;

const FILES_LOOKED_AT: usize = 8;
const TAIL_BYTES: u64 = 1 << 20;
/// Clients write a turn's last rows after its last hook, and a spooled event is stored late.
const LAG_MS: i64 = 60_000;

pub struct Activity {
    now: Timestamp,
    last_event: Option<Timestamp>,
    /// When the agent last worked, if that was after the last event.
    unreported: Option<Timestamp>,
}

impl Activity {
    pub fn of(agent: &'static Agent, last_event: Option<Timestamp>, is_user_wide: bool, app: &App) -> Self {
        let is_later = |at: Timestamp| last_event.is_some_and(|last| at.0 > last.0 + LAG_MS);
        let mut transcripts = match last_event {
            Some(_) => history::latest(agent, &app.config.home, FILES_LOOKED_AT),
            None => Vec::new(),
        };
        transcripts
            .retain(|transcript| is_later(transcript.updated_at()) && is_recorded_here(transcript, is_user_wide, app));
        let unreported = transcripts.iter().filter_map(last_worked).max().filter(|at| is_later(*at));
        Self { now: app.now(), last_event, unreported }
    }

    /// Whether events have come, and none seems to be missing.
    pub fn is_current(&self) -> bool {
        self.last_event.is_some() && self.unreported.is_none()
    }

    pub fn finding(&self, agent: &str) -> Finding {
        let check = format!("{agent} events");
        match (self.last_event.map(|at| at.age(self.now)), self.unreported) {
            (None, _) => {
                Finding::warn(&check, "none has come yet", "Restart the agent, give it a prompt, and check again.")
            }
            (Some(age), None) => Finding::ok(&check, format!("the last came {age}")),
            (Some(age), Some(worked)) => Finding::warn(
                &check,
                format!("the last came {age}, but it has a newer transcript, written {}", worked.age(self.now)),
                format!(
                    "Its hooks did not run. Run `engram setup {agent} --apply` and restart it; `engram import` takes in what was missed."
                ),
            ),
        }
    }
}

/// Whether hooks would have put its events in this store.
fn is_recorded_here(transcript: &Transcript, is_user_wide: bool, app: &App) -> bool {
    let repo = project::around(&app.config, &transcript.header.cwd);
    let is_paused = || {
        Store::open_to_read(&app.store_path())
            .and_then(|store| store.pauses_around(&repo.aliases()))
            .is_ok_and(|pauses| pauses.cover(transcript.updated_at()) || pauses.cover(app.now()))
    };
    (is_user_wide || repo.root == app.repo.root) && repo.store_path(&app.config) == app.store_path() && !is_paused()
}

/// A file also changes when its session is renamed or only looked at.
fn last_worked(transcript: &Transcript) -> Option<Timestamp> {
    let mut last = None;
    let read = transcript.read_last(TAIL_BYTES, &mut |observation| {
        last = observation.facts.iter().map(|fact| fact.at).fold(last, Option::max)
    });
    read.ok().and(last)
}
