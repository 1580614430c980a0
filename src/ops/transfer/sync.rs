//! `sync`: exchanges lessons with the repository's lesson folder.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::REVIEW;
use crate::config::{Policy, Timestamp};
use crate::error::{Error, Result};
use crate::model::Source;
use crate::ops::operation::Operation;
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Spec};
use crate::store::Writer;
use crate::text::count;
use crate::transfer::arrivals;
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
    /// Only show what would change
    dry_run: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    folder: &'static str,
    trusted: bool,
    /// Whether this was only a preview. A lesson or rule that it shows arriving will get another id.
    dry_run: bool,
    #[serde(flatten)]
    outcome: SyncOutcome,
    /// Whether git ignores files in the folder, so that they would reach nobody.
    ignored_by_git: bool,
    /// True of a Jujutsu workspace without `.git`, where no file can be compared with the default branch.
    #[serde(skip)]
    lacks_git: bool,
}

impl Operation for Sync {
    const SPEC: Spec =
        Spec::new(Group::Transfer, "sync", "Exchange lessons with the team through .engram/lessons").writes();
    type Output = Report;

    fn run(self, app: &App) -> Result<Report> {
        if !app.repo.is_repository() {
            super::must_be_in_git(app)?;
        }
        if self.trust && self.untrust {
            return Err(Error::invalid("--trust and --untrust contradict each other", "Give one of them."));
        }
        if self.trust {
            app.caller.must_be_user("mark a repository as trusted", "sync --trust")?;
        }
        let store = if self.dry_run { app.reader()? } else { app.store()? };
        let (repo, known) = (&app.repo, app.scope(&store, None, None)?.id);
        let trusted = self.trust || (!self.untrust && store.is_trusted(known)?);
        let (place, deleted) = (repo.place(&app.config.home), arrivals::deleted_files(&store, repo, known)?);
        let lessons = Folder::read(repo, place.clone(), trusted, !app.caller.channel.is_agent(), &deleted)?;
        let rules = RuleFolder::read(repo, place, trusted)?;
        let mut outcome = SyncOutcome::default();
        let mut exchange = |writer: &Writer| {
            let (scope, author) = (app.ensure_scope(writer, None, None)?.id, app.author(writer, None));
            writer.set_trusted(scope, trusted)?;
            let lesson_files = lessons.sync(&author, scope, self.resend, &mut outcome)?;
            let rule_files = rules.sync(&author, scope, self.resend, &mut outcome)?;
            arrivals::settle_deletions(&author, repo, scope, &deleted, &mut outcome)?;
            Ok((lesson_files, rule_files))
        };
        if self.dry_run {
            store.rehearse(|| store.write(&mut exchange))?;
        } else {
            // A failed write leaves the store as it was. The next run recognises any file that did get written.
            let rule_files = app.write(|writer| {
                let (lesson_files, rule_files) = exchange(writer)?;
                lessons.write(&lesson_files).map(|()| rule_files)
            })?;
            rules.write(&rule_files)?;
        }
        let ignored_by_git = repo.is_git() && !repo.ignored_files(FOLDER)?.is_empty();
        Ok(Report {
            folder: FOLDER,
            trusted,
            dry_run: self.dry_run,
            outcome,
            ignored_by_git,
            lacks_git: !repo.is_git(),
        })
    }
}

impl App {
    /// Does what a session's start does about the shared folders, and returns the news for the user. A failure is left
    /// for `sync` to explain, so that a broken file or a read-only store stops no listing.
    pub fn take_in_shared(&self) -> Option<String> {
        if self.config.settings.policy == Policy::Off || !arrivals::has_files(&self.repo) {
            return None;
        }
        let store = self.store().ok()?;
        // An agent's hooks will tell the user themselves, which is surer than leaving it to the agent.
        let is_hooked =
            || self.hook_session(&store, self.scope(&store, None, None).ok()?.id, &self.caller.name).ok()?;
        if self.caller.channel.is_agent() && is_hooked().is_some() {
            return None;
        }
        let source = Source::new(self.caller.channel, self.caller.name.clone());
        arrivals::take_in(&store, &self.repo, &self.repo.aliases(), &self.config, &source).ok()?
    }
}

impl Show for Report {
    fn show(&self, _: Timestamp) -> View {
        let SyncOutcome { changes, absent_count, unproven_count } = &self.outcome;
        let view = if self.dry_run {
            View::default().table(&["Would be", "File"], changes.iter().map(|change| row![change.step, change.file]))
        } else {
            let rows = changes.iter().map(|change| row![change.step, change.id.short(), change.file]);
            View::default().table(&["Step", "Lesson", "File"], rows)
        };
        let view = view.or_empty(&format!("{FOLDER} and the store agree."));
        let any = |steps: &[SyncStep]| !self.dry_run && changes.iter().any(|change| steps.contains(&change.step));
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
            (self.dry_run, "This was a preview, and nothing was changed.".to_owned()),
            (*absent_count > 0, absent),
            (
                *unproven_count > 0,
                format!(
                    "Not shared: {} without a remedy that held. To share one anyway, run `engram memory ID pin`.",
                    count(*unproven_count, "lesson")
                ),
            ),
            (
                self.ignored_by_git,
                format!("Git ignores files in {FOLDER}; `git check-ignore -v {FOLDER}/*` names the rule."),
            ),
            (self.trusted, "Lessons on the default branch are trusted; `engram sync --untrust` ends that.".to_owned()),
            (
                self.trusted && self.lacks_git,
                "This workspace has no .git, so what arrives here waits in the inbox.".into(),
            ),
        ];
        let hints: Vec<String> = hints.into_iter().filter_map(|(applies, hint)| applies.then_some(hint)).collect();
        if hints.is_empty() { view } else { view.hint(hints.join("\n")) }
    }
}
