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
        let Some(file) = self.git.as_ref().map(|git| git.own.join("logs/HEAD")) else { return Vec::new() };
        let read = |line: &str| {
            let (fields, message) = line.split_once('\t').unwrap_or((line, ""));
            let seconds: i64 = fields.rsplit(' ').nth(1)?.parse().ok()?;
            let to = fields.split(' ').nth(1)?.to_owned();
            Some(HeadMove { at: Timestamp::from_foreign(seconds.checked_mul(1000)?), to, message: message.to_owned() })
        };
        let log = fs::read(&file).unwrap_or_default();
        let mut moves: Vec<HeadMove> = String::from_utf8_lossy(&log).lines().filter_map(read).collect();
        // Entries have whole seconds, but the file knows exactly when the last was made.
        if let Some((last, exact)) = moves.last_mut().zip(Timestamp::of_file(&file))
            && (0..1000).contains(&(exact.0 - last.at.0))
        {
            last.at = exact;
        }
        moves
    }
}
