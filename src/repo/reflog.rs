//! Where HEAD was at an earlier time, by this work tree's reflog. Most transcripts do not say.

use std::fs;

use super::Repo;
use crate::config::Timestamp;

pub struct HeadMove {
    pub at: Timestamp,
    pub to: String,
    message: String,
}

impl HeadMove {
    fn new(seconds: &str, to: &str, message: &str) -> Option<Self> {
        let at = Timestamp::from_foreign(seconds.parse::<i64>().ok()?.checked_mul(1000)?);
        Some(Self { at, to: to.to_owned(), message: message.to_owned() })
    }

    /// A line of `logs/HEAD`.
    fn logged(line: &str) -> Option<Self> {
        let (fields, message) = line.split_once('\t').unwrap_or((line, ""));
        Self::new(fields.rsplit(' ').nth(1)?, fields.split(' ').nth(1)?, message)
    }

    /// `HASH HEAD@{SECONDS} MESSAGE`
    fn listed(line: &str) -> Option<Self> {
        let (to, rest) = line.split_once(" HEAD@{")?;
        let (seconds, message) = rest.split_once('}')?;
        Self::new(seconds, to, message.trim_start())
    }

    pub fn is_commit(&self) -> bool {
        self.message.starts_with("commit")
    }

    /// The branches that it left and entered, if it was a checkout. A detached HEAD is no branch.
    pub fn branches(&self) -> Option<[Option<&str>; 2]> {
        let (from, to) = self.message.strip_prefix("checkout: moving from ")?.split_once(" to ")?;
        let is_commit = |name: &str| name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        Some([from, to].map(|name| Some(name).filter(|name| !is_commit(name) && !name.starts_with("HEAD"))))
    }

    /// Whether git may have written files anew, which a commit never does.
    pub fn rewrote_files(&self) -> bool {
        !self.message.starts_with("commit")
    }
}

impl Repo {
    /// The oldest first.
    pub fn head_moves(&self) -> Vec<HeadMove> {
        let Some(git) = &self.git else { return Vec::new() };
        let (file, mut moves) = if git.has_reftable() {
            let log = self.git(&["log", "--walk-reflogs", "--date=unix", "--format=%H %gd %gs", "HEAD", "--"]);
            (
                git.own.join("reftable/tables.list"),
                log.unwrap_or_default().lines().rev().filter_map(HeadMove::listed).collect(),
            )
        } else {
            let file = git.own.join("logs/HEAD");
            let log = fs::read(&file).unwrap_or_default();
            (file, String::from_utf8_lossy(&log).lines().filter_map(HeadMove::logged).collect::<Vec<_>>())
        };
        // Entries have whole seconds, but the file knows exactly when the last was made.
        if let Some((last, exact)) = moves.last_mut().zip(Timestamp::of_file(&file))
            && (0..1000).contains(&(exact.0 - last.at.0))
        {
            last.at = exact;
        }
        moves
    }
}
