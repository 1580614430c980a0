//! `checkpoints`: the points that agents marked in their work.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EVENTS_READ, brief};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Body, Event, GitState, Id, Report, ReportKind};
use crate::ops::inputs::Listing;
use crate::ops::view::{Show, View, cell, row};
use crate::ops::{App, Group, Operation, Spec};
use crate::text::Redacted;

#[derive(Deserialize, JsonSchema)]
pub struct Checkpoints(Listing);

#[derive(Serialize, JsonSchema)]
pub struct CheckpointList {
    checkpoints: Vec<Checkpoint>,
}

#[derive(Serialize, JsonSchema)]
pub struct Checkpoint {
    session_id: Id,
    at: Timestamp,
    content: Redacted,
    git: Option<GitState>,
}

impl Operation for Checkpoints {
    const SPEC: Spec = Spec::new(Group::Work, "checkpoints", "List recorded checkpoints with their git state")
        .example("--session ses_7K2M9Q");
    type Output = CheckpointList;

    fn run(self, app: &App) -> Result<CheckpointList> {
        let store = app.reader()?;
        let filter = self.0.filter(app, &store, 50)?;
        let checkpoint = |(event, session_id): (Event, Id)| match event.body {
            Body::Report(Report { kind: ReportKind::Checkpoint, text, git, .. }) => {
                Some(Checkpoint { session_id, at: event.at, content: text, git })
            }
            _ => None,
        };
        Ok(CheckpointList {
            checkpoints: store
                .latest_events(&filter, &["report"], EVENTS_READ)?
                .into_iter()
                .filter_map(checkpoint)
                .take(filter.limit)
                .collect(),
        })
    }
}

impl Show for CheckpointList {
    fn show(&self, now: Timestamp) -> View {
        let rows = self
            .checkpoints
            .iter()
            .map(|it| row![it.session_id.short(), it.at.age(now), cell(it.git.as_ref()), brief(&it.content)]);
        View::default()
            .table(&["Session", "When", "Git", "Checkpoint"], rows)
            .or_empty("No checkpoints. Make one with `engram work record SESSION checkpoint TEXT`.")
    }
}
