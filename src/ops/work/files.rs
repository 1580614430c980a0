//! `files`: what sessions read and changed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::EVENTS_READ;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Body, Event, TagKind, Touch};
use crate::ops::inputs::Listing;
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Operation, Spec};
use crate::text::Redacted;

#[derive(Deserialize, JsonSchema)]
pub struct Files(Listing);

#[derive(Serialize, JsonSchema)]
pub struct TrackedFiles {
    files: Vec<TrackedFile>,
}

#[derive(Serialize, JsonSchema)]
pub struct TrackedFile {
    path: Redacted,
    reads: usize,
    changes: usize,
    /// What was last done to it.
    last_tool: Touch,
    last_at: Timestamp,
}

/// Takes the latest event first, and keeps that order.
pub fn tracked<'a>(events: impl Iterator<Item = &'a Event>) -> Vec<TrackedFile> {
    let mut files: Vec<TrackedFile> = Vec::new();
    for event in events {
        let touches: Vec<(&Redacted, Touch)> = match &event.body {
            Body::Touch { path, how } => vec![(path, *how)],
            Body::Edit(edit) => vec![(&edit.path, if edit.whole { Touch::Create } else { Touch::Edit })],
            Body::Report(report) => report
                .tags
                .iter()
                .filter(|tag| tag.kind == TagKind::File)
                .map(|tag| (&tag.value, Touch::Read))
                .collect(),
            _ => Vec::new(),
        };
        for (path, how) in touches {
            let at = files.iter().position(|file| file.path == *path).unwrap_or_else(|| {
                files.push(TrackedFile { path: path.clone(), reads: 0, changes: 0, last_tool: how, last_at: event.at });
                files.len() - 1
            });
            *if how == Touch::Read { &mut files[at].reads } else { &mut files[at].changes } += 1;
        }
    }
    files
}

impl Operation for Files {
    const SPEC: Spec =
        Spec::new(Group::Work, "files", "List the files that sessions read and changed").example("--days 1");
    type Output = TrackedFiles;

    fn run(self, app: &App) -> Result<TrackedFiles> {
        let store = app.reader()?;
        let filter = self.0.filter(app, &store, 50)?;
        let events = store.latest_events(&filter, &["touch", "edit", "report"], EVENTS_READ)?;
        Ok(TrackedFiles {
            files: tracked(events.iter().map(|(event, _)| event)).into_iter().take(filter.limit).collect(),
        })
    }
}

impl Show for TrackedFiles {
    fn show(&self, now: Timestamp) -> View {
        let rows = self.files.iter().map(|file| {
            row![file.path, file.reads, file.changes, format!("{} {}", file.last_tool, file.last_at.age(now))]
        });
        View::default()
            .table(&["File", "Reads", "Changes", "Last"], rows)
            .or_empty("No files yet. Hooks track them, and so does `engram work track`.")
    }
}
