//! What `setup` and `uninstall` report: each file's fate, with its diff.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::config::{Policy, Timestamp};
use crate::ops::view::{FollowUp, Show, View, cell, list, row};
use crate::setup::{FileUpdate, Refusal, SetupResult};
use crate::text::Redacted;

#[derive(Serialize, JsonSchema)]
pub struct Edits {
    files: Vec<FileEdit>,
    /// False for a preview.
    applied: bool,
    pub agents: Vec<&'static str>,
    pub policy: Option<Policy>,
    /// Files that were left untouched.
    pub problems: Vec<Problem>,
    /// What the user still has to do or know.
    notes: Vec<String>,
    pub next_step: &'static str,
    #[serde(skip)]
    pub follow_up: Option<FollowUp>,
}

#[derive(Serialize, JsonSchema)]
struct FileEdit {
    path: PathBuf,
    agents: Vec<String>,
    action: Action,
    diff: Redacted,
    backup: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schemars(rename = "FileAction")]
enum Action {
    Create,
    Edit,
    Delete,
    Keep,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "FileProblem")]
pub struct Problem {
    path: PathBuf,
    cause: String,
    next_step: String,
    /// What to add by hand.
    snippet: Option<String>,
}

impl Edits {
    pub fn new(SetupResult { agents, changes, refusals, notes }: SetupResult, applied: bool) -> Self {
        let problem = |Refusal { file, error, snippet }| Problem {
            path: file,
            cause: error.cause,
            next_step: error.next_step,
            snippet,
        };
        let files = changes.into_iter().map(|(change, backup)| FileEdit::new(change, backup)).collect();
        let problems = refusals.into_iter().map(problem).collect();
        Self { files, applied, agents, policy: None, problems, notes, next_step: "", follow_up: None }
    }

    pub fn is_pending(&self) -> bool {
        self.files.iter().any(|file| file.action != Action::Keep)
    }
}

impl FileEdit {
    fn new(change: FileUpdate, backup: Option<PathBuf>) -> Self {
        let action = match (&change.before, &change.after) {
            _ if !change.is_needed() => Action::Keep,
            (None, _) => Action::Create,
            (_, None) => Action::Delete,
            _ => Action::Edit,
        };
        let mut agents: Vec<String> = change.claims.iter().map(|claim| claim.agent.clone()).collect();
        agents.dedup();
        Self { diff: change.diff(), path: change.file, agents, action, backup }
    }
}

impl Show for Edits {
    fn show(&self, _: Timestamp) -> View {
        let mut view = View::default();
        for file in self.files.iter().filter(|file| !self.applied && file.action != Action::Keep) {
            view = view.diff(&file.path, &file.diff);
        }
        let rows = self.files.iter().map(|file| row![list(&file.agents), file.action, file.path.display()]);
        view = view.table(&["Agent", "Action", "File"], rows);
        let backups = self.files.iter().find_map(|file| file.backup.as_deref()?.ancestors().nth(2));
        if self.policy.is_some() || backups.is_some() {
            view = view.fields([("Policy", cell(self.policy)), ("Backups", cell(backups.map(|dir| dir.display())))]);
        }
        for Problem { cause, next_step, snippet, .. } in &self.problems {
            view = view.heading(cause).text(next_step);
            view = snippet.iter().fold(view, View::text);
        }
        self.notes.iter().fold(view, View::text).hint(self.next_step)
    }

    fn is_success(&self) -> bool {
        self.problems.is_empty()
    }

    fn follow_up(&self) -> Option<FollowUp> {
        self.follow_up
    }
}
