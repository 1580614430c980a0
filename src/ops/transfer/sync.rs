//! `sync`: exchanges lessons with the repository's lesson folder.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::REVIEW;
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::ops::operation::Operation;
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Spec};
use crate::text::count;
use crate::transfer::lessons::sync::{FOLDER, Folder};
use crate::transfer::shared_rules::{self, RuleFolder};
use crate::transfer::synced::{SyncOutcome, SyncStep};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Sync {
    /// From now on, put lessons on this repository's default branch to use without review
    trust: bool,
    /// Review what arrives again
    untrust: bool,
    /// Also write the files of shared lessons that this branch lacks
    resend: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    folder: &'static str,
    trusted: bool,
    #[serde(flatten)]
    outcome: SyncOutcome,
    /// Whether git ignores files in the folder, so that they would reach nobody.
    ignored_by_git: bool,
}

impl Operation for Sync {
    const SPEC: Spec =
        Spec::new(Group::Transfer, "sync", "Exchange lessons with the team through .engram/lessons").writes();
    type Output = Report;

    fn run(self, app: &App) -> Result<Report> {
        super::must_be_in_git(app)?;
        if self.trust && self.untrust {
            return Err(Error::invalid("--trust and --untrust contradict each other", "Give one of them."));
        }
        if self.trust {
            app.caller.must_be_user("mark a repository as trusted", "sync --trust")?;
        }
        let store = app.store()?;
        let trusted = self.trust || (!self.untrust && store.is_trusted(app.scope(&store, None, None)?.id)?);
        let folder =
            Folder::read(&app.repo, app.repo.place(&app.config.home), trusted, !app.caller.channel.is_agent())?;
        let rules = RuleFolder::read(&app.repo, app.repo.place(&app.config.home), trusted)?;
        let (outcome, rule_files) = app.write(|writer| {
            let (scope, author) = (app.ensure_scope(writer, None, None)?, app.author(writer, None));
            writer.set_trusted(scope.id, trusted)?;
            let mut outcome = folder.sync(&author, scope.id, self.resend)?;
            let rule_files = rules.sync(&author, scope.id, self.resend, &mut outcome)?;
            Ok((outcome, rule_files))
        })?;
        rules.write(&rule_files)?;
        Ok(Report { folder: FOLDER, trusted, outcome, ignored_by_git: !app.repo.ignored_files(FOLDER)?.is_empty() })
    }
}

impl Show for Report {
    fn show(&self, _: Timestamp) -> View {
        let SyncOutcome { changes, absent_count } = &self.outcome;
        let rows = changes.iter().map(|change| row![change.step, change.id.short(), change.file]);
        let view = View::default()
            .table(&["Step", "Lesson", "File"], rows)
            .or_empty(&format!("{FOLDER} and the store agree."));
        let any = |steps: &[SyncStep]| changes.iter().any(|change| steps.contains(&change.step));
        let absent = format!(
            "This branch lacks the file of {}; `engram sync --resend` writes it.",
            count(*absent_count, "shared lesson")
        );
        let has_rules = changes.iter().any(|change| change.file.starts_with(shared_rules::FOLDER));
        let folders = if has_rules { ".engram" } else { FOLDER };
        let hints = [
            (
                any(&[SyncStep::Written, SyncStep::Rewritten, SyncStep::Tombstoned]),
                format!("Review and commit {folders} to share this."),
            ),
            (any(&[SyncStep::Inbox]), REVIEW.to_owned()),
            (*absent_count > 0, absent),
            (
                self.ignored_by_git,
                format!("Git ignores files in {FOLDER}; `git check-ignore -v {FOLDER}/*` names the rule."),
            ),
            (self.trusted, "Lessons on the default branch are trusted; `engram sync --untrust` ends that.".to_owned()),
        ];
        let hints: Vec<String> = hints.into_iter().filter_map(|(applies, hint)| applies.then_some(hint)).collect();
        if hints.is_empty() { view } else { view.hint(hints.join("\n")) }
    }
}
