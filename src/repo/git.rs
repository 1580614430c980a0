//! The questions that only git itself can answer. Hooks never come here.

use std::process::{Command, Stdio};

use super::Repo;
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::model::GitState;

pub struct Commit {
    pub hash: String,
    pub at: Timestamp,
    pub subject: String,
    pub body: String,
    pub files: Vec<String>,
}

/// A file that differs from HEAD.
pub struct Dirty {
    pub path: String,
    /// Whether the difference was made in the work tree, rather than brought by a merge or checkout.
    pub is_unstaged: bool,
}

impl Repo {
    /// It takes no lock, and starts no program that the repository's own settings name.
    pub(super) fn git(&self, arguments: &[&str]) -> Result<String> {
        let output = Command::new("git")
            .args(["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"])
            .args(["-c", "core.quotePath=false", "-c", "log.showSignature=false"])
            .args(arguments)
            .current_dir(&self.root)
            .stdin(Stdio::null())
            .output()
            .map_err(|error| {
                Error::unavailable(format!("cannot run git: {error}"), "Install git, or add it to PATH.")
            })?;
        if !output.status.success() {
            let cause = format!("git {} failed: {}", arguments[0], String::from_utf8_lossy(&output.stderr).trim());
            return Err(Error::unavailable(cause, "Run `git status` to see what is wrong with the repository."));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Like `git_state`, but asks git where its files cannot be read.
    pub fn git_state_in_any_format(&self) -> Option<GitState> {
        self.git_state().or_else(|| {
            let branch = self.git.as_ref().and_then(|_| self.git(&["branch", "--show-current"]).ok())?;
            let branch = Some(branch.trim()).filter(|branch| !branch.is_empty());
            Some(GitState { branch: branch.map(Into::into), head: self.commit_named("HEAD").map(Into::into) })
        })
    }

    /// The hash of the commit that a name stands for, if this clone has it.
    pub fn commit_named(&self, name: &str) -> Option<String> {
        let hash = self.git(&["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
        Some(hash.ok()?.trim().to_owned())
    }

    /// How many commits only `earlier` has, and how many only HEAD has.
    pub fn distance_from(&self, earlier: &str) -> Option<(usize, usize)> {
        let range = format!("{}...HEAD", self.commit_named(earlier)?);
        let counts = self.git(&["rev-list", "--left-right", "--count", &range, "--"]).ok()?;
        let (lost, gained) = counts.trim().split_once('\t')?;
        lost.parse().ok().zip(gained.parse().ok())
    }

    /// Those at or below `folder`, with each file of an untracked folder listed.
    pub fn dirty_files(&self, folder: &str) -> Result<Vec<Dirty>> {
        let status =
            self.git(&["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", folder])?;
        let entries = status.split('\0').filter_map(|entry| entry.split_at_checked(3));
        Ok(entries
            .map(|(code, path)| Dirty { path: path.to_owned(), is_unstaged: matches!(code, " M " | "?? ") })
            .collect())
    }

    /// The commit at the tip of the default branch: the remote's, or the local one where there is no remote.
    pub fn default_branch_tip(&self) -> Option<String> {
        let names: &[&str] = if self.git(&["remote"]).ok()?.trim().is_empty() {
            &["refs/heads/main", "refs/heads/master"]
        } else {
            &["refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master"]
        };
        names.iter().find_map(|name| self.commit_named(name))
    }

    /// The files at or below `folder` that the work tree has just as that commit does.
    pub fn files_as_in(&self, commit: &str, folder: &str) -> Result<Vec<String>> {
        let committed = self.git(&["ls-tree", "-r", "-z", "--name-only", commit, "--", folder])?;
        let differing =
            self.git(&["diff", "--no-ext-diff", "--no-renames", "-z", "--name-only", commit, "--", folder])?;
        let is_same = |file: &&str| differing.split('\0').all(|other| other != *file);
        Ok(committed.split_terminator('\0').filter(is_same).map(str::to_owned).collect())
    }

    /// The files at or below `folder` that a commit after `earlier` has deleted, and not just renamed.
    pub fn files_deleted_since(&self, earlier: &str, folder: &str) -> Result<Vec<String>> {
        let range = format!("{earlier}..HEAD");
        let log =
            self.git(&["log", "-z", "-M", "--diff-filter=D", "--name-only", "--format=", &range, "--", folder])?;
        Ok(log.split('\0').map(str::trim).filter(|file| !file.is_empty()).map(str::to_owned).collect())
    }

    /// The files at or below `folder` that git would leave out of a commit.
    pub fn ignored_files(&self, folder: &str) -> Result<Vec<String>> {
        let listing = self.git(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", folder])?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn tracked_files(&self) -> Result<Vec<String>> {
        Ok(self.git(&["ls-files", "-z"])?.split_terminator('\0').map(str::to_owned).collect())
    }

    /// The latest first, without merges. Only messages and file names are read.
    pub fn commits(&self, limit: usize) -> Result<Vec<Commit>> {
        if self.commit_named("HEAD").is_none() {
            return Ok(Vec::new());
        }
        let (format, limit) = ("--format=%x00%H%x00%ct%x00%s%x00%b%x00", format!("--max-count={limit}"));
        let log = self.git(&["log", "--no-merges", "--no-renames", "--name-only", format, &limit, "HEAD", "--"])?;
        let fields: Vec<&str> = log.split('\0').skip(1).collect();
        let commit = |[hash, seconds, subject, body, files]: &[&str; 5]| Commit {
            hash: (*hash).to_owned(),
            at: Timestamp::from_foreign(seconds.parse::<i64>().unwrap_or(0).saturating_mul(1000)),
            subject: (*subject).to_owned(),
            body: (*body).to_owned(),
            files: files.lines().filter(|file| !file.is_empty()).map(str::to_owned).collect(),
        };
        Ok(fields.as_chunks().0.iter().map(commit).collect())
    }
}
