//! `ingest`: a cold start from git history and decision records.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PREVIEW, REVIEW};
use crate::config::Timestamp;
use crate::error::Result;
use crate::ops::operation::Operation;
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Spec};
use crate::transfer::ingest::Findings;
use crate::transfer::{Adopted, Destination};

const DEFAULT_COMMITS: usize = 2000;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Ingest {
    /// Store it; without this it is a preview
    apply: bool,
    /// Put decision records to use at once, instead of in the inbox
    trusted: bool,
    /// How many of the latest commits to read; 2000 by default
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Ingested {
    applied: bool,
    #[serde(flatten)]
    findings: Findings,
    #[serde(flatten)]
    adopted: Adopted,
}

impl Operation for Ingest {
    const SPEC: Spec =
        Spec::new(Group::Transfer, "ingest", "Learn from git history and decision records").example("--apply").writes();
    type Output = Ingested;

    fn run(self, app: &App) -> Result<Ingested> {
        let trust = super::trust(app, self.trusted, "ingest --apply")?;
        super::must_be_in_git(app)?;
        let findings = Findings::in_history(&app.repo, self.limit.unwrap_or(DEFAULT_COMMITS))?;
        let adopted = Destination::new(self.apply).open(&app.store_path())?.write(|writer| {
            findings.adopt(&app.author(writer, None), app.ensure_scope(writer, None, None)?.id, trust)
        })?;
        Ok(Ingested { applied: self.apply, findings, adopted })
    }
}

impl Show for Ingested {
    fn show(&self, _: Timestamp) -> View {
        let rows =
            self.findings.findings.iter().map(|found| row![found.sort.to_string().replace('_', " "), found.content]);
        let view = View::default()
            .table(&["Found", "Memory"], rows)
            .fields([("Commits", self.findings.commits_read.to_string()), ("Memories", self.adopted.to_string())]);
        match (self.applied, self.adopted.inbox) {
            (false, _) => view.hint(PREVIEW),
            (true, 0) => view,
            (true, _) => view.hint(REVIEW),
        }
    }
}
