//! Tells what the store already has of a session from what it lacks.
//!
//! Keys alone cannot: hooks have none for some facts, and events expire. So only what lies outside the
//! time that the session is known to span counts as new.

use std::collections::HashMap;

use crate::config::Timestamp;
use crate::model::{Batch, Body, Event, NewEvent, Observation, Session};
use crate::text::Fingerprint;

/// How far a hook's time for a tool call may lie from the transcript's.
const SAME_CALL_MS: i64 = 2000;

pub struct Known {
    span: (Timestamp, Timestamp),
    /// When each stored event happened, by what it says.
    stored: HashMap<Fingerprint, Vec<Timestamp>>,
}

impl Known {
    pub fn of(session: &Session, events: &[Event]) -> Self {
        let mut stored: HashMap<_, Vec<_>> = HashMap::new();
        for event in events {
            stored.entry(gist(&event.body)).or_default().push(event.at);
        }
        Self { span: (session.started_at, session.last_at), stored }
    }

    /// What came before the first hook, and what came after the last. The former gets a thread of its
    /// own, or its failures would seem to follow the fixes that are already stored.
    pub fn beyond(&self, mut later: Observation) -> impl Iterator<Item = Observation> + use<> {
        let (first, last) = self.span;
        let facts = std::mem::take(&mut later.facts);
        let mut earlier = Observation { thread: format!("{}(earlier)", later.thread), ..later.clone() };
        for fact in facts {
            match fact.at {
                Some(at) if at < first => earlier.facts.push(fact),
                Some(at) if at > last => later.facts.push(fact),
                _ => {}
            }
        }
        [earlier, later].into_iter().filter(|observation| !observation.facts.is_empty())
    }

    /// Takes out what a hook stored under another key.
    pub fn drop_twins(&self, batch: &mut Batch) {
        batch.events.retain(|NewEvent { at, body, .. }| {
            let is_speech = matches!(body, Body::Prompt { .. } | Body::Answer { .. });
            let mut times = self.stored.get(&gist(body)).into_iter().flatten();
            !times.any(|stored| is_speech || (stored.0 - at.0).abs() <= SAME_CALL_MS)
        });
    }
}

fn gist(body: &Body) -> Fingerprint {
    let mut parts: Vec<&str> = vec![body.kind()];
    match body {
        Body::Prompt { text, .. } | Body::Answer { text } => parts.push(text.trim()),
        Body::Run(run) => parts.extend([run.command.as_str(), run.verdict.outcome.into()]),
        Body::Edit(edit) => {
            parts.push(&edit.path);
            parts.extend(edit.hunks.iter().flat_map(|hunk| hunk.changed()).map(|line| line.as_str()));
        }
        Body::Touch { path, .. } => parts.push(path),
        _ => {}
    }
    Fingerprint::of(parts)
}
